"""The Phillips spectrum, in the form that Tessendorf gave to computer graphics."""

from __future__ import annotations

import math

import numpy as np

from .._base import checks
from .._base.checks import Floats
from . import _dispersion
from ._dispersion import GRAVITY
from ._jonswap import PHILLIPS_CONSTANT
from ._limits import depth_or_deep, ranged
from ._spectrum import Spectrum

_MAX_CUTOFF = 100  # of L; by then the cutoff leaves e⁻²⁰⁰ of the energy


class Phillips(Spectrum, stored_as="spectra.Phillips"):
    """The games' spectrum: P = A exp(−1/(kL)² − (k·cutoff)²) cos²θ / k⁴.

    Here L = wind_speed²/gravity. It is defined over wavenumbers, so a water's depth changes its
    periods and not its wavelengths. With neither `hs` nor `amplitude`, short waves have Phillips's
    saturation level.

    The formula is Tessendorf's. `patch_size` assumes that the game's inverse transform is unscaled.

    Args:
        wind_speed: m/s.
        direction: where the wind blows, from x toward y (rad); θ is measured from it.
        hs: significant wave height (m), which sets A.
        amplitude: A. The variance is ∬ P dkx dky, unless `patch_size` is given.
        patch_size: the side (m) of a game's FFT patch. With it, `amplitude` is that game's
            constant: modes are h₀ = (ξ₁ + iξ₂) √(P/2), and the variance is 2 Σ P.
        cutoff: the length (m) below which waves fade.
        upwind: multiplies the energy of waves that run against the wind.
        depth: the default depth of waters made from it (m).
    """

    wind_speed: float
    direction: float
    amplitude: float | None
    patch_size: float | None
    cutoff: float
    upwind: float
    gravity: float
    _level: float  # of the spectrum over |k|, in k⁻³

    def __init__(
        self,
        wind_speed: float,
        *,
        direction: float = 0,
        hs: float | None = None,
        amplitude: float | None = None,
        patch_size: float | None = None,
        cutoff: float = 0,
        upwind: float = 1,
        depth: float | None = None,
        gravity: float = GRAVITY,
    ) -> None:
        if hs is not None and amplitude is not None:
            raise ValueError("give hs or amplitude, not both: each sets the height")
        if patch_size is not None and amplitude is None:
            raise ValueError("patch_size says how to read amplitude, so give amplitude as well")
        arguments = {
            "wind_speed": ranged("wind_speed", wind_speed),
            "direction": checks.number("direction", direction),
            "hs": None if hs is None else ranged("hs", hs),
            "amplitude": None if amplitude is None else checks.positive("amplitude", amplitude),
            "patch_size": None if patch_size is None else checks.positive("patch_size", patch_size),
            "cutoff": checks.non_negative("cutoff", cutoff),
            "upwind": ranged("upwind", upwind),
            "depth": depth_or_deep(depth),
            "gravity": ranged("gravity", gravity),
        }
        self._define(arguments)
        if self.cutoff > _MAX_CUTOFF * self._length:
            raise ValueError(
                f"a cutoff of {self.cutoff:g} m leaves no waves in this wind; it should be well "
                f"below wind_speed²/gravity, which is {self._length:.3g} m"
            )

        area = self._area()
        if hs is not None:
            level = (self.hs / 4) ** 2 / area
        elif self.amplitude is not None:
            level = self.amplitude * self._lobes
            if self.patch_size is not None:  # one mode for each (2π/patch_size)² of the plane
                level *= self.patch_size * self.patch_size / (2 * np.pi**2)
        else:
            level = PHILLIPS_CONSTANT / 2
        height = ranged("hs", 4 * math.sqrt(level * area)) if hs is None else self.hs
        self._define(arguments, _level=level, hs=height, tp=self._peak_period())

    @property
    def _length(self) -> float:
        return self.wind_speed**2 / self.gravity

    @property
    def _lobes(self) -> float:
        """∫ cos²θ dθ, with the upwind half damped."""
        return np.pi / 2 * (1 + self.upwind)

    def _area(self) -> float:
        """∫ k⁻³ exp(−1/(kL)² − (k·cutoff)²) dk = L²/2 · z K₁(z), with z = 2·cutoff/L."""
        from scipy.special import k1

        z = 2 * self.cutoff / self._length
        return self._length**2 / 2 * (z * float(k1(z)) if z > 1e-12 else 1)

    def _exponent(self, k: Floats) -> Floats:
        return -1 / (k * self._length) ** 2 - (k * self.cutoff) ** 2

    def _peak_period(self) -> float:
        from scipy.optimize import minimize_scalar

        def negative_log_density(log_kl: float) -> float:
            k = np.array(math.exp(log_kl) / self._length)
            speed = _dispersion.group_speed(k, self.gravity, self.depth)
            return float(3 * log_kl + np.log(speed) - self._exponent(k))

        best = minimize_scalar(negative_log_density, bounds=(-4, 1), options={"xatol": 1e-10})
        k = np.array(math.exp(best.x) / self._length)
        return float(2 * np.pi / _dispersion.frequency_of(k, self.gravity, self.depth))

    def _medium(self, gravity: float, depth: float | None) -> tuple[float, float | None]:
        return self.gravity, self.depth

    def _density(self, omega: Floats) -> Floats:
        k = _dispersion.wavenumber_of(omega, self.gravity, self.depth)
        over_k: Floats = self._level * np.exp(self._exponent(k)) / (k * k * k)
        return over_k / _dispersion.group_speed(k, self.gravity, self.depth)

    def _mean_direction(self, omega: float) -> float:
        return self.direction

    def _spread(self, omega: Floats, direction: Floats) -> Floats:
        cosine = np.cos(direction - self.direction)
        spread: Floats = cosine**2 * np.where(cosine < 0, self.upwind, 1.0) / self._lobes
        return spread
