"""What the kernels reduce a run to, against NumPy on the run's whole trajectory."""

import buoylab as bl
import numpy as np
import pytest
from buoylab import _core
from buoylab._base.devices import Lanes
from buoylab._core import SummaryPart
from buoylab._geometry import rotation
from buoylab._results import measures
from buoylab._solve.batches import Runs
from buoylab._solve.problem import prepare
from buoylab._solve.schedule import Schedule
from buoylab._solve.summaries import Wanted, _Job, summaries_of_states, summarize
from buoylab._solve.switching import run_single
from cases import late_loop, lopsided_hull, pontoon_boat, raft

ALL = SummaryPart.MOTION | SummaryPart.SETTLING | SummaryPart.SWINGS
LOOPS = {
    "plain": late_loop("force", 1, fps=50),
    "stages": late_loop("height", fps=20, integrator="rk4", substeps=2),
    "uneven": late_loop("buoyancy", 1, pacing=bl.Pacing(jitter=0.3)),
    "fixed step": late_loop("height", fps=37, physics_fps=50, physics="godot3_bullet"),
    "ahead": late_loop("height", fps=30, remedy="lookahead"),
}
LOG = bl.Body(bl.Capsule(0.3, 2), density=500)
SCENES = {
    "boat": pontoon_boat(forces=bl.forces.Thrust(900)),
    "hull": lopsided_hull(),
    "settling": raft(start=bl.Pose((0, 0, 0.6)), drag=bl.forces.LinearDrag(6), duration=6),
    "tumbling": lopsided_hull(angular_velocity=(25, 0, 0), drag=bl.forces.LinearDrag(0.05)),
    "rolling": lopsided_hull(body=LOG, buoyancy=bl.forces.Hull(refine=False)),
}


def variance(vectors):
    return vectors.var(axis=-1).sum()


def swing(motion):
    rise = (motion - np.minimum.accumulate(motion)).max()
    return min(rise, (np.maximum.accumulate(motion) - motion).max())


def by_numpy(times, run, traits):
    center, velocity, spin, turn = (
        each[:, 0] for each in (run.center, run.velocity, run.angular_velocity, run.quaternion)
    )
    heave, up = center[2], rotation.up_in_body(turn)
    is_over = traits.top @ up < 0
    second, half, last = np.searchsorted(times, times[-1] * np.array([0.25, 0.5, 0.75]))
    quarters = slice(half, last + 1), slice(last, None)
    stops = np.flatnonzero((np.minimum.accumulate(velocity[2]) < 0) & (velocity[2] >= 0))

    def shake(span):
        level = velocity[:2, span]
        pushes = np.square(np.diff(level) / np.diff(times[span])).sum() / level.shape[1]
        return np.sqrt(velocity[2, span].var() + min(variance(level), 0.25**2 * pushes))

    own_spin = rotation.rotate(turn * [[1], [-1], [-1], [-1]], spin)
    rolling = traits.free @ own_spin
    motions = np.vstack([center, np.cumsum((own_spin - rolling) * np.diff(times, prepend=0), 1)])
    early = slice(second, half + 1)
    return {
        "turns_over": is_over.any(),
        "ends_overturned": is_over[-1] or (np.diff(1 * is_over[half:]) > 0).sum() > 1,
        "stays_overturned": is_over[last:].all(),
        "capsized": (up[2] < 0).any(),
        "height": heave.max(),
        "depth": -heave.min(),
        "top_speed": np.linalg.norm(velocity, axis=0).max(),
        "top_spin": np.linalg.norm(spin, axis=0).max(),
        "heave": [heave[span].std() for span in quarters],
        "tilt": [np.sqrt(variance(traits.righted @ up[:, span])) for span in quarters],
        "shake": list(map(shake, quarters)),
        "spin": [np.sqrt(variance(spin[:, span])) * (not traits.rolls) for span in quarters],
        "mean_heave": heave[last:].mean(),
        "mean_up": up[:, last:].mean(axis=1),
        "rebound": heave[stops[0] :].max() if len(stops) else np.nan,
        "jitter": measures.jitter(times, velocity),
        "settling_time": measures.settling_time(times, heave),
        "early_swings": [swing(motion[early]) for motion in motions],
        "late_swings": [swing(motion[last:]) for motion in motions],
        "rolling": [np.abs(rolling[:, span]).max() for span in (early, quarters[1])],
    }, {
        "energy_error": run.ledger["energy_error"][0, -1],
        "airborne_fraction": measures.airborne_fraction(run.ledger["submerged_volume"][0]),
    }


