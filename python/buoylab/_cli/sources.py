"""A scenario from a file or from a mesh, with the options laid over it."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import examples
from .._files.scenario.building import Builder
from .._files.scenario.file import ScenarioFile, from_document, read_document
from .._files.scenario.text import literal
from .._geometry.body import Body
from .._model.physics import PHYSICS, checked_physics
from .._model.scenario import Scenario
from .._studies.axes import parse_axes
from ..forces import Custom
from ..waves import Gerstner
from .options import LoopOptions, Source
from .placing import check_placing

USUAL_DRAG = 2.0  # 1/s
# 1/s: from a boat that bobs for a quarter of a minute to one that hardly overshoots.
PLAUSIBLE_DRAGS = (0.5, 0.7, 1, 1.4, 2, 3, 4, 5.5, 7.5, 10)

_HERE = Path()
_LOOP_OPTIONS = ("fps", "readback", "delay", "physics", "state_delay")
_MESH_OPTIONS = ("length", "units", "up", "forward", "sealed")


class Case(NamedTuple):
    name: str
    file: ScenarioFile
    said: dict[str, Any]  # the part of its document that the user gave
    is_mesh: bool
    is_changed: bool  # by options other than the backend


def usual_sea(body: Body) -> Gerstner:
    """The example sea, scaled so that a ship or a model moves too."""
    scale = np.ptp(body.shape.bounds, axis=0)[:2].max() / 5
    scale = min(scale, scale**0.6)  # seas do not grow as fast as ships
    sea = examples.sea()
    amplitude, wavelength = np.vectorize(_short)(np.array([sea.amplitude, sea.wavelength]) * scale)
    return Gerstner(amplitude, wavelength, sea.direction)


def _short(value: float) -> float:
    return float(f"{value:.3g}")


def say_if_slow(scene: Scenario) -> None:
    """For a command that searches, which prints nothing else until it is done."""
    if isinstance(scene.buoyancy, Custom):
        print(
            "note: a custom law is called from Python in every step, so this may take minutes. "
            "Probes or pontoons, if they can describe it, take seconds",
            file=sys.stderr,
        )


def open_case(boat: Source, loop: LoopOptions | None = None, /, **usual: Any) -> Case:
    """`usual` holds tables for a mesh, where the options give none."""
    if boat.source is None:
        raise ValueError(
            "name a scenario file or a mesh, as in: boat.toml, or boat.glb --mass 1200"
        )
    path = boat.source
    if path.suffix.lower() == ".toml":
        document = read_document(path)
        changed = lay_over(document, boat, loop)
        file = _pinned(from_document(document, path), changed)
        return Case(str(path), file, document, False, bool(changed - {"loop.backend"}))
    said: dict[str, Any] = {"body": {"mesh": path.as_posix()}}
    lay_over(said, boat, loop)
    check_mesh(path, said)
    return completed(str(path), said, **usual)


def check_mesh(path: Path, said: dict[str, Any]) -> None:
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if not {"mass", "density"} & set(said["body"]):
        raise ValueError(f"give the mass of {path} in kg, as in --mass 1200")


def _pinned(file: ScenarioFile, changed: set[str]) -> ScenarioFile:
    """Without the axes of `over` that an option sets, or the option would go unchecked."""
    fixed = tuple(f"{path}." for path in changed)

    def kept(over: Mapping[str, Any]) -> dict[str, Any]:
        axes = parse_axes(over) if over else []
        paths = {a.name: ".".join(["loop"] * a.is_of_loop + a.path) + "." for a in axes}
        return {name: over[name] for name in over if not paths[name].startswith(fixed)}

    requirements = tuple(replace(each, over=kept(each.over)) for each in file._requirements)
    return replace(file, _requirements=requirements)


def completed(name: str, said: dict[str, Any], **usual: Any) -> Case:
    """With a sea and a drag, where none is said. Paths are relative to the working folder."""
    body = Builder(_HERE).value((Body,), said["body"], "body")
    if mesh := said["body"].get("mesh"):
        table = mesh if isinstance(mesh, dict) else {"path": mesh}
        check_placing(body, Path(table.get("path", name)), table)
    sea = usual_sea(body)
    waves = {name: getattr(sea, name).tolist() for name in ("amplitude", "wavelength", "direction")}
    usual = {
        "water": {"kind": "gerstner", **waves},
        "buoyancy": {"kind": "hull"},
        "drag": {"kind": "linear", "rate": USUAL_DRAG},
        **usual,
    }
    document = {"body": said["body"], **usual, **said}
    for part, table in usual.items():
        given = said.get(part)
        if isinstance(given, dict) and "kind" not in given:
            document[part] = table | given
    _add_engine_defaults(document)
    return Case(name, from_document(document, Path(Path(name).name), body), said, True, True)


def _add_engine_defaults(document: dict[str, Any]) -> None:
    """Gives the scene the gravity and the damping of the loop's physics, unless it has its own."""
    if (name := _table(document, "loop").get("physics")) is None:
        return
    physics = PHYSICS[checked_physics(name)]
    water, drag = _table(document, "water"), document["drag"]
    if "gravity" not in water and "kind" in water and "engine" not in water:
        document["water"] = water | {"gravity": physics.gravity}
    if isinstance(drag, dict) and drag.get("kind") != "body_damping" and any(physics.damping):
        linear, angular = physics.damping
        document["drag"] = [drag, {"kind": "body_damping", "linear": linear, "angular": angular}]


