"""`buoylab hydrostatics` and `buoylab pontoons`."""

from __future__ import annotations

from dataclasses import asdict, fields
from typing import Any

import numpy as np

import buoylab as bl

from .._geometry import engines
from .assumptions import add_assumptions
from .options import Source
from .pictures import picture
from .report import Report, ReportTable, number
from .sources import open_case

_USUAL_COUNT = 7
_CALM = {"water": {"kind": "calm"}, "buoyancy": {"kind": "hull"}}
_HEELS = np.radians(np.arange(0, 181, 5))
_POWERS = {"volume": 3, "wetted_area": 2, "waterplane_area": 2}  # of length; the others have 1


def hydrostatics(boat: Source, engine: str | None) -> Report:
    case = open_case(boat, **_CALM)
    body, water = case.file.scene.body, case.file.scene.water
    found = bl.hydrostatics(body, water, upright=case.file.scene.upright, free=case.file.scene.free)
    unit = engines.named(engine).units
    values: dict[str, Any] = {"mass": body.mass}
    units = {"mass": "kg"}
    if engine is None:
        roll, pitch, _ = found.pose.euler
        values |= {"position": found.pose.position, "roll": roll, "pitch": pitch}
        units |= {"position": unit, "roll": "rad", "pitch": "rad"}
    else:
        values |= found.pose.to_engine(engine)
        units |= {"position": unit, "rotation": "°"}
    for name in (each.name for each in fields(found)):
        if name not in ("pose", "stiffness", "periods", "overturned"):
            value, power = getattr(found, name), _POWERS.get(name, 1)
            is_point = np.ndim(value) == 1
            values[name] = (
                engines.points_to(engine, value)
                if is_point
                else engines.lengths_to(engine, value, power)
            )
            units[name] = unit + " ²³"[power - 1].strip()
    periods = {f"{name}_period": each for name, each in found.periods._asdict().items()}
    values |= periods
    units |= dict.fromkeys(periods, "s")

    rows = [(name, f"{number(each, 5)} {units[name]}") for name, each in values.items()]
    state = "OVERTURNED, at rest" if found.overturned else "at rest"
    report = Report(
        f"buoylab hydrostatics {case.name}",
        [ReportTable(f"{case.name} {state}{_in_terms_of(engine)}", (), rows)],
        {"engine": engine, "overturned": found.overturned, **values, "units": units},
    )
    curve = lambda: bl.plot.righting_curve(bl.righting_curve(body, _HEELS, water=water))  # noqa: E731
    report.parts.append(picture("Righting curve", curve))
    add_assumptions(report, case, ("body", "water"))
    return report


def pontoons(boat: Source, count: int | None, engine: str | None) -> Report:
    case = open_case(boat, **_CALM)
    scene = case.file.scene
    body, floats = scene.body, scene.buoyancy
    if count is not None or not isinstance(floats, bl.forces.Pontoons):
        wanted = _USUAL_COUNT if count is None else count
        floats = bl.forces.Pontoons.fit(body, wanted, water=scene.water)
    if engine is None:
        exported = {name: each for name, each in floats._arguments.items() if each is not None}
        masses = {name: getattr(body, name) for name in ("mass", "center_of_mass", "inertia")}
    else:
        exported, masses = floats.to_engine(engine), body.to_engine(engine)
    unit = engines.named(engine).units
    radii = np.broadcast_to(exported["radius"], len(floats.centers))
    spheres = np.column_stack([exported["centers"], radii]).round(5)
    units = {"mass": "kg", "center_of_mass": unit, "inertia": f"kg·{unit}²"}
    settings = [
        (name, f"{number(np.round(each, 5), 6)} {units.get(name, '°')}")
        for name, each in masses.items()
    ]
    settings += [
        (n, number(each, 6)) for n, each in exported.items() if n not in ("centers", "radius")
    ]
    report = Report(
        f"buoylab pontoons {case.name}",
        [
            ReportTable(
                f"Pontoons of {case.name}{_in_terms_of(engine)} ({unit})",
                ("x", "y", "z", "radius"),
                [[number(each, 6) for each in row] for row in spheres],
            ),
            ReportTable("Settings", (), settings),
        ],
        {"engine": engine, "length_unit": unit, "pontoons": exported, "body": masses},
    )
    if floats.mismatch is not None:
        misses = asdict(floats.mismatch)
        report.data["mismatch"] = misses
        shown = {
            "draft": f"{1000 * misses['draft']:+.2f} mm",
            "tilt": f"{np.degrees(misses['tilt']):.3f}°",
        }
        rows = [(name, shown.get(name, f"{each:+.2%}")) for name, each in misses.items()]
        report.parts.append(ReportTable("How they differ from the hull", (), rows))
    add_assumptions(report, case, ("body", "water"))
    return report


def _in_terms_of(engine: str | None) -> str:
    return "" if engine is None else f", in the axes and units of {engine.capitalize()}"
