"""A loop's small motions about rest, as one matrix that takes them through a cycle of its timing.

It is built from the reference's stiffness and damping, and shares no computation with the kernels.
The state is heave, roll and pitch, the six velocities, the delay line, any old states, and any
lagged acceleration.

A late pontoon force acts where the pontoon is now, so the righting moment of the steady lift is
never late. A hull's whole wrench is.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ... import _core
from ..._base.checks import Floats
from ..._core import InputField, RunInputs, RunSettings, Stage, StepField
from ..._geometry.motions import MOTIONS, Locks
from ..._model.solvers import FrameLoop
from ..._model.timing import Latency
from ..._solve.growth import added_matrices, coasting, kept_velocities, mass_matrix
from ..._solve.problem import FloatingBody
from ..._solve.schedule import Schedule
from .steps import FIRST_STAGES, Stepper, damping_rates

_POSE = slice(2, 5)  # heave, roll and pitch, among the axes
_MAX_CYCLE = 240  # frames
_MAX_AGE = 110  # frames; eigenvalues then take a good part of a second
_TINY = 1e-30
_NO_COUPLING = 1e-7  # as a share of the diagonal terms: the noise of the reference's differences


@dataclass(frozen=True)
class Mode:
    """One motion about rest.

    Attributes:
        growth_rate: 1/s.
        frequency: under the loop (rad/s); 0 if it does not swing.
        natural_frequency: of this motion alone, with no damping or frames (rad/s).
    """

    growth_rate: float
    frequency: float
    natural_frequency: float


class Cycle(NamedTuple):
    """The rows that a schedule repeats for ever once it has settled, and their inputs."""

    steps: Floats
    inputs: Floats
    seconds: float


class Linear(NamedTuple):
    """A body's equations, linearized about its rest.

    Each matrix is 6×6, in world axes. The stiffness has zeros for x, y and yaw.
    """

    mass: Floats
    added_mass: Floats
    stiffness: Floats
    lever: Floats  # the part of the stiffness that is never late
    drag: Floats  # from the water, and so late under "force"
    own_damping: Floats
    radiation: Floats  # with the linear `Damping`, which is never late either
    locks: Locks

    @classmethod
    def of(cls, floating: FloatingBody, rest: _core.Rest) -> Linear:
        mass = mass_matrix(floating, rest)
        added_mass, radiation = added_matrices(floating, rest)
        own = np.repeat(rest.own_damping, 3)[:, None] * mass
        stiffness = np.zeros((6, 6))
        stiffness[_POSE, _POSE] = rest.stiffness
        lever = np.diag([0, 0, 0, rest.lever_stiffness, rest.lever_stiffness, 0])
        return cls(
            mass, added_mass, stiffness, lever, rest.damping - own, own, radiation, floating.locks
        )

    def growth_rate(self, loop: FrameLoop, cycle: Cycle) -> float:
        matrix, log_scale = self._transition(loop, cycle)
        if not matrix[:9].any():  # Nothing grows if nothing moves.
            return 0
        largest = np.abs(np.linalg.eigvals(matrix)).max()
        return (math.log(max(largest, 1e-300)) + log_scale) / cycle.seconds

    def modes(self, loop: FrameLoop, cycle: Cycle) -> dict[str, Mode]:
        """For each motion, the fastest-growing root whose energy is mostly in it; worst first."""
        masses = np.diag(self.mass + self.added_mass)
        springs = np.maximum(np.diag(self.stiffness), 0)
        natural = np.sqrt(springs / masses)
        skipped = coasting(self.mass + self.added_mass, self._damping(), self.locks)
        skipped += self.locks.motions
        found: dict[str, Mode] = {}
        for axes in self._coupled_axes():
            # Equal roots of separate motions would otherwise come back mixed.
            alone = np.isin(np.arange(6), axes).astype(np.float64)
            matrix, log_scale = self._transition(loop, cycle, alone)
            roots, vectors = np.linalg.eig(matrix)
            energies = masses[:, None] * np.abs(vectors[3:9]) ** 2
            energies[_POSE] += (springs + 1e-6 * masses)[_POSE, None] * np.abs(vectors[:3]) ** 2
            for index in np.argsort(-np.abs(roots)):
                axis = int(energies[:, index].argmax())
                if (
                    MOTIONS[axis] not in found
                    and axis in axes
                    and axis not in skipped
                    and roots[index]
                ):
                    found[MOTIONS[axis]] = _mode(
                        roots[index], log_scale, cycle.seconds, natural[axis]
                    )
        return dict(sorted(found.items(), key=lambda item: -item[1].growth_rate))

    def _damping(self) -> Floats:
        return self.drag + self.own_damping + self.radiation

    def _coupled_axes(self) -> list[list[int]]:
        linked = np.eye(6, dtype=bool)
        masses = np.diag(self.mass)
        for matrix in self[:-1]:
            sizes = np.abs(matrix) / np.sqrt(np.outer(masses, masses))
            linked |= sizes > _NO_COUPLING * sizes.max()
        reached = np.linalg.matrix_power((linked | linked.T).astype(int), 6) > 0
        return [np.flatnonzero(row).tolist() for row in np.unique(reached, axis=0)]

    def late_terms(self, loop: FrameLoop) -> tuple[Floats, Floats]:
        """The stiffness and the drag that come through the delay line."""
        nothing = np.zeros((6, 6))
        if loop.readback in ("none", "height", "texture") or loop._remedy == "linearize":
            return nothing, nothing  # flat water is as flat late, and a linear correction is exact
        return self.stiffness - self.lever, self.drag if loop.readback == "force" else nothing

    def _transition(
        self, loop: FrameLoop, cycle: Cycle, moving: Floats | None = None
    ) -> tuple[Floats, float]:
        """The cycle's matrix over a scale that keeps it finite, and that scale's logarithm.

        Each quantity below is a matrix that gives it from the state at the cycle's start.
        """
        late_stiffness, late_drag = self.late_terms(loop)
        late = -np.hstack([late_stiffness[:, _POSE], late_drag])
        prompt = -np.hstack([self.stiffness[:, _POSE], self.drag]) - late
        carried = np.flatnonzero(late.any(axis=1))
        spread = np.eye(6)[:, carried]
        slots = int(cycle.inputs[:, : InputField.GAIN].max()) if len(carried) else 0
        lags = loop.added_mass == "lagged" and bool(self.added_mass.any())
        inverse_mass = self.locks.inverse_of(self.mass if lags else self.mass + self.added_mass)
        if self.locks.motions:
            moving = self.locks.freedom * (1 if moving is None else moving)

        size_before_old = 9 + slots * len(carried)
        basis = np.eye(size_before_old + 9 * loop.state_delay + 6 * lags)
        old_states = [basis[size_before_old + 9 * age :][:9] for age in range(loop.state_delay)]
        state, lagged = basis[:9], basis[len(basis) - 6 * lags :]
        delay_line = [basis[9 + slot * len(carried) :][: len(carried)] for slot in range(slots)]
        if moving is not None:
            mask = np.append(moving[_POSE], moving)[:, None]
            state, old_states = state * mask, [old * mask for old in old_states]
        stepper, log_scale, water = Stepper(loop), 0.0, np.zeros((6, len(basis)))
        settings = np.diag(self.own_damping) / np.diag(self.mass)
        for step, row_inputs in zip(cycle.steps, cycle.inputs, strict=True):
            stage = step[StepField.STAGE]
            seen = old_states[0] if old_states and stage >= Stage.REQUEST else state
            if step[StepField.SENDS]:
                ahead = np.vstack([seen[:3] + step[StepField.LEAD] * seen[5:8], seen[3:]])
                delay_line.insert(0, late[carried] @ ahead)
            if stage == Stage.REQUEST:
                continue
            if not step[StepField.HOLDS]:
                water = prompt @ seen
                if len(carried):
                    readback = delay_line[int(row_inputs[InputField.AGE])]
                    if len(row_inputs) > 1:
                        readback = readback + row_inputs[InputField.GAIN] * (
                            readback - delay_line[int(row_inputs[InputField.EARLIER_AGE])]
                        )
                    water += spread @ readback
            if stage == Stage.SCRIPT:
                continue
            if old_states and stage in FIRST_STAGES:
                old_states = [*old_states[1:], state]
            # The stiffness and the drag are those of the mean gain.
            gain = step[StepField.FORCE_GAIN] / loop._force_gain
            force = gain * water - self.radiation @ state[3:]
            acceleration = inverse_mass @ (force - self.added_mass @ lagged if lags else force)
            damping = inverse_mass @ (damping_rates(loop, step, settings)[:, None] * self.mass)
            state, acceleration, has_ended = stepper.advance(step, state, acceleration, damping)
            if lags and has_ended:
                lagged = acceleration
            if (
                has_ended
                and len(cycle.steps) > 1
                and not _TINY < (size := np.abs(state).max() or 1) < 1 / _TINY
            ):
                state, lagged, water = state / size, lagged / size, water / size
                delay_line = [readback / size for readback in delay_line[: slots + 1]]
                old_states = [old / size for old in old_states]
                log_scale += math.log(size)

        kept = kept_velocities(self.mass + self.added_mass, self._damping(), self.locks)
        state = np.vstack([state[:3], kept @ state[3:]])
        if moving is not None:
            state *= np.append(moving[_POSE], moving)[:, None]
        return np.vstack([state, *delay_line[:slots], *old_states, lagged]), log_scale


def _mode(root: complex, log_scale: float, seconds: float, natural: float) -> Mode:
    """The mode of a root.

    A root fixes a frequency only up to whole turns a cycle, so the one nearest to the natural
    frequency is taken.
    """
    turns = round(natural * seconds / (2 * math.pi))
    angle = abs(float(np.angle(root)))
    options = [abs(2 * math.pi * turns + sign * angle) / seconds for sign in (1, -1)]
    frequency = min(options, key=lambda option: abs(option - natural))
    return Mode((math.log(abs(root)) + log_scale) / seconds, frequency, float(natural))


@lru_cache(maxsize=256)
def cycle_of(loop: FrameLoop) -> Cycle | None:
    """The cycle of a loop's schedule; None where the timing is random, or too slow to repeat."""
    frames = _frames_in_cycle(loop)
    if frames is None or frames > _MAX_CYCLE or loop._lag > _MAX_AGE:
        return None
    # By then the start is forgotten, and two readbacks have arrived.
    settled = 4 * (loop._lag + frames) if loop._lag else 0
    settled += math.ceil(loop.fps / (loop.physics_fps or loop.fps)) * 2
    _, starts, _ = loop._pace.first_frames(settled + 2 * frames + 1)
    schedule = Schedule(loop, starts[-1] + 1 / (loop.physics_fps or math.inf))
    first, end = np.searchsorted(schedule.tick_frames, [settled, settled + frames])
    rows = slice(*np.searchsorted(schedule.ticks, [first, end]))
    steps, inputs = (
        schedule.steps[rows].copy(),
        RunInputs(schedule, [RunSettings(schedule.arrivals(loop))], [0]).of_run(0)[rows].copy(),
    )
    if inputs[:, : InputField.GAIN].max() > _MAX_AGE:
        return None
    moves = steps[:, StepField.STAGE] < Stage.REQUEST
    return Cycle(steps, inputs, float(steps[moves, StepField.SHARE].sum()))


def _frames_in_cycle(loop: FrameLoop) -> int | None:
    periods = [1]
    pacing = loop.pacing
    if pacing is not None:
        if pacing.jitter or loop.physics_fps:
            return None
        periods += [pacing.hitch_every if pacing.hitch else 1, np.size(np.asarray(pacing.trace))]
    elif loop.physics_fps:
        steps_per_frame = loop.physics_fps * min(1 / loop.fps, loop.max_dt or math.inf)
        ratio = Fraction(steps_per_frame).limit_denominator(_MAX_CYCLE)
        if not math.isclose(ratio, steps_per_frame, rel_tol=1e-9):
            return None
        periods.append(ratio.denominator)
    delay = None if loop.readback == "none" else loop.delay or 0
    if isinstance(delay, Latency):
        waits = np.asarray(delay.frames if delay.seconds is None else delay.seconds)
        if delay._is_random() or (delay.one_in_flight and (pacing or waits.size > 1)):
            return None
        frames = math.ceil(waits.max() * (1 if delay.seconds is None else loop.fps) - 1e-7)
        periods.append(max(frames * delay.one_in_flight, loop.request_every) * waits.size)
    elif delay is not None:
        periods.append(loop.request_every)
    return math.lcm(*periods)
