"""A buoy's spectra over time."""

from __future__ import annotations

import math
import numbers
import reprlib
from collections.abc import Iterator
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from .._base import checks
from .._base.checks import Floats
from . import _buoy
from ._measured import Measured, Measured2D

if TYPE_CHECKING:
    import xarray as xr

Time = str | date | np.datetime64

_FARTHEST_RECORD = np.timedelta64(30, "m")


class Record(NamedTuple):
    time: datetime  # UTC
    frequency: Floats  # Hz
    edges: Floats  # Hz
    energy: Floats  # m²/Hz
    terms: Floats | None  # NDBC's α₁, α₂ (degrees, from, clockwise from north), r₁ and r₂


class Series:
    """What `read_ndbc` returns: spectra over time (UTC), oldest first.

    `series[3]` is a spectrum by position. `series["2020-06-08 04:00"]` is the one nearest that
    time, within 30 minutes. A slice of positions or of times, ends included, is another series.

    A date alone means its midnight.
    """

    def __init__(
        self, source: str, records: list[Record], fallback: dict[str, Any], depth: float | None
    ) -> None:
        self._source, self._records, self._fallback, self._depth = source, records, fallback, depth
        self._times = np.array([record.time for record in records], dtype="datetime64[s]")

    @property
    def time(self) -> xr.DataArray:
        """Of each record (UTC)."""
        return self.hs["time"]

    @property
    def hs(self) -> xr.DataArray:
        """The significant wave height, 4√m₀ (m), over time."""
        heights = [4 * math.sqrt(each.energy @ np.diff(each.edges)) for each in self._records]
        return self._over_time("hs", heights, "m", "significant wave height")

    @property
    def tp(self) -> xr.DataArray:
        """The period of the highest band (s) over time; NaN where there are no waves."""
        periods = [
            1 / each.frequency[np.argmax(each.energy)] if each.energy.any() else np.nan
            for each in self._records
        ]
        return self._over_time("tp", periods, "s", "peak period")

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Measured | Measured2D]:
        return map(self._spectrum_of, self._records)

    @overload
    def __getitem__(self, key: slice) -> Series: ...
    @overload
    def __getitem__(self, key: int | Time | xr.DataArray) -> Measured | Measured2D: ...
    def __getitem__(self, key: Any) -> Series | Measured | Measured2D:
        if isinstance(key, slice):
            records = self._records[self._positions(key)]
            return Series(self._source, records, self._fallback, self._depth)
        return self._spectrum_of(self._records[self._position(key)])

    def __repr__(self) -> str:
        return f"<Series of {len(self):,} spectra from {self._source}{self._span()}>"

    def _span(self) -> str:
        if not self._records:
            return ""
        return f", {_stamp(self._records[0].time)} to {_stamp(self._records[-1].time)} UTC"

    def _over_time(self, name: str, values: list[float], units: str, title: str) -> xr.DataArray:
        import xarray as xr

        time = "time", self._times.astype("datetime64[ns]"), {"long_name": "time (UTC)"}
        attributes = {"units": units, "long_name": title}
        return xr.DataArray(values, {"time": time}, "time", name, attributes)

    def _position(self, key: Any) -> int:
        key = _plain(key)
        if _is_position(key):
            if not -len(self) <= key < len(self):
                raise IndexError(f"there is no spectrum {key} in {self!r}")
            return int(key)
        time = _as_time(key)
        distances = np.abs(self._times - time)
        if not (distances <= _FARTHEST_RECORD).any():
            nearest = f"; the nearest is at {self._times[distances.argmin()]}" if len(self) else ""
            raise ValueError(f"no spectrum is within 30 minutes of {time} in {self!r}{nearest}")
        return int(distances.argmin())

    def _positions(self, span: slice) -> slice:
        start, stop = _plain(span.start), _plain(span.stop)
        if span.step is not None:
            checks.whole("the step of a slice", span.step, 1)
        if start is not None and not _is_position(start):
            start = np.searchsorted(self._times, _as_time(start))
        if stop is not None and not _is_position(stop):
            stop = np.searchsorted(self._times, _as_time(stop), side="right")
        return slice(start, stop, span.step)

    def _spectrum_of(self, record: Record) -> Measured | Measured2D:
        common: dict[str, Any] = {"units": "Hz", "edges": record.edges, "depth": self._depth}
        if record.terms is None:
            return Measured(record.frequency, record.energy, **common, **self._fallback)

        is_known = ~np.isnan(record.terms).any(axis=0)
        variances = record.energy * np.diff(record.edges)
        if variances[~is_known].any():
            percent = 100 * variances[~is_known].sum() / variances.sum()
            checks.warn(
                f"{self._source} at {_stamp(record.time)}: directions are missing for "
                f"{percent:.3g}% of the energy, which is spread evenly over the whole turn; "
                "read_ndbc(direction=...) chooses one instead"
            )
        alpha1, alpha2, r1, r2 = np.where(is_known, record.terms, 0)
        # From a bearing that the waves come from, to the angle from east that they travel along.
        mean, principal = np.radians(270 - alpha1), np.radians(270 - alpha2)
        spread = _buoy.maximum_entropy(r1 * np.exp(1j * mean), r2 * np.exp(2j * principal))
        energy = record.energy[:, None] * spread
        return Measured2D(record.frequency, _buoy.DIRECTIONS, energy, angle_units="rad", **common)


def _stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def _plain(key: Any) -> Any:
    """Unwraps one element of an array, such as `series.hs.argmax()`."""
    return np.asarray(key)[()] if getattr(key, "ndim", None) == 0 else key


def _is_position(key: Any) -> bool:
    return isinstance(key, numbers.Integral) and not isinstance(key, bool | np.timedelta64)


def _as_time(key: Any) -> np.datetime64:
    import pandas as pd

    if isinstance(key, str | date | np.datetime64):
        # Only ISO 8601 is read: 06/08/2020 is two different days.
        time = pd.to_datetime(key, format="ISO8601", utc=True, errors="coerce")
        if not pd.isna(time):
            return np.datetime64(time.tz_localize(None), "s")
    raise ValueError(
        f"give a position or a time such as '2020-06-08 03:50', not {reprlib.repr(key)}"
    )
