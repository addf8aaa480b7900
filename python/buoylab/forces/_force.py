"""What every law that acts on a body offers."""

from __future__ import annotations

from .. import _core
from .._base.value import Value
from .._geometry.body import Body


class Law(Value):
    """The base of buoyancy models, drag laws and other forces."""

    def _add_to(self, native: _core.Body, body: Body) -> None:
        """Adds the numbers that may differ between the runs of a batch."""

    def _check_real_time(self) -> None:
        """Raises if the law is for the reference alone."""

    def _feels_moving_water(self) -> bool:
        """Whether it acts relative to the water's motion over the waterplane."""
        return False


class Drag(Law):
    """The base of what `Scenario(drag=)` takes."""


class Force(Law):
    """The base of what `Scenario(forces=)` takes."""

    def _acts_at_rest(self) -> bool:
        """Whether it belongs to the small motions about rest, as thrust does not."""
        return True
