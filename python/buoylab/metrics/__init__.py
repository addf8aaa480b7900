"""Metrics of trajectories.

Each takes a Dataset like those of `simulate` and `compare`, and keeps its dimensions other than
`time`. Heave is the height of the center of mass, or of `position` where none is recorded. The
growth rate is no property of one trajectory: it comes from `compare` and `sweep`.
"""

from ._trajectories import (
    airborne_fraction,
    capsized,
    energy_error,
    heave_error,
    peak_heave_error,
    peak_tilt_error,
    settling_time,
    table,
    tilt_error,
)

__all__ = [
    "airborne_fraction",
    "capsized",
    "energy_error",
    "heave_error",
    "peak_heave_error",
    "peak_tilt_error",
    "settling_time",
    "table",
    "tilt_error",
]
