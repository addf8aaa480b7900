"""Gerstner waves in other terms. Each keeps its own arguments, so that a sweep can vary them."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from .._checks import Floats
from ..spectra import Spectrum
from ._gerstner import MOST_WAVES, Gerstner, _one_for_each_wave
from ._water import fluid_arguments

_GOLDEN_STEP = (5**0.5 - 1) / 2  # its multiples cover 0…1 evenly, in every run of them
_FOLD_DEVIATIONS = 5  # a normal variable is beyond this 3 times in 10 million


class Recipe(Gerstner):
    _maker: ClassVar[str]  # the classmethod of Gerstner

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Redefines the finished water by `arguments`. Its per-wave attributes stay."""
        fluid = fluid_arguments(self.level, self.density, self.gravity)
        self._define({**arguments, **fluid}, **vars(self))

    def __repr__(self) -> str:
        return f"Gerstner.{self._maker}{super().__repr__().removeprefix(type(self).__name__)}"


class FromGpuGems(Recipe):
    _maker = "from_gpu_gems"

    def __init__(self, *, level: float, density: float, gravity: float, **given: ArrayLike) -> None:
        arguments, waves = _per_wave(given)
        k, amplitude = 2 * np.pi / waves["wavelength"], waves["amplitude"]
        super().__init__(
            amplitude,
            waves["wavelength"],
            # With θ = π/2 − ψ, sin ψ is cos θ and the wave travels against its heading.
            np.arctan2(-np.sin(waves["heading"]), -np.cos(waves["heading"])),
            phase=np.pi / 2 - waves["phase_offset"],
            chop=_chop(waves["steepness"] / (k * len(k)), amplitude),
            speed=waves["speed"],
            level=level,
            density=density,
            gravity=gravity,
        )
        self._keep(arguments)


class FromSteepness(Recipe):
    _maker = "from_steepness"

    def __init__(
        self,
        *,
        depth: float | None,
        level: float,
        density: float,
        gravity: float,
        **given: ArrayLike | None,
    ) -> None:
        unset = [name for name in ("amplitude", "speed") if given[name] is None]
        arguments, waves = _per_wave({name: given[name] for name in given if name not in unset})
        sway = waves["steepness"] * waves["wavelength"] / (2 * np.pi)
        amplitude = waves.get("amplitude", sway)
        super().__init__(
            amplitude,
            waves["wavelength"],
            waves["heading"],
            phase=waves["phase_offset"] - np.pi / 2,  # sin ψ = cos(ψ − π/2)
            chop=_chop(sway, amplitude),
            speed=waves.get("speed"),
            depth=depth,
            level=level,
            density=density,
            gravity=gravity,
        )
        self._keep({**{name: arguments.get(name) for name in given}, "depth": vars(self)["depth"]})


class Random(Recipe):
    _maker = "random"

    def __init__(
        self,
        *,
        count: int,
        wavelength_range: ArrayLike,
        amplitude_range: ArrayLike,
        wind_direction: float,
        spread: float,
        steepness: float | None,
        seed: int,
        **medium: Any,
    ) -> None:
        arguments: dict[str, Any] = {
            "count": _checks.whole("count", count, 1, MOST_WAVES),
            "wavelength_range": _range("wavelength_range", wavelength_range),
            "amplitude_range": _range("amplitude_range", amplitude_range),
            "wind_direction": _checks.number("wind_direction", wind_direction),
            "spread": _checks.non_negative("spread", spread),
            "steepness": None
            if steepness is None
            else _checks.non_negative("steepness", steepness),
            "seed": _checks.whole("seed", seed, 0),
        }
        if arguments["spread"] > np.pi:
            raise ValueError(f"spread must be from 0 to π, in radians, not {arguments['spread']:g}")
        shortness, side, phase = _draw(arguments["count"], arguments["seed"])
        wavelength, amplitude = (
            high * (low / high) ** shortness
            for low, high in (arguments["wavelength_range"], arguments["amplitude_range"])
        )
        circular = (2 * np.pi * amplitude / wavelength).sum()
        super().__init__(
            amplitude,
            wavelength,
            arguments["wind_direction"] + arguments["spread"] * (2 * side - 1),
            phase=phase,
            chop=1 if steepness is None else arguments["steepness"] / circular,
            **medium,
        )
        self._keep({**arguments, "depth": vars(self)["depth"]})


