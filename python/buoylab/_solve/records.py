"""What the solvers record, as plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats
from .._core import RecordField, StateField
from .._model.clock import Indices
from .problem import Problem

# These are the fields of a record that hold the state.
CENTER = slice(StateField.CENTER, StateField.QUATERNION)
QUATERNION = slice(StateField.QUATERNION, StateField.VELOCITY)
VELOCITY = slice(StateField.VELOCITY, StateField.ANGULAR_VELOCITY)
ANGULAR_VELOCITY = slice(StateField.ANGULAR_VELOCITY, StateField.SIZE)
POSE_FIELDS = StateField.VELOCITY  # the center of mass and the quaternion

BLOWN_UP_ENERGY = 5e7  # J/kg, that of 10 km/s


@dataclass(frozen=True)
class Trajectories:
    """Recorded runs. Every array ends in [run, time], after the components, if any."""

    records: Floats
    status: NDArray[np.str_]  # for each run

    @classmethod
    def joined(cls, parts: Sequence[Trajectories]) -> Trajectories:
        if len(parts) == 1:
            return parts[0]
        fields = max(len(each.records) for each in parts)
        return cls(
            np.concatenate([each.with_fields(fields) for each in parts], axis=1),
            np.concatenate([each.status for each in parts]),
        )

    def of_runs(self, runs: Sequence[int] | Indices) -> Trajectories:
        return Trajectories(self.records[:, runs], self.status[runs])

    @property
    def center(self) -> Floats:
        return self.records[CENTER]

    @property
    def quaternion(self) -> Floats:
        return self.records[QUATERNION]

    @property
    def velocity(self) -> Floats:
        return self.records[VELOCITY]

    @property
    def angular_velocity(self) -> Floats:
        return self.records[ANGULAR_VELOCITY]

    def with_fields(self, count: int) -> Floats:
        """The records, padded to `count` fields with zeros for the works that were not recorded."""
        missing = count - len(self.records)
        return np.pad(self.records, ((0, missing), (0, 0), (0, 0))) if missing else self.records

    @property
    def ledger(self) -> dict[str, Floats]:
        volume, energy, wave_work, drag_loss, *others = self.records[RecordField.VOLUME :]
        invented = energy - energy[:, :1]
        invented -= wave_work
        invented += drag_loss
        thrust_work, radiated_energy = others or [np.zeros(energy.shape) for _ in range(2)]
        if others:
            invented += radiated_energy - thrust_work
        return {
            "submerged_volume": volume,
            "energy": energy,
            "wave_work": wave_work,
            "drag_loss": drag_loss,
            "thrust_work": thrust_work,
            "radiated_energy": radiated_energy,
            "energy_error": invented,
        }


def trajectories_from_records(problems: Sequence[Problem], records: Floats) -> Trajectories:
    """Wraps a frame loop's raw records, blanking any run that diverged."""
    blown_up = _blank_blown_up(records, np.array([each.scene.body.mass for each in problems]))
    return Trajectories(records, status_of(problems, blown_up, "diverged"))


def _blank_blown_up(records: Floats, masses: Floats) -> NDArray[np.bool_]:
    """Sets each run to NaN from the frame where it blew up, and says which did."""
    # The energy depends on the whole state, so a NaN anywhere reaches it.
    energy, limits = records[RecordField.ENERGY], BLOWN_UP_ENERGY * masses
    blown_up: NDArray[np.bool_] = ~(np.maximum(energy.max(axis=1), -energy.min(axis=1)) < limits)
    for run in np.flatnonzero(blown_up):
        records[:, run, np.argmin(np.abs(energy[run]) < limits[run]) :] = np.nan
    return blown_up


def status_of(
    problems: Sequence[Problem], cut_short: NDArray[np.bool_], reason: str
) -> NDArray[np.str_]:
    sinks = [problem.rest is None for problem in problems]
    return np.where(cut_short, reason, np.where(sinks, "sank", "ok"))
