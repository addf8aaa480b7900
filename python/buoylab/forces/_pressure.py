"""Buoyancy from the waves' pressure."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .. import _core
from .._base import checks
from .._geometry.body import Body
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from ..waves import Water
from ..waves._layers import Layer, Modes
from ._archimedes import Archimedes
from ._buoyancy import Buoyancy, Footprint
from ._radiation import Radiation


class Pressure(Buoyancy, stored_as="forces.Pressure"):
    """The undisturbed waves' pressure over the hull that is wet now (nonlinear Froude–Krylov).

    It fades with depth and pushes sideways. In calm water it is `Archimedes()`. One Gerstner wave
    in deep water has its exact field; sums and FFT oceans have the linear one, stretched to the
    surface (Wheeler). Other waters have only the hydrostatic head. It is for the `Reference` alone.

    In a sum, flipbooks and waves that a flow map carries have the hydrostatic head while the other
    waves still fade. By default edges are 1/11 of a lone wave, and longer for faint ripples. Waves
    with `speed=`, and an ocean with both `loop_period` and a depth, need `depth`.

    Args:
        radiation: what the body's own motion does to the water; by default nothing.
        orbital_drag: take `LinearDrag` relative to the orbiting water at the center of buoyancy.
        max_edge: triangles are split until no edge is longer (m); by default to suit the waves.
        depth: of the water (m); by default the one at which the waves have their speeds.
    """

    radiation: Radiation | None
    orbital_drag: bool
    max_edge: float | None
    depth: float | None

    def __init__(
        self,
        radiation: Radiation | None = None,
        *,
        orbital_drag: bool = False,
        max_edge: float | None = None,
        depth: float | None = None,
    ) -> None:
        if radiation is not None:
            checks.instance("radiation", radiation, Radiation, "a Radiation, or None")
        checks.instance("orbital_drag", orbital_drag, bool, "True or False")
        self._define(
            {
                "radiation": radiation,
                "orbital_drag": orbital_drag,
                "max_edge": None if max_edge is None else checks.positive("max_edge", max_edge),
                "depth": None if depth is None else checks.positive("depth", depth),
            }
        )

    def _native(self, shape: Shape) -> _core.Buoyancy:
        return _core.pressure(
            shape._solid(), *shape._surface, self.max_edge, self.depth, self.orbital_drag
        )

    def _add_to(self, native: _core.Body, body: Body) -> None:
        if self.radiation is not None:
            self.radiation._add_to(native, body)

    def _point_count(self, shape: Shape) -> int:
        raise ValueError(
            "forces.Pressure is for the Reference alone. Give the FrameLoop a Hull or Pontoons, "
            "and judge it with reference=forces.Pressure(...)"
        )

    def _check_real_time(self) -> None:
        raise ValueError("forces.Pressure is for the Reference alone")

    def _feels_moving_water(self) -> bool:
        return self.radiation is not None and self.radiation._feels_moving_water()

    def _share_of_water_inertia(self) -> tuple[float, float]:
        return 1, 1

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        return Archimedes()._footprint(shape, pose)

    def _warning(self, shape: Shape, water: Water) -> str | None:
        if not all(map(_is_free, water._layers())):
            return (
                "flipbooks, shaders, functions and waves carried by a flow have no pressure field, "
                "so Pressure uses the hydrostatic head under them: it does not fade with depth, "
                "and they have no orbital velocity and no diffraction. A shader or a function in a "
                "sum makes that true of the whole sum"
            )
        if self.depth is None and any(map(_hides_its_depth, _parts(water))):
            return (
                "speed= or loop_period= has changed these waves' speeds, from which Pressure "
                "tells the depth of the water. Give Pressure(depth=...); any large number is deep"
            )
        return None


def _is_free(layer: Layer) -> bool:
    if isinstance(layer.source, np.ndarray):
        return layer.flow is None or len(layer.source) == 0
    return layer.flow is None and isinstance(layer.source, Modes)


def _parts(water: Water) -> Iterator[Water]:
    """The water, and all that it is made from."""
    yield water
    for argument in water._arguments.values():
        for each in argument if isinstance(argument, tuple) else [argument]:
            if isinstance(each, Water):
                yield from _parts(each)


def declared_depth(water: Water) -> float | None:
    """The first that the water, a part of it or its spectrum was given (m); None if deep."""
    for part in _parts(water):
        given = part._arguments
        depth = given.get("depth") or getattr(given.get("spectrum"), "depth", None)
        if depth is not None and np.isfinite(depth):
            return float(depth)
    return None


def _hides_its_depth(water: Water) -> bool:
    given = water._arguments
    is_rounded = bool(given.get("loop_period") and declared_depth(water))
    return is_rounded or given.get("speed") is not None
