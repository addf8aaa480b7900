"""Bakes a water into a flipbook, and measures what that costs."""

from __future__ import annotations

import itertools
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from .._checks import Floats
from . import _flipbook_texels as texels
from ._flipbook import Flipbook, check_count
from ._function import Function
from ._gerstner import WaveSum
from ._water import Water, fluid_arguments

if TYPE_CHECKING:
    import xarray as xr

_CAUSES = "seams", "resolution", "frames", "bits", "total"
_MOST_POINTS = 2**20
_MOST_TIMES = 4096
_GOLDEN_STEP = (5**0.5 - 1) / 2  # its multiples fall evenly between frames, whatever their count


def inherited_fluid(water: Water, **given: float | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fluid arguments, where None stands for the water's own, and the values in force."""
    chosen = {name: getattr(water, name) if each is None else each for name, each in given.items()}
    fluid = fluid_arguments(**chosen)
    return {name: None if given[name] is None else fluid[name] for name in fluid}, fluid


class Baked(Flipbook):
    """It keeps its recipe for sweeps, and bakes on first use: they make many unused copies."""

    water: Water
    kind: str
    seams: str
    fade: float
    _source: Water

    def __init__(
        self,
        *,
        water: Water,
        size: ArrayLike,
        resolution: ArrayLike,
        period: float,
        frames: int,
        bits: Any,
        kind: str,
        seams: str,
        fade: float,
        origin: ArrayLike,
        tiles: bool,
        value_range: ArrayLike | None,
        **fluid: float | None,
    ) -> None:
        _checks.instance("water", water, Water, "a water, such as waves.Gerstner(0.3, 24)")
        fluid_given, fluid_used = inherited_fluid(water, **fluid)
        arguments = {
            "water": water,
            **texels.placement(size, period, origin, tiles),
            "resolution": texels.checked_resolution(resolution),
            "frames": _checks.whole("frames", frames, 1),
            "bits": texels.checked_bits(bits),
            "kind": _checks.choice("kind", kind, ("displacement", "height")),
            "seams": _checks.choice("seams", seams, ("fade", "snap")),
            "fade": _checks.non_negative("fade", fade),
            "value_range": texels.checked_range(value_range),
            **fluid_given,
        }
        if arguments["fade"] > 1:
            raise ValueError(f"fade must be a share from 0 to 1, not {fade:g}")
        check_count(arguments["frames"], *arguments["resolution"])
        source = water
        if seams == "snap":
            source = Snapped(water, arguments["size"] if tiles else None, arguments["period"])
        self._define(arguments, **fluid_used, _source=source)

    def __repr__(self) -> str:
        return f"Flipbook.bake{super().__repr__().removeprefix(type(self).__name__)}"

    @cached_property
    def _rounded(self) -> tuple[Floats, Floats | None]:  # type: ignore[override]
        return texels.rounded(self._exact_frames(), self.bits, self._arguments["value_range"])

    def _is_ready(self) -> bool:
        return "_rounded" in vars(self)

    def _exact_frames(self) -> Floats:
        frames = np.empty((self.frames, *self.resolution[::-1], 1 if self.kind == "height" else 3))
        for index in range(self.frames):
            frames[index] = self._frame(index * self.period / self.frames)
        return frames

    def _frame(self, t: float) -> Floats:
        x, y = np.meshgrid(*texels.centers(self.size, self.origin, self.resolution))
        return self._seamless(x.ravel(), y.ravel(), t).reshape(*x.shape, -1)

    def _seamless(self, x: Floats, y: Floats, t: float) -> Floats:
        """What is baked, before any sampling: a row for each point."""
        fade = self.fade if self.seams == "fade" else 0
        along_x, along_y = (
            _faded(points, start, length, fade) if self.tiles else [(points, np.ones(len(points)))]
            for points, start, length in zip((x, y), self.origin, self.size, strict=True)
        )
        in_time = _faded(np.array(t), 0, self.period, fade)
        total = np.zeros((len(x), 1 if self.kind == "height" else 3))
        for (x, x_weight), (y, y_weight), (when, t_weight) in itertools.product(
            along_x, along_y, in_time
        ):
            weight = x_weight * y_weight * t_weight
            used = np.flatnonzero(weight)
            if len(used):
                total[used] += weight[used, None] * self._sample(x[used], y[used], float(when))
        return total

    def _sample(self, x: Floats, y: Floats, t: float) -> Floats:
        if self.kind == "height":
            return self._source.height(x, y, t)[:, None] - self._source.level
        return self._source.displacement(x, y, t, iterations=0)

    def bake_error(self, *, samples: int = 1024, instants: int = 32, seed: int = 0) -> xr.Dataset:
        import xarray as xr

        samples = _checks.whole("samples", samples, 1, _MOST_POINTS)
        instants = _checks.whole("instants", instants, 1, _MOST_TIMES)
        random = np.random.Generator(np.random.PCG64(_checks.whole("seed", seed, 0)))
        place: dict[str, Any] = {"size": self.size, "origin": self.origin, "tiles": self.tiles}
        unrounded = (
            self
            if self.bits is None
            else Unchecked(self._exact_frames(), period=self.period, **place)
        )
        seamless = Function(self._seamless_parts)

        mean_square, worst = np.zeros((2, len(_CAUSES)))
        for t in self.period * ((random.random() + _GOLDEN_STEP * np.arange(instants)) % 1):
            x, y = (self.origin + random.random((samples, 2)) * self.size).T
            stages = self.water, seamless, Unchecked(self._frame(t)[None], **place), unrounded, self
            rises = np.array([each.height(x, y, t) - each.level for each in stages])
            errors = np.abs([*np.diff(rises, axis=0), rises[-1] - rises[0]])
            mean_square += (errors**2).mean(axis=1) / instants
            worst = np.maximum(worst, errors.max(axis=1))
        return xr.Dataset(
            {
                "rms": ("cause", np.sqrt(mean_square), _in_meters("RMS height error")),
                "worst": ("cause", worst, _in_meters("largest height error found")),
            },
            coords={"cause": list(_CAUSES)},
            attrs={"water": repr(self)},
        )

    def _seamless_parts(self, x: Floats, y: Floats, t: float) -> Floats | tuple[Floats, ...]:
        parts = self._seamless(x, y, t).T
        return parts[0] if self.kind == "height" else tuple(parts)


class Unchecked(Flipbook):
    """A stage of a flipbook that has had its warnings."""

    def _warn_of_folds(self) -> None:
        return


def _in_meters(name: str) -> dict[str, str]:
    return {"long_name": name, "units": "m"}


def _faded(points: Floats, start: float, length: float, fade: float) -> list[tuple[Floats, Floats]]:
    """Where to sample, and with what weights, to make a function that repeats every `length`."""
    inside = points - length * np.floor((points - start) / length)
    if fade == 0:
        return [(inside, np.ones(points.shape))]
    ramp = np.clip(((inside - start) / length - 1) / fade + 1, 0, 1)
    earlier = ramp * ramp * (3 - 2 * ramp)  # its slope is 0 at both ends, so the seam has no crease
    return [(inside, 1 - earlier), (inside - length, earlier)]


class Snapped(WaveSum):
    """Waves moved to the nearest that repeat. At x = y = t = 0 their phases are unchanged."""

    def __init__(self, water: Water, size: texels.Pair | None, period: float) -> None:
        layers = water._layers()
        sources = [each.source for each in layers if each.flow is None]
        rows = [source for source in sources if isinstance(source, np.ndarray)]
        if len(rows) < len(layers):
            raise ValueError(
                f'seams="snap" is for Gerstner and sine waves; bake a {type(water).__name__} with '
                'seams="fade"'
            )
        waves = np.concatenate(rows)
        amplitude, wavelength, direction, phase, chop, frequency = waves[waves[:, 0] > 0].T
        if size is not None:
            per_meter = np.array([np.cos(direction), np.sin(direction)]).T / wavelength[:, None]
            per_meter = np.rint(per_meter * size) / size
            if not per_meter.any(axis=1).all():
                longest = wavelength[~per_meter.any(axis=1)].max()
                raise ValueError(
                    f"size is too small to snap a wave {longest:.3g} m long; make it that large"
                )
            wavelength = 1 / np.hypot(*per_meter.T)
            direction = np.arctan2(per_meter[:, 1], per_meter[:, 0])
        cycles = np.rint(frequency * period / (2 * np.pi))
        frozen = np.abs(frequency[(cycles == 0) & (frequency != 0)])
        if len(frozen):
            raise ValueError(
                f"period is too short to snap a wave that takes {2 * np.pi / frozen.min():.3g} s; "
                "make it that long"
            )
        snapped: dict[str, Any] = {
            "amplitude": amplitude,
            "wavelength": wavelength,
            "direction": direction,
            "phase": phase,
            "chop": chop,
            "speed": wavelength * cycles / period,
        }
        fluid = fluid_arguments(water.level, water.density, water.gravity)
        self._define_waves(snapped, None, fluid)
