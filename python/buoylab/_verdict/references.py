"""The sizes of motion of each scene's reference, and of references that start a little apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base import threads
from .._base.checks import Floats
from .._geometry import rotation
from .._geometry.motions import HEAVE, ROLL
from .._geometry.pose import Pose
from .._model.scenario import Scenario
from .._solve.problem import Problem
from .._solve.traits import VISIBLE_ANGLE
from .runs import even_times, reference_states
from .sizes import Sizes, largest, sizes_of

# Shifts of the start in heave, roll and pitch, in units of the smallest visible motion. The first
# pair shows whether the reference is sensitive, and only then are the others needed.
_FIRST_SHIFTS = np.array([[1, 1, 1], [-1, -1, -1]])
_MORE_SHIFTS = np.array([[1, -1, -1], [-1, 1, -1], [0, -1, 1]])
_SENSITIVE_GROWTH = 10  # times the shift, by which a sensitive reference's paths end up apart


class Ensemble(NamedTuple):
    sizes: Sizes  # the largest of its members'
    is_sensitive: bool  # its members part: the motion is chaotic, or on the edge of capsizing


class References:
    """Solves each scene once. It lasts for one call, since a scene may hold a user's function."""

    def __init__(self) -> None:
        self._sizes: dict[Scenario, Sizes] = {}
        self._ensembles: dict[Scenario, Ensemble] = {}

    def sizes(self, problems: Sequence[Problem]) -> Sizes:
        missing = {each.scene: each for each in problems if each.scene not in self._sizes}
        solved = threads.parallel_map(_solved, list(missing.values()))
        self._sizes |= dict(zip(missing, solved, strict=True))
        return np.concatenate([self._sizes[each.scene] for each in problems])

    def ensemble(self, problem: Problem) -> Ensemble:
        if problem.scene not in self._ensembles:
            self._ensembles[problem.scene] = _ensemble(problem, self.sizes([problem]))
        return self._ensembles[problem.scene]


def _solved(problem: Problem) -> Sizes:
    times = even_times(problem.scene.duration)
    return sizes_of(times, reference_states(problem, times), [problem.traits])


def shifted(scene: Scenario, start: Pose, heave: float, tilt: Floats) -> Pose:
    """The pose raised by `heave` (m), and turned about the center of mass by `tilt` (rad).

    Locked motions stay as they are.
    """
    shift, center_of_mass = np.append(tilt, 0), scene.body.center_of_mass
    if scene._locks.motions:
        freedom, heading = scene._locks.freedom, rotation.from_euler(0, 0, start.euler[2])
        heave, shift = heave * freedom[HEAVE], rotation.matrix(heading) @ (shift * freedom[ROLL:])
    turn = rotation.multiply(rotation.from_rotation_vector(shift), start.quaternion)
    center = start._to_world(center_of_mass) + np.array([0, 0, heave])
    return Pose(center - rotation.matrix(turn) @ center_of_mass, turn)


def _ensemble(problem: Problem, own: Sizes) -> Ensemble:
    traits, times = problem.traits, even_times(problem.scene.duration)

    def solve(shift: Floats) -> Floats:
        heave, tilt = shift[0] * traits.visible, shift[1:] * VISIBLE_ANGLE
        start = shifted(problem.scene, problem.start, heave, tilt)
        return reference_states(replace(problem, start=start), times)

    states = np.hstack(threads.parallel_map(solve, list(_FIRST_SHIFTS)))
    sizes = np.append(own, sizes_of(times, states, [traits] * len(_FIRST_SHIFTS)))
    late = states[..., 3 * len(times) // 4 :]
    tilts = np.tensordot(traits.righted, rotation.up_in_body(late[3:7]), 1)
    apart = max(
        np.ptp(late[2], axis=0).mean() / traits.visible,
        np.linalg.norm(np.ptp(tilts, axis=1), axis=0).mean() / VISIBLE_ANGLE,
    )
    some_turn_over = traits.has_upright and len(set(sizes["turns_over"].tolist())) > 1
    if apart <= _SENSITIVE_GROWTH and not some_turn_over:
        return Ensemble(largest(sizes), False)
    states = np.hstack(threads.parallel_map(solve, list(_MORE_SHIFTS)))
    more = sizes_of(times, states, [traits] * len(_MORE_SHIFTS))
    return Ensemble(largest(np.append(sizes, more)), True)
