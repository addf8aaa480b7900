"""Makes values from tables."""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..._base import devices as _devices
from ..._base.value import Value
from ..._geometry.mesh import Mesh
from . import text
from .forms import Form, FromFile
from .kinds import Kind, kinds_of
from .tables import DEGREES, Key, inside, is_from_scene, nearest, needs_python, table_of, title

_DEEPEST = 40  # tables within tables
_OF_WAVES = ("direction", "wind_direction", "spread", "phase", "phase_offset")  # always in rad


@dataclass
class Builder:
    folder: Path  # that paths are relative to
    elsewhere: Mapping[str, str] = field(default_factory=dict)  # where stray keys belong
    scene: dict[str, Any] = field(default_factory=lambda: {"free": None})  # as it is made

    def value(self, classes: tuple[type[Value], ...], data: Mapping[str, Any], where: str) -> Any:
        if where.count(".") > _DEEPEST:
            raise ValueError(f"tables may be nested at most {_DEEPEST} deep")
        kind, elsewhere = _kind(classes, data, where)
        table = table_of(kind)
        own = {name: each for name, each in data.items() if name != "kind"}
        checked = table.checked(own, where, {**self.elsewhere, **elsewhere})
        return self.made(kind, self.arguments(table.keys, checked, where), where)

    def arguments(
        self, keys: Mapping[str, Key], checked: Mapping[str, Any], where: str
    ) -> dict[str, Any]:
        found = {}
        for name, given in checked.items():
            if name == "mesh" and isinstance(given, str):
                given = {"path": given}
            value = self.argument(keys[name].form, given, inside(where, name))
            if name == keys[name].argument + DEGREES:
                if "engine" in checked and name.removesuffix(DEGREES) not in _OF_WAVES:
                    raise ValueError(
                        f"{title(where)} has an engine, so its angles are as that editor shows "
                        f"them; write {keys[name].argument} in place of {name}"
                    )
                value = _radians(value, inside(where, name))
            found[keys[name].argument] = value
        return found

    def made(self, kind: Kind, arguments: dict[str, Any], where: str) -> Any:
        for name in kind.parameters:
            if name not in arguments and is_from_scene(kind, name):
                if name not in self.scene:
                    raise ValueError(f"{title(where)} needs {name}")
                arguments[name] = self.scene[name]
        steps = {name: arguments.pop(name) for name in kind.steps if name in arguments}
        try:
            value = kind.make(**arguments)
            for name, given in steps.items():
                if given is not False:
                    shared = {n: self.scene[n] for n in kind.steps[name].of_scene}
                    own = {} if given is True else {kind.steps[name].own[0]: given}
                    value = getattr(value, name)(**shared, **own)
        except (ValueError, OSError) as error:
            raise located(error, f"in {title(where)}" if where else "") from error.__cause__
        return value

    def argument(self, form: Form, given: Any, where: str) -> Any:
        if isinstance(given, FromFile):
            return _contents(self.path(given.file, where), form, where)
        if isinstance(given, dict) and form.classes:
            return self.value(form.classes, given, where)
        if isinstance(given, dict) and where.endswith("parameters"):
            return {n: self.parameter(each, inside(where, n)) for n, each in given.items()}
        if isinstance(given, list) and (form.adds_up or form.item):
            items = [
                self.argument(form.item or form, each, inside(where, str(index)))
                for index, each in enumerate(given)
            ]
            return _sum(items, where) if form.adds_up else items
        if isinstance(given, str):
            if form.has_none and given == "none":
                return None
            if form.is_path:
                return self.path(given, where)
            if form.is_backend:
                return backend_named(given)
        return given

    def parameter(self, given: Any, where: str) -> Any:
        """A shader's texture is an image's path, a list of them, or { file = "….npy" }."""
        if isinstance(given, dict) and list(given) == ["file"] and isinstance(given["file"], str):
            return _contents(self.path(given["file"], where), Form(), where)
        if isinstance(given, list) and given and all(isinstance(each, str) for each in given):
            return [self.path(each, where) for each in given]
        return self.path(given, where) if isinstance(given, str) else given

    def path(self, given: str, where: str) -> Path:
        if any(ord(letter) < 32 for letter in given):
            raise ValueError(
                f"{where} is {given!r}: in double quotes a backslash starts an escape. Write the "
                "path with / or in single quotes"
            )
        return self.folder / Path(given.replace("\\", "/")).expanduser()


