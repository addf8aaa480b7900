"""Whether a boat is stable under a loop, in numbers and in words."""

from __future__ import annotations

import html
import math
from dataclasses import astuple, dataclass, field, replace

import numpy as np

from ..._base import threads as _threads
from ..._base.progress import map_with_bar
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from ..theory import limits
from ..theory.linear import Mode
from ..theory.model import StabilityModel, frame_rate
from . import ranges
from .outcome import Outcome
from .sentences import DAMPINGS, SmallMotions, finding, frames_in_words, is_added, sensitivity
from .sleep import sleep_remarks
from .symptoms import symptoms_of


@dataclass(frozen=True, repr=False)
class Stability:
    """What `stability` finds. Printed, it says so in words.

    Attributes:
        verdict: "stable", or the first that holds of "no_equilibrium", "unstable", "diverges",
            "capsizes", "bounces" and "marginal".
        growth_rate: of a small disturbance of the calm-water rest (1/s); NaN if there is no rest,
            as where the lift jumps.
        modes: each small motion's `growth_rate`, `frequency` and `natural_frequency`, by its name,
            the worst first.
        critical_fps: the frame rate from which on small motions do not grow: 0 if that holds down
            to 2 fps, and infinite if no rate up to 500 is safe.
        critical_delay: the shortest fixed delay at which they grow (frames); infinite if they do
            not up to 64.
        damping_range: the least and the most of `damping_name` at which this scene was run and is
            stable, or None.
        damping_name: "drag.rate" (1/s), or "buoyancy.damping" (N·s/m) where that is all there is.
        simulated: why the figures of small motions were measured; None if they are theory's.
        lowest_fps: the lowest whole frame rate from which on this scene was run and is stable, or
            None. The search ends at 10 fps.
        longest_delay: likewise the longest delay (frames), up to 8 more than the loop's.
        remarks: on what a player would notice apart from the verdict: a somersault, a leap, a
            shudder, a course that strays, a term that depends on the frame rate, or a motion so
            slow that the engine may put the body to sleep.
    """

    verdict: str
    growth_rate: float = math.nan
    modes: dict[str, Mode] = field(default_factory=dict)
    critical_fps: float = math.nan
    critical_delay: float = math.nan
    damping_range: tuple[float, float] | None = None
    damping_name: str | None = None
    simulated: str | None = None
    lowest_fps: int | None = None
    longest_delay: int | None = None
    remarks: tuple[str, ...] = ()
    _sentences: tuple[str, ...] = ()
    _beats: tuple[float, ...] = ()  # as from `ranges.failing_beats`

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


def stability(
    scene: Scenario, loop: FrameLoop, *, progress: bool = True, threads: int | None = None
) -> Stability:
    """The verdict, its cause, and the frame rates, delays and dampings at which it is stable.

    Small motions come from the loop linearized about the body's rest in calm water, delay line
    included. Where the force law has a kink at rest, or the timing is random, they are simulated
    instead. The verdict and every range also come from runs in the scene's own waves and start.

    Every delay is run. Frame rates and dampings are run at the ends of their range, closely inside
    each edge, and at wider steps between. A light body that is dropped hard can pass or fail by the
    frame in which it meets the water, so there a value between those may still fail. A latency in
    seconds is rounded up to whole frames, so some rates below `critical_fps` may be stable too.

    Args:
        progress: in Jupyter or a terminal, show a bar once this has taken a second.
        threads: at most; by default one for each core.
    """
    with _threads.limited_to(threads):
        return stability_of(Outcome.of(scene, loop), progress)


def stability_of(outcome: Outcome, progress: bool) -> Stability:
    found, steps = Stability(outcome.verdict), []
    if outcome.seen.equilibrium is not None:
        model = StabilityModel(outcome.seen)
        if outcome.seen.traits.rests_overturned or outcome.is_fault_of_copy:
            found = _with_small_motions(found, model, outcome.loop)
        else:
            found = _with_ranges(found, model, outcome, progress)
            steps = _limits(found, outcome) if found.stable else _cures(found, model, outcome)
    elif outcome.sinks_at_its_tick:
        fps = ranges.lowest_fps(outcome, 0, ranges.failing_beats(outcome))
        if fps is not None:
            found, steps = replace(found, lowest_fps=fps), [f"Or keep to {fps} fps or more."]
    symptoms = list(symptoms_of(outcome))
    remarks = (*(each.sentence for each in symptoms), *sleep_remarks(outcome))
    if steps and any(each.terms for each in symptoms):  # The ranges were run with those terms.
        steps[0] = f"With the script as it is, {steps[0][0].lower()}{steps[0][1:]}"
    sentences = finding(outcome, SmallMotions(found.growth_rate, found.modes, found.critical_fps))
    sentences += [*remarks, *sensitivity(outcome), *steps]
    if found.simulated:
        sentences.append(f"Small motions were measured by simulation, since {found.simulated}.")
    return replace(found, remarks=remarks, _sentences=tuple(sentences))


