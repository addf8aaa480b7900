"""Nothing replaces a file that buoylab did not write."""

import contextlib
import json
from pathlib import Path

import buoylab as bl
import h5py
import matplotlib.pyplot as plt
import pytest
from buoylab._base import own_files
from buoylab._cli import main
from buoylab._regression.picture import png_of
from paths import STORED

BASELINES = STORED / "baseline" / "1"
BOAT = """duration = 1
[body]
shape = { kind = "box", length = 4, width = 2, height = 1 }
mass = 2000
[water]
kind = "calm"
[drag]
kind = "linear"
rate = 2
"""
CHECK = ["check", "boat.toml", "--no-advice", "--no-envelope"]
PACKAGE = '{"name": "game", "version": "1.0.0"}'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setattr("buoylab._regression.session.session.plots", tmp_path)
    Path("boat.toml").write_text(BOAT)


def boat():
    file = bl.read_scenario("boat.toml")
    return file.scene, file.loop


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", PACKAGE),
        ("missing/../package.json", PACKAGE),
        ("~/package.json", PACKAGE),
        ("boat.baseline.json", '{"format": 1, "scenario": "load", "metrics": {"p99": 3}}'),
        ("tsconfig.json", '{"format": 1, // a comment\n}'),
        ("both.json", '{"a": {"format": 1, "metrics": {"verdict": {"value": "stable"}}}}'),
        ("log.csv", "Time,X,Y,Z\n0,0,0,0\n"),
        ("__init__.py", ""),
    ],
)
def test_an_update_keeps_a_file_that_is_no_baseline(name, content, capsys):
    file = Path(Path(name).name)
    file.write_text(content)
    Path("boat.toml").write_text(f'{BOAT}[baseline]\nfile = "{name}"')
    assert main([*CHECK, "--update-baseline"]) == 2
    assert "is not a baseline that buoylab wrote" in capsys.readouterr().err
    with pytest.raises(ValueError, match="left as it is"):
        bl.testing.assert_baseline(name, *boat(), update=True)
    assert file.read_text() == content


def test_a_link_is_judged_by_what_it_leads_to():
    Path("package.json").write_text(PACKAGE)
    with contextlib.suppress(OSError):
        Path("a.json").symlink_to("package.json")
    if not Path("a.json").is_symlink():
        pytest.skip("this system makes no links")
    with pytest.raises(ValueError, match="left as it is"):
        bl.testing.assert_baseline("a.json", *boat(), update=True)
    with pytest.raises(ValueError, match="Name another file, or delete it"):
        bl.testing.assert_baseline("a.json", *boat(), update=False)
    assert Path("package.json").read_text() == PACKAGE


@pytest.mark.parametrize("name", ["punt.baseline.json", "unstable.json"])
def test_a_damaged_baseline_is_still_ours(name):
    text, path = (BASELINES / name).read_text("utf-8"), Path("a.json")
    forms = [text[:length].encode() for length in range(len(text))]
    forms += [text.encode("utf-16"), text.replace("\n", "\r\n").encode("utf-8-sig")]
    forms.append(json.dumps(dict(reversed(json.loads(text).items())), indent=4).encode())
    forms.append(f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> theirs\n".encode())
    forms.append(text.replace('"format": 1', "<<<<<<< HEAD").encode())
    for form in forms:
        path.write_bytes(form)
        assert own_files.may_replace(path, own_files.BASELINE), form
    bl.testing.assert_baseline(path, *boat(), update=True)
    bl.testing.assert_baseline(path, *boat(), update=False)


def test_an_update_keeps_a_newer_baseline():
    newer = (BASELINES / "unstable.json").read_text("utf-8").replace('"format": 1', '"format": 99')
    Path("a.json").write_text(newer, "utf-8")
    with pytest.raises(ValueError, match="newer format"):
        bl.testing.assert_baseline("a.json", *boat(), update=True)
    assert Path("a.json").read_text("utf-8") == newer


@pytest.mark.parametrize(
    ("command", "theirs"),
    [
        (["hydrostatics", "boat.toml", "--report", "index.html"], "<!doctype html><p>Hello"),
        ([*CHECK, "--junit", "pom.xml"], '<?xml version="1.0"?><project/>'),
        (["vectors", "boat.toml", "--out", "package.json"], PACKAGE),
        (["compare", "boat.toml", "--out", "hull.nc"], None),
    ],
)
def test_an_option_replaces_only_its_own_kind(command, theirs, capsys):
    path = Path(command[-1])
    path.touch()
    assert (main(command), main(command)) == (0, 0)
    if theirs is None:
        h5py.File(path, "w").close()
    else:
        path.write_text(theirs)
    before = path.read_bytes()
    assert main(command) == 2
    assert f"{command[-2]} {path} is not a" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_init_steps_round_another_schema():
    Path("scenario.schema.json").write_text('{"title": "our levels"}')
    assert (main(["init", "a.toml"]), main(["init", "b.toml"])) == (0, 0)
    assert Path("scenario.schema.json").read_text() == '{"title": "our levels"}'
    assert Path("b.toml").read_text("utf-8").startswith("#:schema ./scenario.schema-2.json\n")
    assert "definitions" in json.loads(Path("scenario.schema-2.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ["~/boat.toml", "missing/../boat.toml"])
def test_init_keeps_a_scenario_however_it_is_named(name):
    assert main(["init", "--out", name]) == 2
    assert Path("boat.toml").read_text() == BOAT


def test_a_plot_steps_round_another_picture(monkeypatch):
    figure = plt.figure()
    figure.savefig("failure.png")
    Path("ours.png").write_bytes(png_of(figure))
    plt.close(figure)
    assert own_files.free_name(Path("ours.png"), own_files.PLOT) == Path("ours.png")
    theirs = Path("failure.png").read_bytes()
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    with pytest.raises(AssertionError, match=r"plot: .*failure-2\.png"):
        bl.testing.assert_baseline("none.json", *boat(), update=False)
    assert Path("failure.png").read_bytes() == theirs


@pytest.mark.parametrize(
    ("name", "message"),
    [("store", "only from the caller"), ("threads", "only from the caller"), ("new", "upgrade")],
)
def test_a_result_cannot_say_where_or_how_it_is_rerun(name, message):
    study = bl.sweep(*boat(), {"fps": [30]}, metrics=["growth_rate"])
    recorded = json.loads(study.attrs["inputs"]) | {name: "elsewhere"}
    bl.save(study.assign_attrs(inputs=json.dumps(recorded)), "study.nc")
    for read in (bl.rerun, bl.inputs):
        with pytest.raises(ValueError, match=message):
            read("study.nc")
    assert not Path("elsewhere").exists()
    if name != "new":
        assert bl.rerun("study.nc", **{name: None}).equals(study)
