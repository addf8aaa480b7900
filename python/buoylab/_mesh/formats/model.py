"""What a reader hands back, and the checks that all readers share."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._checks import LARGEST, Floats
from ..polygons import triangulate
from ..repair.topology import Indices

MOST_BYTES = 2**30
MOST_TRIANGLES = 5_000_000
MOST_NODES = 200_000

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Part(NamedTuple):
    """One placed piece of geometry. Instances share their arrays."""

    names: tuple[str, ...]  # of its node, after those of the nodes above it
    vertices: Floats
    faces: Indices
    file_from_part: Floats = np.eye(4)


class Model(NamedTuple):
    parts: list[Part]
    up: str = "z"
    meters_per_unit: float = 1.0


def check_triangles(count: int) -> None:
    if count > MOST_TRIANGLES:
        raise ValueError(
            f"it has {count:,} triangles or more, and the limit is {MOST_TRIANGLES:,}; "
            "export a coarser mesh"
        )


def check_nodes(count: int, depth: int) -> None:
    if count > MOST_NODES or depth > 1000:
        raise ValueError(f"its nodes contain themselves, or number more than {MOST_NODES:,}")


def check_corners(vertices: Floats, corners: Indices) -> None:
    if len(corners) and not 0 <= corners.min() <= corners.max() < len(vertices):
        raise ValueError(
            f"a face uses a vertex that is not among the {len(vertices):,} given; "
            "it is truncated or damaged"
        )
    farthest = np.abs(vertices).max(axis=1, initial=0)[corners].max(initial=0)
    if not np.isfinite(farthest):
        raise ValueError("a vertex is NaN or infinite")
    if farthest > LARGEST:
        raise ValueError(f"a vertex is at {farthest:g}, and the limit is {LARGEST:g}")


def checked_faces(
    vertices: Floats, corners: NDArray[Any], counts: Indices | None = None
) -> Indices:
    """Triangles, from polygons of `counts` corners each or from rows of three."""
    check_triangles(corners.size // 3 if counts is None else int(np.maximum(counts - 2, 0).sum()))
    corners = corners.astype(np.int64).reshape(-1)
    check_corners(vertices, corners)
    return corners.reshape(-1, 3) if counts is None else triangulate(vertices, corners, counts)


def plain_text(data: bytes) -> bytes:
    """Text with one byte per ASCII character, no byte order mark, and \\n for every line end."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), "")
    if not encoding and len(data) >= 4 and data[:4].count(0) == 2:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    if encoding:
        data = data.decode(encoding, "replace").encode()
    if marks := re.match(b"(?:" + codecs.BOM_UTF8 + b")+", data):
        data = data[marks.end() :]
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.rstrip(b"\x1a\0")  # end marks of old Windows tools


def decode(text: bytes) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def numbers(words: Sequence[bytes]) -> Floats:
    """Exporters that follow the locale write decimal commas, and then write no decimal points."""
    try:
        return np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        has_points = any(b"." in word for word in words)
    values = np.empty(len(words))
    for index, word in enumerate(words):
        try:
            values[index] = float(word if has_points else word.replace(b",", b"."))
        except ValueError:
            if re.search(rb"(?i)nan|#in[df]", word):  # as Microsoft's C library prints them
                raise ValueError("a vertex is NaN or infinite") from None
            raise ValueError(f"it has {decode(word[:40])!r} where a number should be") from None
    return values