def lay_over(document: dict[str, Any], boat: Source, loop: LoopOptions | None) -> set[str]:
    """Returns the dotted paths that the options set."""
    changes: dict[str, Any] = {"body.mass": boat.mass}
    body = _table(document, "body")
    if boat.mass is not None:
        body.pop("density", None)
    changes["body.flooded"] = boat.flooded or None
    if boat.center_of_mass is not None:
        if "engine" in body:
            raise ValueError("[body] is in an engine's units; use --set body.center_of_mass=[...]")
        changes["body.center_of_mass"] = list(boat.center_of_mass)
    for name in _MESH_OPTIONS:
        if (value := getattr(boat, name)) is not None and value is not False:
            if "mesh" not in body:
                raise ValueError(f"--{name} describes a mesh file, and this body has none")
            changes[f"body.mesh.{name}"] = value
    if loop is not None:
        changes |= {f"loop.{name}": getattr(loop, name) for name in _LOOP_OPTIONS}
        changes |= {"duration": loop.duration, "upright": loop.upright}
        if loop.readback == "none":
            for name in ("delay", "remedy", "request_every"):
                _table(document, "loop").pop(name, None)
        if loop.drag is not None:
            changes["drag"] = {"kind": "linear", "rate": loop.drag}
        if loop.pontoons is not None:
            changes["buoyancy"] = {"kind": "pontoons", "count": loop.pontoons}
        changes["loop.backend"] = loop.backend
    changes = {path: value for path, value in changes.items() if value is not None}
    changes |= dict(map(assignment, boat.settings or ()))
    for path, value in changes.items():
        _set(document, path, value)
    return set(changes)


def assignment(given: str) -> tuple[str, Any]:
    path, equals, value = given.partition("=")
    if not equals or not path.strip():
        raise ValueError(f"write KEY=VALUE, as in drag.rate=2, not {given!r}")
    return path.strip(), literal(value.strip())


def _table(document: dict[str, Any], name: str) -> dict[str, Any]:
    """One that is missing or is no table is left for the reader to name."""
    table = document.get(name)
    return table if isinstance(table, dict) else {}


def _set(document: dict[str, Any], path: str, value: Any) -> None:
    *steps, last = path.split(".")
    table: Any = document
    for step in steps:
        if isinstance(table, list) and step.isdecimal() and int(step) < len(table):
            table = table[int(step)]
        elif isinstance(table, dict):
            if step == "mesh" and isinstance(table.get(step), str):
                table[step] = {"path": table[step]}
            table = table.setdefault(step, {})
        else:
            table = None
    if isinstance(table, list) and last.isdecimal() and int(last) < len(table):
        table[int(last)] = value
    elif isinstance(table, dict):
        table[last] = value
    else:
        raise ValueError(f"cannot set {path}: it is in no table. In a list, give a place from 0")
