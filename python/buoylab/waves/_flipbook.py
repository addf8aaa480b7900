"""Water stored as looping frames of a texture."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import checks, images
from .._base.checks import Floats
from .._base.images import Bits, PathLike
from . import _flipbook_files as files
from . import _flipbook_texels as texels
from ._flipbook_baking import Snapped, faded
from ._function import Function
from ._layered import Layered
from ._layers import Frames, Grid, Layer
from ._water import DENSITY, GRAVITY, Water, fluid_arguments, inherited_fluid

if TYPE_CHECKING:
    import xarray as xr

_CAUSES = "seams", "resolution", "frames", "bits", "total"
_MAX_POINTS = 2**20
_MAX_TIMES = 4096
_GOLDEN_STEP = (5**0.5 - 1) / 2  # its multiples fall evenly between frames, whatever their count


class Flipbook(Layered, stored_as="waves.Flipbook", in_toml=("bake", "load")):
    """Looping frames of height or displacement, bilinear in space and linear in time.

    The last frame blends into the first. Values that `value_range` clips draw a warning.

    Args:
        values: heights above `level` (m) as [frame, row, column], or [row, column] for a still
            texture; or displacements as [frame, row, column, (dx, dy, dz)]. Columns run along
            +x and rows along +y.
        size: of the area covered (m): one number, or (x, y).
        period: of the loop (s). Frame i of n is at i × period / n. One frame needs none.
        origin: the corner of least x and y. The first texel's center is half a texel inside.
        tiles: whether the area repeats. Otherwise the edge texels carry on outward.
        bits: round the values to 8 or 16-bit integers, or to "half" or 32-bit floats.
        value_range: what the least and greatest integer stand for (m): (low, high), or one such
            pair for each component. By default each component's own extremes.

    Attributes:
        frames: how many there are.
        resolution: texels along (x, y).
    """

    size: texels.Pair
    period: float
    origin: texels.Pair
    tiles: bool
    bits: Bits | None
    frames: int
    resolution: tuple[int, int]
    _rounded: tuple[Floats, Floats | None]

    def __init__(
        self,
        values: ArrayLike,
        *,
        size: ArrayLike,
        period: float | None = None,
        origin: ArrayLike = (0, 0),
        tiles: bool = True,
        bits: Bits | None = None,
        value_range: ArrayLike | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
    ) -> None:
        exact = _checked_values(values)
        if period is None and len(exact) > 1:
            raise ValueError(f"give period, the time (s) that these {len(exact)} frames last")
        arguments = {
            "values": exact,
            **texels.placement(size, 1 if period is None else period, origin, tiles),
            "bits": texels.checked_bits(bits),
            "value_range": texels.checked_range(value_range),
            **fluid_arguments(level, density, gravity),
        }
        self._define(
            arguments,
            _rounded=texels.rounded(exact, arguments["bits"], arguments["value_range"]),
            frames=len(exact),
            resolution=(exact.shape[2], exact.shape[1]),
        )
        self._warn_of_folds()

    @property
    def values(self) -> Floats:
        """After rounding (m), as [frame, row, column, component], with 1 or 3 components."""
        return _read_only(self._rounded[0])

    @property
    def value_range(self) -> Floats | None:
        """A row (low, high) for each component (m), at 8 or 16 bits; otherwise None."""
        return None if self._rounded[1] is None else _read_only(self._rounded[1])

    @classmethod
    def bake(
        cls,
        water: Water,
        *,
        size: ArrayLike,
        resolution: ArrayLike,
        period: float,
        frames: int,
        bits: Bits | None = 32,
        kind: str = "displacement",
        seams: str = "fade",
        fade: float = 0.25,
        origin: ArrayLike = (0, 0),
        tiles: bool = True,
        value_range: ArrayLike | None = None,
        level: float | None = None,
        density: float | None = None,
        gravity: float | None = None,
    ) -> Flipbook:
        """Samples any water, so that it tiles and loops. `bake_error` says what that cost.

        A flow map's current is not stored. A fade is a smoothstep into the water one tile or one
        loop earlier, so it samples the source before `origin` and before t = 0 too. A sweep reaches
        the source by paths such as "water.water.amplitude".

        Args:
            resolution: texels: one number, or (x, y).
            kind: "displacement", or "height" for the height over each texel's center.
            seams: how a water that does not repeat is made to. "fade" blends the last part of
                the tile and of the loop into what comes before their start. "snap" moves each
                Gerstner or sine wave to the nearest wave vector and frequency that repeat.
                Neither changes a water that repeats already.
            fade: the share of the tile and of the loop that "fade" blends, from 0 to 1.
            level: by default the water's, as are `density` and `gravity`.
        """
        book = Baked(
            water=water,
            size=size,
            resolution=resolution,
            period=period,
            frames=frames,
            bits=bits,
            kind=kind,
            seams=seams,
            fade=fade,
            origin=origin,
            tiles=tiles,
            value_range=value_range,
            level=level,
            density=density,
            gravity=gravity,
        )
        book._warn_of_folds()  # this bakes it, so that any error is raised here
        return book

    def bake_error(self, *, samples: int = 1024, instants: int = 32, seed: int = 0) -> xr.Dataset:
        """How far a baked flipbook's height is from its source's: `rms` and `worst` (m).

        They are over `cause`. Each of "seams", "resolution", "frames" and "bits" is the change
        that this step makes to the one before, and "total" is from the source to the flipbook.
        All are measured over one tile and loop, at `samples` random places at each of `instants`.

        The causes need not add up to the total, and `worst` is the largest sample, not a bound.
        """
        raise ValueError("only a flipbook from Flipbook.bake has a source to be compared with")

    @classmethod
    def load(
        cls,
        path: PathLike | Sequence[PathLike],
        *,
        size: ArrayLike | None = None,
        period: float | None = None,
        layout: tuple[int, int] | None = None,
        frames: int | None = None,
        channels: str | None = None,
        value_range: ArrayLike | None = None,
        origin: ArrayLike | None = None,
        tiles: bool | None = None,
        level: float | None = None,
        density: float | None = None,
        gravity: float | None = None,
    ) -> Flipbook:
        """Reads a PNG or EXR atlas or sequence. The top of a picture is +y, and its right is +x.

        A file from `save` knows every argument, and those given here override it.

        A sequence is read in the order of its numbers, so 9 comes before 10, and a gap is an error.
        A list of paths is read in its own order.

        Args:
            path: an atlas; or a sequence, as a list or with ### or * for the frame number.
            layout: the atlas's (columns, rows). Frames run as text does, from the top left.
            frames: how many there are, if an atlas is not full.
            channels: the one that holds the height, as "R"; or those of dx, dy and dz, as
                "R G B" or "R -B G". By default a gray image is height, and color is "R G B".
            value_range: what black and white stand for (m): (low, high), or a pair for each of
                `channels`, before any minus sign. A PNG needs it; an EXR is in meters without.
        """
        stored = files.read(
            path,
            size=size,
            period=period,
            layout=layout,
            frames=frames,
            channels=channels,
            value_range=value_range,
            origin=origin,
            tiles=tiles,
            level=level,
            density=density,
            gravity=gravity,
        )
        with images.named_in_errors(stored.label, *stored.paths):
            book = Flipbook(**stored.arguments)
        if not stored.has_settings:
            files.warn_of_wrong_cuts(book.values, book.tiles, stored.label)
        return book

    def save(
        self,
        path: PathLike,
        *,
        layout: tuple[int, int] | None = None,
        bits: Bits | None = None,
        channels: str | None = None,
    ) -> dict[str, Any]:
        """Writes a PNG or EXR atlas, or a sequence if the name has ### for the frame number.

        Saved at its own depth, a flipbook comes back exactly. No file is replaced until all are
        written.

        Args:
            layout: (columns, rows); by default the full grid that is nearest to a square.
            bits: by default the flipbook's if the format has it, or else 16 (PNG) or 32 (EXR).
            channels: where dx, dy and dz go; by default "R G B". Heights are saved as gray.

        Returns:
            The arguments of `load`, which are what a shader needs too. They are also in the file.
        """
        settings = {name: getattr(self, name) for name in files.SETTINGS}
        content = files.Content(self.values, self.value_range, self.bits, settings)
        return files.save(content, path, layout, bits, channels)

    def _layers(self) -> tuple[Layer, ...]:
        values = self.values
        if values.shape[-1] == 1:
            values = np.pad(values, [(0, 0), (0, 0), (0, 0), (2, 0)])
        center = texels.first_center(self.size, self.origin, self.resolution)
        return (Layer(Frames(Grid(values, self.size, center, self.tiles), self.period)),)

    def _warn_of_folds(self) -> None:
        if self.values.shape[-1] == 1:
            return
        spacing = np.divide(self.size, self.resolution)
        for index, frame in enumerate(self.values):
            sway = np.pad(
                frame[..., :2], [(0, 1), (0, 1), (0, 0)], "wrap" if self.tiles else "edge"
            )
            along_x = (sway[:-1, 1:] - sway[:-1, :-1]) / spacing[0] + (1, 0)
            along_y = (sway[1:, :-1] - sway[:-1, :-1]) / spacing[1] + (0, 1)
            if (along_x[..., 0] * along_y[..., 1] < along_x[..., 1] * along_y[..., 0]).any():
                checks.warn(
                    f"this flipbook folds over in frame {index}, and a point there has several "
                    "heights: its texels move sideways past each other. Check size, value_range "
                    "and channels, or lower the chop"
                )
                return


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view


def _checked_values(values: ArrayLike) -> Floats:
    given = checks.array("values", values)
    if given.ndim == 3 and given.shape[-1] == 3:
        raise ValueError(
            f"values of shape {given.shape} could be one frame of displacement or heights in 3 "
            "columns; give values[None] for the first, or values[..., None] for the second"
        )
    if given.ndim not in (2, 3, 4) or given.shape[3:] not in ((), (1,), (3,)):
        raise ValueError(
            "values must be heights as [frame, row, column] or displacements as "
            f"[frame, row, column, 3], but its shape is {given.shape}"
        )
    frames = {2: given[None, ..., None], 3: given[..., None], 4: given}[given.ndim]
    texels.check_count(len(frames), frames.shape[2], frames.shape[1])
    return frames


class Baked(Flipbook, stored_as="waves.Flipbook.bake"):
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
        checks.instance("water", water, Water, "a water, such as waves.Gerstner(0.3, 24)")
        fluid_given, fluid_used = inherited_fluid(water, **fluid)
        arguments = {
            "water": water,
            **texels.placement(size, period, origin, tiles),
            "resolution": texels.checked_resolution(resolution),
            "frames": checks.whole("frames", frames, 1),
            "bits": texels.checked_bits(bits),
            "kind": checks.choice("kind", kind, ("displacement", "height")),
            "seams": checks.choice("seams", seams, ("fade", "snap")),
            "fade": checks.non_negative("fade", fade),
            "value_range": texels.checked_range(value_range),
            **fluid_given,
        }
        if arguments["fade"] > 1:
            raise ValueError(f"fade must be a share from 0 to 1, not {fade:g}")
        texels.check_count(arguments["frames"], *arguments["resolution"])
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
            faded(points, start, length, fade) if self.tiles else [(points, np.ones(len(points)))]
            for points, start, length in zip((x, y), self.origin, self.size, strict=True)
        )
        in_time = faded(np.array(t), 0, self.period, fade)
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

        samples = checks.whole("samples", samples, 1, _MAX_POINTS)
        instants = checks.whole("instants", instants, 1, _MAX_TIMES)
        random = np.random.Generator(np.random.PCG64(checks.whole("seed", seed, 0)))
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
