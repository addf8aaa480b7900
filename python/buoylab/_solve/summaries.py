"""Reduces runs to a few numbers each, which cpp/realtime/summary.h lists.

The kernels do that as they step, so no trajectory is kept, and runs on different clocks share lanes
and launches. What was recorded, such as a reference or a log, goes through the same kernel.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base import threads
from .._base.checks import Floats
from .._base.devices import gpu_of
from .._core import StateField, SummaryPart
from .._model.clock import Indices
from .._model.solvers import FrameLoop
from ..forces import Custom, Hull, Pontoons
from ..volume._slopes import variation
from ..waves._water import Machine
from ..waves._wave_sum import WaveSum
from .batches import Runs, buffer_bytes, by_clock, cut, geometry_of, grouped, numbered, usual_bytes
from .problem import Problem
from .realtime import definition_of, inputs_of, settings_of, thrust_of
from .records import BLOWN_UP_ENERGY
from .schedule import Schedule, native_loop
from .switching import run_single
from .traits import Traits

Summaries = NDArray[np.void]

_SCHEDULE_BYTES = 150  # for each row
_INPUT_BYTES, _THRUST_BYTES = 24, 96  # for each row of a set of inputs
_SMALL_BUFFER = 8000  # bytes; idle lanes cost little for a body with so few points
_FULL_LANES = 16
_IN_STEP_BYTES = 512 << 20  # of the batches that share an ocean's frames
_REPORTS = 16  # of progress, from each batch


class ReferencePoses(NamedTuple):
    """Each scene's reference, with a center of mass and a quaternion at each of the times."""

    poses: Sequence[NDArray[np.floating]]
    times: Callable[[float], Floats]  # s, for a duration; they hold those of every loop


class Wanted(NamedTuple):
    """What to find of each run."""

    parts: int  # SummaryPart flags, apart from ERRORS
    with_traits: bool = True  # Without them the body's top is its z axis, and all of it is righted.
    with_ledger: bool = False
    references: ReferencePoses | None = None


class _Part(NamedTuple):
    """Runs on one clock that fit in a batch."""

    places: Indices  # among all the runs
    step_count: int
    buffer_bytes: int  # of one run
    clock_bytes: int  # of the schedule and the inputs


def summaries_of_states(
    times: Floats, states: Floats, traits: Sequence[Traits], parts: int
) -> Summaries:
    """Of runs that were recorded, as [field, run, time], from the fields of their states."""
    criteria = [_criteria(math.inf, each) for each in traits]
    definition = _core.SummaryDef(parts, criteria, np.arange(len(traits)))
    return _core.summaries_of_records(times, states[: StateField.SIZE], definition, threads.poll)


def summarize(
    problems: Sequence[Problem],
    loops: Sequence[FrameLoop],
    runs: Runs,
    wanted: Wanted,
    report: Callable[[float], object] = lambda runs: None,
) -> Summaries:
    """One summary for each of the runs. `report` is told of progress, in runs."""
    job = _Job(problems, loops, runs, wanted, report)
    is_switched = np.array([each.scene.switch is not None for each in problems])[runs.scenes]
    switched = np.flatnonzero(is_switched)
    tasks = job.tasks(np.flatnonzero(~is_switched))
    found = threads.parallel_map(job.run_in_step, tasks)
    found += threads.parallel_map(job.run_switched, switched.tolist())
    places = [part.places for task in tasks for batch in task for part in batch]
    return np.concatenate(found)[np.argsort(np.concatenate([*places, switched]))]


def _criteria(max_energy: float, traits: Traits | None) -> _core.Criteria:
    if traits is None:
        return _core.Criteria(max_energy, (0, 0, 1), np.eye(3), np.zeros((3, 3)))
    return _core.Criteria(max_energy, traits.top, traits.righted, traits.free)


