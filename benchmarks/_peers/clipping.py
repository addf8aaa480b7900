"""The volume and centroid of a mesh under z = 0, in Numba: cones from a point of that plane."""

import numpy as np
from numpy.typing import NDArray

from .arithmetic import Numbers, Triple, add, compiled, cross, dot, inlined


@inlined
def row(rows: Numbers, index: int) -> Triple:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@inlined
def with_cone(sums: tuple[float, Triple], a: Triple, b: Triple, c: Triple) -> tuple[float, Triple]:
    cone = dot(a, cross(b, c))
    return sums[0] + cone, add(sums[1], add(add(a, b, 1.0), c, 1.0), cone)


@inlined
def crossing(a: Triple, b: Triple) -> Triple:
    return add(a, add(b, a, -1.0), a[2] / (a[2] - b[2]))


@compiled
def under_plane(vertices: Numbers, faces: NDArray[np.uint32], places: Numbers) -> Numbers:
    """For each [rotation | position], the volume, and its centroid in the world."""
    found, turned = np.empty((len(places), 4)), np.empty_like(vertices)
    for pose in range(len(places)):
        place = places[pose]
        x, y, z, lift = row(place, 0), row(place, 1), row(place, 2), place[2, 3]
        for i in range(len(vertices)):
            v = row(vertices, i)
            turned[i, 0], turned[i, 1], turned[i, 2] = dot(x, v), dot(y, v), dot(z, v) + lift
        sums = 0.0, (0.0, 0.0, 0.0)
        for i in range(len(faces)):
            a, b, c = row(turned, faces[i, 0]), row(turned, faces[i, 1]), row(turned, faces[i, 2])
            wet = (a[2] < 0) + (b[2] < 0) + (c[2] < 0)
            if wet == 3:
                sums = with_cone(sums, a, b, c)
            elif wet > 0:
                while (a[2] < 0) != (wet == 1):  # until a is alone on its side
                    a, b, c = b, c, a
                ab, ac = crossing(a, b), crossing(a, c)
                if wet == 1:
                    sums = with_cone(sums, a, ab, ac)
                else:
                    sums = with_cone(with_cone(sums, ab, b, c), ab, c, ac)
        centroid = add((place[0, 3], place[1, 3], 0.0), sums[1], 1 / (4 * sums[0]))
        found[pose] = (sums[0] / 6, *centroid)
    return found
