"""The sizes of a run's motion, which can be compared where paths cannot."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._base.checks import Floats
from .._core import SummaryPart
from .._solve.summaries import Summaries, summaries_of_states
from .._solve.traits import Traits

# What lasts is an RMS about the mean, in each of the run's last two quarters.
LASTING = ("heave", "tilt", "shake", "spin")  # m, rad, m/s, rad/s

Sizes = Summaries  # with SummaryPart.MOTION


def sizes_of(times: Floats, states: Floats, traits: Sequence[Traits]) -> Sizes:
    """One for each run. `states` is [field, run, time], with a record's first 13 fields."""
    return summaries_of_states(times, states, traits, SummaryPart.MOTION)


def largest(sizes: Sizes) -> Sizes:
    """The largest of each size over several runs, as an array of no dimensions."""
    result = np.zeros((), sizes.dtype)
    for name in sizes.dtype.names or ():
        result[name] = sizes[name].max(axis=0)
    return result
