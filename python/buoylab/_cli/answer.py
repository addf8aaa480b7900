"""What `buoylab check` opens with: the verdict in words, its pictures, and the best fix."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import plot
from .._base import labels
from .._model.scenario import Scenario
from .._model.solvers import FrameLoop
from .._regression.run import RegressionRun
from .._studies.diagnosis import recipes
from .._studies.diagnosis.advice import Advice, Fix
from .._studies.diagnosis.outcome import Outcome
from .._studies.sweep.grid import sweep
from .._studies.theory import limits
from .._studies.theory.model import StabilityModel, frame_rate
from ..forces import Custom, LinearDrag
from ..plot._portraits import rest_in_words
from .pictures import picture
from .report import Either, Part, ReportTable, Section, Text
from .sources import PLAUSIBLE_DRAGS
from .studies import DELAYS, FEWER_RATES, usual_rates

FIX_METRICS = ("growth_rate", "heave_error", "tilt_error", "position_error", "jitter")
_FIXES_IN_TERMINAL = 4
_VERDICTS = {
    "stable": "Stable: a bounce dies out, and the boat comes through this scene.",
    "marginal": "Marginal: a bounce does not grow, but nothing makes it die out.",
    "bounces": "It bounces: the boat keeps jumping or shaking where it should settle.",
    "capsizes": "It capsizes: the boat ends up overturned.",
    "diverges": "It diverges: the boat is steady at rest, but this scene throws it about.",
    "unstable": "Unstable: even in calm water, a small bounce grows by itself.",
    "no_equilibrium": "It sinks: nothing holds the boat up.",
}


def verdict_in_words(verdict: str, *, passed: bool) -> Text:
    but = " But it fails a check." * (verdict == "stable" and not passed)
    return Text("", _VERDICTS[verdict] + but, style="answer")


def boat_and_motion(trial: RegressionRun, motion: Part) -> Either:
    heave, tilt = (
        labels.reading(name, trial.metrics[name]) for name in ("heave_error", "tilt_error")
    )
    strays = (
        f"Its motion is {heave} and {tilt} (RMS) from the reference, which has no frames or delay."
    )
    if not math.isfinite(trial.metrics["heave_error"]):
        strays = "Its motion blows up, so it has no distance from the reference."
    if not (rest := rest_in_words(trial.scene)):
        return Either([motion], [Text("", strays)])
    boat = picture("At rest in calm water", lambda: plot.waterline(trial.scene))
    row = Section([Section([boat, Text("", strays)]), Section([motion])], is_row=True)
    return Either([row], [Text("", f"At rest: {rest}. {strays}")])


def stability_map(scene: Scenario, loop: FrameLoop) -> Part:
    """Over the frame rate, and the delay or, with no readback, the drag."""
    if loop.pacing is not None and loop.pacing.trace is not None:  # A trace has its own rate.
        loop = loop._replace(fps=1 / float(loop.pacing.trace.mean()), pacing=None)
    rates = FEWER_RATES if isinstance(scene.buoyancy, Custom) else usual_rates(scene)
    others: Any = DELAYS
    name = "delay"
    own: float = round(loop._delay_seconds * loop.fps)
    if loop.readback == "none":
        own = sum(law.rate for law in scene.drag if isinstance(law, LinearDrag))
        kept = [law for law in scene.drag if not isinstance(law, LinearDrag)]
        scene, name, others = (
            scene._replace(drag=[LinearDrag(own), *kept]),
            "drag.rate",
            PLAUSIBLE_DRAGS,
        )

    def drawn() -> Any:
        import matplotlib.pyplot as plt

        over = {"fps": np.union1d(rates, [loop.fps]), name: np.union1d(others, [own])}
        study = sweep(scene, loop, over, metrics=["growth_rate", "verdict"], progress=False)
        panel: Any = plot.stability(study, "fps", name, mark=(loop.fps, own))
        plt.gcf().set_size_inches(5.8, 4)
        return panel

    return picture("Where it is stable", drawn)


def best_fix(advice: Advice, where: str) -> Section:
    if not advice:
        return Section(
            [
                Text(
                    f"Advice at {where}",
                    f"None of the {len(advice.rejected)} changes that were tried helps.",
                )
            ]
        )
    best, before = advice[0], advice.unchanged
    steps = recipes.recipes_for(before.scene, before.loop, best.scene, best.loop)
    errors = (labels.reading("heave_error", each.heave_error) for each in (best, before))
    result = "It was run, and is stable: the heave error is {}, against {}.".format(*errors)
    words = " ".join([*(step.meaning for step in steps), result, *_margin(best)])
    code = "\n\n".join(step.code for step in steps)
    code = "// Here z is up.\n" * bool(re.search(r"\.z\b|\(-?\d", code)) + code
    heading = f"Best fix: {best.description}"
    return Section(
        [
            Either(
                [Text(heading, words), Text("", code, is_aligned=True)],
                [
                    Text(heading, words),
                    Text("", "    " + code.replace("\n", "\n    "), is_aligned=True),
                ],
            )
        ]
    )


def _margin(fix: Fix) -> list[str]:
    """How far the frame rate may fall once the fix is made."""
    outcome = Outcome.of(fix.scene, fix.loop._replace(backend="cpu"))
    if outcome.seen.equilibrium is None or isinstance(fix.scene.buoyancy, Custom):
        return []
    critical = limits.critical_fps(StabilityModel(outcome.seen), outcome.loop)
    if not 10 < critical <= frame_rate(fix.loop) or outcome.seen.traits.rolls:
        return []
    sentences = [f"It is still unstable below {critical:.3g} fps."]
    if fix.loop.state_delay:
        where = ", as in _integrate_forces," * (fix.loop.physics == "godot3_bullet")
        sentences.append(
            f"The script also reads an old state; the present one{where} is less late."
        )
    return sentences


def all_fixes(advice: Advice, where: str) -> Either:
    def table(count: int, names: tuple[str, ...]) -> ReportTable:
        rows = [
            [fix.description, *(labels.reading(name, getattr(fix, name)) for name in names)]
            for fix in (*advice[:count], advice.unchanged)
        ]
        titles = [name.replace("_", " ") for name in names]
        return ReportTable(f"Advice at {where}", ("change, best first", *titles), rows)

    if not advice:
        return Either([])
    return Either([table(len(advice), FIX_METRICS)], [table(_FIXES_IN_TERMINAL, FIX_METRICS[:3])])


def remedies_named(texts: Iterable[str]) -> Either:
    """Explains each remedy and kind of readback that the texts name."""
    said = " ".join(texts)
    named = {
        f'The remedy "{name}"': each for name, each in recipes.REMEDIES.items() if name in said
    }
    if re.search(r"[Rr]ead back heights", said):
        named["Reading back heights"] = recipes.READBACKS["height"]
    if "read back buoyancy" in said:
        named["Reading back buoyancy"] = recipes.READBACKS["buoyancy"]
    parts = [
        Section([Text(heading, each.meaning), Text("", each.code, is_aligned=True)])
        for heading, each in named.items()
    ]
    return Either([Section(parts, is_row=True)] if parts else [])
