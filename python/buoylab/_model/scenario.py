"""The physical question that every solver answers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from numpy.typing import ArrayLike

from .._base import checks
from .._base.checks import Floats
from .._base.value import Value
from .._geometry.body import Body
from .._geometry.motions import MOTIONS, Locks, checked_free
from .._geometry.pose import Pose
from ..forces import Hull, PontoonDrag, Pontoons
from ..forces._buoyancy import Buoyancy
from ..forces._force import Drag, Force
from ..waves import Water
from .html import scenario_html
from .switch import Switch

_HULL = Hull()


class Scenario(Value, stored_as="Scenario"):
    """A body on a water.

    Args:
        buoyancy: the model of `buoylab.forces` that floats the body.
        drag: one law or several; by default none.
        forces: thrust and the like, one or several.
        start: by default the calm-water rest pose, laid on the plane that best fits the water
            under the body at t = 0.
        velocity: of the center of mass at the start (m/s).
        angular_velocity: at the start, in world axes (rad/s).
        duration: s.
        switch: when the body is frozen, and when it snaps to the surface; by default never.
        upright: whether turning over counts as a fault in the verdict. By default it does, unless
            the body is the same upside down, as a ball, a barrel or a uniform crate is.
        free: the motions that are free, such as ("heave", "pitch"); by default all six. The others
            keep their starting velocity, as on a towing carriage. Surge and sway are along and
            across the starting heading.
    """

    body: Body
    water: Water
    buoyancy: Buoyancy
    drag: tuple[Drag, ...]
    forces: tuple[Force, ...]
    start: Pose | None
    velocity: Floats
    angular_velocity: Floats
    duration: float
    switch: Switch | None
    upright: bool | None
    free: tuple[str, ...]

    def __init__(
        self,
        body: Body,
        water: Water,
        *,
        buoyancy: Buoyancy = _HULL,
        drag: Drag | Sequence[Drag] = (),
        forces: Force | Sequence[Force] = (),
        start: Pose | None = None,
        velocity: ArrayLike = (0, 0, 0),
        angular_velocity: ArrayLike = (0, 0, 0),
        duration: float = 20,
        switch: Switch | None = None,
        upright: bool | None = None,
        free: str | Sequence[str] | None = None,
    ) -> None:
        checks.instance("body", body, Body, "a Body, such as Body(shape, mass=1200)")
        checks.instance("water", water, Water, "a water, such as waves.Calm()")
        checks.instance("buoyancy", buoyancy, Buoyancy, "a model, such as forces.Hull()")
        laws = tuple(drag) if isinstance(drag, Sequence) else (drag,)
        for law in laws:
            checks.instance("drag", law, Drag, "a law, such as forces.LinearDrag(2.0)")
            if isinstance(law, PontoonDrag) and not isinstance(buoyancy, Pontoons):
                raise ValueError("PontoonDrag needs buoyancy=forces.Pontoons(...); try LinearDrag")
        others = tuple(forces) if isinstance(forces, Sequence) else (forces,)
        for other in others:
            checks.instance("forces", other, Force, "a force, such as forces.Thrust(2000)")
        if start is not None:
            checks.instance("start", start, Pose, "a Pose, such as Pose((0, 0, 0.3))")
        if switch is not None:
            checks.instance("switch", switch, Switch, "a Switch, such as Switch([2, 10])")
        self._define(
            {
                "body": body,
                "water": water,
                "buoyancy": buoyancy,
                "drag": laws,
                "forces": others,
                "start": start,
                "velocity": checks.array("velocity", velocity, (3,)),
                "angular_velocity": checks.array("angular_velocity", angular_velocity, (3,)),
                "duration": checks.positive("duration", duration),
                "switch": switch,
                "upright": None if upright is None else checks.flag("upright", upright),
                "free": (names := checked_free(free)),
            },
            free=MOTIONS if names is None else names,
        )

    @cached_property
    def _locks(self) -> Locks:
        locks = Locks.of(self._arguments["free"])
        if not locks.motions:
            return locks
        if self.start is None:
            return locks.towed_at(self.velocity, 0)
        height = self.start._to_world(self.body.center_of_mass)[2] - self.water.level
        roll, pitch, heading = map(float, self.start.euler)
        return locks.held_at(float(height), roll, pitch).towed_at(self.velocity, heading)

    def _repr_html_(self) -> str:
        return scenario_html(self._arguments)


def check_scene(name: str, scene: object) -> None:
    checks.instance(name, scene, Scenario, "a Scenario, such as Scenario(body, water)")
