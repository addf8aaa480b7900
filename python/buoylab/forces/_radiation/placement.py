"""A table on one body in one water: its frame, its scale, and whether it belongs there."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats
from ..._geometry import rotation
from ..._geometry.body import Body
from ..._geometry.motions import NO_LOCKS, Locks
from ...volume._hydrostatics import Hydrostatics, at_surface
from ...waves import Calm
from .coefficients import RadiationCoefficients
from .memory import Memory

_SAME_BODY = 0.06  # in volume and waterplane: a coarse mesh, and fresh against salt water


class Placement(NamedTuple):
    rest: Hydrostatics
    mass: float  # kg
    origin: Floats  # of the table's frame, in the world at rest
    table_from_body: Floats  # 6×6, for velocities
    memory: Memory  # scaled to this water, in the table's frame

    def coefficients(self, frequency: float) -> tuple[Floats, Floats]:
        """Added mass and damping in body axes, about the center of mass."""
        [masses], [losses] = self.memory.coefficients(np.array([frequency]))
        turn = self.table_from_body
        return turn.T @ masses @ turn, turn.T @ losses @ turn

    def heave_frequency(self) -> float:
        """Where stiffness and inertia cancel in pure heave (rad/s)."""
        from scipy.optimize import brentq

        def excess(omega: float) -> float:
            heave_mass = self.mass + self.memory.coefficients(np.array([omega]))[0][0, 2, 2]
            return float(omega**2 * heave_mass - self.rest.stiffness[2, 2])

        dry = math.sqrt(self.rest.stiffness[2, 2] / self.mass)
        return float(brentq(excess, dry / 1000, dry * 1000))


@lru_cache(maxsize=8)
def place(
    table: RadiationCoefficients,
    body: Body,
    density: float,
    gravity: float,
    locks: Locks = NO_LOCKS,
) -> Placement:
    rest = at_surface(body, Calm(density=density, gravity=gravity), locks=locks)
    _check_belongs(table, body, rest)
    origin = np.zeros(3)
    if table.center_of_buoyancy is not None:
        origin[:2] = (rest.center_of_buoyancy - table.center_of_buoyancy)[:2]
    arm = np.zeros(3)
    if table.rotation_center is not None:
        arm = origin + table.rotation_center - rest.pose._to_world(body.center_of_mass)
    shift = np.eye(6)
    shift[:3, 3:] = np.cross(arm, np.eye(3))  # v + ω × arm

    # Froude's scaling: masses go with the density, and frequencies with √g.
    heavier, faster = density / table.density, math.sqrt(gravity / table.gravity)
    own = table.memory
    memory = own._replace(
        added_mass=own.added_mass * heavier,
        frequency=own.frequency * faster,
        rate_gain=own.rate_gain * heavier * faster,
        gain=own.gain * heavier * faster,
    )
    turn = rotation.for_six_motions(rotation.matrix(rest.pose.quaternion))
    return Placement(rest, body.mass, origin, shift @ turn, memory)


def _check_belongs(table: RadiationCoefficients, body: Body, rest: Hydrostatics) -> None:
    sizes = {
        "displaces {:.4g} m³": (table.volume, rest.volume),
        "has a waterplane of {:.4g} m²": (table.waterplane_area, rest.waterplane_area),
    }
    findings = [
        f"its body {words.format(theirs)}, and this one {words.format(ours)}"
        for words, (theirs, ours) in sizes.items()
        if theirs is not None and abs(theirs / ours - 1) > _SAME_BODY
    ]
    # With nothing else to go by: a hull carries along about as much water as fits round it.
    carried = np.diag(table.memory.added_mass)[:3].max() / table.density
    around = math.pi / 6 * float(np.linalg.norm(np.ptp(body.shape.bounds, axis=0))) ** 3
    if carried > around or 0 < carried < 0.02 * rest.volume:
        findings.append(
            f"it adds the mass of {carried:.4g} m³ of water to a body that displaces "
            f"{rest.volume:.4g} m³"
        )
    if findings:
        raise ValueError(
            f"the radiation table is for another body or another draft: {findings[0]}. Check the "
            "body's size and mass, and WAMIT's length=, or use Radiation.compute(body)"
        )
