"""Buoyancy scripts as people write them, beside known values and beside a plain NumPy loop.

The second group are in the manner of scripts in public repositories, which the guide names.
"""

import buoylab as bl
import numpy as np
import pytest
from buoylab.forces import BodyDamping, Custom, Probes, Thrust
from plain_loop import G, RigidBody, Wave, play, poses_of

SIDES = (4, 2, 1)
CORNERS = np.array([[x, y, -0.25] for x in (-1.5, 1.5) for y in (-0.7, 0.7)])
CENTER, UP = np.zeros((1, 3)), np.array([0.0, 0, 1])
CALM, WAVE = bl.waves.Calm(density=1000), Wave(0.4, 17)
SEA = bl.waves.Gerstner(0.4, 17, density=1000)
START, TURN = (1, 0, 0.5), (0.3, -0.1, 0.6)


def scene_of(mass, buoyancy, drag=(), water=CALM, **settings):
    body = bl.Body(bl.Box(*SIDES), mass=mass)
    return bl.Scenario(body, water, buoyancy=buoyancy, drag=drag, **settings)


def swept(scene, loop, rates, metric):
    return bl.sweep(scene, loop, {"fps": rates}, metrics=[metric])[metric].values


def spring(depth, mass, gravity):
    return 8 * mass * gravity * np.maximum(depth, 0)


def loses_a_twentieth(depth, velocity, mass, dt):
    return -0.05 * (mass * (depth > 0) / dt)[:, None] * velocity


def takes_dt(depth, dt):
    return 750_000 * dt * np.maximum(depth, 0) ** 1.5


def dropped(per_tick_in):
    start = {"start": bl.Pose((0, 0, 3)), "duration": 5}
    if per_tick_in == "law":
        law = Custom(CENTER, buoyancy=spring, drag=loses_a_twentieth, tuned_fps=60)
        return scene_of(1, law, **start), bl.FrameLoop()
    damping = BodyDamping(linear=3, when="wet")
    scene = scene_of(1, Custom(CENTER, buoyancy=spring), damping, **start)
    return scene, bl.FrameLoop(damping_per_tick=60)


def with_dt_in_its_lift():
    law = Custom(CORNERS, buoyancy=takes_dt, tuned_fps=60)
    return scene_of(1000, law, BodyDamping(linear=3, angular=6), duration=8), bl.FrameLoop()


def piling_up():
    law, damping = Probes(CORNERS, 8, max_force=9810), BodyDamping(linear=2, angular=2)
    loop = bl.FrameLoop(fps=20, physics_fps=50, accumulate_force=True)
    return scene_of(2000, law, damping, duration=12), loop


@pytest.mark.slow
@pytest.mark.parametrize("per_tick_in", ["law", "loop"])
def test_a_loss_on_each_wet_tick_changes_the_rebound(per_tick_in, backend):
    scene, loop = dropped(per_tick_in)
    found = swept(scene, loop._replace(backend=backend), [30, 60, 120], "rebound")
    np.testing.assert_allclose(found, [1.50, 0.72, 0.05], atol=0.006)


def test_a_lift_times_dt_changes_the_draft():
    found = swept(*with_dt_in_its_lift(), [30, 60, 120, 240], "draft") - 0.25  # to the corners
    np.testing.assert_allclose(found, [0.213, 0.338, 0.536, 0.851], atol=6e-4)


def test_the_reference_is_the_law_at_its_tuned_rate():
    scene, _ = with_dt_in_its_lift()
    run = bl.simulate(scene._replace(duration=0.5), bl.Reference())
    np.testing.assert_allclose(0.25 - run.position[:, 2], 0.338, atol=6e-4)


@pytest.mark.slow
def test_forces_that_pile_up_change_the_draft_and_sink_a_boat(backend):
    scene, loop = piling_up()
    rates = {"fps": [20, 30, 50, 60, 144]}
    study = bl.sweep(scene, loop._replace(backend=backend), rates, metrics=["draft", "verdict"])
    np.testing.assert_allclose(study.draft[1:] - 0.25, [0.416, 0.250, 0.208, 0.087], atol=1.5e-3)
    assert study.verdict.values.tolist() == ["no_equilibrium", *["stable"] * 4]
    assert study.status[0] == "sank"
    assert study.draft[0] > 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "words", "cure"),
    [
        (
            piling_up,
            "pile up, so it has too little lift",
            "add the forces once in each physics step",
        ),
        (
            with_dt_in_its_lift,
            "Its buoyancy depends on dt, so its draft rises from 463 mm at 30 fps to 855 mm at 144",
            "put the tuned 1/60 s in place of dt in the buoyancy",
        ),
        (lambda: dropped("law"), "Its drag depends on dt, so its rebound falls", "in the drag"),
        (lambda: dropped("loop"), "per tick, so its rebound falls", "scale the damping by dt"),
    ],
    ids=["accumulate", "lift", "drag", "damping"],
)
def test_advise_names_the_term_at_fault(case, words, cure):
    advice = bl.advise(*case())
    assert words in str(advice.stability)
    assert len(advice) == 1
    assert cure in advice[0].description
    drafts = swept(advice[0].scene, advice[0].loop, [30, 144], "draft")
    assert drafts[0] == pytest.approx(drafts[1], abs=0.01)


