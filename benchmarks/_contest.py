"""One piece of work, done by buoylab and by its peers, checked and timed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import buoylab as bl
import numpy as np
from buoylab import _core
from numpy.typing import ArrayLike

Clock = Callable[[], float]

LEAST_ROUNDS, MOST_ROUNDS = 3, 200


@dataclass(frozen=True)
class Rival:
    """One way to do the work.

    Attributes:
        run: what is timed.
        count: how many units of work a run does. A slow rival does only the first few.
        answer: turns what `run` returns into numbers to compare, untimed. Rivals are compared over
            the rows that both have.
        own_time: for a rival in another process, how long its last run took by that clock (s).
    """

    name: str
    run: Callable[[], Any]
    count: int
    answer: Callable[[Any], ArrayLike] = np.asarray
    own_time: Callable[[Clock], float] | None = None


@dataclass(frozen=True)
class Contest:
    """Every answer must be within `tolerance`, in `answer_unit`, of that of `ours[0]`."""

    title: str
    unit: str  # of work, in the plural
    ours: list[Rival]
    peers: list[Rival]
    tolerance: float
    answer_unit: str
    note: str = ""


class Score(NamedTuple):
    speed: float  # units of work a second
    difference: float  # the largest; NaN if either answer has one


def backends(precision: str) -> Iterator[tuple[str, Any]]:
    """The widest CPU lanes, and each OpenCL device that has this precision."""
    yield f"buoylab, {_core.instruction_sets()[-1]} lanes", "cpu"
    for device in bl.devices():
        if precision == "float32" or device.has_float64:
            yield f"buoylab, OpenCL {bl.devices().index(device)}", device


def scores(contest: Contest, clock: Clock, seconds: float) -> dict[str, Score]:
    """A first run compiles and gives the answers. Then the rivals take turns, so that noise falls
    on all alike, for about `seconds`, and each keeps its best time."""
    rivals = contest.ours + contest.peers
    answers = [np.asarray(rival.answer(rival.run())) for rival in rivals]
    best, spent = [np.inf] * len(rivals), 0.0
    for done in range(MOST_ROUNDS):
        if done >= LEAST_ROUNDS and spent > seconds:
            break
        for index, rival in enumerate(rivals):
            started = clock()
            rival.run()
            taken = rival.own_time(clock) if rival.own_time else clock() - started
            best[index], spent = min(best[index], taken), spent + taken
    return {
        rival.name: Score(rival.count / taken, difference(answers[0], answer))
        for rival, taken, answer in zip(rivals, best, answers, strict=True)
    }


def difference(one: np.ndarray, other: np.ndarray) -> float:
    rows = min(len(one), len(other))
    if rows == 0 or one.shape[1:] != other.shape[1:]:
        raise ValueError(f"answers of shapes {one.shape} and {other.shape} cannot be compared")
    return float(np.abs(one[:rows] - other[:rows]).max())
