"""The wet share of points that are fixed in a body, and their centroid, in NumPy and in Numba.

Each takes points as 3×n and poses as [rotation | position], and gives a row for each pose: how many
points are wet, and their mean in the world.
"""

import numpy as np

from .arithmetic import ONE, ZERO, Numbers, Polynomial, compiled, dot, inlined
from .gerstner import BLOCK, block_heights, numpy_heights


def numpy_count(points: Numbers, places: Numbers, waves: Numbers) -> Numbers:
    found = np.empty((len(places), 4))
    for row, place in zip(found, places, strict=True):
        world = place[:, :3] @ points + place[:, 3:]
        wet = (numpy_heights(world[:2], waves) > world[2]).astype(points.dtype)
        row[0] = wet.sum()
        row[1:] = place[:, :3] @ (points @ wet) / max(row[0], 1) + place[:, 3]
    return found


@inlined
def along(place: Numbers, axis: int, x: Numbers, y: Numbers, z: Numbers, world: Numbers) -> None:
    direction, shift = (place[axis, 0], place[axis, 1], place[axis, 2]), place[axis, 3]
    for i in range(len(x)):
        world[i] = dot(direction, (x[i], y[i], z[i])) + shift


@compiled
def tally(x: Numbers, y: Numbers, z: Numbers, up: Numbers, heights: Numbers, sums: Numbers) -> None:
    count = sum_x = sum_y = sum_z = ZERO
    for i in range(len(x)):
        wet = ONE if heights[i] > up[i] else ZERO
        count += wet
        sum_x += wet * x[i]
        sum_y += wet * y[i]
        sum_z += wet * z[i]
    sums[0] += count
    sums[1] += sum_x
    sums[2] += sum_y
    sums[3] += sum_z


@compiled
def numba_count(points: Numbers, places: Numbers, waves: Numbers, sine: Polynomial) -> Numbers:
    found, sums = np.empty((len(places), 4)), np.empty(4)
    world, room = np.empty((4, BLOCK), points.dtype), np.empty((4, BLOCK), points.dtype)
    for pose in range(len(places)):
        place = places[pose]
        sums[:] = 0
        for first in range(0, points.shape[1], BLOCK):
            end = first + BLOCK
            x, y, z = points[0][first:end], points[1][first:end], points[2][first:end]
            for axis in range(3):
                along(place, axis, x, y, z, world[axis])
            block_heights(world[0][: len(x)], world[1], waves, sine, room, world[3])
            tally(x, y, z, world[2], world[3], sums)
        found[pose, 0] = sums[0]
        for axis in range(3):
            turned = dot(
                (place[axis, 0], place[axis, 1], place[axis, 2]), (sums[1], sums[2], sums[3])
            )
            found[pose, 1 + axis] = turned / max(sums[0], 1) + place[axis, 3]
    return found
