"""Water that a map of currents carries along."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks, images
from .._base.checks import Floats
from .._base.images import Bits, PathLike
from . import _flipbook_texels as texels
from . import _flow_images
from ._flow_images import MAX_TEXELS
from ._flow_recipes import slopes_of, stream_function
from ._layered import Layered
from ._layers import Flow, Grid, Layer
from ._water import Water, inherited_fluid
from ._wave_sum import Calm

Texture = ArrayLike | Callable[[Floats, Floats], ArrayLike]

_CALM = Calm()
MAX_STORMS = 256
MAX_BANDS = 256
MAX_NOISE_LAYERS = 8
_DERIVED = "values", "strength", "resolution", "level", "density", "gravity"
_FEWEST_TEXELS = 4  # across a band


class FlowMap(
    Layered, stored_as="waves.FlowMap", in_toml=("load", "from_height_map", "bands", "quantized")
):
    """A steady current u. It drags floating bodies, and carries a water by the two-phase blend.

    With p₀ = frac(t/period), p₁ = frac(t/period + ½) and w = |2 p₀ − 1|, the displacement is
    (1 − w) f(x − u·period·p₀, t) + w f(x − u·period·p₁, t), where f is that of `water`.

    `water` may be any that has no flow map of its own. `velocity` is the current plus the rate of
    change of the blended displacement.

    Args:
        values: the current (m/s) as [row, column, (u, v)], bilinear between texels. Columns run
            along +x and rows along +y.
        water: what is carried; a `Flipbook` of one frame is a still texture.
        size: of the area covered (m): one number, or (x, y).
        period: of the blend (s).
        origin: the corner of least x and y. The first texel's center is half a texel inside.
        tiles: whether the area repeats. Otherwise the edge texels carry on outward.
        strength: m/s. If given, `values` run from −1 to 1 and are multiplied by it.
        bits: round the map as an image of 8, 16, "half" or 32 bits would, spanning ±strength.
        dead_zone: no integer stands for 0, so read the two nearest as 0. Without it, still water
            drifts at strength/255 along each axis at 8 bits, as it does in a plain shader.
        level: by default the water's, as are `density` and `gravity`.

    Attributes:
        values: the current (m/s), after scaling and rounding.
        strength: as given, or else the largest component of the current.
        resolution: texels along (x, y).
    """

    values: Floats
    water: Water
    size: texels.Pair
    period: float
    origin: texels.Pair
    tiles: bool
    strength: float
    bits: Bits | None
    dead_zone: bool
    resolution: tuple[int, int]
    _recipes_pass_options = True  # Its named constructors take these arguments as **options.

    def __init__(
        self,
        values: ArrayLike,
        water: Water = _CALM,
        *,
        size: ArrayLike,
        period: float = 2,
        origin: ArrayLike = (0, 0),
        tiles: bool = True,
        strength: float | None = None,
        bits: Bits | None = None,
        dead_zone: bool = True,
        level: float | None = None,
        density: float | None = None,
        gravity: float | None = None,
    ) -> None:
        given = checks.array("values", values, (None, None, 2))
        check_resolution(given.shape[1], given.shape[0])
        checks.instance("water", water, Water, "a water, such as waves.Gerstner(0.3, 24)")
        if any(layer.flow is not None for layer in water._layers()):
            raise ValueError("water already has a flow map, and a second cannot carry it")
        water._check_combinable()
        fluid_given, fluid = inherited_fluid(water, level=level, density=density, gravity=gravity)
        arguments = {
            "values": given,
            "water": water,
            **texels.placement(size, period, origin, tiles),
            "strength": None if strength is None else checks.non_negative("strength", strength),
            "bits": texels.checked_bits(bits),
            "dead_zone": texels.flag("dead_zone", dead_zone),
            **fluid_given,
        }
        largest = float(np.abs(given).max())
        if strength is not None and largest > 1:
            raise ValueError(
                f"with a strength, values must be from −1 to 1, but reach {largest:g}; leave it "
                "out for values in m/s"
            )
        scale = largest if strength is None else arguments["strength"]
        current = given if strength is None else given * scale
        if bits is not None:
            shares = given / (largest or 1) if strength is None else given
            stored = _flow_images.encode(shares, arguments["bits"])
            current = scale * _flow_images.decode(stored, dead_zone)
        resolution = given.shape[1], given.shape[0]
        self._define(arguments, values=current, strength=scale, resolution=resolution, **fluid)
        advice = "shear squeezes the carried waves, so shorten the period or lower their chop"
        self._look_for_folds(self.origin, self.size, advice)

    @classmethod
    def load(
        cls,
        path: PathLike,
        water: Water = _CALM,
        *,
        size: ArrayLike | None = None,
        strength: float | None = None,
        flip_x: bool | None = None,
        flip_y: bool | None = None,
        signed: bool = False,
        **options: Any,
    ) -> FlowMap:
        """Reads a PNG or EXR. Red is the flow to the picture's right (+x), and green to its top.

        A file from `save` knows its size, strength, flips, period, origin and tiling. Other
        keyword arguments are those of `FlowMap`.

        A gray image is an error. One whose edges do not meet draws a warning, unless `tiles=False`.

        Args:
            strength: the speed that a full channel stands for (m/s).
            flip_x: red is the flow to the left.
            flip_y: green is the flow to the bottom.
            signed: an EXR holds −1…1, and not 0…1.
        """
        given = {"size": size, "strength": strength, "flip_x": flip_x, "flip_y": flip_y, **options}
        with images.named_in_errors(images.checked_path(path)):
            stored, settings = _flow_images.read(path, {**given, "signed": signed})
            return Loaded(pixels=stored, water=water, **settings)

    def save(
        self,
        path: PathLike,
        *,
        bits: Bits | None = None,
        flip_x: bool = False,
        flip_y: bool = False,
    ) -> dict[str, Any]:
        """Writes the current as `load` reads it, with blue at 0. The water is not saved.

        Args:
            bits: by default the map's if the format has it, or else 16 (PNG) or 32 (EXR).

        Returns:
            The arguments of `load`, which are what a shader needs too. They are also in the file.
        """
        path = images.checked_path(path)
        bits = images.bits_for(path, texels.checked_bits(bits), self.bits)
        settings = {name: getattr(self, name) for name in _flow_images.SETTINGS}
        settings |= {
            "flip_x": texels.flag("flip_x", flip_x),
            "flip_y": texels.flag("flip_y", flip_y),
        }
        _flow_images.write(path, self.values, bits, settings)
        return settings

    @classmethod
    def from_height_map(
        cls,
        heights: ArrayLike | PathLike,
        water: Water = _CALM,
        *,
        size: ArrayLike,
        speed: float = 1,
        turn: float = 0,
        **options: Any,
    ) -> FlowMap:
        """A current down the slopes, in proportion to them. Other arguments are of `FlowMap`.

        It tiles if the heights do.

        Args:
            heights: in any unit, as [row, column] with rows along +y; or a gray image's path.
            speed: at the steepest place (m/s).
            turn: from downhill, counterclockwise (rad). At ±π/2 it follows the contours, and
                gathers nowhere.
        """
        return FromHeightMap(
            heights=heights, water=water, size=size, speed=speed, turn=turn, **options
        )

    @classmethod
    def bands(
        cls,
        count: int = 6,
        water: Water = _CALM,
        *,
        size: ArrayLike,
        resolution: ArrayLike = 256,
        speed: float = 1,
        shear_width: float = 0.5,
        noise_speed: float = 0.2,
        noise_layers: int = 3,
        pan: float = 0,
        storms: int = 8,
        storm_size: float = 0.8,
        storm_speed: float = 1.5,
        seed: int = 0,
        **options: Any,
    ) -> FlowMap:
        """Bands that run along x in turn each way, with noise and storms, as on a gas giant.

        It tiles and has no divergence. Other keyword arguments are those of `FlowMap`.

        The three parts add up in one stream function. The bands have u = speed sin θ / √(sin²θ +
        shear_width² cos²θ), with θ = π y over a band's width. Each layer of Perlin noise has about
        ⅔ the speed of the last, and those too fine for `resolution` are left out. Storms turn with
        the shear, and the bands pass round them. A `seed` gives the same storms at every
        resolution. A map does not change with time, so to animate the noise, save one for each of
        several values of `pan`.

        Args:
            count: of bands, an even number. The first, at the least y, runs toward +x.
            resolution: texels: one number, or (x, y).
            speed: in the middle of a band (m/s).
            shear_width: from near 0 for an abrupt change between bands, to 1 for a sine.
            noise_speed: the RMS speed of the noise (m/s).
            noise_layers: each has eddies half the size of the last, which begin a band wide.
            pan: slides the noise layers along x, each at its own rate. From 0 to 1 is one loop.
            storms: how many. Each lies in its own cell of a Voronoi pattern.
            storm_size: the most that a storm spans, as a share of the circle in its cell.
            storm_speed: of each storm's own swirl, at its fastest (m/s).
        """
        return Bands(
            count=count,
            water=water,
            size=size,
            resolution=resolution,
            speed=speed,
            shear_width=shear_width,
            noise_speed=noise_speed,
            noise_layers=noise_layers,
            pan=pan,
            storms=storms,
            storm_size=storm_size,
            storm_speed=storm_speed,
            seed=seed,
            **options,
        )

    def quantized(self, bits: Bits | None) -> FlowMap:
        """The same map, as an image of that depth would hold it."""
        return self._replace(bits=bits)

    def current(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """The current (u, v) at world points (m/s), along a new last axis."""
        return texels.bilinear(self._grid(self.values, self.size, self.tiles), *_points(x=x, y=y))

    def advect(
        self,
        texture: Texture,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike,
        *,
        size: ArrayLike | None = None,
    ) -> Floats:
        """Any texture, carried by the two-phase blend, at world points and times.

        Args:
            texture: [row, column] or [row, column, channel], laid out as the map is and
                repeating; or a function of arrays (x, y). Channels make a new last axis.
            size: of one repeat of an array (m); by default the map's.
        """
        x, y, t = _points(x=x, y=y, t=t)
        u, v = np.moveaxis(self.current(x, y), -1, 0)
        phases = (t / self.period) % 1, (t / self.period + 0.5) % 1
        sample = self._sampler(texture, self.size if size is None else texels.checked_size(size))
        first, second = (sample(x - u * self.period * p, y - v * self.period * p) for p in phases)
        if first.shape[: x.ndim] != x.shape or first.ndim > x.ndim + 1:
            raise ValueError(f"texture must return an array shaped like x, not {first.shape}")
        weight = np.abs(2 * phases[0] - 1).reshape(x.shape + (1,) * (first.ndim - x.ndim))
        blend: Floats = (1 - weight) * first + weight * second
        return blend

    def _sampler(self, texture: Texture, size: texels.Pair) -> Callable[[Floats, Floats], Floats]:
        if callable(texture):
            return lambda x, y: checks.array("the texture's result", texture(x, y), copy=False)
        values = checks.array("texture", texture, copy=False)
        if values.ndim not in (2, 3) or values.size == 0:
            raise ValueError(
                "texture must be [row, column] or [row, column, channel], but its shape is "
                f"{values.shape}"
            )
        return lambda x, y: texels.bilinear(self._grid(values, size, True), x, y)

    def _grid(self, values: Floats, size: texels.Pair, tiles: bool) -> Grid:
        resolution = values.shape[1], values.shape[0]
        return Grid(values, size, texels.first_center(size, self.origin, resolution), tiles)

    def _is_ready(self) -> bool:
        return self.water._is_ready()

    def _layers(self) -> tuple[Layer, ...]:
        flow = Flow(self._grid(self.values, self.size, self.tiles), self.period)
        return tuple(layer._replace(flow=flow) for layer in self.water._layers())


def check_resolution(columns: int, rows: int) -> None:
    if not 1 <= columns * rows <= MAX_TEXELS:
        raise ValueError(
            f"a flow map must have from 1 to {MAX_TEXELS:,} texels, not {columns:,}×{rows:,}"
        )


def _points(**given: ArrayLike) -> tuple[Floats, ...]:
    arrays = [checks.array(name, values, copy=False) for name, values in given.items()]
    try:
        return tuple(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = ", ".join(str(each.shape) for each in arrays)
        raise ValueError(
            f"{', '.join(given)} must broadcast together, but their shapes are {shapes}"
        ) from None


class Recipe(FlowMap):
    """A loaded or generated map. It keeps its own arguments, so that a sweep can vary them."""

    _constructor: ClassVar[str]  # the classmethod of FlowMap

    def _make(self, current: Floats, recipe: dict[str, Any], options: dict[str, Any]) -> None:
        if "strength" in options and "strength" not in recipe:
            raise ValueError(f"FlowMap.{self._constructor} takes speeds in m/s, and no strength")
        plain = FlowMap(current, **options)
        shared = {
            name: value
            for name, value in plain._arguments.items()
            if name not in ("values", "strength")
        }
        self._define({**recipe, **shared}, **{name: getattr(plain, name) for name in _DERIVED})

    def __repr__(self) -> str:
        return f"FlowMap.{self._constructor}{super().__repr__().removeprefix(type(self).__name__)}"


class Loaded(Recipe, stored_as="waves.FlowMap.load", has_call=False):
    _constructor = "load"

    def __init__(
        self,
        *,
        pixels: NDArray[Any],
        signed: bool,
        flip_x: bool = False,
        flip_y: bool = False,
        **options: Any,
    ) -> None:
        flips = {"flip_x": flip_x, "flip_y": flip_y}
        dead_zone = texels.flag("dead_zone", options.get("dead_zone", True))
        shares = pixels.astype(np.float64) if signed else _flow_images.decode(pixels, dead_zone)
        strength = checks.non_negative("strength", options["strength"])
        recipe = {"pixels": pixels, "signed": signed, **flips, "strength": strength}
        self._make(shares * _flow_images.signs(flips), recipe, options)


class FromHeightMap(Recipe, stored_as="waves.FlowMap.from_height_map"):
    _constructor = "from_height_map"

    def __init__(self, *, heights: Any, speed: float, turn: float, **options: Any) -> None:
        label = "heights"
        if isinstance(heights, str | os.PathLike):
            label, heights = str(heights), _flow_images.heights_in(heights)
        heights = checks.array("heights", heights, (None, None))
        speed, turn = checks.non_negative("speed", speed), checks.number("turn", turn)
        if min(heights.shape) < 3:
            raise ValueError(f"{label} must be at least 3×3, but its shape is {heights.shape}")
        check_resolution(*heights.shape[::-1])
        tiles = texels.flag("tiles", options.get("tiles", True))
        if where := texels.seam(heights[None, ..., None], tiles):
            checks.warn(
                f"{label} has a step {where}, which will have the fastest current; give "
                "tiles=False if it is not meant to repeat"
            )
        along_x, along_y = slopes_of(heights, texels.checked_size(options["size"]), tiles)
        downhill = -(along_x + 1j * along_y)
        current = downhill * np.exp(1j * turn) * speed / (np.abs(downhill).max() or 1)
        recipe = {"heights": heights, "speed": speed, "turn": turn}
        self._make(np.stack([current.real, current.imag], axis=-1), recipe, options)


class Bands(Recipe, stored_as="waves.FlowMap.bands"):
    _constructor = "bands"

    def __init__(
        self,
        *,
        count: int,
        resolution: ArrayLike,
        speed: float,
        shear_width: float,
        noise_speed: float,
        noise_layers: int,
        pan: float,
        storms: int,
        storm_size: float,
        storm_speed: float,
        seed: int,
        **options: Any,
    ) -> None:
        recipe: dict[str, Any] = {
            "count": checks.whole("count", count, 2, MAX_BANDS),
            "resolution": texels.checked_resolution(resolution),
            "speed": checks.number("speed", speed),
            "shear_width": _share("shear_width", shear_width),
            "noise_speed": checks.non_negative("noise_speed", noise_speed),
            "noise_layers": checks.whole("noise_layers", noise_layers, 0, MAX_NOISE_LAYERS),
            "pan": checks.number("pan", pan),
            "storms": checks.whole("storms", storms, 0, MAX_STORMS),
            "storm_size": _share("storm_size", storm_size),
            "storm_speed": checks.non_negative("storm_speed", storm_speed),
            "seed": checks.whole("seed", seed, 0),
        }
        check_resolution(*recipe["resolution"])
        if count % 2:
            raise ValueError(f"count must be even, or two bands that run alike meet, not {count}")
        if recipe["resolution"][1] < _FEWEST_TEXELS * count:
            raise ValueError(
                f"for {count} bands, resolution must be {_FEWEST_TEXELS * count} or more along y, "
                f"not {recipe['resolution'][1]}"
            )
        size = texels.checked_size(options["size"])
        along_x, along_y = slopes_of(stream_function(size, recipe), size, tiles=True)
        self._make(np.stack([along_y, -along_x], axis=-1), recipe, options)


def _share(name: str, value: Any) -> float:
    share = checks.positive(name, value)
    if share > 1:
        raise ValueError(f"{name} must be a share, above 0 and up to 1, not {share:g}")
    return share
