import buoylab as bl
import numpy as np
import pytest
from buoylab.forces._custom.potential import Potential
from cases import BOAT, READBACKS, SEA, late_loop, pontoon_boat, poses
from law_cases import CORNERS, LAWS, thrown

CENTERS, RADIUS = BOAT["pontoons"]["centers"], BOAT["pontoons"]["radius"]

SOURCE = """
float areas[4];

float buoyancy(float depth, int index, float density, float gravity) {
    if (depth <= 0) return 0;
    return density * gravity * areas[index] * tanh(depth);
}

float3 drag(float3 velocity, float depth, float3 left, float mass, float keel = 2) {
    return -mass * saturate(depth) * (velocity + keel * dot(velocity, left) * left);
}
"""


def cap(depth, radius):
    h = np.clip(depth + radius, 0, 2 * radius)
    return np.pi * h**2 * (radius - h / 3)


def sphere_lift(depth, density, gravity, radius):
    return density * gravity * cap(depth, radius)


def sphere_drag(depth, velocity, density, radius):
    return -1.5 * density * cap(depth, radius)[:, None] * velocity


SPHERES = bl.forces.Custom(
    CENTERS, buoyancy=sphere_lift, drag=sphere_drag, parameters={"radius": RADIUS}
)


def as_custom_and_as_pontoons(**changes):
    return (
        pontoon_boat(buoyancy=SPHERES, drag=bl.forces.LinearDrag(0.5), **changes),
        pontoon_boat(drag=bl.forces.LinearDrag(2), **changes),
    )


def assert_same_run(found, expected, allowed):
    np.testing.assert_allclose(poses(found), poses(expected), rtol=0, atol=allowed)
    for name in ("energy", "wave_work", "drag_loss", "submerged_volume"):
        scale = float(np.abs(expected[name]).max())
        np.testing.assert_allclose(found[name], expected[name], rtol=0, atol=allowed * scale)


@pytest.mark.parametrize(
    ("readback", "remedy"),
    [
        (readback, remedy)
        for readback in READBACKS[1:]
        for remedy in (None, "lookahead", "extrapolate", "linearize", "passivity")
        if (readback, remedy) != ("height", "linearize")
    ],
)
def test_spheres_written_by_a_user_are_pontoons(readback, remedy):
    loop = late_loop(readback, fps=30, precision="float64", remedy=remedy, substeps=2)
    runs = [bl.simulate(scene, loop) for scene in as_custom_and_as_pontoons(duration=2)]
    assert_same_run(*runs, 1e-8 if remedy == "linearize" else 1e-11)


def test_and_so_in_the_reference():
    runs = [bl.simulate(scene, bl.Reference()) for scene in as_custom_and_as_pontoons(duration=1)]
    assert_same_run(*runs, 1e-8)


def test_and_in_growth_rates_with_mixed_delays_and_masses():
    over = {"readback": ["height", "force"], "delay": [0, 3], "body.mass": [900, 1300]}
    custom, pontoons = (
        bl.sweep(scene, bl.FrameLoop(fps=20), over, metrics=["growth_rate"]).growth_rate
        for scene in as_custom_and_as_pontoons()
    )
    assert pontoons.min() < 0 < pontoons.max()
    np.testing.assert_allclose(custom, pontoons, atol=1e-4)


@pytest.mark.slow
def test_on_water_that_the_host_samples(backend):
    water = bl.waves.Function(lambda x, y, t: 0.2 * np.sin(x / 3 + y / 5 - t))
    loop = late_loop("height", precision="float64", integrator="verlet")
    custom, pontoons = as_custom_and_as_pontoons(water=water, duration=0.5)
    found = bl.simulate(custom, loop._replace(backend=backend))
    assert_same_run(found, bl.simulate(pontoons, loop), 1e-11)


