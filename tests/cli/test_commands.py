import json
import os
import re
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import buoylab as bl
import numpy as np
import pytest
from buoylab._cli import main
from paths import MESHES, TESTS
from scipy.spatial.transform import Rotation

LAUNCH = "scenarios/launch.toml"
CUBE = ["cube.obj", "--mass", "205"]  # 1 m³, a fifth under water


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(TESTS.parent / "examples/regression_suite", tmp_path, dirs_exist_ok=True)
    shutil.copy(MESHES / "cube_split_vertices.obj", tmp_path / "cube.obj")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*arguments, code=0):
        found = main(arguments)
        output = capsys.readouterr()
        assert found == code, output.out + output.err
        if "--json" in arguments or arguments[0] == "vectors":
            return json.loads(output.out, parse_constant=pytest.fail)
        return output.out + output.err

    return run


def edit(old, new, path=LAUNCH):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), "utf-8")


@pytest.mark.slow
@pytest.mark.platform
def test_a_pipe_gets_utf8_whatever_the_code_page():
    folder = Path("mes bateaux é 船")
    folder.mkdir()
    mesh, page = Path(shutil.copy("cube.obj", folder)), folder / "Отчёт.html"

    def check(path):
        options = ["--mass", "205", "--drag", "2", "--duration", "2", "--report", page]
        return subprocess.run(
            [sys.executable, "-m", "buoylab", "check", path, *options, "--no-envelope"],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONIOENCODING": "cp437"},
        )

    done = check(mesh)
    assert done.returncode == 0, done.stderr
    assert str(mesh) in done.stdout
    assert "<h1" in page.read_text("utf-8")
    assert "沈.obj" in check(folder / "沈.obj").stderr


def test_help_imports_nothing_heavy():
    code = "import sys; from buoylab._cli import main; main(['--help']); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {"check", "compare", "sweep", "hydrostatics", "pontoons", "vectors", "demo"} <= words
    assert not words & {"numpy", "pydantic", "rich"}


@pytest.mark.slow
@pytest.mark.platform
def test_check_passes_and_fails_with_its_exit_codes(run):
    assert "PASSED" in run("check", LAUNCH)
    edit("delay = 1", "delay = 3")
    found = run("check", LAUNCH, "--json", "--junit", "out/a.xml", "--no-advice", code=1)
    file = bl.read_scenario(LAUNCH)
    expected = bl.compare(file.scene, [file.loop]).isel(solver=1)
    assert (found["passed"], found["verdict"]) == (False, "unstable")
    assert found["metrics"]["heave_error"] == float(expected.heave_error)
    suite = ElementTree.parse("out/a.xml").find("testsuite")
    failed = [case.get("name") for case in suite if case.find("failure") is not None]
    assert failed[:3] == ["requirement: stable", "requirement: heave_error", "baseline: scenario"]
    assert (
        int(suite.get("failures")) == len(failed) == sum(not c["passed"] for c in found["checks"])
    )


def test_an_option_replaces_the_range_of_its_setting(run):
    checks = run("check", LAUNCH, "--fps", "20", "--no-advice", "--json", code=1)["checks"]
    assert (checks[0]["metric"], checks[0]["passed"], checks[0]["where"]) == ("stable", False, "")
    assert "baseline" in run("check", LAUNCH, "--backend", "cpu", "--json")["checks"][-1]["check"]


@pytest.mark.slow
def test_advice_is_for_the_run_that_fails_and_it_works(run):
    edit("[40, 60, 120]", "[20, 40]")
    found = run("check", LAUNCH, "--json", "--report", "a.html", code=1)
    assert found["stability"]["summary"].startswith("Stable at 40 fps")
    assert found["stability"]["critical_fps"] == pytest.approx(24.1118, rel=0.005)
    assert "Advice at fps=20" in Path("a.html").read_text("utf-8")
    assert 'use the remedy "linearize"' in [fix["description"] for fix in found["advice"]]
    assert run("check", LAUNCH, "--set", "loop.remedy=linearize", "--json")["advice"] is None


@pytest.mark.slow
def test_check_of_a_mesh_says_what_it_assumed(run):
    options = ["--center-of-mass", "0", "0", "-0.3", "--duration", "2", "--fps", "30"]
    text = run("check", *CUBE, *options)
    assert re.search(r"Assumed.*\n  drag +a guess.*rate = 2/s", text)
    assumed = run("check", *CUBE, *options, "--drag", "3", "--set", "water.density=1000", "--json")[
        "assumed"
    ]
    assert {"drag", "duration"}.isdisjoint(assumed)
    assert set(assumed["body"]) == {"mesh", "inertia"}
    assert (assumed["water"]["gravity"], "density" in assumed["water"]) == (9.81, False)
    assert (assumed["loop"]["readback"], "fps" in assumed["loop"]) == ("none", False)


