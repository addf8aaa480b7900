"""A file gives the values that the same words give in Python, and the schema agrees."""

import json
from pathlib import Path

import buoylab as bl
import jsonschema
import numpy as np
import pytest
from buoylab._files.scenario import kinds, schema, tables, text
from buoylab.spectra import Cos2s, Jonswap
from buoylab.waves import Calm, FFTOcean, Flipbook, FlowMap, Gerstner, Sine

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = ROOT / "docs" / "scenario.schema.json"

BODY = 'body = { shape = { kind = "box", length = 4, width = 2, height = 1 }, mass = 1200 }\n'
CALM = 'water = { kind = "calm" }\n'
BOX = bl.Body(bl.Box(4, 2, 1), mass=1200)
SINE = '{ kind = "sine", amplitude = 0.2, wavelength = 16 }'

DESIGN = """
format = 1              # 1 when left out

[body]
mesh = "hulls/boat.obj"
mass = 1200

[water]
kind = "gerstner"
amplitude = [0.3, 0.12]
wavelength = [24, 11]
direction_deg = [0, 35]

[buoyancy]
kind = "pontoons"
count = 7               # fitted; or give centers and radius

[drag]
kind = "linear"
rate = 2.0

[loop]
fps = 30
readback = "force"
delay = 2

[require]
stable = true
heave_error = { max = 0.05 }
over = { fps = [25, 30, 60] }
"""


@pytest.fixture(scope="module")
def validator():
    published = json.loads(SCHEMA.read_text("utf-8"))
    jsonschema.Draft7Validator.check_schema(published)
    return jsonschema.Draft7Validator(published)


@pytest.fixture
def read(tmp_path, validator):
    hull = bl.examples.boat().shape
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in hull.vertices.tolist()]
    lines += [f"f {a} {b} {c}" for a, b, c in hull.faces + 1]
    (tmp_path / "hulls").mkdir()
    (tmp_path / "hulls" / "boat.obj").write_text("\n".join(lines))

    def read(content):
        path = tmp_path / "boat.toml"
        path.write_text(content, "utf-8")
        validator.validate(text.read_toml(path))
        return bl.read_scenario(path)

    return read


def test_the_usual_file(read, tmp_path):
    file = read(DESIGN)
    body = bl.Body(bl.Mesh.load(tmp_path / "hulls/boat.obj"), mass=1200)
    sea = Gerstner([0.3, 0.12], [24, 11], np.radians([0, 35]))
    floats = bl.forces.Pontoons.fit(body, 7)
    assert file.scene == bl.Scenario(body, sea, buoyancy=floats, drag=bl.forces.LinearDrag(2))
    assert file.loop == bl.FrameLoop(fps=30, readback="force", delay=2)
    assert file.reference is None


WATERS = {
    f"[{SINE}, {{ kind = 'calm', level = 1 }}]": lambda: Sine(0.2, 16) + Calm(level=1),
    "{ kind = 'gerstner.random', count = 4, wavelength_range = [8, 30], spread_deg = 90, "
    "amplitude_range = [0.02, 0.1], seed = 3 }": lambda: Gerstner.random(
        4, [8, 30], [0.02, 0.1], spread=np.pi / 2, seed=3
    ),
    "{ kind = 'fft_ocean', size = 80, spectrum = { kind = 'jonswap.from_wind', "
    "wind_speed = 8, fetch = 2e4, spreading = { kind = 'cos2s', s = 4 } } }": lambda: FFTOcean(
        Jonswap.from_wind(8, 2e4, spreading=Cos2s(4)), size=80
    ),
    f"{{ kind = 'flipbook.bake', water = {SINE}, size = 16, resolution = 8, period = 3, "
    "frames = 4, bits = 'none' }": lambda: Flipbook.bake(
        Sine(0.2, 16), size=16, resolution=8, period=3, frames=4, bits=None
    ),
    "{ kind = 'flow_map.bands', size = 900, resolution = 64, period = 4, quantized = 8 }": lambda: (
        FlowMap.bands(size=900, resolution=64, period=4).quantized(8)
    ),
    f"{{ kind = 'rendered_grid', spacing = 0.5, water = {SINE} }}": lambda: bl.waves.RenderedGrid(
        Sine(0.2, 16), 0.5
    ),
}


@pytest.mark.parametrize("table", WATERS, ids=range(len(WATERS)))
def test_waters(table, read):
    assert read(f"{BODY}water = {table}").scene.water == WATERS[table]()


