"""Where a body feels the water's own motion. See MovingWater in cpp/model/body.h."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.checks import Floats
from .._geometry import rotation
from .._geometry.body import Body
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from ..forces._buoyancy import Buoyancy, Footprint
from ..waves import Water
from ..waves._wave_sum import WaveSum

_SPLITS = 4  # They give the 16 stations that the core takes.
_CELLS = 64  # along each side of the grid over a waterplane
_FULL_SHARE = 0.5  # of the volume at rest; with less, the water's push fades
_DEEPEST_TROUGH = 10  # m, of a water that does not say
_TIE = 1e-9


def place_stations(
    native: _core.Body, body: Body, law: Buoyancy, water: Water, rest: _core.Rest | None
) -> None:
    moving, size = native.moving_water, float(np.linalg.norm(np.ptp(body.shape.bounds, axis=0)))
    points, weights = np.empty((0, 2)), np.empty(0)
    if rest is not None and not rest.is_submerged and rest.volume > 0:
        pose = body._pose_at(rest.state)
        points, weights = _stations(law, body.shape, pose)
    if rest is None or not len(weights):  # With no waterplane, it feels only the current.
        moving.place(np.zeros((1, 3)), [1], (0, 0, 0), _FULL_SHARE * body.mass / water.density)
        moving.wave_depth = _TIE * size
        return
    trough = np.abs(water.amplitude).sum() if isinstance(water, WaveSum) else _DEEPEST_TROUGH
    moving.wave_depth = size + 2 * float(trough)
    is_held = native.locks.height is not None
    mass = water.density * rest.volume if is_held else body.mass  # kg, of the displaced water
    # They lie level with the center of buoyancy, where the water's push acts.
    height = rest.lever_stiffness / (mass * water.gravity)
    arms = points - pose._to_world(body.center_of_mass)[:2]
    turn = rotation.matrix(pose.quaternion)
    moving.place(
        np.column_stack([arms, np.full(len(arms), height)]) @ turn,
        weights,
        height * turn[2],
        _FULL_SHARE * rest.volume,
    )
    if moving.carries_radiation:
        sideways, upward = law._share_of_water_inertia()
        moving.sideways_mass, moving.mass = mass * (1 - sideways), mass * (1 - upward)


@lru_cache(maxsize=64)
def _stations(law: Buoyancy, shape: Shape, pose: Pose) -> Footprint:
    """A few points with the middle and the spread of the waterplane. Their weights sum to 1."""
    points, weights = _waterplane(shape, pose) if law._uses_shape() else law._footprint(shape, pose)
    if not weights.any():
        return Footprint(points[:0], weights[:0])
    weights = weights / weights.sum()
    if len(weights) <= 1 << _SPLITS:
        return Footprint(points, weights)
    parts = [weights]
    for split in range(_SPLITS):
        parts = [half for part in parts for half in _halves(points, part, is_first=split == 0)]
    shares = np.sum(parts, axis=1)
    middle = weights @ points
    arms = np.array(parts) @ points / shares[:, None] - middle
    # The parts' middles lack the spread within each part, so they are moved outward.
    stretch = np.linalg.pinv(_root_of_spread(arms, shares), 1e-6) @ _root_of_spread(points, weights)
    return Footprint(middle + arms @ stretch, shares)


def _spread(points: Floats, weights: Floats) -> Floats:
    arms = points - np.average(points, axis=0, weights=weights)
    return np.asarray(arms.T * weights @ arms / weights.sum())


def _root_of_spread(points: Floats, weights: Floats) -> Floats:
    values, axes = np.linalg.eigh(_spread(points, weights))
    return np.asarray(axes * np.sqrt(values.clip(0)) @ axes.T)


def _halves(points: Floats, weights: Floats, *, is_first: bool) -> tuple[Floats, Floats]:
    """The weights on either side of their middle, across their longer way.

    The first cut goes the other way, so that a slender hull has stations on both sides.
    """
    spreads = np.diag(_spread(points, weights))
    axis = int(spreads[1] > spreads[0] * (1 + _TIE))
    if is_first and spreads.min() > _TIE * spreads.max():
        axis = 1 - axis
    offsets = points[:, axis] - np.average(points[:, axis], weights=weights)
    side = np.sign(offsets) * (np.abs(offsets) > _TIE * np.ptp(points))
    return weights * (1 - side) / 2, weights * (1 + side) / 2


def _waterplane(shape: Shape, pose: Pose) -> Footprint:
    """The cells of a grid that lie within the waterline, weighted by the share that does."""
    vertices, faces = shape._surface
    starts = pose._to_world(vertices)[faces]
    ends = np.roll(starts, -1, axis=1)
    is_wet = starts[..., 2] < 0

    def crossings(edges: NDArray[np.bool_]) -> Floats:
        one, other = starts[edges], ends[edges]
        return (one + (other - one) * one[:, 2:] / (one - other)[:, 2:])[:, :2]

    # A face that the water cuts has one edge that goes under, and one that comes up.
    ends_wet = np.roll(is_wet, -1, axis=1)
    first, last = crossings(~is_wet & ends_wet), crossings(is_wet & ~ends_wet)
    if not len(first):
        return Footprint(np.empty((0, 2)), np.empty(0))
    low, size = first.min(axis=0), np.ptp(first, axis=0) / _CELLS
    first, last = (first - low) / size, (last - low) / size
    middles = np.arange(_CELLS) + 0.5
    segment, row = np.nonzero((first[:, 1:] < middles) != (last[:, 1:] < middles))
    along = (last - first)[segment]
    x = first[segment, 0] + along[:, 0] * (middles[row] - first[segment, 1]) / along[:, 1]
    # Each crossing winds the cells beyond it once, and its own cell in part.
    windings = np.zeros((_CELLS, _CELLS))
    np.add.at(windings, row, np.sign(along[:, 1:]) * (middles + 0.5 - x[:, None]).clip(0, 1))
    row, column = np.nonzero(np.abs(windings) > _TIE)
    places = low + size * np.column_stack([middles[column], middles[row]])
    return Footprint(places, np.abs(windings[row, column]))
