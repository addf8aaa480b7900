"""Motions that are locked, as on a towing carriage."""

import buoylab as bl
import numpy as np
import pytest
from buoylab._geometry import rotation
from buoylab.forces import Damping, Hull, LinearDrag, Radiation, Thrust

BARGE = bl.Body(bl.Box(4, 2, 1), density=410)
LOPSIDED = bl.Body(bl.Box(4, 2, 1), density=400, center_of_mass=(0.1, 0.05, -0.1))
SPRING = 1025 * 9.81 * 8
CALM, SEA = bl.waves.Calm(), bl.waves.Gerstner([0.1, 0.05], [25, 11], [0.3, 1.2])
MOTIONS = ("surge", "sway", "heave", "roll", "pitch", "yaw")
ADDED = np.diag([500.0, 1500, 5000, 900, 5000, 1500])
ADDED[[0, 4, 1, 3], [4, 0, 3, 1]] = 600  # so that a carriage must push against the coupling
RADIATION = Radiation(ADDED, [0, 100, 2000, 100, 1000, 0])
SOLVERS = {
    "reference": bl.Reference(),
    "plain": bl.FrameLoop(),
    "late": bl.FrameLoop(readback="force", delay=1, remedy="linearize"),
    "verlet": bl.FrameLoop(integrator="verlet"),
    "jolt": bl.FrameLoop(physics="jolt"),
    "rapier": bl.FrameLoop(physics="rapier"),
    "lagged": bl.FrameLoop(physics="bullet", substeps=2),
}
RIGS = [
    ("heave", "pitch"),
    ("roll",),
    ("surge", "sway", "heave", "roll", "pitch"),
    MOTIONS[:3] + MOTIONS[4:],
    MOTIONS[:2] + MOTIONS[3:],
]


@pytest.mark.parametrize("solver", SOLVERS.values(), ids=SOLVERS)
def test_a_towed_body_keeps_its_speed_its_heading_and_its_heel(solver):
    start = bl.Pose.from_euler((3, 2, 0.1), roll=0.1, yaw=0.7)
    scene = bl.Scenario(
        LOPSIDED,
        SEA,
        drag=[LinearDrag(2), bl.forces.BodyDamping(linear=0.3, angular=0.3)],
        forces=[RADIATION, Thrust(3000, at=(-2, 0.5, 0))],
        start=start,
        velocity=(1.5, 1, 0),
        free=("heave", "pitch"),
        duration=4,
    )
    run = bl.simulate(scene, solver)
    roll, pitch, yaw = rotation.to_euler(run.quaternion.transpose("component", ...).values)
    np.testing.assert_allclose(run.velocity.sel(axis=["x", "y"]) - [1.5, 1], 0, atol=2e-5)
    np.testing.assert_allclose([roll - 0.1, yaw - 0.7], 0, atol=1e-4)
    assert np.ptp(pitch) > 0.02


@pytest.mark.parametrize("solver", [bl.Reference(), bl.FrameLoop(integrator="rk4")])
def test_the_carriage_does_the_work_that_the_drag_takes(solver):
    law = Damping(quadratic=[500, 0, 0, 0, 0, 0])
    scene = bl.Scenario(
        BARGE, CALM, drag=law, velocity=(2, 0, 0), free=("heave", "pitch"), duration=3
    )
    end = bl.simulate(scene, solver).isel(time=-1)
    assert [end.thrust_work, end.drag_loss] == pytest.approx([500 * 2**3 * 3] * 2, rel=1e-4)


@pytest.mark.parametrize("solver", [bl.Reference(), bl.FrameLoop(fps=600, precision="float64")])
def test_locking_surge_changes_the_inertia_in_pitch(solver):
    """Free to surge, the coupling a takes a² / (m + A) from it."""
    scene = bl.Scenario(BARGE, CALM, forces=Radiation(ADDED), duration=8)
    spring, inertia = bl.hydrostatics(BARGE).stiffness[4, 4], BARGE.inertia[1, 1] + 5000
    for free, less in [("pitch", 0), (("surge", "pitch"), 600**2 / (BARGE.mass + 500))]:
        found = bl.decay(scene._replace(free=free), solver, motion="pitch", offset=1e-3)
        assert found.period == pytest.approx(2 * np.pi * np.sqrt((inertia - less) / spring), 1e-4)


