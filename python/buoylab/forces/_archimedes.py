"""Buoyancy from any volume method."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base import checks
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from ..volume import AllOrNothing, Exact
from ..volume._method import Method
from ._buoyancy import Buoyancy, Footprint
from ._hull import Hull

_EXACT = Exact()
_JUMP_TOLERANCE = 1e-7  # a tighter one spends all its steps on the jumps of wet-or-dry points


class Archimedes(Buoyancy, stored_as="forces.Archimedes"):
    """ρ g V at the centroid, with both taken from a method of `buoylab.volume`.

    A point is wet or dry, so its force jumps. The reference spreads each jump over a ten-thousandth
    of the body's radius, and holds a tolerance of 1e-7 at best. The rest pose and the growth rate
    are those of the same points, blurred over their spacing. `AllOrNothing` starts from the true
    shape's rest. A force at the center has no potential, so a body that turns shows an energy error
    even in the reference, and nothing rights it.
    """

    method: Method

    def __init__(self, method: Method = _EXACT) -> None:
        checks.instance("method", method, Method, "a method, such as volume.MonteCarlo(256)")
        self._define({"method": method})

    def _native(self, shape: Shape) -> _core.Buoyancy:
        return self.method._native(shape)

    def _point_count(self, shape: Shape) -> int:
        return self.method._point_count(shape)

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        return Hull(max_edge=np.ptp(shape.bounds, axis=0).max() / 8)._footprint(shape, pose)

    def _smooth(self) -> Buoyancy:
        return Archimedes(_EXACT if self.method == AllOrNothing() else self.method._smooth())

    def _jumps_at(self, pose: Pose) -> bool:
        return self.method == AllOrNothing()

    def _ramped(self, depth: float) -> Buoyancy:
        return Archimedes() if self.method == AllOrNothing() else self

    def _finest_tolerance(self) -> float:
        return 0 if self._smooth() == self else _JUMP_TOLERANCE
