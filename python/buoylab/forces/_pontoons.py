"""Buoyancy from a few spheres."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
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
from ..volume._hydrostatics import CALM
from ..waves import Calm, Water
from ._buoyancy import Buoyancy, Footprint
from ._mismatch import Mismatch

_MAX_FITTED = 64
_LENGTH_POWERS = {"offset": 1, "damping2": -1, "max_force": 1}  # in their units; the rest have none


class Pontoons(Buoyancy, stored_as="forces.Pontoons", in_toml=("fit",)):
    """Spheres that each take the water as flat at their center's height, and push up there.

    The body's shape then only supplies mass properties.

    Each displaces its cap, π h² (3r − h)/3. With w = `wave_normal`, it pushes along (1 − w) ẑ + w
    n, normalized; the surface's normal n comes from central differences of four more heights.

    Args:
        centers: n×3, in the shape's frame (m).
        radius: one for all, or one for each (m).
        offset: added to every center's z (m).
        coefficient: multiplies ρ g V.
        damping: a wet pontoon's force loses this times its vertical velocity (N·s/m).
        damping2: and this times that velocity's signed square (N·s²/m²).
        only_rising: those two act only while the pontoon rises.
        max_force: each force is then held between 0 and this (N).
        wave_normal: 0 pushes straight up, 1 along the surface's normal, and values between blend.
        engine: "unreal", "unity" or "godot": all of these are in its units and axes.

    Attributes:
        mismatch: of pontoons from `fit`: how they differ from the hull in `draft`, `tilt`,
            `heave_period`, `roll_period`, `pitch_period`, `full_volume` and `righting_arm`.
    """

    centers: Floats
    radius: Floats  # one for each
    offset: float
    coefficient: float
    damping: float
    damping2: float
    only_rising: bool
    max_force: float | None
    wave_normal: float
    mismatch: Mismatch | None = None
    _shown_when_changed = (
        "offset",
        "coefficient",
        "damping",
        "damping2",
        "only_rising",
        "wave_normal",
    )

    def __init__(
        self,
        centers: ArrayLike,
        radius: ArrayLike,
        *,
        offset: float = 0,
        coefficient: float = 1,
        damping: float = 0,
        damping2: float = 0,
        only_rising: bool = False,
        max_force: float | None = None,
        wave_normal: float = 0,
        engine: str | None = None,
    ) -> None:
        points = engines.points_from(engine, checks.array("centers", centers, (None, 3)))
        radii = engines.lengths_from(engine, checks.array("radius", radius))
        if len(points) == 0:
            raise ValueError("centers must hold at least one pontoon")
        if radii.shape not in ((), (len(points),)):
            raise ValueError(
                f"radius must be one number or one for each of the {len(points)} centers, but "
                f"its shape is {radii.shape}"
            )
        checks.positive("radius", radii.min())
        settings: dict[str, Any] = {
            "offset": checks.number("offset", offset),
            "coefficient": checks.positive("coefficient", coefficient),
            "damping": checks.non_negative("damping", damping),
            "damping2": checks.non_negative("damping2", damping2),
            "only_rising": checks.flag("only_rising", only_rising),
            "max_force": None if max_force is None else checks.positive("max_force", max_force),
            "wave_normal": checks.non_negative("wave_normal", wave_normal),
        }
        if wave_normal > 1:
            raise ValueError(f"wave_normal must be from 0 to 1, not {wave_normal:g}")
        self._define(
            {
                "centers": points,
                "radius": radii,
                **_converted(settings, engines.lengths_from, engine),
            },
            radius=np.full(len(points), radii),
        )

    def to_engine(self, engine: str) -> dict[str, Any]:
        """The arguments in the engine's units and axes.

        `Pontoons(**pontoons.to_engine(engine), engine=engine)` is these pontoons again.
        """
        engine = engines.required(engine)
        return _converted(self._arguments, engines.lengths_to, engine) | {
            "centers": engines.points_to(engine, self.centers).tolist(),
            "radius": engines.lengths_to(engine, self._arguments["radius"]).tolist(),
        }

    @classmethod
    def fit(cls, body: Body, count: int, *, water: Water = CALM) -> Pontoons:
        """Spheres that float the body as its true shape does.

        They match the draft, the trim, the periods, the reserve of buoyancy and the righting curve,
        and are then floated beside the hull in waves. They may overlap, stick out of the hull, and
        have their centers at any height. What could not be matched draws a warning, and `mismatch`
        has the figures. Of the water, only the density and gravity count.

        A match has each period within 2%, the full volume within a factor of 1.6, and the righting
        arm within 35% of the hull's largest up to 60° of heel. The periods give way first, since a
        wrong reserve or righting curve throws or capsizes a boat. The trial is at 60 fps, in a
        moderate sea from three directions and in a steep one. In the moderate sea they may tilt
        2.8° RMS from the hull, or 3.6° with all of it abeam.

        Raises:
            ValueError: if that many spheres capsize, diverge or tilt unlike the hull.
        """
        # A fit is floated by the solvers, so this is the one import against the layers.
        from .._studies.fitting.search import fit_pontoons

        checks.instance("body", body, Body, "a Body, such as Body(shape, mass=1200)")
        number = checks.whole("count", count, 1, _MAX_FITTED)
        checks.instance("water", water, Water, "a water, such as waves.Calm()")
        calm = Calm(density=water.density, gravity=water.gravity)
        (spheres, mismatch, _), warning = fit_pontoons(body, number, calm)
        if warning:
            checks.warn(warning)
        fitted = cls(*spheres)
        fitted.__setstate__({**fitted.__dict__, "mismatch": mismatch})
        return fitted

    def _native(self, shape: Shape) -> _core.Buoyancy:
        return _core.Buoyancy.pontoons(
            self._placed, self.radius, self.coefficient, self.max_force or np.inf, self.wave_normal
        )

    @property
    def _placed(self) -> Floats:
        return np.asarray(self.centers + np.array([0, 0, self.offset]))

    @cached_property
    def _undamped(self) -> Pontoons:
        return self._replace(damping=0, damping2=0, only_rising=False)

    def _kink_at_rest(self) -> str | None:
        return (
            "damping only while rising is not smooth at rest"
            if self.only_rising and self.damping
            else None
        )

    def _geometry(self, body: Body) -> Hashable:
        return self._undamped

    def _add_to(self, native: _core.Body, body: Body) -> None:
        native.pontoon_drag.damping = self.damping
        native.pontoon_drag.damping2 = self.damping2
        native.pontoon_drag.only_rising = self.only_rising

    def _full_volume(self, body: Body, water: Water) -> float:
        return float(4 / 3 * np.pi * (self.radius**3).sum())

    def _points(self) -> Floats:
        return self.centers

    def _with_points(self, points: Floats) -> Buoyancy:
        return self._replace(centers=points)

    def _point_count(self, shape: Shape) -> int:
        return len(self.centers)

    def _uses_shape(self) -> bool:
        return False

    def _outline(self, shape: Shape) -> Outline:
        centroid = np.average(self._placed, axis=0, weights=self.radius**3)
        return Outline(self._placed, self.radius, centroid)

    def _share_of_water_inertia(self) -> tuple[float, float]:
        return self.wave_normal, 0

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        world = pose._to_world(self._placed)
        wet = world[:, 2] < self.radius
        return Footprint(world[wet, :2], self.radius[wet] ** 2)


def _converted(
    settings: dict[str, Any],
    convert: Callable[[str | None, float, int], Floats],
    engine: str | None,
) -> dict[str, Any]:
    return settings | {
        name: float(convert(engine, settings[name], power))
        for name, power in _LENGTH_POWERS.items()
        if settings[name] is not None
    }
