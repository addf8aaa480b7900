"""The changes that `advise` tries. Each cure is a list of them, the smallest first."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._base.labels import length
from ..._model.scenario import Scenario
from ..._model.solvers import MAX_SUBSTEPS, REMEDIES, FrameLoop
from ...forces import Custom, Pontoons
from ..theory import limits
from ..theory.model import StabilityModel, at_frame_rate
from . import ticks
from .outcome import Outcome
from .ranges import dampings_within, rounded
from .sentences import DAMPINGS, frames_in_words, is_added
from .stability import Stability

_READBACK_WORDS = {
    "none": "compute the water on the CPU",
    "height": "read back heights",
    "buoyancy": "read back buoyancy alone, and compute drag on the CPU",
}
# This many of those are less late than each readback.
_LESS_LATE = {"none": 0, "height": 1, "texture": 1, "buoyancy": 2, "force": 3}
_SUBSTEPS = (2, 3, 4, 6, 8, 12, 16)  # factors on the loop's own substeps
_FASTER = (1, 1.1, 1.25, 1.5)  # times the lowest stable frame rate
_SAFE_RATE = -0.1  # 1/s: a new damping should leave this margin, where it can
_DAMPING_STRIDE = 1.3
_LOWERINGS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5)  # of the body's height
_WIDENINGS = (1.25, 1.5, 2, 2.5, 3, 4, 6)
_RAMPS = (0.05, 0.1, 0.2, 0.5, 1.0)  # m


class Change(NamedTuple):
    description: str
    scene: Scenario
    loop: FrameLoop


Cure = list[Change]


def without_terms(terms: Sequence[ticks.Term], outcome: Outcome) -> Change:
    words = ", and ".join(term.cure for term in terms)
    return Change(words, *ticks.without(terms, outcome.scene, outcome.loop))


def of_loop(outcome: Outcome, found: Stability) -> Iterator[Cure]:
    scene, loop = outcome.scene, outcome.loop
    for words, changed in _loop_settings(loop):
        yield [Change(words, scene, changed)]
    for term in ticks.terms_of(scene, loop):
        yield [without_terms([term], outcome)]
    counts = sorted({min(loop.substeps * factor, MAX_SUBSTEPS) for factor in _SUBSTEPS})
    yield [Change(f"take {n} substeps", scene, loop._replace(substeps=n)) for n in counts]
    if not found.stable and (delay := found.longest_delay) is not None:
        words = f"cut the delay to {frames_in_words(delay)}"
        yield [Change(words, scene, loop._replace(delay=delay))]
    if not found.stable and (fps := found.lowest_fps) is not None:
        rates = [math.ceil(fps * factor) for factor in _FASTER]
        yield [Change(f"run at {each} fps", scene, at_frame_rate(loop, each)) for each in rates]


def _loop_settings(loop: FrameLoop) -> Iterator[tuple[str, FrameLoop]]:
    for remedy in REMEDIES:
        cured = loop._replace(remedy=remedy)
        if cured._remedy not in (None, loop.remedy):
            yield f'use the remedy "{remedy}"', cured
    for readback in list(_READBACK_WORDS)[: _LESS_LATE[loop.readback]]:
        changed = loop._replace(readback=readback, remedy=None)
        if readback == "none":
            changed = changed._replace(delay=None, request_every=1)
        yield _READBACK_WORDS[readback], changed
        if readback == "height":
            yield 'read back heights, with "lookahead"', changed._replace(remedy="lookahead")
    if loop.state_delay:
        where = ", as in _integrate_forces" if loop.physics == "godot3_bullet" else ""
        yield f"read the body's present state{where}", loop._replace(state_delay=0)
    if loop.water is not None:
        yield "float it on the scene's own water", loop._replace(water=None)
    if loop.hold_force:
        yield "recompute the force in each step", loop._replace(hold_force=False)
    if loop.integrator == "explicit":
        yield "use semi-implicit Euler", loop._replace(integrator="semi_implicit")
    if loop.added_mass == "lagged":
        yield "make the added mass implicit", loop._replace(added_mass="implicit")


def of_damping(
    model: StabilityModel, scene: Scenario, loop: FrameLoop, prefix: str = ""
) -> Iterator[Cure]:
    """The cures that raise or lower the damping, within the range where small motions die out."""
    window = None if model.is_neutral else limits.damping_range(model, loop, _SAFE_RATE)
    window = window or limits.damping_range(model, loop, model.goal(loop))
    if window is None:
        return
    ends = dampings_within(model, window, 2)
    count = math.ceil(math.log(ends[-1] / ends[0], _DAMPING_STRIDE)) + 1 if ends else 0
    settings = dampings_within(model, window, max(count, 3))
    name, units = DAMPINGS[model.damping_path]
    action = "add a linear drag of" if is_added(scene, model.damping_path) else f"set the {name} to"
    for side in (
        [each for each in settings if each > model.setting],
        [each for each in settings[::-1] if each < model.setting],
    ):
        words = [f"{prefix}{action} {each:g}{units}" for each in side]
        scenes = [model.with_damping(scene, each) for each in side]
        if side:
            yield [Change(*pair, loop) for pair in zip(words, scenes, strict=True)]


def of_scene(outcome: Outcome) -> Iterator[Cure]:
    """The cures that change the start, the force law or the body."""
    scene, loop = outcome.scene, outcome.loop
    if scene.start is not None:
        yield [Change("start at the waterline", scene._replace(start=outcome.waterline), loop)]
    if outcome.seen.equilibrium is None:
        ramps = {f"ramp the lift in over {length(depth)} of depth": depth for depth in _RAMPS}
        if not isinstance(scene.buoyancy, Custom):
            ramps = {"ramp the lift in with the submerged volume": 0}
        yield [
            Change(words, scene._replace(buoyancy=scene.buoyancy._ramped(depth)), loop)
            for words, depth in ramps.items()
        ]
    traits = outcome.seen.traits
    if (outcome.sizes["turns_over"][0] or traits.rests_overturned) and not traits.lies_on_its_side:
        yield list(_lowered(scene, loop))
        if widened := list(_widened(scene, loop)):
            yield widened


def _lowered(scene: Scenario, loop: FrameLoop) -> Iterator[Change]:
    body = scene.body
    for share in _LOWERINGS:
        drop = rounded(share * float(np.ptp(body.shape.bounds[:, 2])), digits=2)
        lowered = body._replace(center_of_mass=body.center_of_mass - np.array([0, 0, drop]))
        yield Change(
            f"lower the center of mass by {length(drop)}", scene._replace(body=lowered), loop
        )


def _widened(scene: Scenario, loop: FrameLoop) -> Iterator[Change]:
    """Spreads the floats along x or y, whichever is the narrower."""
    law = scene.buoyancy
    if (points := law._points()) is None:
        return
    noun = "pontoons" if isinstance(law, Pontoons) else "points"
    axis = int(np.ptp(points[:, 1]) <= np.ptp(points[:, 0]))
    middle = scene.body.center_of_mass[axis]
    for factor in _WIDENINGS if np.ptp(points[:, axis]) else ():
        spread = points.copy()
        spread[:, axis] = middle + factor * (points[:, axis] - middle)
        words = f"set the {noun} {factor:g} times as wide apart, along {'xy'[axis]}"
        yield Change(words, scene._replace(buoyancy=law._with_points(spread)), loop)
