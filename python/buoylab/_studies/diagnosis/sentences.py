"""Says in words what went wrong in a run, and whose fault it is."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from ..._base.labels import length
from ..._geometry.motions import MOTIONS
from ..._model.scenario import Scenario
from ..._results import measures
from ..._results.measures import Attitude
from ..._solve.problem import MAX_QUIET_TILT
from ..._solve.traits import VISIBLE_ANGLE
from ..._verdict.faults import lasting_excess
from ...forces import LinearDrag
from ..theory import limits
from ..theory.linear import Mode
from ..theory.model import frame_rate
from .outcome import Outcome

DAMPINGS = {"drag.rate": ("drag rate", "/s"), "buoyancy.damping": ("pontoon damping", " N·s/m")}

_PARTED = 0.25  # of the reference's motion; an error this large means that the paths have parted


def is_added(scene: Scenario, damping_path: str | None) -> bool:
    """Whether that damping is a drag that the scene lacks, which could be taken for its own."""
    has_other = any(not isinstance(law, LinearDrag) for law in scene.drag)
    has_own = any(isinstance(law, LinearDrag) for law in scene.drag)
    return damping_path == "drag.rate" and has_other and not has_own


def frames_in_words(count: int) -> str:
    return f"{count} frame{'s' * (count != 1)}"


class SmallMotions(NamedTuple):
    """What `Stability` holds of small motions. A verdict from the scene's own run needs none."""

    growth_rate: float = math.nan
    modes: Mapping[str, Mode] = MappingProxyType({})
    critical_fps: float = math.nan


def finding(outcome: Outcome, small: SmallMotions) -> list[str]:
    """The verdict with its cause, and then the blame where that is not the loop's."""
    verdict, at = outcome.verdict, f"at {frame_rate(outcome.loop):.3g} fps"
    if outcome.sinks_at_its_tick:
        return [f"It sinks {at}, where its reference floats."]
    if verdict == "no_equilibrium":
        return ["The body has no equilibrium.", "It sinks: lower the mass, or give it more volume."]
    if outcome.seen.traits.lies_on_its_side:
        return [
            "Its mesh lies on its side or stands on end, so its up axis is wrong.",
            'Give the axis that points up in its file, as in up="y" or --up y.',
        ]
    if verdict == "capsizes" and outcome.seen.traits.rests_overturned:
        return [
            f"It capsizes: it comes to rest tilted by {math.degrees(outcome.seen.rest_tilt):.0f}°, "
            "even in calm water.",
            "So does its reference: the body or the force law is at fault, not the loop. Lower the "
            "center of mass, or widen what floats it; if it has no upright, set upright to false.",
        ]
    if verdict == "bounces" and outcome.seen.equilibrium is None:
        return _of_jump(outcome, at)
    causes = {
        "unstable": lambda: _of_unstable(outcome, small, at),
        "diverges": lambda: f"It diverges {at}: {_divergence(outcome)}.",
        "capsizes": lambda: f"It capsizes {at}: {_capsize(outcome)}.",
        "bounces": lambda: f"It bounces {at}: {_bounce(outcome)}.",
        "marginal": lambda: _of_marginal(outcome, small.modes, at),
        "stable": lambda: f"Stable {at}: {_decay(outcome, small.growth_rate)}.",
    }
    sentences = [causes[verdict]()]
    if (tilt := outcome.seen.rest_tilt) > MAX_QUIET_TILT and outcome.seen.traits.has_upright:
        sentences.append(
            f"It does not float upright: it rests tilted by {math.degrees(tilt):.0f}°."
        )
    if verdict == "stable":
        return sentences
    if outcome.reference_verdict == "marginal" != verdict:
        sentences.append("Its reference is only marginal: it has too little damping to spare any.")
    elif outcome.reference_verdict != "stable":
        same = outcome.reference_verdict == verdict
        does = "So does" if verdict.endswith("s") else "So is"
        start = f"{does} its reference" if same else "Its reference goes wrong too"
        sentences.append(f"{start}: the force law or the start is at fault, not the loop.")
    elif outcome.is_fault_of_copy:
        sentences.append(
            "The loop's copy of the water is at fault: on the scene's own water it is stable. "
            "water_difference shows where the two differ."
        )
    elif verdict in measures.RUN_FAULTS and outcome.growth_rate < 0:
        sentences.append("It is stable at rest, but not in this scene's waves and start.")
    return sentences


def sensitivity(outcome: Outcome) -> list[str]:
    """A sentence on a chaotic reference, if the loop's path has parted from such a one."""
    if outcome.verdict in ("no_equilibrium", "unstable") or outcome.sizes["blows_up"][0]:
        return []
    traits, errors = outcome.problem.traits, outcome.errors
    heave, tilt = (outcome.reference_sizes[name].max() for name in ("heave", "tilt"))
    has_parted = errors["heave_error"] > _PARTED * heave + traits.visible or (
        errors["tilt_error"] > _PARTED * tilt + 10 * VISIBLE_ANGLE and not traits.rolls
    )
    if not has_parted or not outcome.references.ensemble(outcome.problem).is_sensitive:
        return []
    return [
        "The reference itself is chaotic or on the edge of capsizing, so the sizes of the two "
        "motions were compared, and not their paths."
    ]


