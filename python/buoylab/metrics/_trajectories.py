"""Measures the trajectories in a Dataset."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import labels
from .._results import measures
from .._results.tracks import attitude_of, center_of, course_of, each_track, require

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

_SAME_TIME = 1e-9  # s
_SHORTEST_STEP = 1e-5  # s; a difference over a shorter one is mostly rounding


def heave_error(run: xr.Dataset, reference: xr.Dataset) -> xr.DataArray:
    """The RMS difference in heave (m). The reference must hold the run's times."""
    return _error("heave_error", run, reference)


def tilt_error(run: xr.Dataset, reference: xr.Dataset) -> xr.DataArray:
    """The RMS angle between the verticals as the two bodies see them (rad); heading is ignored."""
    return _error("tilt_error", run, reference)


def peak_heave_error(run: xr.Dataset, reference: xr.Dataset) -> xr.DataArray:
    """The largest difference in heave (m)."""
    return _error("peak_heave_error", run, reference)


def peak_tilt_error(run: xr.Dataset, reference: xr.Dataset) -> xr.DataArray:
    """The largest difference in tilt (rad)."""
    return _error("peak_tilt_error", run, reference)


def position_error(run: xr.Dataset, reference: xr.Dataset) -> xr.DataArray:
    """The RMS horizontal distance from the reference (m)."""
    return _error("position_error", run, reference)


def heading_error(run: xr.Dataset, reference: xr.Dataset) -> xr.DataArray:
    """The RMS angle about the vertical from the reference (rad)."""
    return _error("heading_error", run, reference)


def jitter(run: xr.Dataset) -> xr.DataArray:
    """The RMS jerk of the center of mass over the second half of the run (m/s³).

    It shows a shudder that is too small for the errors, such as stale heights cause. A log with no
    velocities needs six decimals or more, or its rounding swamps this.
    """

    def measure(track: xr.Dataset, _: dict[str, int]) -> Any:
        track = track.isel(time=np.diff(track.time.values, prepend=-np.inf) > _SHORTEST_STEP)
        times = track.time.values
        if "velocity" in track:
            return measures.jitter(times, track.velocity.transpose("axis", "time").values)
        steps = np.diff(times)
        return measures.jitter(times[1:] - steps / 2, np.diff(center_of(track)) / steps)

    return _measure("jitter", run, measure)


def energy_error(run: xr.Dataset) -> xr.DataArray:
    """The energy that the solver had invented by the end (J)."""
    require(run, "energy_error", called="run")
    return _measure(
        "energy_error",
        run,
        lambda track, _: measures.final_energy_error(track.energy_error.values),
    )


def settling_time(run: xr.Dataset) -> xr.DataArray:
    """When heave last comes within 2% of its largest excursion from its final value (s).

    It is infinite unless that lasts for the final fifth of the run, as in waves it seldom does.
    """
    return _measure(
        "settling_time",
        run,
        lambda track, _: measures.settling_time(track.time.values, attitude_of(track).heave),
    )


def airborne_fraction(run: xr.Dataset) -> xr.DataArray:
    """The share of the recorded times at which nothing is under water."""
    require(run, "submerged_volume", called="run")
    return _measure(
        "airborne_fraction",
        run,
        lambda track, _: measures.airborne_fraction(track.submerged_volume.values),
    )


def capsized(run: xr.Dataset) -> xr.DataArray:
    """Whether the body's z axis ever points below the horizon."""
    return _measure("capsized", run, lambda track, _: measures.capsized(attitude_of(track)))


def table(result: xr.Dataset) -> pd.DataFrame:
    """The metrics of a comparison or a study, one row for each run.

    Its values are in SI units, and its rows have the solvers' labels, such as "none". It is shown
    in mm and degrees, with the names that the plots use.
    """
    from ._table import MetricsTable

    require(result)
    order = ["status", *measures.METRICS, *measures.TICK_METRICS]
    order.insert(order.index("energy_error"), "final_energy_error")
    names = [name for name in order if name in result and "time" not in result[name].dims]
    if set(names) <= {"status"}:
        raise ValueError("table needs the result of compare or sweep")
    metrics = result[names].drop_vars("settings", errors="ignore")
    rows = (metrics if metrics.dims else metrics.expand_dims("run")).to_dataframe()
    return MetricsTable(rows.rename(columns={"final_energy_error": "energy_error"}))


def _measure(
    name: str, run: xr.Dataset, measure: Callable[[xr.Dataset, dict[str, int]], Any]
) -> xr.DataArray:
    import xarray as xr

    require(run, "position", "quaternion", called="run")
    template = run.position.isel(time=0, axis=0, drop=True)
    values = [measure(track, place) for place, track in each_track(run)]
    return xr.DataArray(
        np.reshape(values, template.shape),
        template.coords,
        template.dims,
        name,
        labels.attributes(name),
    )


def _error(name: str, run: xr.Dataset, reference: xr.Dataset) -> xr.DataArray:
    require(reference, "position", "quaternion", called="reference")

    def measure(track: xr.Dataset, place: dict[str, int]) -> Any:
        other = _sampled(_counterpart(run, reference, place), track)
        # Both are followed at one point of the body.
        point = track.get("center_of_mass", other.get("center_of_mass"))
        if name in measures.COURSE_METRICS:
            return measures.course_errors(course_of(track, point), course_of(other, point))[name]
        return measures.errors(attitude_of(track, point), attitude_of(other, point))[name]

    return _measure(name, run, measure)


def _counterpart(run: xr.Dataset, reference: xr.Dataset, place: dict[str, int]) -> xr.Dataset:
    shared = [str(dim) for dim in reference.position.dims if dim not in ("time", "axis")]
    for dim in shared:
        if dim not in place or not np.array_equal(run[dim], reference[dim]):
            raise ValueError(f"the reference's {dim!r} is not the run's; select one with .sel")
    return next(each_track(reference.isel({dim: place[dim] for dim in shared})))[1]


def _sampled(reference: xr.Dataset, track: xr.Dataset) -> xr.Dataset:
    try:
        return reference.sel(time=track.time.values, method="nearest", tolerance=_SAME_TIME)
    except KeyError:
        raise ValueError(
            "the reference lacks some of the run's times, and interpolating would add an error of "
            "its own; use simulate(scene, Reference(), times=run.time)"
        ) from None
