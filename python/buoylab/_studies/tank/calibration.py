"""Fits a game's model to a better one, and keeps it stable."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base import checks, labels
from ..._base import threads as _threads
from ..._base.checks import Floats
from ..._model.scenario import Scenario, check_scene
from ..._model.solvers import FrameLoop, check_solver
from ..._results import measures
from ..._results.provenance import provenance
from ..._solve.growth import measure_growth
from ..._solve.problem import WARNINGS, prepare
from ..._solve.reference import ReferenceSpec
from ...forces import Damping, Mooring, Pressure
from ...waves import Water
from ..axes import Axis, variants
from ..sweep.evaluate import SweepEvaluator
from .targets import Target, another_sea
from .trials import reference_for

if TYPE_CHECKING:
    import xarray as xr

_MAX_PARAMETERS = 20
_LEAST_POPULATION = 32  # This many candidates fill the lanes.
_AGREEMENT = 1e-4  # of the target's motion: the spread of the population's errors at the end
_WIDEN = "Widen the ranges, fit the drag too, or lower the delay"
_WIDE_RANGE = 20  # a range that spans a larger factor is searched in its logarithm


@dataclass(frozen=True)
class Calibration:
    """The fitted scene, and how it did before and after. Print it for a summary.

    Attributes:
        scene: with the fitted values.
        parameters: those values, by path.
        metrics: `heave_error` and `tilt_error` over `stage` ("before", "after") and `sea`
            ("fitted", "held_out"), and the worst `growth_rate` and `verdict` over `stage`.
        runs: on the held-out sea, over `solver` ("reference", "before", "after"), for
            `plot.trajectories`.
        held_out: that sea; None where the last third of the trajectory stands for it.
    """

    scene: Scenario
    parameters: dict[str, float]
    metrics: xr.Dataset
    runs: xr.Dataset
    held_out: Water | None

    def __str__(self) -> str:
        lines = [f"{path} = {value:.4g}" for path, value in self.parameters.items()]
        unseen = "held-out sea" if self.held_out else "held-out last third"
        for sea, words in (("fitted", "fitted sea"), ("held_out", unseen)):
            errors = self.metrics.sel(sea=sea)
            heave, tilt = 1000 * errors.heave_error.values, np.degrees(errors.tilt_error.values)
            lines.append(
                f"{words}: RMS heave error {heave[0]:.4g} → {heave[1]:.4g} mm, "
                f"tilt error {tilt[0]:.3g} → {tilt[1]:.3g}°"
            )
        rates, verdicts = self.metrics.growth_rate.values, self.metrics.verdict.values
        lines.append(
            f"growth rate: {rates[0]:.3g} → {rates[1]:.3g}/s ({verdicts[0]} → {verdicts[1]})"
        )
        return "\n".join(lines)


def calibrate(
    scene: Scenario,
    loop: FrameLoop,
    parameters: Mapping[str, Sequence[float]],
    *,
    reference: ReferenceSpec | xr.Dataset,
    held_out: Water | tuple[Water, xr.Dataset] | None = None,
    stable_at: Sequence[FrameLoop] = (),
    max_growth_rate: float = -measures.MARGINAL_RATE,
    generations: int = 60,
    seed: int = 0,
    threads: int | None = None,
) -> Calibration:
    """The values that bring the scene under the loop nearest to a reference, and keep it stable.

    It minimizes the squared heave error plus that of the tilt at the body's radius of gyration, by
    differential evolution.

    A moored reference starts with the water's own sideways velocity. The default held-out sea is
    the scene's with another seed, or with waves 30% longer, and a fit that does worse on it draws a
    warning. A gentle sea says little about damping, so give the scene a start above its rest too.

    Args:
        parameters: maps each path into the scene, as in `sweep`, to its (lowest, highest). A
            motion's name picks its term: "drag.linear.heave" or "forces.added_mass.pitch".
        reference: a model such as `forces.Pressure(radiation)`, another `Scenario`, or a trajectory
            on the scene's water. A `Pressure` with no thrust, velocity or current is put on a soft
            `Mooring`; and if it has radiation, it has none of the drag or `Damping` that is fitted.
        held_out: the sea that the result is judged on; by default one like the scene's. With a
            trajectory: a water and the trajectory on it, or by default the last third of the time.
        stable_at: further loops under which it must be stable.
        max_growth_rate: 1/s. By default the verdict must be "stable". A lower rate asks for a
            margin as well, and a higher one accepts a loop on its growth rate alone.
        generations: at most.
        threads: at most; by default one for each core. The result does not depend on it.
    """
    check_scene("scene", scene)
    further = [stable_at] if isinstance(stable_at, FrameLoop) else stable_at
    loops = [loop, *checks.several("stable_at", further, "[FrameLoop(fps=20)]")]
    for each in loops:
        checks.instance("loop, and each of stable_at,", each, FrameLoop, "a FrameLoop")
        check_solver("loop", each)
    if loop.water is not None:
        raise ValueError("the loop's copy of the water cannot follow a held-out sea; leave it out")
    space = _Space(scene, parameters)
    limit = checks.number("max_growth_rate", max_growth_rate)
    needs_verdict = limit <= -measures.MARGINAL_RATE
    if limit == -measures.MARGINAL_RATE:  # Near zero the verdict decides, as for a ball.
        limit = measures.MARGINAL_RATE
    rounds = checks.whole("generations", generations, 1, 10_000)
    number = checks.whole("seed", seed, 0, 2**32 - 1)

    with _threads.limited_to(threads):
        fitted, unseen, sea = _targets(scene, loop, space, reference, held_out)
        judge = _Judge(scene, loops, fitted)
        best = _search(space, judge, (limit, needs_verdict), rounds, number)
        stages = [scene, space.scene_at(best)]
        rates = judge.growth_rates(stages)
        verdicts = judge.verdicts(stages)
        if not rates[1] <= limit:
            raise ValueError(
                f"no values within these ranges are stable: the least growth rate found is "
                f"{rates[1]:.3g}/s, at {space.values_at(best)}, and max_growth_rate is "
                f"{max_growth_rate:g}. {_WIDEN}"
            )
        if needs_verdict and verdicts[1] != "stable":
            raise ValueError(
                f"no values within these ranges are stable in this scene: at "
                f'{space.values_at(best)}, the verdict is "{verdicts[1]}". {_WIDEN}'
            )
        errors = [judge.errors(stages, target) for target in (fitted, unseen)]
        runs = unseen.solve(stages, loop, judge.warned)
    before, after = judge.distances(errors[1])
    if after > 1.01 * before and rates[0] <= limit and verdicts[0] == "stable":
        checks.warn(
            "the fit does worse on the held-out sea than the scene did as it was; fit on a longer "
            "run or a broader sea, or fit fewer parameters"
        )
    tracks = _side_by_side(unseen, runs)
    tracks.attrs = provenance(study="calibrate", scene=scene, loop=loop, parameters=parameters)
    measured = _metrics(errors, rates, verdicts)
    return Calibration(stages[1], space.values_at(best), measured, tracks, sea)


class _Space:
    """The parameters' ranges, as the unit cube."""

    def __init__(self, scene: Scenario, parameters: Mapping[str, Sequence[float]]) -> None:
        if not isinstance(parameters, Mapping) or not 1 <= len(parameters) <= _MAX_PARAMETERS:
            raise ValueError(
                f"parameters must be a dict of 1 to {_MAX_PARAMETERS} ranges, such as "
                '{"drag.rate": (0.1, 10)}'
            )
        self.paths, self.scene = list(parameters), scene
        ranges = []
        for path, ends in parameters.items():
            checks.instance("each key of parameters", path, str, 'a path, such as "drag.rate"')
            ranges.append(checks.array(f"the range of {path!r}", ends, (2,)))
            if ranges[-1][0] >= ranges[-1][1]:
                raise ValueError(f"the range of {path!r} must be (lowest, highest), not {ends}")
            if path.split(".")[0] not in ("body", "buoyancy", "drag", "forces"):
                raise ValueError(
                    f"{path!r} is no part of the model: a path starts with body, buoyancy, drag "
                    "or forces"
                )
        self._low, self._high = np.transpose(ranges)
        self._is_wide = (self._low > 0) & (self._high > _WIDE_RANGE * self._low)
        for corner in (0, 1):  # so that a bad path or bound is named before any time is spent
            self.scene_at(np.full(len(ranges), corner))

    def values_at(self, place: Floats) -> dict[str, float]:
        ratio = np.divide(self._high, self._low, out=np.ones(len(place)), where=self._is_wide)
        even = self._low + place * (self._high - self._low)
        values = np.where(self._is_wide, self._low * ratio**place, even)
        return dict(zip(self.paths, np.clip(values, self._low, self._high).tolist(), strict=True))

    def scene_at(self, place: Floats) -> Scenario:
        axes = [Axis(path, [value], [value]) for path, value in self.values_at(place).items()]
        return next(variants(self.scene, axes))