@pytest.mark.slow
def test_a_file_without_drag_is_told_so(run):
    edit('[drag]\nkind = "linear"\nrate = 2.0', "")
    assert "nothing damps the body" in run("check", LAUNCH, "--no-advice", code=1)


@pytest.mark.slow
@pytest.mark.platform
def test_baselines(run):
    path = Path("scenarios/launch.baseline.json")
    assert "baseline is not checked" in run("check", LAUNCH, "--drag", "2.5")
    assert "drag.0.rate was 2" in run("check", LAUNCH, "--drag", "2.5", "--baseline", code=1)
    run("check", LAUNCH, "--drag", "2.5", "--update-baseline", code=2)
    path.unlink()
    assert "There is no baseline" in run("check", LAUNCH)
    assert "--update-baseline" in run("check", LAUNCH, "--baseline", code=1)
    edit("[log]", "[baseline]\nheave_error = 0.5\n[log]")
    run("check", LAUNCH, code=1)
    run("check", LAUNCH, "--update-baseline")
    assert json.loads(path.read_text("utf-8"))["metrics"]["heave_error"]["tolerance"] == 0.5
    run("check", LAUNCH)


@pytest.mark.slow
def test_requirements_that_do_not_cover_the_log_are_skipped_aloud(run):
    edit("[require]", "[[require]]\ncapsized = true\nover = { fps = [90, 120] }\n[[require]]")
    checks = run("check", LAUNCH, "--log", "logs/launch.csv", "--json")["checks"]
    assert [each["passed"] for each in checks[:4]] == [True, None, True, True]
    text = run("check", LAUNCH, "--log", "logs/launch.csv", "--no-baseline")
    assert text.endswith("PASSED: 3 of 3 checks, and 1 skipped\n")


def test_a_range_covers_a_log_at_its_upper_end(run):
    edit("[40, 60, 120]", "[30, 40]")
    text = run("check", LAUNCH, "--log", "logs/launch.csv", "--no-baseline")
    assert text.endswith("PASSED: 3 of 3 checks\n")


def test_a_log_that_no_requirement_covers_fails(run):
    edit("[40, 60, 120]", "[90, 120]")
    text = run("check", LAUNCH, "--log", "logs/launch.csv", "--no-baseline", code=1)
    assert "no requirement's `over` spans" in text
    assert text.endswith("FAILED: 1 of 2 checks, and 2 skipped\n")


@pytest.mark.slow
def test_a_short_log_fails_until_the_scene_is_as_short(run):
    lines = Path("logs/launch.csv").read_text("utf-8").splitlines(keepends=True)
    Path("short.csv").write_text("".join(lines[:-160]), "utf-8")
    given = ["check", LAUNCH, "--log", "short.csv", "--no-baseline", "--no-advice"]
    assert re.search(r"only 0 to 2 s of 6 s are logged.*duration = 2 ", run(*given, code=1))
    run(*given, "--duration", "2")
    Path("short.csv").write_text("".join(lines[:-238]), "utf-8")
    assert "cannot check short.csv" in run(*given, code=2)


@pytest.mark.slow
def test_a_log_that_does_not_match_is_not_recorded_nor_given_the_files_loop(run):
    path = Path("scenarios/launch.log.baseline.json")
    before = path.read_bytes()
    edit("delay = 1", "delay = 3")
    text = run("check", LAUNCH, "--log", "logs/launch.csv", "--update-baseline", code=1)
    assert path.read_bytes() == before
    assert "not written" in text
    headline = " ".join(text.partition("\n\n")[0].split())
    assert headline.endswith("40 fps, force readback, delay 1: stable")


@pytest.mark.parametrize(
    "arguments",
    [
        "check {0} --report {0}",
        "check --junit {0}",
        "check {0} --log logs/launch.csv --junit logs/launch.csv",
        "check {0} --log run.xml --junit run.xml --report a.html",
        "check {0} --junit a.xml --report a.txt",
        "check {0} --set log.path=../run.xml --junit run.xml",
        "compare {0} --out {0}",
        "sweep {0} --store a.nc --out a.nc",
        "vectors {0} --out scenarios/launch.baseline.json",
        "vectors {0} --out scenarios/kept.json",
        "vectors {0} --out v.txt",
        "hydrostatics cube.obj --mass 205 --report cube.obj",
    ],
)
def test_no_output_replaces_an_input(arguments, capsys):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    edit("[log]", '[baseline]\nfile = "kept.json"\n[log]')
    shutil.copy("scenarios/launch.baseline.json", "scenarios/kept.json")
    shutil.copy("logs/launch.csv", "run.xml")
    before = contents()
    assert main(arguments.format(LAUNCH).split()) == 2
    assert re.match("error: --(report|junit|out) ", capsys.readouterr().err)
    assert contents() == before


