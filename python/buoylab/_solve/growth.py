"""How fast a small disturbance of the calm-water rest grows.

Where the step is linear at rest, the rate follows from its matrices, which the kernels give on the
CPU (cpp/realtime/linear_growth.h). Otherwise the disturbed body is simulated. A towed body keeps
its speed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base import devices, threads
from .._base.checks import Floats
from .._geometry import rotation
from .._geometry.motions import HEAVE, PITCH, ROLL, Locks
from .._model.clock import Indices
from .._model.solvers import FrameLoop
from ..waves._water import Machine
from .batches import Runs, buffer_bytes, by_clock, cut, geometry_of, grouped
from .problem import FloatingBody, Problem
from .realtime import Batch, RunSettings, check_slots, inputs_of, run_kernels
from .schedule import Schedule, native_loop
from .seen import at_tick, tick_keys

# These are the perturbation in heave, as a share of the mean draft, and the most in angle (rad).
# Each is far above its precision's rounding, and small enough for the forces to be linear.
_PERTURBATIONS = {"float32": (4e-3, 4e-3), "float64": (1e-6, 1e-4)}
_MIN_SECONDS = 40.0  # s; two rival modes then blur the slope by 0.01/s at most
_MAX_SECONDS = 320.0  # s
_PERIODS = 12  # A run lasts this many periods of its slowest mode.
_DELAYS = 50  # A run lasts at least this many delays.
_NEUTRAL_FREQUENCY = 0.02  # rad/s; a slower mode is marginal whatever its damping
_NO_DECAY = 1e-3  # 1/s
_DRIFTS = [0, 1, 5]  # surge, sway and yaw, among the six velocities


class PerturbedRun(NamedTuple):
    run: _core.Run
    duration: float  # s; 0 where every motion is locked, or coasts


_Method = Callable[
    [FloatingBody, Callable[[str], list[PerturbedRun]], Sequence[FrameLoop], Runs, Floats], Floats
]


def mass_matrix(floating: FloatingBody, rest: _core.Rest) -> Floats:
    """The body's own 6×6 mass matrix at its rest, in world axes."""
    world_from_body = rotation.matrix(np.array(rest.state.quaternion))
    matrix = np.eye(6) * floating.body.mass
    matrix[3:, 3:] = world_from_body @ floating.body.inertia @ world_from_body.T
    return matrix


def added_matrices(floating: FloatingBody, rest: _core.Rest) -> tuple[Floats, Floats]:
    """The constant added mass and its damping, with the linear `Damping`: 6×6, in world axes."""
    turn = rotation.for_six_motions(rotation.matrix(np.array(rest.state.quaternion)))
    native = floating.native_body()
    mass, damping = np.asarray(native.added_mass), np.asarray(native.radiation_damping)
    damping = damping + np.diag(native.wet_damping.linear)
    return turn @ mass @ turn.T, turn @ damping @ turn.T


def coasting(masses: Floats, damping: Floats, locks: Locks) -> list[int]:
    """Which of surge, sway and yaw are slowed less than heave, roll and pitch are damped.

    A boat that coasts is not unstable, so these have no say in the growth rate.
    """
    decays = np.diag(damping) / np.diag(masses)
    least = max(min(decays[sprung_motions(locks)], default=0) / 2, _NO_DECAY)
    return [axis for axis in _DRIFTS if decays[axis] <= least and axis not in locks.motions]


def kept_velocities(masses: Floats, damping: Floats, locks: Locks) -> Floats:
    """The 6×6 matrix that changes the coasting velocities so that they carry no momentum.

    It also drops the locked ones.
    """
    kept = np.eye(6)
    if free := coasting(masses, damping, locks):
        kept[free] -= np.linalg.solve(masses[np.ix_(free, free)], masses[free])
    return kept * locks.freedom


def sprung_motions(locks: Locks) -> list[int]:
    """Those of heave, roll and pitch that are free."""
    return [axis for axis in (HEAVE, ROLL, PITCH) if axis not in locks.motions]


def measure_growth(
    problems: Sequence[Problem],
    loops: Sequence[FrameLoop],
    report: Callable[[int], object] = lambda runs: None,
    *,
    simulates: bool = False,
) -> Floats:
    """The growth rate (1/s) of each problem under each loop; NaN with no equilibrium.

    `report` is told of every batch of runs that is done. With `simulates`, no matrices are used.
    """
    rates = np.empty((len(problems), len(loops)))
    for members in grouped(tick_keys(problems, loops)):
        alike = [loops[index] for index in members]
        rates[:, members] = _measure_at_one_tick(
            at_tick(problems, alike[0]), alike, report, simulates
        )
    return rates