def _lasting(outcome: Outcome) -> str:
    """The size of what a release leaves, from peak to peak."""
    swing = outcome.judgement.swing[0, 0]
    distance, angle = swing[:3].max(), swing[3:].max()
    if distance >= angle:
        return length(distance * outcome.seen.traits.visible)
    return f"{math.degrees(angle * VISIBLE_ANGLE):.2g}°"


def _of_jump(outcome: Outcome, at: str) -> list[str]:
    swing = outcome.judgement.swing[0, 0]
    if np.isfinite(swing).all() and swing.max() > 1:
        cause = f"released in calm water, it keeps up a chatter of {_lasting(outcome)}"
    else:
        cause = _bounce(outcome)
    return [
        f"It bounces {at}: {cause}.",
        "The lift jumps at the waterline, so the body can never be still: the force law is at "
        "fault. Ramp the lift in with depth.",
    ]


def _of_unstable(outcome: Outcome, small: SmallMotions, at: str) -> str:
    where = f"as high as {limits.HIGHEST_FPS:g} fps"
    if math.isfinite(small.critical_fps):
        where = f"below {small.critical_fps:.3g} fps"
    mode = f" in {next(iter(small.modes))}" if small.modes else ""
    rate = small.growth_rate if small.growth_rate > measures.MARGINAL_RATE else outcome.growth_rate
    return f"Unstable{mode} {where}: {at} a disturbance doubles every {math.log(2) / rate:.2g} s."


def _of_marginal(outcome: Outcome, modes: Mapping[str, Mode], at: str) -> str:
    names = [
        name
        for name in MOTIONS
        if name in modes
        and modes[name].growth_rate >= -measures.MARGINAL_RATE
        and modes[name].frequency >= measures.MARGINAL_RATE
    ]
    where = f" in {', '.join(names)}" if names else ""
    return (
        f"Marginal{where} {at}: released in calm water, it keeps swinging by {_lasting(outcome)}."
    )


def _decay(outcome: Outcome, rate: float) -> str:
    if outcome.growth_rate < -measures.MARGINAL_RATE:
        rate = rate if rate < 0 else outcome.growth_rate
        return f"a disturbance halves every {math.log(2) / -rate:.2g} s"
    if outcome.judgement.swing.max() <= 1:
        return "released in calm water, it settles until no swing can be seen"
    return f"released in calm water, it swings less and less, down to {_lasting(outcome)}"


def _divergence(outcome: Outcome) -> str:
    own, true = outcome.sizes[0], outcome.reference_sizes[0]
    if own["blows_up"]:
        return f"the run blows up after {outcome.times[np.isnan(outcome.records[2, 0])][0]:.2g} s"
    level, clearance = outcome.scene.water.level, outcome.problem.traits.clearance
    if own["height"] > true["height"] + clearance:
        heights = (f"{each['height'] - level:.3g} m" for each in (own, true))
        return "it is thrown to a height of {}, and its reference reaches {}".format(*heights)
    if own["depth"] > true["depth"] + clearance:
        depths = (f"{each['depth'] + level:.3g} m" for each in (own, true))
        return "it plunges to a depth of {}, and its reference to {}".format(*depths)
    name, units = "top_spin", "rad/s"
    if own["top_speed"] > 2 * true["top_speed"]:
        name, units = "top_speed", "m/s"
    return f"it reaches {own[name]:.3g} {units}, and its reference {true[name]:.3g}"


def _capsize(outcome: Outcome) -> str:
    tilts = Attitude.of(outcome.records[2, 0], outcome.records[3:7, 0]).up
    is_over = outcome.seen.traits.top @ tilts < 0
    words = f"it turns over after {outcome.times[is_over.argmax()]:.2g} s"
    if outcome.reference_sizes["turns_over"][0]:
        return f"{words}, and {'ends overturned' if is_over[-1] else 'keeps turning over'}"
    return f"{words}, and its reference stays upright"


def _bounce(outcome: Outcome) -> str:
    own, true = outcome.sizes[0], outcome.reference_sizes[0]
    excess = lasting_excess(outcome.problem.traits, outcome.sizes, outcome.reference_sizes)
    name = next((name for name in excess if excess[name] > 1), "heave")
    verb, show = {
        "heave": ("heaves by", length),
        "tilt": ("rocks by", lambda angle: f"{math.degrees(angle):.2g}°"),
        "shake": ("shakes at", lambda speed: f"{speed:.2g} m/s"),
        "spin": ("rocks at", lambda rate: f"{rate:.2g} rad/s"),
    }[name]
    return (
        f"at the end it still {verb} {show(own[name][-1])} (RMS), against "
        f"{show(true[name].max())} in its reference"
    )
