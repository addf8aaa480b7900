"""Damping, and what a body feels of the water's own motion, against closed forms."""

import buoylab as bl
import numpy as np
import pytest
from buoylab._solve.stations import _stations
from buoylab.forces import Damping, Hull, LinearDrag, Pontoons, Pressure, Radiation
from cases import SEA
from plain_loop import RigidBody

BARGE = bl.Body(bl.Box(4, 2, 1), density=410)  # It draws 0.4 m.
SPRING = 1025 * 9.81 * 8
CALM = bl.waves.Calm()
FINE = bl.FrameLoop(fps=240, integrator="rk4", precision="float64")
SOLVERS = pytest.mark.parametrize("solver", [bl.Reference(), FINE], ids=["reference", "loop"])
DAMPING = Damping(linear=[300, 500, 3000, 800, 3000, 500], quadratic=[100, 200, 999, 400, 900, 300])
RADIATION = Radiation([500, 1500, 5000, 900, 5000, 1500], [0, 100, 9000, 900, 6000, 0])
LOPSIDED = bl.Body(bl.Box(4, 2, 1), density=400, center_of_mass=(0.1, 0.05, -0.1))


@SOLVERS
@pytest.mark.parametrize("place", ["drag", "forces"])
def test_linear_damping_gives_the_damped_oscillator(solver, place):
    law = {place: Damping(linear=[0, 0, 4000, 0, 0, 0])}
    scene = bl.Scenario(BARGE, CALM, start=bl.Pose((0, 0, 0.2)), duration=3, **law)
    run = bl.simulate(scene, solver)
    t, rate = run.time.values, 4000 / (2 * BARGE.mass)
    omega = np.sqrt(SPRING / BARGE.mass - rate**2)
    swing = 0.1 * np.exp(-rate * t) * (np.cos(omega * t) + rate / omega * np.sin(omega * t))
    np.testing.assert_allclose(run.position.sel(axis="z"), 0.1 + swing, atol=1e-8)
    assert run.drag_loss[-1] == pytest.approx(float(run.energy[0] - run.energy[-1]), rel=1e-6)


@SOLVERS
def test_quadratic_damping_acts_along_the_bodys_own_axes(solver):
    """Heading along y, the body slows as v / (1 + q v t / m) by its surge term alone."""
    start = bl.Pose.from_euler((0, 0, 0.1), yaw=np.pi / 2)
    law = Damping(quadratic=[700, 9000, 0, 0, 0, 0])
    scene = bl.Scenario(BARGE, CALM, drag=law, start=start, velocity=(0, 3, 0), duration=4)
    run = bl.simulate(scene, solver)
    expected = 3 / (1 + 700 * 3 * run.time / BARGE.mass)
    np.testing.assert_allclose(run.velocity.sel(axis="y"), expected, atol=1e-8)


@SOLVERS
def test_a_dry_body_is_not_damped(solver):
    scene = bl.Scenario(BARGE, SEA, drag=DAMPING, start=bl.Pose((0, 0, 20)), duration=1)
    run = bl.simulate(scene, solver)
    np.testing.assert_allclose(run.velocity.sel(axis="z"), -9.81 * run.time, atol=1e-8)


@SOLVERS
def test_a_current_carries_the_body(solver):
    river = bl.waves.FlowMap(np.full((2, 2, 2), [1.5, 0]), size=100)
    scene = bl.Scenario(BARGE, river, drag=Damping(linear=[2000, 0, 0, 0, 0, 0]), duration=3)
    run = bl.simulate(scene, solver)
    expected = 1.5 * -np.expm1(-2000 / BARGE.mass * run.time)
    np.testing.assert_allclose(run.velocity.sel(axis="x"), expected, atol=1e-7)


@pytest.mark.parametrize("solver", [bl.Reference(), bl.FrameLoop(fps=480)])
def test_a_hull_rides_the_mean_surface_and_surges_with_it(solver):
    """Every term acts on the motion relative to the water, so there is none, even at resonance."""
    scene = bl.Scenario(BARGE, CALM, buoyancy=Hull(max_edge=0.25), forces=RADIATION)
    found = bl.rao(scene, solver, frequency=[1.5, 2.5, 3.1])
    mean = np.sinc(4 / found.wavelength)
    np.testing.assert_allclose(found.response.sel(motion="heave"), mean, atol=0.015)
    np.testing.assert_allclose(found.response.sel(motion="surge"), mean, atol=0.015)
    np.testing.assert_allclose(found.phase.sel(motion="heave"), 0, atol=0.06)


