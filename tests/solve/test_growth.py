"""Measured growth rates against the roots of the linearized loop."""

import buoylab as bl
import numpy as np
import pytest
from buoylab._solve import growth
from buoylab._solve.growth import mass_matrix
from buoylab._solve.problem import prepare
from cases import BOAT, late_loop, lopsided_hull, pontoon_boat, raft


def rate_of_linear_loop(scene, readback, fps, delay):
    """Stiffness and damping come from the reference, which shares no code with the loop."""
    [problem] = prepare([scene])
    per_mass = np.linalg.inv(mass_matrix(problem.floating, problem.rest))
    spring = per_mass[:, 2:5] @ problem.rest.stiffness
    damper = per_mass @ problem.rest.damping
    # The history is this frame's heave, roll, pitch and six velocities, then the earlier ones.
    step = np.eye(9 * (delay + 1), k=-9)
    step[:9, :9] = np.eye(9)
    late_drag = 9 * delay if readback == "force" else 0
    step[3:9, 9 * delay : 9 * delay + 3] -= spring / fps
    step[3:9, late_drag + 3 : late_drag + 9] -= damper / fps
    step[:3] += step[5:8] / fps
    return fps * np.log(np.abs(np.linalg.eigvals(step)).max())


def check_against_linear_loop(scene, rates):
    over = {"readback": ["buoyancy", "force"], "fps": rates, "delay": [0, 1, 3, 8]}
    study = bl.sweep(scene, bl.FrameLoop(), over, metrics=["growth_rate"])
    for place, rate in study.growth_rate.to_series().items():
        assert rate == pytest.approx(rate_of_linear_loop(scene, *place), abs=0.012, rel=0.01), place


@pytest.mark.parametrize("seed", range(12))
def test_random_lopsided_boats_of_any_size(seed):
    rng = np.random.default_rng(seed)
    sides = rng.uniform([3, 2, 0.6], [8, 3, 1.1]) * 10 ** rng.uniform(-1, 1.5)
    center = sides * rng.uniform([-0.05, -0.05, -0.3], [0.05, 0.05, 0])
    scene = bl.Scenario(
        bl.Body(bl.Box(*sides), density=rng.uniform(200, 700), center_of_mass=center),
        bl.waves.Calm(level=rng.uniform(-500, 500)),
        drag=bl.forces.LinearDrag(rng.uniform(0.2, 4)),
    )
    check_against_linear_loop(scene, [20, 90])


def test_pontoons_and_a_tilted_inertia():
    check_against_linear_loop(pontoon_boat(), [15, 45, 144])
    check_against_linear_loop(lopsided_hull(), [15, 60])


def test_a_destroyer_with_a_slow_roll(shared_data):
    hull = bl.Mesh.load(shared_data / "hulls" / "dtmb5415.stl")
    body = bl.Body(hull, mass=8.596e6, center_of_mass=(70.28, 0, 7.555))
    for rate in (0.1, 2):
        scene = bl.Scenario(body, bl.waves.Calm(), drag=bl.forces.LinearDrag(rate))
        check_against_linear_loop(scene, [15])


def test_reference_decays_as_its_least_damped_mode():
    modes = BOAT["calm_water"]["modes"].values()
    slowest = min(mode["frequency"] * mode["damping_ratio"] for mode in modes)
    result = bl.compare(pontoon_boat(duration=0.1))
    assert result.growth_rate.sel(solver="reference") == pytest.approx(-slowest, abs=2e-3)


def test_no_drag_is_marginal_and_any_late_force_then_unstable():
    over = {"readback": ["none", "height", "buoyancy"]}
    study = bl.sweep(raft(drag=()), late_loop("force", 1), over, metrics=["verdict", "stable"])
    assert list(study.verdict.values) == ["marginal", "marginal", "unstable"]
    assert not study.stable.any()


def test_a_ball_that_may_roll_freely_is_marginal():
    ball = bl.Body(bl.Sphere(0.5), density=400)
    scene = raft(body=ball, buoyancy=bl.forces.Pontoons([[0, 0, 0]], 0.5), duration=0.1)
    result = bl.compare(scene, [bl.FrameLoop()])
    np.testing.assert_allclose(result.growth_rate, 0, atol=1e-4)


