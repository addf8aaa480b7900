"""Buoyancy under one plane for the whole body."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base import checks
from .._base.checks import Floats
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from ._buoyancy import Buoyancy, Footprint

_CROSS = 1e-3 * np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])  # m, for the slope at a point


class Plane(Buoyancy, stored_as="forces.Plane"):
    """The shape's exact volume under the water's plane at one point, with drag, as in Jolt.

    With V that volume, V₀ the whole volume and m the mass, these act at the centroid of V:

        ρ' = ratio · m / V₀, or the water's ρ without a ratio
        lift = ρ' g V, straight up
        drag = −½ ρ' · linear_drag · A |v| v
        torque = −angular_drag · m (V/V₀) l² ω

    v is that centroid's velocity through the current. A is the shadow along v of the shape's whole
    bounding box, however little is wet, and l is the mean of that box's sides.

    A frame loop cuts the drag so that it changes the velocity in one step by no more than the
    body's speed, and the torque likewise; the reference has no such clamp. The torque's acts
    however slow the motion, so with an `angular_drag`, `stability` measures by simulation. A
    request that looks ahead, or goes to a live device, is clamped with the length of the step
    before it.

    Jolt floats a capsule or a cylinder as its bounding box, and a sphere by the exact cap; here V
    comes from the shape's triangles. Jolt's caller chooses the plane; here its slope is the
    surface's own at `at`.

    Args:
        ratio: the buoyancy of the body when all under, over its weight; above 1 it floats. It
            sets the fluid's density for this law, which is otherwise the water's.
        linear_drag: the coefficient of a drag that is quadratic in the velocity.
        angular_drag: of a torque against the angular velocity (1/s).
        at: the point over which the water is sampled, in the shape's frame (m); by default its
            centroid.
        tilts: the plane takes the water's slope there; otherwise it is level.
    """

    ratio: float | None
    linear_drag: float
    angular_drag: float
    at: Floats | None
    tilts: bool
    _shown_when_changed = ("tilts",)

    def __init__(
        self,
        ratio: float | None = None,
        *,
        linear_drag: float = 0,
        angular_drag: float = 0,
        at: ArrayLike | None = None,
        tilts: bool = True,
    ) -> None:
        self._define(
            {
                "ratio": None if ratio is None else checks.positive("ratio", ratio),
                "linear_drag": checks.non_negative("linear_drag", linear_drag),
                "angular_drag": checks.non_negative("angular_drag", angular_drag),
                "at": None if at is None else checks.array("at", at, (3,)),
                "tilts": checks.flag("tilts", tilts),
            }
        )

    def _sounded(self, shape: Shape) -> Floats:
        return shape.centroid if self.at is None else self.at

    def _native(self, shape: Shape) -> _core.Buoyancy:
        return _core.Buoyancy.plane(
            *shape._surface,
            volume=shape.volume,
            box=np.ptp(shape.bounds, axis=0),
            at=self._sounded(shape),
            tilts=self.tilts,
            ratio=self.ratio or 0,
            linear_drag=self.linear_drag,
            angular_drag=self.angular_drag,
        )

    def _kink_at_rest(self) -> str | None:
        """Whether the clamp acts depends on the step, but not on how slow the motion is."""
        return "the clamp on the angular drag is not linear" if self.angular_drag else None

    def _point_count(self, shape: Shape) -> int:
        return 5 if self.tilts else 1

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        points = pose._to_world(self._sounded(shape))[:2] + _CROSS * self.tilts
        return Footprint(points, np.ones(len(points)))