def test_remedies_name_their_flags(run):
    assert "--length or --units" in run("hydrostatics", *CUBE, "--length", "1000")
    top_heavy = [*CUBE, "--center-of-mass", "0", "0", "0.4", "--duration", "0.2"]
    assert "--center-of-mass or --up" in run("compare", *top_heavy)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "loop", "verdict"),
    [
        ("unreal", "--fps 30 --readback force --delay 2", "unstable"),
        ("unity", "--fps 50 --readback height --delay 3", "stable"),
        ("godot", "--fps 60 --readback none", "stable"),
    ],
)
def test_logs_of_a_separate_implementation(engine, loop, verdict, run):
    case = json.loads((TESTS / "expected/seven_pontoons.json").read_text())
    waves = [f"{name} = {values}" for name, values in case["gerstner"].items()]
    edit(
        "amplitude = [0.3, 0.12]\nwavelength = [24, 11]\ndirection_deg = [0, 35]", "\n".join(waves)
    )
    start = f"position = {case['start']['position']}\nroll = 0.1\npitch = -0.05\nyaw = 0.3"
    edit("[log]", f"[start]\n{start}\n[log]")
    edit(
        "stable = true\nheave_error = { max = 0.02 }\nover = { fps = [40, 60, 120] }",
        "stable = true",
    )
    [log] = TESTS.rglob(f"log_{engine}.csv")
    given = [
        "check",
        LAUNCH,
        "--log",
        str(log),
        "--engine",
        engine,
        "--no-baseline",
        "--no-advice",
        "--json",
    ]
    found = run(*given, *loop.split(), code=int(verdict == "unstable"))
    assert (found["verdict"], found["checks"][0]["passed"]) == (verdict, True)
    assert found["checks"][0]["value"] < 1e-4
    wrong = run(*given, code=1)
    assert (wrong["verdict"], wrong["checks"][0]["passed"]) == (verdict, False)
    assert f"fit {loop.split()[1]} fps" in wrong["checks"][0]["note"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check", "name a scenario file or a mesh"),
        ("check nowhere.toml", "nowhere.toml"),
        ("check nowhere.stl --mass 1", "there is no file"),
        ("check cube.obj", "--mass"),
        ("check cube.obj --mass abc", "--mass"),
        ("check {} --dealy 2", "--delay"),
        ("check {} --fps nan", "finite"),
        ("check {} --readback forc", "Did you mean 'force'"),
        ("check {} --readback none --delay 2", "--readback"),
        ("check {} --duration 1e12", "limit"),
        ("check {} --units cm", "this body has none"),
        ("check {} --set loop.fsp=3", "Did you mean 'fps'"),
        ("check {} --set duration.x=3", "cannot set duration.x"),
        ("check {} --set 3", "KEY=VALUE"),
        ("check {} --backend Voodoo", "no backend 'Voodoo'"),
        ("check {} --engine unity", "--log"),
        ("check {} --log nowhere.csv", "nowhere.csv"),
        ("check {} --junit cube.obj/a.xml", "cannot write"),
        ("sweep {} --over fps", "write --over as"),
        ("sweep {} --over fps=1:1e12", "at most"),
        ("sweep {} --over fps=30 --over fps=60", "twice"),
        ("sweep {} --over fps=30 --metric heave", "Did you mean"),
        ("vectors {} --count 1000000000 --out v.json", "100,000"),
        ("pontoons {} --engine unrel", "Did you mean 'unreal'"),
        ("hydrostatics cube.obj --mass 2000", "sinks"),
        ("init {}", "exists already"),
    ],
)
def test_bad_input_exits_with_2(arguments, cause, capsys):
    assert main(arguments.format(LAUNCH).split()) == 2
    assert cause in capsys.readouterr().err


def test_bad_input_replaces_an_earlier_pass_in_junit_and_json(run):
    run("check", LAUNCH, "--junit", "a.xml")
    edit("mass", "mas")
    assert "'mas'" in run("check", LAUNCH, "--junit", "a.xml", "--json", code=2)["error"]
    assert ElementTree.parse("a.xml").find("testsuite").get("errors") == "1"


