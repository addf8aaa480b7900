"""Where a game's error comes from, one change at a time."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from .._base import checks, labels
from .._base import threads as _threads
from .._base.checks import Floats
from .._base.progress import map_with_bar
from .._model.scenario import Scenario, check_scene
from .._model.solvers import (
    MAX_SUBSTEPS,
    FrameLoop,
    Reference,
    Solver,
    check_solver,
    without_physics,
    without_readback,
)
from .._results import measures
from .._results.measures import Attitude
from .._results.provenance import provenance
from .._solve.problem import Problem, prepare
from .._solve.reference import floated_by
from .._solve.seen import seen_by
from .._solve.switching import run_single
from ..forces import (
    Archimedes,
    BodyDamping,
    Custom,
    Damping,
    Hull,
    LinearDrag,
    PontoonDrag,
    Pontoons,
)
from ..forces._buoyancy import Buoyancy
from ..volume import Exact
from .simulate import warn_if_unsolved
from .theory.linear import Linear

if TYPE_CHECKING:
    import xarray as xr

_FINE_STEP = 2e-3  # s; Runge–Kutta's own error is then microns


def error_budget(
    scene: Scenario,
    loop: FrameLoop,
    *,
    reference: Buoyancy | None = None,
    tolerance: float = 1e-4,
    progress: bool = True,
    threads: int | None = None,
) -> xr.Dataset:
    """Walks from the exact hull's reference to the game's loop, and measures each `step`.

    `heave_cost` and `tilt_cost` are the RMS distance from the step before, and `heave_error` and
    `tilt_error` that from the top. Errors can cancel, so the costs need not add up.
    `.to_dataframe()` gives the table, and `plot.error_budget` draws it.

    The steps, each where it applies, are: "hydrostatics", from `reference=` to Archimedes' force on
    the exact hull; "volume model", or "force law" for a law with its own drag; "drag law", to the
    pontoons' own from the `LinearDrag` that damps heave alike; "height query", to the loop's
    iterations and copy of the water, under Runge–Kutta in steps of 2 ms; "time step"; "engine's
    step"; "state delay"; "script's tick"; "precision", with the backend; and "delay", with the
    remedy. A driven boat changes its speed at "drag law", so read the costs below that, and not the
    errors.

    The exact hull takes nearly all of the time, which grows with its triangles and with short
    waves.

    Args:
        reference: a model to start from, above the exact hull, such as `forces.Pressure(...)`.
        tolerance: of the exact hull's volume, as a share of the whole.
        progress: in Jupyter or a terminal, show a bar once this has taken a second.
        threads: at most; by default one for each core.
    """
    check_scene("scene", scene)
    checks.instance("loop", loop, FrameLoop, "a FrameLoop, such as FrameLoop(fps=30)")
    check_solver("loop", loop)
    if reference is not None:
        checks.instance("reference", reference, Buoyancy, "a model, such as forces.Pressure()")
    times = loop._times(scene.duration)

    def run(rung: tuple[Problem, Solver]) -> tuple[Attitude, str]:
        trajectories = run_single(*rung, times)
        return Attitude.of(
            trajectories.center[2, 0], trajectories.quaternion[:, 0]
        ), trajectories.status[0]

    with _threads.limited_to(threads):
        rungs = _rungs(scene, loop, reference, Exact(tolerance=tolerance))
        distinct = {
            (problem.scene, solver): (problem, solver) for problem, solver in rungs.values()
        }
        runs = map_with_bar(run, list(distinct.values()), progress, "runs")
    solved = dict(zip(distinct, runs, strict=True))
    paths, statuses = zip(
        *(solved[each.scene, solver] for each, solver in rungs.values()), strict=True
    )
    warn_if_unsolved(statuses)
    budget = _dataset(list(rungs)[1:], paths)
    budget.attrs = provenance(
        study="error_budget", scene=scene, loop=loop, reference=reference, tolerance=tolerance
    )
    budget.attrs["top"] = next(iter(rungs))
    return budget


def _rungs(
    scene: Scenario, loop: FrameLoop, physics: Buoyancy | None, exact: Exact
) -> dict[str, tuple[Problem, Solver]]:
    """The runs from the reference to the game's loop, each named for the change that makes it."""
    warned: set[str] = set()
    [own] = prepare([scene], warned)
    loose = Reference(tolerance=min(max(exact.tolerance / 100, 1e-10), 1e-6))
    rungs: dict[str, tuple[Problem, Solver]] = {}
    if physics is not None:
        rungs["physical reference"] = _with_model(physics, own, warned), loose
    rungs["hydrostatics" if rungs else "exact hull"] = (
        _with_model(Archimedes(exact), own, warned),
        loose,
    )
    rungs |= _own_model(own, warned)

    prompt = without_readback(loop)
    exact_loop = prompt._replace(precision="float64", backend="cpu")
    untimed = exact_loop._replace(accumulate_force=False)
    plain = without_physics(untimed)
    longest_step = loop._pace.clock(scene.duration).steps.max()
    fine = plain._replace(
        integrator="rk4",
        gyroscopic=True,
        hold_force=False,
        substeps=min(math.ceil(longest_step / _FINE_STEP), MAX_SUBSTEPS),
        damping_per_tick=None,
        added_mass="implicit",
    )
    tuned = own
    if isinstance(scene.buoyancy, Custom) and scene.buoyancy._takes_dt():
        [tuned] = prepare([scene._replace(buoyancy=scene.buoyancy._without_dt())], warned)

    steps = {"height query": (tuned, fine), "time step": (tuned, plain)}
    # These are steps of their own only where they change something.
    optional = {
        "engine's step": (tuned, untimed._replace(state_delay=0)),
        "state delay": (tuned, untimed),
        "script's tick": (own, exact_loop),
    }
    for name, step in optional.items():
        before = list(steps.values())[-1]
        if step[0] is not before[0] or step[1] != before[1]:
            steps[name] = step
    steps |= {"precision": (own, prompt), "delay": (own, loop)}
    return rungs | {
        name: (seen_by(solver, [problem], warned)[0], solver)
        for name, (problem, solver) in steps.items()
    }


