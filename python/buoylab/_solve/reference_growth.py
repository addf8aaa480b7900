"""The growth rate of the reference, which has no frames."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base import threads
from .._base.checks import Floats
from .._geometry import rotation
from .._geometry.motions import Locks
from ..forces import Mooring, Pressure
from ..forces._radiation.law import RadiationTable
from ..forces._radiation.placement import place
from .growth import (
    added_matrices,
    coasting,
    growth_duration,
    kept_velocities,
    mass_matrix,
    sprung_motions,
)
from .problem import FloatingBody, Problem

_LEAST_PART = 0.05  # A root is the body's, and not only the memory's, if its part is this large.
_KICK = 1e-6  # of the body's size, in a second
_DECADES = 3.5  # by which that may grow or fade, and stay linear and above the tolerance
_TOLERANCE = 1e-12
_GROWING = 1e-6  # 1/s, which is above the rounding of a root at 0


def reference_growth(problem: Problem) -> float:
    """The largest growth rate (1/s) among the eigenvalues of the equations about rest.

    A decaying root in which the body has almost no part is left out. A growing one always counts.
    """
    rest = problem.equilibrium
    if rest is None:
        return math.nan
    if problem.floating.locks.is_towed:
        return _towed_growth(problem.floating, rest)
    system = _linearized(problem.floating, rest)
    matrix = system.matrix()
    if (fastest := float(np.linalg.eigvals(matrix).real.max())) > _GROWING:
        return fastest
    matrix = _without_coasting(system, matrix)
    if len(matrix) == len(system.rates):  # Nothing grows if nothing moves.
        return 0
    roots, shapes = np.linalg.eig(matrix)
    # Participation factors: each state's part in each root. They do not depend on its unit.
    parts = np.abs(shapes * np.linalg.pinv(shapes).T)
    of_body = parts[: len(matrix) - len(system.rates)].sum(axis=0)
    return float(roots.real[of_body >= min(_LEAST_PART, of_body.max())].max())


def _towed_growth(floating: FloatingBody, rest: _core.Rest) -> float:
    """How fast two runs part that start a little apart, since speed couples the motions."""
    freedom = floating.locks.freedom
    duration = growth_duration(floating, rest, 0)
    times, size = np.linspace(0, duration, 2000), np.ptp(floating.body.shape.bounds)
    equations = (
        floating.water._native(),
        floating.smooth().native_buoyancy(),
        floating.native_body(),
    )
    masses = np.diag(mass_matrix(floating, rest) + added_matrices(floating, rest)[0])
    springs = np.maximum(np.abs(np.diag(rest.stiffness)), 1e-4 * masses[2:5])

    def followed(kick: float) -> Floats:
        """The sprung motions and their rates, each scaled to the root of its energy."""
        twist = kick * size * freedom * np.sqrt(masses[2] / masses) * [0, 0, 1, 1, 1, 0]
        twist[:2] = floating.locks.speeds
        start = _core.State(rest.state.center, rest.state.quaternion, twist[:3], twist[3:])
        states = _core.integrate(*equations, start, _TOLERANCE, times, False, threads.poll)
        pose = np.vstack([states[2], rotation.to_euler(states[3:7])[:2]])
        return np.vstack(
            [pose * np.sqrt(springs)[:, None], states[9:12] * np.sqrt(masses[2:5, None])]
        )

    apart = np.linalg.norm(followed(_KICK) - followed(0), axis=0)
    if not apart[0]:  # Nothing grows if nothing moves.
        return 0
    is_linear = np.abs(np.log10(apart / apart[0])) < _DECADES
    end = max(int(is_linear.argmin()) or len(times), 4)
    return float(np.polyfit(times[end // 3 : end], np.log(apart[end // 3 : end]), 1)[0])


class _System(NamedTuple):
    """M dv/dt = −C q − B v − R x and dx/dt = P x + Q v, in world axes."""

    locks: Locks
    sprung: list[int]  # the motions in q
    masses: Floats  # M
    restoring: Floats  # C
    damping: Floats  # B
    rates: Floats  # P, of the radiation's memory x
    inputs: Floats  # Q
    pushes: Floats  # R

    def matrix(self) -> Floats:
        """The matrix that gives the rates of q, v and x from their values."""
        count = len(self.sprung)
        forces = np.hstack([self.restoring[:, self.sprung], self.damping, self.pushes])
        matrix = np.zeros((forces.shape[1],) * 2)
        matrix[:count, count : count + 6] = np.eye(6)[self.sprung]
        matrix[count : count + 6] = -self.locks.inverse_of(self.masses) @ forces
        matrix[count + 6 :, count:] = np.hstack([self.inputs, self.rates])
        return matrix

    def felt_damping(self) -> Floats:
        """The damping B, plus the memory's damping of heave, roll and pitch at their own
        frequencies.
        """
        damping = self.damping.copy()
        for axis in (2, 3, 4):
            omega = math.sqrt(max(self.restoring[axis, axis], 0) / self.masses[axis, axis])
            lag = 1j * omega * np.eye(len(self.rates)) - self.rates
            states = np.linalg.solve(lag, self.inputs[:, axis])
            damping[axis, axis] += (self.pushes[axis] @ states).real
        return damping


def _without_coasting(system: _System, matrix: Floats) -> Floats:
    """The rates of the states that are not locked, when the coasting drifts have no momentum."""
    count, damping = len(system.sprung), system.felt_damping()
    # A moored body does not coast.
    free = [a for a in coasting(system.masses, damping, system.locks) if a not in system.sprung]
    kept = np.eye(len(matrix))
    if free:
        speeds = slice(count, count + 6)
        kept[speeds, speeds] = kept_velocities(system.masses, damping, system.locks)
        # The memory holds momentum too: what a free body conserves is M v + R P⁻¹ x.
        held = system.pushes[free] @ np.linalg.inv(system.rates)
        own_masses = system.masses[np.ix_(free, free)]
        kept[np.add(count, free), count + 6 :] = -np.linalg.solve(own_masses, held)
    dropped = [count + axis for axis in (*free, *system.locks.motions)]
    others = np.delete(np.arange(len(matrix)), dropped)
    return matrix[others] @ kept[:, others]


def _linearized(floating: FloatingBody, rest: _core.Rest) -> _System:
    rigid = mass_matrix(floating, rest)
    added, radiated = added_matrices(floating, rest)
    masses = rigid + added

    own = floating.buoyancy.radiation if isinstance(floating.buoyancy, Pressure) else None
    table = next((law for law in (own, *floating.laws) if isinstance(law, RadiationTable)), None)
    rates, pushes, inputs = np.empty((0, 0)), np.empty((6, 0)), np.empty((0, 6))
    if table is not None:
        placed = place(
            table._coefficients,
            floating.body,
            floating.water.density,
            floating.water.gravity,
            floating.locks,
        )
        body_from_world = rotation.matrix(np.array(rest.state.quaternion)).T
        table_from_world = placed.table_from_body @ rotation.for_six_motions(body_from_world)
        masses += table_from_world.T @ placed.memory.added_mass @ table_from_world
        rates, inputs, pushes = placed.memory.state_space()
        inputs, pushes = inputs @ table_from_world, table_from_world.T @ pushes

    restoring, damping = np.zeros((6, 6)), rest.damping + radiated
    restoring[2:5, 2:5] = rest.stiffness
    sprung = sprung_motions(floating.locks)
    for law in floating.laws:
        if isinstance(law, Mooring):
            omega = 2 * math.pi / law.period
            held = np.diag(np.diag(rigid) * [1, 1, 0, 0, 0, 1])  # surge, sway and yaw
            restoring, damping = restoring + omega**2 * held, damping + 2 * omega * held
            sprung = np.flatnonzero(floating.locks.freedom).tolist()
    return _System(floating.locks, sprung, masses, restoring, damping, rates, inputs, pushes)
