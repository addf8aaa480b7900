"""Water that the user's own shader defines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ... import _core
from ..._base import checks, images
from ..._base.checks import Floats
from ..._base.images import PathLike
from ..._shading.errors import Mistake, ShaderError
from ..._shading.uniforms import Uniforms
from .. import _folds
from .._sampled import Sampled
from .._water import DENSITY, GRAVITY, Machine, Query, fluid_arguments
from . import files, guesses, settings
from .entry import Ports, port
from .parameters import checked_parameters
from .space import space_of
from .translation import Setup, Translation, translate

_CAMERA = (0.0, 0.0, 10.0)  # m
_ENGINES = {"shaderlab": "unity", "godot": "godot"}
_PROBED_REACH = 10.0  # m
_NOTABLE_ROUNDING = 1e-3  # of the mean displacement; a sum of sines is rounded by about 1e-6


class Shader(Sampled, stored_as="waves.Shader", in_toml=("load",)):
    """Water from a shader in HLSL, Unity's ShaderLab, GLSL or Godot's language.

    An engine's vertex function is run on a flat plane, and the water is where it puts the
    vertices. Whatever does not reach their position is ignored. `Shader.load` reads a file.

    Whole shaders. Every object transform is the identity, and `level` lifts the whole plane. The
    mesh is white, its normal is the up axis, and its UV runs as on the engine's own plane. Without
    `mesh_size`, waves that follow the UV draw a warning and get 10 m (Unity), 2 m (Godot) or 1 m
    (three.js). The camera has the world's axes. A surface that neither rises nor changes with the
    time draws a warning.

    - Unity: it runs the function in `#pragma vertex` or `vertex:`, of the first CGPROGRAM or
      HLSLPROGRAM pass that is not for shadows, depth or back faces. It knows _Time, _SinTime,
      _CosTime and _TimeParameters, and the vertex structs, matrices, transforms and texture and
      instancing macros of the built-in and scriptable pipelines, as does HLSL with engine="unity".
      Defaults are the Properties apart from textures, a tiling of 1, and a global's initializer,
      which Unity itself may ignore. Keywords are the first of each multi_compile, and what a Toggle
      or KeywordEnum sets by its default or its parameter.
    - Godot: it knows world_vertex_coords, skip_vertex_transform, varyings and the matrices of
      versions 3 and 4. POSITION counts if it is set. TIME never rolls over.
    - GLSL: it knows the built-ins and position chunks of three.js, and old OpenGL's gl_Vertex and
      matrices. An attribute is known by a usual name, such as aPos, inNormal or a_texCoord, or by
      location = 0, and so is a transform with no value, such as model, view or uMVP. A uniform that
      is named as a time gets the time if the waves have no other clock and it is not in
      `parameters`. The members of a uniform block go by their own names.

    Functions and bodies. With no `entry`, a file's only function that no other calls will do too.
    Source with statements outside any function is a body, and a single expression needs no
    `return`. A float3 result is the moved position if it stays within 50 m of the position even a
    kilometer out. A function that gives an offset sees its float3 position at the height of
    `level`. With up="y", the shader's position is our (x, z, −y). `level` and `shortest_wave` are
    always in meters, and the shader does not see `gravity`.

    Parameters. A declared one has the declared shape: 8×4 numbers for `float4 waves[8]`, and a
    struct as its numbers in order. A matrix goes row by row in HLSL, and column by column in GLSL.
    An undeclared one is a float, even if whole; a last axis of 2 to 4 numbers is a vector, and
    other axes are arrays. A name that the shader neither declares nor uses is an error, and so is a
    uniform that reaches the position with no value. A sweep reaches one item of an array as
    "water.parameters.amplitude.0".

    Textures. An array is [row, column] or [row, column, channel]. An array of textures is a list of
    paths, or has its layers on a first axis. In a scenario file, a texture is a path or { file =
    "noise.npy" }. v = 0 is the image's bottom in Unity and GLSL, and its top in Godot, Unreal and
    plain HLSL. 8 and 16 bits become 0 to 1, and gray fills red, green and blue. A sampler's name
    counts as in sampler_point_clamp. The filter's weights are exact, where a GPU rounds them to 8
    bits. tex2D, tex2Dlod, Sample, SampleLevel, Load, Texture2DSample, texture, textureLod,
    texelFetch, textureSize and their kin are known. A saved result holds the textures and includes.

    The languages. They include typedef, uniform blocks, default arguments, a struct of functions as
    custom nodes use, macros with arguments and ##, and #pragma once. In float32, sines are good to
    5e-7. Normals and velocities are finite differences. These may surprise:

    - HLSL's (float3)(a, b, c) is float3(c, c, c), by the comma operator, and its float2 v =
      float4(…) takes the first two components.
    - fmod(-1.5, 1) is −0.5, mod(-1.5, 1.0) is 0.5, frac(-1.25) is 0.75, and round(2.5) is 2.
    - GLSL's mat2(a, b, c, d) has the columns (a, b) and (c, d). HLSL's * goes by component.
    - normalize of zero is NaN. So is pow(x, y) with x < 0, but a constant 2 gives x², and other
      whole constants are an error, since compilers differ on them.
    - A variable with no value is an error where it reaches the result, but 0 in plain GLSL, as in
      WebGL. A whole number divided by zero is an error.
    - In HLSL, a side of &&, || or ?: that changes a variable is an error, because its versions
      differ on whether that runs.

    Limits. A file may hold 100,000 characters. Includes may be 64 files, 16 deep, with 400,000
    tokens, and macros may make 200,000 tokens. With calls and short loops written out, there may be
    300,000 expressions, of which 50,000 operations are left. All arrays together may hold 16,384
    numbers, as may one parameter, and a texture 16,777,216 texels over all its layers. One
    evaluation may make 65,536 passes of loops.

    Args:
        source: a whole shader; or a function such as `float3 displacement(float2 p, float t)`
            with its helpers; or the bare body of a material editor's custom node. A float3 result
            is the displacement of the water that rests at the position, or its moved position.
            A float is its rise.
        parameters: the values of its uniforms and other inputs, by name, in its own units. A
            texture is an image's path, or an array with the image's top row first. A sweep varies
            a parameter by a path such as "water.parameters.amplitude".
        entry: the function to call; by default the vertex function, "displacement" or "height".
        position: the input that takes the position. By default it is the function's first, or
            "float2 p" in a body, where the type must be given too.
        time: the input that takes the time (s); by default the function's next, "t" in a body, or
            in a whole shader a uniform that is named as a time, such as `uTime`.
        output: an `out` parameter, or a body's named output such as "float3 Offset"; by default
            the returned value.
        engine: "unreal", "unity" or "godot", for its units, axes and handedness. ShaderLab and
            Godot's language imply theirs.
        units: of the position and the result, such as "cm"; by default "m" or the engine's.
        up: the vertical axis, in right-handed axes as in `Mesh.load`. By default it is "z", and
            in GLSL whichever of "y" and "z" the shader clearly lifts.
        shortest_wave: the length of its finest feature (m), as in `Function`.
        language: "hlsl", "shaderlab", "glsl" or "godot"; by default the source shows which.
        defines: keywords and macros, each "NAME" or "NAME=value".
        includes: the text of each file that it includes, by its path from the shader's folder.
        sampling: a texture's filter, "bilinear" or "nearest", and its wrap, "repeat", "clamp" or
            "mirror", as in {"Noise": "nearest clamp"}. By default its hints or its sampler's name
            say, and otherwise it is bilinear and repeats.
        mesh_size: the side of the square round the origin over which the mesh's UV runs from 0
            to 1 (m); by default that of the engine's own plane.
        camera: its x, y and height above the calm surface (m); by default (0, 0, 10).
        name: of the file, for errors.

    Raises:
        ShaderError: with the file and the line at fault, if the position cannot be worked out. A
            query or a run raises it if the shader fails there, or returns NaN or infinity.
    """

    source: str
    parameters: Mapping[str, Any]
    entry: str | None
    position: str | None
    time: str | None
    output: str | None
    engine: str | None
    units: str | None
    up: str | None
    shortest_wave: float | None
    language: str | None
    defines: tuple[str, ...] | None
    includes: Mapping[str, str] | None
    sampling: Mapping[str, str] | None
    mesh_size: float | None
    camera: tuple[float, ...] | None
    name: str | None
    _setup: Setup

    def __init__(
        self,
        source: str,
        *,
        parameters: Mapping[str, Any] | None = None,
        entry: str | None = None,
        position: str | None = None,
        time: str | None = None,
        output: str | None = None,
        engine: str | None = None,
        units: str | None = None,
        up: str | None = None,
        shortest_wave: float | None = None,
        level: float = 0,
        density: float = DENSITY,
        gravity: float = GRAVITY,
        language: str | None = None,
        defines: Sequence[str] | None = None,
        includes: Mapping[str, str] | None = None,
        sampling: Mapping[str, str] | None = None,
        mesh_size: float | None = None,
        camera: ArrayLike | None = None,
        name: str | None = None,
    ) -> None:
        if entry is not None:
            checks.instance("entry", entry, str, "a function's name")
        finest = None if shortest_wave is None else checks.positive("shortest_wave", shortest_wave)
        size = None if mesh_size is None else checks.positive("mesh_size", mesh_size)
        eye = None if camera is None else tuple(checks.array("camera", camera, (3,)).tolist())
        fluid = fluid_arguments(level, density, gravity)
        keywords, included = settings.checked_defines(defines), settings.checked_includes(includes)
        code = settings.source_of(source, name, language, keywords, included, engine, parameters)
        textures = settings.texture_names(code, parameters)
        values = checked_parameters(files.with_texels(parameters, textures))
        filters = settings.checked_sampling(sampling, textures & set(values))

        own_engine = engine or (_ENGINES.get(code.language) if up is None else None)
        is_from_below = code.language in ("shaderlab", "glsl") or engine == "unity"
        setup = Setup(
            code,
            Uniforms(values, tuple((filters or {}).items()), textures, is_from_below),
            Ports(
                entry,
                port("position", position, "float3 WorldPosition", code.is_glsl),
                port("time", time, "float Time", code.is_glsl),
                port("output", output, "float3 Offset", code.is_glsl),
            ),
            space_of(own_engine, units, up),
            is_file=name is not None,
            rest=fluid["level"],
            camera=eye or _CAMERA,
            mesh_size=size,
        )
        is_open = code.language == "glsl" and engine is None and up is None
        spaces = [space_of(None, units, each) for each in "yz"] if is_open else [setup.space]
        setup = guesses.settled(setup, tuple(spaces))
        _warn_of_guesses(setup, _translated(setup))
        self._define(
            {
                "source": source,
                "parameters": values,
                "entry": entry,
                "position": position,
                "time": time,
                "output": output,
                "engine": engine,
                "units": units,
                "up": up,
                "shortest_wave": finest,
                **fluid,
                "language": language,
                "defines": keywords,
                "includes": included,
                "sampling": filters,
                "mesh_size": size,
                "camera": eye,
                "name": name,
            },
            _setup=setup,
            up="xyz"[setup.space.up] if is_open else up,
        )

    @classmethod
    def load(cls, path: PathLike, *, defines: Sequence[str] = (), **options: Any) -> Shader:
        """Reads a shader's file as it is, with the files that it includes.

        The file's kind gives its language and, for an engine's own, its axes. Other keyword
        arguments are those of `Shader`.

        Unity's files are .shader, Godot's are .gdshader or in Godot 3 .shader, and GLSL's are
        .vert, .glsl, .vs or .vsh.

        Args:
            defines: keywords and macros, each "NAME" or "NAME=value".
        """
        found = files.arguments_from(images.checked_path(path))
        if "up" in options:
            found["engine"] = None
        if options.get("includes") and isinstance(options["includes"], Mapping):
            options["includes"] = {**(found["includes"] or {}), **options["includes"]}
        return cls(**{**found, "defines": defines, **options})

    def __repr__(self) -> str:
        """A file's text would crowd out the rest."""
        if self.name is None:
            return super().__repr__()
        hidden = ("source", "name", "includes", "language")
        shown = (
            f"{n}={v!r}" for n, v in self._arguments.items() if v is not None and n not in hidden
        )
        return f"Shader.load({', '.join([repr(self.name), *shown])})"

    def _shortest_wave(self) -> float | None:
        return self.shortest_wave

    def _native(self, machine: Machine | None = None) -> _core.Water:
        precision = self._precision(machine)
        if precision == "float32":
            self._warn_if_rounding_matters()
        return _native_of(self, precision)

    def _answer(self, query: Query) -> Floats:
        return self._ask_kernels(query, _native_of(self, query.precision))

    def _warn_if_rounding_matters(self) -> None:
        """A run would otherwise be judged against a reference that floats on another sea."""
        if gap := _rounding_gap(self):
            checks.warn(
                f"this shader's float32 and float64 surfaces are {gap:.2g} m apart near the "
                "origin, and the reference floats on the float64 one. A hash such as "
                "frac(sin(x) * 43758.5) does that; one of whole numbers does not"
            )

    def _moved(self, labels: Floats, t: float, machine: Machine | None) -> Floats:
        if machine is not None:
            query = Query("displacement", labels[0], labels[1], np.array([t]), 0, *machine)
            return self._answer(query).T
        rows = _translated(self._setup).assembled.program.run(_inputs(labels, t))
        is_infinite = ~np.isfinite(rows).all(axis=0)
        failures = np.flatnonzero(rows[3] if rows[3].any() else is_infinite)
        for at in failures[:1]:
            _fail(self._setup, "float64", int(rows[3, at]) or -1, labels[0, at], labels[1, at], t)
        return rows[:3]


