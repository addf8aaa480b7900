"""Hands a table, placed on its body, to the reference."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from ... import _core
from ..._base.checks import Floats
from ..._geometry import rotation
from ..._geometry.body import Body
from ..._geometry.motions import Locks
from .coefficients import RadiationCoefficients
from .diffraction import diffraction_grid
from .matrices import never_negative
from .placement import place


@lru_cache(maxsize=4)
def native_table(
    table: RadiationCoefficients, body: Body, locks: Locks, density: float, gravity: float
) -> _core.Radiation:
    placed = place(table, body, density, gravity, locks)
    memory, pose = placed.memory, placed.rest.pose
    heavier, faster = density / table.density, math.sqrt(gravity / table.gravity)
    center = pose._to_world(body.center_of_mass)
    native = _core.Radiation(placed.table_from_body)
    for section in zip(
        memory.frequency, memory.damping_ratio, memory.rate_gain, memory.gain, strict=True
    ):
        native.add_oscillator(*section)

    if table.rise is None or table.added_mass_by_rise is None or table.strength_by_rise is None:
        native.add_draft(center[2], memory.added_mass, np.zeros((6, 6)), np.ones(6), np.zeros(6))
    else:
        masses = np.array([never_negative(each) * heavier for each in table.added_mass_by_rise])
        strengths = table.strength_by_rise
        columns = masses, _slopes(table.rise, masses), strengths, _slopes(table.rise, strengths)
        for draft in zip(center[2] + table.rise, *columns, strict=True):
            native.add_draft(*draft)

    if table.diffraction is not None or table.excitation is not None:
        frequencies, wrenches = diffraction_grid(table, body, placed)
        native.set_diffraction(
            (placed.origin - center) @ rotation.matrix(pose.quaternion),
            frequencies * faster,
            wrenches * heavier * faster**2,
        )
    return native


def _slopes(rise: Floats, values: Floats) -> Floats:
    """Of a cubic that does not overshoot, and levels off at the ends."""
    from scipy.interpolate import PchipInterpolator

    slopes: Floats = PchipInterpolator(rise, values)(rise, 1)
    slopes[[0, -1]] = 0
    return slopes
