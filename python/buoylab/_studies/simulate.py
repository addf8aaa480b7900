"""One scenario, or several on one water, under one solver."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import checks, labels
from .._base import threads as _threads
from .._base.checks import Floats
from .._geometry import rotation
from .._model.clock import frame_times
from .._model.scenario import Scenario, check_scene
from .._model.solvers import FrameLoop, Solver, check_solver
from .._results.provenance import provenance
from .._solve.batches import geometry_of, grouped
from .._solve.problem import Problem
from .._solve.realtime import latency_stream, run_loops
from .._solve.records import Trajectories
from .._solve.seen import prepare_bodies
from .._solve.switching import in_switching_order, run_single

if TYPE_CHECKING:
    import xarray as xr

MAX_RECORDS = 30_000_000  # bodies × times; 4 GB of results

_REFERENCE_FPS = 60  # of its samples, when no times are given


def simulate(
    scene: Scenario | Sequence[Scenario],
    solver: Solver,
    *,
    times: ArrayLike | None = None,
    threads: int | None = None,
) -> xr.Dataset:
    """The trajectory and the energy ledger, over `time`.

    A run may have 10 million rows, which are frames × substeps × stages, and a result 30 million
    bodies × times. The reference gives up after 20,000 steps a second.

    Args:
        scene: a list of scenes, on one water and of one duration, adds a `body` dimension.
        solver: a `FrameLoop`, which records every frame, or a `Reference`.
        times: when the reference is sampled (s); by default 60 times a second.
        threads: at most; by default one for each core. The result does not depend on it.
    """
    scenes = checked_scenes(scene)
    check_solver("solver", solver)
    moments = _checked_times(scenes[0].duration, solver, times)
    check_size(len(scenes), len(moments))
    with _threads.limited_to(threads):
        problems = prepare_bodies(scenes, solver)
        result = trajectories(problems, solver, moments)
    result.attrs = provenance(
        study="simulate",
        scene=scene if isinstance(scene, Scenario) else scenes,
        solver=solver,
        times=times,
    )
    return result.isel(body=0, drop=True) if isinstance(scene, Scenario) else result


def trajectories(problems: Sequence[Problem], solver: Solver, times: Floats) -> xr.Dataset:
    """The runs as a Dataset over `body` and `time`. A loop's times must be those of its frames."""
    if times[0] > 0:  # the ledger counts from the start
        return trajectories(problems, solver, np.append(0, times)).isel(time=slice(1, None))
    switched = in_switching_order(problems)
    plain = [index for index, problem in enumerate(problems) if problem.scene.switch is None]
    groups, parts = _run_together([problems[index] for index in plain], solver, times)
    order = [plain[place] for group in groups for place in group]
    if switched:
        together = Trajectories.joined(parts) if parts else None
        each = {index: together.of_runs([place]) for place, index in enumerate(order) if together}
        for index in switched:
            each[index] = run_single(problems[index], solver, times, each)
        order, parts = list(each), list(each.values())
    runs = Trajectories.joined(parts)
    if len(parts) > 1:
        runs = runs.of_runs(np.argsort(order))
    warn_if_unsolved(runs.status)
    return dataset_of(runs, times, problems)


def _run_together(
    problems: Sequence[Problem], solver: Solver, times: Floats
) -> tuple[list[list[int]], list[Trajectories]]:
    """Runs bodies that have no switch. Returns the problems in each batch, and its trajectories."""
    if not isinstance(solver, FrameLoop) or not problems:
        parts = _threads.parallel_map(lambda each: run_single(each, solver, times), problems)
        return [[index] for index in range(len(problems))], parts
    # A texture's arrivals are part of the schedule, so bodies that draw their own cannot share one.
    has_textures = solver.readback == "texture"
    groups = grouped(
        (geometry_of(each.floating), has_textures and latency_stream(each, solver))
        for each in problems
    )
    batches = [([problems[index] for index in group], [solver] * len(group)) for group in groups]
    tasks = [batches] if problems[0].scene.water._has_oceans() else [[each] for each in batches]
    return groups, [
        trajectories for done in _threads.parallel_map(run_loops, tasks) for trajectories in done
    ]


def check_size(bodies: int, times: int) -> None:
    if bodies * times > MAX_RECORDS:
        raise ValueError(
            f"{bodies:,} bodies × {times:,} times is more than the {MAX_RECORDS:,} "
            "records that simulate keeps; sweep keeps only metrics"
        )


def warn_if_unsolved(statuses: Any) -> None:
    if "unsolved" in statuses:
        checks.warn(
            "the reference gave up on a motion too stiff or abrupt for its tolerance, and is NaN "
            "from there on; check the mass, inertia and drag, or loosen Reference(tolerance=...)"
        )


def dataset_of(
    trajectories: Trajectories, times: Floats, problems: Sequence[Problem]
) -> xr.Dataset:
    import xarray as xr

    centers_of_mass = np.array([problem.scene.body.center_of_mass for problem in problems])
    position = trajectories.center
    if centers_of_mass.any():
        position -= rotation.rotate(trajectories.quaternion, centers_of_mass.T[..., None])
    vectors = {
        "position": ("axis", position),
        "quaternion": ("component", trajectories.quaternion),
        "velocity": ("axis", trajectories.velocity),
        "angular_velocity": ("axis", trajectories.angular_velocity),
    }
    variables: dict[str, tuple[Any, Any]] = {
        **{
            name: (("body", "time", last), np.moveaxis(values, 0, -1))
            for name, (last, values) in vectors.items()
        },
        **{name: (("body", "time"), values) for name, values in trajectories.ledger.items()},
        "center_of_mass": (("body", "axis"), centers_of_mass),
        "status": ("body", trajectories.status),
    }
    return xr.Dataset(
        {name: (*variable, labels.attributes(name)) for name, variable in variables.items()},
        coords={
            "body": np.arange(len(centers_of_mass)),
            "time": ("time", times, labels.attributes("time")),
            "axis": list("xyz"),
            "component": list("wxyz"),
        },
    )


def checked_scenes(scene: Scenario | Sequence[Scenario]) -> list[Scenario]:
    scenes = list(scene) if isinstance(scene, Sequence) else [scene]
    if not scenes:
        raise ValueError("scene must be a Scenario or a list of them, not an empty list")
    for index, each in enumerate(scenes):
        check_scene("scene", each)
        for name in ("water", "duration"):
            if getattr(each, name) != getattr(scenes[0], name):
                raise ValueError(
                    f"scenes in one list must share their {name}, but scene {index} differs from "
                    'scene 0; sweep over "scene" to compare unrelated ones'
                )
    return scenes


def _checked_times(duration: float, solver: Solver, times: ArrayLike | None) -> Floats:
    if isinstance(solver, FrameLoop):
        if times is not None:
            raise ValueError("times is for the Reference; a FrameLoop records each of its frames")
        return solver._times(duration)
    if times is None:
        return frame_times(duration, _REFERENCE_FPS)
    moments = checks.array("times", times, (None,))
    if len(moments) == 0 or moments[0] < 0 or (np.diff(moments) <= 0).any():
        raise ValueError("times must hold at least one time, ascending from 0 or later")
    if moments[-1] > duration * (1 + 1e-9):
        raise ValueError(
            f"times run to {moments[-1]:g} s, past the scene's duration of {duration:g}"
        )
    return moments