def test_against_still_water_it_is_the_forced_oscillator():
    still = RADIATION._replace(against="still")
    scene = bl.Scenario(BARGE, CALM, buoyancy=Hull(max_edge=0.25), forces=still)
    found = bl.rao(scene, FINE, frequency=[1.5, 3.1])
    omega = found.frequency.values
    gain = SPRING / np.abs(SPRING - omega**2 * (BARGE.mass + 5000) - 9000j * omega)
    expected = gain * np.sinc(4 / found.wavelength)
    np.testing.assert_allclose(found.response.sel(motion="heave"), expected, rtol=0.02)
    assert found.response.sel(motion="surge").max() < 0.02


@pytest.mark.parametrize(
    "law", [Pontoons([[0, 0, 0]], 0.5), Pontoons([[0, 0, 0]], 0.5, wave_normal=1), "pressure"]
)
def test_no_law_is_pushed_sideways_twice(law):
    """In a long wave any small float goes round the water's own circle."""
    buoy, radiation = bl.Body(bl.Sphere(0.5), density=512.5), Radiation([130, 130, 200], 300)
    scene, solver = bl.Scenario(buoy, CALM, buoyancy=Pressure(radiation)), bl.Reference()
    if law != "pressure":
        scene, solver = scene._replace(buoyancy=law, forces=radiation), bl.FrameLoop(fps=120)
    found = bl.rao(scene, solver, frequency=0.8).response
    np.testing.assert_allclose(found.sel(motion=["surge", "heave"]), 1, atol=0.03)


@pytest.mark.parametrize("delay", [0, 2])
def test_the_guides_law_as_a_game_would_write_it(delay):
    """A crate on four probes. It only heaves, and its added mass goes into the engine's mass."""
    corners, mass, added, loss = (
        np.array([[x, y, 0] for x in (-1, 1) for y in (-1, 1)]),
        900,
        700,
        800,
    )
    wave = bl.waves.Sine(0.1, 9)
    crate, sent, last, heights = RigidBody(mass + added, np.ones(3), (0, 0, -0.2)), [], None, []
    acceleration = last_step = 0
    for step in range(120):
        at = corners[:, 0], corners[:, 1], step / 60
        rises, height = wave.velocity(*at)[:, 2], wave.height(*at)
        # On a circular orbit the water moves along at ω times its height.
        passing = wave.frequency[0] * height.mean() * np.mean(corners[:, 0] * rises)
        sent.append((height, rises.mean(), passing))
        surface, rising, passing = sent[max(step - delay, 0)]
        if step > delay:  # A new readback has arrived.
            acceleration, last_step = (rising - last) * 60 / (step - last_step), step
        lift = 10_000 * (surface - crate.position[2]).sum() + added * 9.81
        force = lift + (mass + added) * acceleration - loss * (crate.velocity[2] - rising)
        force += mass * passing
        crate.push(np.array([0, 0, force]))
        heights.append(crate.position[2])
        crate.step(1 / 60)
        last = rising
    scene = bl.Scenario(
        bl.Body(bl.Box(2, 2, 1), mass=mass),
        wave,
        buoyancy=bl.forces.Custom(corners, buoyancy=lambda depth: 10_000 * np.maximum(depth, 0)),
        forces=Radiation([0, 0, added], [0, 0, loss]),
        start=bl.Pose((0, 0, -0.2)),
        free="heave",
        duration=2,
    )
    run = bl.simulate(scene, bl.FrameLoop(readback="height", delay=delay, precision="float64"))
    np.testing.assert_allclose(run.position.sel(axis="z")[:120], heights, atol=1e-9)


@pytest.mark.parametrize(
    "water",
    [
        bl.waves.Gerstner([0.1, 0.05], [25, 11], [0.3, 1.2], chop=0.5),
        bl.waves.Function(lambda x, y, t: 0.1 * np.sin(0.3 * x + 0.1 * y - 1.8 * t)),
        bl.waves.Shader(
            "float height(float2 p, float t) { return 0.1 * sin(0.3 * p.x - 1.7 * t); }"
        ),
    ],
    ids=["gerstner", "function", "shader"],
)
def test_the_loop_converges_to_the_reference_and_both_keep_their_books(water):
    scene = bl.Scenario(
        LOPSIDED, water, buoyancy=Hull(refine=False), drag=DAMPING, forces=RADIATION, duration=3
    )
    loops = {fps: bl.FrameLoop(fps=fps, precision="float64") for fps in (120, 480)}
    found = bl.compare(scene, loops, reference=bl.Reference(tolerance=1e-8))
    for name in ("heave_error", "tilt_error", "position_error", "final_energy_error"):
        coarse, fine = found[name].values[1:]
        assert coarse / fine == pytest.approx(4, rel=0.1), name
    assert abs(found.final_energy_error[0]) < 1e-3  # J