def summaries_of(scenes, loops):
    runs = Runs.of_grid(len(scenes), len(loops))
    return summarize(prepare(scenes, {"tilt"}), loops, runs, Wanted(ALL, with_ledger=True))


@pytest.mark.parametrize(("precision", "allowed"), [("float32", 1e-4), ("float64", 1e-10)])
@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("scene", SCENES)
def test_a_summary_is_that_of_the_trajectory(scene, loop, precision, allowed):
    scene, loop = SCENES[scene], LOOPS[loop]._replace(precision=precision)
    [problem], times = prepare([scene], {"tilt"}), loop._times(scene.duration)
    run = run_single(problem, loop, times)
    [found] = summaries_of([scene], [loop])
    assert found["blows_up"] == (run.status[0] == "diverged")
    if found["blows_up"]:
        assert (
            found["airborne_fraction"]
            == by_numpy(times, run, problem.traits)[1]["airborne_fraction"]
        )
        assert found["jitter"] == found["energy_error"] == found["settling_time"] == np.inf
        return
    of_states, of_ledger = by_numpy(times, run, problem.traits)
    [recorded] = summaries_of_states(times, run.records, [problem.traits], ALL)
    for name, expected in of_states.items():
        np.testing.assert_allclose(found[name], expected, allowed, allowed / 10, err_msg=name)
        np.testing.assert_allclose(recorded[name], expected, 1e-9, 1e-10, err_msg=name)
    for name, expected in of_ledger.items():
        assert found[name] == pytest.approx(expected, rel=allowed, abs=100 * allowed), name


def test_the_scenes_reach_every_branch():
    found = summaries_of(list(SCENES.values()), [LOOPS["plain"], late_loop("force", 6, fps=8)])
    assert found["blows_up"].any()
    found = found[~found["blows_up"]]
    for name in ("turns_over", "ends_overturned", "capsized"):
        assert set(found[name]) == {True, False}, name
    assert np.isfinite(found["settling_time"]).any()
    assert found["rolling"].any()
    assert (found["airborne_fraction"] > 0).any()


@pytest.mark.parametrize("steps", [1, 2, 3, 4, 5])
def test_a_run_of_a_few_steps(steps):
    scene, loop = pontoon_boat(duration=(steps - 0.5) / 50), LOOPS["plain"]
    loop = loop._replace(precision="float64")
    [problem], times = prepare([scene]), loop._times(scene.duration)
    [found] = summaries_of([scene], [loop])
    for name, expected in by_numpy(times, run_single(problem, loop, times), problem.traits)[
        0
    ].items():
        np.testing.assert_allclose(found[name], expected, 1e-9, 1e-10, err_msg=name)


def test_float32_sums_keep_their_digits_over_half_a_million_steps():
    scene, loop = pontoon_boat(duration=500), late_loop("height", fps=1000, iterations=0)
    [problem], times = prepare([scene]), loop._times(scene.duration)
    of_states, of_ledger = by_numpy(times, run_single(problem, loop, times), problem.traits)
    [found] = summaries_of([scene], [loop])
    for name in ("heave", "tilt", "shake", "spin", "jitter"):
        np.testing.assert_allclose(found[name], of_states[name], rtol=1e-5, err_msg=name)
    assert found["energy_error"] == pytest.approx(of_ledger["energy_error"], rel=1e-5, abs=0.05)


