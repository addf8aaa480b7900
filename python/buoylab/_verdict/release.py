"""Releases a body near its rest in calm water, and measures the motion that lasts.

This settles what a growth rate cannot: whether growth stops before it can be seen, and whether a
rate near zero belongs to an undamped swing, to quadratic drag, or to a motion that nothing rights.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats
from .._core import SummaryPart
from .._model.scenario import Scenario
from .._model.solvers import FrameLoop, Solver
from .._results.measures import MARGINAL_RATE
from .._solve.batches import grouped
from .._solve.growth import growth_duration
from .._solve.problem import Problem
from .._solve.summaries import Summaries
from .._solve.traits import VISIBLE_ANGLE, Traits
from .references import shifted
from .runs import run_each

_FINITE_ANGLE = 0.1  # rad, in roll and in pitch
_FINITE_SHARE = 0.2  # of the clearance, in heave
_DRIFT_TIME = 1.0  # s, in which the starting velocity covers the smallest visible motion
_SPAN = 40  # s; durations are multiples of it, so that similar bodies share lanes
_GROWTH = 1.2  # A swing that gains less than this factor in half the run has stopped growing.
_WILD_SPIN = 2.0  # rad/s, about an axis that nothing rights
_ROUNDING = 0.02  # of the smallest visible motion


class Swings(NamedTuple):
    """The peak-to-peak size of the motion that goes to and fro, in units of what is visible.

    The arrays are [run, motion]: the center's x, y and z, then the turns about the body's axes.
    """

    early: Floats  # in the second quarter of the run
    late: Floats  # in the last quarter
    seconds: Floats  # [run], from the one to the other

    def grows(self) -> NDArray[np.bool_]:
        """Whether a small release has become visible, or is still on its way there."""
        is_growing = self.late > _GROWTH * self.early + _ROUNDING
        return np.asarray(((self.late > 1) | is_growing).any(axis=1))

    def is_undamped(self) -> NDArray[np.bool_]:
        """Whether a visible swing dies out more slowly than at the marginal rate."""
        damped = self.early * np.exp(-MARGINAL_RATE * self.seconds)[:, None]
        return np.asarray(((self.late > 1) & (self.late >= damped)).any(axis=1))


def release(problems: Sequence[Problem], solvers: Sequence[Solver], *, is_small: bool) -> Swings:
    """Each problem under its solver, from a barely visible disturbance or from a finite one."""
    # Scenes that differ only in their waves or their start have the same release.
    calm = [each._replace(water=None) if _has_copy(each) else each for each in solvers]
    alike = grouped((each.floating, solver) for each, solver in zip(problems, calm, strict=True))
    by_body = {each.floating: each for each in problems}
    released = {floating: _released(each, is_small) for floating, each in by_body.items()}
    runs = [released[problems[places[0]].floating] for places in alike]
    summaries = run_each(runs, [calm[places[0]] for places in alike], SummaryPart.SWINGS)
    found = _swings(summaries, [run.traits for run in runs])
    swings, seconds = np.empty((len(problems), 2, 6)), np.empty(len(problems))
    for places, run, row in zip(alike, runs, found, strict=True):
        swings[places], seconds[places] = row, run.scene.duration / 2
    return Swings(swings[:, 0], swings[:, 1], seconds)


def _has_copy(solver: Solver) -> bool:
    return isinstance(solver, FrameLoop) and solver.water is not None


def _released(problem: Problem, is_small: bool) -> Problem:
    floating, rest, scene, traits = problem.floating, problem.rest, problem.scene, problem.traits
    assert rest is not None
    heave, angle = traits.visible / 8, VISIBLE_ANGLE / 8
    if not is_small:
        heave = max(_FINITE_SHARE * traits.clearance, 5 * traits.visible)
        angle = min(_FINITE_ANGLE, 4 * heave / traits.size)
    pose = scene.body._pose_at(rest.state)
    start = shifted(scene, pose, -heave, np.array([angle, angle]))
    drift = np.array([traits.visible, VISIBLE_ANGLE]) / 8 / _DRIFT_TIME
    free_tilts = min(round(np.trace(traits.free)), 2)
    calm = Scenario(
        scene.body,
        floating.water,
        buoyancy=scene.buoyancy,
        drag=scene.drag,
        forces=[force for force in scene.forces if force._acts_at_rest()],
        velocity=np.append(drift[0] * floating.locks.freedom[:2] + floating.locks.speeds, 0),
        angular_velocity=drift[1] * floating.locks.freedom[3:],
        free=scene.free,
        duration=_SPAN * math.ceil(growth_duration(floating.smooth(), rest, free_tilts) / _SPAN),
    )
    return Problem(calm, floating, rest, start)


def _swings(summaries: Summaries, traits: Sequence[Traits]) -> Floats:
    """As [run, quarter, motion]. They are infinite for a run that blew up, or spins wildly."""
    visible = np.array([[each.visible] * 3 + [VISIBLE_ANGLE] * 3 for each in traits])
    swings = np.stack([summaries["early_swings"], summaries["late_swings"]], axis=1)
    is_wild = summaries["rolling"] > _WILD_SPIN
    return np.where(is_wild[..., None], np.inf, swings / visible[:, None])
