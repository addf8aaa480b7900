"""Spectra from tables. A value holds across its band, so m₀ is the sum of value × width."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._base.checks import Floats
from ._limits import depth_or_deep, radians_per
from ._spectrum import Spectrum
from ._spreading import Spreading, spreading_or_default

MAX_VALUES = 4_000_000
MISSING_MARKS = (999.0, 9999.0)

_RADIANS_PER_ANGLE = {"rad": 1.0, "deg": np.pi / 180}
_MAX_ENERGY = 1e9  # above this are only fill values, such as netCDF's 9.97e36
_FINEST_STEP = np.radians(0.5)  # between directions
_UNEVENNESS = 0.02  # of a step between directions: what rounding them may leave


class Banded(Spectrum):
    frequency: Floats
    energy: Floats
    units: str
    edges: Floats
    _omega_edges: Floats
    _levels: Floats  # m²/(rad/s) in each band, with a 0 before the first and after the last

    def _define_bands(self, arguments: dict[str, Any], energy: Floats, **derived: Any) -> None:
        """`energy` is summed over directions, and is still in the caller's units."""
        frequency, scale = arguments["frequency"], radians_per(arguments["units"])
        edges = edges_around(frequency) if arguments["edges"] is None else arguments["edges"]
        peak = frequency[np.argmax(energy)]
        if energy.any() and peak == 0:
            raise ValueError("energy peaks at frequency 0, which is a mean level; leave it out")
        self._define(
            arguments,
            **derived,
            edges=edges,
            hs=4 * float(np.sqrt(energy @ np.diff(edges))),
            tp=float(2 * np.pi / (scale * peak)) if energy.any() else np.nan,
            _omega_edges=scale * edges,
            _levels=np.pad(energy / scale, 1),
        )

    def _bands(self) -> Floats:
        return self._omega_edges

    def _density(self, omega: Floats) -> Floats:
        return self._levels[np.searchsorted(self._omega_edges, omega, side="right")]

    def _nearest_band(self, omega: ArrayLike) -> NDArray[np.intp]:
        return np.searchsorted(self._omega_edges[1:-1], np.asarray(omega), side="right")


class Measured(Banded, stored_as="spectra.Measured"):
    """A spectrum from a list of densities. `tp` is NaN if they are all 0.

    Each value holds across its band. Negative, masked and NaN values and the marks 999 and 9999 are
    refused.

    Args:
        frequency: of each band, rising.
        energy: each band's variance density, in m²/Hz or m²/(rad/s).
        units: "Hz" or "rad/s", for both.
        edges: of the bands, one more than there are frequencies; by default halfway between them.
        direction: where the waves travel, from x toward y (rad): one number, or one for each band.
        spreading: by default `CosinePower(2)`.
        depth: the default depth of waters made from it (m).
    """

    direction: float | Floats
    spreading: Spreading
    _directions: Floats  # one for each band

    def __init__(
        self,
        frequency: ArrayLike,
        energy: ArrayLike,
        *,
        units: str,
        edges: ArrayLike | None = None,
        direction: ArrayLike = 0,
        spreading: Spreading | None = None,
        depth: float | None = None,
    ) -> None:
        frequency, edges = _checked_bands(frequency, edges)
        energy = _checked_energy(energy, frequency.shape)
        mean = checks.array("direction", direction)
        arguments = {
            "frequency": frequency,
            "energy": energy,
            "units": units,
            "edges": edges,
            "direction": checks.array("direction", mean, energy.shape)
            if mean.ndim
            else mean.item(),
            "spreading": spreading_or_default(spreading),
            "depth": depth_or_deep(depth),
        }
        self._define_bands(arguments, energy, _directions=np.full(energy.shape, mean))

    def _mean_direction(self, omega: float) -> float:
        return float(self._directions[self._nearest_band(omega)])

    def _spread(self, omega: Floats, direction: Floats) -> Floats:
        mean = self._directions[self._nearest_band(omega)]
        ratio = omega * (self.tp if self.hs else 1) / (2 * np.pi)
        return self.spreading._around(mean, ratio, direction)


