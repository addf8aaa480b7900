"""Fixes for a loop, each confirmed by a run in the scene's waves and start."""

from __future__ import annotations

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, overload

from ..._base import threads as _threads
from ..._base.progress import map_with_bar
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from ..._results.measures import MARGINAL_RATE
from ..._solve.batches import grouped
from ..._solve.problem import WARNINGS
from ..sweep.evaluate import SweepEvaluator
from ..theory.model import StabilityModel
from . import cures
from .cures import Change, Cure
from .outcome import Outcome
from .stability import Stability, stability_of
from .symptoms import Symptom, shudder, symptoms_of

_ERRORS = ("heave_error", "tilt_error", "position_error", "heading_error", "jitter")
_SAME_ERROR = 1e-5  # m; within it, the steadier fix comes first
_LEVEL = math.radians(10)  # A boat that has been righted must rest within this of upright.
_SLOW_DECAY = 0.08  # 1/s
_WORTHWHILE = 0.8  # of the error of a loop that is stable already


@dataclass(frozen=True)
class Fix:
    """A changed scene and loop, and how they did.

    Errors are RMS, against the reference of the scene as it was given, so a change of damping is
    charged for changing the boat.

    Attributes:
        growth_rate: by simulation (1/s).
        heave_error: m.
        tilt_error: rad.
        fault: why it is not advised; None if it is.
        position_error: m, horizontal.
        heading_error: rad.
        jitter: m/s³.
    """

    description: str
    scene: Scenario
    loop: FrameLoop
    growth_rate: float
    heave_error: float
    tilt_error: float
    fault: str | None
    position_error: float
    heading_error: float
    jitter: float

    def __repr__(self) -> str:
        return f"Fix({', '.join(cell for cell in _cells(self) if cell)})"


@dataclass(frozen=True, repr=False)
class Advice(Sequence[Fix]):
    """The fixes that worked, best first.

    Attributes:
        stability: of the loop as given.
        unchanged: how that loop did.
        rejected: the changes that were tried in vain.
    """

    stability: Stability
    unchanged: Fix
    rejected: tuple[Fix, ...]
    _fixes: tuple[Fix, ...]

    @overload
    def __getitem__(self, index: int) -> Fix: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Fix]: ...
    def __getitem__(self, index: int | slice) -> Fix | Sequence[Fix]:
        return self._fixes[index]

    def __len__(self) -> int:
        return len(self._fixes)

    def _rows(self) -> list[list[str]]:
        ranked = [[str(rank), *_cells(fix)] for rank, fix in enumerate(self._fixes, 1)]
        others = [["", *_cells(fix)] for fix in (self.unchanged, *self.rejected)]
        errors = ["heave error", "tilt error", "position error", "jitter"]
        return [["", "change", "growth", *errors, ""], *ranked, *others]

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        layout = "  ".join(
            f"{{:{side}{width}}}" for side, width in zip("><>>>>><", widths, strict=True)
        )
        return "\n".join([str(self.stability), *(layout.format(*row).rstrip() for row in rows)])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr>{''.join(f'<td>{html.escape(cell)}</td>' for cell in row)}</tr>"
            for row in self._rows()
        )
        return f"<p>{html.escape(str(self.stability))}</p><table>{rows}</table>"


def _cells(fix: Fix) -> list[str]:
    return [
        fix.description,
        "" if math.isnan(fix.growth_rate) else f"{fix.growth_rate:+.2f}/s",
        f"{1000 * fix.heave_error:.1f} mm",
        f"{math.degrees(fix.tilt_error):.2f}°",
        f"{fix.position_error:.2f} m",
        f"{fix.jitter:.1f} m/s³",
        fix.fault or "",
    ]


def advise(
    scene: Scenario, loop: FrameLoop, *, progress: bool = True, threads: int | None = None
) -> Advice:
    """Tries changes to the loop, the damping, the start, the force law and the body, each in the
    smallest size that works. It ranks those that work by their heave error.

    A change works if its verdict is "stable" and it removes the first of `Stability.remarks`. Where
    nothing was found to remove, it must cut the heave error by a fifth. Pairs are tried if no
    single change works.

    Unless the lift jumps, it tries each remedy, each readback with less in it and more substeps,
    and undoes a held force, an old state, explicit Euler, lagged added mass or a copy of the water.
    A term that depends on the tick is taken out first. For a fault it also tries the nearest stable
    delay and frame rate, other dampings with a margin of 0.1/s, and a start at the waterline. For a
    body that turns over it tries a lower center of mass and wider floats, and for a lift that
    jumps, a ramp.

    Args:
        progress: in Jupyter or a terminal, show a bar once this has taken a second.
        threads: at most; by default one for each core.
    """
    with _threads.limited_to(threads):
        outcome = Outcome.of(scene, loop)
        advice = advice_for(outcome, stability_of(outcome, progress), progress)

    def on_own_backend(fix: Fix) -> Fix:
        return replace(fix, loop=fix.loop._replace(backend=loop.backend))

    return Advice(
        advice.stability,
        on_own_backend(advice.unchanged),
        tuple(map(on_own_backend, advice.rejected)),
        tuple(map(on_own_backend, advice)),
    )


