"""One scenario under several solvers, side by side."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import metrics
from .._base import labels as _labels
from .._base import threads as _threads
from .._base.devices import Backend
from .._base.progress import map_with_bar
from .._model.scenario import Scenario, check_scene
from .._model.solvers import FrameLoop, Reference, Solver, check_solver
from .._results import measures
from .._results.provenance import provenance
from .._results.tracks import states_of
from .._solve.growth import measure_growth
from .._solve.problem import WARNINGS, Problem, prepare
from .._solve.reference import ReferenceSpec, reference_problems
from .._solve.reference_growth import reference_growth
from .._solve.seen import at_tick, seen_by
from .._verdict.faults import log_fault, loop_faults, own_fault
from .._verdict.references import References
from .._verdict.rule import judge
from .._verdict.sizes import sizes_of
from .identification.of_runs import explanation
from .logs.track import with_ledger, within
from .simulate import trajectories

if TYPE_CHECKING:
    import xarray as xr

    Entrant = Solver | xr.Dataset

MAX_PADDED_RECORDS = 1_000_000  # solvers × times; 160 MB of results
MAX_PADDING = 10  # times the records that the runs hold; a larger result may grow by no more

_USUAL_DELAY = 2  # frames


def compare(
    scene: Scenario,
    solvers: Sequence[Entrant] | Mapping[str, Entrant] | xr.Dataset | None = None,
    *,
    fps: float | None = None,
    delay: int | None = None,
    reference: ReferenceSpec = None,
    backend: Backend | None = None,
    progress: bool = True,
    threads: int | None = None,
) -> xr.Dataset:
    """Trajectories and metrics over `solver`, whose first entry is "reference".

    `energy_error` keeps its time axis, so its metric is `final_energy_error`. Solvers on different
    clocks are NaN at each other's times, so dozens of frame rates are refused: `sweep` is for
    those. `metrics.table` lists the metrics.

    The limit is a result of over a million records (160 MB) that would be over nine tenths padding:
    some 30 to 40 different rates over 20 s.

    Args:
        solvers: a list, or a dict that labels them. By default the readbacks "none" (CPU
            analytic), "height" and "force", with the `fps` (60), `delay` (2) and `backend` given.
            A log from `read_log` may stand among them, and counts within the scene's duration.
            Its growth rate is that of the loop and the scene that `identify` finds. Where the log
            leaves that open, it is NaN, and the verdict is "unknown" unless the log goes wrong.
        reference: what errors are measured against, when not the reference of the scene's own
            force law: a `Reference`, another buoyancy model, or another `Scenario`. It does not
            change a loop's verdict.
        progress: in Jupyter or a terminal, show a bar once this has taken a second.
        threads: at most; by default one for each core.
    """
    check_scene("scene", scene)
    entrants = _labelled(solvers, {"fps": fps, "delay": delay, "backend": backend})
    labelled = {label: each for label, each in entrants.items() if isinstance(each, Solver)}
    logs = {
        label: within(each, scene, f"the log {label!r}")
        for label, each in entrants.items()
        if not isinstance(each, Solver)
    }
    clocks = {
        label: solver._times(scene.duration)
        for label, solver in labelled.items()
        if isinstance(solver, FrameLoop)
    } | {label: log.time.values for label, log in logs.items()}
    all_times = np.unique(
        np.concatenate(list(clocks.values()) or [FrameLoop()._times(scene.duration)])
    )

    _check_padding([len(clocks.get(label, all_times)) for label in ["reference", *entrants]])

    def solve(label: str) -> _Entry:
        if label in logs:
            return _entry_of_log(logs[label], own, references)
        problem, solver = jobs[label]
        run = trajectories([problem], solver, clocks.get(label, all_times)).isel(body=0, drop=True)
        return _entry_of_run(run, own, problem, solver, references)

    references = References()
    with _threads.limited_to(threads):
        warned: set[str] = set()
        [own] = prepare([scene], warned)
        [reference_run], reference_solver = reference_problems([own], reference, warned)
        jobs: dict[str, tuple[Problem, Solver]] = {"reference": (reference_run, reference_solver)}
        for label, solver in labelled.items():
            jobs[label] = seen_by(solver, [own], warned)[0], solver
        labels = ["reference", *entrants]
        entries = map_with_bar(solve, labels, progress, "runs")

    result = _with_metrics(dict(zip(labels, entries, strict=True)))
    result.coords["settings"] = "solver", [entry.settings for entry in entries]
    described = entrants | logs
    result.attrs = provenance(study="compare", scene=scene, solvers=described, reference=reference)
    return result


def _check_padding(lengths: Sequence[int]) -> None:
    """Refuses a comparison that would grow too large.

    Every run is padded to the length of the reference's, which has the times of them all.
    """
    records = len(lengths) * max(lengths)
    if records > max(MAX_PADDED_RECORDS, MAX_PADDING * sum(lengths)):
        raise ValueError(
            f"compare puts every run on one time axis, and these {len(lengths):,} have "
            f"{max(lengths):,} different times between them. That makes {records:,} records, "
            f"nearly all NaN, and the limit is {MAX_PADDED_RECORDS:,}. For the metrics of many "
            'frame rates, use sweep(scene, loop, {"fps": [...]}); for their trajectories, '
            "simulate each, or compare a few at a time"
        )


class _Entry(NamedTuple):
    run: xr.Dataset
    growth_rate: float
    verdict: str
    settings: str


def _entry_of_run(
    run: xr.Dataset, own: Problem, seen: Problem, solver: Solver, references: References
) -> _Entry:
    """One solver's entry in the comparison.

    `seen` is the problem that the solver ran, which for a loop may be on a copy of the water.
    """
    times, states = run.time.values, states_of(run)
    if isinstance(solver, Reference):
        rates = np.array([[reference_growth(seen)]])
        faults = np.array([[own_fault(seen, times, states)]])
    else:
        rates = measure_growth([seen], [solver])
        sizes = sizes_of(times, states, [seen.traits])[None]
        faults = loop_faults([own], [seen], [solver], sizes, rates, references)
    verdict = judge([seen], [solver], rates, faults).verdict
    return _Entry(run, rates.item(), verdict.item(), repr(solver))


def _entry_of_log(log: xr.Dataset, problem: Problem, references: References) -> _Entry:
    """A log's entry in the comparison. Its growth rate is that of the loop which explains it."""
    run, found = (
        with_ledger(log.drop_vars("asleep", errors="ignore"), problem),
        explanation(log, problem),
    )
    if found is not None and found.scene != problem.scene:
        # The log is of the game's boat, so that is the one to judge.
        [problem] = prepare([found.scene._replace(start=problem.start)], set(WARNINGS))
    fault = log_fault(problem, run.time.values, states_of(run), references)
    if found is None:
        return _Entry(run, math.nan, fault or "unknown", "a log that no one loop explains")
    loop = found.loop
    rates = measure_growth([problem], [loop])
    verdict = judge(at_tick([problem], loop), [loop], rates, np.array([[fault]])).verdict
    return _Entry(run, rates.item(), verdict.item(), f"a log that fits {loop!r}")


