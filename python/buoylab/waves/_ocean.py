"""Tessendorf's FFT ocean."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._base.checks import Floats
from ..spectra import Spectrum
from ._layered import Gridless, Layered
from ._layers import Layer, Modes
from ._water import DENSITY, GRAVITY, Water, fluid_arguments

RESOLUTIONS = (16, 32, 64, 128, 256, 512, 1024)
MAX_CASCADES = 8

_SUBCELLS = 4  # along a side: measured spectra have peaks narrower than a cell
_LEAST_COVERAGE = 0.97  # of the spectrum's wave height
_FOLDING_DEVIATIONS = 4
_MAX_DETUNING = 0.25  # RMS share of a wave's frequency

Complexes = NDArray[np.complex128]


class FFTOcean(Layered, stored_as="waves.FFTOcean", in_toml=("from_modes", "without_grid")):
    """A random sea with a given spectrum, on square tiles.

    Queries and frame loops transform it to a grid for each time and filter that bilinearly, as
    games do. The reference evaluates the same modes with no grid.

    Each mode is a Gerstner wave with a Gaussian amplitude, whose variance is the spectrum's in that
    mode's cell. It warns when the tiles or the filtering leave under 97% of the spectrum's height,
    when the steepest crests fold, and when the loop is so short that it changes the waves' speeds
    by a quarter.

    A sweep transforms each frame once for all the runs that share an ocean, a frame rate, a
    duration, a precision and a backend, and then discards it. Runs that would not fit in memory
    together take several passes. The reference holds about 1.5 kB for each texel of each cascade,
    on each thread.

    Args:
        size: the tile's side (m). A list makes cascades, which share out the wavelengths.
        resolution: a power of two from 16 to 1024; one for all cascades, or one for each.
        seed: each mode keeps its random number at every resolution.
        chop: horizontal over vertical amplitude.
        loop_period: frequencies are rounded so that the sea repeats after this long (s).
        depth: m; by default the spectrum's.

    Attributes:
        hs: the significant height of these very modes (m).
    """

    hs: float
    _cascades: tuple[Modes, ...]

    def __init__(
        self,
        spectrum: Spectrum,
        *,
        size: ArrayLike = 250,
        resolution: ArrayLike = 256,
        seed: int = 0,
        chop: float = 1,
        loop_period: float | None = None,
        depth: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> None:
        checks.instance("spectrum", spectrum, Spectrum, "a spectrum, such as spectra.Jonswap(2, 8)")
        sizes, resolutions = _checked_tiles(size, resolution)
        seed = checks.whole("seed", seed, 0)
        arguments = {
            "spectrum": spectrum,
            "size": checks.array("size", size),
            "resolution": checks.array("resolution", resolution).astype(int),
            "seed": seed,
            **_motion_arguments(chop, loop_period, depth),
            **fluid_arguments(level, density, gravity),
        }
        medium = {"gravity": gravity, "depth": spectrum.depth if depth is None else depth}
        variances = [
            _variances(spectrum, side, count, band, medium)
            for side, count, band in zip(
                sizes, resolutions, _bands(sizes, resolutions), strict=True
            )
        ]
        _warn_if_uncovered(variances, spectrum.hs)
        streams = np.random.SeedSequence(seed).spawn(len(sizes))
        amplitudes = [_drawn(*pair) for pair in zip(variances, streams, strict=True)]
        self._define_modes(arguments, amplitudes, sizes, medium["depth"])

    @classmethod
    def from_modes(
        cls,
        amplitudes: ArrayLike,
        *,
        size: float,
        chop: float = 1,
        loop_period: float | None = None,
        depth: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> FFTOcean:
        """An ocean of your own modes.

        `amplitudes[row, column]` is A e^(iφ) of the Gerstner wave (m) with the wave vector
        2π (column, row) / size, in `numpy.fft` order. The constant and Nyquist modes must be 0.
        """
        return OwnModes(amplitudes, size, chop, loop_period, depth, level, density, gravity)

    def without_grid(self) -> Water:
        """The same modes as the reference sees them. Each new time costs a dozen transforms.

        It is their sum to about 1e-10 of its height. Asked for times out of order, it keeps up to
        640 MB for each cascade.
        """
        return Gridless(self)

    def _define_modes(
        self,
        arguments: dict[str, Any],
        amplitudes: list[Complexes],
        sizes: list[float],
        depth: float | None,
    ) -> None:
        cascades, squeeze, detuning = [], 0.0, 0.0
        for own, size in zip(amplitudes, sizes, strict=True):
            k = np.hypot(*_wave_vectors(size, len(own)))
            frequencies = np.sqrt(
                arguments["gravity"] * k * (1 if depth is None else np.tanh(k * depth))
            )
            if arguments["loop_period"] is not None:
                step = 2 * np.pi / arguments["loop_period"]
                rounded = step * np.maximum(np.rint(frequencies / step), k > 0)
                detuning += (
                    np.sum(np.abs(own * (rounded / np.where(k, frequencies, 1) - 1)) ** 2) / 2
                )
                frequencies = rounded
            cascades.append(Modes(own, frequencies, size, arguments["chop"]))
            squeeze += np.sum(np.abs(arguments["chop"] * k * own) ** 2) / 2
        variance = sum(np.sum(np.abs(own) ** 2) / 2 for own in amplitudes)
        self._define(arguments, _cascades=tuple(cascades), hs=float(4 * np.sqrt(variance)))
        if detuning > _MAX_DETUNING**2 * variance:
            checks.warn(
                f"a loop of {arguments['loop_period']:g} s changes these waves' speeds by "
                f"{np.sqrt(detuning / variance):.0%} RMS; make loop_period several wave periods"
            )
        if _FOLDING_DEVIATIONS * np.sqrt(squeeze) > 1 and "spectrum" in arguments:
            checks.warn(
                "this ocean folds over at its steepest crests, where a point has several heights; "
                f"chop={arguments['chop'] / _FOLDING_DEVIATIONS / np.sqrt(squeeze):.2f} avoids that"
            )

    def _layers(self) -> tuple[Layer, ...]:
        return tuple(map(Layer, self._cascades))


class OwnModes(FFTOcean, stored_as="waves.FFTOcean.from_modes"):
    def __init__(
        self,
        amplitudes: ArrayLike,
        size: float,
        chop: float,
        loop_period: float | None,
        depth: float | None,
        level: float,
        density: float,
        gravity: float,
    ) -> None:
        own = checks.complex_array("amplitudes", amplitudes, (None, None))
        if own.shape[0] != own.shape[1] or len(own) not in RESOLUTIONS:
            raise ValueError(
                f"amplitudes must be square, with a side in {RESOLUTIONS}, not {own.shape}"
            )
        if own[~_is_wave(len(own))].any():
            raise ValueError(
                f"amplitudes must be 0 at [0, 0], and in row and column {len(own) // 2}"
            )
        arguments = {
            "amplitudes": own,
            "size": checks.positive("size", size),
            **_motion_arguments(chop, loop_period, depth),
            **fluid_arguments(level, density, gravity),
        }
        self._define_modes(arguments, [own], [arguments["size"]], arguments["depth"])

    def __repr__(self) -> str:
        return super().__repr__().replace(type(self).__name__, "FFTOcean.from_modes", 1)


def _motion_arguments(
    chop: float, loop_period: float | None, depth: float | None
) -> dict[str, Any]:
    return {
        "chop": checks.non_negative("chop", chop),
        "loop_period": None if loop_period is None else checks.positive("loop_period", loop_period),
        "depth": None if depth is None else checks.positive("depth", depth),
    }


def _checked_tiles(size: ArrayLike, resolution: ArrayLike) -> tuple[list[float], list[int]]:
    sizes = np.atleast_1d(checks.array("size", size))
    counts = checks.array("resolution", resolution)
    if sizes.ndim > 1 or not 1 <= len(sizes) <= MAX_CASCADES:
        raise ValueError(f"size must be a number, or a list of 1 to {MAX_CASCADES} for cascades")
    checks.positive("size", sizes.min())
    if (np.diff(sizes) >= 0).any():
        raise ValueError(f"size must list the cascades from the largest down, not {sizes.tolist()}")
    if counts.shape not in ((), sizes.shape) or not np.isin(counts, RESOLUTIONS).all():
        raise ValueError(
            f"resolution must be one of {RESOLUTIONS}, or one such for each size, "
            f"not {counts.tolist()}"
        )
    return sizes.tolist(), np.full(len(sizes), counts, int).tolist()


def _bands(sizes: list[float], resolutions: list[int]) -> list[tuple[float, float]]:
    """Cascades meet midway between where one grows too coarse and the next too small (rad/m)."""
    edges = [0.0]
    for larger, count, smaller in zip(sizes, resolutions, sizes[1:], strict=False):
        finest, longest = np.pi * (count - 1) / larger, 2 * np.pi / smaller
        if longest > finest:
            raise ValueError(
                f"a {larger:g} m cascade at resolution {count} ends at waves of "
                f"{2 * np.pi / finest:.3g} m, so the next must be at least that large, "
                f"not {smaller:g}"
            )
        edges.append(max(np.sqrt(finest * longest), edges[-1]))
    return list(zip(edges, [*edges[1:], np.inf], strict=True))


def _wave_vectors(size: float, count: int) -> tuple[Floats, Floats]:
    along = np.asarray(2 * np.pi * np.fft.fftfreq(count, size / count), np.float64)
    return along, along[:, None]


def _is_wave(count: int) -> NDArray[np.bool_]:
    """The Nyquist modes have no direction that a grid can tell."""
    is_wave = np.ones((count, count), bool)
    is_wave[0, 0] = is_wave[count // 2] = is_wave[:, count // 2] = False
    return is_wave


def _variances(
    spectrum: Spectrum, size: float, count: int, band: tuple[float, float], medium: dict[str, Any]
) -> Floats:
    """The spectrum's variance in each mode's cell, within the band (m²)."""
    kx, ky = _wave_vectors(size, count)
    step = 2 * np.pi / size
    total = np.zeros((count, count))
    offsets = step * ((np.arange(_SUBCELLS) + 0.5) / _SUBCELLS - 0.5)
    for right in offsets:
        for up in offsets:
            k = np.hypot(kx + right, ky + up)
            total += spectrum._wavenumber_density(kx + right, ky + up, **medium) * (
                (band[0] <= k) & (k < band[1])
            )
    variances: Floats = total * _is_wave(count) * (step / _SUBCELLS) ** 2
    return variances


def _warn_if_uncovered(variances: list[Floats], hs: float) -> None:
    def after_filtering(own: Floats) -> float:
        # Between texels h apart, a line keeps (2 + cos kh)/3 of a wave's variance.
        kept = (2 + np.cos(2 * np.pi * np.fft.fftfreq(len(own)))) / 3
        return float(kept @ own @ kept)

    held = 4 * np.sqrt(sum(own.sum() for own in variances))
    filtered = 4 * np.sqrt(sum(map(after_filtering, variances)))
    if held < _LEAST_COVERAGE * hs:
        checks.warn(
            f"these tiles hold waves of only {held / hs:.0%} of the spectrum's height; raise the "
            "resolution or the size, or add a cascade"
        )
    elif filtered < _LEAST_COVERAGE * hs:
        checks.warn(
            f"filtering between texels this coarse leaves {filtered / hs:.1%} of the spectrum's "
            "height; raise the resolution or lower the size"
        )


def _drawn(variances: Floats, seed: np.random.SeedSequence) -> Complexes:
    """Complex Gaussian amplitudes, drawn ring by ring so that a finer grid only adds modes."""
    count = len(variances)
    x = np.rint(np.fft.fftfreq(count, 1 / count)).astype(int)
    y = x[:, None]
    ring = np.maximum(np.abs(x), np.abs(y))
    round_ring = np.where(x >= y, 2 * ring + x + y, 6 * ring - x - y) % np.maximum(8 * ring, 1)
    draws = np.random.Generator(np.random.PCG64(seed)).random(((count + 1) ** 2, 2))
    strength, turn = np.moveaxis(draws[(2 * ring - 1) ** 2 + round_ring], -1, 0)
    amplitudes: Complexes = np.sqrt(-2 * variances * np.log1p(-strength)) * np.exp(
        2j * np.pi * turn
    )
    return amplitudes
