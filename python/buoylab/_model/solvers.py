"""The two ways to solve a scenario."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._base import checks, devices
from .._base.checks import Floats
from .._base.devices import Backend
from .._base.value import Value
from ..waves._water import Water, checked_iterations
from .clock import Pace, arrivals_of
from .physics import PHYSICS, Step, checked_physics
from .timing import MAX_DELAY, Latency, Pacing

READBACKS = tuple(each.name.lower() for each in _core.ReadbackMode)
REMEDIES = tuple(each.name.lower() for each in _core.Remedy if each != _core.Remedy.NONE)
INTEGRATORS = tuple(each.name.lower() for each in _core.Integrator)
DAMPING_ORDERS = tuple(each.name.lower() for each in _core.DampingOrder)
DAMPING_FORMS = tuple(each.name.lower() for each in _core.DampingForm)
MAX_SUBSTEPS = 1000
MAX_SOLVER_SUBSTEPS = 255
MAX_STATE_DELAY = 16  # steps

_SAMPLED_FRAMES = 4000  # An uneven delay is averaged over the later half of these.
_OF_SEMI_IMPLICIT = ("damping_order", "max_spin", "max_turn", "solver_substeps")
_OF_TIMING = {*Pace._fields, "delay", "request_every", "water"}
# These pairs of a remedy and a readback do nothing, for these reasons.
_IDLE_REMEDIES = {
    ("linearize", "height"): 'corrects late forces, and with readback="height" none is late',
    ("linearize", "texture"): 'corrects late forces, and with readback="texture" none is late',
    ("passivity", "texture"): "needs to learn how wrong a request was, and a texture has none",
}


class FrameLoop(Value, stored_as="FrameLoop"):
    """How a game solves a scenario: by default one semi-implicit Euler step a frame.

    Both Euler integrators are first order, "verlet" is second and "rk4" fourth. They take the
    forces 1, 2 and 4 times a step, and Verlet's second force is at the velocity that Euler
    predicts. Whatever is not late is computed afresh each time, unless `hold_force` is set. The
    ledger books each force over the mean of a step's old and new velocities, or under Verlet and
    Runge–Kutta by their own quadrature.

    With acceleration a, a step h whose damping keeps the share k gives the velocity v k + a h
    ("before_forces") or (v + a h) k. Under "after_move" the body moves with v + a h. Damping never
    takes more than the whole velocity. An "implicit" gyroscopic term slows a tumble. An
    `integrator` other than "semi_implicit" replaces the engine's step, but keeps its form of
    damping, its state delay and whether it has a gyroscopic term.

    Under `state_delay` the script sees the body's start until it has taken that many steps. With a
    "texture" readback, "lookahead" renders the water for the time when it will arrive, and
    "extrapolate" searches the last two textures.

    Under `accumulate_force` a step takes the buoyancy, drag and thrust once for each frame drawn
    since the last step, which may be none. All those frames see the step's own state and time. A
    law's `dt` is the frame's length there and under `hold_force`, and otherwise the substep's.

    Args:
        fps: frames per second.
        readback: what arrives late: "none", "height" (the water at each sample point),
            "buoyancy" (each buoyancy force), "force" (buoyancy and drag) or "texture" (the whole
            water, which is searched at the body's present position).
        delay: how late: a number of frames, or a `Latency`. A readback needs one, here or from a
            sweep.
        iterations: of each height query; None solves it to tolerance.
        precision: "float32" or "float64".
        backend: "cpu", "opencl" or one of `devices()`. It does not change the model.
        remedy: for the delay: "lookahead", "extrapolate", "linearize" or "passivity".
        water: the game's copy of the water, where it differs from the scene's. The body floats on
            the copy, from the scene's start, and is judged against the scene's own water.
        integrator: "semi_implicit" or "explicit" Euler, velocity "verlet", or "rk4".
        gyroscopic: whether the step has the term ω × I ω, as it does by default. "implicit" takes
            it by one Newton step, and "conserving" keeps the size of the angular momentum.
        substeps: into which each physics step is split.
        hold_force: take buoyancy and drag once a frame, and hold them through its steps, substeps
            and stages.
        physics_fps: a fixed physics step, of which each frame takes as many as fit.
        max_dt: s. A longer frame advances the game by only this much.
        pacing: frames that jitter, hitch or replay a trace.
        request_every: frames between requests.
        damping_per_tick: `BodyDamping` takes the same share each substep, whatever its length: the
            share that is right at this many a second. By default it goes by time.
        added_mass: "implicit" keeps it on the left of the equations, and "lagged" makes it a force
            from the last step's acceleration.
        physics: step as this engine does: "physx" (Unity), "jolt", "godot", "godot3_bullet",
            "bullet" or "rapier". It sets `gyroscopic` and the six arguments after this one, unless
            they are given. Gravity and damping stay the scene's.
        state_delay: how many steps old the body's state is when the script reads it; by default 0.
        damping_order: `BodyDamping` acts "before_forces" (the default), "after_forces" or
            "after_move".
        damping_form: with its setting c, a step h keeps 1 − c h of the velocity ("linear", the
            default, and never below 0), 1 / (1 + c h) ("implicit") or (1 − c)^h ("power").
        max_spin: the engine's cap on the angular velocity (rad/s); by default infinite.
        max_turn: the same, as an angle in one step (rad).
        solver_substeps: in which the engine moves the body under one step's forces; by default 1.
        accumulate_force: the script adds its forces once a drawn frame, and a physics step takes
            whatever has piled up. That matters only with `physics_fps`.
    """

    fps: float
    readback: str
    delay: int | Latency | None
    iterations: int | None
    precision: str
    backend: Backend
    remedy: str | None
    water: Water | None
    integrator: str
    gyroscopic: bool | str
    substeps: int
    hold_force: bool
    physics_fps: float | None
    max_dt: float | None
    pacing: Pacing | None
    request_every: int
    damping_per_tick: float | None
    added_mass: str
    physics: str | None
    state_delay: int
    damping_order: str
    damping_form: str
    max_spin: float
    max_turn: float
    solver_substeps: int
    accumulate_force: bool
    _shown_when_changed = (
        "integrator",
        "substeps",
        "hold_force",
        "request_every",
        "added_mass",
        "accumulate_force",
    )

    def __init__(
        self,
        *,
        fps: float = 60,
        readback: str = "none",
        delay: int | Latency | None = None,
        iterations: int | None = 4,
        precision: str = "float32",
        backend: Backend = "cpu",
        remedy: str | None = None,
        water: Water | None = None,
        integrator: str = "semi_implicit",
        gyroscopic: bool | str | None = None,
        substeps: int = 1,
        hold_force: bool = False,
        physics_fps: float | None = None,
        max_dt: float | None = None,
        pacing: Pacing | None = None,
        request_every: int = 1,
        damping_per_tick: float | None = None,
        added_mass: str = "implicit",
        physics: str | None = None,
        state_delay: int | None = None,
        damping_order: str | None = None,
        damping_form: str | None = None,
        max_spin: float | None = None,
        max_turn: float | None = None,
        solver_substeps: int | None = None,
        accumulate_force: bool = False,
    ) -> None:
        if water is not None:
            checks.instance("water", water, Water, "a water, such as waves.Calm()")
        if pacing is not None:
            checks.instance("pacing", pacing, Pacing, "a Pacing, such as Pacing(jitter=0.2)")
        if delay is not None and not isinstance(delay, Latency):
            delay = checks.whole("delay", delay, 0, MAX_DELAY)
        physics = None if physics is None else checked_physics(physics)
        given = _checked_step(
            gyroscopic=gyroscopic,
            state_delay=state_delay,
            damping_order=damping_order,
            damping_form=damping_form,
            max_spin=max_spin,
            max_turn=max_turn,
            solver_substeps=solver_substeps,
        )
        step = Step() if physics is None else PHYSICS[physics].step
        self._define(
            {
                "fps": checks.positive("fps", fps),
                "readback": checks.choice("readback", readback, READBACKS),
                "delay": delay,
                "iterations": checked_iterations(iterations),
                "precision": checks.choice("precision", precision, devices.PRECISIONS),
                "backend": devices.checked(backend),
                "remedy": None if remedy is None else checks.choice("remedy", remedy, REMEDIES),
                "water": water,
                "integrator": checks.choice("integrator", integrator, INTEGRATORS),
                "gyroscopic": given.get("gyroscopic"),
                "substeps": checks.whole("substeps", substeps, 1, MAX_SUBSTEPS),
                "hold_force": checks.flag("hold_force", hold_force),
                "physics_fps": _positive_if_set("physics_fps", physics_fps),
                "max_dt": _positive_if_set("max_dt", max_dt),
                "pacing": pacing,
                "request_every": checks.whole("request_every", request_every, 1, MAX_DELAY),
                "damping_per_tick": _positive_if_set("damping_per_tick", damping_per_tick),
                "added_mass": checks.choice("added_mass", added_mass, ("implicit", "lagged")),
                "physics": physics,
                **{name: given.get(name) for name in Step._fields if name != "gyroscopic"},
                "accumulate_force": checks.flag("accumulate_force", accumulate_force),
            },
            **step._replace(**given)._asdict(),
        )

    def _in_effect(self) -> dict[str, Any]:
        step = Step() if self.physics is None else PHYSICS[self.physics].step
        idle = (name for name, value in step._asdict().items() if getattr(self, name) == value)
        return self._arguments | dict.fromkeys(idle)

    @property
    def _pace(self) -> Pace:
        return Pace(self.fps, self.pacing, self.max_dt, self.physics_fps)

    @property
    def _remedy(self) -> str | None:
        """The remedy that takes effect, since a sweep may pair one with an unsuitable readback."""
        is_idle = self.readback == "none" or (self.remedy, self.readback) in _IDLE_REMEDIES
        return None if is_idle else self.remedy

    @cached_property
    def _frame_length(self) -> float:
        """The mean length of a frame (s of game time)."""
        return float(self._pace.first_frames(_SAMPLED_FRAMES if self.pacing else 1)[2].mean())

    @property
    def _script_fps(self) -> float:
        """One over the mean dt that the game's script is told (1/s)."""
        is_even = self.pacing is None and self.max_dt is None
        fps = self.fps if is_even else 1 / self._frame_length
        if self.hold_force or self.accumulate_force:
            return fps
        return (self.physics_fps or fps) * self.substeps

    @property
    def _force_gain(self) -> float:
        """How many times the script adds its forces for each physics step, on average."""
        if self.accumulate_force and self.physics_fps:
            return self._script_fps / self.physics_fps
        return 1.0

    @cached_property
    def _mean_delay(self) -> tuple[float, float]:
        """The mean age of the readback in use, in frames and in seconds of game time."""
        delay = self.delay or 0
        if isinstance(delay, int) and self.pacing is None:
            frames = delay + (self.request_every - 1) / 2
            return frames, frames / max(self.fps, 1 / (self.max_dt or math.inf))
        wall, starts, _ = self._pace.first_frames(_SAMPLED_FRAMES)
        settled = np.arange(_SAMPLED_FRAMES // 2, _SAMPLED_FRAMES)
        sent = np.maximum(arrivals_of(wall, delay, self.request_every)[settled], 0)
        return float(np.mean(settled - sent)), float(np.mean(starts[settled] - starts[sent]))

    @property
    def _lag(self) -> int:
        """The delay that takes effect, in whole frames. Where it varies, this is its mean."""
        return 0 if self.readback == "none" else math.ceil(self._mean_delay[0])

    @property
    def _delay_seconds(self) -> float:
        """The mean age of the readback in use (s of game time)."""
        return self._mean_delay[1]

    @cached_property
    def _row_times_key(self) -> Hashable:
        """Loops with equal keys sample the water at the same times."""
        lead = self._delay_seconds if self._remedy == "lookahead" else None
        holds = self.hold_force or self.accumulate_force
        scripts = (holds,) if self.state_delay else None
        textures = None
        if self.readback == "texture":
            textures = self.delay, self.request_every, self._remedy, holds
        return self._pace, self.integrator, self.substeps, lead, scripts, textures

    @cached_property
    def _step_key(self) -> Hashable:
        """Loops with equal keys differ only in their timing and their water."""
        return tuple([value for name, value in self._arguments.items() if name not in _OF_TIMING])

    @cached_property
    def _batch_key(self) -> Hashable:
        """Loops with equal keys have the same schedule."""
        return self._row_times_key, self._step_key

    def _times(self, duration: float) -> Floats:
        """When the state is recorded (s): at the start of each physics step."""
        return self._pace.clock(duration).times

    def _check_complete(self, *, in_sweep: bool = False) -> None:
        """Refuses settings that do not fit together.

        A sweep may still fill in the delay or the readback, so the constructor cannot do this.
        """
        if self.readback != "none" and self.delay is None:
            raise ValueError(
                f"readback={self.readback!r} needs a delay in frames: give FrameLoop(delay=2), "
                'say, or sweep over "delay"'
            )
        if self.readback == "none" and not in_sweep:
            for name, neutral in (
                ("delay", (None, 0)),
                ("remedy", (None,)),
                ("request_every", (1,)),
            ):
                if getattr(self, name) not in neutral:
                    raise ValueError(
                        f"{name}={getattr(self, name)!r} needs something to be late: give "
                        'readback= as "height", "buoyancy", "force" or "texture"'
                    )
        if self._remedy != self.remedy and not in_sweep:
            reason = _IDLE_REMEDIES[str(self.remedy), self.readback]
            raise ValueError(f'remedy="{self.remedy}" {reason}; try "lookahead"')
        if self.integrator != "semi_implicit" and not in_sweep:
            for name in _OF_SEMI_IMPLICIT:
                if self._arguments[name] not in (None, getattr(Step(), name)):
                    raise ValueError(
                        f"{name} describes an engine's semi-implicit step, which "
                        f"integrator={self.integrator!r} replaces; leave one of them out"
                    )
        devices.open_backend(self.backend, self.precision)


def _checked_step(**given: Any) -> dict[str, Any]:
    """Those of an engine's settings that are given."""

    def gyroscopic(name: str, value: Any) -> bool | str:
        if isinstance(value, str):
            return checks.choice(name, value, ("implicit", "conserving"))
        return checks.flag(name, value)

    def cap(name: str, value: float) -> float:
        return math.inf if checks.is_infinity(value) else checks.positive(name, value)

    checkers: dict[str, Callable[[str, Any], Any]] = {
        "gyroscopic": gyroscopic,
        "state_delay": lambda name, value: checks.whole(name, value, 0, MAX_STATE_DELAY),
        "damping_order": lambda name, value: checks.choice(name, value, DAMPING_ORDERS),
        "damping_form": lambda name, value: checks.choice(name, value, DAMPING_FORMS),
        "max_spin": cap,
        "max_turn": cap,
        "solver_substeps": lambda name, value: checks.whole(name, value, 1, MAX_SOLVER_SUBSTEPS),
    }
    return {name: checkers[name](name, each) for name, each in given.items() if each is not None}


def _positive_if_set(name: str, value: float | None) -> float | None:
    return None if value is None else checks.positive(name, value)


class Reference(Value, stored_as="Reference"):
    """The same scenario with no frames and no delay, by adaptive Dormand–Prince in float64.

    The times that are sampled do not change the motion. The ledger's integrals take part in the
    choice of each step, so a run without a ledger differs from one with it by about the solver's
    error.

    Args:
        tolerance: on each step, relative and absolute (m, m/s, rad/s, J/kg).
    """

    tolerance: float

    def __init__(self, *, tolerance: float = 1e-10) -> None:
        value = checks.number("tolerance", tolerance)
        if not 1e-14 <= value <= 1e-2:
            raise ValueError(f"tolerance must be from 1e-14 to 0.01, not {value:g}")
        self._define({"tolerance": value})


Solver = FrameLoop | Reference


def check_solver(name: str, solver: object) -> None:
    if isinstance(solver, FrameLoop):
        solver._check_complete()
    else:
        checks.instance(name, solver, Reference, "a FrameLoop(...) or a Reference()")


def without_readback(loop: FrameLoop) -> FrameLoop:
    """The same loop with nothing late, and so with no delay, remedy or spacing of requests."""
    return loop._replace(readback="none", delay=None, remedy=None, request_every=1)


def without_physics(loop: FrameLoop) -> FrameLoop:
    """The same loop with our own plain step. A term that was left out by hand stays out."""
    plain = dict.fromkeys(("physics", *Step._fields))
    return loop._replace(**plain | {"gyroscopic": loop._arguments["gyroscopic"] is not False})
