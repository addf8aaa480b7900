"""glTF 2 and GLB. trimesh decodes the meshes; what it would pass over in silence is refused."""

from __future__ import annotations

import base64
import io
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..._checks import Floats
from ..repair.topology import Indices
from .model import (
    MOST_BYTES,
    Model,
    Part,
    check_nodes,
    check_triangles,
    checked_faces,
    decode,
    plain_text,
)

Json = dict[str, Any]

_TRIANGLES, _FAN = 4, 6  # modes; points and lines come before, strips between
_COMPONENT_BYTES = {5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4}  # by componentType
_LARGEST_INTEGER = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}


def read(data: bytes, folder: Path) -> Model:
    text, embedded = _split_glb(data) if data.startswith(b"glTF") else (data, b"")
    try:
        tree = json.loads(decode(plain_text(text)), parse_float=_number)
    except json.JSONDecodeError as error:
        raise ValueError(f"its JSON is truncated or damaged ({error})") from None
    if not str(tree["asset"]["version"]).startswith("2"):
        raise ValueError(f"it is glTF {tree['asset']['version']}; export it as glTF 2")
    placed = _placed_meshes(tree)
    meshes = _decode(tree, sorted({mesh for _, mesh, _ in placed}), embedded, folder)
    parts = [
        Part(names, vertices, faces, matrix)
        for names, mesh, matrix in placed
        for vertices, faces in meshes[mesh]
    ]
    return Model(parts, up="y")


def _number(word: str) -> float:
    """The specification lets an integer be written as 1.0."""
    number = float(word)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _split_glb(data: bytes) -> tuple[bytes, bytes]:
    if len(data) < 20 or len(data) < int.from_bytes(data[8:12], "little"):
        raise ValueError("it is truncated: it holds less than its header promises")
    version, _, text_size = struct.unpack_from("<III", data, 4)
    if version != 2:
        raise ValueError(f"it is glTF {version}; export it as glTF 2")
    return data[20 : 20 + text_size], data[28 + text_size :]


def _entry(tree: Json, table: str, index: Any) -> Any:
    if not (_is_size(index) and index < len(tree.get(table, []))):
        raise ValueError(f"it refers to {table}[{index!r}], which it does not have; it is damaged")
    return tree[table][index]


def _is_size(value: Any) -> bool:
    return type(value) is int and value >= 0


def _placed_meshes(tree: Json) -> list[tuple[tuple[str, ...], int, Floats]]:
    """The names, mesh and transform of each node with a mesh, in the scene that is shown."""
    nodes = tree.get("nodes") or [{"mesh": i} for i in range(len(tree.get("meshes", [])))]
    children = {child for node in nodes for child in node.get("children", [])}
    roots = [index for index in range(len(nodes)) if index not in children]
    if tree.get("scenes"):
        roots = _entry(tree, "scenes", tree.get("scene", 0)).get("nodes", [])
    waiting: list[tuple[int, tuple[str, ...], Floats]] = [(root, (), np.eye(4)) for root in roots]
    placed = []
    for index, names, matrix in waiting:
        check_nodes(len(waiting), len(names))
        node = _entry({"nodes": nodes}, "nodes", index)
        if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
            raise ValueError("it uses EXT_mesh_gpu_instancing; export the instances as nodes")
        mesh_name = _entry(tree, "meshes", node["mesh"]).get("name") if "mesh" in node else None
        names = (*names, str(node.get("name") or mesh_name or f"node {index}"))
        matrix = matrix @ _parent_from_node(node)
        if "mesh" in node:
            # By the specification, a skinned mesh ignores the transform of its node.
            placed.append((names, node["mesh"], np.eye(4) if "skin" in node else matrix))
        waiting += [(child, names, matrix) for child in node.get("children", [])]
    return placed