def _inputs(labels: Floats, t: float) -> Floats:
    """The rows x, y and t that a translated surface takes."""
    return np.vstack([labels, np.full_like(labels[0], t)])


def _translated(setup: Setup, precision: str = "float64") -> Translation:
    with setup.source.translating():
        return translate(setup, precision)


def _warn_of_guesses(setup: Setup, found: Translation) -> None:
    name = setup.source.files[0].name or "this shader"
    if "uv" in found.reads and setup.mesh_size is None:
        checks.warn(
            f"the waves of {name} follow its mesh's UV, and that is taken to be the engine's own "
            "small plane; give the side of your mesh as mesh_size="
        )
    if found.is_vertex and not (found.moves[2] and "t" in found.reads):
        lacking = "change with the time" if found.moves[2] else "rise or fall"
        checks.warn(
            f"the surface of {name} does not {lacking}; does it need a keyword in defines=, a "
            "value in parameters, or its uniform in time=?"
        )


def _fail(setup: Setup, precision: str, fault: int, x: float, y: float, t: float) -> NoReturn:
    where = f"x = {x + 0:g} m, y = {y + 0:g} m, t = {t:g} s"
    mistake = Mistake(
        0,
        f"the shader returned NaN or infinity at {where}; look for a division by zero, normalize "
        "of a zero vector, or pow, sqrt or log of a negative number",
    )
    if fault > 0:
        mistake = _translated(setup, precision).assembled.mistake(fault, where)
    raise mistake.shown_in(setup.source.files)


