"""A problem as a loop meets it: on the loop's copy of the water, and at the loop's tick.

A script that takes dt, or whose forces pile up, is another force law at each frame rate. So it has
another rest, and may have none.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from .. import _core
from .._base import checks
from .._geometry.body import Body
from .._model.scenario import Scenario
from .._model.solvers import FrameLoop, Solver
from ..forces import BodyDamping
from ..forces._force import Force
from .problem import WARNINGS, Problem, prepare


class ForceGain(Force):
    """Makes the rest that of a script which adds its forces this many times in each step."""

    gain: float

    def __init__(self, gain: float) -> None:
        self._define({"gain": gain})

    def _add_to(self, native: _core.Body, body: Body) -> None:
        native.force_gain = self.gain


def tick_keys(problems: Sequence[Problem], loops: Sequence[FrameLoop]) -> list[Hashable]:
    """`at_tick` gives the same problems for all loops with one key."""
    takes_dt = any(each.floating.buoyancy._takes_dt() for each in problems)
    return [(loop._force_gain, loop._script_fps if takes_dt else None) for loop in loops]


def at_tick(problems: Sequence[Problem], loop: FrameLoop) -> list[Problem]:
    """The problems with their laws as they act in this loop, from the same starts."""
    gains = () if loop._force_gain == 1 else (ForceGain(loop._force_gain),)
    scenes = {}
    for place, each in enumerate(problems):
        law = each.floating.buoyancy._at_rate(loop._script_fps)
        forces = (*(f for f in each.scene.forces if not isinstance(f, ForceGain)), *gains)
        if law is not each.floating.buoyancy or forces != each.scene.forces:
            scenes[place] = each.scene._replace(buoyancy=law, forces=forces, start=each.start)
    if not scenes:
        return list(problems)
    changed = dict(zip(scenes, prepare(list(scenes.values()), set(WARNINGS)), strict=True))
    return [changed.get(place, each) for place, each in enumerate(problems)]


def warn_of_clamping(
    loops: Sequence[FrameLoop], problems: Sequence[Problem], warned: set[str]
) -> None:
    """Says so where a loop takes the damping as a share, and a scene's is more than the whole."""
    if "damping" in warned or not any(loop.damping_form == "power" for loop in loops):
        return
    for each in problems:
        laws = [law for law in each.scene.drag if isinstance(law, BodyDamping)]
        totals = {name: sum(getattr(law, name) for law in laws) for name in ("linear", "angular")}
        if over := [f"{name}={total:g}" for name, total in totals.items() if total > 1]:
            warned.add("damping")
            checks.warn(
                f"BodyDamping has {' and '.join(over)}, but Bullet's damping (damping_form="
                '"power") is the share lost in a second, from 0 to 1. It is clamped to 1, as in '
                "Bullet, so each step loses all of that velocity. For a rate c in 1/s, give "
                "1 − exp(−c)"
            )
            return


def seen_by(solver: Solver, problems: Sequence[Problem], warned: set[str]) -> list[Problem]:
    """The problems as this solver meets them, from the same starts."""
    if not isinstance(solver, FrameLoop):
        return list(problems)
    warn_of_clamping([solver], problems, warned)
    if solver.water is not None:
        # The copy does not change how finely the hull is split, or that would count as its error.
        scenes = [
            each.scene._replace(
                water=solver.water, start=each.start, buoyancy=each.floating.buoyancy
            )
            for each in problems
        ]
        problems = prepare(scenes, warned)
    return at_tick(problems, solver)


def prepare_bodies(scenes: Sequence[Scenario], solver: Solver) -> list[Problem]:
    """The problems of the bodies in one simulation, numbered, and as the solver meets them."""
    warned: set[str] = set()
    problems = seen_by(solver, prepare(scenes, warned), warned)
    return [
        Problem(each.scene, each.floating, each.rest, each.start, number)
        for number, each in enumerate(problems)
    ]