class Measured2D(Banded, stored_as="spectra.Measured2D"):
    """A spectrum from a table, with a row for each frequency and a column for each direction.

    It may hold 4,000,000 values, with directions at least 0.5° apart.

    Args:
        direction: where the waves travel, from x toward y: evenly spaced, in any order, around
            the whole turn or a part of it.
        energy: variance density in m², per `units` and per `angle_units`.
        angle_units: "rad" or "deg", for both `direction` and `energy`.

    The other arguments are those of `Measured`.
    """

    direction: Floats
    angle_units: str
    _start: float  # rad, where the first column's cell begins
    _step: float  # rad
    _shares: Floats  # D (1/rad), with a last column for the directions outside the table

    def __init__(
        self,
        frequency: ArrayLike,
        direction: ArrayLike,
        energy: ArrayLike,
        *,
        units: str,
        angle_units: str,
        edges: ArrayLike | None = None,
        depth: float | None = None,
    ) -> None:
        frequency, edges = _checked_bands(frequency, edges)
        scale = _RADIANS_PER_ANGLE[checks.choice("angle_units", angle_units, _RADIANS_PER_ANGLE)]
        direction = checks.array("direction", direction, (None,))
        order, step, is_whole_turn = _columns(direction, scale)
        energy = _checked_energy(energy, (len(frequency), len(direction)))
        arguments = {
            "frequency": frequency,
            "direction": direction,
            "energy": energy,
            "units": units,
            "angle_units": angle_units,
            "edges": edges,
            "depth": depth_or_deep(depth),
        }
        weights = np.where(energy.any(axis=1, keepdims=True), energy[:, order], 1.0)
        shares = weights / weights.sum(axis=1, keepdims=True) / step
        self._define_bands(
            arguments,
            energy.sum(axis=1) * step / scale,
            _start=scale * direction[order[0]] - step / 2,
            _step=step,
            _shares=np.hstack([shares, shares[:, :1] * is_whole_turn]),
        )

    def _mean_direction(self, omega: float) -> float:
        middles = self._start + self._step * (np.arange(len(self.direction)) + 0.5)
        return float(np.angle(self._shares[self._nearest_band(omega), :-1] @ np.exp(1j * middles)))

    def _spread(self, omega: Floats, direction: Floats) -> Floats:
        cell = np.minimum((direction - self._start) % (2 * np.pi) / self._step, len(self.direction))
        return self._shares[self._nearest_band(omega), cell.astype(np.intp)]


def edges_around(frequency: Floats) -> Floats:
    middles = (frequency[:-1] + frequency[1:]) / 2
    first, last = 2 * frequency[0] - middles[0], 2 * frequency[-1] - middles[-1]
    return np.concatenate([[max(first, 0)], middles, [last]])


def _checked_bands(frequency: ArrayLike, edges: ArrayLike | None) -> tuple[Floats, Floats | None]:
    centers = checks.array("frequency", frequency, (None,))
    if len(centers) < (2 if edges is None else 1):
        raise ValueError("frequency must have at least 2 numbers, or 1 if edges are given")
    _check_rising("frequency", centers)
    if edges is None:
        return centers, None
    bounds = checks.array("edges", edges, (len(centers) + 1,))
    _check_rising("edges", bounds)
    if (centers < bounds[:-1]).any() or (centers > bounds[1:]).any():
        raise ValueError("each frequency must lie between its two edges, in the same units")
    return centers, bounds


def _check_rising(name: str, values: Floats) -> None:
    checks.non_negative(name, values.min())
    for index in np.flatnonzero(np.diff(values) <= 0)[:1]:
        raise ValueError(
            f"{name} must rise, but {values[index]:g} is followed by {values[index + 1]:g}"
        )


def _checked_energy(energy: ArrayLike, shape: tuple[int, ...]) -> Floats:
    if np.prod(shape) > MAX_VALUES:
        raise ValueError(f"energy can have at most {MAX_VALUES:,} values, not {np.prod(shape):,}")
    if np.ma.is_masked(energy):
        raise ValueError("energy has masked values; fill them in, or leave those bands out")
    values = checks.array("energy", energy, shape, largest=None)
    faults = {
        "negative, which a variance density cannot be": values < 0,
        "a missing-value mark": np.isin(values, MISSING_MARKS) | (values > _MAX_ENERGY),
    }
    for fault, is_faulty in faults.items():
        for index in np.argwhere(is_faulty)[:1]:
            raise ValueError(
                f"energy{index.tolist()} is {values[tuple(index)]:g}: {fault}; put the right "
                "value there, or 0 if that band has no waves"
            )
    return values


def _columns(direction: Floats, scale: float) -> tuple[NDArray[np.intp], float, bool]:
    """The columns' counterclockwise order, their step (rad), and whether they fill the turn."""
    if len(direction) < 2:
        raise ValueError("direction must have at least 2 numbers; for one, use spectra.Measured")
    reach = np.abs(direction).max()
    if not 2 * np.pi * _RADIANS_PER_ANGLE["deg"] < reach * scale <= 4 * np.pi:
        raise ValueError(f"direction reaches {reach:g}, which does not fit angle_units; check both")
    angles = scale * direction % (2 * np.pi)
    order = np.argsort(angles)
    gaps = np.diff(angles[order], append=angles[order[0]] + 2 * np.pi)
    if gaps.min() < _FINEST_STEP * (1 - _UNEVENNESS):
        raise ValueError("directions must be at least 0.5° apart; 0° and 360° are the same one")
    widest = int(np.argmax(gaps))
    is_whole_turn = gaps.max() < gaps.min() * (1 + 2 * _UNEVENNESS)
    steps = gaps if is_whole_turn else np.delete(gaps, widest)
    if np.ptp(steps) > 2 * _UNEVENNESS * steps.min():
        raise ValueError(
            f"directions must be evenly spaced, but their steps run from {steps.min() / scale:g} "
            f"to {steps.max() / scale:g}"
        )
    return np.roll(order, -widest - 1), float(steps.mean()), bool(is_whole_turn)
