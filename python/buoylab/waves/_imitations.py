"""What games do to any water: draw it as triangles, and compute it in float32."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base import checks
from .._base.checks import Floats
from ._layered import Gathered, Sum
from ._layers import Layer
from ._sampled import Sampled
from ._water import Machine, Query, Water, inherited_fluid

MAX_PLAY = 1e9  # s
FARTHEST_PLAY = 1e9  # m

_MAX_LABEL_STEPS = 2000
_FINEST_SPACING = 1e-6  # m
_MAX_PHASES = 2**18  # held at once
_EXACT = Machine("cpu", "float64")


class Imitation(Sampled):
    """Another water, as a game would have it."""

    water: Water

    def _wrap(
        self, water: Water, arguments: dict[str, Any], fluid: dict[str, float | None]
    ) -> None:
        checks.instance("water", water, Water, "a water, such as waves.Gerstner(0.3, 24)")
        given, inherited = inherited_fluid(water, **fluid)
        self._define({"water": water, **arguments, **given}, **inherited)

    def _inner(
        self,
        quantity: str,
        points: Floats,
        t: float,
        machine: Machine | None,
        iterations: int | None = 0,
    ) -> Floats:
        """A vector of the wrapped water, 3×n; by default of what rests at the points."""
        x, y = points
        return self.water._query(quantity, (x, y, t), iterations, *(machine or _EXACT)).T

    def _layers(self) -> tuple[Layer, ...]:
        """Its surface, then a flat layer for each current."""
        flows = {id(each.flow): each.flow for each in self.water._layers() if each.flow}
        return Layer(self), *(Layer(np.empty((0, 6)), flow) for flow in flows.values())

    def _check_combinable(self) -> None:
        self.water._check_combinable()

    def _shortest_wave(self) -> float | None:
        return self.water._shortest_wave()

    def _longest_chord(self) -> float:
        return self.water._longest_chord()


class RenderedGrid(Imitation, stored_as="waves.RenderedGrid"):
    """The surface that is drawn: flat triangles between grid vertices that `water` moves.

    Each square is cut from its corner of least x and y to the opposite one. The normal is the
    triangle's own.

    It keeps a flow map's current. As a scene's water, its creases slow the reference, unless that
    is loosened to `Reference(tolerance=1e-6)`.

    Args:
        spacing: between vertices at rest (m).
        origin: where one vertex rests (m).
        level: by default the water's, as are `density` and `gravity`.
    """

    spacing: float
    origin: Floats

    def __init__(
        self,
        water: Water,
        spacing: float,
        *,
        origin: ArrayLike = (0, 0),
        level: float | None = None,
        density: float | None = None,
        gravity: float | None = None,
    ) -> None:
        arguments = {
            "spacing": _within("spacing", spacing, _FINEST_SPACING, FARTHEST_PLAY, "m"),
            "origin": checks.array("origin", origin, (2,), largest=FARTHEST_PLAY),
        }
        self._wrap(water, arguments, {"level": level, "density": density, "gravity": gravity})

    def _triangles(self, labels: Floats) -> tuple[Floats, Floats]:
        """Each label's corners at rest, [xy, corner, n], and its weights, [corner, n]."""
        cell, (u, v) = np.divmod((labels - self.origin[:, None]) / self.spacing, 1)
        corners = np.stack([cell, cell + np.array([u >= v, u < v]), cell + 1], axis=1)
        weights = np.array([1 - np.maximum(u, v), np.abs(u - v), np.minimum(u, v)])
        return self.origin[:, None, None] + self.spacing * corners, weights

    def _at_corners(
        self, quantity: str, corners: Floats, t: float, machine: Machine | None
    ) -> Floats:
        return self._inner(quantity, corners.reshape(2, -1), t, machine).reshape(3, 3, -1)

    def _moved(self, labels: Floats, t: float, machine: Machine | None) -> Floats:
        corners, weights = self._triangles(labels)
        return np.asarray((self._at_corners("displacement", corners, t, machine) * weights).sum(1))

    def _at_one_time(self, query: Query, points: Floats, t: float) -> Floats:
        labels, moved = self._land_on(points, t, query.iterations, query.machine)
        if query.quantity in ("height", "displacement"):
            return moved
        corners, weights = self._triangles(labels)
        if query.quantity == "velocity":
            velocities = self._at_corners("velocity", corners, t, query.machine)
            return np.asarray((velocities * weights).sum(axis=1))
        vertices = self._at_corners("displacement", corners, t, query.machine)
        vertices[:2] += corners - corners[:, :1]
        first, second = (vertices[:, corner] - vertices[:, 0] for corner in (1, 2))
        is_counterclockwise = corners[0, 1] > corners[0, 0]
        return _unit_normal(first, np.where(is_counterclockwise, second, -second))


