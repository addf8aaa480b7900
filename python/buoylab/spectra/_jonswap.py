"""The JONSWAP spectrum, its fully developed limit and its shallow-water form."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base import checks
from .._base.checks import Floats
from . import _dispersion
from ._dispersion import GRAVITY
from ._limits import depth_or_deep, ranged
from ._spectrum import Spectrum
from ._spreading import Spreading, spreading_or_default

PHILLIPS_CONSTANT = 0.0081  # α of a fully developed sea

_PIERSON_MOSKOWITZ_BETA = 0.74
_FULLY_DEVELOPED_FETCH = 2e4  # g·fetch/U², about where JONSWAP's peak reaches Pierson–Moskowitz's
_PANEL = 0.04  # of ln(ω/ωp): about half the width of the peak


class WindSea(Spectrum):
    """S = α g² ω⁻⁵ exp(−1.25 (ωp/ω)⁴) γʳ Φ(ω), with α set by `hs`."""

    gamma: float
    direction: float
    spreading: Spreading
    _scale: float  # α g²/ωp⁵, in m²/(rad/s)

    def _define_sea(self, given: dict[str, Any], **fixed: float) -> None:
        special = {
            "direction": lambda direction: checks.number("direction", direction),
            "spreading": spreading_or_default,
            "depth": depth_or_deep,
        }
        arguments = {
            name: special[name](value) if name in special else ranged(name, value)
            for name, value in given.items()
        }
        self._define(arguments, **fixed)
        self._define(arguments, **fixed, _scale=(self.hs / 4) ** 2 / self._area())

    def _shape(self, omega: Floats) -> Floats:
        ratio = np.maximum(omega * self.tp / (2 * np.pi), 0.1)  # below 0.1, S underflows anyway
        width = np.where(ratio <= 1, 0.07, 0.09)
        peak = np.exp(-0.5 * ((ratio - 1) / width) ** 2)
        inverse_fourth = 1 / (ratio * ratio) ** 2
        shape: Floats = np.exp(np.log(self.gamma) * peak - 1.25 * inverse_fourth)
        shape *= inverse_fourth / ratio
        return shape

    def _area(self) -> float:
        """∫ shape dω, by Gauss–Legendre panels in ln ω that meet at the peak."""
        nodes, weights = np.polynomial.legendre.leggauss(8)
        logs = _PANEL * (np.arange(-40, 300)[:, None] + (nodes + 1) / 2)
        omega = 2 * np.pi / self.tp * np.exp(logs)
        return float((self._shape(omega) * omega * weights).sum() * _PANEL / 2)

    def _height_at(self, alpha: float, gravity: float) -> float:
        """The hs (m) of this shape with a given α."""
        scale = alpha * gravity**2 / (2 * np.pi / self.tp) ** 5
        return 4 * float(np.sqrt(scale * self._area()))

    def _density(self, omega: Floats) -> Floats:
        return self._scale * self._shape(omega)

    def _mean_direction(self, omega: float) -> float:
        return self.direction

    def _spread(self, omega: Floats, direction: Floats) -> Floats:
        return self.spreading._around(self.direction, omega * self.tp / (2 * np.pi), direction)


class Jonswap(WindSea, stored_as="spectra.Jonswap", in_toml=("from_wind",)):
    """A growing wind sea.

    S = α g² ω⁻⁵ exp(−1.25 (ωp/ω)⁴) γʳ, with r = exp(−(ω/ωp − 1)²/2σ²), and σ = 0.07 below the peak
    and 0.09 above. α comes from integrating that shape, tail included, so `hs` is exact.

    Args:
        hs: significant wave height (m).
        tp: peak period (s).
        gamma: how many times the peak stands above the Pierson–Moskowitz shape.
        direction: where the waves travel, from x toward y (rad).
        spreading: by default `CosinePower(2)`.
        depth: the default depth of waters made from it (m). It does not change S(f); `TMA` does.
    """

    def __init__(
        self,
        hs: float,
        tp: float,
        *,
        gamma: float = 3.3,
        direction: float = 0,
        spreading: Spreading | None = None,
        depth: float | None = None,
    ) -> None:
        shape = {"hs": hs, "tp": tp, "gamma": gamma}
        self._define_sea({**shape, "direction": direction, "spreading": spreading, "depth": depth})

    @classmethod
    def from_wind(
        cls, wind_speed: float, fetch: float, *, gravity: float = GRAVITY, **options: Any
    ) -> Jonswap:
        """The sea under a wind (m/s, at 10 m) after `fetch` (m); `options` as for the class.

        With U the wind, α = 0.076 (U²/(g·fetch))^0.22 and ωp = 22 (g²/(U·fetch))^⅓. A fetch over
        20,000 U²/g is past full development, and draws a warning.
        """
        alpha, tp = _fetch_laws(wind_speed, fetch, gravity)
        return cls(cls(1, tp, **options)._height_at(alpha, gravity), tp, **options)


class PiersonMoskowitz(WindSea, stored_as="spectra.PiersonMoskowitz", in_toml=("from_wind",)):
    """A fully developed sea: `Jonswap` with gamma = 1, also known as Bretschneider's spectrum.

    The arguments and their units are those of `Jonswap`.
    """

    def __init__(
        self,
        hs: float,
        tp: float,
        *,
        direction: float = 0,
        spreading: Spreading | None = None,
        depth: float | None = None,
    ) -> None:
        self._define_sea(
            {"hs": hs, "tp": tp, "direction": direction, "spreading": spreading, "depth": depth},
            gamma=1.0,
        )

    @classmethod
    def from_wind(
        cls, wind_speed: float, *, gravity: float = GRAVITY, **options: Any
    ) -> PiersonMoskowitz:
        """The sea under a lasting wind (m/s, at 19.5 m); `options` as for the class.

        With U the wind, S = 0.0081 g² ω⁻⁵ exp(−0.74 (g/(Uω))⁴).
        """
        reference = ranged("gravity", gravity) / ranged("wind_speed", wind_speed)  # rad/s
        tp = 2 * np.pi / (reference * (_PIERSON_MOSKOWITZ_BETA / 1.25) ** 0.25)
        return cls(cls(1, tp, **options)._height_at(PHILLIPS_CONSTANT, gravity), tp, **options)


class TMA(WindSea, stored_as="spectra.TMA", in_toml=("from_wind",)):
    """A wind sea in shallow water: `Jonswap` times Kitaigorodskii's Φ.

    `hs` is that of the product. `tp` is that of the JONSWAP factor, as is usual; Φ moves the
    product's peak to a shorter period, by up to 1.2% at gamma = 3.3.

    `depth` is the water's (m). The other arguments and their units are those of `Jonswap`.

    Φ = tanh²(kh) / (1 + 2kh/sinh 2kh), with h the depth. At gamma = 1 it moves the peak by up to
    12%.
    """

    depth: float
    gravity: float

    def __init__(
        self,
        hs: float,
        tp: float,
        depth: float,
        *,
        gamma: float = 3.3,
        direction: float = 0,
        spreading: Spreading | None = None,
        gravity: float = GRAVITY,
    ) -> None:
        shape = {"hs": hs, "tp": tp, "depth": ranged("depth", depth), "gamma": gamma}
        self._define_sea(
            {**shape, "direction": direction, "spreading": spreading, "gravity": gravity}
        )

    @classmethod
    def from_wind(
        cls,
        wind_speed: float,
        fetch: float,
        depth: float,
        *,
        gravity: float = GRAVITY,
        **options: Any,
    ) -> TMA:
        """The sea as in `Jonswap.from_wind`, times Φ at `depth` (m), which lowers hs."""
        alpha, tp = _fetch_laws(wind_speed, fetch, gravity)
        shape = cls(1, tp, depth, gravity=gravity, **options)
        return shape._replace(hs=shape._height_at(alpha, gravity))

    def _shape(self, omega: Floats) -> Floats:
        # Φ = tanh²(kh) / (1 + 2kh/sinh 2kh), written so that nothing overflows.
        kh = self.depth * _dispersion.wavenumber_of(omega, self.gravity, self.depth)
        tanh = np.tanh(kh)
        shape: Floats = super()._shape(omega) * tanh**3 / (tanh + kh * (1 - tanh**2))
        return shape


def _fetch_laws(wind_speed: float, fetch: float, gravity: float) -> tuple[float, float]:
    """JONSWAP's α and peak period (s)."""
    wind_speed, gravity = ranged("wind_speed", wind_speed), ranged("gravity", gravity)
    length = wind_speed**2 / gravity  # m
    relative_fetch = ranged("fetch", fetch) / length
    if relative_fetch > _FULLY_DEVELOPED_FETCH:
        checks.warn(
            f"a wind of {wind_speed:g} m/s has fully developed its sea after a fetch of about "
            f"{_FULLY_DEVELOPED_FETCH * length:,.0f} m, so JONSWAP's laws give waves that are too "
            "high and long; shorten fetch, or use PiersonMoskowitz.from_wind"
        )
    peak = 22 * gravity / wind_speed * relative_fetch ** (-1 / 3)  # rad/s
    return 0.076 * relative_fetch**-0.22, 2 * np.pi / peak
