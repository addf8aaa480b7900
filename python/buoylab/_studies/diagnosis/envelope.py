"""How high a drop, how large a sea and how fast a start a loop can take."""

from __future__ import annotations

import html
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._base import threads as _threads
from ..._base.progress import counting
from ..._geometry import rotation
from ..._geometry.pose import Pose
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from ...waves._scaled import Scaled, height_and_squeeze
from .outcome import Outcome
from .ranges import rounded

if TYPE_CHECKING:
    import xarray as xr

_HIGHEST_DROP = 10.0  # m
_AFTER_LANDING = 3.0  # s, the least for which a run goes on after the highest drop has landed
_MAX_SCALE = 4.0
_STEEPEST = 0.85  # The horizontal strain of a scaled sea stays under this; at 1 it folds over.
_HIGHEST_SPEED = 50.0  # m/s
_COARSE_COUNTS = 16, 8  # values above zero, and as many for a scene that is slow to solve
_FINE_COUNT = 12  # values, at the least, from zero to the first that fails
_LABELS = {
    "drop": {"long_name": "drop", "units": "m"},
    "wave_scale": {"long_name": "multiple of the waves", "units": "1"},
    "speed": {"long_name": "speed at the start", "units": "m/s"},
}
_BATCH = 4
_RESOLUTION = 0.04  # of a limit


@dataclass(frozen=True, repr=False)
class Envelope:
    """What `envelope` finds. Printed, it says so in words.

    Each limit is the last stable value before the first that is not, and is 0 if even that is not
    stable. Where every value tried is stable, it is the largest of them.

    Attributes:
        drop: of the start above the waterline (m), tried up to 10. A short scene is run until 3 s
            after a drop of 10 m would land.
        wave_scale: the multiple of the scene's waves, tried up to 4, or until they nearly fold
            over. It is infinite for a stable loop in calm water.
        speed: at the start (m/s), along the scene's velocity or else the bow, tried up to 50.
        verdict: of the scene as it is.
        verdicts: for "drop", "wave_scale" and "speed", the verdict at each value that was tried.
    """

    drop: float
    wave_scale: float
    speed: float
    verdict: str
    verdicts: dict[str, xr.DataArray]
    _own: dict[str, float]  # the scene's own values

    def __repr__(self) -> str:
        phrases = {
            "drop": lambda value: f"a {value:g} m drop",
            "wave_scale": lambda value: f"{value:g} times these waves",
            "speed": lambda value: f"{value:g} m/s",
        }
        safe, sentences = [], []
        for name, tried in self.verdicts.items():
            failures = tried[tried != "stable"]
            if tried.values[0] != "stable":
                continue
            safe.append(phrases[name](getattr(self, name)))
            if len(failures):
                first = phrases[name](failures[name].values[0])
                sentences.append(f"At {first} it {_in_words(failures.values[0])}.")
        listed = " and ".join(filter(None, [", ".join(safe[:-1]), *safe[-1:]]))
        opening = f"Safe up to {listed}{', each taken alone' * (len(safe) > 1)}."
        opening = opening if safe else "No lower drop, sea or speed makes it stable."
        if self.verdict != "stable":
            opening = f"As the scene stands, it {_in_words(self.verdict)}. {opening}"
        if len(sentences) < len(safe):
            sentences.append(
                f"{'For the rest, nothing' if sentences else 'Nothing'} larger was tried."
            )
        return " ".join([opening, *sentences])

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(repr(self))}</p>"


def _in_words(verdict: str) -> str:
    if verdict == "no_equilibrium":
        return "sinks"
    return f"is {verdict}" if verdict in ("unstable", "marginal") else verdict


def envelope(
    scene: Scenario, loop: FrameLoop, *, progress: bool = True, threads: int | None = None
) -> Envelope:
    """The highest drop, the largest multiple of the waves and the highest speed that stay stable.

    Each is varied alone, with the rest of the scene as it is. A larger value may happen to be
    stable again, so the search steps up from zero, and stops at the first value that is not.

    It takes 16 steps, fills in below the failure, and finds the edge to 4%. A scene that is slow to
    solve gets 8: one with over 300 sample points, an ocean, a shader or a `Custom` law. It goes up
    to a drop of 10 m, 4 times the waves or until they nearly fold over, and 50 m/s along the
    scene's velocity or else the bow.

    Args:
        progress: in Jupyter or a terminal, show a bar once this has taken a second.
        threads: at most; by default one for each core.
    """
    with _threads.limited_to(threads):
        return envelope_of(Outcome.of(scene, loop), progress)


class _Axis(NamedTuple):
    own: float  # the scene's value
    highest: float
    verdicts: Callable[[Sequence[float]], Sequence[str]]


