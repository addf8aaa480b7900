"""`identify`, and the same question as `compare` and the regression gate ask it."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._base import checks
from ..._base import threads as _threads
from ..._base.progress import counting
from ..._model.physics import PHYSICS
from ..._model.scenario import Scenario, check_scene
from ..._model.solvers import FrameLoop
from ..._model.timing import Latency
from ..._solve.problem import Problem, prepare
from ..logs.recorded import settings_of
from . import sentences
from .climbing import is_gross
from .conclusion import conclude, is_chaotic, longest_replays
from .corrections import clock_of, corrections_of, is_large
from .fitting import Fit, Linear
from .hypotheses import Space, timing_of
from .parameters import CLOCK, Variants
from .prediction import Trial
from .replay import Replay
from .residuals import residuals_of, where_it_shows
from .result import Candidate, Identification
from .rivals import ranked
from .rows import FEWEST_ROWS, Rows, rows_of
from .search import STAGES, search, sharpest

if TYPE_CHECKING:
    import xarray as xr

_DELAYS = range(1, 9)
_FURTHER, _MAX_DELAY = 6, 32  # frames, by which and to which those are widened
_ENGINES_OWN = {"unity": ("physx",), "godot": ("godot", "godot3_bullet")}
_SHORTEST = 1.5  # s of a log that are worth explaining by themselves
_MARGIN = 0.3  # s before a residual shows, in which it may have begun


def identify(
    log: xr.Dataset,
    scene: Scenario,
    *,
    fps: float | Iterable[float] | None = None,
    delay: int | Iterable[int] = _DELAYS,
    loop: FrameLoop | None = None,
    tolerance: float | None = None,
    progress: bool = True,
    threads: int | None = None,
) -> Identification:
    """The frame loop that explains a log, and what the game's scene has otherwise than this one.

    Each row is predicted from the rows before it, so the log may begin anywhere, and the scene's
    start does not matter. At a delay of 0 all readbacks are one loop, which is reported as "none".

    It tries each readback and delay with:
    - the log's own rate and 2 to 6 times that, up to 240; 30, 50 and 60 fps; and uneven rows as the
      game's own frames;
    - frames over a fixed step, at a half, a third and a quarter of its rate, 30 and 60 fps, with
      and without held forces;
    - each `physics`, a `state_delay` (under which rows may show the present state or the script's),
      and up to 16 substeps;
    - each remedy, a wave clock that is a step ahead or behind, other `iterations`, and a request
      every second, third or fourth frame.

    A delay is constant unless `delay` lists a `Latency`. Listed delays are not widened, and the
    result says if the best is at their end. Where neither `loop` nor the log names the engine, one
    that needs no correction comes first.

    A value is corrected only if the log puts it four standard deviations from the scene's. The
    `corrections` are:
    - "mass", "center_of_mass" and "inertia". An inertia that was left to the shape follows the
      mass.
    - "density", in place of "mass" where the log's header confirms the mass and the lift depends on
      the density.
    - "drag", "linear_damping" and "angular_damping". Damping is found even if the scene has none.
    - A law's drag terms that are not 0, such as "buoyancy.drag_up" or "pontoon_drag.linear".
    - "thrust" and "steering": a `Thrust`'s largest force and angle, unless that is 0. Several are
      "thrust.0" and so on.
    - "gravity", "water_level", "wave_height" and "wave_speed", of calm water or a sum of waves; and
      "wave_axes", for a sum that is mirrored or turned by right angles.
    - "wave_clock": how far any water's clock is ahead of the log's, up to 10 s. The result's scene
      has it in the phases of a sum of waves. For another water, lower `start_time` by that much.

    Args:
        log: from `read_log`. The scene's duration of it is used, from its first row on.
        scene: what the engine was simulating, as well as you know it.
        fps: the frame rates to try. By default the log's own, and those that games use with it.
        delay: the delays to try with each readback (frames). By default 1 to 8, and up to 32 if
            the best is at the end of those.
        loop: the one that you believe the game runs. The candidates start from its settings, such
            as `iterations`. If it has a readback, the result says how the game's timing differs.
        tolerance: the largest residual that fits, beyond the log's noise (m). By default 1% of
            the RMS motion, and then a value of the scene that is 3% off does not fit either.
        progress: in Jupyter or a terminal, show a bar once this has taken a second.
        threads: at most; by default one for each core.
    """
    check_scene("scene", scene)
    if loop is not None:
        checks.instance("loop", loop, FrameLoop, "a FrameLoop, such as FrameLoop(iterations=3)")
    is_said = loop is not None and loop.readback != "none" and loop.delay is not None
    with _threads.limited_to(threads):
        inquiry = Inquiry(log, prepare([scene])[0], loop, is_said, fps, delay, tolerance)
        return inquiry.identify(progress)


class Match(NamedTuple):
    """How well the loop that was said, on the scene as it was given, follows the log."""

    replay: Replay
    is_exact: bool  # to within the log's noise
    times: Sequence[float]  # s, of the replay's rows


class _Attempt(NamedTuple):
    result: Identification
    onset: float  # s, from which its residual shows
    frames_late: float  # the age of its readback, with any clock that is behind
    is_at_edge: bool  # of the delays that were tried
    is_near: bool  # whether it predicts single steps well


class Inquiry:
    """One log and one scene, made ready for the search. The arguments are those of `identify`.

    Args:
        is_said: whether the user says that the game runs this very loop.
    """

    def __init__(
        self,
        log: xr.Dataset,
        problem: Problem,
        loop: FrameLoop | None = None,
        is_said: bool = False,
        fps: Any = None,
        delay: Any = _DELAYS,
        tolerance: float | None = None,
    ) -> None:
        base, logged = loop or FrameLoop(), settings_of(log) if hasattr(log, "attrs") else {}
        if base.physics is None and not is_said and logged.get("physics") in PHYSICS:
            base = base._replace(physics=logged["physics"])
        self._tolerance = None if tolerance is None else checks.positive("tolerance", tolerance)
        self._said = base if is_said else None
        self._variants = Variants(problem, base.water, logged.get("mass"))
        is_calm = self._variants.is_calm
        self._rows, times, self.sleeps = rows_of(log, problem.scene, is_calm)
        self._engine = log.attrs.get("engine") or None
        physics = _ENGINES_OWN.get(self._engine or "", ())
        rates = None if fps is None else [FrameLoop(fps=each).fps for each in _listed("fps", fps)]
        self._may_widen = delay is _DELAYS
        delays: list[int | Latency] = [
            FrameLoop(delay=each).delay or 0 for each in _listed("delay", delay)
        ]
        if is_said and delay is _DELAYS and base.delay not in (None, *delays):
            delays.append(base.delay or 0)
        self._rates, self._delays = rates, delays
        self._space_of = partial(Space, times, base, is_said, physics=physics, is_calm=is_calm)
        self._space = self._space_of(rates, delays)

    @property
    def slept_in_waves(self) -> bool:
        return bool(self.sleeps) and not self._variants.is_calm

    @cached_property
    def _as_said(self) -> tuple[Fit, float]:
        trials = [Trial(each, {}) for each in self._space.as_said()]
        fits = [sharpest(self._rows, each, self._space, self._variants) for each in trials]
        return min(fits, key=lambda each: each[0].cost)

    def ties_with_said(self) -> list[FrameLoop]:
        """The other timings that follow the log as well as the said loop, on the given scene."""
        fit = self._as_said[0]
        rivals = ranked(Linear(fit, []), self._space.retimed(fit.hypothesis))
        loops = {timing_of(fit.hypothesis.loop): fit.hypothesis.loop}
        for loop in (each.trial.hypothesis.loop for each in rivals if each.is_tie):
            loops.setdefault(timing_of(loop), loop)
        return list(loops.values())[1:]

    def match(self) -> Match:
        fit, rate = self._as_said
        [replay] = longest_replays(fit, [fit.trial], rate, self._tolerance)
        return Match(replay, fit.is_noise and fit.is_sharp, self._rows.times.tolist())

    def identify(self, progress: bool = False) -> Identification:
        with counting(STAGES, progress, "stages") as count:
            whole, onset, *_ = self._widened(count)
        if whole.loop is None and self._rows.blows_up_after(2 * _SHORTEST):
            onset = max(onset, self._rows.times[0] + 2 * _SHORTEST)
        is_before = self._rows.times < onset - _MARGIN
        if (
            whole.loop
            or onset < self._rows.times[0] + _SHORTEST
            or is_before.sum() < 3 * FEWEST_ROWS
        ):
            return whole
        early = self._on(self._rows[is_before], self._rates, self._delays).result
        if early.loop is None or early.scene is None:
            return whole
        if is_chaotic(early.scene, early.loop, self._variants):
            words = (
                f"That loop goes wrong, and from {onset:.1f} s the log is too violent to follow."
            )
            return replace(early, _text=f"{early} {words}")
        return replace(whole, _text=f"{whole}\nBefore {onset:.1f} s it is explained. {early}")

    def _widened(self, count: Callable[[], None]) -> _Attempt:
        """Searches again with more delays or frame rates, if the answer may lie beyond them."""
        rows, delays = self._rows, self._delays
        best = self._on(rows, self._rates, delays, count)
        while best.is_at_edge:
            if not self._may_widen or _longest(delays) >= _MAX_DELAY:
                if not (best.result.decisive and len(delays) == 1):
                    text = f"{best.result} {sentences.at_the_edge(_longest(delays))}"
                    best = best._replace(result=replace(best.result, _text=text))
                break
            most = min(max(math.ceil(best.frames_late), _longest(delays)) + _FURTHER, _MAX_DELAY)
            more = list(dict.fromkeys([*range(1, most + 1), *delays]))
            wider = self._on(rows, self._rates, more)
            # A delay can soak up a part of any gross error, and would grow without end.
            if not wider.result.loop and (best.result.loop or not wider.is_near):
                break
            best, delays = wider, more
        # Coarse digits hide from single steps that the log skips some, but a replay shows it.
        if (
            best.result.loop is None
            and best.is_near
            and len(rates := self._space.faster_rates()) > 1
        ):
            faster = self._on(rows, rates, delays)
            return faster if faster.result.loop else best
        return best

    def _on(
        self,
        rows: Rows,
        rates: Sequence[float] | None,
        delays: Sequence[int | Latency],
        count: Callable[[], None] = lambda: None,
    ) -> _Attempt:
        space = self._space_of(rates, delays)
        found = search(rows, space, self._variants, count)
        conclusion = conclude(found, self._tolerance)
        fit, replay, is_explained = conclusion.fit, conclusion.replay, conclusion.replay.fits
        is_strict = self._tolerance is None
        differs = self.slept_in_waves or (is_strict and is_large(fit.trial, self._variants))
        first = Candidate(fit.hypothesis.loop, replay.residual, clock_of(fit.trial))
        rivals = conclusion.rivals

        def of_other_timings(candidates: Iterable[Candidate]) -> list[Candidate]:
            best = {timing_of(first.loop): first}
            for each in candidates:
                best.setdefault(timing_of(each.loop), each)
            return list(best.values())[1:]

        ties = of_other_timings(
            each for rival, each in rivals if rival.is_tie and not _is_same_loop(each, first)
        )
        equivalents = [each for rival, each in rivals if rival.fits_as_well and is_explained]
        nearest = sorted((each for _, each in rivals), key=lambda each: each.residual)
        others = of_other_timings([*equivalents, *nearest])
        result = Identification(
            fits=is_explained and conclusion.given_fits and not differs,
            decisive=is_explained and not ties and not found.best.fit.is_far_above_noise,
            candidates=(first, *(each for _, each in rivals)),
            equivalents=tuple(equivalents),
            runner_up=next((each for each in others if each not in equivalents), None),
            corrections=corrections_of(fit.trial, found.best) if is_explained else {},
            scene=self._variants.scene({**fit.values, CLOCK: first.wave_clock})
            if is_explained
            else None,
            sleeps=self.sleeps,
            noise=replay.noise,
            tolerance=replay.tolerance,
            span=float(rows.times[-1] - rows.times[0]),
            residuals=residuals_of(fit),
            _ties=tuple(each.loop for each in ties),
        )
        if is_explained:
            onset = math.inf
            text = sentences.explained(result, fit, found.best.fit, self._said, self._engine, ties)
        else:
            onset, where = where_it_shows(fit, result.residuals)
            text = sentences.unexplained(result, fit, replay, where)
        age = fit.hypothesis.water_age - fit.values.get(CLOCK, 0)
        late = space.frames_late(first.loop, age)
        # A clock that is behind by more than any delay could be is no sign of one.
        is_at_edge = max(_longest(delays), 1) - 0.5 <= late <= _MAX_DELAY + 0.5
        is_near = not (is_gross(found.early) and found.best.fit.is_far_above_noise)
        return _Attempt(replace(result, _text=text), onset, late, is_at_edge, is_near)


def _longest(delays: Iterable[int | Latency]) -> int:
    return max((each for each in delays if isinstance(each, int)), default=0)


def _listed(name: str, given: Any) -> list[Any]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    values = checks.several(name, given, "[2, 3]") if is_several else [given]
    for value in values:
        checks.instance(f"each {name}", value, Hashable, "one value to try")
    if not values:
        raise ValueError(f"{name} must hold at least one value to try")
    return list(dict.fromkeys(values))


def _is_same_loop(one: Candidate, other: Candidate) -> bool:
    """Force readback is buoyancy readback where no drag comes with it, as equal replays show."""
    loops = one.loop, other.loop
    if {each.readback for each in loops} != {"buoyancy", "force"}:
        return False
    timings = {timing_of(each._replace(readback="force")) for each in loops}
    return len(timings) == 1 and math.isclose(one.residual, other.residual, rel_tol=1e-6)
