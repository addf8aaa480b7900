"""Whether a boat is stable under a loop, in numbers and in a sentence."""

from __future__ import annotations

import html
import math
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, replace

import numpy as np

from .. import _checks, _measures
from .._problem import LARGEST_QUIET_TILT, Problem, prepare_bodies
from .._scenario import Scenario, check_scene
from .._solvers import FrameLoop
from . import limits
from .linear import AXES, Mode
from .model import Model, at_frame_rate, frame_rate

KNOBS = {"drag.rate": ("drag rate", "/s"), "buoyancy.damping": ("pontoon damping", " N·s/m")}


@dataclass(frozen=True, repr=False)
class Stability:
    """What `stability` finds. Printed, it says so in words.

    Attributes:
        verdict: "stable", "marginal", "unstable" or "no_equilibrium".
        growth_rate: of a small disturbance of the calm-water rest (1/s).
        modes: each motion's `growth_rate`, `frequency` and `natural_frequency`, by its name, the
            worst first.
        critical_fps: the frame rate from which on the motion does not grow: 0 if that holds down
            to 2 fps, and infinite if no rate up to 500 is safe.
        critical_delay: the shortest fixed delay at which it grows (frames); infinite if it does not
            up to 64.
        damping_range: the least and the most of `damping_name` that are stable, or None. For a
            body that nothing rights, such as a ball, they are those at which nothing grows.
        damping_name: "drag.rate" (1/s), or "buoyancy.damping" (N·s/m) where that is all there is.
        simulated: why the figures were measured by simulation; None if they are theory's.
    """

    verdict: str
    growth_rate: float = math.nan
    modes: dict[str, Mode] = field(default_factory=dict)
    critical_fps: float = math.nan
    critical_delay: float = math.nan
    damping_range: tuple[float, float] | None = None
    damping_name: str | None = None
    simulated: str | None = None
    _sentences: tuple[str, ...] = ()

    @property
    def stable(self) -> bool:
        """Whether the verdict is "stable"."""
        return self.verdict == "stable"

    def __repr__(self) -> str:
        return " ".join(self._sentences)

    def _repr_html_(self) -> str:
        first, *rest = map(html.escape, self._sentences)
        rows = "".join(
            f"<tr><th>{name}</th>{''.join(f'<td>{value:.3f}</td>' for value in astuple(mode))}</tr>"
            for name, mode in self.modes.items()
        )
        head = "<th></th><th>growth (1/s)</th><th>frequency (rad/s)</th><th>natural (rad/s)</th>"
        table = f"<table><tr>{head}</tr>{rows}</table>" if rows else ""
        return f"<p><b>{first}</b> {' '.join(rest)}</p>{table}"


def stability(scene: Scenario, loop: FrameLoop) -> Stability:
    """Linearizes the loop about the body's rest in calm water, delay line included.

    Where the force law has a kink at rest, or the timing is random, it simulates instead, and says
    so. Thrust, waves and the start play no part.
    """
    return judged(checked_problem(scene, loop), loop)


def checked_problem(scene: Scenario, loop: FrameLoop) -> Problem:
    check_scene("scene", scene)
    _checks.instance("loop", loop, FrameLoop, "a FrameLoop, such as FrameLoop(fps=30)")
    loop._replace(backend="cpu")._check_complete()
    [problem] = prepare_bodies([scene], loop.water)
    problem.floater.check_real_time()
    return problem


def judged(problem: Problem, loop: FrameLoop) -> Stability:
    if problem.equilibrium is None:
        cause = (
            "It sinks: lower the mass, or give it more volume."
            if problem.rest is None
            else "A force that is all or nothing bounces it for ever: let it grow with depth."
        )
        return Stability("no_equilibrium", _sentences=("The body has no equilibrium.", cause))
    model = Model(problem)
    rate = model.growth_rate(loop)
    found = Stability(
        str(_measures.judge(np.array(rate))["verdict"]),
        rate,
        model.modes(loop),
        limits.critical_fps(model, loop),
        limits.critical_delay(model, loop),
        limits.damping_range(model, loop, model.goal(loop)),
        model.knob,
        model.obstacle(loop),
    )
    describe = {"stable": _of_stable, "marginal": _of_marginal, "unstable": _of_unstable}
    sentences = describe[found.verdict](found, model, loop)
    if (tilt := problem.rest_tilt) > LARGEST_QUIET_TILT:
        sentences.insert(
            1,
            f"That is at its rest, tilted by {math.degrees(tilt):.0f}°; it will not stay upright.",
        )
    if found.simulated:
        sentences.append(f"This was measured by simulation, since {found.simulated}.")
    return replace(found, _sentences=tuple(sentences))


