"""Starts batches of runs in the kernels, and takes them through their schedules."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base import threads
from .._base.checks import Floats
from .._model.clock import Indices
from .._model.solvers import FrameLoop
from .._model.timing import MAX_DELAY, Latency
from ..forces import Thrust
from ..volume._slopes import variation
from ..waves._water import Machine, Water
from .batches import grouped
from .problem import FloatingBody, Problem
from .records import Trajectories, trajectories_from_records
from .schedule import Schedule

_RECORDS_PER_PIECE = 100_000  # runs × rows in one call, where only some rows are kept


class RunSettings(NamedTuple):
    """What a run's inputs depend on. Runs with equal settings share their inputs."""

    loop: FrameLoop
    latency_stream: int = 0
    thrust: object = None  # the thrusts and the body that they push, if there are any


class Batch(NamedTuple):
    """Runs that are stepped side by side. Their loops differ in their delay at most."""

    floating: FloatingBody  # that of any run, since they share its geometry
    runs: Sequence[_core.Run]
    settings: Sequence[RunSettings]  # one for each run
    schedule: Schedule
    needs_ledger: bool = True  # Without it, only the states and volumes are right.

    def inputs(self) -> _core.RunInputs:
        set_of_run = np.empty(len(self.runs), np.intp)
        sets = []
        for place, members in enumerate(grouped(self.settings)):
            set_of_run[members] = place
            sets.append((self.settings[members[0]], self.runs[members[0]]))
        return inputs_of(self.schedule, sets, set_of_run)

    def definition(
        self, task: _core.FrameTask, inputs: _core.RunInputs, slot_count: int | None = None
    ) -> _core.BatchDef:
        """The batch as the core takes it. By default the inputs size its delay line."""
        clocks = [_core.Clock(self.schedule, inputs)]
        slots = slot_count or inputs.slot_count
        found = definition_of(self.floating, self.runs, clocks, slots, task)
        found.needs_ledger = self.needs_ledger
        return found


def inputs_of(
    schedule: Schedule, sets: Sequence[tuple[RunSettings, _core.Run]], set_of_run: Indices
) -> _core.RunInputs:
    """The age of the readback, and the thrust, in each row. Each set comes with one of its runs."""
    native = [
        _core.RunSettings(schedule.arrivals(settings.loop, settings.latency_stream), run)
        for settings, run in sets
    ]
    return _core.RunInputs(schedule, native, set_of_run)


def check_slots(slots: int) -> None:
    if slots > MAX_DELAY + 2:
        raise ValueError(
            f"an answer gets {slots - 1:,} frames old; the limit is {MAX_DELAY:,}. Shorten "
            "the delay, or lose fewer answers"
        )


def definition_of(
    floating: FloatingBody,
    runs: Sequence[_core.Run],
    clocks: Sequence[_core.Clock],
    slot_count: int,
    task: _core.FrameTask,
    *summary: _core.SummaryDef,
) -> _core.BatchDef:
    """Checks that the kernels can take these runs."""
    floating.check_real_time()
    check_slots(slot_count)
    law = floating.native_buoyancy()
    return _core.BatchDef(law, runs, clocks, slot_count, task, threads.allowed(), *summary)


def batch_of(problems: Sequence[Problem], loops: Sequence[FrameLoop], schedule: Schedule) -> Batch:
    """The batch in which each problem runs under its own loop."""
    settings = [settings_of(*pair) for pair in zip(problems, loops, strict=True)]
    bodies: dict[Hashable, _core.Body] = {}
    runs = []
    for each in problems:
        key = id(each.floating), each.scene.forces
        bodies[key] = bodies.get(key) or each.native_body()
        runs.append(_core.Run(bodies[key], each.native_start()))
    return Batch(problems[0].floating, runs, settings, schedule)


def latency_stream(problem: Problem, loop: FrameLoop) -> int:
    """Bodies with different numbers here draw different random latencies."""
    return problem.number if isinstance(loop.delay, Latency) and not loop.delay.shared else 0


def thrust_of(problem: Problem) -> Hashable:
    thrusts = tuple(force for force in problem.scene.forces if isinstance(force, Thrust))
    return (thrusts, problem.scene.body) if thrusts else None


def settings_of(problem: Problem, loop: FrameLoop) -> RunSettings:
    return RunSettings(loop, latency_stream(problem, loop), thrust_of(problem))


class RunningBatch:
    """A batch that has started, with the records so far of the rows that are kept."""

    def __init__(self, native: _core.Batch, kept: Indices) -> None:
        self._native = native
        self._kept = kept
        self._parts: list[Floats] = []

    def advance(self, first: int, end: int) -> None:
        threads.poll()
        records = self._native.advance(first, end, threads.poll)
        kept = self._kept[slice(*np.searchsorted(self._kept, [first, end]))] - first
        self._parts.append(records if len(kept) == records.shape[2] else records[..., kept])

    def records(self) -> Floats:
        parts, self._parts = self._parts, []
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)


def run_kernels(
    water: Water,
    batches: Sequence[Batch],
    precision: str,
    task: _core.FrameTask,
    kept: Sequence[Indices],
) -> list[Floats]:
    """Each batch's records, as [field, run, kept row].

    Several batches must share a backend and their rows' times. They advance together, row by row,
    so that each frame of an FFT ocean is transformed once.
    """
    loop = batches[0].schedule.loop
    loaded = water._load(Machine(loop.backend, precision))
    running = []
    for batch, own_rows in zip(batches, kept, strict=True):
        definition = batch.definition(task, batch.inputs())
        definition.set_variation(*variation(water, loop.iterations, precision))
        running.append(RunningBatch(loaded.start(definition), own_rows))
    rows = len(batches[0].schedule.times)
    if len(running) > 1:
        size = 1
    else:
        size = rows if len(kept[0]) == rows else _RECORDS_PER_PIECE // len(batches[0].runs) + 1
    for first in range(0, rows, size):
        for each in running:
            each.advance(first, min(first + size, rows))
    return [each.records() for each in running]


def run_loops(
    groups: Sequence[tuple[Sequence[Problem], Sequence[FrameLoop]]],
    first_step: int = 0,
    *,
    with_ledger: bool = True,
) -> list[Trajectories]:
    """Runs each group of problems as a batch. All must share a water, a clock and a duration."""
    scene, loop = groups[0][0][0].scene, groups[0][1][0]
    batches = []
    for problems, loops in groups:
        stream = latency_stream(problems[0], loops[0])
        schedule = Schedule(loops[0], scene.duration, first_step, latency_stream=stream)
        batches.append(batch_of(problems, loops, schedule)._replace(needs_ledger=with_ledger))
    kept = [batch.schedule.recorded for batch in batches]
    records = run_kernels(scene.water, batches, loop.precision, _core.FrameTask.TRAJECTORY, kept)
    return [
        trajectories_from_records(problems, each)
        for (problems, _), each in zip(groups, records, strict=True)
    ]