class _Attempt(NamedTuple):
    change: Change
    growth_rate: float
    fault: str | None


def advice_for(outcome: Outcome, found: Stability, progress: bool) -> Advice:
    symptom = next(symptoms_of(outcome), None)
    unchanged = Change("as it is", outcome.scene, outcome.loop)
    fault = None if found.stable else _fault(outcome, None)
    attempts = [_Attempt(unchanged, outcome.growth_rate, fault)]

    if symptom and symptom.terms:
        attempts += _without_terms(outcome, symptom, progress)
    elif found.verdict != "no_equilibrium":
        attempts += _attempts(outcome, found, symptom, progress)

    before, *fixes = _measured(outcome.scene, attempts)
    if found.stable and symptom is None:
        fixes = [_if_worthwhile(fix, before) for fix in fixes]
    fixes.sort(key=lambda fix: (round(fix.heave_error / _SAME_ERROR, 0), fix.growth_rate))
    rejected = tuple(fix for fix in fixes if fix.fault)
    return Advice(found, before, rejected, tuple(fix for fix in fixes if not fix.fault))


def _attempt(cure: Cure, outcome: Outcome, symptom: Symptom | None) -> _Attempt:
    """The first change of a cure that works, with a margin if one has it; or else the last."""
    working = []
    for change in cure:
        result = outcome.changed(change.scene, change.loop)
        last = _Attempt(change, result.growth_rate, _fault(result, symptom, outcome))
        if last.fault is None:
            if len(cure) == 1 or _has_margin(result):
                return last
            working.append(last)
    return working[0] if working else last


def _attempts(
    outcome: Outcome, found: Stability, symptom: Symptom | None, progress: bool
) -> list[_Attempt]:
    """Tries every cure, and then pairs of them if none works."""
    attempt = partial(_attempt, outcome=outcome, symptom=symptom)
    is_faulty = bool(symptom) or not found.stable
    # Where the lift jumps, shorter steps only hide the fault, so the loop is left alone.
    model = None if outcome.seen.equilibrium is None else StabilityModel(outcome.seen)
    of_loop = list(cures.of_loop(outcome, found)) if model else []
    tried = list(of_loop)
    if is_faulty:
        tried += cures.of_scene(outcome)
        tried += cures.of_damping(model, outcome.scene, outcome.loop) if model else []
    attempts = map_with_bar(attempt, tried, progress, "changes")
    if model and is_faulty and all(each.fault for each in attempts):
        pairs = [
            cure
            for *_, (words, scene, loop) in of_loop
            for cure in cures.of_damping(model, scene, loop, f"{words}, and ")
        ]
        attempts += map_with_bar(attempt, pairs, progress, "pairs of changes")
    return attempts


def _without_terms(outcome: Outcome, symptom: Symptom, progress: bool) -> list[_Attempt]:
    """Takes out the terms that depend on the tick. If a fault is left, it goes on from there."""
    change = cures.without_terms(symptom.terms, outcome)
    attempts = [_attempt([change], outcome, symptom)]
    rest = outcome.changed(change.scene, change.loop)
    if attempts[0].fault and rest.verdict != "no_equilibrium":
        for each in _attempts(rest, stability_of(rest, progress), None, progress):
            words = f"{change.description}, and {each.change.description}"
            attempts.append(each._replace(change=each.change._replace(description=words)))
    return attempts


def _has_margin(result: Outcome) -> bool:
    """Whether the changed run is clearly stable: it does not shudder, and it dies out briskly."""
    return not (-_SLOW_DECAY < result.growth_rate < -MARGINAL_RATE or shudder(result))


def _fault(result: Outcome, symptom: Symptom | None, before: Outcome | None = None) -> str | None:
    if result.verdict != "stable":
        return result.verdict.replace("_", " ")
    if before and before.seen.traits.rests_overturned:
        return "still lists" if result.seen.rest_tilt > _LEVEL else None
    return None if symptom is None or symptom.is_cured(result) else symptom.remains


def _measured(given: Scenario, attempts: Sequence[_Attempt]) -> list[Fix]:
    """The fixes, each with its errors against the reference of the scene as it was given."""
    errors: dict[int, dict[str, Any]] = {}
    for places in grouped(each.change.scene for each in attempts):
        loops = [attempts[at].change.loop for at in places]
        evaluator = SweepEvaluator(loops, _ERRORS, given, warned=WARNINGS)
        measured = evaluator.measure([attempts[places[0]].change.scene])
        for column, at in enumerate(places):
            errors[at] = {name: float(measured[name][0, column]) for name in _ERRORS}
    return [
        Fix(**each.change._asdict(), growth_rate=each.growth_rate, fault=each.fault, **errors[at])
        for at, each in enumerate(attempts)
    ]


def _if_worthwhile(fix: Fix, before: Fix) -> Fix:
    if fix.fault or fix.heave_error < _WORTHWHILE * before.heave_error:
        return fix
    return replace(fix, fault="little or no better")