def _with_small_motions(found: Stability, model: StabilityModel, loop: FrameLoop) -> Stability:
    return replace(
        found,
        growth_rate=model.growth_rate(loop),
        modes=model.modes(loop),
        critical_fps=limits.critical_fps(model, loop),
        critical_delay=limits.critical_delay(model, loop),
        damping_name=model.damping_path,
        simulated=model.why_nonlinear(loop),
    )


def _with_ranges(
    found: Stability, model: StabilityModel, outcome: Outcome, progress: bool
) -> Stability:
    """Adds the small motions and the stable ranges.

    The damping's range takes longest, since it solves references, so it has its own thread.
    """
    threads = _threads.allowed()

    def with_damping() -> Stability:
        with _threads.limited_to(threads):
            return replace(found, damping_range=ranges.damping_range(outcome, model))

    def with_others() -> Stability:
        small = _with_small_motions(found, model, outcome.loop)
        fps, delay = small.critical_fps, small.critical_delay
        if outcome.seen.traits.rolls:  # What grows in it may be only a rocking on its facets.
            fps, delay = 0, math.inf
        beats = ranges.failing_beats(outcome)
        lowest = ranges.lowest_fps(outcome, fps, beats)
        longest = ranges.longest_delay(outcome, delay)
        return replace(small, lowest_fps=lowest, longest_delay=longest, _beats=tuple(beats))

    searches = [with_damping, with_others]
    damped, others = map_with_bar(lambda search: search(), searches, progress, "searches")
    return replace(others, damping_range=damped.damping_range)


def _limits(found: Stability, outcome: Outcome) -> list[str]:
    sentences, edges = [], []
    if found.lowest_fps is not None and found.lowest_fps < frame_rate(outcome.loop):
        edges.append(f"down to {found.lowest_fps} fps")
    if found.longest_delay is not None:
        edges.append(f"up to a delay of {frames_in_words(found.longest_delay)}")
    if edges:
        sentences.append(f"In this scene it stays stable {', or '.join(edges)}.")
    if found._beats and found.lowest_fps is None:
        own = frame_rate(outcome.loop)
        nearest = sorted(found._beats, key=lambda fps: (fps % 1 > 0, abs(fps - own)))[:2]
        sentences.append(
            f"It is not stable at {' or '.join(f'{fps:g}' for fps in sorted(nearest))} fps, where "
            "some steps take the forces of more frames than others."
        )
    if found.critical_fps > frame_rate(outcome.loop) and not outcome.seen.traits.rolls:
        highest = min(found.critical_fps, limits.HIGHEST_FPS)
        sentences.append(f"Small motions grow at some frame rates up to {highest:.3g} fps.")
    if found.damping_range:
        words = _range_in_words(found, outcome)
        sentences.append(
            f"It can take {words}."
            if is_added(outcome.scene, found.damping_name)
            else f"Keep {words}."
        )
    return sentences


def _cures(found: Stability, model: StabilityModel, outcome: Outcome) -> list[str]:
    steps = []
    if found.lowest_fps is not None:
        steps.append(f"keep to {found.lowest_fps} fps or more")
    if found.longest_delay is not None:
        steps.append(f"cut the delay to {frames_in_words(found.longest_delay)}")
    if np.any(model.linear.late_terms(outcome.loop)):
        heights = outcome.loop._replace(readback="height", remedy=None)
        if outcome.changed(outcome.scene, heights).verdict == "stable":
            steps.append("read back heights, not forces")
    if found.damping_range:
        verb = "add" if is_added(outcome.scene, found.damping_name) else "set"
        steps.append(f"{verb} {_range_in_words(found, outcome)}")
    listed = "; or ".join(steps)
    sentences = [f"{listed[0].upper()}{listed[1:]}."] if steps else []
    if not found.damping_range:
        sentences.append(f"No {DAMPINGS[model.damping_path][0]} cures it.")
    if not steps:
        sentences.append("advise(scene, loop) tries other changes.")
    return sentences


def _range_in_words(found: Stability, outcome: Outcome) -> str:
    assert found.damping_range is not None
    name, units = DAMPINGS[str(found.damping_name)]
    low, high = found.damping_range
    if is_added(outcome.scene, found.damping_name):
        return f"a linear drag of {low:g} to {high:g}{units} beside its own damping"
    return f"the {name} between {low:g} and {high:g}{units}"
