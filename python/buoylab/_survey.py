"""Measures a batch of scenarios under a list of loops, keeping only the metrics."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence

import numpy as np

from . import _measures, _threads
from ._blocks import Block, grouped, plan_blocks
from ._checks import Floats
from ._flight import RECORD_BYTES, Flight
from ._growth import measure_growth
from ._measures import Attitude, Measured
from ._problem import Problem, on_copy, prepare
from ._scenario import Scenario
from ._simulate import warn_if_unsolved
from ._solvers import FrameLoop
from ._switching import fly_alone, fly_blocks
from ._theory.model import predicted_growth
from ._yardstick import Yardstick, reference_problems

_REFERENCE_BYTES = 128 << 20  # of one batch's reference trajectories
_IN_STEP_BYTES = 512 << 20  # of the records of runs that share an ocean's frames
_MOST_SCENES = 2048  # in one batch
_GROWTH_SHARE = 0.4  # of a run's cost, roughly, for the progress bar


class Survey:
    """Each result is an array of [scene, loop]."""

    def __init__(
        self, loops: Sequence[FrameLoop], metrics: Sequence[str], reference: Yardstick
    ) -> None:
        self._loops = loops
        self._reference = reference
        self._needs_growth = not set(metrics).isdisjoint(_measures.GROWTH_METRICS)
        self._needs_reference = not set(metrics).isdisjoint(_measures.ERROR_METRICS)
        self._needs_flights = not set(metrics).issubset(
            [*_measures.GROWTH_METRICS, _measures.PREDICTION]
        )
        self._names = [*metrics, "status"] if self._needs_flights else list(metrics)
        self._times: dict[float, Floats] = {}
        self._said: set[str] = set()
        self._lock = threading.Lock()

    def batch_size(self, scene: Scenario) -> int:
        """How many scenes like this one to take at once."""
        if not self._needs_reference:
            return _MOST_SCENES
        fitting = _REFERENCE_BYTES // (4 * 8 * len(self._all_times(scene.duration)))
        return min(fitting // 16 * 16 or fitting or 1, _MOST_SCENES)

    def measure(self, scenes: Sequence[Scenario], report: Callable[[float], object]) -> Measured:
        """`report` is told of progress, in runs."""

        def reporter(share: float) -> Callable[[int], None]:
            def advance(runs: int) -> None:
                with self._lock:
                    report(runs * share * (1 - 1e-9))  # rounding must not pass the total

            return advance

        problems = prepare(scenes, self._said)
        growth_share = (_GROWTH_SHARE if self._needs_flights else 1) * self._needs_growth
        truths = self._truths(problems) if self._needs_reference else None
        copies = grouped(loop.water for loop in self._loops)
        parts = []
        for members in copies:
            loops = [self._loops[index] for index in members]
            seen = on_copy(problems, loops[0].water, self._said)
            measured: Measured = {}
            if self._needs_flights:
                measured |= self._fly(seen, loops, truths, reporter(1 - growth_share))
            if self._needs_growth:
                measured |= _measures.judge(measure_growth(seen, loops, reporter(growth_share)))
            if _measures.PREDICTION in self._names:
                measured[_measures.PREDICTION] = predicted_growth(seen, loops)
            parts.append(measured)
        order = np.argsort(np.concatenate(copies))
        return {name: np.hstack([part[name] for part in parts])[:, order] for name in self._names}

    def _all_times(self, duration: float) -> Floats:
        """Every frame of every clock."""
        if duration not in self._times:
            paces = {loop._pace for loop in self._loops}
            clocks = [pace.clock(duration).times for pace in paces]
            self._times[duration] = np.unique(np.concatenate(clocks))
        return self._times[duration]

    def _truths(self, problems: Sequence[Problem]) -> list[Floats]:
        """Each reference's heave, then its up vector, in a row for each of all the times."""
        truths, solver = reference_problems(problems, self._reference, self._said)
        keys = [
            (truth.scene, own.scene.duration) for truth, own in zip(truths, problems, strict=True)
        ]
        jobs = {
            key: (truth, self._all_times(key[1])) for key, truth in zip(keys, truths, strict=True)
        }

        def solve(job: tuple[Problem, Floats]) -> tuple[Floats, str]:
            flight = fly_alone(job[0], solver, job[1], with_ledger=False)
            heave, up = Attitude.of(flight.center[2, 0], flight.quaternion[:, 0])
            return np.column_stack([heave, *up]), flight.status[0]

        solved, statuses = zip(*_threads.parallel_map(solve, list(jobs.values())), strict=True)
        warn_if_unsolved(statuses)
        by_key = dict(zip(jobs, solved, strict=True))
        # Heave is compared at each body's own center of mass, which a reference's may not be.
        shifts = [
            own.scene.body.center_of_mass - truth.scene.body.center_of_mass
            for own, truth in zip(problems, truths, strict=True)
        ]
        return [_followed_at(by_key[key], shift) for key, shift in zip(keys, shifts, strict=True)]

    def _fly(
        self,
        problems: Sequence[Problem],
        loops: Sequence[FrameLoop],
        truths: Sequence[Floats] | None,
        report: Callable[[int], None],
    ) -> Measured:
        blocks = plan_blocks(
            [problem.floater for problem in problems],
            [(problem.scene.water, problem.scene.duration) for problem in problems],
            loops,
            lambda scene, loop: RECORD_BYTES * len(loop._times(problems[scene].scene.duration)),
        )

        def fly(task: Sequence[Block]) -> list[Measured]:
            runs = [
                ([problems[i] for i in each.scenes], [loops[i] for i in each.loops])
                for each in task
            ]
            return list(map(judge, task, fly_blocks(runs)))

        def judge(block: Block, flight: Flight) -> Measured:
            duration = problems[block.scenes[0]].scene.duration
            times = loops[block.loops[0]]._times(duration)
            attitude = Attitude.of(flight.center[2], flight.quaternion)
            ledger = flight.ledger
            measured: Measured = {
                "status": flight.status,
                "energy_error": _measures.final_energy_error(ledger["energy_error"]),
                "settling_time": _measures.settling_time(times, attitude.heave),
                "airborne_fraction": _measures.airborne_fraction(ledger["submerged_volume"]),
                "capsized": _measures.capsized(attitude),
            }
            if truths is not None:
                frames = np.searchsorted(self._all_times(duration), times)
                scenes, places = np.unique(block.scenes, return_inverse=True)
                sampled = np.empty((4, len(scenes), len(frames)))
                for place, scene in enumerate(scenes):
                    sampled[:, place] = truths[scene].take(frames, axis=0).T
                truth = sampled.take(places, axis=1)
                measured |= _measures.errors(attitude, Attitude(truth[0], truth[1:]))
            report(len(block.scenes))
            return measured

        tasks = _in_step(blocks, problems, loops)
        blocks = [block for task in tasks for block in task]
        parts = [part for done in _threads.parallel_map(fly, tasks) for part in done]
        places = np.concatenate([block.scenes * len(loops) + block.loops for block in blocks])
        order = np.argsort(places).reshape(len(problems), len(loops))
        return {name: np.concatenate([part[name] for part in parts])[order] for name in parts[0]}


def _in_step(
    blocks: Sequence[Block], problems: Sequence[Problem], loops: Sequence[FrameLoop]
) -> list[list[Block]]:
    """Blocks on one ocean and one clock fly together, so that each frame is transformed once."""
    scenes = [problems[block.scenes[0]].scene for block in blocks]
    clocks = [loops[block.loops[0]] for block in blocks]
    keys = [
        (scene.water, scene.duration, loop._row_times_key, loop.precision, loop.backend)
        if scene.water._has_oceans()
        else index
        for index, (scene, loop) in enumerate(zip(scenes, clocks, strict=True))
    ]
    tasks = []
    for members in grouped(keys):
        frames = len(clocks[members[0]]._times(scenes[members[0]].duration))
        held = np.cumsum([len(blocks[index].scenes) for index in members]) * frames * RECORD_BYTES
        tasks += [
            [blocks[members[place]] for place in part] for part in grouped(held // _IN_STEP_BYTES)
        ]
    return tasks


def _followed_at(truth: Floats, shift: Floats) -> Floats:
    up = truth[:, 1:]
    return np.column_stack([truth[:, 0] + up @ shift, up]) if shift.any() else truth
