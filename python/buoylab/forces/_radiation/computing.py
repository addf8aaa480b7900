"""Runs Capytaine on a body's wet hull."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._base import checks
from ..._base.checks import Floats
from ..._geometry.body import Body
from ..._geometry.motions import MOTIONS, Locks
from ..._geometry.pose import Pose
from ..._geometry.rotation import matrix, up_in_body
from ..._geometry.surface import Surface, edge_vectors
from ...spectra._dispersion import frequency_of
from ...volume._hydrostatics import Hydrostatics, at_surface, overturned_message
from ...waves import Calm
from .coefficients import FEWEST_FREQUENCIES, checked_frequencies, memory_of
from .matrices import symmetric
from .memory import Complexes
from .panels import wet_panels

_FREQUENCIES = 36
_EDGES_PER_WAVE = 6
_RISES = 0.25, 0.5, 0.7, 0.85, 0.95  # as shares of the draft, and downward of the freeboard
_FREQUENCIES_PER_DRAFT = 12


def compute_table(
    body: Body,
    panels: int,
    frequency: ArrayLike | None,
    directions: int,
    draft_dependent: bool,
    tolerance: float,
    depth: float | None,
    density: float,
    gravity: float,
    upright: bool | None,
    locks: Locks,
) -> dict[str, Any]:
    water = Calm(density=density, gravity=gravity)
    rest = at_surface(body, water, upright, locks)
    if rest.overturned:
        consequence = "the table would be that of the capsized hull"
        raise ValueError(overturned_message(rest.pose.quaternion, consequence, "upright=False"))
    body = body._afloat(density)
    most = checks.whole("panels", panels, 50, 10_000)
    count = checks.whole("directions", directions, 0, 360)
    checks.positive("tolerance", tolerance)
    if 0 < count < 8:
        raise ValueError(f"directions must be 0, or 8 or more to cover the circle, not {count}")
    if depth is not None and checks.positive("depth", depth) <= rest.draft:
        raise ValueError(f"depth must be more than the body's draft of {rest.draft:.3g} m")
    omega = None if frequency is None else checked_frequencies(frequency)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)

    with _capytaine() as library:
        basin = _Basin(library, body, rest.pose, most, water, depth)
        if omega is None:
            omega = basin.resolved_frequencies()
        masses, losses, scattered = basin.solve(omega, angles)
        [limit], _, _ = basin.solve(np.array([np.inf]))
        fewest = FEWEST_FREQUENCIES if frequency is None else len(omega)
        kept = _rows_that_fit(omega, masses, losses, limit, gravity, tolerance, fewest)
        if kept < len(omega):
            _warn_of_cut(omega[kept - 1], omega[-1], _quickest_swing(body, rest, limit))
        omega, masses, losses, scattered = (
            omega[:kept],
            masses[:kept],
            losses[:kept],
            scattered[:kept],
        )
        drafts: dict[str, Any] = {}
        if draft_dependent:
            top = rest.pose.position[2] + body.shape._extent_along(up_in_body(rest.pose.quaternion))
            room = min(top, 2 * rest.draft, (depth or math.inf) - rest.draft)
            drafts = _by_rise(basin, omega, losses, limit, rest.draft, room)
    return {
        "frequency": omega,
        "added_mass": masses,
        "damping": losses,
        "infinite_added_mass": limit,
        "diffraction": scattered if count else None,
        "direction": angles if count else None,
        "rotation_center": basin.center,
        "center_of_buoyancy": rest.center_of_buoyancy,
        "volume": rest.volume,
        "waterplane_area": rest.waterplane_area,
        "tolerance": tolerance,
        "depth": depth,
        "density": density,
        "gravity": gravity,
        **drafts,
    }


def _rows_that_fit(
    omega: Floats,
    masses: Floats,
    losses: Floats,
    limit: Floats,
    gravity: float,
    tolerance: float,
    fewest: int,
) -> int:
    """The most rows from the bottom: it is at high frequencies that a table turns jagged."""
    best = math.inf
    for count in range(len(omega), fewest - 1, -1):
        misfit = memory_of(omega[:count], masses[:count], losses[:count], limit, gravity).misfit
        if misfit <= tolerance:
            return count
        best = min(best, misfit)
    raise ValueError(
        f"no passive model fits what Capytaine found from {omega[0]:.3g} to {omega[-1]:.3g} rad/s: "
        f"the best is {best:.1%} out, and tolerance is {tolerance:.3g}. Give a frequency= that "
        "ends lower or is more closely spaced, give more panels=, or raise tolerance="
    )


def _quickest_swing(body: Body, rest: Hydrostatics, added_mass: Floats) -> float:
    """Roughly the highest natural frequency of heave, roll and pitch (rad/s)."""
    turn = matrix(rest.pose.quaternion)
    own = np.append(body.mass, np.diag(turn @ body.inertia @ turn.T)[:2])
    return math.sqrt((np.diag(rest.stiffness)[2:5] / (own + np.diag(added_mass)[2:5])).max())


def _warn_of_cut(kept: float, solved: float, natural: float) -> None:
    cost = (
        f"That is below the body's highest natural frequency, about {natural:.3g} rad/s, so the "
        "damping of its own swings is a guess"
        if kept < natural
        else "Shorter waves are not diffracted, and faster motion is guessed"
    )
    checks.warn(
        f"no passive model fits the coefficients up to {solved:.3g} rad/s, so the table stops at "
        f"{kept:.3g} rad/s. {cost}. Give more panels=, or choose frequency="
    )


@contextmanager
def _capytaine() -> Iterator[Any]:
    """Its warnings are about choices that are made here, so they are held back."""
    handlers, level = logging.root.handlers[:], logging.root.level
    try:
        import capytaine
    except ImportError:
        raise ImportError(
            'Radiation.compute needs Capytaine: pip install "buoylab[capytaine]". Or compute the '
            "coefficients elsewhere, and read them with Radiation.load"
        ) from None
    logging.root.handlers[:] = handlers  # importing it sets up logging for the whole program
    logging.root.setLevel(level)
    log = logging.getLogger("capytaine")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield capytaine
    finally:
        log.setLevel(level)


class _Basin:
    """The body at one pose, turning about its center of mass."""

    def __init__(
        self, library: Any, body: Body, pose: Pose, panels: int, water: Calm, depth: float | None
    ) -> None:
        self._given = library, body, pose, panels, water, depth
        self.center = pose._to_world(body.center_of_mass)
        self._hull, lid = wet_panels(body.shape, pose, panels)

        def mesh(surface: Surface) -> Any:
            return library.Mesh(surface.vertices, surface.faces, auto_check=False)

        self._solver = library.BEMSolver(method="direct")
        dofs = library.rigid_body_dofs(rotation_center=self.center)
        self._bare = library.FloatingBody(mesh(self._hull), dofs)
        # A lid removes the irregular frequencies.
        self._lidded = library.FloatingBody(
            mesh(self._hull), dofs, lid_mesh=mesh(lid) if len(lid.faces) else None
        )

    def raised(self, rise: float) -> _Basin:
        library, body, pose, panels, water, depth = self._given
        moved = pose._replace(position=np.add(pose.position, [0, 0, rise]))
        return _Basin(library, body, moved, panels, water, depth)

    def resolved_frequencies(self) -> Floats:
        *_, water, depth = self._given
        edges = np.linalg.norm(edge_vectors(self._hull), axis=2).max(axis=1)
        shortest = _EDGES_PER_WAVE * float(np.mean(edges))
        highest = frequency_of(np.array(2 * np.pi / shortest), water.gravity, depth)
        # In finite depth the solver fails on waves far longer than the water is deep.
        lowest = 0 if depth is None else frequency_of(np.array(0.15 / depth), water.gravity, depth)
        return np.linspace(max(lowest, highest / _FREQUENCIES), highest, _FREQUENCIES)

    def solve(
        self, omega: Floats, directions: Floats | tuple[()] = ()
    ) -> tuple[Floats, Floats, Complexes]:
        """Added mass, damping and diffraction."""
        library, *_, water, depth = self._given
        names = [name.capitalize() for name in MOTIONS]
        masses, losses = np.zeros((2, len(omega), 6, 6))
        scattered = np.zeros((len(omega), len(directions), 6), complex)
        for row, each in enumerate(omega):
            setting = {
                "body": self._lidded if math.isfinite(each) else self._bare,
                "omega": each,
                "water_depth": depth or np.inf,
                "rho": water.density,
                "g": water.gravity,
            }
            for column, name in enumerate(names):
                found = self._solve(library.RadiationProblem(radiating_dof=name, **setting))
                masses[row, :, column] = [float(found.added_mass[other]) for other in names]
                if math.isfinite(each):
                    losses[row, :, column] = [found.radiation_damping[other] for other in names]
            for column, angle in enumerate(directions):
                found = self._solve(library.DiffractionProblem(wave_direction=angle, **setting))
                scattered[row, column] = [found.forces[other] for other in names]
        return masses, losses, scattered

    def _solve(self, problem: Any) -> Any:
        try:
            return self._solver.solve(problem, keep_details=False)
        except Exception as error:  # it has several kinds of its own
            raise ValueError(
                f"Capytaine could not solve {problem.omega:.3g} rad/s ({error}); give other "
                "frequencies, or leave depth out"
            ) from error


def _by_rise(
    basin: _Basin, omega: Floats, losses: Floats, limit: Floats, draft: float, room: float
) -> dict[str, Floats]:
    """At each draft, the square of a motion's strength is the best multiple of its rest damping."""
    rows = np.unique(np.linspace(0, len(omega) - 1, _FREQUENCIES_PER_DRAFT).round().astype(int))
    at_rest = np.einsum("wii->wi", losses[rows])
    weights = at_rest * np.gradient(omega[rows])[:, None]
    found = {0.0: (limit, np.ones(6)), draft: (np.zeros((6, 6)), np.zeros(6))}
    for rise in [*np.multiply(_RISES, draft), *np.multiply(_RISES, -room)]:
        masses, there, _ = basin.raised(rise).solve(np.append(omega[rows], np.inf))
        overlap = (weights * np.einsum("wii->wi", there[:-1])).sum(axis=0)
        squares = overlap / np.maximum((weights * at_rest).sum(axis=0), 1e-300)
        # A motion that makes next to no waves at rest has no shape to scale.
        found[rise] = symmetric(masses[-1]), np.sqrt(np.clip(squares, 0, 4))
    rises = sorted(found)
    return {
        "rise": np.array(rises),
        "added_mass_by_rise": np.array([found[rise][0] for rise in rises]),
        "strength_by_rise": np.array([found[rise][1] for rise in rises]),
    }
