"""The period and the damping of a swing that dies out, from its record."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.checks import Floats

_PERIODS = 8  # The fit covers this many periods.
_MAX_GROWTH = 3  # past this, an unstable swing is no longer small
_FEWEST_SAMPLES = 8
_STILL = 1e-3  # of the offset: a body that moves less has nothing to restore it
_FAINTEST = 2e-3  # of the first swing; a smaller one is not counted
_LEAST_PUSH = 0.05  # of the whole motion; a smaller one before the release is passed over
_FEWEST_SWINGS = 4  # that tell a quadratic term from a linear one
_LEAST_CHANGE = 0.15  # of the amplitude, likewise
_MAX_DOUBT = 0.15  # the standard error of that term, as a share of all the damping


class Oscillation(NamedTuple):
    period: float  # s
    damping_ratio: float
    misfit: float


class Swings(NamedTuple):
    """A swing goes from one crest or trough to the next."""

    amplitudes: Floats  # half of each one's height
    linear_ratio: float  # the damping ratio of a very small swing
    quadratic_ratio: float  # what it gains for each m or rad of amplitude

    def ratio_at(self, amplitude: Floats) -> Floats:
        return self.linear_ratio + self.quadratic_ratio * amplitude

    def measured(self) -> tuple[Floats, Floats]:
        """The amplitude between each swing and the next, and the damping ratio there."""
        earlier, later = self.amplitudes[:-1], self.amplitudes[1:]
        return (earlier + later) / 2, _ratio(np.log(earlier / later))


def _ratio(decrement: Floats | float) -> Floats:
    """The damping ratio at which an amplitude's logarithm falls by this much in half a period."""
    return np.asarray(decrement / np.hypot(np.pi, decrement))


def _noise(values: Floats) -> float:
    """About its standard deviation."""
    return float(np.median(np.abs(np.diff(values[:200], 4))) / 5) if len(values) > 4 else 0


def are_glitches(values: Floats) -> NDArray[np.bool_]:
    """Which samples stand far off from their neighbors, as none of a smooth swing does."""
    from scipy.ndimage import median_filter

    smooth = median_filter(values, 5, mode="nearest")
    off = np.abs(values - smooth)
    return np.asarray(off > max(10 * np.quantile(off, 0.98), 0.2 * np.ptp(smooth)))


def _first_turn(values: Floats, noise: float) -> int | None:
    """Where the body first turns well back, by more than the noise could."""
    gone = np.abs(values - values[0])
    farthest = np.maximum.accumulate(gone)
    has_turned = farthest - gone > 0.2 * farthest + 8 * min(noise, farthest[-1] / 30)
    has_turned &= farthest > min(_LEAST_PUSH * farthest[-1], 100 * noise)
    return int(gone[: has_turned.argmax()].argmax()) if has_turned.any() else None


