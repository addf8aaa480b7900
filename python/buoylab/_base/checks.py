"""Turns arguments into plain numbers and arrays, or says what is wrong with them."""

from __future__ import annotations

import difflib
import math
import numbers
import os
import reprlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int32]

# No physical quantity lies beyond these. Within them float32 holds a number, and float64 a product
# of ten, so what is derived from arguments does not overflow. A smaller number counts as 0.
SMALLEST, LARGEST = 1e-30, 1e30

_MAX_RANGE = 100_000_000  # a range costs its caller nothing, and 40 bytes a number to list
_MAX_WORD = 200  # characters; matching takes the square of the length
_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"
_is_quiet = ContextVar("is quiet", default=False)


class BuoylabWarning(UserWarning):
    """The result is computed as asked, but may not mean what you expect."""


@contextmanager
def quietly() -> Iterator[None]:
    """Gives no warnings in this thread, for variations on values that have had theirs."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


def warn(message: str) -> None:
    """Warn at the line of the user's code that called into the package."""
    if _is_quiet.get():
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
        level += 1
    warnings.warn(message, BuoylabWarning, stacklevel=level)


def finite(name: str, value: Any) -> float:
    if type(value) not in (int, float):  # The abstract test is slow, and a sweep makes many values.
        if getattr(value, "shape", None) == ():
            value = value.item()
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise ValueError(f"{name} must be a number, not {reprlib.repr(value)}")
    if not -sys.float_info.max <= value <= sys.float_info.max:
        raise ValueError(f"{name} must be a finite number, not {reprlib.repr(value)}")
    return float(value)


def number(name: str, value: Any, largest: float = LARGEST) -> float:
    result = finite(name, value)
    if abs(result) > largest:
        raise ValueError(f"{name} must be at most {largest:g} in size, not {result:g}")
    return result if abs(result) >= SMALLEST else 0 * result


def positive(name: str, value: Any) -> float:
    result = finite(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be above 0, not {result:g}")
    if result < SMALLEST:
        raise ValueError(f"{name} must be at least {SMALLEST:g}, not {result:g}")
    return number(name, result)


def is_infinity(value: Any) -> bool:
    return isinstance(value, numbers.Real) and value == math.inf


def non_negative(name: str, value: Any) -> float:
    result = number(name, value)
    if result < 0:
        raise ValueError(f"{name} must be 0 or more, not {result:g}")
    return result


def whole(name: str, value: Any, lowest: int, highest: float = math.inf) -> int:
    result = finite(name, value)
    if not result.is_integer() or not lowest <= result <= highest:
        span = f"{lowest} or more" if math.isinf(highest) else f"from {lowest} to {highest:,}"
        raise ValueError(f"{name} must be a whole number, {span}, not {result:g}")
    return int(value) if isinstance(value, (int, numbers.Integral)) else int(result)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {reprlib.repr(value)}")
    return bool(value)


def any_numbers(name: str, value: Any) -> NDArray[Any]:
    """An array of real numbers, which are not looked at."""
    if type(value).__name__ == "MaskedArray" and value.mask.any():  # np.ma is slow to import
        raise ValueError(f"{name} has masked entries; fill them or leave them out")
    _check_listable(name, value)
    try:
        given = np.asarray(value)
    except (TypeError, ValueError):
        given = None
    if given is None or given.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be an array of numbers, not {reprlib.repr(value)}")
    return given


def array(
    name: str,
    value: Any,
    shape: tuple[int | None, ...] | None = None,
    *,
    copy: bool = True,
    largest: float | None = LARGEST,
) -> Floats:
    """A finite float64 array. In `shape`, None stands for any length.

    With no `largest`, numbers of any size are kept as they are.
    """
    given = any_numbers(name, value)
    if shape is not None and (
        given.ndim != len(shape)
        or any(want not in (None, have) for want, have in zip(shape, given.shape, strict=True))
    ):
        wanted = "×".join("n" if length is None else str(length) for length in shape)
        raise ValueError(f"{name} must be {wanted} numbers, but its shape is {given.shape}")
    for end in (float(given.min(initial=0)), float(given.max(initial=0))):
        if not math.isfinite(end):
            raise ValueError(f"{name} must be finite, but holds NaN or infinity")
        if largest and abs(end) > largest:
            raise ValueError(f"{name} must be at most {largest:g} in size, but holds {end:g}")
    result = given.astype(np.float64, order="C", copy=copy)
    if copy and largest:
        result[np.abs(result) < SMALLEST] *= 0
    return result


def complex_array(
    name: str, value: Any, shape: tuple[int | None, ...] | None = None
) -> NDArray[np.complex128]:
    try:
        real, imaginary = np.real(value), np.imag(value)
    except (TypeError, ValueError):
        real = imaginary = value
    return array(name, real, shape) + 1j * array(name, imaginary, shape)


def several(name: str, value: Any, example: str) -> list[Any]:
    is_one = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    if is_one or not isinstance(value, Iterable):
        raise ValueError(f"{name} must be a list, such as {example}, not {reprlib.repr(value)}")
    _check_listable(name, value)
    return list(value)


def _check_listable(name: str, value: Any) -> None:
    if isinstance(value, range) and value[_MAX_RANGE:]:
        raise ValueError(f"{name} is {value}, and may hold at most {_MAX_RANGE:,} numbers")


def suggestion(word: object, options: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(str(word)[:_MAX_WORD], list(options), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def choice(name: str, value: Any, options: Iterable[str]) -> str:
    names = list(options)
    if not isinstance(value, str) or value not in names:
        raise ValueError(
            f"{name} must be one of {', '.join(map(repr, names))}, not {reprlib.repr(value)}."
            + suggestion(value, names)
        )
    return str(value)


def instance(name: str, value: Any, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be {example}, not {reprlib.repr(value)}")