def test_submerged_volume_is_what_the_lift_displaces():
    shape, pose = bl.Box(4, 2, 1), bl.Pose.from_euler((1, 2, 0.1), 0.1)
    custom, pontoons = (
        bl.submerged(shape, SEA, pose, method=law)
        for law in (SPHERES, bl.forces.Pontoons(CENTERS, RADIUS))
    )
    assert custom.volume == pytest.approx(pontoons.volume, rel=1e-6)
    np.testing.assert_allclose(custom.centroid, pontoons.centroid, atol=1e-6)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("solver", [bl.Reference(), late_loop("height", precision="float64")])
def test_source_is_the_same_law_as_numpy(solver):
    law = bl.forces.Custom(CORNERS, SOURCE, parameters=LAWS["custom"].parameters)
    runs = [bl.simulate(thrown(each, duration=0.5), solver) for each in (law, LAWS["custom"])]
    assert_same_run(*runs, 1e-7 if isinstance(solver, bl.Reference) else 1e-12)


def test_inputs_of_the_drag():
    seen = {}

    def drag(depth, velocity, angular_velocity, forward, left, up, index, mass):
        seen.update({name: value[:4] for name, value in locals().items() if name != "seen"})
        return 0

    scene = thrown(LAWS["custom"]._replace(drag=drag), water=bl.waves.Calm(), duration=1e-3)
    bl.simulate(scene, bl.FrameLoop(precision="float64"))
    axes = scene.start._to_world(np.eye(3)) - scene.start.position
    arms = (CORNERS - scene.body.center_of_mass) @ axes
    np.testing.assert_allclose([seen[name][0] for name in ("forward", "left", "up")], axes)
    np.testing.assert_allclose(seen["depth"], -scene.start._to_world(CORNERS)[:, 2])
    spin = scene.angular_velocity
    np.testing.assert_allclose(seen["velocity"], scene.velocity + np.cross(spin, arms))
    np.testing.assert_allclose(seen["angular_velocity"], [spin] * 4)
    assert (seen["index"].tolist(), seen["mass"].tolist()) == ([0, 1, 2, 3], [1500] * 4)


def test_a_lift_that_goes_with_the_mass_has_a_potential_for_each():
    law = bl.forces.Custom(CORNERS, buoyancy=lambda depth, mass: 9 * mass * np.clip(depth, 0, 1))
    scenes = [thrown(law, body=bl.Body(bl.Box(3, 1.6, 0.9), mass=mass)) for mass in (500, 2000)]
    light, heavy = bl.simulate(scenes, bl.FrameLoop(precision="float64")).energy.values
    np.testing.assert_allclose(4 * light, heavy, rtol=1e-10)


@pytest.mark.parametrize(
    ("lift", "integral"),
    [
        (lambda d: np.maximum(d - 0.123, 0), lambda d: np.maximum(d - 0.123, 0) ** 2 / 2),
        (lambda d: 1.0 * (d > 0.3), lambda d: np.maximum(d - 0.3, 0)),
        (lambda d: np.sqrt(np.maximum(d, 0)), lambda d: np.maximum(d, 0) ** 1.5 / 1.5),
        (lambda d: np.tanh(20 * d), lambda d: np.logaddexp(20 * d, -20 * d) / 20),
    ],
)
def test_potential_against_closed_forms(lift, integral):
    potential = Potential(lambda points, depths: (1 + points) * lift(depths), 2, 1.5)
    near, points = np.linspace(-3, 3, 1001), np.arange(1001) % 2
    before = potential(points, near)
    for depths in (near, 1000 * near):
        expected = (1 + points) * (integral(depths) - integral(-1.5))
        np.testing.assert_allclose(potential(points, depths), expected, rtol=1e-12, atol=1e-12)
    np.testing.assert_array_equal(potential(points, near), before)


def test_a_run_that_blows_up_is_a_result():
    law = LAWS["custom"]._replace(drag=lambda velocity: -1e6 * velocity)
    runs = bl.simulate([thrown(law), thrown(law)], bl.FrameLoop())
    assert (runs.status == "diverged").all()


