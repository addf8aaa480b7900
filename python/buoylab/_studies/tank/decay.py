"""Free-decay tests."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._base import checks
from ..._base import threads as _threads
from ..._base.checks import Floats
from ..._geometry import rotation
from ..._geometry.motions import HEAVE, MOTIONS
from ..._geometry.pose import Pose
from ..._model.clock import frame_times
from ..._model.scenario import Scenario
from ..._model.solvers import Reference, Solver
from ..._results.tracks import each_track, require
from ..._solve.reference import ReferenceSpec
from ...forces import Damping
from ..simulate import simulate
from .oscillation import Oscillation, Swings, are_glitches, fit_oscillation, fit_swings, release_of
from .trials import Entrant, Solvers, entrants, gathered, motions_of

if TYPE_CHECKING:
    import xarray as xr

_DRAFT_SHARE = 0.1  # of the mean draft, by default
_ANGLE = 0.05  # rad, by default
_ROUNDS = 6  # of correcting a fitted Damping, at most
_AGREEMENT = 0.003  # of the damping ratio, at which those end


class Decay(NamedTuple):
    times: Floats
    displacement: Floats
    oscillation: Oscillation
    swings: Swings
    offset: float  # at the release, from the middle of the swings
    release_time: float  # s
    duration: float  # s, from the release

    @classmethod
    def of(cls, times: Floats, displacement: Floats) -> Decay:
        is_known = np.isfinite(displacement)
        t, x = times[is_known], displacement[is_known]
        is_sound = ~are_glitches(x)
        t, x = t[is_sound], x[is_sound]
        first = release_of(x)
        t, x = t[first:], x[first:]
        found = fit_oscillation(t, x)
        offset = float(x[0] - np.median(x[len(x) // 4 :]))
        return cls(times, displacement, found, fit_swings(t, x, found), offset, t[0], t[-1] - t[0])

    def inertia(self, spring: float) -> float:
        """With the water that moves along (kg or kg·m²), from the stiffness and the period."""
        period, ratio, _ = self.oscillation
        return spring * (period / (2 * math.pi)) ** 2 * (1 - ratio**2) if ratio < 1 else math.nan


def decay(
    scene: Scenario | xr.Dataset | xr.DataArray | Sequence[ArrayLike],
    solvers: Solvers = None,
    *,
    motion: str = "heave",
    offset: float | None = None,
    reference: ReferenceSpec | xr.Dataset | xr.DataArray | Sequence[ArrayLike] = None,
    threads: int | None = None,
) -> xr.Dataset:
    """A release in calm water: its `displacement` over `time`, its `period` and its damping.

    `period` and `damping_ratio` are those of the damped oscillator that best fits the first eight
    swings, and `misfit` is the RMS that it leaves, as a share of the motion's. The period is the
    damped one: infinite if the body creeps back, and NaN if nothing restores it. A growing swing
    has a negative ratio.

    Over all the swings, the ratio is fitted as `linear_ratio` + `quadratic_ratio` × amplitude, and
    `swing_ratio` is what each `amplitude` showed. A scene also gives the two terms as forces,
    `linear_damping` and `quadratic_damping`. With a reference, `fitted_linear` and
    `fitted_quadratic` are what each solver needs to decay as that does; see `Damping.from_decay`.

    Args:
        scene: its waves, start and thrust are left out. Or a record, which is measured as it is: a
            trajectory such as a log, a DataArray over time, or (times, values) in s and m or rad.
        solvers: one, by default `Reference()`. A list or a dict adds a `solver` dimension.
        motion: "heave", "roll" or "pitch".
        offset: from rest (m or rad); by default a tenth of the mean draft, or 0.05 rad.
        reference: adds the solver "reference": a model such as `forces.Pressure(radiation)` in
            place of the scene's buoyancy, another `Scenario`, or a record, which then sets the
            offset and the duration.
        threads: at most; by default one for each core.
    """
    row = MOTIONS.index(checks.choice("motion", motion, MOTIONS[2:5]))
    if _is_record(scene):
        if any(each is not None for each in (solvers, offset, reference)):
            raise ValueError(
                "a trajectory is measured as it is, with no solvers, offset or reference"
            )
        return gathered({"trajectory": _dataset(_recorded(scene, row), row)}, True, study="decay")
    if offset is not None and checks.number("offset", offset) == 0:
        raise ValueError("offset must not be 0, or there is nothing to decay")

    given: Any = reference
    found = {"reference": _recorded(given, row)} if _is_record(given) else {}
    with _threads.limited_to(threads):
        field = entrants(checked := _checked(scene, row), solvers, None if found else given, found)
        first, duration = next(iter(field.values())), checked.duration
        if found:
            offset, duration = offset or found["reference"].offset, found["reference"].duration
        shift = offset or (_DRAFT_SHARE * first.mean_draft if row == HEAVE else _ANGLE)
        runs = _threads.parallel_map(
            lambda each: _released(each, row, float(shift), duration), list(field.values())
        )
        found |= zip(field, runs, strict=True)
        fits = {}
        if reference is not None:
            games = [label for label in field if label != "reference"]
            fits = {
                label: _fitted_terms(field[label], found[label], found["reference"], row)
                for label in games
            }
            fits["reference"] = fits[games[0]] if len(games) == 1 else np.full(2, np.nan)
        parts = {
            label: _dataset(each, row).assign(
                _forces(each, field.get(label, first), fits.get(label), row)
            )
            for label, each in found.items()
        }
    is_single = reference is None and (solvers is None or isinstance(solvers, Solver))
    return gathered(
        parts,
        is_single,
        study="decay",
        scene=scene,
        solvers=solvers,
        reference=reference,
        offset=shift,
    )


def _checked(scene: Any, row: int) -> Scenario:
    checks.instance("scene", scene, Scenario, "a Scenario, or a record such as (times, values)")
    assert isinstance(scene, Scenario)
    if MOTIONS[row] not in scene.free:
        raise ValueError(
            f"the scene's {MOTIONS[row]} is locked, so it cannot decay; add it to free="
        )
    return scene


def _is_record(given: object) -> bool:
    import pandas as pd
    import xarray as xr

    return isinstance(given, xr.Dataset | xr.DataArray | pd.Series | tuple | list | np.ndarray)


def _recorded(record: Any, row: int) -> Decay:
    import xarray as xr

    if isinstance(record, xr.Dataset):
        require(record, "position", "quaternion")
        if record.position.ndim > 2:
            raise ValueError("the trajectory holds several runs; select one with .sel")
        [(_, run)] = each_track(record)
        return Decay.of(run.time.values, motions_of(run)[row])
    if hasattr(record, "to_xarray"):  # a Series over time
        record = record.rename_axis("time").to_xarray()
    if isinstance(record, xr.DataArray):
        if record.dims != ("time",) or "time" not in record.coords:
            raise ValueError(f"a record must be over the coordinate time alone, not {record.dims}")
        known, clock = record.dropna("time"), record.time.values
        seconds = known.time.values
        if clock.dtype.kind in "mM":
            seconds = (seconds - clock[0]) / np.timedelta64(1, "s")
        record = seconds, known.values
    times, values = checks.array("a record, as (times, values),", record, (2, None))
    if len(times) < 2 or (np.diff(times) <= 0).any():
        raise ValueError("a record's times must ascend")
    if row != HEAVE and np.ptp(values) > np.pi:
        raise ValueError(
            f"the record's {MOTIONS[row]} spans {np.ptp(values):.3g} rad, more than half a turn. "
            "If it is in degrees, give np.radians(values)"
        )
    return Decay.of(times, values)


def _released(entrant: Entrant, row: int, offset: float, duration: float) -> Decay:
    scene, rest, shift = entrant.problem.scene, entrant.problem.start, offset * np.eye(6)[row]
    center = rest._to_world(scene.body.center_of_mass)
    turned = rotation.multiply(rotation.from_rotation_vector(shift[3:]), rest.quaternion)
    start = Pose(center + shift[:3] - rotation.matrix(turned) @ scene.body.center_of_mass, turned)
    times = None
    if isinstance(entrant.solver, Reference):
        # Two dozen samples to the quickest swing.
        rate = 60 * math.ceil(4 * entrant.dry_frequencies.max() / 60)
        times = frame_times(duration, rate)
    run = simulate(scene._replace(start=start, duration=duration), entrant.solver, times=times)
    displacement = motions_of(run, rest.quaternion)[row] - (center[2] if row == HEAVE else 0)
    return Decay.of(run.time.values, displacement)._replace(offset=offset)


def _own_terms(scene: Scenario, row: int) -> Floats:
    laws = [law for law in scene.drag + scene.forces if isinstance(law, Damping)]
    return sum((np.array([law.linear[row], law.quadratic[row]]) for law in laws), np.zeros(2))


def _with_terms(entrant: Entrant, row: int, terms: Floats) -> Entrant:
    """The entrant with these as its only `Damping` of that motion."""
    scene, only = entrant.problem.scene, np.eye(6)[row]

    def cleared(law: Any) -> Any:
        if not isinstance(law, Damping):
            return law
        return Damping(linear=law.linear * (1 - only), quadratic=law.quadratic * (1 - only))

    added = Damping(linear=terms[0] * only, quadratic=terms[1] * only)
    scene = scene._replace(
        drag=[*map(cleared, scene.drag), added], forces=list(map(cleared, scene.forces))
    )
    return entrant._replace(problem=replace(entrant.problem, scene=scene))


def _ratios_of_unit_terms(found: Decay, spring: float) -> Floats:
    """What a linear term of 1 adds to the linear ratio, and a quadratic one to the other.

    They are 1 / 2√(k m) and 4 / 3πm, from the work that each does in a swing.
    """
    inertia = found.inertia(spring)
    return np.array([1 / (2 * math.sqrt(abs(spring * inertia))), 4 / (3 * math.pi * inertia)])


def _fitted_terms(entrant: Entrant, own: Decay, target: Decay, row: int) -> Floats:
    """The `Damping` terms with which the entrant loses what the target does, at each amplitude."""
    from scipy.optimize import nnls

    def ratios(found: Decay) -> Floats:
        return Swings(sizes, *np.nan_to_num(found.swings[1:])).ratio_at(sizes)

    terms, spring = _own_terms(entrant.problem.scene, row), float(entrant.springs[row - HEAVE])
    if math.isnan(target.oscillation.period) or math.isnan(own.oscillation.period):
        return np.full(2, np.nan)
    swung = target.swings.amplitudes
    sizes = np.linspace(swung.min(), swung.max(), 9) if len(swung) else np.zeros(1)
    if math.isnan(own.inertia(spring)):  # It creeps back, so only a run with less damping tells.
        terms = np.zeros(2)
        own = _released(_with_terms(entrant, row, terms), row, target.offset, target.duration)
    units = _ratios_of_unit_terms(own, spring)
    is_linear = math.isnan(target.swings.quadratic_ratio)
    basis = np.column_stack([np.ones(len(sizes)), sizes * (not is_linear)])
    for _ in range(_ROUNDS * bool(np.isfinite(units).all())):
        wanted = basis @ (units * terms) + ratios(target) - ratios(own)
        better = nnls(basis, wanted)[0] / units
        is_settled = (
            np.abs(basis @ (units * (better - terms))).max()
            <= _AGREEMENT * np.abs(ratios(target)).max()
        )
        terms = better
        if is_settled:
            break
        own = _released(_with_terms(entrant, row, terms), row, target.offset, target.duration)
    return terms


def _forces(found: Decay, entrant: Entrant, fitted: Floats | None, row: int) -> dict[str, Any]:
    whole = np.array(found.swings[1:]) / _ratios_of_unit_terms(
        found, float(entrant.springs[row - HEAVE])
    )
    units = ("N·s/m", "N·s²/m²") if row == HEAVE else ("N·m·s", "N·m·s²")
    variables = {}
    for place, term in enumerate(("linear", "quadratic")):
        labels = {"long_name": f"{term} damping", "units": units[place]}
        variables[f"{term}_damping"] = (), whole[place], labels
        if fitted is not None:
            variables[f"fitted_{term}"] = (
                (),
                fitted[place],
                labels | {"long_name": f"{term} term of Damping"},
            )
    return variables


def _dataset(found: Decay, row: int) -> xr.Dataset:
    import xarray as xr

    unit = "m" if row == HEAVE else "rad"
    amplitudes, ratios = found.swings.measured()

    def labels(words: str, units: str = "1") -> dict[str, str]:
        return {"long_name": words, "units": units}

    return xr.Dataset(
        {
            "displacement": ("time", found.displacement, labels(MOTIONS[row], unit)),
            "period": found.oscillation.period,
            "release_time": ((), found.release_time, labels("time of the release", "s")),
            "damping_ratio": ((), found.oscillation.damping_ratio, labels("damping ratio")),
            "misfit": ((), found.oscillation.misfit, labels("share left unexplained")),
            "linear_ratio": (
                (),
                found.swings.linear_ratio,
                labels("damping ratio of a small swing"),
            ),
            "quadratic_ratio": (
                (),
                found.swings.quadratic_ratio,
                labels("its gain with amplitude", f"1/{unit}"),
            ),
            "amplitude": ("swing", amplitudes, labels("amplitude", unit)),
            "swing_ratio": ("swing", ratios, labels("damping ratio")),
        },
        {"time": found.times, "swing": np.arange(len(amplitudes))},
    )
