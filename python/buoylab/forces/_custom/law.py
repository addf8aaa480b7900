"""The value that holds a custom law."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _core
from ..._base import checks
from ..._base.checks import Floats
from ..._geometry import engines
from ..._geometry.body import Body
from ..._geometry.pose import Pose
from ..._geometry.shapes import Shape
from ..._geometry.symmetry import Outline
from ...waves import Water
from ...waves._shader.files import MAX_SOURCE
from ...waves._shader.parameters import Parameters, checked_parameters
from .._buoyancy import Buoyancy, Footprint
from .._probes import checked_points, size_of
from . import trials
from .callback import BEYOND_DEPTH, Callback
from .functions import Functions
from .in_engine import InEngine
from .inputs import ROLES, SCALARS, SETTABLE, VECTORS, Formulas, taken
from .jumps import Ramped, find_jumps
from .snippet import Snippet

_NARROW_RAMP = 1e-3  # m, of the stand-in from which the rest of a law that jumps is found


class Custom(Buoyancy, stored_as="forces.Custom"):
    """Your own buoyancy and drag at each of some points, as HLSL source or as NumPy functions.

    Each function names the inputs that it needs, in SI units and world axes. `buoyancy` returns
    an upward force (N) from `depth`, `index`, `mass`, `density`, `gravity`, `dt`, `time`, the
    surface's `normal`, and the body's axes `forward`, `left` and `up`. The others return vectors,
    and may also take `velocity` (the point's, through the current), `angular_velocity`,
    `water_velocity` (the surface's own) and the body's `wet_share`. All are code, and run with your
    rights.

    NumPy functions get arrays of shape (n,) or (n, 3), plain numbers for `density` and `gravity`,
    and one call a step for all the runs of a batch, in float64. `index` is an int. A parameter
    named `time`, `normal`, `water_velocity` or `wet_share` replaces that input too. With
    engine="unreal", `density` is in kg/cm³, so that ρ g V is a force.

    For `LinearDrag`, `Thrust` and `submerged_volume`, a point displaces its buoyancy over ρ g. The
    rest pose and growth rates hold the time at 0, and a body counts as sunk as with `Probes`.
    `stability` tries the drag at low speeds, and measures by simulation if it finds a kink, such as
    damping only while rising, or a drag or torque that acts on a still body.

    Up to four jumps in each point's buoyancy are found, within 5 m of the surface, and a `ramp`
    lies below each. No solver of equations can rest on a jump, so where the body would, the
    reference takes a ramp of 2 to 10 mm.

    The ledger's potential is each point's buoyancy integrated over depth, from a depth of minus
    half the shape's diagonal, for an upright body in flat water at t = 0. It is tabulated
    adaptively to about 1e-12, kinks and jumps included. What the axes, the normal or the time
    change in the lift counts as `wave_work`.

    Args:
        points: n×3, in the shape's frame (m).
        source: HLSL that defines `float buoyancy(float depth)`, and optionally others such as
            `float3 drag(float depth, float3 velocity)`.
        buoyancy, drag: NumPy functions, in place of the source. They get arrays with a row for
            each of many points, and may be called from several threads at once. The drag acts at
            the point (N).
        torque, angular_acceleration: likewise, what each point adds to the body's torque (N·m), and
            the same whatever the body's inertia (rad/s²).
        parameters: the values of other arguments and of uniforms, by name. A sweep varies one by
            a path such as "buoyancy.parameters.stiffness". One named `dt` replaces that input.
        ramp: m. Wherever the buoyancy jumps, it changes linearly over this much depth instead.
        tuned_fps: how often the script ran when it was tuned (1/s). A law that takes `dt` needs it,
            and its reference is the law as it acts at that rate.
        engine: "unreal", "unity" or "godot": the points, the ramp, and all that the functions take
            and return are in its axes and units.

    Raises:
        ShaderError: with the line at fault, if the source cannot be compiled or fails in a run.
    """

    points: Floats
    source: str | None
    buoyancy: Callable[..., Any] | None
    drag: Callable[..., Any] | None
    torque: Callable[..., Any] | None
    angular_acceleration: Callable[..., Any] | None
    parameters: Parameters
    ramp: float
    tuned_fps: float | None
    engine: str | None
    _shown_when_changed = ("ramp",)

    def __init__(
        self,
        points: ArrayLike,
        source: str | None = None,
        *,
        buoyancy: Callable[..., Any] | None = None,
        drag: Callable[..., Any] | None = None,
        parameters: Mapping[str, Any] | None = None,
        ramp: float = 0,
        torque: Callable[..., Any] | None = None,
        angular_acceleration: Callable[..., Any] | None = None,
        tuned_fps: float | None = None,
        engine: str | None = None,
    ) -> None:
        if source is not None:
            checks.instance("source", source, str, "HLSL text; a function goes in buoyancy=")
            checks.whole("the length of source", len(source), 0, MAX_SOURCE)
        has_others = any(each is not None for each in (drag, torque, angular_acceleration))
        if (source is None) == (buoyancy is None) or (source is not None and has_others):
            raise ValueError(
                "a Custom law needs either source, or a function as buoyancy= and optionally one "
                "as drag="
            )
        values = checked_parameters(parameters)
        for name in values:
            if name in (*SCALARS, *VECTORS) and name not in SETTABLE:
                raise ValueError(f"{name} is an input of the law, so it cannot be in parameters")
        self._define(
            {
                "points": checked_points(points),
                "source": source,
                "buoyancy": buoyancy,
                "drag": drag,
                "parameters": values,
                "ramp": checks.non_negative("ramp", ramp),
                "torque": torque,
                "angular_acceleration": angular_acceleration,
                "tuned_fps": None if tuned_fps is None else checks.positive("tuned_fps", tuned_fps),
                "engine": None if engine is None else engines.required(engine),
            }
        )
        # This also raises for a law that cannot be called.
        if self._takes_dt() and tuned_fps is None:
            raise ValueError(
                "the law takes dt, so it acts differently at each frame rate. Say at which rate it "
                "was tuned, as in tuned_fps=60: that is the law of its reference"
            )

    def _formulas(self) -> Formulas:
        formulas: Formulas
        if self.source is not None:
            formulas = Snippet(self.source, self.parameters)
        else:
            formulas = Functions({role: getattr(self, role) for role in ROLES}, self.parameters)
        return formulas if self.engine is None else InEngine(formulas, self.engine)

    @cached_property
    def _takes(self) -> set[str]:
        return taken(self._formulas())

    @property
    def _dt(self) -> float:
        """The tick that it was tuned at (s). A law with no such rate never reads it."""
        return 1 / (self.tuned_fps or 1)

    @cached_property
    def _jumps(self) -> Floats:
        return find_jumps(self._formulas(), len(self.points), self._dt)

    def _callback(self, shape: Shape | None = None) -> Callback:
        """With no shape, the callback is for trials of the law alone."""
        formulas = self._formulas()
        if self.ramp and self._jumps.size:
            ramp = float(engines.lengths_from(self.engine, self.ramp))
            formulas = Ramped(formulas, self._jumps, ramp)
        size, volume = (1, 1) if shape is None else (size_of(shape), shape.volume)
        return Callback(formulas, len(self.points), size, volume, self._dt)

    @cached_property
    def _pushes_when_still(self) -> bool:
        takes = self._formulas().takes
        may_push = takes.keys() - {"buoyancy", "drag"} or BEYOND_DEPTH & set(takes.get("drag", ()))
        return bool(may_push) and trials.pushes_when_still(self._callback(), len(self.points))

    def _native(self, shape: Shape) -> _core.Buoyancy:
        follows_depth = BEYOND_DEPTH.isdisjoint(self._formulas().takes["buoyancy"])
        return _core.Buoyancy.custom(
            self._points(),
            self._callback(shape),
            size_of(shape),
            needs_normal="normal" in self._takes,
            needs_water_velocity="water_velocity" in self._takes,
            has_potential=follows_depth and not self._pushes_when_still,
        )

    def _full_volume(self, body: Body, water: Water) -> float:
        return self._callback(body.shape).full_volume(body.mass, water.density, water.gravity)

    def _takes_dt(self) -> bool:
        return "dt" in self._takes

    def _at_rate(self, fps: float) -> Buoyancy:
        return self._replace(tuned_fps=fps) if self._takes_dt() and fps != self.tuned_fps else self

    def _parts_that_follow_dt(self) -> list[str]:
        if not self._takes_dt():
            return []
        return trials.parts_that_follow_dt(self._callback(), len(self.points))

    def _without_dt(self) -> Custom:
        """The law as it was tuned, at every rate."""
        if not self._takes_dt():
            return self
        return self._replace(parameters={**self.parameters, "dt": self._dt})

    def _smooth(self) -> Buoyancy:
        return self if self.ramp else self._ramped(_NARROW_RAMP)

    def _ramped(self, depth: float) -> Buoyancy:
        if not self._jumps.size:
            return self
        return self._replace(ramp=float(engines.lengths_to(self.engine, depth)))

    def _jumps_at(self, pose: Pose) -> bool:
        if self.ramp or not self._jumps.size:
            return False
        beyond = -pose._to_world(self._points())[:, 2:] - self._jumps
        return bool(((beyond >= 0) & (beyond <= _NARROW_RAMP)).any())

    def _uses_shape(self) -> bool:
        return False

    def _points(self) -> Floats:
        return self.points if self.engine is None else engines.points_from(self.engine, self.points)

    def _with_points(self, points: Floats) -> Buoyancy:
        return self._replace(points=engines.points_to(self.engine, points))

    def _outline(self, shape: Shape) -> Outline:
        return Outline(self._points(), 0, self._points().mean(axis=0))

    def _kink_at_rest(self) -> str | None:
        return self._why_nonlinear

    @cached_property
    def _why_nonlinear(self) -> str | None:
        if self._pushes_when_still:
            return "this law's drag or torque pushes a body that is still"
        is_linear = trials.is_linear_when_slow(self._callback(), len(self.points))
        return None if is_linear else "this law's drag is not linear in a slow motion"

    def _point_count(self, shape: Shape) -> int:
        return len(self.points)

    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        return Footprint(pose._to_world(self._points())[:, :2], np.ones(len(self.points)))
