"""Chooses which nodes of a file make up the body, and puts them in place."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

import numpy as np

from .. import _checks
from .._checks import Floats
from .formats.model import Part, check_triangles
from .repair.topology import Indices, compact

_COPY = r"([._ ]?\d+)?"  # as in Blender's "Hull.001"
# Unreal's prefixes, Godot's suffixes, and the usual words. Godot's -col and -convcol stay visible.
_HELPER = re.compile(
    r"(UCX|UBX|USP|UCP|MCDCX)_.*"
    rf"|(.*[-_$ .])?(colonly|convcolonly|collider|collision|navmesh|occonly|noimp){_COPY}",
    re.IGNORECASE,
)
_DETAIL = re.compile(rf"(.*?)(?:^|[-_ ])LOD_?(\d{{1,9}}){_COPY}", re.IGNORECASE)
_MOST_NAMES_SHOWN = 20


def patterns(parts: object) -> list[str] | None:
    if parts is None:
        return None
    names = list(parts) if isinstance(parts, Iterable) and not isinstance(parts, str) else [parts]
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError(f"parts must be the name of a node or a list of names, not {parts!r}")
    return [str(name) for name in names]


def choose(parts: list[Part], wanted: list[str] | None) -> tuple[list[Part], list[str], list[str]]:
    """The parts to use, the names of the helpers left out, and what the report must say."""
    helpers = _helper_depths(parts)
    visible = [index for index, depth in enumerate(helpers) if depth is None]
    if wanted is None:
        chosen = set(visible or range(len(parts)))
    else:
        chosen = set().union(*(_matches(parts, helpers, pattern) for pattern in wanted))

    names = {index: parts[index].names[at] for index, at in enumerate(helpers) if at is not None}
    used = list(dict.fromkeys(name for index, name in names.items() if index in chosen))
    left_out = list(dict.fromkeys(name for index, name in names.items() if index not in chosen))
    notes = []
    if used:
        company = " together with visible ones" if chosen.intersection(visible) else ""
        notes.append(f"used the collision or helper meshes {_listed(used)}{company}")
    if left_out:
        notes.append(
            f"left out the collision or helper meshes {_listed(left_out)}; parts= chooses them"
        )
    return [parts[index] for index in sorted(chosen)], left_out, notes


def _helper_depths(parts: list[Part]) -> list[int | None]:
    """Which of each part's names marks it as a collision mesh or a coarser level of detail."""
    levels = {
        name: (found[1], int(found[2]))
        for part in parts
        for name in part.names
        if (found := _DETAIL.fullmatch(name)) and not _HELPER.fullmatch(name)
    }
    finest = dict(sorted(levels.values(), reverse=True))
    coarse = {name for name, (stem, level) in levels.items() if level > finest[stem]}
    return [
        next(
            (at for at, name in enumerate(part.names) if name in coarse or _HELPER.fullmatch(name)),
            None,
        )
        for part in parts
    ]


def _matches(parts: list[Part], helpers: list[int | None], pattern: str) -> set[int]:
    """A name brings the nodes below it, but helpers only when it fits nothing visible."""
    known = list(dict.fromkeys(name for part in parts for name in part.names))
    fitting = {pattern} if pattern in known else {n for n in known if fnmatchcase(n, pattern)}
    found = {index for index, part in enumerate(parts) if fitting.intersection(part.names)}
    if not found:
        offer = f"its nodes are {_listed(known)}." if known else "it has no named nodes."
        raise ValueError(
            f"parts={pattern!r} names none of its nodes; {offer}"
            + _checks.suggestion(pattern, known)
        )
    return {index for index in found if helpers[index] is None} or found


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES_SHOWN
    shown = ", ".join(map(repr, names[:_MOST_NAMES_SHOWN]))
    return f"{shown} and {more:,} more" if more > 0 else shown


def assemble(parts: list[Part], rotation: Floats) -> tuple[Floats, Indices, Indices]:
    """All vertices and faces in our axes, and for each vertex the number of its node."""
    check_triangles(sum(len(part.faces) for part in parts))
    vertices, faces, numbers, count = [], [], [], 0
    nodes: dict[tuple[object, ...], int] = {}
    for names, own_vertices, own_faces, file_from_part in parts:
        if not (np.abs(file_from_part) <= _checks.LARGEST).all():
            raise ValueError(f"the transform of its node {names[-1]!r} is NaN or infinite, or huge")
        matrix = rotation @ file_from_part[:3]
        used, renumbered = compact(own_vertices, own_faces)
        vertices.append(used @ matrix[:, :3].T + matrix[:, 3])
        mirrored = np.linalg.det(matrix[:, :3]) < 0
        faces.append(renumbered[:, :: -1 if mirrored else 1] + count)
        numbers.append(np.full(len(used), nodes.setdefault((names, matrix.tobytes()), len(nodes))))
        count += len(used)
    return np.concatenate(vertices), np.concatenate(faces), np.concatenate(numbers)
