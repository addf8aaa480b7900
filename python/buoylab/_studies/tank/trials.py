"""What decay tests and wave tests share: who takes part, and how a run becomes six motions."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._base import checks
from ..._base import labels as _labels
from ..._base.checks import Floats
from ..._geometry import rotation
from ..._geometry.pose import Pose
from ..._model.scenario import Scenario, check_scene
from ..._model.solvers import FrameLoop, Reference, Solver, check_solver
from ..._results.provenance import provenance
from ..._results.tracks import quaternion_of
from ..._solve.problem import FloatingBody, Problem, find_rest, prepare
from ..._solve.reference import ReferenceSpec, floated_by
from ...forces._buoyancy import Buoyancy
from ...volume._hydrostatics import overturned_message
from ...waves import Calm
from ..compare import _label

if TYPE_CHECKING:
    import xarray as xr

Solvers = Solver | Sequence[Solver] | Mapping[str, Solver] | None


class Entrant(NamedTuple):
    """A scene at its own rest in calm water, with no thrust, and who solves it."""

    problem: Problem
    solver: Solver

    @property
    def mean_draft(self) -> float:
        """The displaced volume over the waterplane (m)."""
        scene = self.problem.scene
        return scene.body.mass * scene.water.gravity / float(self.springs[0])

    @property
    def springs(self) -> Floats:
        """The stiffness in heave, roll and pitch."""
        assert self.problem.rest is not None
        return np.diag(self.problem.rest.stiffness)

    @property
    def dry_frequencies(self) -> Floats:
        """Roughly the frequencies of heave, roll and pitch with no added mass (rad/s).

        That of a locked tilt is 0.
        """
        body = self.problem.scene.body
        masses = np.append(body.mass, np.diag(body.inertia)[:2])
        springs = np.maximum(self.springs, 0)
        springs[1:] *= self.problem.floating.locks.freedom[3:5]
        return np.asarray(np.sqrt(springs / masses))


def entrants(
    scene: Scenario, solvers: Solvers, reference: ReferenceSpec, taken: Collection[str] = ()
) -> dict[str, Entrant]:
    """Each by its label. `taken` has the labels of records that stand beside them."""
    check_scene("scene", scene)
    pairs: dict[str, tuple[Scenario, Solver]] = {}
    if reference is not None:
        pairs["reference"] = reference_for(scene, reference)
    if solvers is None:
        solvers = Reference()
    listed = [solvers] if isinstance(solvers, Solver) else solvers
    if not isinstance(listed, Mapping | Sequence) or len(listed) == 0:
        raise ValueError("solvers must be a solver, or a list or a dict of at least one")
    among = list(listed.values() if isinstance(listed, Mapping) else listed)
    for solver in among:
        check_solver("each of solvers", solver)
    if isinstance(listed, Mapping):
        labels = list(map(str, listed))
        if "reference" in (*pairs, *taken) and "reference" in labels:
            raise ValueError('the label "reference" is taken by reference=; choose another')
    else:
        labels = [_label(solver, among) for solver in among]
        labels = ["no frames" if label in (*pairs, *taken) else label for label in labels]
    pairs |= {label: (scene, solver) for label, solver in zip(labels, among, strict=True)}

    problems = prepare([_at_rest(each) for each, _ in pairs.values()])
    if any(each.equilibrium is None or each.equilibrium.is_submerged for each in problems):
        raise ValueError(
            "the body has no rest to move about: it sinks, is neutrally buoyant, or its buoyancy "
            "jumps"
        )
    for each in problems:
        if each.traits.rests_overturned:
            consequence = "the test would be of the capsized hull"
            raise ValueError(
                overturned_message(each.start.quaternion, consequence, "Scenario(upright=False)")
            )
    return {
        # The water is this test's own, so the game's copy of the scene's plays no part.
        label: Entrant(
            problem, solver._replace(water=None) if isinstance(solver, FrameLoop) else solver
        )
        for (label, (_, solver)), problem in zip(pairs.items(), problems, strict=True)
    }


def reference_for(scene: Scenario, reference: ReferenceSpec) -> tuple[Scenario, Reference]:
    if isinstance(reference, Scenario):
        return reference, Reference()
    if isinstance(reference, Buoyancy):
        return floated_by(scene, reference), Reference()
    checks.instance(
        "reference", reference, Reference, "a model such as forces.Pressure(...), or a Scenario"
    )
    return scene, reference or Reference()


def _at_rest(scene: Scenario) -> Scenario:
    """The scene at a heading of 0. A towed body keeps its speed, and a held one its place."""
    water, locks, start = scene.water, scene._locks, None
    is_held = locks.height is not None or locks.roll or locks.pitch
    if is_held and (rest := find_rest(FloatingBody.of(scene))) is not None:
        pose = scene.body._pose_at(rest.state)
        start = Pose(np.add(pose.position, [0, 0, water.level]), pose.quaternion)
    return scene._replace(
        water=Calm(level=water.level, density=water.density, gravity=water.gravity),
        forces=[force for force in scene.forces if force._acts_at_rest()],
        start=start,
        velocity=(*locks.speeds, 0),
        angular_velocity=(0, 0, 0),
    )


def motions_of(run: xr.Dataset, rest: Floats | None = None) -> Floats:
    """The six motions as [motion, time]: the center's place, then the angles away from `rest`."""
    quaternion = quaternion_of(run)
    center = run.position.transpose("axis", "time").values
    if "center_of_mass" in run:
        center = center + rotation.rotate(quaternion, run.center_of_mass.values[:, None])
    if rest is not None:
        undo = rest * [1, -1, -1, -1]
        quaternion = np.array([rotation.multiply(each, undo) for each in np.eye(4)]).T @ quaternion
    return np.vstack([center, np.unwrap(rotation.to_euler(quaternion))])


def gathered(parts: dict[str, xr.Dataset], is_single: bool, **inputs: Any) -> xr.Dataset:
    """Joins the results over `solver`, unless a single solver was given outside a list."""
    import xarray as xr

    result = xr.concat(
        [part.expand_dims(solver=[label]) for label, part in parts.items()], "solver", join="outer"
    )
    for name, variable in result.variables.items():
        if name in ("time", "period", "wavelength"):
            variable.attrs = _labels.attributes(str(name))
    result.attrs = provenance(**inputs)
    return result.isel(solver=0) if is_single else result