def test_a_boat_that_sinks_only_at_its_tick_is_told_from_one_that_is_too_heavy():
    scene, loop = piling_up()
    found = bl.stability(scene, loop)
    assert str(found).startswith("It sinks at 20 fps, where its reference floats.")
    # Four probes lift twice its weight, so it floats above 25 fps, but it bounces beside 50.
    assert found.lowest_fps == 52
    assert swept(scene, loop, [30, 51, 52], "stable").tolist() == [True, False, True]
    heavy = scene._replace(body=bl.Body(bl.Box(*SIDES), mass=4100))
    assert "lower the mass" in str(bl.stability(heavy, loop))


@pytest.mark.slow
@pytest.mark.parametrize("fps", [30, 49, 50, 60])
def test_a_range_of_frame_rates_holds_just_beside_the_physics_rate(fps):
    corners = [[x, y, -0.2] for x in (-1.5, 1.4) for y in (-0.7, 0.7)]
    scene = bl.Scenario(
        bl.Body(bl.Box(4, 1.8, 0.8), mass=600),
        bl.waves.Calm(),
        buoyancy=bl.forces.Pontoons(corners, 0.45),
        drag=[bl.forces.LinearDrag(2), BodyDamping(linear=0.5, angular=0.5)],
        duration=8,
    )
    loop = bl.FrameLoop(physics="physx", fps=fps, physics_fps=50, accumulate_force=True)
    assert not swept(scene, loop, [49, 51], "stable").any()
    found = bl.stability(scene, loop)
    if fps in (30, 50):
        assert found.lowest_fps is None
        assert "not stable at " in str(found)
        assert "down to" not in str(found)
    else:
        assert 51 < found.lowest_fps <= 60
        assert swept(scene, loop, range(found.lowest_fps, 110), "stable").all()


def test_a_law_that_uses_dt_rightly_draws_no_remark():
    def decay(depth, velocity, mass, dt):
        return (mass * (depth > 0) * np.expm1(-0.4 * dt) / dt)[:, None] * velocity

    law = Custom(CORNERS, buoyancy=lambda depth: 2e4 * depth.clip(0), drag=decay, tuned_fps=60)
    found = bl.stability(
        scene_of(2000, law, start=bl.Pose((0, 0, 0.2)), duration=5), bl.FrameLoop()
    )
    assert found.stable
    assert not found.remarks


def cubic(depth, mass):
    return 3 * mass * np.maximum(depth + 1, 0) ** 3


def against_the_surface(depth, velocity, water_velocity, mass):
    return -(mass * (depth > -1))[:, None] * (velocity - water_velocity) * [1, 2, 3]


def test_drag_against_the_surface_makes_a_body_drift(backend):
    law = Custom(CENTER, buoyancy=cubic, drag=against_the_surface)
    wave = bl.waves.Gerstner(1, 30, density=1000)
    scene = scene_of(1000, law, water=wave, start=bl.Pose((0, 0, 0.516)), duration=20)
    run = bl.simulate(scene, bl.FrameLoop(fps=50, backend=backend))
    assert run.position[-1, 0] == pytest.approx(-1.80, abs=0.006)


@pytest.mark.parametrize(("mass", "linear", "angular"), [(1200, 1, 120), (13, 10, 10)])
def test_physx_damps_what_the_plain_loop_would_not(mass, linear, angular):
    damping = BodyDamping(linear=linear, angular=angular)
    scene = scene_of(mass, Probes(CORNERS, 8), damping, duration=5)
    assert bl.stability(scene, bl.FrameLoop(fps=50, physics="physx")).stable


def test_physx_lowers_the_top_speed():
    damping = BodyDamping(linear=5, angular=5)
    scene = scene_of(1200, Probes(CORNERS, 8), damping, forces=Thrust(30_000), duration=5)
    study = bl.sweep(scene, bl.FrameLoop(fps=50), {"physics": [None, "physx"]}, metrics="top_speed")
    np.testing.assert_allclose(study.top_speed, [5.00, 4.50], atol=0.005)


def arms_and_depths(body, points, time):
    arms = body.turn.apply(points)
    return arms, [WAVE.height(body.position + arm, time) - (body.position + arm)[2] for arm in arms]


