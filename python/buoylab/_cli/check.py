"""`buoylab check`."""

from __future__ import annotations

import re
from dataclasses import asdict, replace
from typing import Any

from .. import plot
from .._base import labels
from .._regression import check as regression
from .._regression.check import RegressionCheck
from .._regression.findings import Finding, failures
from .._regression.run import RegressionRun, settings
from .._solve.problem import WARNINGS, prepare
from .._studies.diagnosis.advice import Advice, advice_for
from .._studies.diagnosis.envelope import envelope_of
from .._studies.diagnosis.stability import Stability, stability_of
from .._studies.identification.of_runs import explanation
from . import answer
from .assumptions import add_assumptions
from .guessed_drag import add_working_drags, over_plausible_drags
from .options import LogOptions, LoopOptions, Source
from .pictures import picture
from .report import Either, Part, Picture, Report, ReportTable, Section, Text
from .sources import USUAL_DRAG, Case, open_case, say_if_slow
from .studies import check_loop, log_options

_WORDS = {True: "pass", False: "FAIL", None: "skip"}
_QUANTITY = re.compile(r"(\d[\d.]*(?:e[-+]?\d+)?) (m|rad)(?![\w/])")
_FEW_CHECKS = 12
_STABILITY = (
    "critical_fps",
    "critical_delay",
    "damping_name",
    "damping_range",
    "lowest_fps",
    "longest_delay",
    "remarks",
)


def check(
    boat: Source,
    loop: LoopOptions,
    logged: LogOptions,
    baseline: bool | None,
    update: bool,
    advice: bool,
    envelope: bool,
) -> Report:
    case = open_case(boat, loop)
    file = case.file
    check_loop(file.loop)
    say_if_slow(file.scene)
    gate = regression.check_of(file)
    if given := log_options(logged):
        regression.follow_log(gate, file, **given)
    is_drag_guessed = case.is_mesh and "drag" not in case.said and not given
    gate.require(
        over_plausible_drags(file._requirements) if is_drag_guessed else file._requirements
    )
    remarks = [_keep_to_baseline(gate, case, baseline, update)]
    if not given and "path" in file._log:
        remarks.append(_check_own_log(gate, case, baseline, update))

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
    verdict += f" at a guessed drag of {USUAL_DRAG:g}/s" * is_drag_guessed
    report.parts += [
        Text("", verdict, style="aside"),
        answer.verdict_in_words(metrics["verdict"], passed=gate.passed),
    ]
    if is_drag_guessed:
        add_working_drags(report, gate)
    found = _add_stability(report, gate.trial)
    report.data |= {"envelope": None, "advice": None}
    plots = _add_envelope(report, gate.trial) if envelope and gate.trial.loop else []
    heading = "Motion" if gate.passed else "Motion of the first run that fails"
    report.parts.append(answer.boat_and_motion(gate.trial, Picture(heading, gate.picture)))
    _add_map_and_fixes(report, gate.trial, found, _advice(gate, found) if advice else None)

    _add_checks(report, gate.findings, is_usual=not file._requirements)
    if remark := " ".join(dict.fromkeys(filter(None, remarks))):
        report.parts.append(Text("", remark))
    rows = [
        (n.replace("_", " "), labels.reading(n, each))
        for n, each in metrics.items()
        if n != "stable"
    ]
    energy = picture("Energy", lambda: _energy(gate.trial))
    report.parts.append(Either([ReportTable("Metrics", (), rows), *plots, energy]))
    add_assumptions(report, case, is_brief=True)
    return report


def _check_own_log(gate: RegressionCheck, case: Case, baseline: bool | None, update: bool) -> str:
    """Checks the file's [log] as pytest does. Returns what was left out, if anything."""
    if case.is_changed:
        return "The options change the scenario, so its log is not checked."
    of_log = regression.check_of(case.file)
    regression.follow_log(of_log, case.file)
    of_log.require(case.file._requirements)
    remark = _keep_to_baseline(of_log, case, baseline, update)
    gate.include(of_log, "the log")
    return remark.replace("There is no baseline;", "The log has no baseline;")


def _energy(trial: RegressionRun) -> Any:
    runs = trial.comparison
    titles = {"loop": "Frame loop", "log": "Log"}
    return plot.energy(runs.assign_coords(solver=[titles.get(s, s) for s in runs.solver.values]))


def _whose(trial: RegressionRun) -> str:
    """The loop that the verdict belongs to, which for a log may not be the file's."""
    if trial.loop is not None:
        return f" at {settings(trial.loop)}"
    assert trial.log is not None
    found = explanation(trial.log, prepare([trial.scene], set(WARNINGS))[0])  # as in `compare`
    return f", which follows {settings(found.loop)}" if found else ", which no one loop explains"


