"""Chooses the reference that errors are measured against, and runs it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base import checks, threads
from .._base.checks import Floats
from .._model.scenario import Scenario
from .._model.solvers import Reference
from ..forces import Pressure, Radiation
from ..forces._buoyancy import Buoyancy
from .problem import Problem, prepare
from .records import POSE_FIELDS, Trajectories, status_of

ReferenceSpec = Reference | Buoyancy | Scenario | None


def reference_problems(
    problems: Sequence[Problem], reference: ReferenceSpec, warned: set[str]
) -> tuple[list[Problem], Reference]:
    """The problem that serves as the reference for each of these, and the solver for them all."""
    if reference is None or isinstance(reference, Reference):
        return list(problems), reference or Reference()
    if isinstance(reference, Scenario):
        return prepare([reference], warned) * len(problems), Reference()
    checks.instance(
        "reference", reference, Buoyancy, "a Reference(...), a buoyancy model or a Scenario"
    )
    scenes = [floated_by(each.scene, reference)._replace(start=each.start) for each in problems]
    return prepare(scenes, warned), Reference()


def floated_by(scene: Scenario, model: Buoyancy) -> Scenario:
    """The scene with another buoyancy model.

    A model's own radiation replaces the scene's, which would otherwise count twice.
    """
    forces = scene.forces
    if isinstance(model, Pressure) and model.radiation is not None:
        forces = tuple(force for force in forces if not isinstance(force, Radiation))
    return scene._replace(buoyancy=model, forces=forces)


def run_reference(
    problem: Problem, solver: Reference, times: Floats, *, with_ledger: bool = True
) -> Trajectories:
    """Solves one problem by the adaptive reference, and records it at these times (s)."""
    records = _core.integrate(*_equations(problem, solver), times, with_ledger, threads.poll)[
        :, None
    ]
    return Trajectories(records, status_of([problem], np.isnan(records[0, :, -1]), "unsolved"))


def reference_poses(
    problem: Problem, solver: Reference, times: Floats, precision: str
) -> NDArray[np.floating]:
    """Only the center of mass and the quaternion, in a row for each time."""
    poses = np.empty((len(times), POSE_FIELDS), precision)
    _core.integrate_poses(*_equations(problem, solver), times, poses, threads.poll)
    return poses


def _equations(
    problem: Problem, solver: Reference
) -> tuple[_core.Water, _core.Buoyancy, _core.Body, _core.State, float]:
    if problem.rest is not None and problem.equilibrium is None:
        problem = problem.ramped()
    return (
        problem.scene.water._native(),
        problem.floating.native_buoyancy(),
        problem.native_body(),
        problem.native_start(),
        max(solver.tolerance, problem.scene.buoyancy._finest_tolerance()),
    )
