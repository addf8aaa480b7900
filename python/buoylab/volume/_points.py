"""Methods that count wet points."""

from __future__ import annotations

from abc import abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base import checks, threads
from .._base.checks import Floats
from .._geometry.shapes import Shape
from . import _sampling, _statistics
from ._method import Method
from ._statistics import Spread

MAX_SAMPLES = 10_000_000

_ACTIONS = {"wet": _core.CloudAction.AT_EACH_POINT, "center": _core.CloudAction.AT_CENTER}


class Cloud(NamedTuple):
    points: Floats  # n×3, m, in the shape's frame
    volume: float  # m³, that each stands for
    radius: float = 0  # m: half of the height over which a point fills, or of a feeler
    action: _core.CloudAction = _core.CloudAction.AT_EACH_POINT


class Points(Method):
    """Points fixed in the body.

    They are placed once on the host, so every backend gets the same ones. In `submerged`, the
    backend computes heights and the host counts the wet points. On calm water, or sine or Gerstner
    waves clear of folding, the slope is bounded, so one height settles most of a cluster of 32
    points. The count is that of sounding every point, and `heights` still gives the number of
    points, as a frame loop would ask for them.
    """

    @abstractmethod
    def _scatter(self, shape: Shape) -> Cloud: ...

    def _set_sizes(self, count: int) -> list[int]:
        """Of the runs of points that are counted apart."""
        return [count]

    def _spread(self, wet: Floats, sizes: list[int]) -> Spread | None:
        """The statistics of the wet share, from how many points are wet, as [pose, set]."""
        return None

    def _counter(self, shape: Shape) -> _core.WetCounter:
        return _counter_of(self, shape)

    def _cloud(self, shape: Shape) -> Cloud:
        return _cloud_of(self, shape)

    def _native(self, shape: Shape) -> _core.Buoyancy:
        points, volume, radius, action = self._cloud(shape)
        return _core.Buoyancy.cloud(points, volume, radius, action)

    def _point_count(self, shape: Shape) -> int:
        return len(self._cloud(shape).points)

    def _smooth(self) -> Method:
        return Blurred(self)


@lru_cache(maxsize=4)
def _cloud_of(method: Points, shape: Shape) -> Cloud:
    return method._scatter(shape)


@lru_cache(maxsize=4)
def _counter_of(method: Points, shape: Shape) -> _core.WetCounter:
    points, _, radius, action = method._cloud(shape)
    ramp = 0 if action == _core.CloudAction.ALL_OR_NOTHING else radius
    return _core.WetCounter(points, method._set_sizes(len(points)), ramp, threads.poll)


def _sampled(samples: int, seed: int, least: int = 1) -> dict[str, int]:
    return {
        "samples": checks.whole("samples", samples, least, MAX_SAMPLES),
        "seed": checks.whole("seed", seed, 0),
    }


class MonteCarlo(Points, stored_as="volume.MonteCarlo"):
    """Pseudo-random points inside the true shape, each standing for an equal share of it.

    The error falls as `samples` to the power −1/2. The interval is Wilson's.
    """

    samples: int
    seed: int

    def __init__(self, samples: int, seed: int = 0) -> None:
        self._define(_sampled(samples, seed))

    def _scatter(self, shape: Shape) -> Cloud:
        points = _sampling.inside(shape, self.samples, _sampling.random_stream(self.seed))
        return Cloud(points, shape.volume / self.samples)

    def _spread(self, wet: Floats, sizes: list[int]) -> Spread:
        return _statistics.of_independent_points(wet, sizes)


class Sobol(Points, stored_as="volume.Sobol"):
    """Scrambled Sobol points inside the true shape. The error falls faster than Monte Carlo's.

    A seed's points are SciPy's, and may change with its version.

    Args:
        samples: in all.
        scrambles: independent sets that share the samples. Their scatter and Student's t give
            the interval.
    """

    samples: int
    seed: int
    scrambles: int

    def __init__(self, samples: int, seed: int = 0, *, scrambles: int = 8) -> None:
        sets = checks.whole("scrambles", scrambles, 2, 1000)
        self._define({**_sampled(samples, seed, sets), "scrambles": sets})

    def _set_sizes(self, count: int) -> list[int]:
        return [len(range(first, count, self.scrambles)) for first in range(self.scrambles)]

    def _scatter(self, shape: Shape) -> Cloud:
        sizes = self._set_sizes(self.samples)
        streams = _sampling.sobol_streams(self.seed, self.scrambles)
        sets = [_sampling.inside(shape, *pair) for pair in zip(sizes, streams, strict=True)]
        return Cloud(np.concatenate(sets), shape.volume / self.samples)

    def _spread(self, wet: Floats, sizes: list[int]) -> Spread:
        return _statistics.of_independent_sets(wet, sizes)


class BoxPoints(Points, stored_as="volume.BoxPoints"):
    """The games' shortcut: the wet share of random points in the bounding box, times the volume.

    Unless the shape is a box this is biased, and its interval covers only the sampling error.

    Args:
        force_at: "center" pushes at the body's center, which gives no torque, and "wet" at the
            mean of the wet points.
    """

    samples: int
    seed: int
    force_at: str

    def __init__(self, samples: int, seed: int = 0, *, force_at: str = "wet") -> None:
        place = checks.choice("force_at", force_at, tuple(_ACTIONS))
        self._define({**_sampled(samples, seed), "force_at": place})

    def _scatter(self, shape: Shape) -> Cloud:
        points = _sampling.in_bounds(shape, _sampling.random_stream(self.seed)(self.samples))
        return Cloud(points, shape.volume / self.samples, action=_ACTIONS[self.force_at])

    def _spread(self, wet: Floats, sizes: list[int]) -> Spread:
        return _statistics.of_independent_points(wet, sizes)


class Voxels(Points, stored_as="volume.Voxels"):
    """About `count` grid cells whose centers are inside the shape, sharing its volume equally.

    Each fills linearly over its height as the water passes its center, and pushes at that center.
    """

    count: int

    def __init__(self, count: int) -> None:
        self._define({"count": checks.whole("count", count, 1, MAX_SAMPLES)})

    def _scatter(self, shape: Shape) -> Cloud:
        centers, height = _sampling.voxel_centers(shape, self.count)
        return Cloud(centers, shape.volume / len(centers), height / 2)

    def _smooth(self) -> Method:
        return self


class AllOrNothing(Points, stored_as="volume.AllOrNothing"):
    """The whole volume, at the body's center, once any vertex or rounded end touches the water.

    A body on it has no equilibrium, and bounces for ever.
    """

    def __init__(self) -> None:
        self._define({})

    def _scatter(self, shape: Shape) -> Cloud:
        points, radius = shape._feelers()
        return Cloud(points, shape.volume, radius, _core.CloudAction.ALL_OR_NOTHING)

    def _smooth(self) -> Method:
        return self


class Blurred(Points):
    """Points that fill over the distance to their neighbors, as they seem to in larger motions."""

    method: Points

    def __init__(self, method: Points) -> None:
        self._define({"method": method})

    def _scatter(self, shape: Shape) -> Cloud:
        cloud = self.method._cloud(shape)
        thinnest = np.ptp(shape.bounds, axis=0).min()
        return cloud._replace(radius=min(cloud.volume ** (1 / 3), thinnest / 2) / 2)

    def _smooth(self) -> Method:
        return self
