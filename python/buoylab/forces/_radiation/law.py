"""Radiation with constant coefficients, and the tables that its named constructors return."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _core
from ..._base import checks
from ..._base.checks import Floats
from ..._geometry.body import Body
from ..._geometry.motions import MOTIONS, Locks
from ...volume._hydrostatics import CALM
from ...waves import Water
from ...waves._water import DENSITY, GRAVITY
from .._force import Force
from .coefficients import RadiationCoefficients, checked_frequencies
from .computing import compute_table
from .files import reading_table
from .hemisphere import hemisphere_table
from .matrices import never_negative, symmetric
from .memory import Complexes
from .native import native_table
from .placement import place

if TYPE_CHECKING:
    import xarray as xr

_ROUNDING = 1e-5  # of the largest entry: a matrix typed with six digits
FREQUENCY_LABELS = {"long_name": "frequency", "units": "rad/s"}
_ADDED_MASS_LABELS = {"long_name": "added mass", "units": "kg, kg·m or kg·m²"}
_DAMPING_LABELS = {"long_name": "radiation damping", "units": "N·s/m, N·s or N·m·s"}


class Radiation(
    Force, stored_as="forces.Radiation", in_toml=("hemisphere", "load", "compute", "from_table")
):
    """The water that a body pushes about as it moves: added mass, and the waves that it makes.

    This constructor takes constant coefficients, which a `FrameLoop` can use too. They are fixed in
    the body, in its axes and about its center of mass, and act in and out of the water. The other
    constructors give tables over frequency, which have memory and are for the `Reference` alone.

    Args:
        added_mass: 6×6, in the order surge, sway, heave, roll, pitch, yaw (kg, kg·m, kg·m²). Or
            its diagonal: six numbers, three for the translations, or one for all three.
        damping: likewise (N·s/m, N·s, N·m·s); by default none.
        against: "waves" resists the motion relative to the water's own over the waterplane, and
            the hull feels that water's acceleration. "still" resists the body's own motion, as a
            game does that only raises the mass.
    """

    added_mass: Floats
    damping: Floats
    against: str
    _shown_when_changed = ("against",)

    def __init__(
        self, added_mass: ArrayLike, damping: ArrayLike | None = None, *, against: str = "waves"
    ) -> None:
        checks.choice("against", against, ("waves", "still"))
        masses = checks.array("added_mass", added_mass)
        losses = None if damping is None else checks.array("damping", damping)
        mass_matrix = _matrix("added_mass", masses)
        if np.abs(mass_matrix - mass_matrix.T).max() > _ROUNDING * np.abs(mass_matrix).max():
            raise ValueError("added_mass must be symmetric; average it with its transpose")
        self._define(
            {"added_mass": masses, "damping": losses, "against": against},
            added_mass=symmetric(mass_matrix),
            damping=np.zeros((6, 6)) if losses is None else _matrix("damping", losses),
        )

    @classmethod
    def hemisphere(cls, radius: float, *, draft_dependent: bool = False) -> RadiationTable:
        """A half-sunk sphere in deep water, in heave only, from Hulme's table of 1982.

        It has no diffraction. It takes its density and gravity from the scene's water.

        Args:
            radius: m.
            draft_dependent: let the added mass and the memory follow the draft, for large motions.
        """
        return Hemisphere(radius, draft_dependent=draft_dependent)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        rotation_center: ArrayLike | None = None,
        diffraction: bool = True,
        max_frequency: float | None = None,
        tolerance: float = 0.05,
        length: float = 1,
        depth: float | None = None,
        gravity: float = GRAVITY,
    ) -> RadiationTable:
        """The table in a Capytaine NetCDF file, or in WAMIT's .1 file and those beside it.

        WAMIT's files never give the rotation center, so give XBODY if that was not the center of
        mass. The first column of a .1 file must be the period. A table is scaled to the density and
        gravity of the scene's water, and not to its depth.

        A missing infinite frequency is fitted. NaN at up to a fifth of the frequencies is left out,
        and motions that are missing get no radiation. One wave direction serves all round for a
        body of revolution, and directions on one side are mirrored for a symmetric body; a wave
        with no direction near it stops the run. A file that is cut short, or has several bodies or
        forward speed, is refused. So is a table whose volume or waterplane is 6% from the body's; a
        lone .1 file has neither, and is refused only if its added mass is far out of scale.

        Args:
            rotation_center: as in `from_table`; by default the file's, or the center of mass.
            diffraction: whether to use it, where the files have it.
            max_frequency: leave out what lies above this (rad/s).
            tolerance: as in `from_table`.
            length: WAMIT's length scale ULEN (m).
            depth: of WAMIT's water (m), by default deep. It is needed only for a .3 file with no
                .3fk or .3sc file, from which the undisturbed wave's force must be taken away.
            gravity: WAMIT's GRAV (m/s²).
        """
        with reading_table(
            path, rotation_center, diffraction, max_frequency, length, depth, gravity
        ) as arguments:
            return RadiationTable(**arguments, tolerance=tolerance)

    @classmethod
    def compute(
        cls,
        body: Body,
        *,
        panels: int = 800,
        frequency: ArrayLike | None = None,
        directions: int = 24,
        draft_dependent: bool = False,
        tolerance: float = 0.05,
        depth: float | None = None,
        density: float = DENSITY,
        gravity: float = GRAVITY,
        upright: bool | None = None,
        free: str | Sequence[str] | None = None,
    ) -> RadiationTable:
        """The table of the body at rest, from Capytaine: pip install "buoylab[capytaine]".

        A hull's coefficients often turn jagged at high frequencies. With the default frequencies,
        the top ones are dropped until the fit holds, with a warning. Those given are never dropped.

        With `draft_dependent`, the added mass follows the height of the center of mass over the
        water, by Lagrange's equations, and vanishes in the air. Each motion's memory is scaled to
        the damping at that draft, alike on the way in and out, so it stays passive.

        Args:
            panels: on the wet hull, at most. The time grows with their square, or faster.
            frequency: rad/s; by default 36, up to the highest that the panels resolve.
            directions: of the diffracted waves, evenly round the circle; 0 for no diffraction.
            draft_dependent: solve ten more drafts, so that added mass and memory follow the draft.
            tolerance: as in `from_table`.
            depth: m; by default deep.
            upright: as in `Scenario`. A hull that rests overturned is refused, unless it is False.
            free: as in `Scenario`, for a hull that its rig holds upright.
        """
        arguments = compute_table(
            body,
            panels,
            frequency,
            directions,
            draft_dependent,
            tolerance,
            depth,
            density,
            gravity,
            upright,
            Locks.of(free),
        )
        return RadiationTable(**arguments)

    @classmethod
    def from_table(
        cls,
        frequency: ArrayLike,
        added_mass: ArrayLike,
        damping: ArrayLike,
        *,
        infinite_added_mass: ArrayLike | None = None,
        diffraction: ArrayLike | None = None,
        direction: ArrayLike | None = None,
        rotation_center: ArrayLike | None = None,
        tolerance: float = 0.05,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> RadiationTable:
        """Coefficients from any panel method.

        The table's frame is the world's when the body rests with its shape's origin over the
        world's, on water of level 0. For other water the table is scaled by density and gravity.

        Args:
            frequency: n of them, ascending (rad/s).
            added_mass, damping: n×6×6, in SI units.
            infinite_added_mass: 6×6; by default it is fitted.
            diffraction: complex, n × directions × 6. A wave of height Re e^(−iωt) at the origin
                adds the wrench Re(diffraction e^(−iωt)) to that of its own pressure.
            direction: where each of those waves travels (rad).
            rotation_center: in the table's frame (m); by default the center of mass.
            tolerance: the passive fit's RMS error may be this share of the memory.
        """
        return RadiationTable(
            frequency,
            added_mass,
            damping,
            infinite_added_mass=infinite_added_mass,
            diffraction=diffraction,
            direction=direction,
            rotation_center=rotation_center,
            tolerance=tolerance,
            density=density,
            gravity=gravity,
        )

    def _add_to(self, native: _core.Body, body: Body) -> None:
        has_other = np.any(native.added_mass) or np.any(native.radiation_damping)
        if has_other and native.moving_water.carries_radiation != self._feels_moving_water():
            raise ValueError(
                'a body\'s Radiation must all be against "waves", or all against "still"'
            )
        native.moving_water.carries_radiation = self._feels_moving_water()
        native.added_mass = np.add(native.added_mass, self.added_mass)
        native.radiation_damping = np.add(native.radiation_damping, self.damping)

    def _feels_moving_water(self) -> bool:
        return self.against == "waves"


class RadiationTable(
    Radiation, stored_as="forces.Radiation.from_table", has_call=False, in_toml=("constant",)
):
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
    _coefficients: RadiationCoefficients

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
            "added_mass": checks.array("added_mass", added_mass, (count, 6, 6)),
            "damping": checks.array("damping", damping, (count, 6, 6)),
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
            "tolerance": checks.positive("tolerance", tolerance),
            "depth": _size("depth", depth),
            "density": checks.positive("density", density),
            "gravity": checks.positive("gravity", gravity),
        }
        if rises is not None and (
            drafts < 2
            or (np.diff(rises) <= 0).any()
            or added_mass_by_rise is None
            or strength_by_rise is None
        ):
            raise ValueError("rise must ascend, with added_mass_by_rise and strength_by_rise given")
        fitted = RadiationCoefficients.fitted(arguments)
        self._define(arguments, _coefficients=fitted, misfit=fitted.memory.misfit)

    def __repr__(self) -> str:
        return f"Radiation.from_table{super().__repr__().removeprefix(type(self).__name__)}"

    def constant(
        self,
        body: Body,
        *,
        frequency: float | None = None,
        water: Water = CALM,
        free: str | Sequence[str] | None = None,
    ) -> Radiation:
        """The coefficients at one frequency, with no memory and no diffraction.

        Args:
            frequency: rad/s; by default that at which the body heaves freely.
            water: its density and gravity count.
            free: as in `Scenario`.
        """
        checks.instance("body", body, Body, "a Body, such as Body(shape, mass=1200)")
        checks.instance("water", water, Water, "a water, such as waves.Calm()")
        placed = place(self._coefficients, body, water.density, water.gravity, Locks.of(free))
        if frequency is None:
            frequency = placed.heave_frequency()
        masses, losses = placed.coefficients(checks.positive("frequency", frequency))
        return Radiation(never_negative(masses), never_negative(losses))

    def coefficients(self) -> xr.Dataset:
        """The table and its fit, over `source`, `frequency`, `force` and `motion`."""
        import xarray as xr

        masses, losses = self._coefficients.memory.coefficients(self.frequency)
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
        table = partial(native_table, self._coefficients, body, Locks.of_native(native))
        _core.set_radiation_table(native, table)

    def _feels_moving_water(self) -> bool:
        """A table has its diffraction instead."""
        return False

    def _check_real_time(self) -> None:
        raise ValueError(
            "radiation with memory or diffraction is for the Reference alone. Give the FrameLoop "
            "its coefficients at one frequency, radiation.constant(body), and judge it with "
            "reference=forces.Pressure(radiation)"
        )


class Hemisphere(RadiationTable, stored_as="forces.Radiation.hemisphere"):
    radius: float
    draft_dependent: bool

    def __init__(self, radius: float, *, draft_dependent: bool = False) -> None:
        a = checks.positive("radius", radius)
        if not 1e-6 <= a <= 1e6:
            raise ValueError(f"radius must be from 1e-06 to 1e+06 m, not {a:g}")
        checks.instance("draft_dependent", draft_dependent, bool, "True or False")
        super().__init__(**hemisphere_table(a, draft_dependent))
        self._define({"radius": a, "draft_dependent": draft_dependent}, **vars(self))

    def __repr__(self) -> str:
        option = ", draft_dependent=True" if self.draft_dependent else ""
        return f"Radiation.hemisphere(radius={self.radius!r}{option})"


def _matrix(name: str, given: Floats) -> Floats:
    matrix = given
    if given.shape in ((), (3,), (6,)):
        matrix = np.diag(given if given.size == 6 else np.append(np.full(3, given), [0, 0, 0]))
    if matrix.shape != (6, 6):
        raise ValueError(
            f"{name} must be 1, 3, 6 or 6×6 numbers, but its shape is {given.shape}; "
            "Radiation.from_table takes coefficients over frequency"
        )
    least = np.linalg.eigvalsh(symmetric(matrix))[0]
    if least < -_ROUNDING * np.abs(matrix).max() or np.diag(matrix).min() < 0:
        raise ValueError(
            f"{name} must have no negative eigenvalue, or it would create energy, but has {least:g}"
        )
    return matrix


def _optional(name: str, value: ArrayLike | None, shape: tuple[int | None, ...]) -> Floats | None:
    return None if value is None else checks.array(name, value, shape)


def _size(name: str, value: float | None) -> float | None:
    return None if value is None else checks.positive(name, value)


def _wrenches(name: str, value: Any, count: int, direction: Floats | None) -> Complexes | None:
    if value is None:
        return None
    if direction is None or len(direction) == 0:
        raise ValueError(f"{name} needs the direction of each of its waves")
    return checks.complex_array(name, value, (count, len(direction), 6))
