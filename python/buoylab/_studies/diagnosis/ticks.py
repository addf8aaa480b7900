"""Finds the terms of a game's script that make it behave differently at each frame rate."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..._base.labels import length
from ..._geometry import rotation
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop, without_readback
from ..._results.tick_metrics import draft, tick_metrics
from ...forces import BodyDamping, Custom
from ..theory.model import at_frame_rate
from .outcome import Outcome

_RATES = 30, 144  # frames/s, between which a script is compared
_RATIO = 1.2  # of two sizes that a player would tell apart
_NOTICED = {"draft": 4, "top_speed": 20, "rebound": 10}  # times the smallest visible motion


class Term(NamedTuple):
    name: str
    fault: str
    cure: str
    removed: Callable[[Scenario, FrameLoop], tuple[Scenario, FrameLoop]]


def terms_of(scene: Scenario, loop: FrameLoop) -> Iterator[Term]:
    """The terms that depend on the tick, whether or not that shows in this scene."""
    if loop.accumulate_force and loop.physics_fps:
        yield Term(
            "accumulate_force",
            "its forces are added once a drawn frame and pile up",
            "add the forces once in each physics step",
            lambda scene, loop: (scene, loop._replace(accumulate_force=False)),
        )
    law = scene.buoyancy
    if isinstance(law, Custom) and (parts := " and ".join(law._parts_that_follow_dt())):
        yield Term(
            "dt",
            f"its {parts} {'depend' if ' and ' in parts else 'depends'} on dt",
            f"put the tuned 1/{law.tuned_fps:g} s in place of dt in the {parts}",
            lambda scene, loop: (scene._replace(buoyancy=law._without_dt()), loop),
        )
    if loop.damping_per_tick and any(isinstance(each, BodyDamping) for each in scene.drag):
        yield Term(
            "damping_per_tick",
            "its damping is taken per tick",
            "scale the damping by dt",
            lambda scene, loop: (scene, loop._replace(damping_per_tick=None)),
        )


def without(terms: Iterable[Term], scene: Scenario, loop: FrameLoop) -> tuple[Scenario, FrameLoop]:
    for term in terms:
        scene, loop = term.removed(scene, loop)
    return scene, loop


def terms_at_fault(outcome: Outcome) -> list[tuple[Term, str]]:
    """Each term that changes the run when it is the only one, with what it changes, in words."""
    terms = list(terms_of(outcome.scene, outcome.loop))
    if not terms:
        return []
    # A late readback would make the runs differ for a reason of its own.
    scene, loop = outcome.scene, without_readback(outcome.loop)
    control = _changes(outcome, *without(terms, scene, loop))
    found = []
    for term in terms:
        alone = without((each for each in terms if each is not term), scene, loop)
        changes = _changes(outcome, *alone)
        found += [(term, words) for name, words in changes.items() if name not in control][:1]
    return found


def _changes(outcome: Outcome, scene: Scenario, loop: FrameLoop) -> dict[str, str]:
    """What differs between the frame rates, the most telling first."""
    runs = [outcome.changed(scene, at_frame_rate(loop, fps)) for fps in _RATES]
    if outcome.changed(scene, loop).sinks_at_its_tick:
        return {"sinking": "it has too little lift at this frame rate"}
    for fps, run in zip(_RATES, runs, strict=True):
        if run.sinks_at_its_tick:
            return {"sinking": f"it sinks at {fps} fps"}
    measured = list(map(_sizes, runs))
    changes = {}
    for name, noticed in _NOTICED.items():
        slow, fast = (each[name] for each in measured)
        least = (_RATIO - 1) * min(abs(slow), abs(fast))
        if max(least, noticed * outcome.problem.traits.visible) < abs(slow - fast) < float("inf"):
            first, second = f"{slow:.3g} m/s", f"{fast:.2g}"
            if name != "top_speed":
                first, second = (f"{'-' * (each < 0)}{length(abs(each))}" for each in (slow, fast))
            changes[name] = (
                f"its {name.replace('_', ' ')} {'falls' if fast < slow else 'rises'} from {first} "
                f"at {_RATES[0]} fps to {second} at {_RATES[1]}"
            )
    return changes


def _sizes(run: Outcome) -> dict[str, float]:
    """The draft is that of the rest, since a short run may not have settled."""
    measured = tick_metrics(run.sizes, [run.scene])
    sizes = {name: float(values[0]) for name, values in measured.items()}
    if (rest := run.seen.rest) is not None:
        up = rotation.up_in_body(np.array(rest.state.quaternion))
        sizes["draft"] = draft(run.scene.body, up, rest.state.center[2])
    return sizes
