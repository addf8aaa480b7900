"""Coefficients over frequency, with their fitted memory."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _checks, _core
from ..._body import Body
from ..._checks import Floats
from ..._hydrostatics import CALM
from ...waves import Water
from ...waves._water import DENSITY, GRAVITY
from .law import Radiation, never_negative, symmetric
from .memory import Complexes, Memory, fit_memory
from .placement import native_table, place

if TYPE_CHECKING:
    import xarray as xr

MOTIONS = ("surge", "sway", "heave", "roll", "pitch", "yaw")
FREQUENCY_LABELS = {"long_name": "frequency", "units": "rad/s"}
FEWEST_FREQUENCIES = 6
MOST_FREQUENCIES = 5000

_ADDED_MASS_LABELS = {"long_name": "added mass", "units": "kg, kg·m or kg·m²"}
_DAMPING_LABELS = {"long_name": "radiation damping", "units": "N·s/m, N·s or N·m·s"}


class Table(Radiation):
    """Coefficients over frequency, from any of the four named constructors of `Radiation`.

    It holds what `Radiation.from_table` describes, and what else a file or a solver can tell.

    Args:
        excitation: in place of `diffraction`: that and the undisturbed wave's force together, in
            water of `depth`.
        volume, waterplane_area: of the body that the table is for, to check against (m³, m²).
        center_of_buoyancy: that body's, in the table's frame. The frame is shifted sideways to
            match it.
        rise: heights of the body above its rest, ascending (m).
        added_mass_by_rise: at infinite frequency, at each.
        strength_by_rise: six for each: how strongly each motion makes waves; 1 at rest.

    Attributes:
        misfit: the passive fit's RMS error, as a share of the memory, in the worst motion.
    """

    frequency: Floats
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
    misfit: float
    _memory: Memory

    def __init__(
        self,
        frequency: ArrayLike,
        added_mass: ArrayLike,
        damping: ArrayLike,
        *,
        infinite_added_mass: ArrayLike | None = None,
        diffraction: ArrayLike | None = None,
        excitation: ArrayLike | None = None,
        direction: ArrayLike | None = None,
        rotation_center: ArrayLike | None = None,
        center_of_buoyancy: ArrayLike | None = None,
        volume: float | None = None,
        waterplane_area: float | None = None,
        rise: ArrayLike | None = None,
        added_mass_by_rise: ArrayLike | None = None,
        strength_by_rise: ArrayLike | None = None,
        tolerance: float = 0.05,
        depth: float | None = None,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> None:
        omega = checked_frequencies(frequency)
        count = len(omega)
        angles = _optional("direction", direction, (None,))
        rises = _optional("rise", rise, (None,))
        drafts = 0 if rises is None else len(rises)
        arguments: dict[str, Any] = {
            "frequency": omega,
            "added_mass": _checks.array("added_mass", added_mass, (count, 6, 6)),
            "damping": _checks.array("damping", damping, (count, 6, 6)),
            "infinite_added_mass": _optional("infinite_added_mass", infinite_added_mass, (6, 6)),
            "diffraction": _wrenches("diffraction", diffraction, count, angles),
            "excitation": _wrenches("excitation", excitation, count, angles),
            "direction": angles,
            "rotation_center": _optional("rotation_center", rotation_center, (3,)),
            "center_of_buoyancy": _optional("center_of_buoyancy", center_of_buoyancy, (3,)),
            "volume": _size("volume", volume),
            "waterplane_area": _size("waterplane_area", waterplane_area),
            "rise": rises,
            "added_mass_by_rise": _optional(
                "added_mass_by_rise", added_mass_by_rise, (drafts, 6, 6)
            ),
            "strength_by_rise": _optional("strength_by_rise", strength_by_rise, (drafts, 6)),
            "tolerance": _checks.positive("tolerance", tolerance),
            "depth": _size("depth", depth),
            "density": _checks.positive("density", density),
            "gravity": _checks.positive("gravity", gravity),
        }
        if rises is not None and (
            drafts < 2
            or (np.diff(rises) <= 0).any()
            or added_mass_by_rise is None
            or strength_by_rise is None
        ):
            raise ValueError("rise must ascend, with added_mass_by_rise and strength_by_rise given")
        memory = _fitted(arguments)
        self._define(arguments, _memory=memory, misfit=memory.misfit)

    def __repr__(self) -> str:
        return f"Radiation.from_table{super().__repr__().removeprefix(type(self).__name__)}"

    def constant(
        self, body: Body, *, frequency: float | None = None, water: Water = CALM
    ) -> Radiation:
        """The coefficients at one frequency, with no memory and no diffraction.

        Args:
            frequency: rad/s; by default that at which the body heaves freely.
            water: its density and gravity count.
        """
        _checks.instance("body", body, Body, "a Body, such as Body(shape, mass=1200)")
        _checks.instance("water", water, Water, "a water, such as waves.Calm()")
        placed = place(self, body, water.density, water.gravity)
        if frequency is None:
            frequency = placed.heave_frequency()
        masses, losses = placed.coefficients(_checks.positive("frequency", frequency))
        return Radiation(never_negative(masses), never_negative(losses))

    def coefficients(self) -> xr.Dataset:
        """The table and its fit, over `source`, `frequency`, `force` and `motion`."""
        import xarray as xr

        masses, losses = self._memory.coefficients(self.frequency)
        dims = "source", "frequency", "force", "motion"
        return xr.Dataset(
            {
                "added_mass": (dims, [self.added_mass, masses], _ADDED_MASS_LABELS),
                "damping": (dims, [self.damping, losses], _DAMPING_LABELS),
            },
            coords={
                "source": ["table", "fit"],
                "frequency": ("frequency", self.frequency, FREQUENCY_LABELS),
                "force": list(MOTIONS),
                "motion": list(MOTIONS),
            },
        )

    def _add_to(self, native: _core.Body, body: Body) -> None:
        _core.set_radiation_table(native, partial(native_table, self, body))

    def _check_real_time(self) -> None:
        raise ValueError(
            "radiation with memory or diffraction is for the Reference alone. Give the FrameLoop "
            "its coefficients at one frequency, radiation.constant(body), and judge it with "
            "reference=forces.Pressure(radiation)"
        )


def checked_frequencies(frequency: ArrayLike) -> Floats:
    omega = _checks.array("frequency", frequency, (None,))
    if not FEWEST_FREQUENCIES <= len(omega) <= MOST_FREQUENCIES:
        raise ValueError(
            f"a memory is fitted to between {FEWEST_FREQUENCIES} and {MOST_FREQUENCIES:,} "
            f"frequencies, not {len(omega)}; Radiation(added_mass, damping) takes those of one"
        )
    if omega[0] <= 0 or (np.diff(omega) <= 0).any():
        raise ValueError("frequency must ascend from above 0 (rad/s)")
    return omega


def _optional(name: str, value: ArrayLike | None, shape: tuple[int | None, ...]) -> Floats | None:
    return None if value is None else _checks.array(name, value, shape)


def _size(name: str, value: float | None) -> float | None:
    return None if value is None else _checks.positive(name, value)


def _wrenches(name: str, value: Any, count: int, direction: Floats | None) -> Complexes | None:
    if value is None:
        return None
    if direction is None or len(direction) == 0:
        raise ValueError(f"{name} needs the direction of each of its waves")
    return _checks.complex_array(name, value, (count, len(direction), 6))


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
        _checks.warn(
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
