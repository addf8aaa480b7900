"""An engine's CSV log, as a trajectory in our axes and units."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base import checks
from ..._base.checks import Floats
from ..._geometry import engines, rotation
from ..._geometry.mesh.files import check_exists
from ..._model.scenario import Scenario, check_scene
from ..._results.provenance import provenance
from ..._solve.problem import prepare
from . import clock
from .header import Columns, Wanted, checked_columns, is_angle
from .names import ROLES, UNITS, unit_symbol
from .recorded import settings_in
from .table import LogTable, contents, head_of, read_table
from .track import as_dataset, with_ledger

if TYPE_CHECKING:
    import xarray as xr

_MAX_FRAME = 0.9  # s; with longer steps a time that has no unit may be in ms, or count frames
_SHORTEST_FRAME = 1e-9  # s
_UNIT_TOLERANCE = 0.02  # admits a quaternion printed with two decimals


def read_log(
    path: str | os.PathLike[str],
    *,
    engine: str | None = "auto",
    scene: Scenario | None = None,
    columns: Columns | None = None,
    units: Mapping[str, str] | None = None,
    start_time: float = 0,
    body: str | None = None,
    fps: float | None = None,
) -> xr.Dataset:
    """Read one body's poses over time from a log, as a Dataset like that of `simulate`.

    The file may be CSV, JSON lines, or lines as an engine prints them. Velocities that it lacks
    are taken from the differences of its poses.

    Cells may be quoted, and separated by commas, semicolons, tabs, bars or spaces. The text may be
    UTF-8, UTF-16, UTF-32 or Windows-1252, and gzipped. Titles, blank rows and remarks after # or //
    are skipped, and a row of group names is joined to the header, which must be in the first 200
    lines. With no header, give `columns` by number.

    Times that are n / fps rounded, even to whole milliseconds, are restored exactly, and uneven
    frames keep theirs. NaN or infinity from some row to the end, also as ∞, -nan(ind), 1.#INF or
    1.#QNAN, sets `status` to "diverged". Grouped thousands are read only in lines that are no plain
    table, where the mark can mean nothing else: after a label, as in X=2,501.165; where a space
    follows each comma that separates; and for apostrophes and no-break spaces.

    "rx", "ry" and "rz" are the X, Y and Z of the editor's rotation, with the engine's signs. In
    Unity and Godot, Pitch, Yaw and Roll name those three in that order. With no engine, lengths are
    in meters and angles in radians. The units are s, ms, us and ns; m, dm, cm, mm, in and ft; and
    deg and rad. Lengths and angles take "/s" for a velocity.

    Args:
        engine: "unreal", "unity" or "godot": whose units, axes and angles the file is in. None
            means ours. A log from `buoylab logger` says so itself.
        scene: what the engine was simulating. It adds `center_of_mass`, `submerged_volume` and the
            energy ledger, from the scene's forces along the logged path.
        columns: for names that are not recognized, maps "time", "x", "y", "z", the quaternion's
            "qx" to "qw", the editor's angles "rx" to "rz", the velocity's "vx" to "vz" and the
            angular velocity's "wx" to "wz" to a column's name, or its number from 0. None leaves a
            quantity out.
        units: of "time", "position", "rotation", "velocity" or "angular_velocity", in place of
            what the header says or the engine uses, such as {"time": "ms"}.
        start_time: the log's time at which the scene starts and the water's clock is at 0 (s).
            Earlier rows are left out.
        body: the name of one of several, as a column or the columns' names give it.
        fps: frames in a second, for a log that counts frames in place of the time.
    """
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must be the path of a log, not a {type(path).__name__}")
    is_auto = isinstance(engine, str) and engine == "auto"
    engine = engine if engine is None or is_auto else engines.required(engine)
    if scene is not None:
        check_scene("scene", scene)
    checked_columns(columns, None)
    stated, start = _checked_units(units), checks.number("start_time", start_time)
    if body is not None:
        checks.instance("body", body, str, "a body's name in the log")
    rate = None if fps is None else checks.positive("fps", fps)
    file = Path(path).expanduser()
    check_exists(file)
    try:
        data = contents(file)
        settings = settings_in(head_of(data))
        engine = _engine_of(settings, engine)
        chosen = checked_columns(columns, engine)
        table = read_table(data, file, Wanted(engine, chosen, body, rate is not None))
        if rate is not None:
            table, stated = _in_seconds(table, rate), stated | {"time": "s"}
        has_angles = any(chosen.get(role) is not None for role in ROLES["rotation"])
        log = _trajectory(table, engine, stated, start, has_angles)
    except ValueError as error:
        raise ValueError(f"cannot read {file}: {error}") from None
    log.attrs |= {**provenance(study="read_log", engine=engine), "source": file.name}
    if settings:
        log.attrs["settings"] = json.dumps(settings)
    return log if scene is None else with_ledger(log, prepare([scene])[0])


def _engine_of(settings: Mapping[str, Any], given: str | None) -> str | None:
    own = engines.required(settings["engine"]) if "engine" in settings else None
    if given == "auto" and own is None:
        raise ValueError(
            "say which engine wrote it: unreal, unity, godot, or none for buoylab's own axes. Give "
            "engine= in Python, engine in [log], or --engine"
        )
    if own is not None and given not in ("auto", own):
        raise ValueError(f"its header says that {own} wrote it, and engine is {given}")
    return own or given


def _in_seconds(table: LogTable, fps: float) -> LogTable:
    frames = table.values["time"]
    if (frames % 1 > 0).any():
        name = table.header.columns["time"].name
        raise ValueError(
            f"fps is for a log that counts frames, and its column {name!r} has fractions"
        )
    return table._replace(values=table.values | {"time": frames / fps})


def _checked_units(units: Mapping[str, str] | None) -> dict[str, str]:
    if units is None:
        return {}
    checks.instance("units", units, Mapping, 'a dict, such as {"time": "ms"}')
    return {
        quantity: checks.choice(
            f"units[{quantity!r}]",
            unit_symbol(unit) if isinstance(unit, str) else unit,
            UNITS[checks.choice("each key of units", quantity, UNITS)],
        )
        for quantity, unit in units.items()
    }


def _trajectory(
    table: LogTable, engine: str | None, stated: dict[str, str], start: float, has_angles: bool
) -> xr.Dataset:
    """The table as a trajectory. `has_angles` is whether the caller named columns as angles."""
    table = _in_order(table)
    found = {
        quantity: _in_si(table, quantity, engine, stated.get(quantity), has_angles)
        for quantity, roles in ROLES.items()
        if roles[0] in table.values
    }
    turned_by = "rotation" if "rotation" in found else "quaternion"
    digits = {
        name: _resolution(table, quantity, found[quantity])
        for name, quantity in (("position", "position"), ("quaternion", turned_by))
    }
    is_sane = np.logical_and.reduce([np.isfinite(each).all(axis=1) for each in found.values()])
    _check_gaps(table, is_sane)
    if "rotation" in found:
        found["quaternion"] = engines.rotations_from(engine, np.degrees(found.pop("rotation")))
    else:
        turns = _unit_quaternions(found["quaternion"], table)
        ours = np.roll(turns, 1, axis=1)  # the roles are in an engine's order
        found["quaternion"] = ours if engine is None else engines.quaternions_from(engine, turns)
    found["quaternion"] = rotation.continuous(found["quaternion"].T).T
    for name in {"position", "velocity"} & found.keys():
        found[name] = found[name] @ engines.named(engine).engine_from_ours + 0.0
    if "angular_velocity" in found:
        found["angular_velocity"] = engines.spins_from(engine, found["angular_velocity"])

    logged, asleep = found.pop("time")[:, 0], found.pop("asleep", None)
    kept = logged >= start - 1e-9
    if np.count_nonzero(kept & is_sane) < 2:
        raise ValueError(f"it has fewer than two finite rows from start_time={start:g} s on")
    times = np.maximum(logged[kept] - start, 0)
    if (steps := np.diff(times)).min() < _SHORTEST_FRAME:
        line = table.lines[kept][steps.argmin() + 1]
        raise ValueError(
            f"line {line} comes only {steps.min():.3g} s after the row before; check the unit of "
            "its time, and start_time"
        )
    times = clock.on_frames(times)
    poses = {name: np.where(is_sane[:, None], rows, np.nan)[kept] for name, rows in found.items()}
    log = as_dataset(times, poses)
    for name, resolution in digits.items():
        log[name].attrs["resolution"] = resolution
    if asleep is not None:
        log["asleep"] = "time", asleep[kept, 0] > 0, {"long_name": "The engine has put it to sleep"}
    return log


def _in_order(table: LogTable) -> LogTable:
    """The table without any row that repeats the one before it, as a paused game writes."""
    times = table.values["time"]
    if np.isnan(times).any():
        raise ValueError(f"line {table.lines[np.isnan(times)][0]} has no finite time")
    is_new = np.logical_or.reduce([np.diff(each) != 0 for each in table.values.values()])
    wrong = np.flatnonzero((np.diff(times) <= 0) & is_new) + 1
    if len(wrong):
        row = wrong[0]
        cause = "It must hold one run of one body, in order"
        if times[row] == times[row - 1]:
            cause += ", with enough digits to tell the frames apart"
        raise ValueError(
            f"the time on line {table.lines[row]} is {times[row]:.10g}, after "
            f"{times[row - 1]:.10g} on line {table.lines[row - 1]}. {cause}"
        )
    kept = np.append(True, is_new)
    if np.count_nonzero(kept) < 2:
        raise ValueError("all its rows are the same")
    values = {role: each[kept] for role, each in table.values.items()}
    return LogTable(table.header, values, table.lines[kept])


def _in_si(
    table: LogTable, quantity: str, engine: str | None, stated: str | None, has_angles: bool
) -> Floats:
    """Rows of the quantity, still in the engine's axes."""
    rows = np.column_stack([table.values[role] for role in ROLES[quantity]])
    if quantity in ("quaternion", "asleep"):
        return rows
    columns = [table.header.columns[role] for role in ROLES[quantity]]
    shared = next((column.unit for column in columns if column.unit), None)
    has_angles = has_angles or any(is_angle(column.name) for column in columns)
    usual = stated or shared or _usual_unit(quantity, engine, rows, columns[0].name, has_angles)
    for index, column in enumerate(columns):
        unit = stated or column.unit or usual
        if unit not in UNITS[quantity] and f"{unit}/s" not in UNITS[quantity]:
            raise ValueError(
                f"its column {column.name!r} is in {unit!r}, which is none of "
                f"{', '.join(UNITS[quantity])}; say what is meant with units={{{quantity!r}: ...}}"
            )
        rows[:, index] *= UNITS[quantity].get(unit) or UNITS[quantity][f"{unit}/s"]
    return rows


