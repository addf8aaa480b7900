"""A body's true shape in calm water."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base import checks, labels, threads
from .._base.checks import Floats
from .._base.hints import with_options
from .._geometry import rotation
from .._geometry.body import Body
from .._geometry.mesh import Mesh
from .._geometry.motions import NO_LOCKS, Locks
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from .._geometry.symmetry import lies_overturned
from ..waves import Calm, Water
from . import Exact
from ._exact import exact_solid

if TYPE_CHECKING:
    import xarray as xr

CALM = Calm()

_NEUTRAL = 1e-10  # of the stiffest mode's ω²: less is rounding
_TRIM_STEP = 0.02  # rad


class Periods(NamedTuple):
    """Natural periods with no damping or added mass (s): infinite if neutral, NaN if unstable."""

    heave: float
    roll: float
    pitch: float


@dataclass(frozen=True)
class Hydrostatics:
    """How a body floats in calm water.

    Transverse and longitudinal, and the stiffness's axes, follow the body's heading.

    Attributes:
        volume: under water (m³).
        draft: the depth of the lowest point (m).
        center_of_buoyancy, center_of_flotation: in the world (m).
        wetted_area, waterplane_area: m².
        bm_transverse, bm_longitudinal: metacentric radii (m).
        gm_transverse, gm_longitudinal: metacentric heights (m).
        stiffness: 6×6, about the center of mass: surge, sway, heave, roll, pitch, yaw (SI).
        periods: of the three coupled modes, each named for its largest part.
        overturned: the body has an upright, and lies over 60° from it. The rest then describes
            the capsized hull.
    """

    pose: Pose
    volume: float
    draft: float
    center_of_buoyancy: Floats
    center_of_flotation: Floats
    wetted_area: float
    waterplane_area: float
    bm_transverse: float
    bm_longitudinal: float
    gm_transverse: float
    gm_longitudinal: float
    stiffness: Floats
    periods: Periods
    overturned: bool


def hydrostatics(
    body: Body,
    water: Water = CALM,
    pose: Pose | None = None,
    *,
    upright: bool | None = None,
    free: str | Sequence[str] | None = None,
) -> Hydrostatics:
    """How the body floats: at `pose`, or at the stable equilibrium that it reaches from upright.

    Of the water, only the level, density and gravity count. A neutrally buoyant body is placed
    well under the surface. A hull that turns over is described as it then lies, with `overturned`
    true and a warning.

    Args:
        upright: whether the body has a right way up, as in `Scenario`.
        free: as in `Scenario`. A locked roll or pitch stays at 0 in that equilibrium.
    """
    found = hydrostatics_of(body, water, pose, upright, Locks.of(free))
    if found.overturned and pose is None:
        checks.warn(
            overturned_message(
                found.pose.quaternion, "these are the figures of the capsized hull", "upright=False"
            )
        )
    return found


def overturned_message(quaternion: Floats, consequence: str, consent: str) -> str:
    tilt = math.degrees(math.acos(np.clip(rotation.up_in_body(quaternion)[2], -1, 1)))
    message = (
        f"the body does not float upright: it rests overturned, tilted by {tilt:.0f}°, so "
        f"{consequence}. If that is meant, give {consent}. If not, lower its center_of_mass, or "
        "check the mesh's up axis. If a rig holds it upright, leave roll out of free="
    )
    return with_options(message, "center_of_mass", "up")


def hydrostatics_of(
    body: Body,
    water: Water,
    pose: Pose | None = None,
    upright: bool | None = None,
    locks: Locks = NO_LOCKS,
) -> Hydrostatics:
    """As `hydrostatics`, with no warning."""
    body = _checked(body, water)
    upright = None if upright is None else checks.flag("upright", upright)
    if pose is None:
        pose = resting_pose(body, water, Exact()._native(body.shape), locks)
    checks.instance("pose", pose, Pose, "a Pose")
    volume, buoyancy_center = _displaced(body.shape, water, pose)
    if volume == 0:
        raise ValueError("at this pose the body is clear of the water; lower it")
    plane = exact_solid(body.shape).waterplane(pose.position, pose.quaternion, water.level)

    yaw = _heading(pose)
    from_world = rotation.matrix(rotation.from_euler(0, 0, -yaw))
    center = pose._to_world(body.center_of_mass)
    lever = from_world @ (buoyancy_center - center)
    x, y = from_world[:2, :2] @ np.nan_to_num(plane.center - center[:2])
    (xx, xy), (_, yy) = from_world[:2, :2] @ plane.spread @ from_world[:2, :2].T

    lifts = np.array([1, y, -x])  # of the center of flotation, by heave, roll and pitch
    stiffness = np.zeros((6, 6))
    stiffness[2:5, 2:5] = plane.area * np.outer(lifts, lifts)
    stiffness[3:5, 3:5] += np.array([[yy, -xy], [-xy, xx]]) + volume * lever[2] * np.eye(2)
    stiffness[3:5, 5] = -volume * lever[:2]
    stiffness *= water.density * water.gravity
    turn = from_world @ rotation.matrix(pose.quaternion)
    return Hydrostatics(
        pose=pose,
        volume=volume,
        draft=water.level - float(pose.position[2]) + body.shape._extent_along(-turn[2]),
        center_of_buoyancy=buoyancy_center,
        center_of_flotation=np.array([*plane.center, water.level]),
        wetted_area=plane.wetted_area,
        waterplane_area=plane.area,
        bm_transverse=float(yy / volume),
        bm_longitudinal=float(xx / volume),
        gm_transverse=float(yy / volume + lever[2]),
        gm_longitudinal=float(xx / volume + lever[2]),
        stiffness=stiffness,
        periods=natural_periods(body, turn, stiffness[2:5, 2:5]),
        overturned=lies_overturned(body, pose.quaternion, upright),
    )


def at_surface(
    body: Body, water: Water, upright: bool | None = None, locks: Locks = NO_LOCKS
) -> Hydrostatics:
    """The body's hydrostatics, for uses that need it to have a waterline."""
    found = hydrostatics_of(body, water, upright=upright, locks=locks)
    if found.waterplane_area == 0:
        raise ValueError(
            "the body is neutrally buoyant, so it has no waterline; this needs a lower mass"
        )
    return found


