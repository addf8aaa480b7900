"""Baselines: the metrics of one run, kept in a small JSON file and compared later."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._base import atomic, checks, labels, own_files
from .._files.scenario import text
from .._files.scenario.limits import NUMBERS, quantity
from .._results import measures, summary
from .._results.migration import NEW_ARGUMENTS, radiates_in_waves
from .._solve.problem import FloatingBody
from ..forces import Probes
from ..waves import Calm
from .findings import Finding
from .run import Motion, RegressionRun

FORMAT = 2

_SHARE = 0.02  # of a metric, or of the motion's range, that it may move by
_LEAST_LENGTH = _LEAST_ANGLE = 1e-4  # m and rad: well above a float32 loop's rounding
_LEAST_JITTER = 0.1  # m/s³
_CHAOTIC = ("unstable", *measures.RUN_FAULTS)  # The sizes of such a run's errors say nothing.
_FRAMES = 48  # that are kept
_DAMAGE = ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError


@dataclass(frozen=True)
class Baseline:
    path: Path
    tolerances: Mapping[str, float] = field(default_factory=dict)  # in place of the stored ones
    update_flag: str = "--buoylab-update"

    def write(self, trial: RegressionRun, inputs: Mapping[str, Any]) -> list[Finding]:
        self._check_replaceable()
        values = _kept_metrics(trial)
        if unknown := [name for name, each in values.items() if each != each]:
            note = f"NaN cannot be a baseline; the verdict is {trial.metrics['verdict']}"
            return [Finding("baseline", name, False, obtained="nan", note=note) for name in unknown]
        content: dict[str, Any] = {"format": FORMAT, "scenario": inputs}
        content["metrics"] = {name: self._entry(name, each, trial) for name, each in values.items()}
        if "heave_error" in values:
            content["frames"] = self._frames(trial.motion)
        atomic.write(self.path, _layout(content))
        return [Finding("baseline", "baseline file", True, obtained=f"wrote {self.path}")]

    def check(self, trial: RegressionRun, inputs: Mapping[str, Any]) -> list[Finding]:
        findings = self._findings(trial, inputs)
        failed = [each for each in findings if not each.passed]
        is_same_scene = all(each.metric not in ("scenario", "baseline file") for each in failed)
        is_unexplained = failed and is_same_scene and not any(each.note for each in failed)
        if not is_unexplained or self._read()["format"] > 1 or not (cause := _old_fault(trial)):
            return findings
        note = (
            f"the baseline may have recorded a wrong answer: an earlier buoylab {cause}. If "
            f"nothing else has changed, write it again with {self.update_flag}"
        )
        return [replace(each, note=note) if each is failed[0] else each for each in findings]

    def _findings(self, trial: RegressionRun, inputs: Mapping[str, Any]) -> list[Finding]:
        if not self.path.exists():
            note = f"write it with {self.update_flag}, read it over, and commit it"
            return [
                Finding("baseline", "baseline file", False, str(self.path), "missing", note=note)
            ]
        stored = self._read()
        findings = []
        if stored["format"] == 1:  # It names none of the new arguments, whatever they are.
            inputs = {n: v for n, v in inputs.items() if n.rpartition(".")[2] not in NEW_ARGUMENTS}
            if [v for n, v in inputs.items() if n.partition(".")[0] == "buoyancy"] == ["Hull"]:
                del inputs["buoyancy"]
        if changed := summary.changes(stored["scenario"], inputs):
            note = f"if that is meant, write the baseline again with {self.update_flag}"
            expected = f"as in {self.path.name}"
            findings.append(
                Finding("baseline", "scenario", False, expected, "\n".join(changed), note=note)
            )
        values = trial.metrics | {"duration": float(trial.motion.time[-1])}
        entries = stored["metrics"]
        is_chaotic = values["verdict"] in _CHAOTIC
        names = measures.STABILITY_METRICS if is_chaotic else entries
        findings += [self._compared(n, entries[n], values[n]) for n in entries if n in names]
        findings += [
            Finding("baseline", name, False, "an entry", "none", note=f"use {self.update_flag}")
            for name in _kept_metrics(trial)
            if name not in entries
            and entries["verdict"]["value"] == values["verdict"]
            and not (stored["format"] == 1 and name in measures.NEW_IN_FORMAT_2)
        ]
        failed = {each.metric for each in findings if not each.passed}
        is_same_rate = "growth_rate" not in failed or math.isnan(values["growth_rate"])
        if (
            stored["format"] == 1
            and failed & {"scenario", "verdict"} == {"verdict"}
            and is_same_rate
        ):
            return [self._as_wrong(each) if each.metric == "verdict" else each for each in findings]
        if "frames" not in stored:
            return findings
        frames, first = self._compared_frames(stored["frames"], trial.motion)
        return [
            each if each.passed or each.metric == "scenario" else replace(each, frame=first)
            for each in findings + frames
        ]

    def _check_replaceable(self) -> None:
        if not own_files.may_replace(self.path, own_files.BASELINE):
            raise ValueError(own_files.why_kept(self.path, own_files.BASELINE))
        is_newer = False
        with suppress(OSError, *_DAMAGE):
            is_newer = json.loads(text.read(atomic.target_of(self.path)))["format"] > FORMAT
        if is_newer:
            raise ValueError(
                f"{self.path} has a newer format, so it is left as it is; upgrade buoylab, or "
                "delete that file"
            )

    def _as_wrong(self, verdict: Finding) -> Finding:
        """Format 1 holds the sign of the growth rate as its verdict."""
        note = (
            "the baseline recorded a wrong answer. An earlier buoylab took "
            f'"{verdict.expected}" from the growth rate in calm water alone. By the scene\'s own '
            f'run, "{verdict.value}" is right. Once the run meets its requirements, write the '
            f"baseline again with {self.update_flag}"
        )
        return replace(verdict, note=note)

    def motion(self) -> Motion | None:
        stored = self._read() if self.path.exists() else {}
        return _motion(stored["frames"]) if "frames" in stored else None

    def _entry(self, name: str, value: Any, trial: RegressionRun) -> dict[str, Any]:
        if not isinstance(value, float):
            return {"value": value}
        entry = {"units": labels.attributes(name).get("units", "1"), "value": _rounded(value, 5)}
        if math.isinf(value):
            return entry
        least = {
            "growth_rate": measures.MARGINAL_RATE,
            "energy_error": trial.scene.body.mass * trial.scene.water.gravity * _LEAST_LENGTH,
            "jitter": _LEAST_JITTER,
            "settling_time": 0.5,  # it jumps by half a period as a peak crosses the band
            "airborne_fraction": 0.01,
        }.get(name, _LEAST_LENGTH)
        usual = _rounded(max(_SHARE * abs(value), least), 2)
        return entry | {"tolerance": self.tolerances.get(name, usual)}

    def _frames(self, motion: Motion) -> dict[str, Any]:
        """Dense at first, where a change usually shows."""
        count = int(np.count_nonzero(np.isfinite(motion.heave)))
        kept = np.unique(np.ceil((count - 1) * np.linspace(0, 1, _FRAMES) ** 2).astype(int))
        time, heave, roll, pitch = (each[kept] for each in motion)
        swings = {
            "heave": max(_SHARE * np.ptp(heave), _LEAST_LENGTH),
            "tilt": max(_SHARE * max(np.ptp(roll), np.ptp(pitch)), _LEAST_ANGLE),
        }
        series = {"time": time, "heave": heave, "roll": roll, "pitch": pitch}
        return {
            **{name: (each.round(6) + 0.0).tolist() for name, each in series.items()},
            "tolerance": {n: self.tolerances.get(n, _rounded(s, 2)) for n, s in swings.items()},
            "units": {"heave": "m", "pitch": "rad", "roll": "rad", "tilt": "rad", "time": "s"},
        }

    def _compared(self, name: str, entry: Mapping[str, Any], value: Any) -> Finding:
        expected, allowed = entry["value"], "no change"
        passed = value == expected
        if isinstance(value, float):
            expected = float(expected)
            tolerance = self.tolerances.get(name, entry.get("tolerance", 0))
            # Both are rounded alike, so that a tolerance of 0 can be met.
            rounded = float(_rounded(value, 5))
            passed = rounded == expected or abs(value - expected) <= tolerance
            if math.isfinite(expected):
                allowed = f"± {quantity(name, tolerance)}"
        texts = quantity(name, expected), quantity(name, value)
        return Finding("baseline", name, passed, *texts, allowed, value)

    def _compared_frames(
        self, frames: Mapping[str, Any], motion: Motion
    ) -> tuple[list[Finding], str]:
        stored = _motion(frames)
        stored = Motion(*(each[stored.time <= motion.time[-1] + 1e-6] for each in stored))
        findings, differs = [], np.zeros(len(stored.time), bool)
        for name, distances in stored.distances(motion).items():
            tolerance = self.tolerances.get(name, frames["tolerance"][name])
            outside = ~(distances <= tolerance + 1e-5)  # the stored times and values are rounded
            differs |= outside
            most = float(distances.max(initial=0))
            obtained, allowed = (quantity(f"{name}_error", each) for each in (most, tolerance))
            texts = "the baseline's frames", f"up to {obtained} from them", f"± {allowed}"
            findings.append(Finding("baseline", name, not outside.any(), *texts, most))
        if not differs.any():
            return findings, f"none of the {len(differs)} that the baseline keeps"
        at = int(differs.argmax())
        first = motion.frame_at(stored.time[at])
        if at:
            first += f"; frame {motion.frame_at(stored.time[at - 1])} is the last kept that agrees"
        return findings, first

    def _read(self) -> dict[str, Any]:
        try:
            stored: dict[str, Any] = json.loads(text.read(self.path))
            if stored["format"] <= FORMAT:
                _check_entries(stored)
        except (OSError, *_DAMAGE) as error:
            causes = {
                KeyError: f"it lacks {error}",
                TypeError: f"an entry has the wrong type ({error})",
            }
            cause = causes.get(type(error), error)
            remedy = f"Write it again with {self.update_flag}"
            if not own_files.may_replace(self.path, own_files.BASELINE):
                remedy = f"Name another file, or delete it and write it with {self.update_flag}"
            raise ValueError(f"{self.path} is no baseline: {cause}. {remedy}") from None
        if stored["format"] > FORMAT:
            raise ValueError(f"{self.path} has format {stored['format']}; upgrade buoylab")
        return stored


def _old_fault(trial: RegressionRun) -> str | None:
    """What the buoylab of format 1 did differently with this scene, if anything."""
    scene, floating = trial.scene, FloatingBody.of(trial.scene)
    if floating.body != scene.body:
        return "floated this open boat as if it were full of water"
    if getattr(floating.buoyancy, "max_edge", None) != getattr(scene.buoyancy, "max_edge", None):
        return "did not split this hull to follow the waves"
    if getattr(scene.buoyancy, "mismatch", None) is not None:
        return "fitted pontoons to small motions alone"
    if scene.body._in_effect()["mass_rule"] is not None:
        return "gave this body the mass properties of a solid, and not its engine's"
    if isinstance(scene.buoyancy, Probes) and scene.buoyancy._feels_waves():
        return "took the probes' drag against the current alone"
    if any(map(radiates_in_waves, scene.forces)) and not isinstance(scene.water, Calm):
        return "took added mass and its damping against still water"
    return None


def _kept_metrics(trial: RegressionRun) -> dict[str, Any]:
    values = {name: each for name, each in trial.metrics.items() if name != "stable"}
    if math.isnan(values["growth_rate"]) and values["verdict"] != "no_equilibrium":
        del values[
            "growth_rate"
        ]  # A log that no loop explains has none, nor has a lift that jumps.
    if values["verdict"] in _CHAOTIC:
        return {name: values[name] for name in measures.STABILITY_METRICS if name in values}
    if trial.log is not None:  # a log that is cut short must not pass
        values["duration"] = float(trial.motion.time[-1])
    return values


def _check_entries(stored: Mapping[str, Any]) -> None:
    checks.instance("its scenario", stored["scenario"], dict, "a table")
    summary.changes(stored["scenario"], stored["scenario"])  # raises if it cannot be compared
    for name in ("verdict", *stored["metrics"]):
        entry = stored["metrics"][name]
        if name not in (*measures.METRICS, "status", "duration"):
            raise ValueError(f"there is no metric {name!r}")
        if name in (*NUMBERS, "duration"):
            tolerance = float(entry.get("tolerance", 0) + 0)  # a number, and not its text
            if math.isnan(float(entry["value"])) or not 0 <= tolerance < math.inf:
                raise ValueError(f"{name} needs a value that is not NaN, and a finite tolerance")
        elif not isinstance(entry["value"], str | bool):
            raise ValueError(f"{name} must be a word, true or false")
    if "frames" in stored:
        frames = np.array(_motion(stored["frames"]))
        if frames.ndim != 2 or frames.size == 0 or not (np.abs(frames) <= checks.LARGEST).all():
            raise ValueError("its frames must be lists of finite numbers")
        if (np.diff(frames[0]) < 0).any():  # frames past the end of a run are not compared
            raise ValueError("the times of its frames must rise")
        for name in ("heave", "tilt"):
            checks.non_negative("the tolerances of its frames", stored["frames"]["tolerance"][name])


def _motion(frames: Mapping[str, Any]) -> Motion:
    return Motion(*np.array([frames[name] for name in Motion._fields], np.float64))


def _rounded(value: float, digits: int) -> float | str:
    return float(f"{value:.{digits}g}") if math.isfinite(value) else str(value)


def _layout(content: Mapping[str, Any]) -> str:
    """Sorted, with one entry a line, so that a change is a short diff."""

    def entry(name: str, value: Any) -> str:
        return f"{json.dumps(name)}: {json.dumps(value, sort_keys=True, ensure_ascii=False)}"

    parts = []
    for name, part in sorted(content.items()):
        if isinstance(part, Mapping):
            lines = ",\n".join(f"    {entry(*each)}" for each in sorted(part.items()))
            parts.append(f'  "{name}": {{\n{lines}\n  }}')
        else:
            parts.append(f"  {entry(name, part)}")
    return "{\n" + ",\n".join(parts) + "\n}\n"