VOXELS = np.array([[x, y, z] for x in (-1, 1) for y in (-0.5, 0.5) for z in (-0.25, 0.25)])


def voxels():
    """Each is half as high as the world's bounding box, and is pushed more along the normal the
    drier it is. The body's damping goes by their mean wet share.
    """
    whole = 1000 * G * 8 / len(VOXELS)

    def script(body, time, dt):
        height = np.abs(body.turn.as_matrix()[2]) @ SIDES / 2
        shares = []
        for arm, depth in zip(*arms_and_depths(body, VOXELS, time), strict=True):
            shares.append(share := np.clip(depth / height + 0.5, 0, 1))
            lean = (1 - share) * WAVE.normal(body.position + arm, time) * [1, 1, 0]
            body.push(whole * share * (UP + lean), arm)
        body.damping = np.array([0, 0.05]) + np.mean(shares) * np.array([1, 0.95]) * 3

    def share_of(depth, forward, left, up):
        height = np.abs(np.stack([forward, left, up])[..., 2]).T @ SIDES / 2
        return np.clip(depth / height + 0.5, 0, 1)

    def lift(depth, forward, left, up):
        return whole * share_of(depth, forward, left, up)

    def lean(depth, forward, left, up, normal):
        share = share_of(depth, forward, left, up)
        return (whole * share * (1 - share))[:, None] * normal * [1, 1, 0]

    damping = [BodyDamping(angular=0.05), BodyDamping(linear=3, angular=2.85, when="by_share")]
    return script, Custom(VOXELS, buoyancy=lift, drag=lean), damping, {"physics": "physx"}


def floaters():
    """Each floater lifts by a clamped share, and takes that share off both of the velocities."""

    def script(body, time, dt):
        velocity, spin = body.velocity, body.spin
        for arm, depth in zip(*arms_and_depths(body, CORNERS, time), strict=True):
            share = np.clip(depth / 0.8, 0, 1) * 0.7
            body.push(body.mass * G * share * UP, arm)
            body.velocity = body.velocity - share * 0.99 * dt * velocity
            body.spin = body.spin - share * 2 * dt * spin

    def lift(depth, mass, gravity):
        return mass * gravity * np.clip(depth / 0.8, 0, 1) * 0.7

    damping = BodyDamping(linear=4 * 0.7 * 0.99, angular=4 * 0.7 * 2, when="by_share")
    return script, Custom(CORNERS, buoyancy=lift), damping, {}


def probes_with_a_loss_each_tick():
    """Godot's usual script: while any probe is wet, both velocities lose a twentieth a tick."""

    def script(body, time, dt):
        arms, depths = arms_and_depths(body, CORNERS, time)
        for arm, depth in zip(arms, depths, strict=True):
            body.push(1500 * G * max(depth, 0) * UP, arm)
        if max(depths) > 0:
            body.velocity, body.spin = 0.95 * body.velocity, 0.95 * body.spin

    damping = BodyDamping(linear=3, angular=3, when="wet")
    return script, Probes(CORNERS, 4 * 1.5), damping, {"physics": "godot", "damping_per_tick": 60}


def aligned_to_the_normal():
    """One point with drag against the surface, and an angular acceleration toward its normal."""

    def script(body, time, dt):
        if (depth := WAVE.height(body.position, time) - body.position[2] + 1) > 0:
            slip = body.velocity - WAVE.velocity(body.position, time)
            body.push(body.mass * (3 * depth**3 * UP - slip * [1, 2, 3]))
            align = 8 * np.cross(body.turn.apply(UP), WAVE.normal(body.position, time))
            body.torque = body.torque + body.inertia @ align - 900 * body.spin

    law = Custom(
        CENTER,
        buoyancy=cubic,
        drag=against_the_surface,
        angular_acceleration=lambda depth, up, normal: (
            8 * (depth > -1)[:, None] * np.cross(up, normal)
        ),
        torque=lambda depth, angular_velocity: -900 * (depth > -1)[:, None] * angular_velocity,
    )
    return script, law, (), {}


def one_point_with_a_bounce_damper():
    """The lift starts above the water, and is cut by the center's vertical velocity."""
    point = np.array([[0.1, 0, 0.6]])

    def script(body, time, dt):
        [arm], [depth] = arms_and_depths(body, point, time)
        if (factor := 1 + depth / 2) > 0:
            body.push(2400 * G * (factor - 0.3 * body.velocity[2]) * UP, arm)
        body.damping = np.array([0, 1.0])

    def damper(depth, velocity, angular_velocity, forward, up):
        center = velocity - np.cross(angular_velocity, 0.1 * forward + 0.6 * up)
        return -2400 * G * 0.3 * (depth > -2)[:, None] * center * UP

    law = Custom(point, buoyancy=lambda depth: 2400 * G * (1 + depth / 2).clip(0), drag=damper)
    return script, law, BodyDamping(angular=1), {}


