"""A solid bounded by triangles."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._base import checks
from ..._base.checks import Floats, Integers
from .. import engines
from ..shapes import Shape
from ..surface import Surface, solid_moments
from . import files, placement
from .formats.model import MAX_TRIANGLES
from .parts import assemble, choose, patterns, with_warps
from .repair.pipeline import repair
from .repair.solids import Shell, UnitFrame, convex_shell
from .report import Repairs
from .sealing import filled, find_pools
from .simplifying import simplify

_MAX_SILENT_DOUBT = 0.01  # of the volume
_MAX_SILENT_MISFIT = 0.05  # of the volume


class Mesh(Shape, stored_as="Mesh", in_toml=("load", "convex_hull", "sealed", "simplified")):
    """The solid that some triangles keep water out of.

    The triangles are welded, turned outward, closed and united as needed, and `repairs` says what
    that took. Those of a clean solid are kept as they are.

    Crossings and hidden faces are looked for at up to 4,096 points of each shell, so those on less
    than about 0.1% of the surface may remain.

    Args:
        vertices: n×3 (m).
        faces: m×3 indices into `vertices`, from 0.
        engine: "unreal", "unity" or "godot", if the vertices are in its units and axes.

    Attributes:
        vertices: of the repaired surface.
        faces: closed, counter-clockwise from outside, and not overlapping.
        repairs: what was done, and how much volume is in doubt. Print it.
    """

    vertices: Floats
    faces: Integers
    repairs: Repairs

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, *, engine: str | None = None) -> None:
        points = engines.points_from(engine, checks.array("vertices", vertices, (None, 3)))
        corners = engines.faces_between(engine, checks.array("faces", faces, (None, 3)))
        if not 0 < len(corners) <= MAX_TRIANGLES:
            raise ValueError(f"faces must be 1 to {MAX_TRIANGLES:,} rows, not {len(corners):,}")
        wrong = (corners < 0) | (corners >= len(points)) | (corners != np.round(corners))
        if wrong.any():
            raise ValueError(
                f"faces must be whole numbers that count the {len(points):,} vertices from 0, "
                f"but hold {corners[wrong][0]:.10g}"
            )
        self._define_solid(*repair(points, corners.astype(np.int64)))
        self._warn_of_doubt("the mesh")

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        units: str | None = None,
        up: str | None = None,
        forward: str | None = None,
        scale: float = 1,
        parts: str | Iterable[str] | None = None,
        length: float | None = None,
        engine: str | None = None,
    ) -> Mesh:
        """Read and repair an STL, OBJ, PLY, glTF, GLB, COLLADA or FBX file, gzipped or not.

        The file's origin stays the origin.

        `up` and `forward` rotate and never mirror. A left-handed `engine` mirrors, and may be given
        with `units`; it draws a warning if it overrules what the file declares.

        The mesh is read in the pose that the file's nodes hold, mirrored and repeated ones
        included. A skinned mesh goes where its joints put it, whatever the transform of its own
        node. The extension may be in any case. Text may be UTF-8, UTF-16 or Latin-1 with any line
        ends, and STL, OBJ, PLY and COLLADA may have decimal commas. By format:

        - STL: the solids of a text file are its parts.
        - OBJ: objects and groups are its parts. NURBS and `call` are refused.
        - PLY: it has no parts. Strips are refused.
        - glTF: skins, default morph weights, sparse accessors, strips, quantization,
          EXT_mesh_gpu_instancing and Draco are applied. Meshopt and fans are refused.
        - COLLADA: skins, morphs, accessors' offsets and strides, `lookat`, `skew`, strips, fans and
          polygons with holes are applied. B-reps and geometry in other files are refused. An inner
          <asset> sets the unit and up axis of the numbers inside its element, so a node's covers
          its transforms but not a geometry from a library.
        - FBX: skins and default blend shape weights are applied. NURBS are refused.

        `repairs` names what else was passed over: loose edges and points, glTF's other scenes and
        unknown required extensions, a COLLADA skin whose joints are missing, and FBX's curves,
        subdivision, geometry caches and left-handed axes.

        Polygons may be concave. A flat one gains no points, even if its coordinates were rounded. A
        warped one gives the same surface from any first corner, reversed or mirrored: up to six
        corners as a fan around their mean, and otherwise as Delaunay triangles. A quad is cut along
        its shorter diagonal if it is nearly flat among warped ones, or one of over 50,000 warped
        quads in a part. The new triangles count toward the limit of 5 million.

        Hidden nodes and helpers are used only if the file has nothing else, or if `parts` names
        them or has a wildcard that fits no visible node. A node is hidden, with those below it, by
        glTF's KHR_node_visibility; by a <visibility> of 0 in COLLADA's <extra>; or in FBX by a
        Visibility of 0, a hidden display layer, or not being the first child of a LOD group. An FBX
        node whose Visibility Inheritance is off is not hidden by those above it. A helper's name
        begins with UCX_, UBX_, USP_, UCP_ or MCDCX_; or ends in colonly, convcolonly, collider,
        collision, navmesh, occonly or noimp; or ends in a level of detail, such as _LOD1, where the
        file has a finer one.

        Args:
            path: the file.
            units: "m", "dm", "cm", "mm", "in" or "ft", in place of what the file declares.
                STL, OBJ and PLY declare nothing and are read as meters.
            up: the file's axis that points up, such as "y" or "-z", in place of what it declares.
                STL, OBJ and PLY are read as z up.
            forward: the file's axis that points to the bow: "x", or "y" where x is up.
            scale: a factor on top of the units.
            parts: the names of the nodes to use, which may hold wildcards. By default all but
                hidden nodes, collision meshes and coarser levels of detail.
            length: scale the solid so that the longer of its extents along x and y is this (m).
                It takes the place of `units` and `scale`.
            engine: "unreal", "unity" or "godot", if the file's numbers are in its units, axes and
                handedness. It takes the place of `up` and `forward`, and of what the file declares.
        """
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"path must be the path of a mesh file, not a {type(path).__name__}")
        scale = checks.positive("scale", scale)
        meters_per_unit = None if units is None else placement.meters_per_unit(units)
        if length is not None:
            length = checks.positive("length", length)
            if units is not None or scale != 1:
                raise ValueError("length sets the size by itself; give it without units and scale")
        if engine is not None:
            if up is not None or forward is not None:
                raise ValueError("engine sets the axes, so give it without up and forward")
            own_units = engines.named(engine).units
            meters_per_unit = meters_per_unit or placement.METERS_PER_UNIT[own_units]
        up = None if up is None else placement.axis_name("up", up)
        forward = None if forward is None else placement.axis_name("forward", forward)
        wanted = patterns(parts)
        file = Path(path).expanduser()
        files.check_exists(file)

        mesh = cls.__new__(cls)
        try:
            model = files.read_model(file)
            chosen, left_out, notes = choose(model.parts, wanted)
            if engine is None:
                rotation = placement.ours_from_file(up or model.up, forward)
            else:
                rotation = engines.named(engine).engine_from_ours.T
                if files.declares_axes(file):
                    placement.warn_if_overruled(model, rotation, meters_per_unit, engine)
            (vertices, faces), repairs = repair(*assemble(chosen, rotation))
            repairs = with_warps(repairs, chosen, Surface(vertices, faces))
            scale *= meters_per_unit or model.meters_per_unit
            if length is not None:
                scale = length / float(np.ptp(vertices[:, :2], axis=0).max())
            placement.check_size(scale * float(np.ptp(vertices, axis=0).max()))
        except ValueError as error:
            raise ValueError(f"cannot load {file}: {error}") from error.__cause__
        steps = (*model.notes, *notes, *repairs.steps)
        repairs = replace(repairs, steps=steps, left_out=tuple(left_out))
        mesh._define_solid(Surface(vertices * scale, faces), repairs)
        mesh._warn_of_doubt(str(file))
        return mesh

    def to_engine(self, engine: str) -> dict[str, Any]:
        """`vertices` in the engine's units and axes, and `faces` in its order of corners.

        That has (b − a) × (c − a) outward, except for Godot, whose front faces are clockwise.
        `Mesh(**mesh.to_engine(engine), engine=engine)` is this mesh again.
        """
        return {
            "vertices": engines.points_to(engines.required(engine), self.vertices),
            "faces": engines.faces_between(engine, self.faces),
        }

    def convex_hull(self) -> Mesh:
        """The smallest convex solid around this one."""
        frame = UnitFrame.around(self.vertices)
        hull = convex_shell(frame.enter(self.vertices))
        return self._derived(frame.leave(hull), "took the convex hull")

    def sealed(self) -> Mesh:
        """This solid with its cockpits filled. A `Body` keeps them dry without this.

        Each hollow is filled level, up to the lowest point of its rim: where water would come in
        with the boat upright. Openings that drain, such as a moon pool, stay open.
        """
        return self._filled(range(len(self._pools)))

    @cached_property
    def _pools(self) -> list[Shell]:
        frame = UnitFrame.around(self.vertices)
        return find_pools(Shell(frame.enter(self.vertices), self.faces.astype(np.int64)))

    def _rims(self) -> list[Floats]:
        """For each hollow, the corners of the level lid that closes it (m)."""
        frame = UnitFrame.around(self.vertices)
        pools = [frame.leave(pool).vertices for pool in self._pools]
        return [each[each[:, 2] > each[:, 2].max() - 1e-7 * np.ptp(self.bounds)] for each in pools]

    def _filled(self, hollows: Iterable[int]) -> Mesh:
        if not (pools := [self._pools[index] for index in hollows]):
            return self
        frame = UnitFrame.around(self.vertices)
        solid = filled(Shell(frame.enter(self.vertices), self.faces.astype(np.int64)), pools)
        return self._derived(frame.leave(solid), "filled hollows to the lowest point of their rim")

    def simplified(self, faces: int) -> Mesh:
        """A solid of at most `faces` triangles, with the same volume and centroid.

        Masts and oars go first, and the hull grows to make up for them. It reports the share of the
        volume that moved, and warns above 5%.
        """
        most = checks.whole("faces", faces, 4)
        if len(self.faces) <= most:
            return self
        frame = UnitFrame.around(self.vertices)
        shell, misfit = simplify(
            Shell(frame.enter(self.vertices), self.faces.astype(np.int64)), most
        )
        step = (
            f"simplified {len(self.faces):,} faces to {len(shell.faces):,}, "
            f"which moved {misfit:.2%} of the volume"
        )
        if misfit > _MAX_SILENT_MISFIT:
            checks.warn(f"faces={most} is too few for this shape: it {step}")
        return self._derived(frame.leave(shell), step)

    @property
    def _surface(self) -> Surface:
        return Surface(self.vertices, self.faces)

    def __repr__(self) -> str:
        x, y, z = self.bounds[1] - self.bounds[0]
        return (
            f"<Mesh of {len(self.faces):,} faces, {x:.4g} × {y:.4g} × {z:.4g} m, "
            f"{self.volume:.6g} m³>"
        )

    def _repr_png_(self) -> bytes:
        from ...plot._portraits import shape_png

        return shape_png(self)

    def _define_solid(self, surface: Surface, repairs: Repairs) -> None:
        vertices = np.ascontiguousarray(surface.vertices, np.float64)
        faces = np.ascontiguousarray(surface.faces, np.int32)
        moments = solid_moments(Surface(vertices, faces))
        self._define(
            {"vertices": vertices, "faces": faces},
            volume=moments.volume,
            centroid=moments.centroid,
            bounds=np.array([vertices.min(axis=0), vertices.max(axis=0)]),
            _inertia_per_mass=moments.inertia_per_mass,
            repairs=replace(repairs, volume_in_doubt=repairs.doubt * moments.volume),
        )

    def _derived(self, surface: Surface, step: str) -> Mesh:
        """A solid made from this one. It inherits the volume in doubt."""
        mesh = type(self).__new__(type(self))
        doubt = self.repairs.volume_in_doubt / solid_moments(surface).volume
        steps = (*self.repairs.steps, step)
        mesh._define_solid(surface, replace(self.repairs, steps=steps, doubt=doubt))
        return mesh

    def _warn_of_doubt(self, subject: str) -> None:
        if self.repairs.doubt > _MAX_SILENT_DOUBT:
            checks.warn(
                f"the volume of {subject}, {self.volume:.4g} m³, rests on guesses:\n{self.repairs}"
            )
