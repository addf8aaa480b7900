"""Sorts runs into batches that can share vector lanes and launches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._base import devices
from .._model.clock import Indices
from .._model.solvers import FrameLoop
from .problem import FloatingBody

_LANES = 16  # the widest lane group
_USUAL_BYTES = 16 << 20  # A batch of this size stays in a CPU's cache.
_MAX_BYTES = 128 << 20  # A batch leaves lanes empty to stay under this size.
_GPU_BYTES = 1 << 30


class Runs(NamedTuple):
    """Run i is scene `scenes[i]` under loop `loops[i]`."""

    scenes: Indices
    loops: Indices

    @classmethod
    def of_grid(cls, scene_count: int, loop_count: int) -> Runs:
        """Every scene under every loop, in the order of an array of [scene, loop]."""
        return cls(*np.divmod(np.arange(scene_count * loop_count), loop_count))

    def at(self, places: Indices) -> Runs:
        return Runs(self.scenes[places], self.loops[places])


def grouped(keys: Iterable[Hashable]) -> list[list[int]]:
    """For each distinct key, the positions at which it occurs."""
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        groups[key].append(position)
    return list(groups.values())


def numbered(keys: Iterable[Hashable]) -> Indices:
    """A number for each key, which equal keys share."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def geometry_of(floating: FloatingBody) -> Hashable:
    """Runs with equal geometry have the same sample points, and take the same arithmetic."""
    return (
        floating.buoyancy._geometry(floating.body),
        floating.has_added_mass(),
        floating.feels_moving_water(),
        floating.locks.motions,
    )


def by_clock(
    runs: Runs, scene_keys: Iterable[Hashable], loops: Sequence[FrameLoop]
) -> list[Indices]:
    """The places of the runs that have one schedule and one key of their scenes, for each such.

    Scenes vary fastest, so that neighboring lanes tend to have one delay.
    """
    clocks = numbered(loop._batch_key for loop in loops)[runs.loops]
    kinds = numbered(scene_keys)[runs.scenes]
    order = np.lexsort((runs.scenes, runs.loops, clocks, kinds))
    changes = (np.diff(clocks[order]) != 0) | (np.diff(kinds[order]) != 0)
    return np.split(order, np.flatnonzero(changes) + 1) if len(order) else []


def buffer_bytes(floating: FloatingBody, loops: Iterable[FrameLoop]) -> int:
    """Roughly the size of one run's buffer, under the latest of these loops."""
    points = floating.buoyancy._point_count(floating.body.shape)
    return 4000 + 8 * points * (8 + max(loop._lag for loop in loops))


def usual_bytes(loop: FrameLoop) -> int:
    """The size of a batch on the loop's backend."""
    gpu = devices.gpu_of(loop.backend)
    return _USUAL_BYTES if gpu is None else min(gpu._largest_buffer // 2, _GPU_BYTES)


def cut(places: Indices, run_bytes: int, batch_bytes: int = _USUAL_BYTES) -> list[Indices]:
    """The runs of one clock, as batches."""
    size = batch_bytes // run_bytes // _LANES * _LANES
    size = size or max(min(_LANES, _MAX_BYTES // run_bytes), 1)
    return [places[first : first + size] for first in range(0, len(places), size)]
