"""Fixes for a loop, each confirmed by simulation in the scene's waves."""

from __future__ import annotations

import html
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, overload

import numpy as np

from .. import metrics
from .._blocks import grouped
from .._checks import Floats
from .._compare import compare
from .._scenario import Scenario
from .._simulate import simulate
from .._solvers import MOST_SUBSTEPS, READBACKS, REMEDIES, FrameLoop, Reference
from .._tracks import attitude_of, each_track
from . import limits
from .model import Model, at_frame_rate
from .verdict import (
    KNOBS,
    Stability,
    checked_problem,
    frames_in_words,
    judged,
    longest_stable_delay,
    lowest_stable_fps,
    rounded,
)

if TYPE_CHECKING:
    import xarray as xr

_READBACK_WORDS = {
    "none": "compute the water on the CPU",
    "height": "read back heights",
    "buoyancy": "read back buoyancy alone, and compute drag on the CPU",
}
_SUBSTEPS = (2, 3, 4, 6, 8, 12, 16)  # times as many
_SAFE_RATE = -0.1  # 1/s: a new damping should leave this margin, where it can
_LIVELIER = 1.5  # times the reference's motion: beyond it, a boat is bouncing
_STILL = 1e-3  # m or rad, of motion that nobody would see
_SAME_ERROR = 1e-5  # m; within it, the steadier fix comes first
_INSIDE = 1.25  # times a damping that only just stops a neutral body from growing
_WORTHWHILE = 0.8  # of the error of a loop that is stable already


