"""Runs bodies that are switched on and off.

Each interval in which a body is on is a run of its own, which starts with a snap to the water.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .._base import threads
from .._base.checks import Floats
from .._core import RecordField, StateField
from .._geometry.pose import Pose
from .._model.clock import Indices
from .._model.solvers import FrameLoop, Solver
from .._model.switch import Switch
from .problem import Problem, laid_on_water
from .realtime import run_loops
from .records import CENTER, QUATERNION, Trajectories, status_of
from .reference import run_reference
from .schedule import Schedule


def in_switching_order(problems: Sequence[Problem]) -> list[int]:
    """The switched bodies, each after the one that it must be near."""
    waiting = {
        index: problem.scene.switch.near
        for index, problem in enumerate(problems)
        if problem.scene.switch is not None
    }
    order: list[int] = []
    while ready := [index for index, near in waiting.items() if near not in waiting]:
        order += ready
        waiting = {index: waiting[index] for index in waiting.keys() - ready}
    if waiting:
        raise ValueError(
            f"the switches of scenes {sorted(waiting)} wait on themselves or each other; "
            "near= needs simulate's list of scenes, and must lead to one with no near= of its own"
        )
    return order


def run_single(
    problem: Problem,
    solver: Solver,
    times: Floats,
    others: Mapping[int, Trajectories] | None = None,
    *,
    with_ledger: bool = True,
) -> Trajectories:
    """Runs one body, switched or not. For a loop, `times` must be those of its steps.

    Without the ledger, a solver may skip its work.
    """
    switch = problem.scene.switch
    if switch is None:
        return _run_interval(problem, solver, times, 0, with_ledger=with_ledger)
    neighbor = None
    if switch.near is not None:
        if others is None or switch.near not in others:
            raise ValueError(
                f"the switch is near body {switch.near}, but there is none: give simulate a "
                "list of scenes that has it"
            )
        neighbor = others[switch.near].center[:2, 0]
    if isinstance(solver, FrameLoop):
        return _SwitchedRun(problem, switch, solver, times, neighbor).run()
    # The reference keeps the schedule exactly, and looks at the distance at its own times.
    moments = np.union1d(times, switch.times[switch.times < times[-1]])
    if neighbor is not None:
        neighbor = neighbor[:, np.searchsorted(times, moments, "right") - 1]
    trajectories = _SwitchedRun(problem, switch, solver, moments, neighbor).run()
    return Trajectories(
        trajectories.records[..., np.searchsorted(moments, times)], trajectories.status
    )


def _run_interval(
    problem: Problem, solver: Solver, times: Floats, first: int, *, with_ledger: bool = True
) -> Trajectories:
    if isinstance(solver, FrameLoop):
        return run_loops([([problem], [solver])], first, with_ledger=with_ledger)[0]
    return run_reference(
        replace(problem, start_time=times[first]), solver, times[first:], with_ledger=with_ledger
    )


class _SwitchedRun:
    def __init__(
        self,
        problem: Problem,
        switch: Switch,
        solver: Solver,
        times: Floats,
        neighbor: Floats | None,
    ) -> None:
        self._problem, self._solver, self._times = problem, solver, times
        self._neighbor, self._distance = neighbor, switch.distance
        self._scheduled = switch._is_scheduled(times)
        self._records = np.zeros((RecordField.SIZE, len(times)))
        self._status = status_of([problem], np.array([False]), "")
        self._is_first = True

    def run(self) -> Trajectories:
        start = self._problem.native_start()
        self._records[: StateField.VELOCITY, 0] = [*start.center, *start.quaternion]
        self._freeze(0)
        requested = self._requested_steps()
        count = len(self._times)
        step = 0
        while step < count:
            threads.poll()
            is_on = self._is_on(step, self._records[:2, step:])
            asks = step + _first(is_on)
            snaps = max(int(np.searchsorted(requested, asks)), asks)
            step = asks + _first(~is_on[asks - step :])
            if snaps < step:
                step = self._run_from(asks, snaps)
        return Trajectories(self._records[:, None], self._status)

    def _requested_steps(self) -> Indices:
        """For each step, the step that requested the readback it uses; −1 if none has come."""
        if not isinstance(self._solver, FrameLoop) or self._solver.readback == "none":
            return np.arange(len(self._times))
        schedule = Schedule(self._solver, self._problem.scene.duration)
        ticks = schedule.ticks[schedule.recorded]
        used = schedule.readback_ticks(schedule.arrivals(self._solver, self._problem.number))[ticks]
        return np.where(used < 0, -1, np.searchsorted(ticks, used))

    def _is_on(self, first: int, centers: Floats) -> NDArray[np.bool_]:
        steps = slice(first, first + centers.shape[1])
        if self._neighbor is None or self._distance is None:
            return self._scheduled[steps]
        is_far = np.hypot(*(centers - self._neighbor[:, steps])) > self._distance
        return np.asarray(self._scheduled[steps] & ~is_far)

    def _run_from(self, asks: int, snaps: int) -> int:
        """Runs one interval, which is requested at step `asks` and starts at step `snaps`.

        Returns the step at which to look at the switch again.
        """
        records, problem = self._records, self._problem
        last = min(snaps + _first(~self._scheduled[snaps:]), len(self._times) - 1)
        frozen = Pose(records[CENTER, snaps], records[QUATERNION, snaps])
        frozen = Pose(frozen._to_world(-problem.scene.body.center_of_mass), frozen.quaternion)
        iterations = self._solver.iterations if isinstance(self._solver, FrameLoop) else None
        start = laid_on_water(problem.scene, problem.rest, frozen, self._times[asks], iterations)
        still = {} if self._is_first else {"velocity": (0, 0, 0), "angular_velocity": (0, 0, 0)}
        scene = problem.scene._replace(duration=max(self._times[last], 1e-9), **still)
        trajectories = _run_interval(
            replace(problem, scene=scene, start=start), self._solver, self._times[: last + 1], snaps
        )
        interval = trajectories.with_fields(RecordField.SIZE)[:, 0]

        # The sums of work carry on, and the snap's jump in energy counts as work of thrust.
        if self._is_first:
            records[RecordField.ENERGY] = interval[RecordField.ENERGY, 0]
        interval[RecordField.WAVE_WORK :] += records[RecordField.WAVE_WORK :, snaps, None]
        interval[RecordField.THRUST_WORK] += (
            interval[RecordField.ENERGY, 0] - records[RecordField.ENERGY, snaps]
        )
        self._is_first = False
        stops = snaps + 1 + _first(~self._is_on(snaps + 1, interval[:2, 1:]))
        records[:, snaps : stops + 1] = interval[:, : stops + 1 - snaps]
        if np.isnan(records[0, snaps : stops + 1]).any():
            records[:, stops:] = np.nan
            self._status = trajectories.status
            return len(self._times)
        if stops < len(self._times):
            self._freeze(stops)
        return stops

    def _freeze(self, step: int) -> None:
        self._records[StateField.VELOCITY : StateField.SIZE, step] = 0
        self._records[RecordField.VOLUME, step] = np.nan
        self._records[:, step:] = self._records[:, step, None]


def _first(holds: NDArray[np.bool_]) -> int:
    """The index of the first true value, or the length if there is none."""
    return int(holds.argmax()) if holds.any() else len(holds)
