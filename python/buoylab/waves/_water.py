"""What every kind of water offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base import checks, devices, threads
from .._base.checks import Floats
from .._base.devices import Backend
from .._base.value import Value
from ._layers import Layer, Modes

QUANTITIES = tuple(each.name.lower() for each in _core.WaterQuantity)
DENSITY = 1025.0  # kg/m³
GRAVITY = 9.81  # m/s²
MAX_ITERATIONS = 1000

# Past this many wavelengths from the origin, a phase has under four bits left for its fraction.
_MAX_TURNS = {"float32": 2.0**20, "float64": 2.0**49}
LATEST = 2.0**49  # s; likewise, for a wave of one second


class Machine(NamedTuple):
    """Where, and in what precision, a water is evaluated."""

    backend: Backend
    precision: str


class Query(NamedTuple):
    quantity: str
    x: Floats  # flat
    y: Floats
    t: Floats  # one time, or one for each point
    iterations: int | None
    backend: Backend
    precision: str

    @property
    def machine(self) -> Machine:
        return Machine(self.backend, self.precision)

    def by_time(self) -> Iterator[tuple[float, NDArray[np.intp] | slice]]:
        """Each distinct time, with the places of its points."""
        if len(self.t) == 1 and len(self.x) > 0:
            yield float(self.t[0]), slice(None)
        elif len(self.x) > 0:
            order = np.argsort(self.t, kind="stable")
            for group in np.split(order, np.flatnonzero(np.diff(self.t[order])) + 1):
                yield float(self.t[group[0]]), group


def load(native: _core.Water, machine: Machine) -> _core.LoadedWater:
    return devices.open_backend(*machine).load(native, machine.precision == "float64")


def checked_iterations(iterations: Any) -> int | None:
    if iterations is None:
        return None
    return checks.whole("iterations", iterations, 0, MAX_ITERATIONS)


def fluid_arguments(level: float, density: float, gravity: float) -> dict[str, Any]:
    return {
        "level": checks.number("level", level),
        "density": checks.positive("density", density),
        "gravity": checks.positive("gravity", gravity),
    }


class Water(Value, ABC, stored_as="waves.Water"):
    """The base of all waters.

    A query takes world points `x`, `y` (m) and times `t` (s), which broadcast together. Waves
    move water sideways, so it first finds the water that lands on each point: with `iterations`
    steps of the games' fixed-point search, or to tolerance when that is None. Where crests
    overhang, the search to tolerance finds the top sheet. `backend` is "cpu",
    "opencl" or one of `devices()`, and `precision` is that of the arithmetic.

    Results are always float64. The top sheet is found from a few dozen seeds round the first
    answer. These are not searched: folds that only a flow's shear makes, those that a shader or a
    function has only beyond 100 m or 200 s, and a tangle whose steepness passes 20.

    Attributes:
        level: the height of the calm surface (m).
        density: kg/m³.
        gravity: m/s².
    """

    level: float
    density: float
    gravity: float

    def height(
        self,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike,
        *,
        iterations: int | None = None,
        backend: Backend = "cpu",
        precision: str = "float64",
    ) -> Floats:
        """The surface's z (m)."""
        return self._query("height", (x, y, t), iterations, backend, precision)

    def normal(
        self,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike,
        *,
        iterations: int | None = None,
        backend: Backend = "cpu",
        precision: str = "float64",
    ) -> Floats:
        """The upward unit normal, along a new last axis."""
        return self._query("normal", (x, y, t), iterations, backend, precision)

    def velocity(
        self,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike,
        *,
        iterations: int | None = None,
        backend: Backend = "cpu",
        precision: str = "float64",
    ) -> Floats:
        """The surface water's velocity (m/s), along a new last axis."""
        return self._query("velocity", (x, y, t), iterations, backend, precision)

    def displacement(
        self,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike,
        *,
        iterations: int | None = None,
        backend: Backend = "cpu",
        precision: str = "float64",
    ) -> Floats:
        """How far the surface water is from where it rests (m), along a new last axis.

        With `iterations=0` this is what a vertex shader adds to the vertex at (x, y).
        """
        return self._query("displacement", (x, y, t), iterations, backend, precision)

    def _query(
        self,
        quantity: str,
        where: tuple[ArrayLike, ArrayLike, ArrayLike],
        iterations: int | None,
        backend: Backend,
        precision: str,
    ) -> Floats:
        x, y = self._coordinates("x", where[0]), self._coordinates("y", where[1])
        t = checks.array("t", where[2], copy=False, largest=LATEST)
        try:
            shape = np.broadcast_shapes(x.shape, y.shape, t.shape)
        except ValueError:
            raise ValueError(
                f"x, y and t must broadcast together, but their shapes are {x.shape}, {y.shape} "
                f"and {t.shape}"
            ) from None
        answers = self._answer(
            Query(
                quantity,
                np.broadcast_to(x, shape).ravel(),
                np.broadcast_to(y, shape).ravel(),
                (t if t.size == 1 else np.broadcast_to(t, shape)).ravel(),
                checked_iterations(iterations),
                devices.checked(backend),
                checks.choice("precision", precision, devices.PRECISIONS),
            )
        )
        return answers.reshape(shape if quantity == "height" else (*shape, 3))[()]

    def _coordinates(self, name: str, given: ArrayLike) -> Floats:
        return checks.array(name, given, copy=False)

    @abstractmethod
    def _answer(self, query: Query) -> Floats:
        """One row for each point."""

    @abstractmethod
    def _native(self, machine: Machine | None = None) -> _core.Water:
        """The water for a frame loop on that machine, or with none for the reference."""

    @abstractmethod
    def _layers(self) -> tuple[Layer, ...]:
        """The terms whose displacements add up to this water's."""

    def __add__(self, other: Water) -> Water:
        """The water whose displacement, level and current are the sums of the two."""
        from ._layered import Sum

        return Sum([self, other]) if isinstance(other, Water) else NotImplemented

    def _load(self, machine: Machine) -> _core.LoadedWater:
        return load(self._native(machine), machine)

    def _farthest(self, precision: str) -> float:
        """The largest x or y at which this precision resolves the shortest wave (m)."""
        return min(_MAX_TURNS[precision] * (self._shortest_wave() or np.inf), checks.LARGEST)

    def _check_resolved(self, name: str, coordinates: Floats, precision: str) -> None:
        if np.abs(coordinates).max() > (limit := self._farthest(precision)):
            raise ValueError(
                f"{name} must be within {limit:.3g} m of the origin: beyond that, "
                f"{precision} cannot resolve the shortest wave"
            )

    def _ask_kernels(self, query: Query, native: _core.Water | None = None) -> Floats:
        loaded = self._load(query.machine) if native is None else load(native, query.machine)
        answers = loaded.answer(
            _core.WaterQuantity[query.quantity.upper()],
            query.x,
            query.y,
            query.t,
            query.iterations,
            self._farthest(query.precision),
            threads.allowed(),
            threads.poll,
        )
        if answers is None:  # a point is too far out, or is NaN
            for name, values in (("x", query.x), ("y", query.y)):
                self._check_resolved(name, checks.array(name, values), query.precision)
        assert answers is not None
        return answers

    def _repr_png_(self) -> bytes | None:
        from ..plot._portraits import water_png

        return water_png(self)

    def _is_ready(self) -> bool:
        """Whether it can be sampled without first being baked, compiled or called."""
        return True

    def _check_combinable(self) -> None:
        """Raises if it cannot be a term of a sum, or be carried by a flow."""
        return

    def _has_oceans(self) -> bool:
        """Whether each frame takes a transform, which runs on one clock should share."""
        return any(isinstance(layer.source, Modes) for layer in self._layers())

    def _shortest_wave(self) -> float | None:
        """The length of the finest feature (m), if it is known."""
        return None

    def _longest_chord(self) -> float:
        """The longest straight line that follows the surface well (m); infinite if unknown."""
        return np.inf


def inherited_fluid(water: Water, **given: float | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fluid arguments, where None stands for the water's own, and the values in force."""
    chosen = {name: getattr(water, name) if each is None else each for name, each in given.items()}
    fluid = fluid_arguments(**chosen)
    return {name: None if given[name] is None else fluid[name] for name in fluid}, fluid