def _measure_at_one_tick(
    problems: Sequence[Problem],
    loops: Sequence[FrameLoop],
    report: Callable[[int], object],
    simulates: bool,
) -> Floats:
    # Many scenes differ only in their waves or start, which play no part here.
    alike = [
        (members, problems[members[0]].floating.smooth(), rest)
        for members in grouped(problem.floating for problem in problems)
        if (rest := problems[members[0]].equilibrium) is not None
    ]
    bodies = [floating for _, floating, _ in alike]
    scene_counts = np.array([len(members) for members, _, _ in alike], np.intp)

    @cache
    def perturbed(precision: str) -> list[PerturbedRun]:
        return [_perturbed_run(floating, rest, precision) for _, floating, rest in alike]

    runs = Runs.of_grid(len(alike), len(loops))
    durations = np.array([each.duration for each in perturbed("float64")])
    seconds = np.maximum.outer(durations, list(map(_least_seconds, loops))).ravel()
    found = np.where(durations[runs.scenes] > 0, np.nan, 0.0)  # Nothing grows if nothing moves.
    report(int(scene_counts[runs.scenes] @ (found == 0)))

    def measure(places: Indices, method: _Method) -> None:
        batch = runs.at(places)
        found[places] = method(bodies[batch.scenes[0]], perturbed, loops, batch, seconds[places])
        report(int(scene_counts[batch.scenes] @ ~np.isnan(found[places])))

    keys = [(geometry_of(floating), floating.water, floating.locks.is_towed) for floating in bodies]
    for method in [_by_simulation] if simulates else [_by_matrices, _by_simulation]:
        left = np.flatnonzero(np.isnan(found))
        batches = []
        for clock in by_clock(runs.at(left), keys, loops):
            scenes, own_loops = runs.at(left[clock])
            run_bytes = buffer_bytes(bodies[scenes[0]], (loops[at] for at in set(own_loops)))
            if method is _by_simulation:
                run_bytes += _gain_bytes(loops[own_loops[0]], seconds[left[clock]].max())
            batches += cut(left[clock], run_bytes)
        threads.parallel_map(partial(measure, method=method), batches)

    rates = np.full((len(problems), len(loops)), np.nan)
    for (members, _, _), row in zip(alike, found.reshape(-1, len(loops)), strict=True):
        rates[members] = row
    report(sum(problem.equilibrium is None for problem in problems) * len(loops))
    return rates


def _perturbed_run(floating: FloatingBody, rest: _core.Rest, precision: str) -> PerturbedRun:
    """A run that starts at rest, with every mode perturbed alike.

    A perturbation is sized by its energy, which hardly changes within a period.
    """
    draft_share, widest_angle = _PERTURBATIONS[precision]
    added_mass, added_damping = added_matrices(floating, rest)
    masses = mass_matrix(floating, rest) + added_mass
    stiffness = np.array(rest.stiffness)
    frequencies, shapes = _natural_modes(masses, rest, floating.locks)

    springs = np.maximum(np.diag(stiffness), np.diag(masses)[2:5] * _NEUTRAL_FREQUENCY**2)
    heave = draft_share * floating.body.mass * floating.water.gravity / springs[0]
    if rest.is_submerged:  # It has no draft, so its size sets the scale.
        heave = draft_share * float(np.ptp(floating.body.shape.bounds, axis=0).max())
    weights = np.sqrt(np.concatenate([springs, np.diag(masses)]) / springs[0]) / heave
    weights[1:3] = np.maximum(weights[1:3], 1 / widest_angle)
    perturbation = np.zeros(9)
    perturbation[:3] = (shapes / np.linalg.norm(shapes * weights[:3, None], axis=0)).sum(axis=1)

    free = coasting(masses, rest.damping + added_damping, floating.locks)
    kept = kept_velocities(masses, rest.damping + added_damping, floating.locks)
    slowed = [3 + axis for axis in _DRIFTS if axis not in (*free, *floating.locks.motions)]
    perturbation[slowed] = 0.1 / weights[slowed]
    if not perturbation.any():
        return PerturbedRun(_core.Run(floating.native_body(), rest.state), 0)
    perturbation /= np.linalg.norm(perturbation * weights)

    towed = _core.State(rest.state.center, rest.state.quaternion, (*floating.locks.speeds, 0))
    run = _core.Run(floating.native_body(), towed, perturbation, weights, kept[_DRIFTS].ravel())
    return PerturbedRun(run, _duration(frequencies))