def test_the_rest_of_a_scene(read):
    file = read(
        f"""{BODY}{CALM}duration = 5
        angular_velocity_deg = [0, 0, 180]
        drag = [{{ kind = "linear", rate = 1 }}, {{ kind = "linear", rate = 0.5 }}]
        start = {{ position = [0, 0, 0.3], roll_deg = 10 }}
        buoyancy = {{ kind = "archimedes", method = {{ kind = "monte_carlo", samples = 1e2 }} }}
        reference = {{ kind = "hull", max_edge = 0.5 }}
        loop = {{ iterations = "none", precision = "float64", remedy = "none" }}"""
    )
    assert file.scene == bl.Scenario(
        BOX,
        Calm(),
        buoyancy=bl.forces.Archimedes(bl.volume.MonteCarlo(100)),
        drag=[bl.forces.LinearDrag(1), bl.forces.LinearDrag(0.5)],
        start=bl.Pose.from_euler((0, 0, 0.3), roll=np.radians(10)),
        angular_velocity=(0, 0, np.pi),
        duration=5,
    )
    assert file.loop == bl.FrameLoop(iterations=None, precision="float64")
    assert file.reference == bl.forces.Hull(max_edge=0.5)


def test_uneven_frames_thrust_and_a_physical_reference(read):
    file = read(
        f"""{BODY}{CALM}forces = {{ kind = "thrust", force = 900, steering_deg = 45 }}
        loop = {{ readback = "force", delay = {{ frames = 2, spread = 1 }}, pacing.jitter = 0.2 }}
        reference = {{ kind = "pressure", radiation = {{ kind = "radiation.hemisphere", radius = 1 }} }}"""  # noqa: E501
    )
    assert file.scene.forces == (bl.forces.Thrust(900, steering=np.pi / 4),)
    assert (file.loop.delay, file.loop.pacing) == (bl.Latency(2, spread=1), bl.Pacing(jitter=0.2))
    assert file.reference == bl.forces.Pressure(bl.forces.Radiation.hemisphere(1))


def test_a_step_takes_the_scenes_body_and_water(read):
    body = "body = { shape = { kind = 'sphere', radius = 1 }, density = 500 }\n"
    water = "water = { kind = 'calm', density = 1000 }\n"
    table = bl.forces.Radiation.hemisphere(1)
    for given, frequency in (("true", None), ("2.5", 2.5)):
        law = f"forces = {{ kind = 'radiation.hemisphere', radius = 1, constant = {given} }}"
        scene = read(body + water + law).scene
        assert scene.forces == (
            table.constant(scene.body, frequency=frequency, water=Calm(density=1000)),
        )


def test_an_engines_numbers(read):
    file = read(
        f"{BODY}{CALM}start = {{ position = [0, 200, 30], yaw = 90, engine = 'unreal' }}\n"
        "reference.tolerance = 1e-8"
    )
    np.testing.assert_allclose(file.scene.start.position, [0, -2, 0.3])
    np.testing.assert_allclose(file.scene.start.euler, [0, 0, -np.pi / 2])
    assert file.reference == bl.Reference(tolerance=1e-8)


def test_mesh_options_and_steps(read, tmp_path):
    options = "path = 'hulls\\boat.obj', length = 10, convex_hull = true, simplified = 60"
    shape = read(f"{CALM}[body]\nmesh = {{ {options} }}\ndensity = 300").scene.body.shape
    loaded = bl.Mesh.load(tmp_path / "hulls/boat.obj", length=10)
    assert shape == loaded.convex_hull().simplified(60) != loaded


@pytest.mark.slow
def test_fits_and_copies_take_the_scenes_own_water(read):
    file = read(
        f"""{BODY}water = {{ kind = "sine", amplitude = 0.2, wavelength = 16, density = 800 }}
        buoyancy = {{ kind = "pontoons", count = 12 }}
        loop.water = {{ kind = "rendered_grid", spacing = 2 }}"""
    )
    assert file.scene.buoyancy == bl.forces.Pontoons.fit(BOX, 12, water=Calm(density=800))
    assert file.loop.water == bl.waves.RenderedGrid(file.scene.water, 2)


def test_arrays_and_source_in_files_of_their_own(read, tmp_path):
    np.save(tmp_path / "heights.npy", [0.1, 0.2])
    table = "{ kind = 'sine', amplitude = { file = 'heights.npy' }, wavelength = [9, 14] }"
    assert read(f"{BODY}water = {table}").scene.water == Sine([0.1, 0.2], [9, 14])

    source = "float height(float2 p, float t) {\n return a * sin(p.x - t);\n}"
    (tmp_path / "sea.hlsl").write_text(source, "utf-16", newline="\r\n")
    table = "{ kind = 'shader', source = { file = 'sea.hlsl' }, parameters = { a = 0.1 } }"
    assert read(f"{BODY}water = {table}").scene.water == bl.waves.Shader(
        source, parameters={"a": 0.1}
    )


