"""The 6×6 matrices over the six motions of a body."""

from __future__ import annotations

import numpy as np

from ..._base.checks import Floats


def symmetric(matrices: Floats) -> Floats:
    return (matrices + matrices.swapaxes(-1, -2)) / 2


def never_negative(matrix: Floats) -> Floats:
    """The nearest symmetric matrix with no negative eigenvalue."""
    values, axes = np.linalg.eigh(symmetric(matrix))
    return symmetric(matrix - axes * np.minimum(values, 0) @ axes.T)