@pytest.mark.parametrize("angle", [1e-6, 0.3, 0.79, 1.6, 2.4, 3.1])
@pytest.mark.parametrize("axis", [0, 2])
def test_errors_of_tilt_and_heading_at_any_angle(axis, angle):
    states = np.zeros((13, 1, 2))
    states[3:7] = rotation.from_rotation_vector(np.eye(3)[axis] * angle)[:, None, None]
    upright = np.tile([3.0, 4, 1, 1, 0, 0, 0], (2, 1))
    criteria = _core.Criteria(np.inf, (0, 0, 1), np.eye(3), np.eye(3)).with_reference(upright)
    definition = _core.SummaryDef(SummaryPart.ERRORS, [criteria], [0])
    [found] = _core.summaries_of_records([0, 1], states, definition, lambda: None)
    turned = found["tilt_error"], found["heading_error"]
    assert turned == pytest.approx((0, angle) if axis else (angle, 0), rel=1e-12, abs=1e-15)
    assert (found["position_error"], found["peak_heave_error"]) == (5, 1)


MIXED = {
    "lanes of clocks": {"readback": "force"},
    "engine": {"readback": "height", "physics": "bullet", "max_turn": 0.02},
    "ahead": {"readback": "buoyancy", "remedy": "lookahead", "integrator": "verlet"},
    "extrapolated": {"readback": "force", "remedy": "extrapolate", "damping_per_tick": 50},
    "fixed step": {"readback": "force", "physics_fps": 40, "accumulate_force": True},
}


def assert_mixed_clocks_change_no_bit(scene, settings, backends):
    loops = [
        bl.FrameLoop(fps=fps, delay=delay, **settings)
        for fps in (31, 12, 44, 20, 43)
        for delay in (0, 1, 4)
    ]
    scene = scene._replace(
        drag=[*scene.drag, bl.forces.BodyDamping(linear=0.3, angular=0.2)], duration=2
    )
    alone = np.concatenate([summaries_of([scene], [loop]) for loop in loops])
    for backend in backends:
        together = summaries_of([scene], [loop._replace(backend=backend) for loop in loops])
        for name in alone.dtype.names:
            np.testing.assert_array_equal(together[name], alone[name], f"{name} on {backend}")


@pytest.mark.parametrize("settings", MIXED)
@pytest.mark.parametrize("scene", ["boat", "hull"])
def test_runs_on_different_clocks_share_lanes_and_keep_their_bits(scene, settings):
    backends = ["cpu", *map(Lanes, _core.instruction_sets())]
    assert_mixed_clocks_change_no_bit(SCENES[scene], MIXED[settings], backends)


@pytest.mark.slow
def test_runs_on_different_clocks_share_a_launch_and_keep_their_bits(any_device_layout):
    assert_mixed_clocks_change_no_bit(SCENES["boat"], MIXED["ahead"], [any_device_layout])


def test_clocks_share_a_batch_on_water_that_is_no_sum_of_waves():
    water = bl.waves.Shader("return float3(0.1 * sin(p.x + t), 0, 0.2 * cos(p.x / 3 + t));")
    assert_mixed_clocks_change_no_bit(pontoon_boat(water=water), MIXED["lanes of clocks"], ["cpu"])


def batches_of(scene, loops):
    runs = Runs.of_grid(1, len(loops))
    job = _Job(prepare([scene]), loops, runs, Wanted(ALL), print)
    return [batch for task in job.tasks(np.arange(len(loops))) for batch in task]


def test_a_batch_counts_every_row_of_its_schedules():
    loops = [bl.FrameLoop(fps=fps, integrator="rk4", substeps=40) for fps in range(30, 60)]
    for batch in batches_of(pontoon_boat(duration=10), loops):
        schedules = [Schedule(loops[part.places[0]], 10) for part in batch]
        assert len(batch) == 1 or sum(each.steps.nbytes for each in schedules) < 16 << 20


def test_a_few_large_hulls_keep_their_narrow_lanes():
    scene = raft(buoyancy=bl.forces.Hull(max_edge=0.2), duration=1)
    assert len(batches_of(scene, [bl.FrameLoop(fps=60), bl.FrameLoop(fps=120)])) == 2
    assert len(batches_of(scene, [bl.FrameLoop(fps=fps) for fps in range(30, 50)])) == 1