def _parent_from_node(node: Json) -> Floats:
    from scipy.spatial.transform import Rotation

    if "matrix" in node:
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    for name in ("scale", "translation"):
        if name in node and np.shape(node[name]) != (3,):
            raise ValueError(f"the {name} of a node is not three numbers; it is damaged")
    matrix = np.eye(4)
    rotation = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix()
    matrix[:3, :3] = rotation * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _decode(
    tree: Json, wanted: list[int], embedded: bytes, folder: Path
) -> dict[int, list[tuple[Floats, Indices]]]:
    """The vertices and faces of each mesh's primitives. trimesh is shown nothing else."""
    from trimesh.exchange.gltf import load_gltf

    bare: Json = {"accessors": [], "bufferViews": [], "meshes": []}
    views: dict[int, int] = {}

    def keep(index: int, kind: str) -> int:
        accessor = _entry(tree, "accessors", index)
        check_triangles(accessor["count"] // 3)
        if "sparse" in accessor or "bufferView" not in accessor:
            raise ValueError("it stores positions or indices sparsely; export them in full")
        view = _entry(tree, "bufferViews", accessor["bufferView"])
        if any("meshopt" in extension for extension in view.get("extensions", {})):
            raise ValueError("it is compressed with meshopt; export it without compression")
        _entry(tree, "buffers", view["buffer"])
        _check_extent(accessor, view, kind)
        if views.setdefault(accessor["bufferView"], len(views)) == len(bare["bufferViews"]):
            bare["bufferViews"].append(view)
        bare["accessors"].append({**accessor, "bufferView": views[accessor["bufferView"]]})
        return len(bare["accessors"]) - 1

    owners: list[tuple[int, Json]] = []
    for mesh in wanted:
        for primitive in _surface_primitives(tree["meshes"][mesh]):
            position = keep(primitive["attributes"]["POSITION"], "VEC3")
            kept = {"attributes": {"POSITION": position}, "mode": primitive.get("mode", _TRIANGLES)}
            if "indices" in primitive:
                kept["indices"] = keep(primitive["indices"], "SCALAR")
            bare["meshes"].append({"name": str(len(owners)), "primitives": [kept]})
            owners.append((mesh, bare["accessors"][position]))

    used = {view["buffer"] for view in bare["bufferViews"]}
    buffers: Any = {
        str(index): _buffer(buffer, embedded, folder) if index in used else b""
        for index, buffer in enumerate(tree.get("buffers", []))
    }
    bare["buffers"] = [{"uri": name} for name in buffers]
    decoded = load_gltf(io.BytesIO(json.dumps(bare).encode()), buffers, skip_materials=True)
    meshes: dict[int, list[tuple[Floats, Indices]]] = {mesh: [] for mesh in wanted}
    for index, (mesh, accessor) in enumerate(owners):
        geometry = decoded["geometry"][str(index)]
        vertices = np.array(geometry["vertices"], np.float64)
        if accessor.get("normalized"):  # KHR_mesh_quantization
            vertices = np.maximum(vertices / _LARGEST_INTEGER[accessor["componentType"]], -1)
        meshes[mesh].append((vertices, checked_faces(vertices, np.asarray(geometry["faces"]))))
    return meshes


def _check_extent(accessor: Json, view: Json, kind: str) -> None:
    """trimesh counts a negative offset from the end, and lets a short stride overlap the rows."""
    if accessor["type"] != kind:
        raise ValueError(f"an accessor holds {accessor['type']!r} where {kind} should be")
    row = _COMPONENT_BYTES[accessor["componentType"]] * (3 if kind == "VEC3" else 1)
    count, start = accessor["count"], accessor.get("byteOffset", 0)
    stride, length = view.get("byteStride", row), view["byteLength"]
    sizes = count, start, stride, length, view.get("byteOffset", 0)
    if not all(map(_is_size, sizes)) or stride < row or start + (count - 1) * stride + row > length:
        raise ValueError("an accessor does not fit its bufferView; it is damaged")


def _surface_primitives(mesh: Json) -> list[Json]:
    primitives = [each for each in mesh["primitives"] if each.get("mode", _TRIANGLES) >= _TRIANGLES]
    for primitive in primitives:
        if "KHR_draco_mesh_compression" in primitive.get("extensions", {}):
            raise ValueError("it is compressed with Draco; export it without compression")
        if primitive.get("mode") == _FAN:
            raise ValueError("it stores triangle fans; export it as triangles")
    return primitives


def _buffer(buffer: Json, embedded: bytes, folder: Path) -> bytes:
    uri = buffer.get("uri")
    if uri is None:
        data = embedded
    elif uri.startswith("data:"):
        data = base64.b64decode(uri.partition(",")[2])
    else:
        beside = [folder / name for name in (unquote(uri), uri, uri.replace("\\", "/"))]
        path = next((path for path in beside if path.is_file()), None)
        if path is None:
            raise ValueError(f"its geometry is in {uri!r}, which is not in {folder}")
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"its buffer {uri!r} is over the limit of {MOST_BYTES / 2**30:g} GiB")
        data = path.read_bytes()
    if len(data) < buffer["byteLength"]:
        raise ValueError(
            f"a buffer is truncated: it has {len(data):,} of {buffer['byteLength']:,} bytes"
        )
    return data
