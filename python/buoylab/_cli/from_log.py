"""The parts of a scenario file that a log gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import checks
from .._geometry import engines
from .._studies.logs import clock
from .._studies.logs.recorded import settings_of
from ..waves._water import DENSITY

if TYPE_CHECKING:
    import xarray as xr

_MASS_PROPERTIES = ("mass", "center_of_mass", "inertia", "inertia_rotation")


def said_by(log: xr.Dataset) -> dict[str, Any]:
    """The tables of a scenario, from the logger's header and the log's own rows."""
    settings, engine = settings_of(log), log.attrs.get("engine")
    times = log.time.values
    rate = settings.get("tick_rate") or clock.frame_rate(times)
    said: dict[str, Any] = {
        "duration": float(np.ceil(round(10 * times[-1], 6)) / 10),
        "loop": {"fps": int(rate) if rate % 1 == 0 else rate},
    }
    if "physics" in settings:
        said["loop"]["physics"] = settings["physics"]
    body = {name: settings[name] for name in _MASS_PROPERTIES if name in settings}
    if not any(body.get("inertia_rotation", ())):
        body.pop("inertia_rotation", None)
    if body:
        said["body"] = body | {"engine": engine}
    said["water"] = {"density": DENSITY}  # No log gives it, so it is written down to be checked.
    if "gravity" in settings:
        said["water"]["gravity"] = float(engines.lengths_from(engine, settings["gravity"]))
    if damping := {
        n: settings[f"{n}_damping"] for n in ("linear", "angular") if f"{n}_damping" in settings
    }:
        said["damping"] = {"kind": "body_damping", **damping}
    if times[0] == 0:
        first = log.isel(time=0)
        said["start"] = {name: _listed(first[name].values) for name in ("position", "quaternion")}
        for name in ("velocity", "angular_velocity"):
            if first[name].values.round(4).any() and "comment" not in log[name].attrs:
                said[name] = _listed(first[name].values)
    return said


def as_godot_imports(mesh: str | dict[str, Any]) -> dict[str, Any]:
    """A mesh's table, turned as the logged node is: Godot's forward is −z, wherever the bow is."""
    table = {"up": "y", "forward": "-z"} | ({"path": mesh} if isinstance(mesh, str) else mesh)
    if (table["up"], table["forward"]) != ("y", "-z"):
        checks.warn(
            "the log is of a Godot node, whose up is y and whose forward is -z wherever the bow "
            "points. Leave out --up and --forward, unless the mesh is turned within that node"
        )
    return {"path": table.pop("path"), **table}


def stand_in_box(body: dict[str, Any]) -> dict[str, Any] | None:
    """The solid box that has the logged mass and inertia, if there is one."""
    if "inertia" not in body or "inertia_rotation" in body or body["mass"] <= 0:
        return None
    moments = np.diag(engines.inertia_from(body["engine"], np.diag(body["inertia"])))
    squares = 6 * (moments.sum() - 2 * moments) / body["mass"]
    if squares.min() <= 0:
        return None
    sides = (float(f"{side:.3g}") for side in np.sqrt(squares))
    return {"kind": "box", **dict(zip(("length", "width", "height"), sides, strict=True))}


def _listed(values: Any) -> list[float]:
    return list((values.round(7) + 0.0).tolist())