def _add_stability(report: Report, trial: RegressionRun) -> Stability | None:
    report.data["stability"] = None
    if trial.loop is None:  # a log may follow no loop
        return None
    found = stability_of(trial.outcome, progress=True)
    sentence = str(found).replace(" advise(scene, loop) tries", " The advice tries")
    report.data["stability"] = {"summary": sentence} | {n: getattr(found, n) for n in _STABILITY}
    report.parts.append(Text("", sentence))
    return found


def _add_envelope(report: Report, trial: RegressionRun) -> list[Picture]:
    """Returns its plot."""
    if trial.outcome.verdict in ("no_equilibrium", "unstable", "marginal"):
        return []  # These hold at rest in calm water, so no drop, sea or speed is safe.
    found = envelope_of(trial.outcome, progress=True)
    limits = {name: getattr(found, name) for name in ("drop", "wave_scale", "speed")}
    report.data["envelope"] = {"summary": str(found)} | limits
    report.parts.append(Text("", str(found)))
    return [picture("Envelope", lambda: plot.envelope(found))]


def _advice(gate: RegressionCheck, own: Stability | None) -> tuple[Advice, str] | None:
    """For the first run that fails a requirement, or else for a remark on the file's own.

    It comes with that run's settings.
    """
    failed = (each for each in gate.failed_runs() if each[0].check == "requirement")
    finding, trial = next(failed, (None, gate.trial))
    if finding is None and not (own and own.remarks):
        return None
    if trial.loop is None or trial.metrics["verdict"] == "no_equilibrium":
        return None
    found = own if own and trial is gate.trial else stability_of(trial.outcome, progress=True)
    where = (finding and finding.where) or settings(trial.loop)
    return advice_for(trial.outcome, found, progress=True), where


def _add_map_and_fixes(
    report: Report,
    trial: RegressionRun,
    found: Stability | None,
    advised: tuple[Advice, str] | None,
) -> None:
    row: list[Part] = []
    said = [str(found)]
    if trial.loop is not None and trial.metrics["verdict"] != "no_equilibrium":
        row.append(Section([answer.stability_map(trial.scene, trial.loop)]))
        said.append(str(trial.loop.remedy))
    if advised is not None:
        row.append(answer.best_fix(*advised))
    report.parts.append(Section(row, is_row=True))
    if advised is not None:
        names = ("description", *answer.FIX_METRICS)
        report.data["advice"] = [{name: getattr(fix, name) for name in names} for fix in advised[0]]
        report.parts.append(answer.all_fixes(*advised))
        said += [fix.description for fix in advised[0]]
    report.parts.append(answer.remedies_named(said))


def _units(name: str) -> str | None:
    return labels.attributes(name).get("units")


def _keep_to_baseline(gate: RegressionCheck, case: Case, wanted: bool | None, update: bool) -> str:
    """Returns why none was checked, if that needs saying."""
    file = case.file
    baseline = regression.baseline_of(file, of_log=gate.trial.log is not None)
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
    """A terminal keeps the units of the scenario file, in which the limits are written."""

    def parts(shown: list[Finding]) -> list[Part]:
        rows = [
            (
                _WORDS[each.passed],
                each.check,
                each.metric,
                each.obtained.split("\n")[0].partition(" (")[0],
                each.wanted,
                each.where or (each.note if each.passed is None else ""),
            )
            for each in shown
        ]
        heading = "Checks (with no [require], it must be stable)" if is_usual else "Checks"
        table = ReportTable(heading, ("", "check", "metric", "obtained", "allowed", ""), rows)
        # The table says all of a failure that has no more to it.
        failed = [
            each
            for each in failures(shown)
            if each.note or each.frame or "\n" in each.obtained or " (" in each.obtained
        ]
        details = Text("Failures", "\n\n".join(map(str, failed)), is_aligned=True)
        return [table, details] if failed else [table] * bool(rows)

    # A terminal lists only the rest of many that pass, which its last line counts.
    listed = [each for each in findings if len(findings) <= _FEW_CHECKS or not each.passed]
    report.parts.append(Either(parts(list(map(_in_mm_and_degrees, findings))), parts(listed)))


def _in_mm_and_degrees(finding: Finding) -> Finding:
    def converted(found: re.Match[str]) -> str:
        return labels.reading("heave_error" if found[2] == "m" else "tilt_error", float(found[1]))

    if finding.metric == "scenario":  # Its texts are the file's own settings.
        return finding
    expected, obtained, allowed = (
        _QUANTITY.sub(converted, text)
        for text in (finding.expected, finding.obtained, finding.allowed)
    )
    return replace(finding, expected=expected, obtained=obtained, allowed=allowed)