def _resolution(table: LogTable, quantity: str, in_si: Floats) -> float:
    """The last printed digit in SI. That of an angle is halved, as it is in a quaternion."""
    printed = np.column_stack([table.values[role] for role in ROLES[quantity]])
    is_whole = np.isfinite(printed).all(axis=1)
    printed, in_si = printed[is_whole], in_si[is_whole]
    if not np.diff(printed, axis=0).any():  # Round numbers that never change say nothing.
        return 0.0
    unit = np.abs(in_si).max() / np.abs(printed).max() * (0.5 if quantity == "rotation" else 1)
    return float(unit * clock.resolution(printed))


def _usual_unit(
    quantity: str, engine: str | None, rows: Floats, name: str, has_angles: bool
) -> str:
    """The unit of columns that name none, where the engine leaves no doubt."""
    if quantity in ("position", "velocity"):
        return engines.named(engine).units
    if quantity == "time":
        step = np.median(np.diff(rows[:, 0]))
        if step < _MAX_FRAME:
            return "s"
        doubt, options = f"goes up by {step:g} a row, which is long for seconds", ("ms", "s")
        doubt += " (if it counts frames, give fps=)" * bool(step == 1)
    elif quantity == "angular_velocity":
        if engine != "unreal":
            return "rad/s"
        doubt, options = "could be in degrees or radians, as Unreal gives both", ("deg/s", "rad/s")
    elif engine is None:
        return "rad"
    elif engine == "godot":
        doubt, options = "could be in radians or degrees, as Godot gives both", ("rad", "deg")
    elif has_angles or _exceeds_a_quaternion(rows):
        return "deg"
    else:
        raise ValueError(
            f"its column {name!r} stays within ±1, so it could be of a quaternion that lacks its "
            "w. Log that too, or if these are angles, give units={'rotation': 'deg'}"
        )
    said = " or ".join(f"units={{{quantity!r}: {option!r}}}" for option in options)
    raise ValueError(f"its column {name!r} {doubt}; give {said}")


