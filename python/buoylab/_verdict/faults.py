"""What goes wrong in a scene's own run: "diverges", "capsizes", "bounces", or "" for nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .._base import threads
from .._base.checks import Floats
from .._core import SummaryPart
from .._model.solvers import FrameLoop
from .._results.measures import MARGINAL_RATE, WORD
from .._solve.problem import Problem
from .._solve.traits import VISIBLE_ANGLE, Traits
from .references import References
from .runs import held, reference_states, run_each
from .sizes import LASTING, Sizes, largest, sizes_of

Words = NDArray[np.str_]

_SHORTEST_RUN = 10.0  # s; a shorter run cannot show that a motion lasts
_LARGER = {"heave": 1.5, "tilt": 1.5, "shake": 2.0, "spin": 2.0}  # times the reference's
_VISIBLE_RATE = 20  # 1/s, from a visible distance or angle to a visible velocity


def is_thrown(traits: Traits, gravity: float, sizes: Sizes, reference: Sizes) -> NDArray[np.bool_]:
    """Whether each run goes far higher, deeper or faster than the reference ever does."""
    room = (reference["height"] + reference["depth"]) / 2 + traits.clearance
    fall_speed = math.sqrt(2 * gravity * traits.clearance)
    return np.asarray(
        (sizes["height"] > reference["height"] + room)
        | (sizes["depth"] > reference["depth"] + room)
        | (sizes["top_speed"] > 2 * reference["top_speed"] + fall_speed)
        | (sizes["top_spin"] > 3 * reference["top_spin"] + 10 * math.sqrt(gravity / traits.size))
    )


def lasting_excess(
    traits: Traits, sizes: Sizes, reference: Sizes
) -> dict[str, NDArray[np.floating]]:
    """Each size that lasts, over the most that is allowed. Above 1 the run bounces."""
    excess = {}
    for name in LASTING:
        is_angle = name in ("tilt", "spin")
        visible = VISIBLE_ANGLE if is_angle else traits.visible
        visible *= _VISIBLE_RATE if name in ("shake", "spin") else 1
        own = sizes[name][..., -1]
        if is_angle and not traits.must_end_upright:  # One tumble is not a motion that lasts.
            own = sizes[name].min(axis=-1)
        excess[name] = own / (_LARGER[name] * reference[name].max(axis=-1) + visible)
    return excess


def faults_against(problem: Problem, sizes: Sizes, reference: Sizes) -> Words:
    """Of runs of one problem, against these sizes of its reference."""
    traits = problem.traits
    diverges = sizes["blows_up"] | is_thrown(traits, problem.scene.water.gravity, sizes, reference)
    capsizes = traits.has_upright & sizes["turns_over"] & ~reference["turns_over"]
    capsizes |= traits.must_end_upright & sizes["ends_overturned"]
    bounces = np.max(list(lasting_excess(traits, sizes, reference).values()), axis=0) > 1
    faults = np.select([diverges, capsizes, bounces], ["diverges", "capsizes", "bounces"], "")
    return faults.astype(WORD)


def loop_faults(
    problems: Sequence[Problem],
    seen: Sequence[Problem],
    loops: Sequence[FrameLoop],
    sizes: Sizes,
    growth_rate: Floats,
    references: References,
    may_extend: bool = True,
) -> Words:
    """The fault of each scene's run under each loop. The arrays are [scene, loop].

    Args:
        seen: the problems as the loops meet them, on their copy of the water.
        may_extend: whether a run that ends too early to decide is run again for longer.
    """
    faults = np.where(sizes["blows_up"], "diverges", "").astype(WORD)
    scenes = [at for at, each in enumerate(seen) if each.rest and not sizes[at]["blows_up"].all()]
    if not scenes:
        return faults
    for at, reference in zip(
        scenes, references.sizes([problems[at] for at in scenes]), strict=True
    ):
        faults[at] = faults_against(problems[at], sizes[at], reference)

    # A reference that is chaotic or on the edge of capsizing might as well have moved more.
    # That cannot excuse a loop whose small motions grow.
    rolls = np.array([each.traits.rolls for each in seen])[:, None]
    doubtful = (faults != "") & ~sizes["blows_up"] & (rolls | ~(growth_rate > MARGINAL_RATE))
    scenes = [at for at in scenes if doubtful[at].any()]
    ensembles = threads.parallel_map(references.ensemble, [problems[at] for at in scenes])
    for at, ensemble in zip(scenes, ensembles, strict=True):
        runs = doubtful[at]
        faults[at, runs] = faults_against(problems[at], sizes[at, runs], ensemble.sizes)

    for at in scenes if may_extend else ():
        duration = problems[at].scene.duration
        may_settle = (faults[at] == "bounces") & (duration < _SHORTEST_RUN)
        may_right = (faults[at] == "capsizes") & ~sizes[at]["stays_overturned"]
        may_right &= references.ensemble(problems[at]).sizes["turns_over"]
        longer = (may_settle, _SHORTEST_RUN), (may_right, max(2 * duration, _SHORTEST_RUN))
        for undecided, seconds in longer:
            if runs := np.flatnonzero(doubtful[at] & undecided).tolist():
                lasts = _goes_on(
                    problems[at], seen[at], [loops[run] for run in runs], seconds, references
                )
                faults[at, np.array(runs)[~lasts]] = ""
    return faults


def _goes_on(
    problem: Problem,
    seen: Problem,
    loops: Sequence[FrameLoop],
    duration: float,
    references: References,
) -> NDArray[np.bool_]:
    """Whether each loop still has a fault when the scene is run for this duration (s)."""
    problem, seen = (
        replace(each, scene=each.scene._replace(duration=duration)) for each in (problem, seen)
    )
    sizes = run_each([seen] * len(loops), loops, SummaryPart.MOTION)[None]
    rates = np.zeros(sizes.shape)
    faults = loop_faults([problem], [seen], loops, sizes, rates, references, may_extend=False)
    return np.asarray(faults[0] != "")


def log_fault(problem: Problem, times: Floats, states: Floats, references: References) -> str:
    """The fault of a logged run, which may cover only a part of the scene."""
    states = states.copy()
    states[7:] = 0  # A log's velocities may be differences of rounded poses, so they do not count.
    sizes = sizes_of(times, states, [problem.traits])
    if sizes["blows_up"][0]:
        return "diverges"
    same_times = np.union1d(0, times)
    reference_run = reference_states(problem, same_times)[..., len(same_times) - len(times) :]
    reference = sizes_of(times, reference_run, [problem.traits])
    if not faults_against(problem, sizes, reference[0])[0]:
        return ""
    nearby = largest(np.append(reference, references.ensemble(problem).sizes))
    return str(faults_against(problem, sizes, nearby)[0])


def own_fault(problem: Problem, times: Floats, states: Floats) -> str:
    """The fault of a reference, which has nothing to be compared with but itself."""
    sizes = sizes_of(times, held(states), [problem.traits])
    return str(faults_against(problem, sizes, sizes[0])[0])