class _Judge:
    def __init__(self, scene: Scenario, loops: Sequence[FrameLoop], target: Target) -> None:
        self._scene, self._loops, self.target = scene, loops, target
        self._lever = math.sqrt(np.diag(scene.body.inertia)[:2].mean() / scene.body.mass)
        self.warned: set[str] = set()

    def growth_rates(self, scenes: Sequence[Scenario]) -> Floats:
        """Each scene's worst growth rate under any of the loops; NaN with no equilibrium."""
        return np.asarray(measure_growth(prepare(scenes, self.warned), self._loops).max(axis=1))

    def verdicts(self, scenes: Sequence[Scenario]) -> list[str]:
        """Each scene's worst verdict under any of the loops."""
        found = SweepEvaluator(self._loops, ["verdict"], None, warned=WARNINGS).measure(scenes)[
            "verdict"
        ]
        return [min(row, key=measures.VERDICTS.index) for row in found.tolist()]

    def errors(self, scenes: Sequence[Scenario], target: Target) -> measures.Measured:
        runs = target.solve(scenes, self._loops[0], self.warned)
        reference_run = target.reference_run._replace(up=target.reference_run.up[:, None])
        return measures.errors(
            target.attitudes(runs, self._scene.body.center_of_mass), reference_run
        )

    def distances(self, errors: measures.Measured) -> Floats:
        return np.asarray(np.hypot(errors["heave_error"], self._lever * errors["tilt_error"]))

    def motion(self) -> float:
        """The size of the target's own motion (m), measured as the error is."""
        heave, up = self.target.reference_run
        return math.sqrt(heave.var() + self._lever**2 * up.var(axis=1).sum()) or 1.0


