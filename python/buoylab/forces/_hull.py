"""Buoyancy from a shape's triangles."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from .. import _core
from .._base import checks
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from .._geometry.surface import Surface, edge_vectors, subdivide
from ._buoyancy import Buoyancy, Footprint
from ._refining import Patch, edge_for


class Hull(Buoyancy, stored_as="forces.Hull"):
    """What engines do with a mesh: heights at the vertices, and depth linear over each triangle.

    It is exact in flat water. In waves it is as good as the triangles are small, so a scene splits
    those that are too long for its water.

    The volume is the sum of the vertical prisms over the clipped triangles. A round shape is some
    hundreds of triangles, grown to its volume. To choose an edge, a scene samples its water under
    the hull's bottom at 24 headings and times, and splits until the plane that best fits the error
    is within 0.4% RMS of the wave height. Calm or long water splits nothing, and `submerged` takes
    the law as it is given.

    Args:
        max_edge: triangles are split until no edge is longer (m), whatever the water.
        refine: False keeps the very mesh, to model an engine that floats on it.
    """

    max_edge: float | None
    refine: bool
    _shown_when_changed = ("refine",)

    def __init__(self, *, max_edge: float | None = None, refine: bool = True) -> None:
        edge = None if max_edge is None else checks.positive("max_edge", max_edge)
        self._define({"max_edge": edge, "refine": checks.flag("refine", refine)})

    def _following(self, shape: Shape, patch: Patch) -> Hull:
        if self.max_edge is not None or not self.refine:
            return self
        return Hull(max_edge=edge_for(shape, patch), refine=False)

    def _smooth(self) -> Buoyancy:
        """In calm water, splitting triangles changes nothing."""
        return Hull(refine=False)

    def _native(self, shape: Shape) -> _core.Buoyancy:
        return _core.Buoyancy.hull(*triangles(shape, self.max_edge))

    def _point_count(self, shape: Shape) -> int:
        return len(triangles(shape, self.max_edge).vertices)

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        vertices, faces = triangles(shape, self.max_edge)
        world = pose._to_world(vertices)
        lowest = world[faces, 2].min(axis=1)
        wet = faces[(lowest < 0) | (lowest == lowest.min())]
        edges = edge_vectors(Surface(world, wet))
        areas = np.abs(np.cross(edges[:, 0], edges[:, 1])[:, 2])
        weights = np.bincount(wet.ravel(), np.repeat(areas, 3), len(world)).astype(np.float64)
        return Footprint(world[weights > 0, :2], weights[weights > 0])


@lru_cache(maxsize=4)
def triangles(shape: Shape, max_edge: float | None) -> Surface:
    return shape._surface if max_edge is None else subdivide(shape._surface, max_edge)
