"""`buoylab vectors`: questions and their reference answers, for an engine's unit tests."""

from __future__ import annotations

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._base import atomic, checks, threads
from .._base.checks import Floats
from .._geometry import engines, rotation
from .._solve.problem import Problem, prepare
from ..forces import Damping
from ..waves import Function
from .assumptions import add_assumptions
from .options import LoopOptions, Source
from .report import Report, Text, json_text
from .sources import open_case

FORMAT = 1

_MOST = 100_000
_REACH = 50.0  # m from the origin, within which float32 holds a position to 4 µm
_WIDEST_TILT = 0.4  # rad


def vectors(
    boat: Source, loop: LoopOptions, engine: str | None, count: int, seed: int, out: Path | None
) -> Report:
    count = checks.whole("--count", count, 1, _MOST)
    random = np.random.default_rng(checks.whole("--seed", seed, 0))
    unit = engines.named(engine).units
    case = open_case(boat, loop)
    [problem] = prepare([case.file.scene])
    heights = _heights(problem, case.file.loop.iterations, engine, count, random)
    report = Report(f"buoylab vectors {case.name}")
    report.data = {
        "format": FORMAT,
        "buoylab_version": version("buoylab"),
        "source": case.name,
        "engine": engine,
        "units": {"length": unit, "time": "s", "mass": "kg", "angle": "rad"},
        "quaternion_order": "wxyz" if engine is None else "xyzw",
        "iterations": case.file.loop.iterations,
        "seed": seed,
        "heights": _rows(heights),
        "forces": _rows(_forces(problem, engine, count, random)),
    }
    add_assumptions(report, case, ("drag", "body", "water", "buoyancy"))
    if out is not None:
        atomic.write(out, json_text(report.data))
        report.parts.append(Text("", f"Wrote {count:,} heights and {count:,} forces to {out}"))
    return report


def _heights(
    problem: Problem, iterations: int | None, engine: str | None, count: int, random: Any
) -> dict[str, Floats]:
    water = problem.scene.water
    x, y, t = _places(problem, count, random)
    return {
        "time": t,
        "position": engines.points_to(engine, np.column_stack([x, y, 0 * x])),
        "height": engines.lengths_to(engine, water.height(x, y, t)),
        "iterated_height": engines.lengths_to(engine, water.height(x, y, t, iterations=iterations)),
        "normal": engines.lengths_from(engine, engines.points_to(engine, water.normal(x, y, t))),
        "velocity": engines.points_to(engine, water.velocity(x, y, t)),
        "displacement": engines.points_to(engine, water.displacement(x, y, t, iterations=0)),
    }


def _forces(problem: Problem, engine: str | None, count: int, random: Any) -> dict[str, Floats]:
    """In poses from nearly clear of the water to nearly under it."""
    scene, body = problem.scene, problem.scene.body
    size = np.ptp(body.shape.bounds, axis=0)
    x, y, t = _places(problem, count, random)
    lifts = np.array([-0.5, 0.5]) * size[2] + body.center_of_mass[2] - body.shape.centroid[2]
    centers = np.column_stack([x, y, scene.water.height(x, y, t) + random.uniform(*lifts, count)])
    widest = np.array([_WIDEST_TILT, _WIDEST_TILT / 2, np.pi])[:, None]
    turns = rotation.from_euler(*random.uniform(-widest, widest, (3, count)))
    velocity, spin = random.uniform(-1, 1, (2, count, 3)).round(3)
    states = np.column_stack([centers, turns.T, velocity, spin, t])

    # What acts relative to the water over the whole waterplane is no part of one pose's forces.
    laws = [law for law in scene.drag + scene.forces if not isinstance(law, Damping)]
    bare = problem.floating._replace(laws=tuple(laws))

    def loads(water: Any) -> Floats:
        law, native = problem.floating.native_buoyancy(), bare.native_body()
        return _core.loads(water._native(), law, native, states, threads.poll)

    # The ledger's buoyancy is what the waves add to that of the calm level. The same calm surface,
    # seen as a wave on a level that is far below the body, gives the rest.
    drop = 1000 + 10 * size.max()
    fluid: dict[str, Any] = {"density": scene.water.density, "gravity": scene.water.gravity}
    raised = Function(lambda x, y, t: drop + 0 * x, level=scene.water.level - drop, **fluid)
    found = loads(scene.water)
    wrenches = {
        "buoyancy": found[:, 2:8] + loads(raised)[:, 2:8],
        "drag": found[:, 8:14],
        **({"thrust": found[:, 14:20]} if scene.forces else {}),
    }
    origins = centers - rotation.rotate(turns, body.center_of_mass).T
    columns = {
        "time": t,
        "position": engines.points_to(engine, origins),
        "quaternion": engines.quaternions_to(engine, turns.T),
        "velocity": engines.points_to(engine, velocity),
        "angular_velocity": engines.spins_to(engine, spin),
        "submerged_volume": engines.lengths_to(engine, found[:, 0], 3),
    }
    for name, wrench in wrenches.items():
        columns[f"{name}_force"] = engines.forces_to(engine, wrench[:, :3])
        columns[f"{name}_torque"] = engines.torques_to(engine, wrench[:, 3:])
    return columns


def _places(problem: Problem, count: int, random: Any) -> Floats:
    """x, y and t, in numbers that float32 holds exactly."""
    ends = np.array([[-_REACH, -_REACH, 0], [_REACH, _REACH, problem.scene.duration]])[..., None]
    return np.asarray(np.floor(random.uniform(*ends, (3, count)) * 64) / 64)


def _rows(columns: dict[str, Floats]) -> list[dict[str, Any]]:
    rows = zip(*(each.tolist() for each in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