class Change(NamedTuple):
    description: str
    scene: Scenario
    loop: FrameLoop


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
    """

    description: str
    scene: Scenario
    loop: FrameLoop
    growth_rate: float
    heave_error: float
    tilt_error: float
    fault: str | None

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
        return [["", "change", "growth", "heave error", "tilt error", ""], *ranked, *others]

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        layout = "  ".join(
            f"{{:{side}{width}}}" for side, width in zip("><>>><", widths, strict=True)
        )
        return "\n".join(layout.format(*row).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr>{''.join(f'<td>{html.escape(cell)}</td>' for cell in row)}</tr>"
            for row in self._rows()
        )
        return f"<p>{html.escape(str(self.stability))}</p><table>{rows}</table>"


def _cells(fix: Fix) -> list[str]:
    return [
        fix.description,
        f"{fix.growth_rate:+.2f}/s",
        f"{1000 * fix.heave_error:.1f} mm",
        f"{math.degrees(fix.tilt_error):.2f}°",
        fix.fault or "",
    ]


def advise(scene: Scenario, loop: FrameLoop) -> Advice:
    """Tries the remedies, and the smallest changes of readback, damping, substeps, delay and frame
    rate. It ranks those that work by their heave error.

    A change works if it is stable by simulation, and in the scene's waves the boat neither blows
    up, capsizes, nor moves half again as much as its reference. Where the loop is stable already, a
    change must also cut the error by a fifth. Pairs are tried if no single change works.
    """
    problem = checked_problem(scene, loop)
    found = judged(problem, loop)
    unchanged = Change("as it is", scene, loop)
    if problem.equilibrium is None:
        return Advice(found, _tried(scene, [unchanged], False)[0], (), ())

    model = Model(problem)
    of_loop = [
        Change(words, scene, changed) for words, changed in _loop_changes(model, loop, found)
    ]
    changes = of_loop + ([] if found.stable else list(_with_damping(model, unchanged)))
    before, *tried = _tried(scene, [unchanged, *changes], model.is_neutral)
    if before.fault and all(fix.fault for fix in tried):
        pairs = [pair for change in of_loop for pair in _with_damping(model, change)]
        tried += _tried(scene, pairs, model.is_neutral)
    if not before.fault:
        tried = [_if_worthwhile(fix, before) for fix in tried]
    tried.sort(key=lambda fix: (round(fix.heave_error / _SAME_ERROR, 0), fix.growth_rate))
    rejected = tuple(fix for fix in tried if fix.fault)
    return Advice(found, before, rejected, tuple(fix for fix in tried if not fix.fault))


def _if_worthwhile(fix: Fix, before: Fix) -> Fix:
    if fix.fault or fix.heave_error < _WORTHWHILE * before.heave_error:
        return fix
    return replace(fix, fault="little or no better")


def _loop_changes(
    model: Model, loop: FrameLoop, found: Stability
) -> Iterator[tuple[str, FrameLoop]]:
    for remedy in REMEDIES:
        cured = loop._replace(remedy=remedy)
        if cured._remedy not in (None, loop.remedy):
            yield f'use the remedy "{remedy}"', cured
    for readback in READBACKS[: READBACKS.index(loop.readback)]:
        changed = loop._replace(readback=readback, remedy=None)
        if readback == "none":
            changed = changed._replace(delay=None, request_every=1)
        yield _READBACK_WORDS[readback], changed
        if readback == "height":
            yield 'read back heights, with "lookahead"', changed._replace(remedy="lookahead")
    if loop.hold_force:
        yield "recompute the force in each step", loop._replace(hold_force=False)
    if loop.integrator == "explicit":
        yield "use semi-implicit Euler", loop._replace(integrator="semi_implicit")
    if loop.added_mass == "lagged":
        yield "make the added mass implicit", loop._replace(added_mass="implicit")

    finer = [
        loop._replace(substeps=min(loop.substeps * factor, MOST_SUBSTEPS)) for factor in _SUBSTEPS
    ]
    fewest = next((each for each in finer if model.growth_rate(each) < model.goal(each)), finer[-1])
    yield f"take {fewest.substeps} substeps", fewest
    if found.verdict == "unstable":
        if (delay := longest_stable_delay(model, loop, found.critical_delay)) is not None:
            yield f"cut the delay to {frames_in_words(delay)}", loop._replace(delay=delay)
        if math.isfinite(found.critical_fps) and (
            fps := lowest_stable_fps(model, loop, found.critical_fps)
        ):
            yield f"run at {fps} fps", at_frame_rate(loop, fps)


def _with_damping(model: Model, change: Change) -> Iterator[Change]:
    """The change together with the nearest damping that is stable under it, if it needs one."""
    window = None if model.is_neutral else limits.damping_range(model, change.loop, _SAFE_RATE)
    window = window or limits.damping_range(model, change.loop, model.goal(change.loop))
    if window is None or window[0] <= model.setting <= window[1]:
        return
    low, high = window
    if model.is_neutral and high > low * _INSIDE**2:
        low, high = low * _INSIDE, high / _INSIDE
    setting = rounded(low, math.ceil) if model.setting < low else rounded(high, math.floor)
    name, units = KNOBS[model.knob]
    words = f"set the {name} to {setting:g}{units}"
    if change.description != "as it is":
        words = f"{change.description}, and {words}"
    yield Change(words, model.with_damping(change.scene, setting), change.loop)


def _tried(given: Scenario, changes: Sequence[Change], is_neutral: bool) -> list[Fix]:
    fixes = {}
    for members in grouped(change.scene for change in changes):
        scene = changes[members[0]].scene
        result = compare(scene, {str(index): changes[index].loop for index in members})
        own_truth = result.sel(solver="reference", drop=True)
        truth = own_truth if scene == given else simulate(given, Reference(), times=result.time)
        for index in members:
            run = result.sel(solver=str(index), drop=True)
            fixes[index] = Fix(
                *changes[index],
                float(run.growth_rate),
                float(metrics.heave_error(run, truth)),
                float(metrics.tilt_error(run, truth)),
                _fault(run, own_truth, is_neutral),
            )
    return [fixes[index] for index in range(len(changes))]


def _fault(run: xr.Dataset, reference: xr.Dataset, is_neutral: bool) -> str | None:
    if not run.stable and not (is_neutral and run.verdict == "marginal"):
        return str(run.verdict.item()).replace("_", " ")
    if run.status != "ok":
        return "blows up in these waves"
    if run.capsized and not reference.capsized:
        return "capsizes in these waves"
    if (_liveliness(run) > _LIVELIER * _liveliness(reference) + _STILL).any():
        return "bounces in these waves"
    return None


def _liveliness(run: xr.Dataset) -> Floats:
    """The RMS of heave and of tilt about their means, which a drift in phase leaves alone."""
    [(_, track)] = each_track(run)
    heave, up = attitude_of(track)
    return np.array([heave.std(), np.sqrt(up.var(axis=1).sum())])