@pytest.mark.parametrize("free", RIGS)
def test_the_loop_converges_to_the_reference(free):
    scene = bl.Scenario(
        LOPSIDED,
        SEA,
        buoyancy=Hull(refine=False),
        drag=LinearDrag(1),
        forces=RADIATION,
        start=bl.Pose.from_euler((0, 0, 0.2), 0.2, 0.1, 1),
        velocity=(1, 0.3, 0),
        angular_velocity=(0, 0, 0.2),
        free=free,
        duration=3,
    )
    found = bl.compare(
        scene, {fps: bl.FrameLoop(fps=fps, precision="float64") for fps in (120, 960)}
    )
    for name in ("heave_error", "tilt_error", "position_error", "heading_error"):
        coarse, fine = found[name].values[1:]
        assert fine < coarse / 6 + 1e-8, name
    assert abs(found.final_energy_error[0]) < 1e-3


@pytest.mark.parametrize("free", RIGS)
def test_growth_rates_follow_theory_and_the_reference(free):
    scene = bl.Scenario(LOPSIDED, CALM, drag=LinearDrag(2), forces=RADIATION, free=free, duration=1)
    metrics = ["growth_rate", "predicted_growth_rate"]
    study = bl.sweep(
        scene, bl.FrameLoop(readback="force", delay=2), {"fps": [20, 60]}, metrics=metrics
    )
    np.testing.assert_allclose(study.growth_rate, study.predicted_growth_rate, atol=0.015)
    prompt = bl.sweep(scene, bl.FrameLoop(), {"fps": [10_000]}, metrics=metrics[1:])
    exact = bl.compare(scene, {"it": bl.FrameLoop()}).growth_rate[0]
    assert exact == pytest.approx(prompt.predicted_growth_rate.item(), abs=1e-3)


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_munks_moment_upsets_a_body_that_is_towed_too_fast(share):
    """It overcomes the stiffness in pitch where (A₃₃ − A₁₁) U² = C₅₅."""
    speed = share * np.sqrt(bl.hydrostatics(BARGE).stiffness[4, 4] / (4000 - 300))
    law = Radiation([300, 900, 4000, 500, 4000, 900], [0, 0, 0, 0, 9000, 0])
    scene = bl.Scenario(BARGE, CALM, forces=law, free="pitch", velocity=(speed, 0, 0), duration=2)
    found = bl.compare(scene, {"it": bl.FrameLoop(fps=480)})
    spring = bl.hydrostatics(BARGE).stiffness[4, 4] * (1 - share**2)
    expected = np.roots([BARGE.inertia[1, 1] + 4000, 9000, spring]).real.max()
    np.testing.assert_allclose(found.growth_rate, expected, atol=0.04)


def test_a_towed_body_that_flips_in_calm_water_is_not_stable():
    law = Radiation([300, 900, 4000, 500, 4000, 900], [0, 0, 500, 0, 500, 0])
    scene = bl.Scenario(BARGE, CALM, forces=law, free=("heave", "pitch"), duration=5)
    study = bl.sweep(scene, bl.FrameLoop(), {"velocity.0": [0, 6]}, metrics=["verdict"])
    assert study.verdict.values.tolist() == ["stable", "unstable"]


def test_a_body_that_is_held_dry_is_judged():
    scene = bl.Scenario(BARGE, CALM, start=bl.Pose((0, 0, 3)), free=("roll", "surge"), duration=1)
    assert abs(bl.stability(scene, bl.FrameLoop()).growth_rate) < 0.02


def test_a_motion_that_would_be_unstable_has_no_say_once_it_is_locked():
    top_heavy = bl.Body(bl.Box(4, 1, 1), density=500, center_of_mass=(0, 0, 0.2))
    scene = bl.Scenario(top_heavy, SEA, drag=LinearDrag(2), free=("heave", "pitch"), duration=5)
    assert bl.hydrostatics(top_heavy, free=scene.free).gm_transverse < 0
    assert list(bl.compare(scene, {"it": bl.FrameLoop()}).verdict) == ["stable"] * 2
    found = bl.stability(scene, bl.FrameLoop(readback="force", delay=2))
    assert set(found.modes) == {"heave", "pitch"}