def velocity_changes_along_its_own_up():
    """It adds a velocity each tick, along the body's own up axis, with a bob that goes by time."""

    def script(body, time, dt):
        for arm, depth in zip(*arms_and_depths(body, CORNERS, time), strict=True):
            change = 0.15 * max(depth, 0) * (1 + 0.1 * np.sin(3 * time))
            body.push(body.mass * change / dt * body.turn.apply(UP), arm)
        body.damping = np.array([2.0, 3.0])

    def size(depth, mass, time, dt):
        return mass * 0.15 * depth.clip(0) * (1 + 0.1 * np.sin(3 * time)) / dt

    law = Custom(
        CORNERS,
        buoyancy=lambda depth, mass, time, dt, up: size(depth, mass, time, dt) * up[:, 2],
        drag=lambda depth, mass, time, dt, up: (
            size(depth, mass, time, dt)[:, None] * up * [1, 1, 0]
        ),
        tuned_fps=60,
    )
    return script, law, BodyDamping(linear=2, angular=3), {}


def crests_probes():
    def script(body, time, dt):
        for arm, depth in zip(*arms_and_depths(body, CORNERS, time), strict=True):
            body.push(1000 * G * 2 * max(depth, 0) * UP, arm)
        slip = body.velocity - WAVE.velocity(body.position, time)
        for rate, axis in zip((1, 2, 3), (*body.turn.as_matrix().T[:2], UP), strict=True):
            body.push(-body.mass * rate * (slip @ axis) * axis, -0.3 * UP)
        body.damping = np.array([0, 3.0])

    law = Probes(CORNERS, 8, drag_forward=1, drag_side=2, drag_up=3, drag_height=-0.3)
    return script, law, BodyDamping(angular=3), {}


SCRIPTS = [
    voxels,
    floaters,
    probes_with_a_loss_each_tick,
    aligned_to_the_normal,
    one_point_with_a_bounce_damper,
    velocity_changes_along_its_own_up,
    crests_probes,
]


def written_down(case):
    script, law, damping, settings = case()
    start = bl.Pose.from_euler(START, *TURN)
    scene = scene_of(2400, law, damping, SEA, start=start, duration=3)
    exact = {"precision": "float64", "iterations": None, "gyroscopic": False}
    return script, scene, bl.FrameLoop(fps=50, **exact | settings)


@pytest.mark.parametrize("case", SCRIPTS)
def test_a_script_does_what_its_plain_loop_does(case, backend):
    script, scene, loop = written_down(case)
    expected = play(RigidBody(2400, SIDES, START, TURN), script, 50, 3, loop.physics == "physx")
    run = bl.simulate(scene, loop._replace(backend=backend))
    np.testing.assert_allclose(poses_of(run), expected, rtol=0, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("case", SCRIPTS)
def test_a_script_converges_on_its_reference_whose_ledger_balances(case):
    _, scene, _ = written_down(case)
    scene = scene._replace(duration=1)
    reference = bl.simulate(scene, bl.Reference(tolerance=1e-8))
    assert np.abs(reference.energy_error).max() < 1e-5 * np.ptp(reference.energy.values)
    if isinstance(scene.buoyancy, Custom):
        scene = scene._replace(buoyancy=scene.buoyancy._without_dt())
    loop = bl.FrameLoop(integrator="rk4", substeps=8, precision="float64", iterations=None)
    run = bl.simulate(scene, loop)
    np.testing.assert_allclose(poses_of(run), poses_of(reference), rtol=0, atol=1e-3)
    np.testing.assert_allclose(run.wave_work, reference.wave_work, rtol=0, atol=20)


@pytest.mark.slow
@pytest.mark.parametrize("case", SCRIPTS)
def test_a_script_comes_to_the_rest_that_is_found_for_it(case):
    _, scene, loop = written_down(case)
    if case is velocity_changes_along_its_own_up:
        law = scene.buoyancy._without_dt()
        scene = scene._replace(buoyancy=law._replace(parameters={**law.parameters, "time": 0}))
    body = bl.Body(bl.Box(*SIDES), mass=2400, center_of_mass=(0.05, 0, 0))
    run = bl.simulate(scene._replace(body=body, water=CALM, start=None, duration=0.5), loop)
    np.testing.assert_allclose(np.ptp(poses_of(run)[:, 2:], axis=0), 0, atol=1e-4)
    assert np.isfinite(bl.stability(scene._replace(duration=0.2), loop).growth_rate)
