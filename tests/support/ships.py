"""Two ships that were measured in tanks, as their rigs held them."""

import functools

import buoylab as bl
import numpy as np

FRESH = bl.waves.Calm(density=1000)
RIG = ("heave", "pitch")


def lofted(x, half_breadth, z):
    """The hull through a table of offsets, whose rows are waterlines from the keel up."""
    side = np.stack(np.broadcast_arrays(x, half_breadth, z[:, None]), axis=-1)
    grid = np.concatenate([side, side[::-1] * [1, -1, 1], side[:1]])
    index = np.arange(grid.size // 3).reshape(grid.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.vstack([np.stack(each, -1).reshape(-1, 3) for each in ([a, c, b], [a, d, c])])
    return bl.Mesh(grid.reshape(-1, 3), faces)


@functools.cache
def wigley():
    """Wigley III of Journée (1992), with upright sides above the water."""
    length, beam, draft = 3, 0.3, 0.1875
    u, v = np.linspace(-1, 1, 41), np.append(np.linspace(-1, 0, 9), 1 / 3)
    y = beam / 2 * np.outer(1 - np.minimum(v, 0) ** 2, (1 - u**2) * (1 + 0.2 * u**2))
    hull, radii = lofted(u * length / 2, y, v * draft), np.array([0.35 * beam, 0.75, 0.75])
    return bl.Body(hull, mass=78, center_of_mass=(0, 0, 0.17 - draft), inertia=78 * radii**2)


@functools.cache
def wigley_table():
    return bl.forces.Radiation.compute(wigley(), density=1000, free=RIG, panels=400, directions=8)


def offsets_of(corners, heights, count):
    """For each waterline of a half hull, `count` places from end to end, and the breadths there."""
    starts, ends = corners.reshape(-1, 3), np.roll(corners, 1, axis=1).reshape(-1, 3)
    for height in heights:
        cut = (starts[:, 2] < height) != (ends[:, 2] < height)
        share = (height - starts[cut, 2]) / (ends - starts)[cut, 2]
        # Each face that is cut has two such edges, which give a piece of the waterline.
        pieces = (starts[cut] + share[:, None] * (ends - starts)[cut]).reshape(-1, 2, 3)
        (x0, y0, _), (x1, y1, _) = pieces.transpose(1, 2, 0)
        spacing = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
        x = pieces[..., 0].min() + np.ptp(pieces[..., 0]) * spacing
        along = (x[:, None] - x0) / np.where(x1 == x0, 1e-9, x1 - x0)
        y = np.where((along >= 0) & (along <= 1), y0 + along * (y1 - y0), 0).max(axis=1)
        yield x, np.concatenate([[0], y[1:-1], [0]])


@functools.cache
def tanker(shared_data):
    """SSPA's 1:68 model of KVLCC2. The public file is a cracked half, so it is lofted anew."""
    scale, heights = (
        68,
        np.array([0.02, 0.3, 0.8, 1.6, 2.6, 5, 8, 11, 14, 16, 18, 20, 22, 24, 27.9]),
    )
    triangle = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    port = np.fromfile(shared_data / "hulls/kvlcc2_lowquality.stl", triangle, offset=84)["corners"]
    x, y = np.stack(list(offsets_of(port.astype(float), heights, 61)), axis=1)
    hull, mass = lofted(x / scale, y / scale, heights / scale), 1000 * 312_653 / scale**3
    center, radii = np.array([[171.267, 0, 18.6], [23.2, 80, 80]]) / scale
    return bl.Body(hull, mass=mass, center_of_mass=center, inertia=mass * radii**2)
