"""What a table may make: the public values, read off their constructors."""

from __future__ import annotations

import builtins
import importlib
import inspect
import os
import pkgutil
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from typing import Any, NamedTuple

from .._makers import public_values
from .._value import Value
from ..spectra import Spectrum, read_ndbc

REQUIRED = inspect.Parameter.empty
OF_THE_SCENE = ("body", "water")  # arguments that the scene can supply

# These need not be named: their keys tell them from the plain constructor.
_IMPLIED = ("fit", "load", "from_euler")


class Numbers:
    """Stands for an array in annotations."""


class Unknown:
    """Stands for a name that is imported only for type checking."""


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
        for name, method in vars(_class_returned(self.make) or self.product).items():
            if inspect.isfunction(method) and name[0] != "_" and _class_returned(method):
                _, *arguments = parameters_of(method).items()
                own = [each for each in arguments if each[0] not in OF_THE_SCENE]
                hint = own[0][1].hint if own else bool
                if own and own[0][1].default is not REQUIRED:
                    hint = bool | hint
                key = Parameter(hint, False, (method.__doc__ or "").split("\n")[0])
                of_scene = tuple(each for each, _ in arguments if each in OF_THE_SCENE)
                found[name] = Step(key, tuple(each for each, _ in own), of_scene)
        return found


def _class_returned(function: Callable[..., Any]) -> type[Value] | None:
    if inspect.isclass(function):
        return None
    name = function.__annotations__.get("return", "None")
    found = _resolved(name, function)
    if (
        found is Unknown and str(name).isidentifier()
    ):  # a private class of its package, which it imports on first use
        package = importlib.import_module(function.__globals__["__package__"])
        modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
        homes = (vars(importlib.import_module(each.name)) for each in modules)
        found = next((home[name] for home in homes if name in home), None)
    return found if is_value(found) else None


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
    for name, member in vars(product).items():
        if isinstance(member, classmethod | staticmethod) and not name.startswith("_"):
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
    owner = function.__init__ if inspect.isclass(function) else function
    return {
        name: Parameter(_resolved(each.annotation, owner), each.default, described.get(name, ""))
        for name, each in inspect.signature(function).parameters.items()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }


class _Names(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        return getattr(builtins, name, Unknown)


def _resolved(annotation: Any, function: Any) -> Any:
    """Each annotation by itself, which `typing.get_type_hints` cannot do."""
    if not isinstance(annotation, str):
        return Any if annotation is REQUIRED else annotation
    public = {each.__name__: each for each in public_values().values()}
    arrays = dict.fromkeys(("ArrayLike", "Floats", "Integers"), Numbers)
    own: Mapping[str, Any] = inspect.unwrap(function).__globals__
    try:
        return eval(annotation, {}, _Names({**public, **own, **arrays}))  # the package's own source
    except (AttributeError, TypeError):
        return Unknown


def _descriptions(docstring: str) -> dict[str, str]:
    section = docstring.partition("Args:\n")[2].split("\n\n")[0]
    entries = re.findall(r"^ {4}(\w[\w, ]*): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for names, text in entries for name in names.split(", ")}