def _targets(
    scene: Scenario, loop: FrameLoop, space: _Space, reference: Any, held_out: Any
) -> tuple[Target, Target, Water | None]:
    import xarray as xr

    if isinstance(reference, xr.Dataset):
        whole = Target.recorded(scene, reference, loop)
        if held_out is None:
            return *whole.split(), None
        if not isinstance(held_out, Sequence) or len(held_out) != 2:
            raise ValueError("with a trajectory, held_out must be a water and the trajectory on it")
        sea = another_sea(scene, held_out[0])
        return whole, Target.recorded(scene._replace(water=sea), held_out[1], loop), sea

    reference_run, solver = reference_for(scene, reference)
    moor = False
    if isinstance(reference, Pressure):
        is_adrift = not scene.velocity.any() and all(
            each._acts_at_rest() and not isinstance(each, Mooring) for each in scene.forces
        )
        moor = is_adrift and all(each.flow is None for each in scene.water._layers())
        if reference.radiation is not None:
            reference_run = _without_fitted_drag(reference_run, space, drops_laws=moor)
    sea = another_sea(reference_run, held_out)
    fitted, unseen = _threads.parallel_map(
        lambda each: Target.solved(scene, each, solver, loop, moor),
        [reference_run, reference_run._replace(water=sea)],
    )
    return fitted, unseen, sea