def test_a_fault_of_ours_is_not_a_failed_requirement(run, monkeypatch):
    monkeypatch.setattr("buoylab._cli.starting.devices", lambda: 1 / 0)
    assert "ZeroDivisionError" in run("devices", code=3)
    monkeypatch.setattr("buoylab._cli.starting.devices", lambda: signal.raise_signal(signal.SIGINT))
    run("devices", code=130)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_a_page_stands_alone_and_names_stay_text(run):
    name = "<script>alert('a & \"b\"')<b>$x^$\x01.toml"
    Path(name).write_text(Path(LAUNCH).read_text("utf-8").replace("../logs", "logs"), "utf-8")
    run("check", name, "--report", "a.html", "--junit", "a.xml")
    page, shown = Page(Path("a.html").read_text("utf-8")), name.replace("\x01", "\ufffd")
    assert shown in page.text
    assert {"script", "b"}.isdisjoint(page.tags)
    assert [link[:26] for link in page.links] == ["data:image/png;base64,iVBO"] * 5
    assert ElementTree.parse("a.xml").find("testsuite").get("name").endswith(shown)


@pytest.mark.slow
def test_compare(run):
    found = run(
        "compare", LAUNCH, "--delay", "3", "--log", "logs/launch.csv", "--out", "a.nc", "--json"
    )
    verdicts = {row["solver"]: row["verdict"] for row in found["runs"]}
    assert verdicts == {
        **dict.fromkeys(("reference", "none", "height", "log"), "stable"),
        "force": "unstable",
    }
    assert bl.load("a.nc").heave_error.values.tolist() == [r["heave_error"] for r in found["runs"]]
    assert "force      ok" in run("compare", LAUNCH, "--set", "loop.remedy=extrapolate")


def test_a_store_without_zarr_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "zarr", None)
    assert main(["sweep", LAUNCH, "--over", "fps=30", "--store", "a.zarr"]) == 2
    assert "Python 3.11 or later: pip install 'buoylab[store]'" in capsys.readouterr().err
    assert not Path("a.zarr").exists()


def test_sweep(run, stores):
    axes = ["--over", "fps=20:60:20", "--over", "drag.rate=1,2.5", "--over", "readback=none,force"]
    found = run(
        "sweep",
        LAUNCH,
        *axes,
        "--metric",
        "growth_rate",
        "--store",
        "a.zarr",
        "--out",
        "a.nc",
        "--report",
        "a.html",
        "--json",
    )
    file = bl.read_scenario(LAUNCH)
    over = {"fps": [20, 40, 60], "drag.rate": [1, 2.5], "readback": ["none", "force"]}
    expected = bl.sweep(file.scene, file.loop, over, metrics=["growth_rate"]).growth_rate
    assert [row["growth_rate"] for row in found["runs"]] == expected.values.ravel().tolist()
    assert bl.rerun("a.nc").growth_rate.equals(expected)
    assert Page(Path("a.html").read_text("utf-8")).tags.count("img") == 1


def test_the_usual_sweep_finds_the_critical_frame_rate(run):
    """A separate implementation gives this boat's at a delay of 2."""
    case = json.loads((TESTS / "expected/seven_pontoons.json").read_text())
    critical = case["calm_water"]["force_readback_critical_fps"]["2"]
    text = run("sweep", LAUNCH, "--metric", "stable")
    lowest = int(re.search(r"with delay = 2 +from (\d+) fps", text)[1])
    assert critical < lowest < critical + 2


def test_hydrostatics_of_a_cube(run):
    low = ["--center-of-mass", "0", "0", "-0.3"]
    found = run("hydrostatics", *CUBE, *low, "--engine", "unreal", "--json")
    assert found["draft"] == pytest.approx(20)
    assert found["volume"] == pytest.approx(2e5)
    assert found["waterplane_area"] == pytest.approx(1e4)
    assert found["gm_transverse"] == pytest.approx(100 * (0.1 + 1 / 12 / 0.2 - 0.2))
    assert found["heave_period"] == pytest.approx(2 * np.pi * np.sqrt(0.2 / 9.81))
    assert re.search(r"draft +0\.2 m\n", run("hydrostatics", *CUBE, *low))


@pytest.mark.slow
def test_pontoons_in_an_engines_terms(run):
    found = run("pontoons", LAUNCH, "--engine", "unreal", "--json")
    assert (found["pontoons"]["centers"][1], found["pontoons"]["radius"]) == ([100, -70, 0], 50)
    assert found["body"]["inertia"] == [450e4, 2000e4, 2300e4]
    fitted = run("pontoons", LAUNCH, "--count", "20", "--engine", "unity", "--json")["pontoons"]
    body = bl.read_scenario(LAUNCH).scene.body
    assert bl.forces.Pontoons(**fitted, engine="unity") == bl.forces.Pontoons.fit(body, 20)
    assert "heave_period" in run("pontoons", LAUNCH, "--count", "4")