def release_of(values: Floats) -> int:
    """The place of the sample at which the body is let go, or else of the first crest or trough.

    The body may be still, pushed and held before that, or the record may begin within a swing.
    """
    noise, middle, start = _noise(values), np.median(values[-max(len(values) // 5, 1) :]), 0
    if (turn := _first_turn(values, noise)) is not None:
        gone = np.abs(values - values[0])
        if gone.max() > _MAX_GROWTH * gone[turn]:  # The end is too wild to show the middle.
            following = turn + (_first_turn(values[turn:], noise) or 0)
            middle = (values[turn] + values[following]) / 2
        tenth, half = (np.argmax(gone > share * gone[turn]) for share in (0.1, 0.5))
        is_at_crest = tenth > half / 3 and abs(values[0] - middle) > abs(values[turn] - middle) / 2
        start = 0 if is_at_crest else turn
    fallen = np.abs(values[start:] - values[start])
    falling = int(np.argmax(fallen > abs(values[start] - middle) / 2))
    held = int(np.flatnonzero(fallen[: falling + 1] <= 5 * noise)[-1])
    return start + (held if held > falling / 2 else 0)


def fit_swings(times: Floats, values: Floats, found: Oscillation) -> Swings:
    """Fits dA/dn = −δA − βA² to the amplitude A of the n-th swing.

    Where the swings cannot tell the two apart, all counts as linear and the quadratic ratio is NaN.
    """
    from scipy.optimize import least_squares

    peaks = _peaks(times, values, found.period) if math.isfinite(found.period) else []
    amplitudes = np.abs(np.diff(peaks)) / 2
    if len(amplitudes) < _FEWEST_SWINGS:
        return Swings(amplitudes, found.damping_ratio, math.nan)
    counts, shares = np.arange(len(amplitudes)), amplitudes / amplitudes[0]

    def residuals(trial: Floats) -> Floats:
        first, linear, quadratic = trial
        spent = -np.expm1(-linear * counts) / linear if linear else counts
        fitted = first * np.exp(-linear * counts) / (1 + quadratic * first * spent)
        return np.asarray((fitted - shares) / np.sqrt(shares))

    decrement = float(-np.polyfit(counts, np.log(shares), 1, w=np.sqrt(shares))[0])
    best = least_squares(residuals, [1, decrement, 0], method="lm", xtol=1e-13)
    _, linear, quadratic = best.x
    slopes = np.asarray(best.jac)
    variance = 2 * best.cost / (len(counts) - 3) * np.linalg.pinv(slopes.T @ slopes)[2, 2]
    if np.ptp(shares) < _LEAST_CHANGE or not math.sqrt(variance) < _MAX_DOUBT * abs(decrement):
        return Swings(amplitudes, float(_ratio(decrement)), math.nan)
    slope = np.pi**2 / np.hypot(np.pi, linear) ** 3  # of the ratio, by the decrement
    return Swings(amplitudes, float(_ratio(linear)), float(slope * quadratic / amplitudes[0]))


def _peaks(times: Floats, values: Floats, period: float) -> list[float]:
    """The release, and then each trough and crest, as the top of a cosine through its samples."""
    noise = _noise(values)
    side = np.sign(values[0] - values[times - times[0] <= period].mean())
    peaks, time = [float(values[0])], times[0]
    while time + 0.65 * period <= times[-1]:
        side = -side
        first, end = np.searchsorted(times, time + period * np.array([0.25, 0.75]))
        if end - first < 2:
            break
        top = first + int(np.argmax(side * values[first:end]))
        first, end = np.searchsorted(times, times[top] + period * np.array([-1, 1]) / 7)
        near = slice(min(first, top - 1), max(end, top + 2))
        angles = 2 * np.pi * (times[near] - times[top]) / period
        basis = np.column_stack([np.ones(len(angles)), np.cos(angles), np.sin(angles)])
        middle, cosine, sine = np.linalg.lstsq(basis, values[near], rcond=None)[0]
        peak = float(middle + side * np.hypot(cosine, sine))
        height, widest = (
            abs(peak - peaks[-1]),
            abs(peak - peaks[0] if len(peaks) == 1 else peaks[1] - peaks[0]),
        )
        is_counted = max(_FAINTEST * widest, 10 * noise) < height <= _MAX_GROWTH * widest
        if not is_counted or side * cosine <= abs(sine):
            break
        peaks.append(peak)
        time = times[top] + np.arctan(sine / cosine) * period / (2 * np.pi)
    return peaks


def fit_oscillation(times: Floats, values: Floats) -> Oscillation:
    """The best x″ + 2ζω x′ + ω² (x − c) = 0, by least squares over its solutions."""
    from scipy.optimize import least_squares

    t, x = times - times[:1], values
    if len(x) < _FEWEST_SAMPLES or np.ptp(x) <= _STILL * min(abs(x[0]), 0.1):
        return Oscillation(math.nan, math.nan, math.nan)
    gone = np.abs(x - x[0])
    farthest = np.maximum.accumulate(gone)
    swing = farthest[_first_turn(x, _noise(x)) or -1]
    guess = (np.pi / 2) / t[np.argmax(gone >= swing / 2)]
    count = np.count_nonzero(
        (t <= _PERIODS * 2 * np.pi / guess) & (farthest <= _MAX_GROWTH * swing)
    )
    t, x = t[: max(count, _FEWEST_SAMPLES)], x[: max(count, _FEWEST_SAMPLES)]

    def residuals(trial: Floats) -> Floats:
        omega, ratio = guess * np.exp(trial[0]), trial[1]
        root = np.sqrt(complex(ratio**2 - 1)) + 1e-6  # so that the two solutions never coincide
        rates = omega * np.array([-ratio + root, -ratio - root])
        one, other = np.exp(np.outer(rates, t) - np.maximum(rates.real, 0)[:, None] * t[-1])
        basis = np.column_stack(
            [np.ones(len(t)), one.real, one.imag if abs(ratio) < 1 else other.real]
        )
        return np.asarray((basis @ np.linalg.lstsq(basis, x, rcond=None)[0] - x) / swing)

    starts = [(step, ratio) for step in np.linspace(-1, 1.5, 51) for ratio in (0, 0.15, 0.5, 2)]
    start = min(starts, key=lambda trial: np.square(residuals(np.array(trial))).sum())
    best = least_squares(residuals, start, bounds=([-4, -3], [6, 100]), xtol=1e-12, gtol=1e-14)
    omega, ratio = guess * math.exp(best.x[0]), float(best.x[1])
    period = 2 * math.pi / (omega * math.sqrt(1 - ratio**2)) if abs(ratio) < 1 else math.inf
    return Oscillation(period, ratio, float(swing * np.std(best.fun) / np.std(x)))
