"""A shader's named parameters."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..._base import checks
from ..._base.checks import Floats
from ..._base.value import Value, _describe, _hashable
from ..._shading.types import built_in


class Parameters(Value, Mapping[str, Any]):
    """A frozen dict. It is a value, so a sweep's path can go through it."""

    def __init__(self, /, **values: Any) -> None:
        self._define({name: _numbers(name, values[name]) for name in sorted(values)})

    @cached_property
    def _key(self) -> tuple[type, tuple[Hashable, ...]]:
        pairs = self._arguments.items()
        return type(self), tuple((name, _hashable(value)) for name, value in pairs)

    def __repr__(self) -> str:
        shown = (f"{name!r}: {_describe(each)}" for name, each in self._arguments.items())
        return f"{{{', '.join(shown)}}}"

    def __getitem__(self, name: str) -> Any:
        return self._arguments[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arguments)

    def __len__(self) -> int:
        return len(self._arguments)


def checked_parameters(given: Any) -> Parameters:
    if given is None:
        return Parameters()
    checks.instance("parameters", given, Mapping, 'a dict, such as {"amplitude": 0.3}')
    for name in given:
        if not isinstance(name, str) or not name.isidentifier():
            raise ValueError(f"each key of parameters must be a name in the shader, not {name!r}")
        if built_in(name) or hasattr(Parameters, name) or name == "_arguments":
            raise ValueError(f"the name {name!r} is reserved; call that parameter something else")
    return Parameters(**{name: given[name] for name in given})


def _numbers(name: str, value: Any) -> float | Floats:
    try:
        is_boolean = np.asarray(value).dtype == bool
    except (TypeError, ValueError):
        is_boolean = False
    numbers = checks.array(f"parameters[{name!r}]", np.multiply(value, 1) if is_boolean else value)
    if numbers.size == 0:
        raise ValueError(f"parameters[{name!r}] must hold at least one number")
    return numbers if numbers.ndim else float(numbers)


class Texts(Value, Mapping[str, str]):
    """A frozen dict of text, whose keys need not be names."""

    _texts: dict[str, str]

    def __init__(self, argument: str, given: Any, example: str) -> None:
        checks.instance(argument, given, Mapping, f"a dict, such as {example}")
        if not all(isinstance(each, str) for pair in given.items() for each in pair):
            raise ValueError(f"{argument} must map text to text, such as {example}")
        pairs = tuple(sorted(given.items()))
        self._define({"pairs": pairs}, _texts=dict(pairs))

    def __repr__(self) -> str:
        return repr(dict(self))

    def __getitem__(self, name: str) -> str:
        return self._texts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)
