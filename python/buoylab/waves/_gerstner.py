"""Sums of Gerstner waves, of which sine waves and calm water are special cases."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks, _core
from .._checks import Floats
from ..spectra import Spectrum
from ._layers import Layer
from ._roughness import longest_chord
from ._water import DENSITY, GRAVITY, Machine, Query, Water, fluid_arguments

MOST_WAVES = 65_536


class WaveSum(Water):
    """Each attribute has one entry for each wave; `frequency` is ω (rad/s)."""

    amplitude: Floats
    wavelength: Floats
    direction: Floats
    phase: Floats
    chop: Floats
    frequency: Floats

    def _define_waves(
        self, per_wave: dict[str, ArrayLike | None], depth: float | None, fluid: dict[str, Any]
    ) -> None:
        given = {
            name: _checks.array(name, values)
            for name, values in per_wave.items()
            if values is not None or name != "speed"
        }
        waves = _one_for_each_wave({"chop": np.zeros(()), **given})
        depth = (
            None
            if depth is None or _checks.is_infinity(depth)
            else _checks.positive("depth", depth)
        )

        k = 2 * np.pi / waves["wavelength"]
        if "speed" not in waves:
            shoaling = 1.0 if depth is None else np.tanh(k * depth)
            frequency = np.sqrt(fluid["gravity"] * k * shoaling)
        else:
            frequency = k * waves["speed"]
        arguments = {name: given.get(name) for name in per_wave}
        self._define({**arguments, "depth": depth, **fluid}, **waves, frequency=frequency)

    def _rows(self) -> Floats:
        columns = self.amplitude, self.wavelength, self.direction, self.phase, self.chop
        return np.stack([*columns, self.frequency], axis=1)

    def _layers(self) -> tuple[Layer, ...]:
        return (Layer(self._rows()),)

    def _native(self, machine: Machine | None = None) -> _core.Water:
        return _native_waves(self)

    def _coordinates(self, name: str, given: ArrayLike) -> Floats:
        """The kernels check each point while it is in cache, which saves a tenth of a query."""
        return np.asarray(_checks.any_numbers(name, given), np.float64)

    def _answer(self, query: Query) -> Floats:
        return self._ask_kernels(query)

    def _shortest_wave(self) -> float:
        return float(self.wavelength.min(initial=np.inf))

    def _longest_chord(self) -> float:
        return longest_chord(self.amplitude, self.wavelength)


@lru_cache(maxsize=8)
def _native_waves(waves: WaveSum) -> _core.Water:
    return _core.Water(waves.level, waves.density, waves.gravity, waves._rows(), None)


def _one_for_each_wave(given: dict[str, Floats]) -> dict[str, Floats]:
    for name, values in given.items():
        if values.ndim > 1:
            raise ValueError(f"{name} must be a number or a list, but its shape is {values.shape}")
    lengths = {name: len(values) for name, values in given.items() if values.ndim == 1}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"give one number for all waves or a list with one for each, but {found}")
    count = max(lengths.values(), default=1)
    if count > MOST_WAVES:
        raise ValueError(f"a water can have at most {MOST_WAVES:,} waves, not {count:,}")
    waves = {name: np.full(count, values) for name, values in given.items()}
    if count:
        _checks.positive("wavelength", waves["wavelength"].min())
        _checks.non_negative("amplitude", waves["amplitude"].min())
        _checks.non_negative("chop", waves["chop"].min())
    return waves


class Gerstner(WaveSum):
    """A sum of Gerstner waves. Give each per-wave argument as a list, or one number for all.

    Args:
        amplitude: half the height from trough to crest (m).
        wavelength: m.
        direction: where the wave travels, from x toward y (rad).
        phase: rad; at 0, a crest is at the origin at t = 0.
        chop: horizontal over vertical amplitude: 0 is a sine wave, 1 a circular orbit.
        speed: of the crests (m/s); by default from the dispersion relation.
        depth: of the water (m), for the dispersion relation; by default deep.
    """

    def __init__(
        self,
        amplitude: ArrayLike,
        wavelength: ArrayLike,
        direction: ArrayLike = 0,
        *,
        phase: ArrayLike = 0,
        chop: ArrayLike = 1,
        speed: ArrayLike | None = None,
        depth: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> None:
        shape = {"amplitude": amplitude, "wavelength": wavelength, "direction": direction}
        self._define_waves(
            {**shape, "phase": phase, "chop": chop, "speed": speed},
            depth,
            fluid_arguments(level, density, gravity),
        )
        # The horizontal map's Jacobian is I − Σ c A k d dᵀ cos θ, least where all crests meet.
        headings = np.array([np.cos(self.direction), np.sin(self.direction)])
        steepness = self.chop * self.amplitude * 2 * np.pi / self.wavelength
        squeeze = np.linalg.eigvalsh(headings * steepness @ headings.T)[-1]
        if squeeze > 1 + 1e-9:
            _checks.warn(
                f"these waves fold over where their crests meet (steepness {squeeze:.3g} > 1), "
                f"and a point there has several heights; scale chop by {1 / squeeze:.3g} or less"
            )

    @classmethod
    def from_gpu_gems(
        cls,
        amplitude: ArrayLike,
        wavelength: ArrayLike,
        speed: ArrayLike,
        heading: ArrayLike,
        steepness: ArrayLike,
        *,
        phase_offset: ArrayLike = 0,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> Gerstner:
        """The N waves of GPU Gems, chapter 1: height A sin ψ and offset steepness/(k N) d cos ψ.

        Here ψ = k d·a + k·speed·t + phase_offset, and d is the vector `heading` (x, y) scaled to
        length 1. So the waves travel against their heading. Lengths are in m, `speed` in m/s and
        `phase_offset` in rad.
        """
        from ._recipes import FromGpuGems

        return FromGpuGems(
            amplitude=amplitude,
            wavelength=wavelength,
            speed=speed,
            heading=heading,
            steepness=steepness,
            phase_offset=phase_offset,
            **fluid_arguments(level, density, gravity),
        )

    @classmethod
    def from_steepness(
        cls,
        steepness: ArrayLike,
        wavelength: ArrayLike,
        heading: ArrayLike,
        *,
        amplitude: ArrayLike | None = None,
        phase_offset: ArrayLike = 0,
        speed: ArrayLike | None = None,
        depth: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> Gerstner:
        """Waves of height A sin ψ and offset steepness/k d cos ψ; by default A is steepness/k too.

        Here ψ = k d·a − ω t + phase_offset, and d is the vector `heading` (x, y) scaled to length
        1. For a shader whose height is a cosine, give phase_offset = π/2 (rad). Lengths are in m,
        and `speed` is in m/s.
        """
        from ._recipes import FromSteepness

        return FromSteepness(
            steepness=steepness,
            wavelength=wavelength,
            heading=heading,
            amplitude=amplitude,
            phase_offset=phase_offset,
            speed=speed,
            depth=depth,
            **fluid_arguments(level, density, gravity),
        )

    @classmethod
    def random(
        cls,
        count: int,
        wavelength_range: ArrayLike,
        amplitude_range: ArrayLike,
        *,
        wind_direction: float = 0,
        spread: float = np.pi / 4,
        steepness: float | None = None,
        seed: int = 0,
        depth: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> Gerstner:
        """Seeded waves that cover two (smallest, largest) ranges (m); longer waves are higher.

        They travel within `spread` (rad) of `wind_direction`. `steepness` is Σ c A k, so the
        surface cannot fold up to 1; by default the orbits are circles.
        """
        from ._recipes import Random

        return Random(
            count=count,
            wavelength_range=wavelength_range,
            amplitude_range=amplitude_range,
            wind_direction=wind_direction,
            spread=spread,
            steepness=steepness,
            seed=seed,
            depth=depth,
            **fluid_arguments(level, density, gravity),
        )

    @classmethod
    def from_spectrum(
        cls,
        spectrum: Spectrum,
        count: int = 64,
        *,
        seed: int = 0,
        chop: ArrayLike = 1,
        depth: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> Gerstner:
        """Seeded waves that each carry an equal share of a spectrum's energy, so hs is kept.

        `depth` is by default the spectrum's; infinity is deep water.
        """
        from ._recipes import FromSpectrum

        return FromSpectrum(
            spectrum=spectrum,
            count=count,
            seed=seed,
            chop=chop,
            depth=depth,
            **fluid_arguments(level, density, gravity),
        )


class Sine(WaveSum):
    """A sum of sine waves: `Gerstner` with no horizontal motion.

    The arguments and their units are those of `Gerstner`.
    """

    def __init__(
        self,
        amplitude: ArrayLike,
        wavelength: ArrayLike,
        direction: ArrayLike = 0,
        *,
        phase: ArrayLike = 0,
        speed: ArrayLike | None = None,
        depth: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> None:
        shape = {"amplitude": amplitude, "wavelength": wavelength, "direction": direction}
        self._define_waves(
            {**shape, "phase": phase, "speed": speed},
            depth,
            fluid_arguments(level, density, gravity),
        )


class Calm(WaveSum):
    """Flat water."""

    def __init__(
        self, *, level: float = 0, density: float = DENSITY, gravity: float = GRAVITY
    ) -> None:
        names = "amplitude", "wavelength", "direction", "phase", "chop", "frequency"
        self._define(fluid_arguments(level, density, gravity), **dict.fromkeys(names, np.empty(0)))
