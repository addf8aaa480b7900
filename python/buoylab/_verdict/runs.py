"""Runs a list of problems, each under its own solver, for the verdict."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._base import threads
from .._base.checks import Floats
from .._base.devices import gpu_of
from .._core import StateField
from .._model.solvers import FrameLoop, Reference, Solver
from .._solve.batches import Runs, numbered
from .._solve.problem import Problem
from .._solve.summaries import Summaries, Wanted, summaries_of_states, summarize
from .._solve.switching import run_single

# Sizes of motion need two digits. Every verdict uses this one reference, so that a chaotic scene
# gets the same verdict from every tool.
REFERENCE = Reference(tolerance=1e-5)

_SAMPLE_RATE = 60  # 1/s, of a reference
_SAMPLE_COUNTS = 8, 100_000
# Runs with fewer sample points in all cannot fill a GPU, and the CPU gives the same bits sooner.
_FEWEST_POINTS = 100_000


def even_times(duration: float) -> Floats:
    """The times at which the verdict samples a reference (s)."""
    return np.linspace(0, duration, int(np.clip(duration * _SAMPLE_RATE, *_SAMPLE_COUNTS)) + 1)


def reference_states(problem: Problem, times: Floats) -> Floats:
    """As [field, 1, time]. A reference that gives up is held at its last state."""
    return reference_records(problem, times, with_ledger=False)[: StateField.SIZE]


def reference_records(problem: Problem, times: Floats, *, with_ledger: bool) -> Floats:
    return held(run_single(problem.ramped(), REFERENCE, times, with_ledger=with_ledger).records)


def held(states: Floats) -> Floats:
    """One run's states, with the last that is known in place of the NaN that follows it."""
    known = max(int(np.count_nonzero(~np.isnan(states[0, 0]))), 1)
    return states[..., np.minimum(np.arange(states.shape[2]), known - 1)]


def run_each(problems: Sequence[Problem], solvers: Sequence[Solver], parts: int) -> Summaries:
    """The summary of each problem under its solver, with these `SummaryPart` flags."""

    def of_reference(place: int) -> Summaries:
        times = even_times(problems[place].scene.duration)
        states = reference_states(problems[place], times)
        return summaries_of_states(times, states, [problems[place].traits], parts)

    loops = {at: solver for at, solver in enumerate(solvers) if isinstance(solver, FrameLoop)}
    others = [at for at in range(len(solvers)) if at not in loops]
    found = threads.parallel_map(of_reference, others)
    if loops:
        distinct = list({id(problems[at]): problems[at] for at in loops}.values())
        runs = Runs(numbered(id(problems[at]) for at in loops), np.arange(len(loops)))
        own = list(loops.values())
        if sum(_points_of(problems[at]) for at in loops) < _FEWEST_POINTS:
            own = [each._replace(backend="cpu") if gpu_of(each.backend) else each for each in own]
        found.append(summarize(distinct, own, runs, Wanted(parts)))
    return np.concatenate(found)[np.argsort([*others, *loops])]


def _points_of(problem: Problem) -> int:
    return problem.floating.buoyancy._point_count(problem.floating.body.shape)
