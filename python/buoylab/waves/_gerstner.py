"""Sums of Gerstner waves, and the subclasses that their named constructors return."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .._base import checks
from ..spectra import Spectrum
from . import _folds
from ._gerstner_recipes import checked_range, checked_waves, chop_of, draw_waves
from ._in_engine import from_engine
from ._water import DENSITY, GRAVITY, fluid_arguments
from ._wave_sum import MAX_WAVES, WaveSum


class Gerstner(
    WaveSum,
    stored_as="waves.Gerstner",
    in_toml=("from_gpu_gems", "from_steepness", "random", "from_spectrum"),
):
    """A sum of Gerstner waves. Give each per-wave argument as a list, or one number for all.

    Args:
        amplitude: half the height from trough to crest (m).
        wavelength: m.
        direction: where the wave travels, from x toward y (rad).
        phase: rad; at 0, a crest is at the origin at t = 0.
        chop: horizontal over vertical amplitude: 0 is a sine wave, 1 a circular orbit.
        speed: of the crests (m/s); by default from the dispersion relation.
        depth: of the water (m), for the dispersion relation; by default deep.
        engine: "unreal", "unity" or "godot": the arguments are in its units, which for Unreal are
            cm, cm/s² and g/cm³. A direction goes from its x toward its other level axis, which is z
            in Unity and Godot. The attributes are in our units and axes.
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
        engine: str | None = None,
    ) -> None:
        shape = {"amplitude": amplitude, "wavelength": wavelength, "direction": direction}
        fluid = {"level": level, "density": density, "gravity": gravity}
        self._define_in(engine, **shape, phase=phase, chop=chop, speed=speed, depth=depth, **fluid)
        squeeze = np.linalg.eigvalsh(_squeeze_of(self).worst)[-1]
        if squeeze > 1 + 1e-9:
            checks.warn(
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
        engine: str | None = None,
    ) -> Gerstner:
        """The N waves of GPU Gems, chapter 1: height A sin ψ and offset steepness/(k N) d cos ψ.

        Here ψ = k d·a + k·speed·t + phase_offset, and d is the vector `heading` (x, y) scaled to
        length 1. So the waves travel against their heading. Lengths are in m, `speed` in m/s and
        `phase_offset` in rad. With an `engine` they are in its units, and a heading is along its
        level axes: (x, z) in Unity and Godot.
        """
        given = from_engine(
            engine,
            amplitude=amplitude,
            wavelength=wavelength,
            speed=speed,
            heading=heading,
            steepness=steepness,
            phase_offset=phase_offset,
            level=level,
            density=density,
            gravity=gravity,
        )
        return FromGpuGems(**given)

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
        engine: str | None = None,
    ) -> Gerstner:
        """Waves of height A sin ψ and offset steepness/k d cos ψ; by default A is steepness/k too.

        Here ψ = k d·a − ω t + phase_offset, and d is the vector `heading` (x, y) scaled to length
        1. For a shader whose height is a cosine, give phase_offset = π/2 (rad). Lengths are in m,
        and `speed` is in m/s. With an `engine` they are in its units, and a heading is along its
        level axes: (x, z) in Unity and Godot.
        """
        given = from_engine(
            engine,
            steepness=steepness,
            wavelength=wavelength,
            heading=heading,
            amplitude=amplitude,
            phase_offset=phase_offset,
            speed=speed,
            depth=depth,
            level=level,
            density=density,
            gravity=gravity,
        )
        return FromSteepness(**given)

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
        engine: str | None = None,
    ) -> Gerstner:
        """Seeded waves that cover two (smallest, largest) ranges (m); longer waves are higher.

        They travel within `spread` (rad) of `wind_direction`. `steepness` is Σ c A k, so the
        surface cannot fold up to 1; by default the orbits are circles. `engine` is as for
        `Gerstner`.

        The wavelengths are spread evenly in their logarithm.
        """
        given = from_engine(
            engine,
            count=count,
            wavelength_range=wavelength_range,
            amplitude_range=amplitude_range,
            wind_direction=wind_direction,
            spread=spread,
            steepness=steepness,
            seed=seed,
            depth=depth,
            level=level,
            density=density,
            gravity=gravity,
        )
        return Random(**given)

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

        Each wave lies at a random place in its band, so they share no period. It warns of folding
        when the horizontal compression reaches 1 within five standard deviations.
        """
        return FromSpectrum(
            spectrum=spectrum,
            count=count,
            seed=seed,
            chop=chop,
            depth=depth,
            **fluid_arguments(level, density, gravity),
        )


class Recipe(Gerstner):
    """Waves given in other terms. It keeps those arguments, so that a sweep can vary them."""

    _constructor: ClassVar[str]  # the classmethod of Gerstner

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Redefines the finished water by `arguments`. Its per-wave attributes stay."""
        fluid = fluid_arguments(self.level, self.density, self.gravity)
        self._define({**arguments, **fluid}, **vars(self))

    def __repr__(self) -> str:
        return f"Gerstner.{self._constructor}{super().__repr__().removeprefix(type(self).__name__)}"


