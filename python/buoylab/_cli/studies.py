"""`buoylab compare` and `buoylab sweep`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import buoylab as bl

from .._base import labels
from .._files.scenario.building import Builder
from .._files.scenario.file import over_of
from .._files.scenario.limits import stepped
from .._files.scenario.text import literal
from .._regression.check import log_in
from .._regression.run import in_effect, settings
from .._solve.problem import FloatingBody
from .assumptions import add_assumptions
from .options import LogOptions, LoopOptions, Source
from .pictures import picture
from .report import Part, Picture, Report, ReportTable, Text, number
from .sources import open_case

if TYPE_CHECKING:
    import xarray as xr

DELAYS = range(7)
_RATES = range(15, 145)  # frames/s
FEWER_RATES = (15, 20, 25, 30, 40, 50, 60, 90, 120, 144)
_MANY_POINTS = 300  # a hull with more vertices is swept over the fewer rates
_USUAL_DELAY = 2  # frames
_MAX_ROWS = 60
_MAX_PANELS = 12
_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "status": ("status", str),
    "verdict": ("verdict", str),
    "growth_rate": ("growth (1/s)", "{:+.3f}".format),
    "heave_error": ("heave error (mm)", lambda meters: f"{1000 * meters:,.1f}"),
    "tilt_error": ("tilt error (°)", lambda angle: f"{np.degrees(angle):.2f}"),
    "jitter": ("jitter (m/s³)", "{:.1f}".format),
    "energy_error": ("energy error (J)", "{:+.3g}".format),
    "airborne_fraction": ("airborne", "{:.0%}".format),
}


def compare(boat: Source, options: LoopOptions, logged: LogOptions, out: Path | None) -> Report:
    case = open_case(boat, options)
    file, own = case.file, case.file.loop
    late = own if own.delay is not None else own._replace(delay=_USUAL_DELAY)
    modes = ("none", "height", "force", own.readback)
    solvers: dict[str, Any] = {mode: in_effect(late._replace(readback=mode)) for mode in modes}
    if given := log_options(logged):
        solvers["log"] = log_in(file, **given)
    result = bl.compare(file.scene, solvers, reference=file.reference)

    report = Report(f"buoylab compare {case.name}", data=records(result))
    report.parts += comparison_parts(result, late)
    _save(report, result, out)
    add_assumptions(report, case)
    return report


def comparison_parts(result: xr.Dataset, loop: bl.FrameLoop) -> list[Part]:
    heading = f"At {loop.fps:g} fps with a delay of {labels.brief(loop.delay)} frames, by readback"
    return [
        _table(heading, result),
        picture("Trajectories", partial(bl.plot.trajectories, result)),
        picture("Energy", partial(bl.plot.energy, result)),
    ]


def sweep(
    boat: Source,
    options: LoopOptions,
    axes: list[str] | None,
    metrics: list[str] | None,
    store: Path | None,
    out: Path | None,
) -> Report:
    case = open_case(boat, options, loop={"readback": "force"})
    file = case.file
    given = dict(map(_axis, axes or ()))
    if len(given) < len(axes or ()):
        raise ValueError("--over names an axis twice; list its values together, as in fps=30,60")
    over: dict[str, Any] = over_of(given, "over", Builder(Path()))
    if not over:
        over["fps"] = usual_rates(file.scene)
    if file.loop.readback != "none" and (not given or file.loop.delay is None):
        over.setdefault("delay", DELAYS if options.delay is None else [options.delay])
    study = bl.sweep(
        file.scene,
        file.loop,
        over,
        metrics=metrics or None,
        reference=file.reference,
        store=store,
        progress=sys.stderr.isatty(),
    )

    sizes = " × ".join(f"{size} {name}" for name, size in study.sizes.items())
    summary = f"{case.name} at {settings(file.loop)}, over {sizes}"
    if file.loop.delay is None or set(over) & {"fps", "delay", "readback"}:
        summary = f"{case.name} over {sizes}"
    if "stable" in study:
        summary += f": {int(study.stable.sum()):,} of {study.stable.size:,} runs are stable"
    report = Report(f"buoylab sweep {case.name}", [Text("", summary)], records(study))
    if len(report.data["runs"]) <= _MAX_ROWS:
        report.parts.append(_table("Runs", study, metrics))
    elif (
        "stable" in study
        and "fps" in study.dims
        and study.stable.size <= _MAX_ROWS * study.fps.size
    ):
        report.parts.append(stable_rates("Stable", study))
    else:
        report.parts.append(Text("", "There are too many runs to list; use --json or --out."))
    report.parts += _maps(study)
    swept = {name.removeprefix("loop."): True for name in over}
    _save(report, study, out)
    add_assumptions(report, case._replace(said=_with_swept(case.said, swept)))
    return report


def _with_swept(said: dict[str, Any], swept: dict[str, bool]) -> dict[str, Any]:
    """What is swept is not assumed."""
    said = {**said, "loop": {**said.get("loop", {}), **swept}}
    for part, _, rest in (path.partition(".") for path in swept):
        if not rest:
            said[part] = said[part] if part == "body" else True
        elif isinstance(said.get(part, {}), dict):
            said[part] = {**said.get(part, {}), rest.partition(".")[0]: True}
    return said


def usual_rates(scene: bl.Scenario) -> Any:
    body, law, *_ = FloatingBody.of(scene)
    return FEWER_RATES if law._point_count(body.shape) > _MANY_POINTS else _RATES


def stable_rates(heading: str, study: xr.Dataset) -> ReportTable:
    stable = study.stable.sortby("fps").transpose(..., "fps")
    rates, rows = stable.fps.values, []
    for place in np.ndindex(*stable.shape[:-1]):
        failing = rates[~stable.values[place]]
        passing = rates[rates > failing.max(initial=0)]
        span = f"from {passing[0]:g} fps" if len(passing) else f"not at {rates[-1]:g} fps"
        if len(passing) and len(failing) and passing[0] - failing[-1] > 1:
            span += f", and not at {failing[-1]:g}"  # the edge is somewhere between
        if len(failing) in (0, len(rates)):
            span = f"at no rate up to {rates[-1]:g} fps" if len(failing) else "at every rate tried"
        names = zip(stable.dims[:-1], place, strict=True)
        label = ", ".join(f"{dim} = {number(stable[dim].values[at])}" for dim, at in names)
        rows.append((f"with {label or 'this loop'}", span))
    return ReportTable(heading, (), rows)


def _axis(given: str) -> tuple[str, Any]:
    name, equals, values = (part.strip() for part in given.partition("="))
    ends = [literal(word) for word in values.split(":")]
    if not equals or not values or len(ends) > 3:
        raise ValueError(f"write --over as fps=15:144, fps=20:120:10 or fps=30,60, not {given!r}")
    if len(ends) > 1:
        return name, stepped(name, ends[0], ends[1], ends[2] if len(ends) > 2 else 1)
    listed = literal(values if values.startswith("[") else f"[{values}]")
    return name, listed if isinstance(listed, list) else [
        literal(w.strip()) for w in values.split(",")
    ]


def _maps(study: xr.Dataset) -> list[Picture]:
    study = study.squeeze([name for name, size in study.sizes.items() if size == 1])
    longest = sorted(
        study.sizes, key=lambda name: (name not in ("fps", "delay"), -study.sizes[name])
    )
    if (
        not longest
        or len(longest) > 4
        or np.prod([study.sizes[n] for n in longest[2:]]) > _MAX_PANELS
    ):
        return []
    if len(longest) == 1:
        has_rates = "growth_rate" in study
        return [picture("Growth rate", partial(bl.plot.growth, study))] if has_rates else []
    names = [name for name in ("growth_rate", "heave_error") if name in study]
    names = names or [str(name) for name in study if study[name].dtype.kind in "fb"]
    x, y = map(str, longest[:2])
    return [
        picture(
            labels.attributes(name)["long_name"].replace("growth", "Growth"),
            partial(bl.plot.stability, study, x, y, metric=name),
        )
        for name in names
    ]


def _table(heading: str, result: xr.Dataset, metrics: list[str] | None = None) -> ReportTable:
    table = bl.metrics.table(result)
    shown = {
        name: _COLUMNS.get(name) or (f"{name} ({_units(name)})".removesuffix(" (1)"), number)
        for name in metrics or _COLUMNS
    }
    keys = [str(name) for name in table.index.names]
    rows = [
        [*(number(row[key]) for key in keys), *(show(row[n]) for n, (_, show) in shown.items())]
        for row in table.reset_index().to_dict("records")
    ]
    titles = ["" if key == "solver" else key for key in keys]
    return ReportTable(heading, [*titles, *(title for title, _ in shown.values())], rows)


def _units(name: str) -> str:
    return labels.attributes(name).get("units", "1")


def records(result: xr.Dataset) -> dict[str, Any]:
    table = bl.metrics.table(result).reset_index()
    units = {name: _units(name) for name in map(str, table) if _units(name) != "1"}
    return {"runs": table.to_dict("records"), "units": units}


def _save(report: Report, result: xr.Dataset, out: Path | None) -> None:
    if out is not None:
        bl.save(result, out)
        report.parts.append(Text("", f"Wrote {out}"))


def check_loop(loop: bl.FrameLoop) -> None:
    """In the command line's words."""
    if loop.readback != "none" and loop.delay is None:
        raise ValueError(f"{loop.readback} readback needs a delay: give --delay, or one in [loop]")
    if loop.readback == "none" and loop.delay:
        raise ValueError(
            "a delay needs something to be late: give --readback, or readback in [loop], as "
            "height, buoyancy, force or texture"
        )


def log_options(logged: LogOptions) -> dict[str, Any]:
    if logged.log is not None:
        return {"path": logged.log, **logged.given()}
    if logged.given():
        raise ValueError("--engine, --body and --log-fps describe the --log; give that too")
    return {}
