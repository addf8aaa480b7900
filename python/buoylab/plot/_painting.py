"""Paints a hull on the water.

Matplotlib's 3-D axes cannot hide one surface behind another, so each frame is projected here and
painted in layers: the water, the wet faces of the hull as seen through it, then the dry part.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._base.checks import Floats
from .._geometry import rotation
from .._geometry.shapes import Shape
from .._geometry.surface import Surface, subdivide
from .._model.scenario import Scenario
from . import _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_FACES = 2000  # more are simplified for drawing
_FINENESS = 4  # edges along the hull, so that the waterline can bend
_WATER_CELLS = 8, 20  # away from the camera, and across
_WATER_REACH = 1.35  # from the boat, in radii of its hull
_WET = "#6F9C9A"  # the hull's color under water
_LIGHT = np.array([0.35, -0.45, 0.82])


class Boat(NamedTuple):
    scene: Scenario
    hull: Surface
    positions: Floats  # [frame, axis]; NaN where the run has no pose
    quaternions: Floats  # [frame, component]
    title: str

    @property
    def middle(self) -> Floats:
        return np.asarray(self.scene.body.shape.bounds.mean(axis=0))

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.hull.vertices - self.middle, axis=1).max())


def drawn_surface(shape: Shape, most_faces: int = _MAX_FACES) -> Surface:
    surface = shape._surface
    if len(surface.faces) > most_faces:
        import fast_simplification

        surface = Surface(*fast_simplification.simplify(*surface, target_count=most_faces))
    return subdivide(surface, np.ptp(shape.bounds, axis=0).max() / _FINENESS)


def camera_at(azimuth: float, elevation: float) -> Floats:
    """Its rows point to the right, up, and at the viewer."""
    if not 0 < elevation <= 90:
        raise ValueError(f"elevation must be above 0 and at most 90, not {elevation:g}")
    turn = rotation.from_euler(0, -np.radians(elevation), np.radians(azimuth))
    return rotation.matrix(turn).T[[1, 2, 0]]


def limits_of(boats: Sequence[Boat], camera: Floats, times: Floats) -> Floats:
    """One scale for all. A boat that is thrown clear may leave the picture."""
    radius = max(boat.radius for boat in boats)
    water = boats[0].scene.water
    rises = [float(water.height(0, 0, time)) for time in times[:: len(times) // 16 + 1]]
    low, high = min(water.level, *rises), max(water.level, *rises)
    heights = np.concatenate([boat.positions[:, 2] + boat.middle[2] for boat in boats])
    heights = np.clip(heights[np.isfinite(heights)], low - radius, high + radius)
    low, high = heights.min(initial=low), heights.max(initial=high)
    reach = _WATER_REACH * radius
    above = max(reach * camera[2, 2], *(np.ptp(b.hull.vertices[:, 2]) / 2 for b in boats))
    margin = above + 0.15 * radius
    return np.array([[-reach, reach], [low * camera[1, 2] - margin, high * camera[1, 2] + margin]])


class Painter:
    def __init__(self, panel: Axes, boat: Boat, camera: Floats) -> None:
        from matplotlib.collections import PolyCollection

        self._boat, self._camera = boat, camera
        # Edges of a face's own color close the seams that smoothing would leave.
        self._water, self._wall, self._under, self._above = (
            panel.add_collection(PolyCollection([], linewidths=0.6, zorder=layer), autolim=False)
            for layer in range(4)
        )
        self._follows = np.zeros(3)
        # A square of water that faces the camera.
        reach = _WATER_REACH * boat.radius
        away, across = (np.linspace(-reach, reach, cells + 1) for cells in _WATER_CELLS)
        ahead = np.cross([0, 0, 1], camera[0])
        self._grid = away[:, None, None] * ahead + across[None, :, None] * camera[0]
        panel.set_title(boat.title, fontsize="medium", y=1)  # or each frame would place it again

    def paint(self, frame: int, time: float) -> None:
        boat, water = self._boat, self._boat.scene.water
        turn = rotation.matrix(boat.quaternions[frame])
        world = boat.positions[frame] + boat.hull.vertices @ turn.T
        corners, heights = np.empty((0, 3, 3)), np.empty((0, 3))
        if np.isfinite(world).all():
            self._follows = (boat.positions[frame] + turn @ boat.middle) * [1, 1, 0]
            faces = boat.hull.faces
            corners = world[faces]
            heights = (world[:, 2] - water.height(world[:, 0], world[:, 1], time))[faces]
        normals = normals_of(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        order = np.argsort(corners.mean(axis=1) @ self._camera[2])
        seen = order[normals[order] @ self._camera[2] > 0]
        wet = seen[(heights[seen] <= 0).any(axis=1)]
        self._show(self._under, corners[wet], shaded(_WET, normals[wet]))
        dry = seen[(heights[seen] > 0).any(axis=1)]
        parts = dry_parts(corners[dry], heights[dry])
        self._show(self._above, parts, shaded(_style.ORANGE, normals[dry]))

        sea = self._grid + self._follows
        sea[..., 2] = water.height(sea[..., 0], sea[..., 1], time)
        cells = np.stack([sea[:-1, :-1], sea[:-1, 1:], sea[1:, 1:], sea[1:, :-1]], axis=2)
        cells = cells.reshape(-1, 4, 3)[::-1]
        slopes = normals_of(cells[:, 2] - cells[:, 0], cells[:, 3] - cells[:, 1])
        self._show(self._water, cells, shaded(_style.SKY, slopes * [4, 4, 1]))
        wall = np.vstack([sea[0], sea[0, [-1, 0]] - [0, 0, 10 * boat.radius]])
        self._show(self._wall, wall[None], shaded(_style.SKY, np.array([[0, 0, 0.6]])))

    def _show(self, layer: Any, polygons: Floats, colors: Floats) -> None:
        layer.set_verts((polygons - self._follows) @ self._camera[:2].T)
        layer.set_color(colors)


def dry_parts(corners: Floats, heights: Floats) -> Floats:
    """Triangles with a corner above the water, cut at height 0, as hexagons with repeats."""
    following = np.roll(heights, -1, axis=1)
    is_cut = (heights > 0) != (following > 0)
    share = heights / np.where(is_cut, heights - following, 1)
    crossings = corners + share[..., None] * (np.roll(corners, -1, axis=1) - corners)
    points = np.stack([corners, crossings], axis=2).reshape(-1, 6, 3)
    is_kept = np.stack([heights > 0, is_cut], axis=2).reshape(-1, 6)
    # A place that is not kept repeats the one before it.
    latest = np.maximum.accumulate(np.where(is_kept, np.arange(6), -1), axis=1)
    return np.take_along_axis(points, np.where(latest < 0, latest[:, -1:], latest)[..., None], 1)


def normals_of(first: Floats, second: Floats) -> Floats:
    normals = np.cross(first, second)
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300))


def shaded(color: str, normals: Floats) -> Floats:
    from matplotlib.colors import to_rgb

    light = np.clip(0.62 + 0.4 * (normals @ _LIGHT), 0.4, 1)
    return np.asarray(light[:, None] * to_rgb(color))
