"""Unites closed shells into one solid without cavities. Lengths are in units of its size."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .solids import PROBES, Shell, from_manifold, probes, separate, to_manifold, winding
from .topology import ROUNDING, area_vectors, areas, cone_volumes, hull_volume, is_flat

if TYPE_CHECKING:
    from manifold3d import Manifold

_HAIR = 1e-9  # far above float64 rounding and far below any feature
_NEGLIGIBLE_AREA = 1e-3  # of the surface; the tips of ordinary crevices add up to less
_MAX_FACES_CUT = 2_000_000  # in all, while untangling one shell: a few seconds


class United(NamedTuple):
    solid: Manifold
    changed: bool  # False if the shells were already the surface of a solid
    untangled: int  # shells that passed through themselves
    buried: float  # the share of the surface that is still inside the solid
    doubt: float  # the volume that hangs on shells which pass through themselves


class _Tangle(NamedTuple):
    share: float  # of the surface, that does not lie between winding numbers 0 and 1
    inverted: bool  # whether it encloses some places inside out


def unite(shells: list[Shell], anchor: int | None = None) -> United:
    """`anchor` is the shell that keeps its exact shape; by default the one of largest area."""
    pieces: list[Shell] = []
    solids: list[Manifold] = []
    untangled, doubt = 0, 0.0
    for shell in shells:
        solid = to_manifold(*shell)
        tangle = _tangle(shell, solid)
        if tangle.share:
            better = _untangle(shell, solid, tangle.share)
            if better is not None:
                shell, solid, untangled = from_manifold(better), better, untangled + 1
            if tangle.inverted or _tangle(shell, solid).share:
                # Which side of these faces is inside is unknown, and so is what they shut in.
                doubt += tangle.share * hull_volume(*shell)
        pieces.append(shell)
        solids.append(solid)

    whole = _filled_union(solids)
    buried = _buried_share(whole)
    # Parts that were modeled to touch are left a crack apart by rounding. The others swell
    # by the least amount that shuts it.
    if anchor is None:
        anchor = int(np.argmax([solid.surface_area() for solid in solids]))
    for swell in (1e-11, _HAIR, 1e-7, 1e-6, ROUNDING):
        if len(solids) == 1 or buried <= _NEGLIGIBLE_AREA:
            break
        others = (_swollen(piece, swell) for i, piece in enumerate(pieces) if i != anchor)
        tried = _filled_union([solids[anchor], *others])
        left = _buried_share(tried)
        if left < buried - _NEGLIGIBLE_AREA:
            whole, buried = tried, left

    area = sum(solid.surface_area() for solid in solids)
    changed = untangled > 0 or abs(whole.surface_area() - area) > 1e-11 * area
    return United(whole, changed, untangled, buried if buried > _NEGLIGIBLE_AREA else 0.0, doubt)


def _filled_union(solids: list[Manifold]) -> Manifold:
    from manifold3d import Manifold, OpType

    if len(solids) == 1:
        return solids[0]
    whole = Manifold.batch_boolean(solids, OpType.Add)
    pieces = separate(from_manifold(whole))
    outer = [piece for piece in pieces if _volume(piece) > 0]
    if len(outer) == len(pieces):
        return whole
    # Uniting again swallows whatever stood inside a cavity.
    return Manifold.batch_boolean([to_manifold(*piece) for piece in outer], OpType.Add)


def _volume(shell: Shell) -> float:
    """Signed, and 0 for a sliver."""
    volume = float(cone_volumes(*shell).sum())
    return 0.0 if is_flat(volume, areas(*shell).sum()) else volume


def _swollen(shell: Shell, distance: float) -> Manifold:
    """Each point moves so that the planes of its faces move out by about `distance`."""
    points, faces = shell
    vectors = area_vectors(points, faces)
    normals = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    # Least squares for n·step = 1, damped so that the tips of sharp edges do not shoot out.
    matrix, target = np.tile(0.01 * np.eye(3), (len(points), 1, 1)), np.zeros_like(points)
    for corner in faces.T:
        np.add.at(matrix, corner, normals[:, :, None] * normals[:, None])
        np.add.at(target, corner, normals)
    return to_manifold(
        points + distance * np.linalg.solve(matrix, target[..., None])[..., 0], faces
    )


def _buried_share(solid: Manifold) -> float:
    places, normals = probes(*from_manifold(solid))
    return float(np.mean(winding(solid, places + 2 * ROUNDING * normals) != 0))


def _tangle(shell: Shell, solid: Manifold) -> _Tangle:
    places, normals = probes(*shell, count=min(PROBES, 16 * len(shell.faces)))
    if not len(places):
        return _Tangle(0.0, False)
    outside, inside = (winding(solid, places + step * normals) for step in (_HAIR, -_HAIR))
    return _Tangle(float(np.mean((outside < 0) | (inside > 1))), bool((outside < 0).any()))


def _untangle(shell: Shell, solid: Manifold, share: float) -> Manifold | None:
    """The solid without the places where it passes through itself, or None if that fails.

    manifold3d unites separate shells only. So the shell is halved, and its halves likewise, until
    the limbs that cross lie in separate pieces.
    """
    waiting, done, faces_cut, tangled = [(shell, solid, 0)], [], 0, 0
    while waiting:
        piece, piece_solid, depth = waiting.pop(0)
        is_tangled = bool(_tangle(piece, piece_solid).share)
        if depth == 12 or faces_cut > _MAX_FACES_CUT or not is_tangled:
            done.append(piece_solid)
            tangled += is_tangled
            continue
        faces_cut += len(piece.faces) + 5000  # a cut costs this much, however small the piece
        low, high = piece.points.min(axis=0), piece.points.max(axis=0)
        axis = int((high - low).argmax())
        middle = low[axis] + 0.4871 * (high - low)[axis]  # off the planes of symmetry
        for sign in (1.0, -1.0):
            x, y, z = sign * np.eye(3)[axis]
            # The halves overlap, so that no crack is left between them.
            half = piece_solid.trim_by_plane((x, y, z), sign * middle - ROUNDING)
            for part in separate(from_manifold(half)):
                if volume := _volume(part):
                    outward = part if volume > 0 else Shell(part.points, part.faces[:, ::-1])
                    waiting.append((outward, to_manifold(*outward), depth + 1))
    # Uniting hundreds of pieces that nearly all still cross themselves can go on for ever.
    if len(done) < 2 or tangled > max(0.75 * len(done), 100):
        return None
    result = _filled_union(done)
    if _tangle(from_manifold(result), result).share > share / 2:
        return None
    # Cuts through crossing faces can go wrong, so the result must enclose the same places.
    low, high = shell.points.min(axis=0), shell.points.max(axis=0)
    places = np.random.default_rng(0).uniform(low, high, (50_000, 3))
    before, after = winding(solid, places) != 0, winding(result, places) != 0
    return result if (before != after).sum() <= 1e-3 * before.sum() else None