def _own_model(own: Problem, warned: set[str]) -> dict[str, tuple[Problem, Solver]]:
    """The runs that bring in the scene's own model. Drag is a step of its own where it can be."""
    scene = own.scene
    if not isinstance(scene.buoyancy, Hull | Archimedes | Pontoons):
        return {"force law": (own, Reference())}
    plain = scene.buoyancy._undamped if isinstance(scene.buoyancy, Pontoons) else scene.buoyancy
    if plain == scene.buoyancy and not any(isinstance(law, PontoonDrag) for law in scene.drag):
        return {"volume model": (own, Reference())}
    return {
        "volume model": (_with_model(plain, own, warned), Reference()),
        "drag law": (own, Reference()),
    }


def _with_model(buoyancy: Buoyancy, own: Problem, warned: set[str]) -> Problem:
    """The problem under another buoyancy model.

    The old model's own kinds of drag give way to the linear drag that damps heave as they do.
    """
    scene = own.scene
    rate = sum(law.rate for law in scene.drag if isinstance(law, LinearDrag))
    if own.rest is not None:
        rate = max(Linear.of(own.floating.smooth(), own.rest).drag[2, 2] / scene.body.mass, 0)
    drag = [
        LinearDrag(rate),
        *(law for law in scene.drag if isinstance(law, BodyDamping | Damping)),
    ]
    return prepare([floated_by(scene._replace(drag=drag, start=own.start), buoyancy)], warned)[0]


def _dataset(steps: list[str], paths: tuple[Attitude, ...]) -> xr.Dataset:
    import xarray as xr

    costs = [measures.errors(path, before) for before, path in itertools.pairwise(paths)]
    totals = [measures.errors(path, paths[0]) for path in paths[1:]]
    columns: dict[str, Floats] = {}
    for motion in ("heave", "tilt"):
        columns[f"{motion}_cost"] = np.array([cost[f"{motion}_error"] for cost in costs])
        columns[f"{motion}_error"] = np.array([total[f"{motion}_error"] for total in totals])
    return xr.Dataset(
        {name: ("step", values, labels.attributes(name)) for name, values in columns.items()},
        coords={"step": steps},
    )
