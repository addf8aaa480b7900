"""Drag laws."""

from __future__ import annotations

from .. import _core
from .._base import checks
from .._geometry.body import Body
from ._force import Drag


class LinearDrag(Drag, stored_as="forces.LinearDrag"):
    """A force of −rate × the displaced mass × the velocity, on each pontoon or on a hull.

    On a pontoon it is −rate ρ V (v + ω × r − the current), at its center. A hull feels that once,
    at the center of buoyancy, and a torque −rate (ρV/m) I ω.

    Args:
        rate: 1/s. A floating body's heave has 2ζω = rate.
    """

    rate: float

    def __init__(self, rate: float) -> None:
        self._define({"rate": checks.non_negative("rate", rate)})

    def _add_to(self, native: _core.Body, body: Body) -> None:
        native.drag_rate += self.rate


class PontoonDrag(Drag, stored_as="forces.PontoonDrag"):
    """Drag on each wet pontoon, however little of it is wet.

    Each feels −(linear + quadratic × speed) times its horizontal velocity, and a torque −angular ω.

    Args:
        linear: N·s/m, against its horizontal velocity through the water.
        quadratic: N·s²/m², likewise.
        angular: N·m·s, a torque against the body's angular velocity.
    """

    linear: float
    quadratic: float
    angular: float

    def __init__(self, *, linear: float = 0, quadratic: float = 0, angular: float = 0) -> None:
        given = {"linear": linear, "quadratic": quadratic, "angular": angular}
        self._define({name: checks.non_negative(name, value) for name, value in given.items()})

    def _add_to(self, native: _core.Body, body: Body) -> None:
        native.pontoon_drag.linear += self.linear
        native.pontoon_drag.quadratic += self.quadratic
        native.pontoon_drag.angular += self.angular


class BodyDamping(Drag, stored_as="forces.BodyDamping"):
    """The rigid body's own damping. It acts on the present velocity, so it is never late.

    It is a force −linear m v and a torque −angular I ω. The game's script decides how wet the body
    is, so that follows late heights and an old state. The wet share is the submerged volume over
    what the law displaces when it is deep, and at most 1. For a law whose lift grows without end,
    it is over the shape's volume.

    Args:
        linear: the share of its velocity that the body loses in a second (1/s). It is the number
            that the engine is given, and `FrameLoop(physics=)` says how the engine applies it.
        angular: likewise for its angular velocity.
        when: "always", in the air too; while any part is "wet"; or "by_share", in proportion to
            the share of the body that is wet. Several may be given together, and add up.
    """

    linear: float
    angular: float
    when: str
    _shown_when_changed = ("when",)

    def __init__(self, *, linear: float = 0, angular: float = 0, when: str = "always") -> None:
        self._define(
            {
                "linear": checks.non_negative("linear", linear),
                "angular": checks.non_negative("angular", angular),
                "when": checks.choice("when", when, ("always", "wet", "by_share")),
            }
        )

    def _add_to(self, native: _core.Body, body: Body) -> None:
        linear, angular = getattr(native.damping, self.when)
        setattr(native.damping, self.when, (linear + self.linear, angular + self.angular))