class FromSpectrum(Recipe):
    _maker = "from_spectrum"

    def __init__(
        self,
        *,
        spectrum: Spectrum,
        count: int,
        seed: int,
        chop: ArrayLike,
        depth: float | None,
        level: float,
        density: float,
        gravity: float,
    ) -> None:
        example = "one spectrum, such as spectra.Jonswap(2, 8) or series[0]"
        _checks.instance("spectrum", spectrum, Spectrum, example)
        count, seed = _checks.whole("count", count, 1, MOST_WAVES), _checks.whole("seed", seed, 0)
        chop, fluid = _checks.array("chop", chop), fluid_arguments(level, density, gravity)
        if depth is not None:  # infinity is kept: it overrides the spectrum's depth
            depth = np.inf if _checks.is_infinity(depth) else _checks.positive("depth", depth)
        used_depth = spectrum.depth if depth is None else None if depth == np.inf else depth

        frequency_shares, direction_shares, phase = _draw(count, seed)
        k, direction = spectrum._waves_at(
            frequency_shares, direction_shares, fluid["gravity"], used_depth
        )
        waves = {
            "amplitude": spectrum.hs / np.sqrt(8 * count),  # Σ A²/2 = (hs/4)²
            "wavelength": 2 * np.pi / k,
            "direction": direction,
            "phase": phase,
            "chop": chop,
        }
        self._define_waves({**waves, "speed": None}, used_depth, fluid)
        self._keep(
            {"spectrum": spectrum, "count": count, "seed": seed, "chop": chop, "depth": depth}
        )
        self._warn_of_folds()

    def _warn_of_folds(self) -> None:
        """Σ c A k grows without bound with the count, but so many crests never meet."""
        headings = np.array([np.cos(self.direction), np.sin(self.direction)])
        steepness = self.chop * self.amplitude * 2 * np.pi / self.wavelength
        worst, variance = (
            np.linalg.eigvalsh(headings * weights @ headings.T)[-1]
            for weights in (steepness, steepness**2 / 2)
        )
        squeeze = min(worst, _FOLD_DEVIATIONS * np.sqrt(variance))
        if squeeze > 1:
            _checks.warn(
                f"these waves fold over at their steepest crests (steepness {squeeze:.3g} > 1), "
                f"and a point there has several heights; scale chop by {1 / squeeze:.3g} or less"
            )


def _per_wave(given: dict[str, Any]) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The checked arguments, and each with one number for each wave: for `heading`, an angle."""
    arguments = {name: _checks.array(name, values) for name, values in given.items()}
    heading = arguments["heading"]
    if heading.ndim not in (1, 2) or heading.shape[-1] != 2:
        raise ValueError(
            f"heading must be a vector (x, y) or a list of them, but its shape is {heading.shape}"
        )
    if not heading.any(axis=-1).all():
        raise ValueError("heading must not be (0, 0), which has no direction")
    angle = np.asarray(np.arctan2(heading[..., 1], heading[..., 0]))
    neutral = {"amplitude": np.zeros(()), "chop": np.zeros(())}
    waves = _one_for_each_wave({**neutral, **arguments, "heading": angle})
    if heading.ndim == 1 and len(waves["heading"]) == 2:
        raise ValueError(
            f"for two waves, a heading of {heading.tolist()} could be one vector or two angles; "
            "give a vector for each: [(x, y), (x, y)]"
        )
    _checks.non_negative("steepness", waves["steepness"].min(initial=0))
    return arguments, {name: waves[name] for name in arguments}


def _chop(sway: Floats, amplitude: Floats) -> Floats:
    """The ratio of a horizontal amplitude to the vertical one."""
    if (sway[amplitude == 0] > 0).any():
        raise ValueError(
            "a wave of amplitude 0 must have steepness 0, or it would move the water only "
            "sideways; if your shader does that, give it a tiny amplitude"
        )
    return sway / np.where(amplitude == 0, 1, amplitude)


def _range(name: str, given: ArrayLike) -> tuple[float, float]:
    low, high = _checks.array(name, given, (2,)).tolist()
    if not 0 < low <= high:
        raise ValueError(f"{name} must be (smallest, largest), both above 0, not {(low, high)}")
    return low, high


def _draw(count: int, seed: int) -> tuple[Floats, Floats, Floats]:
    """For each wave: a share of the frequencies (rising), a share of the directions, a phase."""
    # NumPy keeps the raw stream of PCG64 the same in every version.
    uniform = (np.random.PCG64(seed).random_raw(2 * count + 1) >> np.uint64(11)) * 2.0**-53
    offset, jitter, turns = uniform[0], uniform[1::2], uniform[2::2]
    index = np.arange(count)
    # Each wave falls in the middle half of its own band. So no two are alike, they share no
    # period, and the last is not far out in the spectrum's tail.
    frequency_shares = (index + 0.25 + jitter / 2) / count
    return frequency_shares, (offset + _GOLDEN_STEP * index) % 1, 2 * np.pi * turns
