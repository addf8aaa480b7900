"""Water that a NumPy callable defines."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._base import checks
from .._base.checks import Floats
from .._geometry import engines
from ._sampled import Sampled
from ._water import DENSITY, GRAVITY, Machine, fluid_arguments


class Function(Sampled, stored_as="waves.Function"):
    """Water from a NumPy callable, which always runs on the host in float64.

    Normals and velocities are finite differences.

    Args:
        function: takes flat arrays `x`, `y` (m) and one time `t` (s). It returns the rise above
            `level` at each point, or a tuple `(dx, dy, dz)`: the displacement of the water that
            rests there. Several threads may call it at once. To be pickled, it must be defined
            at the top level of a module.
        shortest_wave: the length of its finest feature (m). `volume.Exact` samples it finely
            enough for that; by default, at a twenty-fourth of the shape's radius.
        engine: "unreal", "unity" or "godot". The function then takes its two level coordinates,
            such as `x` and `z`, and returns its lengths along its axes. The other arguments stay
            in our units.
    """

    function: Callable[[Floats, Floats, float], Any]
    shortest_wave: float | None
    engine: str | None

    def __init__(
        self,
        function: Callable[[Floats, Floats, float], Any],
        *,
        shortest_wave: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
        engine: str | None = None,
    ) -> None:
        if not callable(function):
            raise ValueError(f"function must be callable as f(x, y, t), not {function!r}")
        finest = None if shortest_wave is None else checks.positive("shortest_wave", shortest_wave)
        fluid = fluid_arguments(level, density, gravity)
        engine = None if engine is None else engines.required(engine)
        self._define({"function": function, "shortest_wave": finest, **fluid, "engine": engine})

    def _shortest_wave(self) -> float | None:
        return self.shortest_wave

    def _precision(self, machine: Machine | None) -> str:
        return "float64"

    def _moved(self, labels: Floats, t: float, machine: Machine | None) -> Floats:
        table = engines.named(self.engine)
        axes, meter = table.engine_from_ours, 10.0**table.decades
        is_up = axes[:, 2] != 0
        x, y = meter * axes[~is_up, :2] @ labels
        result = self.function(x, y, float(t))
        parts = result if isinstance(result, tuple) else [result if up else 0.0 for up in is_up]
        name = f"the water function's result at t = {t:g} s"
        if len(parts) != 3:
            raise ValueError(f"{name} must be the rise or (dx, dy, dz), not {len(parts)} things")
        moved = np.empty((3, len(x)))
        for row, part in zip(moved, parts, strict=True):
            values = checks.array(name, part, copy=False)
            if values.shape not in ((), x.shape):
                raise ValueError(
                    f"{name} must be an array shaped like x, {x.shape}, or a tuple of three, "
                    f"but its shape is {values.shape}"
                )
            row[:] = values
        return np.asarray(axes.T @ moved / meter)
