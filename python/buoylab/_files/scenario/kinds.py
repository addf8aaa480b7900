"""What a table may make: the registered values, with the parameters of their constructors."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple, get_type_hints

from ..._base.registry import public_values, toml_methods
from ..._base.value import Value
from ..._results import all_values  # noqa: F401
from ...spectra import Spectrum, read_ndbc

REQUIRED = inspect.Parameter.empty
OF_THE_SCENE = ("body", "water", "free")  # arguments that the scene can supply

# These need not be named: their keys tell them from the plain constructor.
_IMPLIED = ("fit", "load", "from_euler")


class Numbers:
    """Stands for an array in annotations."""


_ARRAYS = dict.fromkeys(("ArrayLike", "Floats", "Integers"), Numbers)


class Parameter(NamedTuple):
    hint: Any
    default: Any
    description: str


class Step(NamedTuple):
    """Its key takes the method's argument, or true if that needs none."""

    key: Parameter
    own: tuple[str, ...]
    of_scene: tuple[str, ...]


@dataclass(frozen=True)
class Kind:
    """One way to make a value: "gerstner" is the class, and "gerstner.random" its classmethod."""

    name: str
    product: type[Value]
    make: Callable[..., Any]
    options_of: Callable[..., Any]  # takes what `make` collects in **options

    @property
    def family(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_implied(self) -> bool:
        return self.name.partition(".")[2] in _IMPLIED

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.make) or "").split("\n\n")[0].split())

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        own = parameters_of(self.make)
        passed = inspect.signature(self.make).parameters.values()
        if any(each.kind is each.VAR_KEYWORD for each in passed):
            for name, each in parameters_of(self.options_of).items():
                if each.default is not REQUIRED:
                    own.setdefault(name, each)
        return own

    @cached_property
    def steps(self) -> dict[str, Step]:
        """Methods that make another value from this one, such as `sealed`, in their order."""
        found = {}
        made = self.product if inspect.isclass(self.make) else _hints(self.make)["return"]
        for name in toml_methods.get(made, ()):
            if inspect.isfunction(method := vars(made)[name]):
                _, *arguments = parameters_of(method).items()
                own = [each for each in arguments if each[0] not in OF_THE_SCENE]
                hint = own[0][1].hint if own else bool
                if own and own[0][1].default is not REQUIRED:
                    hint = bool | hint
                key = Parameter(hint, False, (method.__doc__ or "").split("\n")[0])
                of_scene = tuple(each for each, _ in arguments if each in OF_THE_SCENE)
                found[name] = Step(key, tuple(each for each, _ in own), of_scene)
        return found


def is_value(hint: Any) -> bool:
    return inspect.isclass(hint) and Value in getattr(hint, "__mro__", ())


@cache
def all_kinds() -> tuple[Kind, ...]:
    classes = dict.fromkeys(public_values().values())
    kinds = [kind for each in classes for kind in _kinds_made_by(each)]
    return (*kinds, Kind("ndbc", Spectrum, _ndbc, read_ndbc))


def kinds_of(classes: tuple[type[Value], ...]) -> dict[str, Kind]:
    return {kind.name: kind for kind in all_kinds() if issubclass(kind.product, classes)}


def _kinds_made_by(product: type[Value]) -> Iterator[Kind]:
    words = re.sub(r"(?<=[a-z])(?=[A-Z]|\dD)|(?<=[A-Z])(?=[A-Z][a-z])", "_", product.__name__)
    family = words.lower().removesuffix("_drag")
    if not inspect.isabstract(product) and product.__init__ is not object.__init__:
        yield Kind(family, product, product, product)
    for name in toml_methods[product]:
        if isinstance(vars(product)[name], classmethod | staticmethod):
            yield Kind(f"{family}.{name}", product, getattr(product, name), product)


def _ndbc(path: os.PathLike[str], time: str | datetime | int, **options: Any) -> Spectrum:
    """One record of an NDBC file of spectral densities.

    Args:
        time: UTC, such as "2020-06-08 04:00", or the record's position from 0.
    """
    try:
        return read_ndbc(path, **options)[time]
    except LookupError as error:
        raise ValueError(*error.args) from None


def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    described = _descriptions(inspect.getdoc(function) or "")
    hints = _hints(function.__init__ if inspect.isclass(function) else function)
    return {
        name: Parameter(hints.get(name, Any), each.default, described.get(name, ""))
        for name, each in inspect.signature(function).parameters.items()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }


def _hints(function: Callable[..., Any]) -> dict[str, Any]:
    """xarray is slow to import, and no file holds a Dataset, so a stand-in takes its name."""
    return get_type_hints(function, localns={**_ARRAYS, "xr": SimpleNamespace(Dataset=Any)})


def _descriptions(docstring: str) -> dict[str, str]:
    section = docstring.partition("Args:\n")[2].split("\n\n")[0]
    entries = re.findall(r"^ {4}(\w[\w, ]*): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for names, text in entries for name in names.split(", ")}
