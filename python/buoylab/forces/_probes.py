"""Buoyancy in proportion to the depth of a few points."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base import checks
from .._base.checks import Floats
from .._geometry import engines
from .._geometry.body import Body
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from .._geometry.symmetry import Outline
from ..waves import Water
from ._buoyancy import Buoyancy, Footprint

_LENGTH_POWERS = {"area": 2, "max_force": 1, "drag_height": 1}


class Probes(Buoyancy, stored_as="forces.Probes"):
    """Points that each push up with ρ g × their share of an area × their depth, as Crest's boats.

    For a probe of weight w at depth d, and a body of mass m:

        lift = min(ρ g · area · w/Σw · max(d, 0), max_force)
        drag = −m Σ rate (v · e) e

    The three e are the body's x and y axes and the world's vertical. v is the velocity of the
    center of mass, less that of the surface, which is as late as the heights. For `LinearDrag` and
    `submerged_volume`, a probe displaces its area times d. The body counts as sunk if it does not
    float with its center of mass at a depth of the shape's diagonal plus twice the distance to its
    farthest point.

    Crest finds the surface's velocity from two frames of displacement; here it is the exact
    derivative. Crest gives its drag to Unity as an acceleration; here that is a force m times as
    large, with its torque. Crest also fixes ρ at 1000 kg/m³, and can filter out short waves.

    Args:
        points: n×3, in the shape's frame (m).
        area: of all probes together, which is the waterplane that they stand for (m²).
        weights: each probe's share of the area, in proportion; by default all alike.
        max_force: the most that one probe pushes (N).
        drag_forward: slows the velocity along the body's x axis, wet or dry (1/s).
        drag_side: likewise along its y axis.
        drag_up: likewise along the world's vertical.
        drag_height: those three act this far above the shape's origin (m).
        drag_against: the velocity of the "surface" over the shape's origin, waves included, as in
            Crest; or the "current" alone.
        engine: "unreal", "unity" or "godot": all of these are in its units and axes.
    """

    points: Floats
    area: float
    weights: Floats  # one for each
    max_force: float | None
    drag_forward: float
    drag_side: float
    drag_up: float
    drag_height: float
    drag_against: str
    _shown_when_changed = ("drag_forward", "drag_side", "drag_up", "drag_height", "drag_against")

    def __init__(
        self,
        points: ArrayLike,
        area: float,
        *,
        weights: ArrayLike | None = None,
        max_force: float | None = None,
        drag_forward: float = 0,
        drag_side: float = 0,
        drag_up: float = 0,
        drag_height: float = 0,
        drag_against: str = "surface",
        engine: str | None = None,
    ) -> None:
        placed = engines.points_from(engine, checked_points(points))
        shares = None if weights is None else checks.array("weights", weights, (len(placed),))
        if shares is not None:
            checks.positive("each of weights", shares.min())
        arguments: dict[str, Any] = {
            "points": placed,
            "area": checks.positive("area", area),
            "weights": shares,
            "max_force": None if max_force is None else checks.positive("max_force", max_force),
            "drag_forward": checks.non_negative("drag_forward", drag_forward),
            "drag_side": checks.non_negative("drag_side", drag_side),
            "drag_up": checks.non_negative("drag_up", drag_up),
            "drag_height": checks.number("drag_height", drag_height),
            "drag_against": checks.choice("drag_against", drag_against, ("surface", "current")),
        }
        self._define(
            arguments | _in_units(arguments, engine, 1),
            weights=np.ones(len(placed)) if shares is None else shares,
        )

    def to_engine(self, engine: str) -> dict[str, Any]:
        """The arguments in the engine's units and axes, which `engine=` reads back."""
        engine = engines.required(engine)
        points = engines.points_to(engine, self.points).tolist()
        weights = None if self._arguments["weights"] is None else self.weights.tolist()
        converted = _in_units(self._arguments, engine, -1)
        return self._arguments | converted | {"points": points, "weights": weights}

    def _native(self, shape: Shape) -> _core.Buoyancy:
        return _core.Buoyancy.probes(
            self.points,
            self.area * self.weights / self.weights.sum(),
            self.max_force or np.inf,
            (self.drag_forward, self.drag_side, self.drag_up),
            self.drag_height,
            size_of(shape),
            self.drag_against == "surface",
        )

    def _feels_waves(self) -> bool:
        """Whether it has a drag against the waves' own velocity."""
        has_drag = bool(self.drag_forward or self.drag_side or self.drag_up)
        return has_drag and self.drag_against == "surface"

    def _full_volume(self, body: Body, water: Water) -> float:
        if self.max_force is None:
            return body.shape.volume
        return len(self.points) * self.max_force / (water.density * water.gravity)

    def _points(self) -> Floats:
        return self.points

    def _with_points(self, points: Floats) -> Buoyancy:
        return self._replace(points=points)

    def _point_count(self, shape: Shape) -> int:
        return len(self.points)

    def _uses_shape(self) -> bool:
        return False

    def _outline(self, shape: Shape) -> Outline:
        return Outline(self.points, 0, np.average(self.points, axis=0, weights=self.weights))

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        world = pose._to_world(self.points)
        wet = world[:, 2] < 0
        return Footprint(world[wet, :2], self.weights[wet])


def checked_points(points: ArrayLike) -> Floats:
    checked = checks.array("points", points, (None, 3))
    if len(checked) == 0:
        raise ValueError("points must hold at least one point")
    return checked


def size_of(shape: Shape) -> float:
    """Half the diagonal of the shape's bounding box (m).

    The lift of a law of points may grow without end, so this sets how deep its rest is sought.
    """
    return float(np.linalg.norm(np.ptp(shape.bounds, axis=0)) / 2)


def _in_units(arguments: dict[str, Any], engine: str | None, sign: int) -> dict[str, float]:
    """From the engine's with a sign of 1, and to them with -1."""
    return {
        name: float(engines.lengths_from(engine, arguments[name], sign * power))
        for name, power in _LENGTH_POWERS.items()
        if arguments[name] is not None
    }
