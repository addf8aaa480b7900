"""Ways to find a submerged volume, for `submerged` and `forces.Archimedes`."""

from ._exact import Exact
from ._points import AllOrNothing, BoxPoints, MonteCarlo, Sobol, Voxels
from ._tetrahedra import Tetrahedra

__all__ = [
    "AllOrNothing",
    "BoxPoints",
    "Exact",
    "MonteCarlo",
    "Sobol",
    "Tetrahedra",
    "Voxels",
]
