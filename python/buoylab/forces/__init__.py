"""Buoyancy models and drag laws."""

from ._archimedes import Archimedes
from ._custom import Custom
from ._damping import Damping
from ._drag import BodyDamping, LinearDrag, PontoonDrag
from ._hull import Hull
from ._mooring import Mooring
from ._plane import Plane
from ._pontoons import Pontoons
from ._pressure import Pressure
from ._probes import Probes
from ._radiation import Radiation
from ._thrust import Thrust
from ._triangles import Triangles

__all__ = [
    "Archimedes",
    "BodyDamping",
    "Custom",
    "Damping",
    "Hull",
    "LinearDrag",
    "Mooring",
    "Plane",
    "PontoonDrag",
    "Pontoons",
    "Pressure",
    "Probes",
    "Radiation",
    "Thrust",
    "Triangles",
]
