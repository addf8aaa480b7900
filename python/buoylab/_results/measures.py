"""The arithmetic of the metrics, on plain arrays with time along the last axis.

A run that blew up is NaN from then on, and its errors are infinite.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats
from .._geometry import rotation

MARGINAL_RATE = 0.02  # 1/s

# The first that holds is the verdict.
VERDICTS = ("no_equilibrium", "unstable", "diverges", "capsizes", "bounces", "marginal", "stable")
RUN_FAULTS = VERDICTS[2:5]  # those that the scene's own run can show
WORD = np.dtype("U16")  # holds any verdict or status

VERDICT_METRICS = ("verdict", "stable")
STABILITY_METRICS = ("growth_rate", *VERDICT_METRICS)
ATTITUDE_METRICS = ("heave_error", "tilt_error", "peak_heave_error", "peak_tilt_error")
COURSE_METRICS = ("position_error", "heading_error")
ERROR_METRICS = ATTITUDE_METRICS + COURSE_METRICS
RUN_METRICS = ("jitter", "energy_error", "settling_time", "airborne_fraction", "capsized")
METRICS = STABILITY_METRICS + ERROR_METRICS + RUN_METRICS
NEW_IN_FORMAT_2 = (*COURSE_METRICS, "jitter")  # Stores and baselines of format 1 lack these.
# A sweep gives these only when it is asked.
PREDICTION = "predicted_growth_rate"
TICK_METRICS = ("draft", "rebound", "top_speed")

_SETTLED_SHARE = 0.02  # of the largest excursion
_STILL = 1e-4  # m; less than this is no excursion
_ON_ITS_SIDE = 1e-3  # rad past a right angle, so that rounding does not decide
_SETTLED_TAIL = 0.2  # of the run, so that a slow wave's crest does not pass for rest

Measured = dict[str, NDArray[Any]]


class Attitude(NamedTuple):
    """The part of a pose that buoyancy governs."""

    heave: Floats  # m, the center of mass's z
    up: Floats  # the world's z axis in body axes, components first

    @classmethod
    def of(cls, heave: Floats, quaternion: Floats) -> Attitude:
        return cls(heave, rotation.up_in_body(quaternion))


class Course(NamedTuple):
    """The part of a pose that buoyancy leaves free."""

    place: Floats  # m, the center of mass's x and y
    quaternion: Floats


def errors(run: Attitude, reference: Attitude) -> Measured:
    chord = np.sqrt(
        sum(np.square(own - other) for own, other in zip(run.up, reference.up, strict=True))
    )
    distances = {
        "heave_error": np.abs(run.heave - reference.heave),
        "tilt_error": 2 * np.arcsin(np.minimum(chord / 2, 1)),
    }
    blew_up = np.isnan(run.heave[..., -1])
    measured = {}
    for name, distance in distances.items():
        measured[name] = np.where(blew_up, np.inf, np.sqrt(np.square(distance).mean(axis=-1)))
        measured[f"peak_{name}"] = np.where(blew_up, np.inf, distance.max(axis=-1))
    return measured


def course_errors(run: Course, reference: Course) -> Measured:
    # The heading differs by the twist about the vertical of the turn from one pose to the other.
    (w, x, y, z), (a, b, c, d) = run.quaternion, reference.quaternion
    twist = np.arctan2(np.abs(z * a - w * d + y * b - x * c), np.abs(w * a + x * b + y * c + z * d))
    squares = {
        "position_error": np.square(run.place - reference.place).sum(axis=0).mean(axis=-1),
        "heading_error": 4 * np.square(twist).mean(axis=-1),
    }
    blew_up = np.isnan(run.place[0, ..., -1])
    return {name: np.where(blew_up, np.inf, np.sqrt(each)) for name, each in squares.items()}


def jitter(times: Floats, velocity: Floats) -> Floats:
    """The RMS jerk (m/s³) over the second half of a run, when its start has died out."""
    first = min(int(np.searchsorted(times, (times[0] + times[-1]) / 2)), max(len(times) - 3, 0))
    steps = np.diff(times[first:])
    jerk = np.diff(np.diff(velocity[..., first:]) / steps) / ((steps[1:] + steps[:-1]) / 2)
    mean_square = np.square(jerk).sum(axis=0).sum(axis=-1) / max(jerk.shape[-1], 1)
    return np.where(np.isnan(velocity[0, ..., -1]), np.inf, np.sqrt(mean_square))


def final_energy_error(energy_error: Floats) -> Floats:
    return np.where(np.isnan(energy_error[..., -1]), np.inf, energy_error[..., -1])


def settling_time(times: Floats, heave: Floats) -> Floats:
    excursion = np.abs(heave - heave[..., -1:])
    band = np.maximum(_SETTLED_SHARE * excursion.max(axis=-1, keepdims=True), _STILL)
    outside = ~(excursion <= band)
    calm_frames = np.argmax(outside[..., ::-1], axis=-1)  # at the end, inside the band
    first_calm = np.where(outside.any(axis=-1), len(times) - np.maximum(calm_frames, 1), 0)
    settled = times[first_calm]
    latest = times[-1] - _SETTLED_TAIL * (times[-1] - times[0])
    return np.where(settled <= latest, settled, np.inf)


def airborne_fraction(submerged_volume: Floats) -> Floats:
    """Of the frames before the run blew up, if it did."""
    flown = np.maximum(np.count_nonzero(~np.isnan(submerged_volume), axis=-1), 1)
    return np.asarray(np.count_nonzero(submerged_volume <= 0, axis=-1) / flown)


def capsized(run: Attitude) -> NDArray[np.bool_]:
    return np.asarray((run.up[2] < -_ON_ITS_SIDE).any(axis=-1))