def growth_duration(floating: FloatingBody, rest: _core.Rest, ignored: int) -> float:
    """How long to follow a disturbance (s), so as to see all but the `ignored` slowest modes."""
    masses = mass_matrix(floating, rest) + added_matrices(floating, rest)[0]
    return _duration(_natural_modes(masses, rest, floating.locks)[0][ignored:])


def _natural_modes(masses: Floats, rest: _core.Rest, locks: Locks) -> tuple[Floats, Floats]:
    """The undamped frequencies (rad/s), and each one's heave, roll and pitch as a column."""
    free = np.eye(6)[sprung_motions(locks)]
    unweigh = np.linalg.inv(np.linalg.cholesky(free @ masses @ free.T)) @ free[:, 2:5]
    squares, modes = np.linalg.eigh(unweigh @ np.array(rest.stiffness) @ unweigh.T)
    return np.sqrt(np.maximum(squares, _NEUTRAL_FREQUENCY**2)), unweigh.T @ modes


def _duration(frequencies: Floats) -> float:
    slowest = float(frequencies[frequencies > _NEUTRAL_FREQUENCY].min(initial=np.inf))
    return min(max(_PERIODS * 2 * math.pi / slowest, _MIN_SECONDS), _MAX_SECONDS)


def _least_seconds(loop: FrameLoop) -> float:
    delay = 0 if loop.readback == "none" else loop._delay_seconds
    delay += (1 + loop.state_delay) / min(loop.fps, loop.physics_fps or math.inf)
    return _DELAYS * delay


def _gain_bytes(loop: FrameLoop, seconds: float) -> int:
    return int(32 * seconds * (loop.physics_fps or loop.fps) * native_loop(loop).rows_per_step)


def _ends(schedule: Schedule, seconds: Floats) -> Indices:
    """The last frames may be cut short, or differ with the other runs' durations."""
    return np.searchsorted(schedule.tick_times, seconds) - 2


def _by_matrices(
    floating: FloatingBody,
    perturbed: Callable[[str], list[PerturbedRun]],
    loops: Sequence[FrameLoop],
    runs: Runs,
    seconds: Floats,
) -> Floats:
    """NaN for a run that is not linear, or that keeps more than its state and its readbacks."""
    floating.check_real_time()
    if floating.locks.is_towed:  # Its rest is no equilibrium, since the water trims it.
        return np.full(len(seconds), np.nan)
    schedule = Schedule(loops[runs.loops[0]], seconds.max())
    scenes, body_of_run = np.unique(runs.scenes, return_inverse=True)
    bodies = [perturbed("float64")[scene].run for scene in scenes]
    distinct, set_of_run = np.unique(runs.loops, return_inverse=True)
    inputs = inputs_of(
        schedule, [(RunSettings(loops[at]), bodies[0]) for at in distinct], set_of_run
    )
    check_slots(inputs.slot_count)
    return _core.linear_growth(
        floating.water._load(Machine("cpu", "float64")),
        floating.native_buoyancy(),
        bodies,
        _core.Clock(schedule, inputs),
        body_of_run,
        _ends(schedule, seconds),
        threads.poll,
    )


def _by_simulation(
    floating: FloatingBody,
    perturbed: Callable[[str], list[PerturbedRun]],
    loops: Sequence[FrameLoop],
    runs: Runs,
    seconds: Floats,
) -> Floats:
    schedule = Schedule(loops[runs.loops[0]], seconds.max())
    # The rate belongs to the linearized loop, so it is measured in the best precision at hand.
    precision = "float64" if devices.has_float64(schedule.loop.backend) else "float32"
    batch = Batch(
        floating,
        [perturbed(precision)[scene].run for scene in runs.scenes],
        [RunSettings(loops[index]) for index in runs.loops],
        schedule,
    )
    frame_ends = np.flatnonzero(schedule.steps[:, _core.StepField.ENDS])
    [[gains]] = run_kernels(
        floating.water, [batch], precision, _core.FrameTask.GROWTH, [frame_ends]
    )
    rates, ends = np.empty(len(seconds)), _ends(schedule, seconds)
    for end in np.unique(ends):
        with np.errstate(invalid="ignore"):
            increments = np.log(gains[ends == end, end // 2 : end])
        # The least-squares slope of the log size, as a weighted sum of its increments.
        times = schedule.tick_times[end // 2 : end + 1]
        offsets = times - times.mean()
        window = -np.cumsum(offsets[:-1]) / np.square(offsets).sum()
        rates[ends == end] = (increments * window).sum(axis=1)
    # A perturbation that overflows within one frame has grown without bound.
    return np.where(np.isnan(rates), np.inf, rates)