def _without_fitted_drag(reference: Scenario, space: _Space, *, drops_laws: bool) -> Scenario:
    """The reference without the game's drag that is fitted, which stands for its radiation."""
    low, high = (space.scene_at(np.full(len(space.paths), corner)) for corner in (0, 1))
    given = space.scene.drag + space.scene.forces
    ends = zip(low.drag + low.forces, high.drag + high.forces, strict=True)
    fitted = {law: pair for law, pair in zip(given, ends, strict=True) if pair[0] != pair[1]}

    def left(law: Any) -> Any:
        if not isinstance(law, Damping) or law not in fitted:
            return law
        one, other = (each._arguments for each in fitted[law])
        return Damping(**{name: terms * (terms == other[name]) for name, terms in one.items()})

    drag = list(map(left, reference.drag))
    if drops_laws and any(law in fitted and not isinstance(law, Damping) for law in reference.drag):
        drag = [law for law in drag if isinstance(law, Damping)]
    return reference._replace(drag=drag, forces=list(map(left, reference.forces)))


def _search(
    space: _Space, judge: _Judge, demands: tuple[float, bool], generations: int, seed: int
) -> Floats:
    from scipy.optimize import Bounds, differential_evolution

    limit, needs_verdict = demands
    lowest = 1.0
    scale = judge.motion()
    # A candidate that does not float upright is only a poor one.
    quiet = {"tilt"} - judge.warned

    def costs(places: Floats) -> Floats:
        """Each candidate's cost: under 1 by its error if it is stable, and otherwise over 1."""
        nonlocal lowest
        scenes = [space.scene_at(place) for place in places.T]
        excess = np.nan_to_num(judge.growth_rates(scenes) - limit, nan=1e3, posinf=1e3)
        result = 1 + excess
        stable = np.flatnonzero(excess <= 0)
        if len(stable):
            distances = judge.distances(judge.errors([scenes[i] for i in stable], judge.target))
            result[stable] = 1 - scale / (scale + distances)
        # A verdict takes a reference, so only a candidate that would be the new best gets one.
        while needs_verdict and result[best := int(result.argmin())] < lowest:
            if judge.verdicts([scenes[best]]) == ["stable"]:
                lowest = float(result[best])
            else:
                result[best] = 1
        return result

    count = len(space.paths)
    judge.warned |= quiet
    found = differential_evolution(
        costs,  # type: ignore[arg-type]
        Bounds(np.zeros(count), np.ones(count)),
        maxiter=generations,
        popsize=max(math.ceil(_LEAST_POPULATION / count), 8),
        tol=0,
        atol=_AGREEMENT,
        seed=seed,
        polish=False,
        updating="deferred",
        vectorized=True,
    )
    judge.warned -= quiet
    return np.asarray(found.x)


def _metrics(
    errors: Sequence[measures.Measured], rates: Floats, verdicts: Sequence[str]
) -> xr.Dataset:
    import xarray as xr

    variables: dict[str, Any] = {
        name: (("sea", "stage"), [each[name] for each in errors], labels.attributes(name))
        for name in ("heave_error", "tilt_error")
    }
    judged = rates, np.array(verdicts), np.array(verdicts) == "stable"
    for name, values in zip(measures.STABILITY_METRICS, judged, strict=True):
        variables[name] = "stage", values, labels.attributes(name)
    return xr.Dataset(variables, {"sea": ["fitted", "held_out"], "stage": ["before", "after"]})


def _side_by_side(target: Target, runs: xr.Dataset) -> xr.Dataset:
    import xarray as xr

    reference_run = target.run
    if "center_of_mass" not in reference_run:
        reference_run = reference_run.assign(
            center_of_mass=runs.center_of_mass.isel(body=0, drop=True)
        )
    tracks = [reference_run, *(runs.isel(body=stage, drop=True) for stage in range(2))]
    names = ["position", "quaternion", "center_of_mass"]
    labelled = [
        track[names].reset_coords(drop=True).expand_dims(solver=[label])
        for label, track in zip(("reference", "before", "after"), tracks, strict=True)
    ]
    return xr.concat(labelled, "solver", join="outer", combine_attrs="drop_conflicts")