def test_vectors_are_what_an_unreal_programmer_would_compute(run):
    """All in Unreal's own centimeters and axes, from the equations alone."""
    edit("inertia =", "center_of_mass = [0.1, 0.05, -0.1]\ninertia =")
    found = run("vectors", LAUNCH, "--engine", "unreal")
    amplitude, k = np.array([30, 12]), 2 * np.pi / np.array([2400, 1100])
    heading = np.array([[1, 0], [np.cos(np.radians(35)), -np.sin(np.radians(35))]])

    def height(point, t, iterations=60):
        label = point[:2]
        for _ in range(iterations + 1):
            phase = k * (heading @ label) - np.sqrt(981 * k) * t
            label = point[:2] + (amplitude * np.sin(phase)) @ heading
        return amplitude @ np.cos(phase)

    for row in found["heights"]:
        point = np.array(row["position"])
        assert row["height"] == pytest.approx(height(point, row["time"]), abs=1e-7)
        assert row["iterated_height"] == pytest.approx(height(point, row["time"], 4), abs=1e-7)
        steps = 1e-3 * np.eye(3)[:2]
        slopes = [
            (height(point + s, row["time"]) - height(point - s, row["time"])) / 2e-3 for s in steps
        ]
        np.testing.assert_allclose(
            row["normal"],
            np.append(np.negative(slopes), 1) / np.hypot(1, np.hypot(*slopes)),
            atol=1e-7,
        )

    centers = bl.read_scenario(LAUNCH).scene.buoyancy.centers * [100, -100, 100]
    for row in found["forces"]:
        turn = Rotation.from_quat(row["quaternion"])
        points, arms = row["position"] + turn.apply(centers), turn.apply(centers - [10, -5, -10])
        depths = np.clip([height(each, row["time"]) - each[2] + 50 for each in points], 0, 100)
        masses = 1025e-6 * np.pi * depths**2 * (150 - depths) / 3
        speeds = row["velocity"] + np.cross(row["angular_velocity"], arms)
        forces = {"buoyancy": np.outer(masses, [0, 0, 981]), "drag": -2 * masses[:, None] * speeds}
        for name, each in forces.items():
            np.testing.assert_allclose(row[f"{name}_force"], each.sum(0), 1e-9, 1e-3)
            np.testing.assert_allclose(
                row[f"{name}_torque"], np.cross(arms, each).sum(0), 1e-9, 0.1
            )
    assert sum(row["submerged_volume"] > 0 for row in found["forces"]) > 24


@pytest.mark.parametrize("kind", ["hull", "archimedes", "pressure"])
def test_vectors_of_other_laws_meet_archimedes_in_calm_water(kind, run):
    water = "water = { kind = 'calm', level = 3, density = 800 }"
    found = run("vectors", *CUBE, "--set", water, "--set", f"buoyancy.kind={kind}", "--count", "4")
    for row in found["forces"]:
        pose = bl.Pose(row["position"], row["quaternion"])
        volume = bl.submerged(bl.Box(1, 1, 1), bl.waves.Calm(level=3), pose).volume
        np.testing.assert_allclose(row["buoyancy_force"], [0, 0, 800 * 9.81 * volume], atol=1e-6)


@pytest.mark.slow
@pytest.mark.platform
def test_init_writes_a_file_that_checks_as_its_options_do(run):
    options = [*CUBE, "--up", "z", "--center-of-mass", "0", "0", "-0.3", "--duration", "2"]
    run("init", *options, "--out", "new/cube.toml")
    from_file = run("check", "new/cube.toml", "--json")
    assert from_file["metrics"] == run("check", *options, "--json")["metrics"]
    assert "definitions" in json.loads(Path("new/scenario.schema.json").read_text())
    run("init")
    assert bl.read_scenario("boat.toml").scene.body.mass == 1200


@pytest.mark.slow
def test_init_writes_an_engines_gravity_and_damping(run):
    run("init", "--physics", "godot", "--duration", "2")
    file = bl.read_scenario("boat.toml")
    assert (file.loop.physics, file.scene.water.gravity) == ("godot", 9.8)
    assert file.scene.drag[1] == bl.forces.BodyDamping(linear=0.1, angular=0.1)
    assert "the engine's default" in Path("boat.toml").read_text("utf-8")
    assert run("check", "boat.toml", "--json")["passed"]


def test_devices(run):
    listed = run("devices", "--json")["devices"]
    assert [each["name"] for each in listed] == [each.name for each in bl.devices()]
    assert "cpu" in run("devices")