def _of_unstable(found: Stability, model: Model, loop: FrameLoop) -> list[str]:
    fps = frame_rate(loop)
    where = f"as high as {limits.HIGHEST_FPS:g} fps"
    steps = []
    if math.isfinite(found.critical_fps):
        where = f"below {found.critical_fps:.3g} fps"
        if enough := lowest_stable_fps(model, loop, found.critical_fps):
            steps.append(f"keep to {enough} fps or more")
    if (delay := longest_stable_delay(model, loop, found.critical_delay)) is not None:
        steps.append(f"cut the delay to {frames_in_words(delay)}")
    if np.any(model.linear.late_terms(loop)):
        heights = loop._replace(readback="height", remedy=None)
        if model.growth_rate(heights) < model.goal(heights):
            steps.append("read back heights, not forces")
    if found.damping_range:
        steps.append(f"set {_range_in_words(found)}")
    sentences = [
        f"Unstable{_in_mode(found.modes)} {where}: at {fps:.3g} fps a disturbance doubles every "
        f"{math.log(2) / found.growth_rate:.2g} s."
    ]
    if steps:
        listed = "; or ".join(steps)
        sentences.append(f"{listed[0].upper()}{listed[1:]}.")
    if not found.damping_range:
        sentences.append(f"No {KNOBS[model.knob][0]} cures it.")
    if not steps:
        sentences.append("advise(scene, loop) tries other changes.")
    return sentences


def _of_marginal(found: Stability, model: Model, loop: FrameLoop) -> list[str]:
    if model.is_neutral:
        step = "Nothing rights it; if something should, lower the center of mass or widen the body."
    elif found.damping_range:
        step = f"Set {_range_in_words(found)}."
    else:
        step = (
            f"No {KNOBS[model.knob][0]} makes it stable; advise(scene, loop) tries other changes."
        )
    names = [
        name
        for name in AXES
        if name in found.modes and found.modes[name].growth_rate >= -_measures.MARGINAL_RATE
    ]
    where = f" in {', '.join(names)}" if names else ""
    return [
        f"Marginal{where} at {frame_rate(loop):.3g} fps: a disturbance neither grows nor dies out.",
        step,
    ]


def _of_stable(found: Stability, model: Model, loop: FrameLoop) -> list[str]:
    edges = []
    if found.critical_fps > frame_rate(loop):
        highest = min(found.critical_fps, limits.HIGHEST_FPS)
        edges.append(f" at some frame rates up to {highest:.3g} fps, as the latency is rounded up")
    elif found.critical_fps > 0:
        modes = model.modes(at_frame_rate(loop, found.critical_fps * 0.99))
        edges.append(f"{_in_mode(modes)} below {found.critical_fps:.3g} fps")
    if math.isfinite(found.critical_delay):
        edges.append(f" from a delay of {frames_in_words(int(found.critical_delay))}")
    sentences = [
        f"Stable at {frame_rate(loop):.3g} fps: a disturbance halves every "
        f"{math.log(2) / -found.growth_rate:.2g} s."
    ]
    if edges:
        sentences.append(f"It turns unstable{', or'.join(edges)}.")
    if found.damping_range:
        sentences.append(f"Keep {_range_in_words(found)}.")
    return sentences


def lowest_stable_fps(model: Model, loop: FrameLoop, critical: float) -> int | None:
    """The first whole frame rate that is past marginal, if one is near."""
    rates = sorted({math.ceil(critical * 1.02**step) for step in range(20)})
    goal = model.goal(loop)
    return next(
        (fps for fps in rates if model.worst_growth_rate(at_frame_rate(loop, fps)) < goal), None
    )


def longest_stable_delay(model: Model, loop: FrameLoop, critical: float) -> int | None:
    shorter, goal = range(int(min(critical, loop._lag)) - 1, -1, -1)[:8], model.goal(loop)
    return next(
        (each for each in shorter if model.growth_rate(loop._replace(delay=each)) < goal), None
    )


def frames_in_words(count: int) -> str:
    return f"{count} frame{'s' * (count != 1)}"


def rounded(value: float, direction: Callable[[float], int], digits: int = 3) -> float:
    """Toward the inside of a range, so that the number as printed still works."""
    unit = 10.0 ** (math.floor(math.log10(value)) + 1 - digits)
    return float(f"{direction(value / unit) * unit:.{digits}g}")


def _in_mode(modes: dict[str, Mode]) -> str:
    return f" in {next(iter(modes))}" if modes else ""


def _range_in_words(found: Stability) -> str:
    assert found.damping_range is not None
    low, high = found.damping_range
    name, units = KNOBS[str(found.damping_name)]
    least = f"{rounded(low, math.ceil):g}" if low else "0"
    if math.isinf(high):
        return f"the {name} at {least}{units} or more"
    return f"the {name} between {least} and {rounded(high, math.floor):g}{units}"
