"""Numba's building blocks: a sine that vectorizes, and vectors as tuples, which stay in registers.

Whole numbers would promote float32 to float64, so the constants here are float32.
"""

import re
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.floating]
Triple = tuple[float, float, float]
Polynomial = tuple[float, ...]

ZERO, QUARTER, HALF, ONE, TWO = np.float32([0, 0.25, 0.5, 1, 2])

compiled = numba.njit(fastmath=True, error_model="numpy")
inlined = numba.njit(fastmath=True, error_model="numpy", forceinline=True)


def sine_polynomial(precision: str) -> tuple[float, Polynomial]:
    """c and P, highest power first, with sin(2π r) = c r P(r²) for |r| ≤ ½, as exact as buoylab's.

    P's leading 1 is left out, and callers fold c into their amplitudes: that saves a product.
    """
    degree = 5 if precision == "float32" else 9
    fit = np.polynomial.Chebyshev.interpolate(
        lambda s: 2 * np.pi * np.sinc(2 * np.sqrt(s)), degree, domain=[0, 0.25]
    )
    lead, *rest = fit.convert(kind=np.polynomial.Polynomial).coef[::-1]
    return lead, tuple((np.array(rest) / lead).astype(precision))


@inlined
def scaled_sine(turns: float, polynomial: Polynomial) -> float:
    r = turns - np.rint(turns)
    s = r * r
    total = s + polynomial[0]
    for index in range(1, len(polynomial)):
        total = total * s + polynomial[index]
    return total * r


@inlined
def add(a: Triple, b: Triple, scale: float) -> Triple:
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@inlined
def times(a: Triple, b: Triple) -> Triple:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def rotate(w: float, axis: Triple, v: Triple) -> Triple:
    """By the unit quaternion (w, axis); −w turns back."""
    return add(v, cross(axis, add(cross(axis, v), v, w)), TWO)


def lanes_of(*functions: Any) -> str:
    """The widest vectors that the assembly of every one of these, once called, multiplies."""
    listings = ["".join(function.inspect_asm().values()) for function in functions]
    patterns = {
        "512-bit": r"(mul|fmadd\d+)p[sd].*zmm",
        "256-bit": r"(mul|fmadd\d+)p[sd].*[yz]mm",
        "128-bit": r"(mul|fmadd\d+)p[sd].*[xyz]mm|(fmul|fmla).*\.(4s|2d)",
    }
    for name, pattern in patterns.items():
        if all(re.search(pattern, listing) for listing in listings):
            return name
    return "NOT VECTORIZED"