@lru_cache(maxsize=8)
def _native_of(water: Shader, precision: str) -> _core.Water:
    setup = water._setup
    found = _translated(setup, precision)
    sways = any(found.moves[:2])
    return _core.Water(
        water.level,
        water.density,
        water.gravity,
        np.empty((0, 6)),
        None,
        water.shortest_wave or 0,
        shader=_core.ShaderSurface(
            found.assembled.program, sways, partial(_fail, setup, precision)
        ),
        fold_reach=_fold_reach(setup) if sways else 0,
    )


@lru_cache(maxsize=8)
def _fold_reach(setup: Setup) -> float:
    found = _translated(setup)
    return _folds.sampled_reach(lambda labels, t: found.at(_inputs(labels, t)))


@lru_cache(maxsize=8)
def _rounding_gap(water: Shader) -> float:
    """How far the two precisions' surfaces are apart (m), or 0 if that is only rounding."""
    labels = np.random.default_rng(0).uniform(-_PROBED_REACH, _PROBED_REACH, (2, 64))
    try:
        rounded, exact = (water._moved(labels, 1.0, m) for m in (Machine("cpu", "float32"), None))
    except ShaderError:  # The run itself need not come here.
        return 0
    gap = float(np.linalg.norm(rounded - exact, axis=0).mean())
    return gap if gap > _NOTABLE_ROUNDING * np.linalg.norm(exact, axis=0).mean() else 0