def _exceeds_a_quaternion(rows: Floats) -> bool:
    lengths = np.hypot.reduce(rows, axis=1)
    return bool((np.abs(rows) > 1).any() or (lengths > 1 + _UNIT_TOLERANCE).any())


def _check_gaps(table: LogTable, is_sane: Floats) -> None:
    """Refuses a NaN in the middle of a log. A body that blew up would be NaN to the end."""
    gaps = np.flatnonzero(is_sane[1:] > is_sane[:-1])
    if len(gaps):
        row = int(np.argmin(is_sane))
        role = next(role for role, values in table.values.items() if np.isnan(values[row]))
        raise ValueError(
            f"line {table.lines[row]}, column {table.header.columns[role].name!r} is not finite, "
            f"but line {table.lines[gaps[0] + 1]} is whole again; delete the rows that are not"
        )


def _unit_quaternions(turns: Floats, table: LogTable) -> Floats:
    lengths = np.hypot.reduce(turns, axis=1, keepdims=True)
    wrong = np.flatnonzero(np.abs(lengths - 1) > _UNIT_TOLERANCE)
    if len(wrong):
        names = ", ".join(table.header.columns[role].name for role in ROLES["quaternion"])
        raise ValueError(
            f"the quaternion ({names}) on line {table.lines[wrong[0]]} has length "
            f"{lengths[wrong[0], 0]:.4g}, and not 1"
        )
    return np.asarray(turns / lengths)
