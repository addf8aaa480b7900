"""When a body's buoyancy is switched on."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._base.checks import Floats
from .._base.value import Value


class Switch(Value, stored_as="Switch"):
    """Freezes a body while it is off, and snaps it to the surface when it comes on.

    Once on, it stays frozen until the answer to its first request arrives. Its rest pose is then
    laid on the plane that best fits those heights. So `Switch()` snaps a body once, at the start.

    A snap keeps the body's place and heading. The first gives it the scene's velocities, and later
    ones give it none. `submerged_volume` is NaN while it is frozen.

    Args:
        times: s, ascending: on at the first, off at the second, on at the third, and so on.
        near: the place of another scene in the list given to `simulate`.
        distance: m. It is on only while its center of mass is this close to that body's, as seen
            from above.
    """

    times: Floats
    near: int | None
    distance: float | None

    def __init__(
        self, times: ArrayLike = (0,), *, near: int | None = None, distance: float | None = None
    ) -> None:
        moments = np.atleast_1d(checks.array("times", times))
        if moments.ndim > 1 or (moments < 0).any() or (np.diff(moments) <= 0).any():
            raise ValueError("times must be a list of times, ascending from 0 or later")
        if (near is None) != (distance is None):
            raise ValueError("give near= (another body's place in the list) and distance= together")
        self._define(
            {
                "times": moments,
                "near": None if near is None else checks.whole("near", near, 0),
                "distance": None if distance is None else checks.positive("distance", distance),
            }
        )

    def _is_scheduled(self, times: Floats) -> NDArray[np.bool_]:
        return np.asarray(np.searchsorted(self.times, times, "right") % 2 == 1)
