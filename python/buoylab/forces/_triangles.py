"""Pressure, friction, pressure drag and slamming on each triangle."""

from __future__ import annotations

import numpy as np

from .. import _core
from .._base import checks
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from .._geometry.surface import edge_vectors
from ._buoyancy import Buoyancy, Footprint
from ._hull import Hull, triangles
from ._refining import Patch

_HIGHEST_POWER = 16
_SLAM_TOLERANCE = 1e-7  # slamming jumps whenever the waterline passes a level edge


class Triangles(Buoyancy, stored_as="forces.Triangles"):
    """Kerner's model for boats: `Hull`'s buoyancy, and three drags on each wet triangle.

    With v a triangle's speed over `reference_speed`, and θ the angle from its normal to its
    velocity, its pressure drag is (linear v + quadratic v²) |cos θ|^falloff.

    In full, take a triangle of area S and outward normal n, whose wet part has area A and a
    centroid with velocity w through the current. With m the body's mass:

        hydrostatic = −ρ g ∫ depth dA · n, at the true center of pressure
        friction = −½ ρ · friction · C_F A |w|² t, with t the direction of w along the triangle
        pressure drag = that pressure × A, along −n for cos θ > 0, and as suction along +n
        slamming = −min(Γ / slam_acceleration, 1)^slam_power · cos θ · 2 m w A / ΣS, for cos θ > 0

    C_F = 0.075 / (log₁₀ Re − 2)², with Re = the body's speed × length / viscosity, and at least
    10⁴. Γ = |A u − (A u) one step earlier| / (S dt), where u is the velocity of the whole
    triangle's center. The first step has no slamming. Under height readback, the earlier A is the
    one that the game found from its late heights.

    One `friction` and one `length` serve the whole hull. The drags act once on each triangle's wet
    part, where other implementations split a wet quadrilateral in two, each in its own way.
    Friction fades linearly within 0.001 rad of a flow square on to a triangle, and pressure drag
    within 0.001 rad of a flow along it. A linear pressure drag makes small motions nonlinear,
    unless pressure and suction are equal with a falloff of 1; `stability` then measures by
    simulation.

    The reference takes the limit Γ = |d(A u)/dt| / S, on which a loop converges at first order.
    That holds the body's acceleration, which slamming changes in turn, so it iterates from no
    slamming until the two agree, and takes the mean if that alternates between two values. Its
    tolerance is then 1e-7 at the finest. A level, flat bottom is wetted all at once: a loop slams
    it for one step, so that impulse shrinks with dt, and the reference has none of it.

    Args:
        friction: multiplies the skin friction of the ITTC 1957 line.
        length: of that line's Reynolds number (m); by default the shape's, along x.
        viscosity: kinematic (m²/s).
        pressure_linear, pressure_quadratic: on triangles that advance through the water (Pa).
        pressure_falloff: the power of cos θ there.
        suction_linear, suction_quadratic: on triangles that retreat (Pa).
        suction_falloff: the power of |cos θ| there.
        reference_speed: m/s.
        slam_acceleration: a triangle that meets the water this suddenly feels all of the slamming
            force (m/s²). By default there is no slamming.
        slam_power: how steeply slamming grows up to there.
        sideways: keeps the horizontal part of the hydrostatic pressure, which in waves pushes the
            body down the slope.
        max_edge: triangles are split until no edge is longer (m), whatever the water.
        refine: as in `Hull`: False keeps the very mesh.
    """

    friction: float
    length: float | None
    viscosity: float
    pressure_linear: float
    pressure_quadratic: float
    pressure_falloff: float
    suction_linear: float
    suction_quadratic: float
    suction_falloff: float
    reference_speed: float
    slam_acceleration: float | None
    slam_power: float
    sideways: bool
    max_edge: float | None
    refine: bool
    _shown_when_changed = (
        "refine",
        "viscosity",
        "pressure_linear",
        "pressure_quadratic",
        "pressure_falloff",
        "suction_linear",
        "suction_quadratic",
        "suction_falloff",
        "reference_speed",
        "slam_power",
        "sideways",
    )

    def __init__(
        self,
        *,
        friction: float = 1,
        length: float | None = None,
        viscosity: float = 1e-6,
        pressure_linear: float = 0,
        pressure_quadratic: float = 0,
        pressure_falloff: float = 0.5,
        suction_linear: float = 0,
        suction_quadratic: float = 0,
        suction_falloff: float = 0.5,
        reference_speed: float = 1,
        slam_acceleration: float | None = None,
        slam_power: float = 2,
        sideways: bool = False,
        max_edge: float | None = None,
        refine: bool = True,
    ) -> None:
        gains = {
            "friction": friction,
            "pressure_linear": pressure_linear,
            "pressure_quadratic": pressure_quadratic,
            "suction_linear": suction_linear,
            "suction_quadratic": suction_quadratic,
        }
        optional = {"length": length, "slam_acceleration": slam_acceleration, "max_edge": max_edge}
        self._define(
            {
                **{name: checks.non_negative(name, value) for name, value in gains.items()},
                "pressure_falloff": _power("pressure_falloff", pressure_falloff, 0),
                "suction_falloff": _power("suction_falloff", suction_falloff, 0),
                "reference_speed": checks.positive("reference_speed", reference_speed),
                "viscosity": checks.positive("viscosity", viscosity),
                **{
                    name: None if value is None else checks.positive(name, value)
                    for name, value in optional.items()
                },
                "slam_power": _power("slam_power", slam_power, 1),
                "sideways": checks.flag("sideways", sideways),
                "refine": checks.flag("refine", refine),
            }
        )

    @property
    def _hull(self) -> Hull:
        return Hull(max_edge=self.max_edge, refine=self.refine)

    def _following(self, shape: Shape, patch: Patch) -> Buoyancy:
        return self._replace(**self._hull._following(shape, patch)._arguments)

    def _native(self, shape: Shape) -> _core.Buoyancy:
        surface = triangles(shape, self.max_edge)
        edges = edge_vectors(surface)
        units = self.reference_speed ** np.array([1.0, 2.0, 0.0])
        pressure = self.pressure_linear, self.pressure_quadratic, self.pressure_falloff
        suction = self.suction_linear, self.suction_quadratic, self.suction_falloff
        return _core.Buoyancy.triangles(
            *surface,
            area=np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).sum() / 2,
            sideways=self.sideways,
            friction=self.friction,
            length=self.length or float(np.ptp(shape.bounds[:, 0])),
            viscosity=self.viscosity,
            pressure=np.divide(pressure, units),
            suction=np.divide(suction, units),
            slam_acceleration=self.slam_acceleration or 0,
            slam_power=self.slam_power,
        )

    def _point_count(self, shape: Shape) -> int:
        return self._hull._point_count(shape)

    def _share_of_water_inertia(self) -> tuple[float, float]:
        return float(self.sideways), 0

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        return self._hull._footprint(shape, pose)

    def _smooth(self) -> Buoyancy:
        """Slamming is of second order or higher in a small motion."""
        return self._replace(slam_acceleration=None)

    def _kink_at_rest(self) -> str | None:
        gains = {self.pressure_linear, self.suction_linear}
        falloffs = {self.pressure_falloff, self.suction_falloff}
        if gains == {0} or (len(gains) == 1 and falloffs == {1}):
            return None
        return "this pressure drag is not linear in a slow motion"

    def _finest_tolerance(self) -> float:
        return 0 if self.slam_acceleration is None else _SLAM_TOLERANCE


def _power(name: str, value: float, lowest: float) -> float:
    power = checks.number(name, value)
    if not lowest <= power <= _HIGHEST_POWER:
        raise ValueError(f"{name} must be from {lowest:g} to {_HIGHEST_POWER}, not {power:g}")
    return power
