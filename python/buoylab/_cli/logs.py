"""`buoylab identify` and `buoylab logger`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from .. import plot
from .._base import atomic, labels
from .._geometry import engines
from .._model.solvers import FrameLoop
from .._regression.check import log_in
from .._studies.identification import identify as identified
from .._studies.identification.result import Candidate, described
from .assumptions import add_assumptions
from .options import LogReading, LoopOptions, Source
from .pictures import picture
from .report import Report, ReportTable, Text, number
from .sources import open_case, say_if_slow

_SCRIPTS = {"godot": "buoylab_logger.gd", "unity": "BuoylabLogger.cs", "unreal": "BuoylabLogger.h"}
_TRIED = {
    "godot": "It has run in Godot 3 and 4.",
    "unity": "It is tested against a stand-in for Unity's API, and has never run in Unity.",
    "unreal": "It follows Unreal's public API reference, and has never been compiled or run.",
}
_SHOWN = 6  # candidates


def identify(boat: Source, path: Path | None, loop: LoopOptions, reading: LogReading) -> Report:
    case = open_case(boat, loop)
    file = case.file
    if path is None and "path" not in file._log:
        raise ValueError("name the log too, as in: buoylab identify boat.toml run.csv")
    log = log_in(file, **({} if path is None else {"path": path}), **reading.given())
    say_if_slow(file.scene)
    found = identified(log, file.scene, loop=file.loop, tolerance=file._log.get("tolerance"))

    name = path or file._log["path"]
    report = Report(f"buoylab identify {case.name} {name}", [Text("", str(found))])
    report.is_failure = found.loop is None
    report.data = {
        "source": case.name,
        "log": str(name),
        "summary": str(found),
        **{key: getattr(found, key) for key in ("fits", "decisive", "fps", "readback", "delay")},
        "loop": found.loop and _settings(found.loop),
        "corrections": {key: asdict(each) for key, each in found.corrections.items()},
        "equivalents": list(map(_record, found.equivalents)),
        "candidates": list(map(_record, found.candidates)),
        **{
            key: getattr(found, key) for key in ("sleeps", "residual", "noise", "tolerance", "span")
        },
    }
    if found.corrections:
        rows = [
            [key, number(each.given), number(each.value), _rounded(each.uncertainty), each.units]
            for key, each in found.corrections.items()
        ]
        columns = ("", "scene", "log", "±", "")
        report.parts.append(ReportTable("Corrections, in buoylab's axes", columns, rows))
    if found.loop is not None:
        lines = [f"{key} = {_literal(value)}" for key, value in _settings(found.loop).items()]
        report.parts.append(Text("For the scenario's [loop]", "\n".join(lines), is_aligned=True))
    rows = [[labels.length(each.residual), each._words] for each in _nearest(found.candidates)]
    report.parts.append(ReportTable("The nearest loops", ("residual", "loop"), rows))
    report.parts.append(picture("Residuals", lambda: plot.identification(found)))
    if case.is_mesh:
        add_assumptions(report, case)
    return report


def _nearest(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best, then others by residual. A loop that the log may show in two ways comes once."""
    best, *others = candidates
    kept = {best._words: best}
    for each in sorted(others, key=lambda each: each.residual):
        kept.setdefault(each._words, each)
    return list(kept.values())[:_SHOWN]


def _settings(loop: FrameLoop) -> dict[str, Any]:
    """The loop's settings that differ from their defaults, without the log's trace of frames."""
    usual = FrameLoop()._in_effect() | {"fps": None, "readback": None}
    settings = {name: each for name, each in loop._in_effect().items() if each != usual[name]}
    return {name: each for name, each in settings.items() if isinstance(each, str | int | float)}


def _record(candidate: Candidate) -> dict[str, Any]:
    loop = candidate.loop
    numbers = {"residual": candidate.residual, "wave_clock": candidate.wave_clock}
    return {"description": described(loop), "loop": _settings(loop), **numbers}


def _literal(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else number(value, 9)


def _rounded(uncertainty: Any) -> str:
    return number(uncertainty, 1) if np.any(uncertainty) else ""


def logger(engine: str | None, out: Path | None) -> Report:
    if engine is None:
        raise ValueError("say whose logger to write, with --engine godot, unity or unreal")
    engine = engines.required(engine)
    name = _SCRIPTS[engine]
    out = out / name if out is not None and out.is_dir() else out or Path(name)
    if os.path.lexists(atomic.target_of(out)):
        raise ValueError(f"{out} exists already; name another with --out")
    atomic.write(out, (resources.files(__package__) / "loggers" / name).read_text("utf-8"))
    words = f"Wrote {out}, whose first lines say how to use it. {_TRIED[engine]}"
    return Report("buoylab logger", [Text("", words)], {"wrote": [str(out)]})
