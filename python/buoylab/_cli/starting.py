"""`buoylab init` and `buoylab devices`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import tomlkit

from .. import _core
from .._base import atomic, own_files
from .._base import devices as _devices
from .._files.scenario.file import FORMAT
from .._files.scenario.schema import schema_text
from .._studies.logs import read_log
from .from_log import as_godot_imports, said_by, stand_in_box
from .options import LogOptions, LoopOptions, Source
from .report import Report, ReportTable, Text, number
from .sources import PLAUSIBLE_DRAGS, USUAL_DRAG, check_mesh, completed, lay_over
from .studies import check_loop, log_options

_SCHEMA = "scenario.schema.json"
_USUAL_LOOP = {"fps": 60, "readback": "none"}
_ENGINE_DAMPING = "the engine's default: give your body's"
_LOGGED_DAMPING = "as the engine logged it"
_LOGGED_BODY = 'as logged, but the shape is a stand-in: give mesh = "boat.glb"'
_GUESSED_DENSITY = "a guess: give your game's, which is often 1000"
_USUAL_BOX = {"kind": "box", "length": 4, "width": 2, "height": 1}
_GUESSES = {
    "body": 'a stand-in: give mesh = "boat.glb" and your boat\'s mass',
    "water": "a guess: give your game's waves",
    "buoyancy": 'or kind = "pontoons", with centers and radius, or with a count to fit',
    "drag": "a guess: give your game's, and then take drag out of `over` below",
    "loop": 'readback is "none", or "height", "buoyancy", "force" or "texture" with a delay',
    "require": "also, say: heave_error = { max = 0.05 }, and fps = [30, 60] in over",
}


def devices() -> Report:
    found = _devices.devices()
    lanes = _core.instruction_sets()
    rows = [("cpu", f"built in, with {', '.join(lanes)}", "cpu", "true")]
    rows += [(each.name, each.platform, each.kind, number(each.has_float64)) for each in found]
    remark = '"opencl" means the first after "cpu".'
    if not found:
        remark = f"There is no OpenCL device. {_devices._discover()[1]}."
    names = ("name", "platform", "kind", "has_float64")
    return Report(
        "buoylab devices",
        [ReportTable("", ("backend", "platform", "kind", "float64"), rows), Text("", remark)],
        {
            "instruction_sets": lanes,
            "devices": [{name: getattr(each, name) for name in names} for each in found],
        },
    )


def init(boat: Source, loop: LoopOptions, logged: LogOptions, out: Path | None) -> Report:
    if boat.source is not None and boat.source.suffix.lower() == ".toml":
        if out is not None:
            raise ValueError(
                "init takes a mesh, or the name of the file to write, but not two files"
            )
        out, boat.source = boat.source, None
    out = out or Path("boat.toml" if boat.source is None else f"{boat.source.stem}.toml")
    if out.suffix.lower() != ".toml":
        raise ValueError(f"a scenario file's name ends in .toml, and {out} does not")
    if os.path.lexists(atomic.target_of(out)):
        raise ValueError(f"{out} exists already; name another with --out")
    given: dict[str, Any] = {}
    lay_over(given, Source(settings=boat.settings), loop)
    require: dict[str, Any] = {"stable": True}
    if "drag" not in given:  # A pass must not rest on the guess that is written for it.
        require["over"] = {"drag": {"rate": list(PLAUSIBLE_DRAGS)}}
    usual = {"loop": _USUAL_LOOP, "require": require}
    said = said_by(read_log(**reading)) if (reading := log_options(logged)) else {}
    damping, body = said.pop("damping", None), said.setdefault("body", {})
    if boat.source is None:
        said["body"] = {"shape": stand_in_box(body) or _USUAL_BOX, "mass": 1200, **body}
    else:
        said["body"] = {"mesh": boat.source.as_posix(), **body}
    lay_over(said, boat, loop)
    if boat.source is not None:
        if body.get("engine") == "godot":
            said["body"]["mesh"] = as_godot_imports(said["body"]["mesh"])
        check_mesh(boat.source, said)
    guessed = {"water", "loop"} - given.keys()  # A log gives only a part of these.
    if damping is not None:
        guessed |= {"drag"} - given.keys()
        drags = said.get("drag", {"kind": "linear", "rate": USUAL_DRAG})
        said["drag"] = [*(drags if isinstance(drags, list) else [drags]), damping]
    case = completed(str(boat.source or out), said, **usual)
    check_loop(case.file.loop)

    document = {"format": FORMAT, **case.file._document}
    if boat.source is not None:
        mesh, path = document["body"]["mesh"], _seen_from(out.parent, boat.source)
        document["body"] = document["body"] | {
            "mesh": path if isinstance(mesh, str) else mesh | {"path": path}
        }
    if logged.log is not None:
        options = {name: "none" if each is None else each for name, each in reading.items()}
        document["log"] = options | {"path": _seen_from(out.parent, logged.log)}
    schema = own_files.free_name(out.with_name(_SCHEMA), own_files.SCHEMA)
    guessed |= {name for name in document if name not in (*case.said, "log")}
    comments = {name: _GUESSES[name] for name in guessed & _GUESSES.keys()}
    if boat.source is None:
        comments["body"] = _LOGGED_BODY if "inertia" in body else _GUESSES["body"]
    if logged.log is not None and "density" not in given.get("water", ()):
        comments["water.density"] = _GUESSED_DENSITY
    content = _as_toml(document, comments, _LOGGED_DAMPING if damping else _ENGINE_DAMPING)
    atomic.write(schema, schema_text())
    atomic.write(out, f"#:schema ./{schema.name}\n{content}")
    written = [str(out), str(schema)]
    words = f"Wrote {written[0]}, and {written[1]} for your editor. Replace its guesses, then run:"
    command = f"buoylab {'check' if logged.log is None else 'identify'} {out}"
    return Report("buoylab init", [Text("", f"{words}\n{command}")], {"wrote": written})


def _seen_from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), atomic.target_of(folder))).as_posix()
    except ValueError:  # on another drive
        return file.resolve().as_posix()


def _as_toml(document: dict[str, Any], comments: dict[str, str], of_damping: str) -> str:
    """A section for each part, with a comment on those that are guesses."""
    written = tomlkit.document()
    for name, value in document.items():
        comment = comments.get(name)
        if isinstance(value, dict):
            value = _section(value, comment)
            for key in value:
                if remark := comments.get(f"{name}.{key}"):
                    value[key].comment(remark)
        elif name == "drag":  # The engine's own damping follows the first.
            drags, value = value, tomlkit.aot()
            for place, drag in enumerate(drags):
                value.append(_section(drag, of_damping if place else comment))
        written[name] = value
    return tomlkit.dumps(written)


def _section(table: dict[str, Any], comment: str | None) -> Any:
    section = tomlkit.table()
    section.update(_inline(table))
    return section.comment(comment) if comment else section


def _inline(value: Any) -> Any:
    """The value, with each table in it on one line."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({name: _inline(each) for name, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value
