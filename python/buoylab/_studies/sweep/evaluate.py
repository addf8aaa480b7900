"""Measures a batch of scenarios under a list of loops, keeping only the metrics."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from ..._base import threads
from ..._base.checks import Floats
from ..._core import SummaryPart
from ..._geometry import rotation
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from ..._results import measures
from ..._results.measures import Measured
from ..._results.tick_metrics import tick_metrics
from ..._solve.batches import Runs, grouped
from ..._solve.growth import measure_growth
from ..._solve.problem import Problem, prepare
from ..._solve.records import POSE_FIELDS, status_of
from ..._solve.reference import ReferenceSpec, reference_poses, reference_problems
from ..._solve.seen import seen_by, tick_keys, warn_of_clamping
from ..._solve.summaries import ReferencePoses, Wanted, summarize
from ..._solve.switching import run_single
from ..._verdict.faults import loop_faults
from ..._verdict.references import References
from ..._verdict.rule import judge
from ..simulate import warn_if_unsolved
from ..theory.model import predicted_growth

_REFERENCE_BYTES = 128 << 20  # of one batch's reference poses
_MAX_SCENES = 2048  # in one batch
_GROWTH_SHARE = 0.15  # of a run's cost, roughly, for the progress bar


class SweepEvaluator:
    """Measures scenes under a fixed list of loops. Each metric is an array of [scene, loop].

    Args:
        references: the verdict's, where several evaluators share scenes.
        warned: the kinds of warning that have been given already.
        growth: gives the growth rates, where a faster way than measuring each will do.
    """

    def __init__(
        self,
        loops: Sequence[FrameLoop],
        metrics: Sequence[str],
        reference: ReferenceSpec,
        references: References | None = None,
        warned: Collection[str] = (),
        growth: Callable[..., Floats] = measure_growth,
    ) -> None:
        self._loops = loops
        self._reference = reference
        self._references = references
        self._growth = growth
        self._wanted = set(metrics)
        self._needs_growth = self._wants(*measures.STABILITY_METRICS)
        self._needs_verdict = self._wants(*measures.VERDICT_METRICS)
        self._needs_reference = self._wants(*measures.ERROR_METRICS)
        self._needs_runs = bool(self._wanted - {"growth_rate", measures.PREDICTION})
        has_status = self._wants(
            *measures.ERROR_METRICS, *measures.RUN_METRICS, *measures.TICK_METRICS
        )
        self._names = [*metrics, "status"] if has_status else list(metrics)
        self._precision = max(loop.precision for loop in loops)  # of the references' poses
        self._times: dict[float, Floats] = {}
        self._warned = set(warned)
        self._lock = threading.Lock()

    def batch_size(self, scene: Scenario) -> int:
        """How many scenes like this one to take at once."""
        if not self._needs_reference:
            return _MAX_SCENES
        pose_bytes = POSE_FIELDS * np.dtype(self._precision).itemsize
        fitting = _REFERENCE_BYTES // (pose_bytes * len(self._all_times(scene.duration)))
        return min(fitting // 16 * 16 or fitting or 1, _MAX_SCENES)

    def measure(
        self, scenes: Sequence[Scenario], report: Callable[[float], object] = lambda runs: None
    ) -> Measured:
        """The metrics of each scene under each loop. `report` is told of progress, in runs."""

        def reporter(share: float) -> Callable[[float], None]:
            def advance(runs: float) -> None:
                with self._lock:
                    report(runs * share * (1 - 1e-9))  # rounding must not pass the total

            return advance

        problems = prepare(scenes, self._warned)
        warn_of_clamping(self._loops, problems, self._warned)
        growth_share = (_GROWTH_SHARE if self._needs_runs else 1) * self._needs_growth
        reference_runs = self._reference_poses(problems) if self._needs_reference else None
        waters = [loop.water for loop in self._loops]
        copies = grouped(zip(waters, tick_keys(problems, self._loops), strict=True))
        references, parts = self._references or References(), []
        for members in copies:
            loops = [self._loops[index] for index in members]
            seen = seen_by(loops[0], problems, self._warned)
            measured: Measured = {}
            if self._needs_runs:
                measured |= self._run(seen, loops, reference_runs, reporter(1 - growth_share))
            if self._needs_growth:
                measured["growth_rate"] = self._growth(seen, loops, reporter(growth_share))
            if self._needs_verdict:
                rates = measured["growth_rate"]
                faults = loop_faults(problems, seen, loops, measured["sizes"], rates, references)
                measured |= judge(seen, loops, rates, faults).metrics()
            if measures.PREDICTION in self._names:
                measured[measures.PREDICTION] = predicted_growth(seen, loops)
            parts.append(measured)
        order = np.argsort(np.concatenate(copies))
        return {name: np.hstack([part[name] for part in parts])[:, order] for name in self._names}

    def _wants(self, *names: str) -> bool:
        return not self._wanted.isdisjoint(names)

    def _all_times(self, duration: float) -> Floats:
        """The times of every frame of every loop's clock, in order (s)."""
        if duration not in self._times:
            paces = {loop._pace for loop in self._loops}
            clocks = [pace.clock(duration).times for pace in paces]
            self._times[duration] = np.unique(np.concatenate(clocks))
        return self._times[duration]

    def _reference_poses(self, problems: Sequence[Problem]) -> ReferencePoses:
        reference_runs, solver = reference_problems(problems, self._reference, self._warned)
        keys = [
            (reference_run.scene, own.scene.duration)
            for reference_run, own in zip(reference_runs, problems, strict=True)
        ]
        jobs = {
            key: (reference_run, self._all_times(key[1]))
            for key, reference_run in zip(keys, reference_runs, strict=True)
        }

        def solve(job: tuple[Problem, Floats]) -> NDArray[np.floating]:
            if job[0].scene.switch is None:
                return reference_poses(job[0], solver, job[1], self._precision)
            records = run_single(job[0], solver, job[1], with_ledger=False).records
            return np.ascontiguousarray(records[:POSE_FIELDS, 0].T, self._precision)

        solved = threads.parallel_map(solve, list(jobs.values()))
        warn_if_unsolved(["unsolved" for poses in solved if np.isnan(poses[-1, 0])])
        by_key = dict(zip(jobs, solved, strict=True))
        # Poses are compared at each body's own center of mass, which a reference's may not be.
        shifts = [
            own.scene.body.center_of_mass - reference_run.scene.body.center_of_mass
            for own, reference_run in zip(problems, reference_runs, strict=True)
        ]
        poses = [_followed_at(by_key[key], shift) for key, shift in zip(keys, shifts, strict=True)]
        return ReferencePoses(poses, self._all_times)

    def _run(
        self,
        problems: Sequence[Problem],
        loops: Sequence[FrameLoop],
        references: ReferencePoses | None,
        report: Callable[[float], None],
    ) -> Measured:
        parts = SummaryPart.MOTION | (SummaryPart.SETTLING if self._wants("settling_time") else 0)
        wanted = Wanted(parts, self._needs_verdict, self._wants("energy_error"), references)
        runs = Runs.of_grid(len(problems), len(loops))
        summaries = summarize(problems, loops, runs, wanted, report)
        measured: Measured = {
            name: summaries[name] for name in (*measures.ERROR_METRICS, *measures.RUN_METRICS)
        }
        if self._wants(*measures.TICK_METRICS):
            measured |= tick_metrics(summaries, [problems[scene].scene for scene in runs.scenes])
        measured = {name: values.reshape(len(problems), -1) for name, values in measured.items()}
        sizes = summaries.reshape(len(problems), -1)
        status = status_of(problems, sizes["blows_up"].T, "diverged").T
        return measured | {"sizes": sizes, "status": status}


def _followed_at(poses: NDArray[np.floating], shift: Floats) -> NDArray[np.floating]:
    if not shift.any():
        return poses
    moved = poses.copy()
    moved[:, :3] += rotation.rotate(poses[:, 3:].T.astype(np.float64), shift[:, None]).T
    return moved
