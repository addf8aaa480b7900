"""Wave spectra, from formulas or from measurements, to make waters from."""

from ._jonswap import TMA, Jonswap, PiersonMoskowitz
from ._measured import Measured, Measured2D
from ._ndbc import read_ndbc
from ._phillips import Phillips
from ._spectrum import Spectrum
from ._spreading import Cos2s, CosinePower, DonelanBanner, Mitsuyasu

__all__ = [
    "TMA",
    "Cos2s",
    "CosinePower",
    "DonelanBanner",
    "Jonswap",
    "Measured",
    "Measured2D",
    "Mitsuyasu",
    "Phillips",
    "PiersonMoskowitz",
    "Spectrum",
    "read_ndbc",
]
