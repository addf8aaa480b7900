"""How far each row of a log is from its prediction, under many hypotheses at once."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ... import _core
from ..._base import threads
from ..._base.checks import Floats
from ..._model.clock import Clock, arrivals_of
from ..._solve.batches import geometry_of, grouped
from ..._solve.realtime import definition_of
from ..._solve.schedule import native_schedule
from ...waves._water import Machine, Water
from .hypotheses import Hypothesis, Space, step_rate
from .parameters import CLOCK, Values, Variants
from .rows import Gains, Rows

_MACHINE = Machine("cpu", "float64")
_LOST = 1e3  # m and rad: the residual of a run that has blown up
_ON_STEP = 0.1  # of a step; a row that is this near to one shows it


class Trial(NamedTuple):
    hypothesis: Hypothesis
    values: Values


class _Steps(NamedTuple):
    """A loop's clock up to the last row, in the log's time, and the rows as the core takes them."""

    clock: Clock
    first: int  # the step that the run starts from
    observations: Floats


class Predictor:
    """Predicts these rows. cpp/realtime/tracking.h has the method."""

    def __init__(self, rows: Rows, gains: Gains, space: Space, variants: Variants) -> None:
        self.rows, self.gains, self.space, self.variants = rows, gains, space, variants
        self._steps: dict[Hashable, _Steps] = {}

    def residuals(self, trials: Sequence[Trial]) -> Floats:
        """As [trial, row, motion]: the origin's shift (m) and the turn (rad), in world axes."""
        batches = grouped(map(self._batch_key, trials))
        waters = [self.variants.water(trials[batch[0]].values) for batch in batches]
        found = np.empty((len(trials), len(self.rows), 6))

        def track(places: Sequence[int]) -> None:
            water = waters[places[0]]._load(_MACHINE)
            members = [[trials[index] for index in batches[place]] for place in places]
            started = [water.start(self._definition(each)) for each in members]
            seen = [self._steps_of(each[0].hypothesis).observations for each in members]
            for place, each in zip(places, _core.track(started, seen, threads.poll), strict=True):
                found[batches[place]] = each

        # Batches that go together share an ocean's frames.
        shared = grouped(
            water if _shares_frames(water) else place for place, water in enumerate(waters)
        )
        for places in shared:
            track(places)
        return np.clip(np.nan_to_num(found, copy=False, nan=_LOST), -_LOST, _LOST, out=found)

    def _batch_key(self, trial: Trial) -> Hashable:
        (loop, *rest), values = trial
        geometry = geometry_of(self.variants.run(values)[0])
        return loop._batch_key, *rest, values.get(CLOCK), id(self.variants.water(values)), geometry

    def _definition(self, trials: Sequence[Trial]) -> _core.BatchDef:
        hypothesis, values = trials[0]
        loop = hypothesis.loop
        clock, first, _ = self._steps_of(hypothesis)
        ahead = values.get(CLOCK, 0) + hypothesis.ahead
        schedule = native_schedule(loop, clock._replace(times=clock.times + ahead), first)
        runs = [self.variants.run(trial.values)[1] for trial in trials]
        settings = []
        for (each, *_), run in zip((trial.hypothesis for trial in trials), runs, strict=True):
            arrivals = arrivals_of(clock.wall, each.delay or 0, each.request_every)
            settings.append(_core.RunSettings(arrivals, run))
        inputs = _core.RunInputs(schedule, settings, np.arange(len(runs)))
        floating = self.variants.run(values)[0]
        clocks, task = [_core.Clock(schedule, inputs)], _core.FrameTask.TRAJECTORY
        definition = definition_of(floating, runs, clocks, inputs.slot_count, task)
        definition.needs_ledger = False
        return definition

    def _steps_of(self, hypothesis: Hypothesis) -> _Steps:
        key = (
            hypothesis.loop._pace,
            hypothesis.loop.request_every,
            hypothesis.phase,
            hypothesis.blends,
            hypothesis.shows_end,
        )
        if key not in self._steps:
            self._steps[key] = self._new_steps(hypothesis)
        return self._steps[key]

    def _new_steps(self, hypothesis: Hypothesis) -> _Steps:
        loop, rows = hypothesis.loop, self.rows
        origin = self.space.origin(hypothesis)
        is_periodic = (
            loop.pacing is None and loop.fps / loop.request_every % 1 == step_rate(loop) % 1 == 0
        )
        if is_periodic and not rows.is_sparse:
            origin += math.floor(rows.times[0] - origin)  # The clock repeats every second.
        longest = 1 / min(loop.fps, step_rate(loop)) if loop.pacing is None else 1
        clock = loop._pace.clock(rows.times[-1] - origin + longest)
        clock = clock._replace(times=clock.times + origin)
        bounds = np.append(clock.times, clock.times[-1] + clock.steps[-1])
        margin = _ON_STEP * clock.steps.min()
        if not self.space.is_on_steps(step_rate(loop)) and loop.pacing is None:
            margin = 1e-9
        steps = np.searchsorted(bounds, rows.times + margin, side="right") - 1
        before = np.zeros(len(rows))
        if hypothesis.blends:
            is_between = rows.times - bounds[steps] > margin
            steps = np.minimum(steps + is_between, len(bounds) - 1)
            before = np.where(is_between, bounds[steps] - rows.times, 0)
        if hypothesis.shows_end:
            lengths = np.append(clock.steps[0], clock.steps[:-1])
            clock = clock._replace(steps=lengths, frame_lengths=lengths)
        first = hypothesis.phase if rows.is_sparse else int(steps[0])
        columns = (
            np.maximum(steps - first, 0),
            before,
            rows.position,
            rows.quaternion,
            *self.gains[:2],
        )
        return _Steps(clock, first, np.column_stack(columns))


def _shares_frames(water: Water) -> bool:
    return water._is_ready() and water._has_oceans()
