"""Growth rates of one body under many loops and dampings: by theory wherever that holds."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from ..._base.checks import Floats
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from ..._model.timing import Latency
from ..._results.measures import MARGINAL_RATE
from ..._solve.batches import grouped
from ..._solve.growth import measure_growth
from ..._solve.problem import FloatingBody, Problem, find_rest
from ..._solve.seen import at_tick, tick_keys
from ...forces import Custom, LinearDrag, Pontoons
from .linear import Linear, Mode, cycle_of

_THEORYS_NOISE = 1e-3  # 1/s, of a motion that has no stiffness


def predicted_growth(problems: Sequence[Problem], loops: Sequence[FrameLoop]) -> Floats:
    """The growth rate of each problem under each loop; NaN where linear theory has no answer."""
    rates = np.full((len(problems), len(loops)), np.nan)
    for members in grouped(tick_keys(problems, loops)):
        alike = [loops[index] for index in members]
        known: dict[FloatingBody, list[float]] = {}
        for row, problem in enumerate(at_tick(problems, alike[0])):
            if problem.equilibrium is not None:
                if problem.floating not in known:
                    model = StabilityModel(problem)
                    known[problem.floating] = [
                        math.nan if model.why_nonlinear(loop) else model.growth_rate(loop)
                        for loop in alike
                    ]
                rates[row, members] = known[problem.floating]
    return rates


class StabilityModel:
    """The growth rates of one body, which must have an equilibrium, under any loop and damping.

    Attributes:
        damping_path: the path of the one damping that is varied. That is the pontoons' own if the
            scene uses it, and otherwise the rate of a `LinearDrag`, which is added if need be.
        setting: its value in the scene.
    """

    def __init__(self, problem: Problem) -> None:
        assert problem.rest is not None
        self._problem = problem
        self._at_ticks: dict[Hashable, StabilityModel | None] = {}
        self.linear = Linear.of(problem.floating.smooth(), problem.rest)
        scene = problem.scene
        rate = sum(law.rate for law in scene.drag if isinstance(law, LinearDrag))
        self.damping_path, self.setting = "drag.rate", float(rate)
        if isinstance(scene.buoyancy, Pontoons) and scene.buoyancy.damping > 0 and rate == 0:
            self.damping_path, self.setting = "buoyancy.damping", scene.buoyancy.damping

    def why_nonlinear(self, loop: FrameLoop) -> str | None:
        """The reason why linear theory does not hold for this loop, or None if it does."""
        if kink := self._problem.scene.buoyancy._kink_at_rest():
            return kink
        if self._problem.floating.locks.is_towed:
            return "the body is towed, and theory is for one at rest"
        if loop._remedy == "passivity":
            return "the passivity remedy is not linear"
        is_custom = isinstance(self._problem.scene.buoyancy, Custom)
        if is_custom and loop._remedy == "linearize" and loop.readback == "force":
            return "linearize corrects a custom drag only in part"
        if cycle_of(loop) is None:
            return "the timing does not repeat within a short cycle"
        return None

    def growth_rate(self, loop: FrameLoop, setting: float | None = None) -> float:
        """1/s. It is infinite if the body sinks at this loop's tick."""
        if (key := tick_keys([self._problem], [loop])[0]) not in self._at_ticks:
            [seen] = at_tick([self._problem], loop)
            if seen is self._problem:
                self._at_ticks[key] = self
            else:
                self._at_ticks[key] = None if seen.equilibrium is None else StabilityModel(seen)
        model = self._at_ticks[key]
        return math.inf if model is None else model._own_growth_rate(loop, setting)

    def _own_growth_rate(self, loop: FrameLoop, setting: float | None) -> float:
        cycle = None if self.why_nonlinear(loop) else cycle_of(loop)
        if cycle is None:
            problem = self._problem if setting is None else self._problem_with(setting)
            return float(measure_growth([problem], [loop._replace(backend="cpu")])[0, 0])
        linear = self.linear
        if setting is not None:
            linear = linear._replace(drag=linear.drag + (setting - self.setting) * self._unit_drag)
        return linear.growth_rate(loop, cycle)

    def worst_growth_rate(self, loop: FrameLoop) -> float:
        """The worst growth rate at this frame rate or a little above it.

        Just above, a latency in seconds may take one more frame.
        """
        return max(map(self.growth_rate, with_rounded_latency(loop)))

    @cached_property
    def is_neutral(self) -> bool:
        """Whether some motion has too little stiffness to die out even when damped and prompt."""
        drag = self.linear.drag + self.damping_scale * self._unit_drag * (self.setting == 0)
        prompt = FrameLoop(fps=1000)
        cycle = cycle_of(prompt)
        assert cycle is not None
        modes = self.linear._replace(drag=drag).modes(prompt, cycle).values()
        return any(
            mode.growth_rate >= -MARGINAL_RATE and mode.frequency < MARGINAL_RATE for mode in modes
        )

    def goal(self, loop: FrameLoop) -> float:
        """The growth rate that a fix must get under: a neutral body can only stop growing."""
        return self.noise(loop) if self.is_neutral else -MARGINAL_RATE

    def noise(self, loop: FrameLoop) -> float:
        """The growth rate (1/s) below which a motion may not be growing at all."""
        return MARGINAL_RATE if self.why_nonlinear(loop) else _THEORYS_NOISE

    def modes(self, loop: FrameLoop) -> dict[str, Mode]:
        """The modes under this loop; where it is not linear, those of the nearest loop that is."""
        if loop._remedy == "passivity":
            loop = loop._replace(remedy=None)
        cycle = cycle_of(loop)
        if cycle is None:
            fps = min(frame_rate(loop), loop.physics_fps or math.inf)
            delay = round(loop._delay_seconds * fps)
            loop = loop._replace(
                fps=fps, delay=delay, pacing=None, physics_fps=None, request_every=1
            )
            cycle = cycle_of(loop)
        return {} if cycle is None else self.linear.modes(loop, cycle)

    def with_damping(self, scene: Scenario, setting: float) -> Scenario:
        if self.damping_path == "buoyancy.damping":
            return scene._replace(buoyancy=scene.buoyancy._replace(damping=setting))
        others = [law for law in scene.drag if not isinstance(law, LinearDrag)]
        return scene._replace(drag=(LinearDrag(setting), *others))

    @cached_property
    def damping_scale(self) -> float:
        """The setting that damps heave at 2ζω = 1/s."""
        if self._problem.rest is not None and self._problem.rest.volume == 0:  # It is held dry.
            return 1
        if not self._unit_drag[2, 2] > 0:
            raise ValueError(
                f"the body's other damping is so strong that {self.damping_path} is lost in its "
                "rounding; check its size and units"
            )
        return float(self.linear.mass[2, 2] / self._unit_drag[2, 2])

    @cached_property
    def _unit_drag(self) -> Floats:
        """The drag matrix for one unit of the damping that is varied, which acts linearly."""
        more = self.setting + max(self.setting, 1)
        floating = FloatingBody.of(self.with_damping(self._problem.scene, more))
        rest = find_rest(floating)
        assert rest is not None
        return (Linear.of(floating.smooth(), rest).drag - self.linear.drag) / (more - self.setting)

    def _problem_with(self, setting: float) -> Problem:
        scene = self.with_damping(self._problem.scene, setting)
        floating = FloatingBody.of(scene)
        return Problem(scene, floating, find_rest(floating), self._problem.start)


def with_rounded_latency(loop: FrameLoop) -> list[FrameLoop]:
    """The loop, and the next faster ones at which a latency in seconds takes one more frame."""
    loops = [loop]
    if isinstance(loop.delay, Latency) and loop.delay.seconds is not None:
        fps, waits = frame_rate(loop), loop.delay.seconds
        for seconds in {float(waits.min()), float(waits.max()) + loop.delay.spread} - {0}:
            loops.append(at_frame_rate(loop, 1.001 * math.ceil(seconds * fps) / seconds))
    return loops


def frame_rate(loop: FrameLoop) -> float:
    """The loop's frame rate (frames/s). A trace of frame times sets its own."""
    trace = None if loop.pacing is None else loop.pacing.trace
    return loop.fps if trace is None else float(1 / trace.mean())


def at_frame_rate(loop: FrameLoop, fps: float) -> FrameLoop:
    if loop.pacing is None or loop.pacing.trace is None:
        return loop._replace(fps=fps)
    trace = loop.pacing.trace * frame_rate(loop) / fps
    return loop._replace(fps=fps, pacing=loop.pacing._replace(trace=trace))