def test_late_heights_of_calm_water_change_nothing_however_late(monkeypatch):
    """Within this delay the nudge shrinks by more than float32 can hold."""
    monkeypatch.setattr("buoylab._base.devices.has_float64", lambda backend: False)
    scene = pontoon_boat(drag=bl.forces.LinearDrag(8))
    loop = bl.FrameLoop(fps=20, readback="height")
    [rate] = bl.sweep(scene, loop, {"delay": [900]}, metrics=["growth_rate"]).growth_rate
    assert np.exp(-float(rate) * 900 / 20) > np.finfo(np.float32).max
    assert rate == pytest.approx(rate_of_linear_loop(scene, "force", 20, 0), rel=0.01)


LINEAR = {
    "late force": late_loop("force", 3, fps=45),
    "no readback": late_loop("none", fps=20),
    "late heights": late_loop("height", fps=30, integrator="rk4"),
    "ahead": late_loop("force", fps=30, remedy="lookahead"),
    "linearized": late_loop("force", 4, fps=30, remedy="linearize"),
    "held": late_loop("buoyancy", 1, fps=24, substeps=3, hold_force=True),
    "fixed step": late_loop("force", fps=70, physics_fps=50, physics="jolt"),
    "piled up": late_loop("none", fps=70, physics_fps=50, accumulate_force=True),
    "seldom": late_loop("force", 1, fps=60, request_every=3),
    "random delay": late_loop("buoyancy", bl.Latency(frames=[1, 2, 4]), fps=90),
}


def rates_of(scene, loop, **options):
    return growth.measure_growth(prepare([scene]), [loop], **options).item()


@pytest.mark.parametrize("loop", LINEAR)
@pytest.mark.parametrize("make_scene", [pontoon_boat, lopsided_hull])
def test_a_frames_matrices_give_the_rate_of_a_long_simulation(make_scene, loop, monkeypatch):
    simulated = rates_of(make_scene(), LINEAR[loop], simulates=True)
    monkeypatch.setattr(growth, "_by_simulation", None)
    assert rates_of(make_scene(), LINEAR[loop]) == pytest.approx(simulated, abs=2e-3, rel=2e-3)


def coulomb(velocity):
    return -1e-4 * np.sign(velocity)


CENTERS = BOAT["pontoons"]["centers"]
RISING = bl.forces.Pontoons(**BOAT["pontoons"], damping=900, only_rising=True)
SPRINGS = bl.forces.Custom(CENTERS, buoyancy=lambda depth: 9e3 * np.maximum(depth, 0), drag=coulomb)


@pytest.mark.parametrize(
    ("scene", "loop"),
    [
        (pontoon_boat(buoyancy=RISING), late_loop("force")),
        (pontoon_boat(buoyancy=SPRINGS), late_loop("none", fps=10)),
        (pontoon_boat(), late_loop("force", state_delay=1)),
        (pontoon_boat(), late_loop("force", remedy="extrapolate")),
        (pontoon_boat(), late_loop("force", remedy="passivity")),
        (pontoon_boat(), late_loop("force", pacing=bl.Pacing(jitter=0.2))),
        (pontoon_boat(), late_loop("force", 9, fps=0.02)),
    ],
    ids=["kinked", "odd", "old state", "extrapolated", "passive", "uneven", "overflowing"],
)
def test_what_matrices_cannot_describe_is_simulated(scene, loop):
    assert rates_of(scene, loop) == rates_of(scene, loop, simulates=True)


def test_a_rate_does_not_depend_on_its_neighbors():
    scenes = [
        pontoon_boat(),
        pontoon_boat(body=lopsided_hull().body),
        pontoon_boat(buoyancy=RISING),
    ]
    loops = [late_loop("force", delay, fps=fps) for fps in (9, 60) for delay in range(0, 12, 2)]
    alone = [[rates_of(scene, loop) for loop in loops] for scene in scenes]
    np.testing.assert_array_equal(growth.measure_growth(prepare(scenes), loops), alone)