class FromGpuGems(Recipe, stored_as="waves.Gerstner.from_gpu_gems"):
    _constructor = "from_gpu_gems"

    def __init__(self, *, level: float, density: float, gravity: float, **given: ArrayLike) -> None:
        arguments, waves = checked_waves(given)
        k, amplitude = 2 * np.pi / waves["wavelength"], waves["amplitude"]
        super().__init__(
            amplitude,
            waves["wavelength"],
            # With θ = π/2 − ψ, sin ψ is cos θ and the wave travels against its heading.
            np.arctan2(-np.sin(waves["heading"]), -np.cos(waves["heading"])),
            phase=np.pi / 2 - waves["phase_offset"],
            chop=chop_of(waves["steepness"] / (k * len(k)), amplitude),
            speed=waves["speed"],
            level=level,
            density=density,
            gravity=gravity,
        )
        self._keep(arguments)


class FromSteepness(Recipe, stored_as="waves.Gerstner.from_steepness"):
    _constructor = "from_steepness"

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
        arguments, waves = checked_waves({name: given[name] for name in given if name not in unset})
        sway = waves["steepness"] * waves["wavelength"] / (2 * np.pi)
        amplitude = waves.get("amplitude", sway)
        super().__init__(
            amplitude,
            waves["wavelength"],
            waves["heading"],
            phase=waves["phase_offset"] - np.pi / 2,  # sin ψ = cos(ψ − π/2)
            chop=chop_of(sway, amplitude),
            speed=waves.get("speed"),
            depth=depth,
            level=level,
            density=density,
            gravity=gravity,
        )
        self._keep({**{name: arguments.get(name) for name in given}, "depth": vars(self)["depth"]})


class Random(Recipe, stored_as="waves.Gerstner.random"):
    _constructor = "random"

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
            "count": checks.whole("count", count, 1, MAX_WAVES),
            "wavelength_range": checked_range("wavelength_range", wavelength_range),
            "amplitude_range": checked_range("amplitude_range", amplitude_range),
            "wind_direction": checks.number("wind_direction", wind_direction),
            "spread": checks.non_negative("spread", spread),
            "steepness": None if steepness is None else checks.non_negative("steepness", steepness),
            "seed": checks.whole("seed", seed, 0),
        }
        if arguments["spread"] > np.pi:
            raise ValueError(f"spread must be from 0 to π, in radians, not {arguments['spread']:g}")
        shortness, side, phase = draw_waves(arguments["count"], arguments["seed"])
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


class FromSpectrum(Recipe, stored_as="waves.Gerstner.from_spectrum"):
    _constructor = "from_spectrum"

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
        checks.instance("spectrum", spectrum, Spectrum, example)
        count, seed = checks.whole("count", count, 1, MAX_WAVES), checks.whole("seed", seed, 0)
        chop, fluid = checks.array("chop", chop), fluid_arguments(level, density, gravity)
        if depth is not None:  # infinity is kept: it overrides the spectrum's depth
            depth = np.inf if checks.is_infinity(depth) else checks.positive("depth", depth)
        used_depth = spectrum.depth if depth is None else None if depth == np.inf else depth

        frequency_shares, direction_shares, phase = draw_waves(count, seed)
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
        squeeze = _squeeze_of(self).likely
        if squeeze > 1:
            checks.warn(
                f"these waves fold over at their steepest crests (steepness {squeeze:.3g} > 1), "
                f"and a point there has several heights; scale chop by {1 / squeeze:.3g} or less"
            )


def _squeeze_of(waves: WaveSum) -> _folds.Squeeze:
    return _folds.of_waves(
        waves.chop * waves.amplitude, 2 * np.pi / waves.wavelength, waves.direction
    )