def located(error: Exception, place: str) -> ValueError:
    """A missing device stays a DeviceError, so that a test can be skipped for it."""
    kind = _devices.DeviceError if isinstance(error, _devices.DeviceError) else ValueError
    return kind(f"{place}: {error}" if place else str(error))


def backend_named(name: str) -> _devices.Backend:
    """The CPU, OpenCL, or the device whose name holds this."""
    usual = ("cpu", "opencl")
    if name in usual:
        return name
    if "Did you mean" in (hint := nearest(name, usual)):
        raise ValueError(f'backend must be "cpu", "opencl" or a device, not {name!r}.{hint}')
    devices = _devices.devices()
    for device in devices:
        if name and name.lower() in device.name.lower():
            return device
    present = ", ".join(map(repr, [*usual, *(device.name for device in devices)]))
    raise _devices.DeviceError(f"this machine has no backend {name!r}; it has {present}")


def default_family(classes: tuple[type[Value], ...]) -> str | None:
    """The kind of a table that names none."""
    kinds = kinds_of(classes).values()
    return next((kind.name for kind in kinds if kind.make is classes[0]), None)


def _kind(
    classes: tuple[type[Value], ...], data: Mapping[str, Any], where: str
) -> tuple[Kind, dict[str, str]]:
    """Also says which of its relatives other keys belong to."""
    kinds = kinds_of(classes)
    usable = [name for name, kind in kinds.items() if not needs_python(kind)]
    name = data.get("kind", default_family(classes))
    if name is None:
        strays = [key for key in data if "Did you mean" in nearest(key, ["kind"])]
        hint = f" Is {strays[0]!r} meant to be 'kind'?" if strays else ""
        raise ValueError(f"{title(where)} needs a kind: one of {', '.join(usable)}.{hint}")
    if not isinstance(name, str) or name not in kinds:
        raise ValueError(f"{title(where)} has no kind {name!r}.{nearest(name, usable)}")
    if name not in usable:
        raise ValueError(f"{title(where)}: kind {name!r} needs a callable, which only Python has")
    relatives = [kinds[each] for each in usable if kinds[each].family == kinds[name].family]
    candidates = [kinds[name], *(each for each in relatives if each.is_implied and "." not in name)]

    def misfit(kind: Kind) -> float:
        keys = table_of(kind).keys
        unknown = [key for key in data if key not in keys and key != "kind"]
        return sum(0.4 if "Did you mean" in nearest(key, keys) else 1 for key in unknown)

    kind = min(candidates, key=misfit)
    if not misfit(kind):
        return kind, {}
    elsewhere = {
        key: f'to kind = "{other.name}"'
        for other in reversed(relatives)
        for key in table_of(other).keys
    }
    if "mesh" in table_of(kind).keys:
        loading = table_of(kinds_of((Mesh,))["mesh.load"]).keys
        elsewhere |= {key: f'in mesh = {{ path = "...", {key} = ... }}' for key in loading}
    return kind, elsewhere


def _sum(waters: list[Any], where: str) -> Any:
    if not waters:
        raise ValueError(f"{where} must hold at least one water")
    return functools.reduce(operator.add, waters)


def _radians(degrees: Any, where: str) -> Any:
    try:
        return np.radians(degrees).tolist()
    except (TypeError, ValueError):
        raise ValueError(f"{where} must be a number or an array of numbers") from None


def _contents(path: Path, form: Form, where: str) -> Any:
    try:
        if form.is_source:
            return text.read(path)
        with path.open("rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except (OSError, ValueError, MemoryError) as error:
        wanted = "text" if form.is_source else "a .npy array"
        raise ValueError(f"{where}: cannot read {path} as {wanted}: {error}") from None