def test_a_buoys_record(tmp_path, shared_data):
    path = shared_data / "spectra" / "41010.data_spec"
    series = bl.spectra.read_ndbc(path)
    when = np.datetime_as_string(series.time.values[3], "s")
    for time in (when, f"'{when}'", 3):
        spectrum = f"{{ kind = 'ndbc', path = '{path}', time = {time} }}"
        water = f"water = {{ kind = 'gerstner.from_spectrum', count = 8, spectrum = {spectrum} }}"
        (tmp_path / "a.toml").write_text(BODY + water)
        assert bl.read_scenario(tmp_path / "a.toml").scene.water == Gerstner.from_spectrum(
            series[3], 8
        )


def test_a_device_by_name(read, device):
    assert read(f"{BODY}{CALM}loop.backend = {json.dumps(device.name)}").loop.backend == device


def test_ranges_and_paths_in_over(read):
    [first, second] = read(
        f"""{BODY}{CALM}drag = {{ kind = "linear", rate = 1 }}
        [[require]]
        tilt_error_deg = {{ max = 180 }}
        over = {{ fps = {{ from = 20, to = 31, step = 5 }}, drag.rate = {{ from = 0.1, to = 0.3, step = 0.1 }} }}
        [[require]]
        verdict = ["stable", "marginal"]
        over = {{ iterations = [0, "none"], max_dt = ["none"], water = [{SINE}] }}"""  # noqa: E501
    )._requirements
    assert first.over == {"fps": [20, 25, 30], "drag.rate": [0.1, 0.2, 0.3]}
    assert first.limits[0][:3] == ("tilt_error", -np.inf, np.pi)
    assert second.over == {"iterations": [0, None], "max_dt": [None], "water": [Sine(0.2, 16)]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_however_it_was_saved(encoding, newline, tmp_path):
    path = tmp_path / "båt.toml"
    path.write_text(f"# 35° off the bow\n{BODY}{CALM}", encoding, newline=newline)
    assert bl.read_scenario(path).scene == bl.Scenario(BOX, Calm())


@pytest.mark.parametrize("name", kinds.public_values())
def test_every_public_value_can_be_written(name, validator):
    """Each of its constructors has a kind that some key takes, with a key for each argument."""
    product = kinds.public_values()[name]
    own = kinds.kinds_of((product,)).values()
    assert own
    for kind in own:
        keys = tables.table_of(kind).keys
        for argument, parameter in kind.parameters.items():
            assert argument in keys or "Callable" in str(parameter.hint), (kind.name, argument)
        assert all(len(step.own) <= 1 for step in kind.steps.values()), kind.name
        assert not [key for key in keys if keys[key].form.is_vague], f"annotate {kind.name}"
        assert tables.needs_python(kind) or f"kind.{kind.name}" in validator.schema["definitions"]


def test_no_two_kinds_share_a_name():
    names = [kind.name for kind in kinds.all_kinds()]
    assert len(set(names)) == len(names)


def test_the_published_schema_is_current():
    is_current = json.loads(SCHEMA.read_text("utf-8")) == json.loads(schema.schema_text())
    assert is_current, "run: python -m buoylab schema > docs/scenario.schema.json"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("mass =", "mas ="),
        ("fps = 30", "fps = '30'"),
        ('"gerstner"', '"gerstener"'),
        ("wavelength = [24, 11]", ""),
        ('kind = "gerstner"', ""),
        ("{ max = 0.05 }", "0.05"),
        ("count = 7", "count = 7\nradius = 1"),
    ],
)
def test_the_schema_refuses_what_the_reader_does(right, wrong, read, tmp_path):
    with pytest.raises(jsonschema.ValidationError):
        read(DESIGN.replace(right, wrong))
    with pytest.raises(ValueError, match=r"boat\.toml"):
        bl.read_scenario(tmp_path / "boat.toml")


def test_a_files_rig_reaches_its_radiation(tmp_path):
    """Free to roll, this float would lie on its side, and its heave would be its sway."""
    text = """
        free = ["heave"]
        body.shape = { kind = "sphere", radius = 0.5 }
        body.density = 512.5
        body.center_of_mass = [0, 0.1, 0]
        water = { kind = "calm" }
        drag = { kind = "damping", quadratic = [0, 0, 50, 0, 0, 0] }
        forces = { kind = "radiation.hemisphere", radius = 0.5, constant = true }
    """
    (tmp_path / "a.toml").write_text(text, "utf-8")
    scene = bl.read_scenario(tmp_path / "a.toml").scene
    assert scene.free == ("heave",)
    assert scene.drag[0].quadratic[2] == 50
    assert scene.forces[0].added_mass.diagonal().argmax() == 2
