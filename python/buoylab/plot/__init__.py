"""Plots of trajectories and studies.

Each takes `ax`: one Axes for each of its panels, in reading order. Each returns its Axes when it
draws one panel, and its Figure when it draws several.
"""

from ._boats import animate
from ._budget import error_budget
from ._envelope import envelope
from ._explorer import explore
from ._fields import animate_water, water
from ._fields_errors import water_error, water_study
from ._flows import flow, globe
from ._identification import identification
from ._portraits import waterline
from ._runs import energy, trajectories
from ._scene import submerged
from ._spectra import spectrum
from ._studies import growth, stability
from ._tank import decay, radiation, rao
from ._volumes import error_against_cost, righting_curve

__all__ = [
    "animate",
    "animate_water",
    "decay",
    "energy",
    "envelope",
    "error_against_cost",
    "error_budget",
    "explore",
    "flow",
    "globe",
    "growth",
    "identification",
    "radiation",
    "rao",
    "righting_curve",
    "spectrum",
    "stability",
    "submerged",
    "trajectories",
    "water",
    "water_error",
    "water_study",
    "waterline",
]
