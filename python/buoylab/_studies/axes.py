"""The axes of a sweep: dotted paths into a scenario or a loop, and their values."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._base import checks
from .._base import labels as _labels
from .._base.value import Value, ValueT
from .._geometry.motions import MOTIONS
from .._model.scenario import Scenario, check_scene
from .._model.solvers import FrameLoop

MAX_RUNS = 100_000_000

_MAX_LABEL = 60  # characters; longer values are labelled by their position
_LOOP_NAMES = {"loop", *FrameLoop()._arguments} - {"water"}


class Axis(NamedTuple):
    name: str
    values: list[Any]
    labels: list[Any]
    is_named: bool = False  # by the keys of a dict

    @property
    def is_of_loop(self) -> bool:
        """Whether the axis varies the loop. The name "water" alone means the scene's."""
        return self.name.partition(".")[0] in _LOOP_NAMES

    @property
    def given(self) -> Any:
        """The axis's values as the caller gave them in `over`."""
        return dict(zip(self.labels, self.values, strict=True)) if self.is_named else self.values

    @property
    def path(self) -> list[str]:
        return [] if self.name == "scene" else self.name.removeprefix("loop.").split(".")


def parse_axes(over: Mapping[str, Any]) -> list[Axis]:
    if not isinstance(over, Mapping) or not over:
        raise ValueError('over must be a dict of at least one axis, such as {"fps": [30, 60]}')
    runs = math.prod(map(_length, over.values()))
    if runs > MAX_RUNS:
        raise ValueError(f"this sweep has {runs:.3g} runs; the limit is {MAX_RUNS:,}")
    return [_axis(name, values) for name, values in over.items()]


def _length(values: Any) -> float:
    """The number of values, found without listing them, since a vast range would not fit."""
    try:
        return float(len(values))
    except OverflowError:
        return math.inf
    except TypeError:
        return 1


def _axis(name: str, given: Any) -> Axis:
    checks.instance("each key of over", name, str, 'a path, such as "fps" or "drag.rate"')
    if isinstance(given, str) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) == 0:
        raise ValueError(f"the axis {name!r} needs a list or a dict of values, not {given!r}")
    if isinstance(given, Mapping):
        values, labels = list(given.values()), _as_labels(list(given))
    else:
        values = np.asarray(given).tolist() if hasattr(given, "ndim") else list(given)
        labels = _as_labels(values)
    if not values:
        raise ValueError(f"the axis {name!r} has no values")
    for label in labels:
        if isinstance(label, int) and not isinstance(label, bool):
            checks.finite(f"each value of the axis {name!r}", label)
    if len(set(labels)) < len(labels):
        repeated = next(label for label in labels if labels.count(label) > 1)
        raise ValueError(f"the axis {name!r} has {repeated!r} more than once")
    if name == "scene":
        for value in values:
            check_scene('each value of the axis "scene"', value)
    return Axis(name, values, labels, isinstance(given, Mapping))


def _as_labels(values: list[Any]) -> list[Any]:
    if any(all(isinstance(value, kind) for value in values) for kind in (numbers.Real, str)):
        return values
    texts = [_labels.brief(value) for value in values]
    is_readable = len(set(texts)) == len(texts) and max(map(len, texts)) <= _MAX_LABEL
    return texts if is_readable else list(range(len(values)))


def variants(base: ValueT, axes: Sequence[Axis]) -> Iterator[ValueT]:
    """The base with every combination of the axes' values, the last axis varying fastest."""
    # A whole part is swapped before any field inside it is set.
    order = sorted(range(len(axes)), key=lambda index: len(axes[index].path))
    # Each axis changes what those before it made, which is kept for as long as they stand still.
    made, taken = [base], [-1] * len(axes)
    for places in itertools.product(*(range(len(axis.values)) for axis in axes)):
        for depth, index in enumerate(order):
            if places[index] != taken[index] or depth + 1 == len(made):
                axis, taken[index] = axes[index], places[index]
                value = _to(axis.values[places[index]])
                made[depth + 1 :] = [_with(made[depth], axis.path, value, axis.name)]
        yield made[-1]


def check_each_value(base: Value, axes: Sequence[Axis]) -> None:
    """Finds a bad value before any time is spent, without building every combination."""
    firsts = [axis._replace(values=axis.values[:1]) for axis in axes]
    for index, axis in enumerate(axes):
        for _ in variants(base, [*firsts[:index], axis, *firsts[index + 1 :]]):
            pass


def value_at(scene: Scenario, name: str) -> Any:
    """The present value of the setting that an axis of this name would replace."""
    found = []

    def keep(value: Any) -> Any:
        found.append(value)
        return value

    _with(scene, name.split("."), keep, name)
    return found[0]


def _to(value: Any) -> Callable[[Any], Any]:
    return lambda present: value


def _with(whole: Any, path: Sequence[str], change: Callable[[Any], Any], axis: str) -> Any:
    if not path:
        return change(whole)
    step, rest = path[0], path[1:]
    if isinstance(whole, Value):
        if step not in whole._arguments:
            raise _unknown(whole, step, axis)
        changed = _with(getattr(whole, step), rest, change, axis)
        try:
            return whole._replace(**{step: changed})
        except ValueError as error:
            raise ValueError(f"on the axis {axis!r}: {error}") from None
    if (
        not isinstance(whole, tuple | np.ndarray)
        or getattr(whole, "ndim", 1) == 0
        or len(whole) == 0
    ):
        found = "is not set" if whole is None or isinstance(whole, tuple) else "has no fields"
        raise ValueError(f"unknown axis {axis!r}: what comes before {step!r} {found}")
    if step in MOTIONS and getattr(whole, "shape", None) in ((6,), (6, 6)):
        places = [str(MOTIONS.index(step))] * np.ndim(whole)  # on a matrix's diagonal
        return _with(whole, [*places, *rest], change, axis)
    if isinstance(whole, tuple) and not step.isdecimal():
        # A field that only one of the items has needs no index.
        owners = [at for at, each in enumerate(whole) if step in getattr(each, "_arguments", ())]
        if len(whole) == 1 or len(owners) == 1:
            return _with(whole, [str(max(owners, default=0)), *path], change, axis)
    if not step.isdecimal() or float(step) >= len(whole):
        raise ValueError(
            f"unknown axis {axis!r}: in place of {step!r}, give an index below {len(whole)}"
        )
    items = list(whole)
    items[int(step)] = _with(items[int(step)], rest, change, axis)
    return tuple(items)


def _unknown(whole: Value, step: str, axis: str) -> ValueError:
    fields = list(whole._arguments)
    hint = ""
    if isinstance(whole, Scenario):
        fields = list(dict.fromkeys([*FrameLoop()._arguments, "scene", *fields]))
        parts = {"body": whole.body, "water": whole.water, "buoyancy": whole.buoyancy}
        paths = [f"{name}.{field}" for name, part in parts.items() for field in part._arguments]
        paths.append("drag.rate")
        endings = [path for path in paths if path.endswith(f".{step}")]
        hint = checks.suggestion(endings[0] if endings else axis, fields + paths)
    return ValueError(
        f"unknown axis {axis!r}: {step!r} is none of {', '.join(fields)}."
        + (hint or checks.suggestion(step, fields))
    )