def test_a_sweep_varies_a_parameter():
    over = {"buoyancy.parameters.radius": [0.5, 0.6]}
    scene = pontoon_boat(buoyancy=SPHERES, duration=0.5)
    study = bl.sweep(scene, bl.FrameLoop(), over, metrics=["energy_error"])
    alone = scene._replace(buoyancy=SPHERES._replace(parameters={"radius": 0.6}))
    expected = pytest.approx(bl.simulate(alone, bl.FrameLoop()).energy_error[-1].item(), rel=1e-4)
    assert study.energy_error[0].item() != expected == study.energy_error[1].item()


@pytest.mark.parametrize(
    ("drag", "is_linear"),
    [
        (None, True),
        (lambda velocity: -900 * velocity * (1 + np.abs(velocity)), True),
        (lambda velocity: -900 * velocity * np.abs(velocity), True),
        (lambda velocity, depth: -900 * np.maximum(velocity, 0) * (depth > 0)[:, None], False),
    ],
)
def test_theory_is_told_of_a_drag_with_a_kink(drag, is_linear):
    law = bl.forces.Custom(CORNERS, buoyancy=linear, drag=drag)
    assert (law._kink_at_rest() is None) == is_linear


def test_it_cannot_be_read_back_live(device):
    with pytest.raises(ValueError, match="cannot be read back live"):
        bl.simulate_live(thrown(LAWS["custom"]), late_loop("force"), device=device)


def linear(depth):
    return 1e4 * np.maximum(depth, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either source, or a function"),
        ({"source": SOURCE, "drag": linear}, "either source, or a function"),
        ({"source": linear}, "a function goes in buoyancy="),
        ({"buoyancy": 3}, "buoyancy must be a function"),
        ({"buoyancy": lambda dept: 0}, "Did you mean 'depth'"),
        ({"buoyancy": lambda depth, velocity: 0}, "belongs in drag"),
        ({"buoyancy": lambda *given: 0}, "called by keyword"),
        ({"buoyancy": linear, "parameters": {"k": 1}}, "no function of the law takes 'k'"),
        ({"buoyancy": linear, "parameters": {"mass": 1}}, "mass is an input"),
        ({"buoyancy": lambda depth: None}, "must return numbers"),
        ({"buoyancy": linear, "drag": lambda depth: depth}, r"shape \(4, 3\)"),
        (
            {"buoyancy": lambda depth: np.where(depth < 0, np.nan, depth)},
            "NaN or infinite at point",
        ),
        ({"buoyancy": linear, "drag": lambda velocity: 5 - velocity}, "drag is not zero at point"),
        ({"source": "float lift(float depth) { return 0; }"}, "no function float buoyancy"),
        ({"source": "\nfloat buoyancy(float d) { return d; }"}, "line 2 .* takes d, which is not"),
        ({"source": "float3 buoyancy(float depth) { return 0; }"}, "must return float, not float3"),
        ({"source": "float buoyancy(float3 depth) { return 0; }"}, "depth must be float"),
        ({"source": "float buoyancy(float depth) {\nreturn dept; }"}, "line 2 .*dept"),
        ({"source": SOURCE}, "line 2 .*areas has no value"),
        (
            {"source": SOURCE.replace("drag", "Drag"), "parameters": {"areas": [1] * 4}},
            "lower case",
        ),
    ],
)
def test_bad_laws(arguments, message):
    with pytest.raises(ValueError, match=message):
        bl.simulate(thrown(bl.forces.Custom(CORNERS, **arguments)), bl.FrameLoop())


def test_a_fault_in_a_run_names_its_line():
    law = bl.forces.Custom([*CORNERS, (0, 0, 0)], SOURCE, parameters={"areas": [1] * 4})
    with pytest.raises(bl.waves.ShaderError, match=r"line 6 .* out of range at point 4"):
        bl.simulate(thrown(law), bl.FrameLoop())
