"""The six motions of a body, and which of them are free."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base import checks
from .._base.checks import Floats

MOTIONS = ("surge", "sway", "heave", "roll", "pitch", "yaw")
SURGE, SWAY, HEAVE, ROLL, PITCH, YAW = range(6)


def checked_free(free: str | Sequence[str] | None) -> tuple[str, ...] | None:
    """The names in their usual order, or None if all six are there."""
    if free is None:
        return None
    names = [free] if isinstance(free, str) else checks.several("free", free, '("heave", "pitch")')
    chosen = {checks.choice("each of free", name, MOTIONS) for name in names}
    return None if len(chosen) == len(MOTIONS) else tuple(m for m in MOTIONS if m in chosen)


class Locks(NamedTuple):
    """The motions that keep their starting velocity, and where those among them hold the rest."""

    motions: tuple[int, ...] = ()
    roll: float = 0  # rad
    pitch: float = 0  # rad
    height: float | None = None  # m, of the center of mass over the water; or else it floats
    speeds: tuple[float, float] = (0, 0)  # m/s, at which it is towed in surge and in sway

    @classmethod
    def of(cls, free: str | Sequence[str] | None) -> Locks:
        names = checked_free(free)
        if names is None:
            return NO_LOCKS
        return cls(tuple(axis for axis, name in enumerate(MOTIONS) if name not in names))

    @classmethod
    def of_native(cls, body: _core.Body) -> Locks:
        own = body.locks
        motions = tuple(axis for axis in range(6) if own.motions >> axis & 1)
        return cls(motions, own.roll, own.pitch, own.height)

    def held_at(self, height: float, roll: float, pitch: float) -> Locks:
        return Locks(
            self.motions,
            roll if ROLL in self.motions else 0,
            pitch if PITCH in self.motions else 0,
            height if HEAVE in self.motions else None,
        )

    def towed_at(self, velocity: Floats, heading: float) -> Locks:
        cosine, sine = math.cos(heading), math.sin(heading)
        along, across = (
            ([[cosine, sine], [-sine, cosine]] @ velocity[:2] * (1 - self.freedom[:2]))
            .round(12)
            .tolist()
        )
        return self._replace(speeds=(along + 0, across + 0))

    @property
    def is_towed(self) -> bool:
        return any(self.speeds)

    @property
    def freedom(self) -> Floats:
        """Six numbers: 1 for a free motion, and 0 for a locked one."""
        return np.array([axis not in self.motions for axis in range(6)], np.float64)

    def inverse_of(self, masses: Floats) -> Floats:
        """The 6×6 matrix that gives the accelerations from a wrench, at a heading of 0."""
        block = np.ix_(*[np.flatnonzero(self.freedom)] * 2)
        inverse = np.zeros((6, 6))
        inverse[block] = np.linalg.inv(masses[block])
        return inverse

    def put_on(self, body: _core.Body) -> _core.Body:
        if self.motions:
            own = body.locks
            own.motions = sum(1 << axis for axis in self.motions)
            own.roll, own.pitch, own.height = self.roll, self.pitch, self.height
        return body


NO_LOCKS = Locks()