def envelope_of(outcome: Outcome, progress: bool) -> Envelope:
    import xarray as xr

    axes = {"drop": _drops(outcome), "wave_scale": _seas(outcome), "speed": _speeds(outcome)}
    limits, verdicts = {"wave_scale": math.inf if outcome.verdict == "stable" else 0.0}, {}
    steps = _COARSE_COUNTS[outcome.is_slow]
    with counting(len(axes) * steps, progress, "runs") as count:
        for name, axis in axes.items():
            if axis.highest:
                tried = dict(sorted(_scanned(axis, steps, count).items()))
                limits[name] = _edge(tried)[0]
                coordinate = {name: (name, list(tried), _LABELS[name])}
                verdicts[name] = xr.DataArray(list(tried.values()), coordinate, name, "verdict")
    own = {name: axis.own for name, axis in axes.items()}
    return Envelope(**limits, verdict=outcome.verdict, verdicts=verdicts, _own=own)


def _edge(tried: dict[float, str]) -> tuple[float, float]:
    """The last stable value before the first that is not, and that one; infinite if none."""
    bad = min((value for value in tried if tried[value] != "stable"), default=math.inf)
    return max((value for value in tried if value < bad), default=0.0), bad


def _scanned(axis: _Axis, steps: int, count: Callable[[], None]) -> dict[float, str]:
    tried: dict[float, str] = {}

    def run(values: Sequence[float]) -> None:
        if fresh := sorted(set(values) - tried.keys()):
            tried.update(zip(fresh, map(str, axis.verdicts(fresh)), strict=True))

    shares = np.linspace(0, 1, steps + 1)[1:] ** 1.5  # closer together at the low end
    coarse = [rounded(axis.highest * share, math.floor, 2) for share in shares]
    run([0.0])
    for first in range(0, len(coarse), _BATCH):
        if math.isinf(_edge(tried)[1]):
            batch = coarse[first : first + _BATCH]
            run([*batch, *[axis.own] * (0 < axis.own < batch[-1])])
        for _ in range(_BATCH):
            count()

    # Fill every wide gap below the first failure, and narrow the gap to it. A new failure there
    # lowers the limit, and the same is then done below that.
    for _ in range(8):
        good, bad = _edge(tried)
        below = [value for value in sorted(tried) if value <= bad < math.inf]
        run(
            [
                rounded((low + high) / 2, digits=2 if high - low > 0.2 * high else 3)
                for low, high in itertools.pairwise(below)
                if high - low > bad * (_RESOLUTION if low == good else 1.5 / _FINE_COUNT)
            ]
        )
    return tried


def _varying(
    outcome: Outcome, scene_at: Callable[[float], Scenario]
) -> Callable[[Sequence[float]], Sequence[str]]:
    return lambda values: outcome.verdicts(list(map(scene_at, values)), [outcome.loop])[
        :, 0
    ].tolist()


def _drops(outcome: Outcome) -> _Axis:
    """The axis of drops. The start keeps its place and its tilt, and only its height changes."""
    scene, start = outcome.scene, outcome.problem.start
    center = scene.body.center_of_mass
    own = float(start._to_world(center)[2] - outcome.waterline._to_world(center)[2])
    rest = outcome.problem.rest
    if (
        rest is not None and rest.is_submerged
    ):  # It has no waterline, so the surface stands for one.
        own = float(start._to_world(center)[2]) - scene.water.level

    fall_time = math.sqrt(2 * _HIGHEST_DROP / scene.water.gravity)
    duration = max(scene.duration, fall_time + _AFTER_LANDING)

    def dropped(height: float) -> Scenario:
        position = start.position + np.array([0, 0, height - own])
        return scene._replace(start=Pose(position, start.quaternion), duration=duration)

    return _Axis(round(own, 3), _HIGHEST_DROP, _varying(outcome, dropped))


def _speeds(outcome: Outcome) -> _Axis:
    scene = outcome.scene
    own, yaw = (
        math.hypot(*scene.velocity[:2]),
        rotation.to_euler(outcome.problem.start.quaternion)[2],
    )
    along = scene.velocity[:2] / own if own else np.array([math.cos(yaw), math.sin(yaw)])

    def launched(speed: float) -> Scenario:
        return scene._replace(velocity=np.append(speed * along, scene.velocity[2]))

    return _Axis(round(own, 3), _HIGHEST_SPEED, _varying(outcome, launched))


def _seas(outcome: Outcome) -> _Axis:
    scene, loop = outcome.scene, outcome.loop
    waters = [scene.water] if loop.water is None else [scene.water, loop.water]
    height, squeeze = np.max([height_and_squeeze(each) for each in waters], axis=0)
    highest = max(min(_MAX_SCALE, _STEEPEST / max(squeeze, 1e-9)), 1) if height else 0

    def verdict(factor: float) -> str:
        if factor == 1:
            return outcome.verdict
        copy = loop.water and Scaled(loop.water, factor)
        scaled = scene._replace(water=Scaled(scene.water, factor))
        return str(outcome.verdicts([scaled], [loop._replace(water=copy)]).item())

    return _Axis(1.0, highest, lambda factors: _threads.parallel_map(verdict, factors))