class _Job:
    def __init__(
        self,
        problems: Sequence[Problem],
        loops: Sequence[FrameLoop],
        runs: Runs,
        wanted: Wanted,
        report: Callable[[float], object],
    ) -> None:
        self._problems, self._loops, self._runs = problems, loops, runs
        self._wanted, self._report = wanted, report
        self._parts = wanted.parts | (SummaryPart.ERRORS if wanted.references else 0)
        self._thrusts = numbered((thrust_of(each), each.number) for each in problems)
        self._criteria = [
            _criteria(
                BLOWN_UP_ENERGY * each.scene.body.mass, each.traits if wanted.with_traits else None
            )
            for each in problems
        ]

    def tasks(self, places: Indices) -> list[list[list[_Part]]]:
        """Each task is batches that advance together, and each batch is parts on their clocks."""
        keys = [
            (geometry_of(each.floating), each.scene.water, each.scene.duration, each.number)
            for each in self._problems
        ]
        parts = [
            part
            for clock in by_clock(self._runs.at(places), keys, self._loops)
            for part in self._parts_of(places[clock])
        ]
        parts.sort(key=lambda part: -part.step_count)
        batches = [
            batch
            for members in grouped(map(self._sharing_key, parts))
            for batch in self._batches([parts[place] for place in members])
        ]
        tasks = []
        for members in grouped(self._frames_key(batch[0]) or id(batch) for batch in batches):
            held = np.cumsum([self._bytes(batches[place]) for place in members])
            tasks += [
                [batches[members[place]] for place in some]
                for some in grouped(held // _IN_STEP_BYTES)
            ]
        return tasks

    def run_in_step(self, batches: Sequence[Sequence[_Part]]) -> Summaries:
        problem, loop = self._first_of(batches[0][0])
        water = problem.scene.water._load(Machine(loop.backend, loop.precision))
        definitions = list(map(self._definition, batches))
        running = list(map(water.start, definitions))
        rows = definitions[0].row_count  # Batches that share frames have the same rows.
        size = 1 if len(running) > 1 else math.ceil(rows / _REPORTS)
        count = sum(len(part.places) for batch in batches for part in batch)
        for first in range(0, rows, size):
            threads.poll()
            end = min(first + size, rows)
            for batch in running:
                batch.advance(first, end, threads.poll)
            self._report(count * (end - first) / rows)
        return np.concatenate([batch.summaries() for batch in running])

    def run_switched(self, place: int) -> Summaries:
        scene, loop = self._runs.scenes[place], self._loops[self._runs.loops[place]]
        problem, criteria = self._problems[scene], self._criteria[scene]
        times = loop._times(problem.scene.duration)
        records = run_single(problem, loop, times).records
        if references := self._wanted.references:
            rows = np.searchsorted(references.times(problem.scene.duration), times)
            criteria = criteria.with_reference(references.poses[scene][rows])
        self._report(1)
        definition = _core.SummaryDef(self._parts, [criteria], [0])
        return _core.summaries_of_records(times, records, definition, threads.poll)

    def _first_of(self, part: _Part) -> tuple[Problem, FrameLoop]:
        first = part.places[0]
        return self._problems[self._runs.scenes[first]], self._loops[self._runs.loops[first]]

    def _parts_of(self, places: Indices) -> list[_Part]:
        problem, loop = self._first_of(_Part(places, 0, 0, 0))
        own_loops = [self._loops[index] for index in set(self._runs.loops[places].tolist())]
        steps = len(loop._times(problem.scene.duration))
        rows = steps * native_loop(loop).rows_per_step
        one = _Part(places[:1], steps, buffer_bytes(problem.floating, own_loops), 0)
        is_pushed = any(thrust_of(self._problems[at]) for at in set(self._runs.scenes[places]))
        set_bytes = rows * (_INPUT_BYTES + _THRUST_BYTES * is_pushed)

        def input_bytes(some: Indices) -> int:
            return set_bytes * len(np.unique(self._input_sets(some)))

        run_bytes = self._run_bytes(one) + input_bytes(places) // len(places)
        return [
            one._replace(places=some, clock_bytes=_SCHEDULE_BYTES * rows + input_bytes(some))
            for some in cut(places, run_bytes, usual_bytes(loop))
        ]

    def _input_sets(self, places: Indices) -> Indices:
        """A number for each run, which runs with the same loop and thrust share."""
        scenes, loops = self._runs.at(places)
        return loops * len(self._problems) + self._thrusts[scenes]

    def _run_bytes(self, part: _Part) -> int:
        keeps_heaves = self._parts & SummaryPart.SETTLING
        width = 8 if self._first_of(part)[1].precision == "float64" else 4
        return part.buffer_bytes + (width * part.step_count if keeps_heaves else 0)

    def _bytes(self, batch: Sequence[_Part]) -> int:
        """All runs get the largest buffer that any needs."""
        run_count = sum(len(part.places) for part in batch)
        largest = batch[0]._replace(buffer_bytes=max(part.buffer_bytes for part in batch))
        return run_count * self._run_bytes(largest) + sum(part.clock_bytes for part in batch)

    def _batches(self, parts: Sequence[_Part]) -> Iterator[list[_Part]]:
        most = usual_bytes(self._first_of(parts[0])[1])
        batch: list[_Part] = []
        for part in parts:
            if batch and self._bytes([*batch, part]) > most:
                yield from self._kept_together(batch)
                batch = []
            batch.append(part)
        yield from self._kept_together(batch)

    def _kept_together(self, batch: list[_Part]) -> list[list[_Part]]:
        """Several clocks take the widest lanes, which a few large bodies would leave idle."""
        problem, loop = self._first_of(batch[0])
        run_count = sum(len(part.places) for part in batch)
        # Other laws take the water's velocity, which keeps clocks in lanes of their own.
        is_plain = isinstance(problem.floating.buoyancy, Hull | Pontoons) and not loop.physics_fps
        shares_lanes = is_plain and isinstance(problem.scene.water, WaveSum)
        fills_lanes = run_count >= _FULL_LANES * (1 if shares_lanes else len(batch))
        if fills_lanes or batch[0].buffer_bytes <= _SMALL_BUFFER or gpu_of(loop.backend):
            return [batch]
        return [[part] for part in batch]

    def _sharing_key(self, part: _Part) -> Hashable:
        """Parts with equal keys can be one batch. Whatever the host evaluates needs one clock."""
        problem, loop = self._first_of(part)
        water = problem.scene.water
        if (
            water._has_oceans()
            or not water._is_ready()
            or isinstance(problem.floating.buoyancy, Custom)
        ):
            return id(part)
        # One batch checks all its references against the same rows.
        duration = problem.scene.duration if self._wanted.references else None
        return geometry_of(problem.floating), water, duration, loop._step_key

    def _frames_key(self, part: _Part) -> Hashable:
        """Batches with equal keys share an ocean's frames, so that each is transformed once."""
        problem, loop = self._first_of(part)
        water, duration = problem.scene.water, problem.scene.duration
        if not water._has_oceans():
            return None
        return water, duration, loop._row_times_key, loop.precision, loop.backend

    def _definition(self, batch: Sequence[_Part]) -> _core.BatchDef:
        problem, loop = self._first_of(batch[0])
        clocks, slot_counts = zip(*map(self._clock, batch), strict=True)
        scenes = self._runs.scenes[np.concatenate([part.places for part in batch])]
        distinct, scene_of_run = np.unique(scenes, return_inverse=True)
        criteria = [self._criteria[scene] for scene in distinct]
        if references := self._wanted.references:
            criteria = [
                each.with_reference(references.poses[scene])
                for each, scene in zip(criteria, distinct, strict=True)
            ]
        definition = definition_of(
            problem.floating,
            [self._problems[scene].native_run for scene in scenes.tolist()],
            clocks,
            max(slot_counts),
            _core.FrameTask.SUMMARY,
            _core.SummaryDef(self._parts, criteria, scene_of_run),
        )
        definition.needs_ledger = self._wanted.with_ledger
        definition.set_variation(*variation(problem.scene.water, loop.iterations, loop.precision))
        return definition

    def _clock(self, part: _Part) -> tuple[_core.Clock, int]:
        """With the slots that its delay line needs."""
        problem, loop = self._first_of(part)
        stream = settings_of(problem, loop).latency_stream
        schedule = Schedule(loop, problem.scene.duration, latency_stream=stream)
        scenes, loops = self._runs.at(part.places)
        _, firsts, set_of_run = np.unique(self._input_sets(part.places), True, True)
        sets = [
            (settings_of(self._problems[scene], self._loops[own]), self._problems[scene].native_run)
            for scene, own in zip(scenes[firsts], loops[firsts], strict=True)
        ]
        inputs = inputs_of(schedule, sets, set_of_run)
        rows = np.empty(0, np.intp)
        if references := self._wanted.references:
            rows = np.searchsorted(references.times(problem.scene.duration), schedule.clock.times)
        return _core.Clock(schedule, inputs, rows), inputs.slot_count
