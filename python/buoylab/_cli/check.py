"""`buoylab check`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from .. import _labels, plot
from .._gate import gate as gates
from .._gate.findings import Finding, failures
from .._gate.gate import Gate
from .._gate.trial import Trial, settings
from .._logs import identify
from .._scenario_file.limits import quantity
from .._theory.advice import advise
from .._theory.verdict import stability
from .assumptions import add_assumptions
from .options import LogOptions, LoopOptions, Source
from .pictures import picture
from .report import Picture, Report, Table, Text
from .sources import Case, open_case
from .studies import check_loop, log_options

_WORDS = {True: "pass", False: "FAIL", None: "skip"}


def check(
    boat: Source,
    loop: LoopOptions,
    logged: LogOptions,
    baseline: bool | None,
    update: bool,
    advice: bool,
) -> Report:
    case = open_case(boat, loop)
    file = case.file
    check_loop(file.loop)
    gate = gates.gate_of(file)
    if given := log_options(logged):
        gates.follow_log(gate, file, **given)
    gate.require(gates.requirements_in(file))
    remark = _keep_to_baseline(gate, case, baseline, update)

    metrics = gate.trial.metrics
    subject = case.name if logged.log is None else f"{logged.log} as a log of {case.name}"
    report = Report(f"buoylab check {subject}", findings=gate.findings)
    report.data = {
        "source": case.name,
        "log": logged.log and str(logged.log),
        "passed": gate.passed,
        "verdict": metrics["verdict"],
        "metrics": metrics,
        "units": {name: units for name in metrics if (units := _units(name))},
        "checks": [asdict(each) for each in gate.findings],
    }
    verdict = f"{subject}{_whose(gate.trial)}: {metrics['verdict'].replace('_', ' ')}"
    report.parts.append(Text("", verdict))
    _add_stability(report, gate.trial)
    rows = [(name, quantity(name, each)) for name, each in metrics.items() if name != "stable"]
    report.parts.append(Table("Metrics", (), rows))
    add_assumptions(report, case)
    _add_checks(report, gate.findings, is_usual=not file._requirements)
    report.data["advice"] = None
    if advice:
        _add_advice(report, gate)
    if logged.log is None and "path" in file._log:
        remark = f"{remark} The file's log is checked only by pytest, or with --log.".strip()
    if remark:
        report.parts.append(Text("", remark))
    report.parts += [
        Picture("Motion" if gate.passed else "Motion of the first run that fails", gate.picture),
        picture("Energy", lambda: _energy(gate.trial)),
    ]
    return report


def _energy(trial: Trial) -> Any:
    runs = trial.comparison
    titles = {"loop": "Frame loop", "log": "Log"}
    return plot.energy(runs.assign_coords(solver=[titles.get(s, s) for s in runs.solver.values]))


def _whose(trial: Trial) -> str:
    """The loop that the verdict belongs to, which for a log may not be the file's."""
    if trial.loop is not None:
        return f" at {settings(trial.loop)}"
    assert trial.log is not None
    with suppress(ValueError):  # too few rows, or no frame loop takes this scene
        found = identify(trial.log, trial.scene, progress=False)  # as `compare` does
        if found.decisive and found.loop is not None:
            return f", which follows {settings(found.loop)}"
    return ", which no one loop explains"


def _add_stability(report: Report, trial: Trial) -> None:
    report.data["stability"] = None
    if trial.loop is not None:  # a log may follow no loop
        found = stability(trial.scene, trial.loop)
        sentence = str(found).replace(" advise(scene, loop) tries", " The advice tries")
        names = ("critical_fps", "critical_delay", "damping_name", "damping_range")
        report.data["stability"] = {"summary": sentence} | {n: getattr(found, n) for n in names}
        report.parts.append(Text("", sentence))


def _add_advice(report: Report, gate: Gate) -> None:
    """For the first run that fails a requirement."""
    failed = (each for each in gate.failed_runs() if each[0].check == "requirement")
    finding, trial = next(failed, (None, gate.trial))
    if finding is None or trial.loop is None or trial.metrics["verdict"] == "no_equilibrium":
        return
    fixes = advise(trial.scene, trial.loop)
    names = ("description", "growth_rate", "heave_error", "tilt_error")
    report.data["advice"] = [{name: getattr(fix, name) for name in names} for fix in fixes]
    heading = f"Advice at {finding.where or settings(trial.loop)}"
    rows = [
        [fix.description, *(quantity(name, getattr(fix, name), 3) for name in names[1:])]
        for fix in (*fixes, fixes.unchanged)
    ]
    report.parts.append(
        Table(heading, ("change, best first", *names[1:]), rows)
        if fixes
        else Text(heading, f"None of the {len(fixes.rejected)} changes that were tried helps.")
    )


def _units(name: str) -> str | None:
    return _labels.attributes(name).get("units")


def _keep_to_baseline(gate: Gate, case: Case, wanted: bool | None, update: bool) -> str:
    """Returns why none was checked, if that needs saying."""
    file = case.file
    baseline = gates.baseline_of(file, of_log=gate.trial.log is not None)
    if update and (case.is_mesh or case.is_changed):
        raise ValueError(
            "a baseline belongs to a scenario file as it is written, so --update-baseline takes "
            "no options that change the scenario. `buoylab init` writes a file for a mesh"
        )
    if update and (wanted is False or file._baseline is False):
        raise ValueError("--update-baseline cannot go with --no-baseline or baseline = false")
    if wanted is None and not update:
        if case.is_mesh or file._baseline is False:
            return ""
        if file._baseline is None and not baseline.path.exists():
            return "There is no baseline; --update-baseline writes one."
        if case.is_changed:
            return "The options change the scenario, so its baseline is not checked."
    if wanted is not False:
        gate.keep_to(replace(baseline, update_flag="--update-baseline"), update=update)
    return ""


def _add_checks(report: Report, findings: list[Finding], *, is_usual: bool) -> None:
    rows = [
        (
            _WORDS[each.passed],
            each.check,
            each.metric,
            each.obtained.split("\n")[0].partition(" (")[0],
            each.wanted,
            each.where or (each.note if each.passed is None else ""),
        )
        for each in findings
    ]
    heading = "Checks (with no [require], it must be stable)" if is_usual else "Checks"
    report.parts.append(Table(heading, ("", "check", "metric", "obtained", "allowed", ""), rows))
    if failed := failures(findings):
        report.parts.append(Text("Failures", "\n\n".join(map(str, failed)), is_aligned=True))