@pytest.mark.parametrize("free", [(), "surge"])
def test_with_nothing_to_swing_nothing_grows(free):
    scene = bl.Scenario(BARGE, SEA, velocity=(1, 0, 0), free=free, duration=2)
    found = bl.compare(scene, {"it": bl.FrameLoop(readback="force", delay=3)})
    assert list(found.growth_rate) == [0, 0]
    assert list(found.verdict) == ["stable"] * 2
    np.testing.assert_allclose(found.position.sel(axis="z"), 0.1, atol=1e-6)


def test_a_rig_holds_up_a_body_that_would_sink():
    stone = bl.Body(bl.Box(4, 2, 1), density=3000)
    scene = bl.Scenario(stone, SEA, drag=LinearDrag(2), start=bl.Pose(), free="pitch", duration=2)
    assert list(bl.compare(scene, {"it": bl.FrameLoop()}).status) == ["ok"] * 2


def test_the_default_start_is_tilted_only_where_it_is_free():
    scene = bl.Scenario(
        BARGE, bl.waves.Sine(0.2, 30, 0.8, phase=1), free=("heave", "pitch"), duration=0.1
    )
    roll, pitch, _ = rotation.to_euler(bl.simulate(scene, bl.FrameLoop()).quaternion.values[0])
    assert abs(roll) < 1e-7 < 0.01 < abs(pitch)


@pytest.mark.parametrize("solver", [bl.Reference(), bl.FrameLoop(integrator="rk4")])
@pytest.mark.parametrize(("direction", "speed"), [(np.pi, 2), (0, 2), (0, 12)])
def test_a_towed_response_is_the_oscillators_at_the_frequency_of_encounter(
    solver, direction, speed
):
    law = Radiation([0, 0, 5000], [0, 0, 9000], against="still")
    scene = bl.Scenario(BARGE, CALM, buoyancy=Hull(max_edge=0.25), forces=law, free="heave")
    found = bl.rao(scene, solver, frequency=[1.2, 2], direction=direction, speed=speed)
    omega = found.frequency.values
    met = omega - omega**2 / 9.81 * speed * np.cos(direction)
    np.testing.assert_allclose(found.encounter_frequency, met)
    gain = SPRING / np.abs(SPRING - met**2 * (BARGE.mass + 5000) - 9000j * met)
    expected = gain * np.sinc(4 / found.wavelength)
    np.testing.assert_allclose(found.response.sel(motion="heave"), expected, rtol=0.01)


def test_rao_takes_a_towed_scenes_own_speed():
    start = bl.Pose.from_euler((0, 0, 0.1), yaw=np.pi / 2)
    scene = bl.Scenario(
        BARGE, CALM, drag=LinearDrag(2), start=start, velocity=(0, 3, 0), free="heave"
    )
    found = bl.rao(scene, bl.FrameLoop(), frequency=2, direction=np.pi)
    assert found.encounter_frequency.item() == pytest.approx(2 + 4 * 3 / 9.81)
    with pytest.raises(ValueError, match="keeps pace"):
        bl.rao(scene, bl.FrameLoop(), frequency=9.81 / 3)


def test_free_is_checked_and_may_be_swept():
    with pytest.raises(ValueError, match="Did you mean 'pitch'"):
        bl.Scenario(BARGE, CALM, free=["heave", "pich"])
    scene = bl.Scenario(BARGE, SEA, drag=LinearDrag(2), duration=2)
    assert scene._replace(free=MOTIONS[::-1]) == scene
    assert scene.free == MOTIONS
    rigs = {"all": None, "heave": "heave"}
    study = bl.sweep(scene, bl.FrameLoop(), {"free": rigs}, metrics=["tilt_error"])
    assert study.tilt_error.sel(free="heave") < 1e-7 < study.tilt_error.sel(free="all")
    with pytest.raises(ValueError, match="roll is locked"):
        bl.decay(scene._replace(free="heave"), motion="roll")