def resting_pose(body: Body, water: Water, law: _core.Buoyancy, locks: Locks = NO_LOCKS) -> Pose:
    rest = _core.find_rest(_flat(water), law, locks.put_on(body._native()), threads.poll)
    if rest is None:
        raise _sinks(body, water)
    return body._pose_at(rest.state)


def natural_periods(body: Body, world_from_body: Floats, stiffness: Floats) -> Periods:
    """From the stiffness in heave, roll and pitch. Yaw is free, which lightens the other two."""
    compliance = np.eye(3) / body.mass
    compliance[1:, 1:] = np.linalg.inv(world_from_body @ body.inertia @ world_from_body.T)[:2, :2]
    values, axes = np.linalg.eigh(compliance)
    root = axes * np.sqrt(values) @ axes.T
    squares, modes = np.linalg.eigh(root @ stiffness @ root)
    order = max(
        itertools.permutations(range(3)), key=lambda order: np.square(modes[range(3), order]).sum()
    )

    def period(square: float) -> float:
        if abs(square) <= _NEUTRAL * np.abs(squares).max():
            return math.inf
        return 2 * math.pi / math.sqrt(square) if square > 0 else math.nan

    return Periods(*(period(squares[index]) for index in order))


def righting_curve(body: Body, heel: ArrayLike, *, water: Water = CALM) -> xr.DataArray:
    """The righting arm GZ (m) at each `heel` (rad), with the body free to sink and trim.

    The heel is the roll of `Pose.from_euler`. GZ has the heel's sign when it rights the body.
    """
    import xarray as xr

    body = _checked(body, water)
    angles = np.atleast_1d(checks.array("heel", heel))
    if angles.ndim > 1 or np.abs(angles).max(initial=0) > 2 * np.pi + 1e-9:
        raise ValueError("heel must be a list of angles in radians, within ±2π; see np.radians")
    if body.mass >= water.density * body.shape.volume:
        at_surface(body, water)  # This raises, and says whether it sinks or is neutral.
    arms, trims = np.reshape([_heeled(body, water, angle) for angle in angles], (-1, 2)).T
    coordinates = {"heel": angles, "trim": trims}
    return xr.DataArray(
        arms,
        {name: ("heel", values, labels.attributes(name)) for name, values in coordinates.items()},
        "heel",
        "gz",
        labels.attributes("gz"),
    )


def _heeled(body: Body, water: Water, heel: float) -> tuple[float, float]:
    """GZ, and the trim at which the pitching moment, followed from level, vanishes."""
    from scipy.optimize import brentq

    shape = body.shape
    size = float(np.linalg.norm(np.ptp(shape.bounds, axis=0)))

    def lever(trim: float) -> Floats:
        turned = Pose.from_euler((0, 0, 0), heel, trim)
        offset = -turned._to_world(shape.centroid)

        def at(height: float) -> Pose:
            return Pose(offset + np.array([0, 0, water.level + height]), turned.quaternion)

        def spare_lift(height: float) -> float:
            return _displaced(shape, water, at(height))[0] - body.mass / water.density

        pose = at(brentq(spare_lift, -size, size, xtol=1e-14 * size))
        return _displaced(shape, water, pose)[1] - pose._to_world(body.center_of_mass)

    trim, ahead = 0.0, lever(0)[0]
    step = -math.copysign(_TRIM_STEP, ahead)  # buoyancy ahead of the weight lifts the bow
    if abs(ahead) > 1e-12 * size:
        while lever(trim + step)[0] * ahead > 0 and abs(trim) < 2 * math.pi:
            trim += step
        trim = brentq(lambda angle: lever(angle)[0], trim, trim + step, xtol=1e-13)
    return float(-lever(trim)[1]), trim


def _displaced(shape: Shape, water: Water, pose: Pose) -> tuple[float, Floats]:
    row = np.append(pose.position, pose.quaternion)[None]
    found = exact_solid(shape).immerse(_flat(water), row, 0, 0, threads.poll)[0]
    return float(found[0]), found[1:4]


def _flat(water: Water) -> _core.Water:
    return _core.Water(water.level, water.density, water.gravity, np.empty((0, 6)), None)


def _heading(pose: Pose) -> float:
    """Of the x axis; of the y axis less a right angle, where x is vertical."""
    forward, left, _ = rotation.matrix(pose.quaternion).T
    if math.hypot(forward[0], forward[1]) < 1e-6:
        return math.atan2(-left[0], left[1])
    return math.atan2(forward[1], forward[0])


def _checked(body: Body, water: Water) -> Body:
    """The body as it floats, with its dry hollows."""
    checks.instance("body", body, Body, "a Body, such as Body(shape, mass=1200)")
    checks.instance("water", water, Water, "a water, such as waves.Calm()")
    return body._afloat(water.density)


def _sinks(body: Body, water: Water) -> ValueError:
    shape = body.shape
    most = shape.sealed().volume if isinstance(shape, Mesh) and not body.flooded else shape.volume
    sinks = f"the body sinks: it weighs {body.mass:.6g} kg"
    if body.mass < water.density * most:
        return ValueError(f"{sinks}, and at rest its rim is under water, so it floods")
    return ValueError(f"{sinks}, and fully under it displaces only {water.density * most:.6g} kg")