@SOLVERS
def test_another_layer_takes_nothing_from_the_orbits(solver):
    wave = bl.waves.Sine(0.1, 12)
    waters = wave, bl.waves.FlowMap(np.zeros((4, 4, 2)), wave, size=20)
    scene = bl.Scenario(BARGE, wave, buoyancy=Hull(refine=False), forces=RADIATION, duration=2)
    alone, layered = (bl.simulate(scene._replace(water=each), solver).position for each in waters)
    assert abs(alone[-1, 0]) > 0.2
    np.testing.assert_allclose(layered, alone, atol=2e-3)


@SOLVERS
@pytest.mark.parametrize("density", [1000, 1025, 1030])
def test_deep_down_a_body_feels_the_current_and_no_waves(solver, density):
    river = bl.waves.FlowMap(np.full((2, 2, 2), [0, 1]), bl.waves.Sine(0.3, 15), size=100)
    body, law = bl.Body(bl.Box(4, 2, 1), density=density), Damping(linear=[30_000] * 6)
    scene = bl.Scenario(
        body, river, buoyancy=Hull(refine=False), drag=law, start=bl.Pose((0, 0, -100)), duration=3
    )
    run = bl.simulate(scene, solver)
    assert abs(run.position.sel(axis="x")).max() < 1e-6
    assert run.velocity.sel(axis="y")[-1] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("solver", [bl.Reference(), bl.FrameLoop(fps=240)])
def test_the_waves_own_pressure_does_not_depend_on_the_towing_speed(solver):
    """As in strip theory, the displaced mass goes with ω², and the added mass with ω ωₑ."""
    law = Radiation([0, 0, 4000], [0, 0, 5000])
    scene = bl.Scenario(BARGE, CALM, buoyancy=Hull(max_edge=0.25), forces=law, free="heave")
    found = bl.rao(scene, solver, frequency=2, direction=np.pi, speed=5)
    met = 2 + 4 * 5 / 9.81
    force = SPRING - 4 * BARGE.mass - 2 * met * 4000 - 2j * 5000
    gain = abs(force / (SPRING - met**2 * (BARGE.mass + 4000) - 5000j * met))
    expected = gain * np.sinc(4 / found.wavelength.item())
    assert found.response.sel(motion="heave").item() == pytest.approx(expected, rel=0.03)


def test_damping_is_never_late_so_it_steadies_late_forces():
    """A delay τ takes k τ from the damping, to first order."""
    loop = bl.FrameLoop(fps=240, readback="force", delay=4)
    needed = SPRING * 4 / 240
    scene = bl.Scenario(BARGE, CALM, drag=Damping(linear=[0, 0, 1, 0, 0, 0]), free="heave")
    study = bl.sweep(scene, loop, {"drag.linear.heave": [0.8 * needed, 1.2 * needed]})
    assert list(study.verdict) == ["unstable", "stable"]
    np.testing.assert_allclose(study.growth_rate * 2 * BARGE.mass / needed, [0.2, -0.2], atol=0.01)


@pytest.mark.parametrize("timing", [{"request_every": 3}, {"physics_fps": 180}])
def test_a_readback_that_is_used_again_gives_no_kicks(timing):
    scene = bl.Scenario(BARGE, bl.waves.Sine(0.1, 20), forces=RADIATION, drag=LinearDrag(1))
    loop = bl.FrameLoop(readback="height", delay=2, **timing)
    study = bl.sweep(scene, loop, {"forces.against": ["waves", "still"]}, metrics=["jitter"])
    assert study.jitter[0] < 1.2 * study.jitter[1]


@pytest.mark.parametrize(
    ("shape", "spreads"), [(bl.Box(4, 2, 1), (16 / 12, 4 / 12)), (bl.Cylinder(1, 1), (0.25, 0.25))]
)
def test_the_stations_have_the_waterplanes_middle_and_spread(shape, spreads):
    points, weights = _stations(Hull(), shape, bl.Pose((3, -1, 0.1)))
    assert len(weights) == 16
    np.testing.assert_allclose(weights @ points, [3, -1], atol=1e-3)
    np.testing.assert_allclose(
        np.cov(points.T, aweights=weights, ddof=0), np.diag(spreads), atol=2e-3
    )


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Damping(linear=5), "six numbers, for surge"),
        (lambda: Damping(quadratic=[0, 0, 0, -1, 0, 0]), "its roll is -1"),
        (lambda: Radiation(1, against="air"), "against must be"),
        (
            lambda: bl.simulate(
                bl.Scenario(BARGE, SEA, forces=[RADIATION, Radiation(9, against="still")]), FINE
            ),
            "all against",
        ),
    ],
)
def test_bad_terms_are_named(make, words):
    with pytest.raises(ValueError, match=words):
        make()