class NaiveFloat32(Imitation, stored_as="waves.NaiveFloat32"):
    """`water` as a game has it with a float32 clock and world, after long play or far away.

    The game's time is `elapsed` + t, and its position is `distance` from ours. The waves are
    shifted to match, so only rounding sets this apart from `water`. For Gerstner and sine waves,
    k·x − ω t + φ is formed in float32. Any other water is asked at the rounded time and position.
    The reference and `volume.Exact` see `water` unrounded, so a run's error includes the rounding.

    It keeps a flow map's current. It cannot be added or carried, so wrap the whole sum or flow map.
    `elapsed` and `distance` may each reach 1e9.

    Args:
        elapsed: the time played before t = 0 (s).
        distance: from the game's origin to ours (m).
        direction: of that distance, from x toward y (rad).
        clock_fps: the clock is a float32 that gains 1/clock_fps each frame, and so drifts. By
            default it is the true time, rounded.
        level: by default the water's, as are `density` and `gravity`.
    """

    elapsed: float
    distance: float
    direction: float
    clock_fps: float | None
    _shift: Floats  # our origin in the game's world, 2×1
    _waves: Floats | None  # a row each of amplitude, kx, ky, ω, φ, and the sway along x and y

    def __init__(
        self,
        water: Water,
        *,
        elapsed: float = 0,
        distance: float = 0,
        direction: float = np.pi / 4,
        clock_fps: float | None = None,
        level: float | None = None,
        density: float | None = None,
        gravity: float | None = None,
    ) -> None:
        fps = None if clock_fps is None else _within("clock_fps", clock_fps, 1, 1e4, "frames/s")
        arguments = {
            "elapsed": _within("elapsed", elapsed, 0, MAX_PLAY, "s"),
            "distance": _within("distance", distance, 0, FARTHEST_PLAY, "m"),
            "direction": checks.number("direction", direction),
            "clock_fps": fps,
        }
        self._wrap(water, arguments, {"level": level, "density": density, "gravity": gravity})
        shift = self.distance * np.array([[np.cos(self.direction)], [np.sin(self.direction)]])
        self.__dict__.update(_shift=shift, _waves=_shifted_waves(water, shift, self.elapsed))

    def _native(self, machine: Machine | None = None) -> _core.Water:
        fluids = {(each.level, each.density, each.gravity) for each in (self, self.water)}
        if machine is None and len(fluids) == 1:
            return self.water._native()
        return super()._native(machine)

    def _check_combinable(self) -> None:
        raise ValueError(
            "a NaiveFloat32 has steps, so it cannot be added or carried: wrap the whole water, "
            "as in NaiveFloat32(a + b)"
        )

    def _clock(self, t: float) -> np.float32:
        played = self.elapsed + t
        if self.clock_fps is None or played <= 0:
            return np.float32(played)
        frames, readings = _accumulated(self.clock_fps)
        return np.float32(np.interp(played * self.clock_fps, frames, readings))

    def _rounded(self, points: Floats, t: float) -> tuple[Floats, float]:
        in_game = (points + self._shift).astype(np.float32)
        return in_game - self._shift, float(self._clock(t)) - self.elapsed

    def _sum(self, labels: Floats, t: float, of_cos: Floats, of_sin: Floats) -> Floats:
        """Σ of_cos·cos θ + of_sin·sin θ, with a row of weights for each result."""
        assert self._waves is not None
        kx, ky, frequency, phase = self._waves[1:5, :, None].astype(np.float32)
        x, y = (labels + self._shift).astype(np.float32)
        turned = frequency * self._clock(t)
        sums = np.empty((len(of_cos), len(x)))
        batch = max(_MAX_PHASES // max(len(kx), 1), 1)
        for start in range(0, len(x), batch):
            some = slice(start, start + batch)
            theta = (kx * x[some] + ky * y[some] - turned + phase).astype(np.float64)
            sums[:, some] = of_cos @ np.cos(theta) + of_sin @ np.sin(theta)
        return sums

    def _orbit(self, labels: Floats, t: float, slope_by: Floats | None = None) -> Floats:
        """The waves' displacement, or its derivative where that of θ is `slope_by`."""
        assert self._waves is not None
        of_cos, of_sin = np.zeros((2, 3, self._waves.shape[1]))
        of_cos[2], of_sin[:2] = self._waves[0], -self._waves[5:]
        if slope_by is None:
            return self._sum(labels, t, of_cos, of_sin)
        return self._sum(labels, t, of_sin * slope_by, -of_cos * slope_by)

    def _moved(self, labels: Floats, t: float, machine: Machine | None) -> Floats:
        if machine is None:
            return Gathered(Sum([self.water]))._moved(labels, t, None)
        if self._waves is None:
            return self._inner("displacement", *self._rounded(labels, t), machine)
        return self._orbit(labels, t)

    def _land_on(
        self, points: Floats, t: float, iterations: int | None, machine: Machine | None
    ) -> tuple[Floats, Floats]:
        if machine is None:
            return super()._land_on(points, t, iterations, None)
        points, game_time = self._rounded(points, t)
        if iterations is not None:
            return super()._land_on(points, t, iterations, machine)
        # A rounded surface has steps, and may have no water that lands on a point. So start from
        # the smooth one, and go on while the miss shrinks.
        smooth = machine if self._waves is None else None
        labels = points - self._inner("displacement", points, game_time, smooth, None)[:2]
        moved = self._moved(labels, t, machine)
        miss = np.hypot(*(labels + moved[:2] - points))
        active = np.flatnonzero(miss)
        for _ in range(_MAX_LABEL_STEPS):
            if len(active) == 0:
                break
            tried = points[:, active] - moved[:2, active]
            found = self._moved(tried, t, machine)
            new_miss = np.hypot(*(found[:2] - moved[:2, active]))
            is_better = new_miss < miss[active]
            active = active[is_better]
            labels[:, active], moved[:, active] = tried[:, is_better], found[:, is_better]
            miss[active] = new_miss[is_better]
        return labels, moved

    def _at_one_time(self, query: Query, points: Floats, t: float) -> Floats:
        """Differences would measure the steps, so slopes come from the formula, as in a game."""
        labels, moved = self._land_on(points, t, query.iterations, query.machine)
        if query.quantity in ("height", "displacement"):
            return moved
        if self._waves is None:
            return self._inner(query.quantity, *self._rounded(labels, t), query.machine)
        if query.quantity == "velocity":
            return self._orbit(labels, t, -self._waves[3])
        along_x, along_y = (self._orbit(labels, t, k) for k in self._waves[1:3])
        return _unit_normal(along_x + np.eye(3)[:, :1], along_y + np.eye(3)[:, 1:2])


def _shifted_waves(water: Water, shift: Floats, elapsed: float) -> Floats | None:
    """The waves in the game's time and place, if the water is nothing else."""
    layers = water._layers()
    rows = [each.source for each in layers if isinstance(each.source, np.ndarray) and not each.flow]
    if len(rows) < len(layers):
        return None
    amplitude, wavelength, direction, phase, chop, frequency = np.concatenate(rows).T
    heading = np.array([np.cos(direction), np.sin(direction)])
    k = 2 * np.pi / wavelength * heading
    phase = phase + (frequency * elapsed - (k * shift).sum(axis=0)) % (2 * np.pi)
    return np.array([amplitude, *k, frequency, phase, *(chop * amplitude * heading)])


@lru_cache
def _accumulated(fps: float) -> tuple[NDArray[Any], ...]:
    """Frame counts, and what a float32 sum of 1/fps reads at them. It is linear in between.

    Between two powers of two, every frame but the first adds the same rounded amount. The sum
    stops for good where that is 0.
    """
    dt = np.float32(1 / fps)
    frame, clock = 0, np.float32(0)
    knots = [(0, 0.0)]
    while (following := clock + dt) > clock:
        gain, next_gain = float(following - clock), float(following + dt - following)
        room = 2.0 ** int(np.frexp(clock)[1]) - float(clock)
        frames = max(int(room / gain) - 1, 1) if clock > 0 and gain == next_gain else 1
        frame += frames
        clock = following if frames == 1 else np.float32(float(clock) + frames * gain)
        knots.append((frame, float(clock)))
    return tuple(np.transpose(knots))


def _unit_normal(first: Floats, second: Floats) -> Floats:
    normal = np.cross(first, second, axis=0)
    return np.asarray(normal / np.linalg.norm(normal, axis=0))


def _within(name: str, value: Any, low: float, high: float, units: str) -> float:
    result = checks.number(name, value)
    if not low <= result <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g} {units}, not {result:g}")
    return result