def _with_metrics(entries: dict[str, _Entry]) -> xr.Dataset:
    import xarray as xr

    runs = [entry.run.expand_dims(solver=[label]) for label, entry in entries.items()]
    result = xr.concat(runs, "solver", join="outer")
    verdicts = np.array([entry.verdict for entry in entries.values()])
    measured = {
        "growth_rate": ("solver", [entry.growth_rate for entry in entries.values()]),
        "verdict": ("solver", verdicts),
        "stable": ("solver", verdicts == "stable"),
        **{
            name: getattr(metrics, name)(result, entries["reference"].run)
            for name in measures.ERROR_METRICS
        },
        "jitter": metrics.jitter(result),
        "final_energy_error": metrics.energy_error(result),
        "settling_time": metrics.settling_time(result),
        "airborne_fraction": metrics.airborne_fraction(result),
        "capsized": metrics.capsized(result),
    }
    for name, values in measured.items():
        result[name] = values
        result[name].attrs = _labels.attributes(name)
    return result


def _labelled(solvers: Any, settings: dict[str, Any]) -> dict[str, Entrant]:
    import xarray as xr

    solvers = [solvers] if isinstance(solvers, xr.Dataset) else solvers
    given = {name: value for name, value in settings.items() if value is not None}
    if solvers is None:
        late = FrameLoop(**{"delay": _USUAL_DELAY, **given})
        solvers = [late._replace(delay=None)]
        solvers += [late._replace(readback=readback) for readback in ("height", "force")]
    elif given:
        raise ValueError(
            f"{' and '.join(given)} set up the default solvers; with solvers= given, set them in "
            "each FrameLoop"
        )
    if not isinstance(solvers, Mapping | Sequence) or len(solvers) == 0:
        raise ValueError("solvers must be a list or a dict of at least one solver")
    for solver in solvers.values() if isinstance(solvers, Mapping) else solvers:
        if not isinstance(solver, xr.Dataset):
            check_solver("each of solvers", solver)

    if isinstance(solvers, Mapping):
        labelled = {str(label): solver for label, solver in solvers.items()}
    else:
        labelled = {}
        among = [None if isinstance(solver, xr.Dataset) else solver for solver in solvers]
        for solver in solvers:
            if isinstance(solver, xr.Dataset):
                name = solver.attrs.get("source", "log")
                names = [name, *(f"{name} {number + 2}" for number in range(len(labelled)))]
                labelled[next(each for each in names if each not in labelled)] = solver
            else:
                labelled[_label(solver, among)] = solver
    usual = labelled.pop("reference", Reference())
    if not isinstance(usual, Reference) or usual != Reference():
        raise ValueError('the label "reference" is taken; pass that solver as reference=')
    return labelled


def _label(solver: Solver, among: Sequence[Solver | None]) -> str:
    """A solver's label: the readback's name, and whichever settings tell the loops apart."""
    if isinstance(solver, Reference):
        return "reference" if solver == Reference() else f"tolerance={solver.tolerance:g}"
    loops = [other for other in among if isinstance(other, FrameLoop)]
    words = [solver.readback]
    settings = [loop._in_effect() for loop in loops]
    for name, value in solver._in_effect().items():
        # Without a readback a delay means nothing.
        rivals = (each for each in settings if name != "delay" or each["readback"] != "none")
        applies = name != "delay" or solver.readback != "none"
        differs = applies and any(each[name] != value for each in rivals)
        if differs and name != "readback":
            shown = (
                f"copy {among.index(solver)}"
                if name == "water" and value
                else getattr(solver, name)
            )
            words.append(f"{name}={_labels.brief(shown)}")
    return ", ".join(words)
