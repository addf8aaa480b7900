"""A table of coefficients over frequency as a plain record, checked and with its fitted memory."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._base import checks
from ..._base.checks import Floats
from ..._geometry.motions import MOTIONS
from .matrices import never_negative, symmetric
from .memory import Complexes, Memory, fit_memory

FEWEST_FREQUENCIES = 6
MAX_FREQUENCIES = 5000


@dataclass(frozen=True, eq=False)
class RadiationCoefficients:
    """The arguments of a `RadiationTable`, which describes them, and its memory."""

    frequency: Floats
    added_mass: Floats
    diffraction: Complexes | None
    excitation: Complexes | None
    direction: Floats | None
    rotation_center: Floats | None
    center_of_buoyancy: Floats | None
    volume: float | None
    waterplane_area: float | None
    rise: Floats | None
    added_mass_by_rise: Floats | None
    strength_by_rise: Floats | None
    depth: float | None
    density: float
    gravity: float
    memory: Memory

    @classmethod
    def fitted(cls, arguments: dict[str, Any]) -> RadiationCoefficients:
        given = {**arguments, "memory": _fitted(arguments)}
        return cls(**{field.name: given[field.name] for field in fields(cls)})


def checked_frequencies(frequency: ArrayLike) -> Floats:
    omega = checks.array("frequency", frequency, (None,))
    if not FEWEST_FREQUENCIES <= len(omega) <= MAX_FREQUENCIES:
        raise ValueError(
            f"a memory is fitted to between {FEWEST_FREQUENCIES} and {MAX_FREQUENCIES:,} "
            f"frequencies, not {len(omega)}; Radiation(added_mass, damping) takes those of one"
        )
    if omega[0] <= 0 or (np.diff(omega) <= 0).any():
        raise ValueError("frequency must ascend from above 0 (rad/s)")
    return omega


def memory_of(
    omega: Floats, added_mass: Floats, damping: Floats, limit: Floats | None, gravity: float
) -> Memory:
    known = None if limit is None else symmetric(limit)
    return fit_memory(omega, symmetric(added_mass), symmetric(damping), known, gravity)


def _fitted(table: dict[str, Any]) -> Memory:
    omega, limit = table["frequency"], table["infinite_added_mass"]
    damping = symmetric(table["damping"])
    memory = memory_of(omega, table["added_mass"], damping, limit, table["gravity"])
    if memory.misfit > table["tolerance"]:
        raise ValueError(
            f"no passive model fits this table: the best is {memory.misfit:.1%} out, and tolerance "
            f"is {table['tolerance']:.3g}. {_diagnosis(omega, damping)}, or raise tolerance="
        )
    diagonal = np.diag(memory.added_mass)
    if diagonal[:3].min() < -0.01 * np.abs(diagonal[:3]).max():
        raise ValueError(
            "the added mass at infinite frequency is negative, which no body's is; check the "
            "table's signs, or extend it to higher frequencies"
        )
    heave = damping[:, 2, 2]
    if heave[-1] > 0.9 * heave.max() > 0:
        checks.warn(
            f"the table ends at {omega[-1]:.3g} rad/s, before the heave damping has passed its "
            "peak, so faster motion is guessed. Check that no file is cut short, or extend it"
        )
    return memory._replace(added_mass=never_negative(memory.added_mass))


def _diagnosis(omega: Floats, damping: Floats) -> str:
    own = np.einsum("wii->wi", damping)
    # Against the strongest of its kind, translation or rotation.
    shares = own / np.repeat(np.abs(own).reshape(-1, 2, 3).max(axis=(0, 2)) + 1e-300, 3)
    row, motion = np.nonzero(shares < -0.05)
    if len(row):
        return (
            f"Its {MOTIONS[motion[0]]} damping is negative at {omega[row[0]]:.3g} rad/s, which "
            "would create energy. Check its sign, compute it again with more panels and a lid, "
            "end the table below there (max_frequency= of load)"
        )
    return (
        "Its added mass and damping do not belong together, or are too jagged. Check their units "
        "and the infinite frequency, compute them again with more panels and a lid, cut off the "
        "highest frequencies (max_frequency= of load)"
    )
