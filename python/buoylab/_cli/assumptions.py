"""Every value that a result rests on and that the user did not give."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._base import labels
from .._base.value import Value
from .._geometry.mesh import Mesh
from .._geometry.mesh.files import declares_axes
from .._model.scenario import Scenario
from .._solve.problem import FloatingBody
from .placing import sides
from .report import Either, Report, ReportTable, number
from .sources import Case

_SAID_AS = {"shape": "mesh", "centers": "count", "radius": "count"}
_NEUTRAL = ("buoyancy", "start", "velocity", "angular_velocity", "loop")
_MEANINGS = {
    "drag": "none, so nothing damps the body; give your game's with --drag or [drag]",
    "start": "at rest on the water",
}


def add_assumptions(
    report: Report, case: Case, parts: tuple[str, ...] | None = None, *, is_brief: bool = False
) -> None:
    """Of `parts` of the scenario, or of all. Drag comes first: the verdict turns on it.

    With `is_brief`, a terminal leaves out the defaults that change nothing unless they are set.
    """
    scene, said = case.file.scene, case.said
    values = {"drag": (), **scene._arguments, "loop": case.file.loop}
    assumed: dict[str, Any] = {}
    rows = []
    for name, value in values.items():
        if parts is not None and name not in parts:
            continue
        if name == "body":
            found = _of_body(case)
            rows += [(f"body.{key}", words) for key, (_, words) in found.items()]
            assumed[name] = {key: each for key, (each, _) in found.items()}
        elif name not in said or isinstance(said[name], dict | list):
            assumed[name] = _unsaid(value, said.get(name))
            words = _in_words(assumed[name])
            if name not in said and not words:
                words = _MEANINGS.get(name, "")
            elif name not in said and name == "drag":
                words = f"a guess, and the verdict turns on it, so give --drag. {words}"
            rows += [(name, f"{words}{_units(name, value)}")] if words else []
    if parts is None:
        rows += floating_notes(scene).items()
    kept = {name: each for name, each in assumed.items() if name not in said or each}
    report.data["assumed"] = kept
    table = ReportTable("Assumed, in SI units with z up", (), rows)
    main = table._replace(rows=[row for row in rows if not (is_brief and row[0] in _NEUTRAL)])
    report.parts.append(Either([table], [main]))


def floating_notes(scene: Scenario) -> dict[str, str]:
    """What was done to the body's shape so as to float it."""
    body, law, *_ = FloatingBody.of(scene)
    notes = {}
    if body.shape != scene.body.shape:
        air = body.shape.volume - scene.body.shape.volume
        notes["hollows"] = f"Its hollows of {air:.3g} m³ are dry; --flooded fills them with water"
    if (edge := getattr(law, "max_edge", None)) != getattr(scene.buoyancy, "max_edge", None):
        notes["edges"] = f"Edges are split to {edge:.3g} m, to follow the waves"
    return notes


def _of_body(case: Case) -> dict[str, tuple[Any, str]]:
    body, said = case.file.scene.body, case.said["body"]
    found: dict[str, tuple[Any, str]] = {}
    if isinstance(body.shape, Mesh) and "mesh" in said:
        size = np.ptp(body.shape.bounds, axis=0)
        words = f"{sides(size)} m (length, width, height)"
        given = said["mesh"] if isinstance(said["mesh"], dict) else {"path": said["mesh"]}
        is_declared = declares_axes(Path(given.get("path", "")))
        if "path" not in given:  # vertices and faces are in our own units and axes
            given = dict.fromkeys(("units", "up", "forward"))
        if not {"units", "length", "engine"} & set(given):
            words += "; in the units of its file" if is_declared else "; taken to be in m"
        if not {"up", "engine"} & set(given):
            words += "; with the up axis of its file" if is_declared else "; with z taken as up"
        if not {"forward", "engine"} & set(given) and "x" not in str(given.get("up")).lower():
            words += "; with the bow taken to be along x"
        words += "".join(f"; {step}" for step in body.shape.repairs.steps)
        found["mesh"] = {"size": size, "repairs": body.shape.repairs.steps}, words
    if "center_of_mass" not in said:
        center = body.center_of_mass
        found["center_of_mass"] = center, f"{number(center.round(6))} m, the centroid"
    if "inertia" not in said:
        found["inertia"] = (
            body.inertia,
            f"{number(np.diag(body.inertia))} kg·m², as a uniform solid",
        )
    return found


def _unsaid(value: Any, said: Any) -> Any:
    if isinstance(value, tuple) and all(isinstance(each, Value) for each in value):
        tables = said if isinstance(said, list) else [said] * len(value)
        return [part for pair in zip(value, tables, strict=True) if (part := _unsaid(*pair))]
    if not isinstance(value, Value):
        return value if said is None else None
    if isinstance(said, list):  # a sum of waters, whose terms may be sums
        terms = getattr(value, "waters", (value,))
        return _unsaid(terms, said) if len(terms) == len(said) else None
    table = said if isinstance(said, dict) else {}
    keys = {key.removesuffix("_deg") for key in table}
    if keys & {"roll", "pitch", "yaw", "rotation"}:
        keys.add("quaternion")
    if "path" in keys:  # These come from the file that it names.
        keys |= {"source", "name", "language", "includes"}
    found: dict[str, Any] = {} if said else {"kind": type(value).__name__}
    for name, each in value._arguments.items():
        if isinstance(table.get(name), dict) and isinstance(each, Value):
            if inner := _unsaid(each, table[name]):
                found[name] = inner
        elif name not in keys and _SAID_AS.get(name) not in keys and _is_setting(each):
            found[name] = _unsaid(each, None)
    return found


def _is_setting(value: Any) -> bool:
    """Large arrays come from a file that the user named."""
    return value is not None and not (isinstance(value, np.ndarray) and value.size > 64)


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_in_words, value))
    if not isinstance(value, Mapping):
        return "" if value is None else number(value)
    words = [
        f"{name} = ({_in_words(each)})"
        if isinstance(each, Mapping)
        else f"{name} = {_in_words(each) or 'none'}{_units(name, each)}"
        for name, each in value.items()
        if name != "kind"
    ]
    return ": ".join(filter(None, [value.get("kind"), ", ".join(words)]))


def _units(name: str, value: Any) -> str:
    units = labels.setting_units(name)
    if units == "1" or name == "fps" or not isinstance(value, float | int | np.ndarray):
        return ""
    return "/s" if units == "1/s" else f" {units}"
