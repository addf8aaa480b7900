"""The keys of each kind's table, as a pydantic model, and what is said when they are wrong."""

from __future__ import annotations

import difflib
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, Field, ValidationError, create_model

from ..._base import labels
from ..._geometry.body import Body
from ..._geometry.mesh import Mesh
from ..._model.scenario import Scenario
from ...waves import Water
from .forms import Form, Strict, form_of
from .kinds import REQUIRED, Kind, Parameter

DEGREES = "_deg"

_ANGLES = ("roll", "pitch", "yaw", "turn")  # besides those that _labels has in rad


@dataclass(frozen=True)
class Key:
    """One way to give an argument: `direction` and `direction_deg` are two keys for one."""

    argument: str
    form: Form
    description: str
    default: Any = REQUIRED


class TomlTable:
    """Checks one table's own keys. Tables inside it are checked when their kind is known."""

    def __init__(self, title: str, keys: Mapping[str, Key]) -> None:
        self.keys = dict(keys)
        self.required: dict[str, list[str]] = {}  # argument: its keys
        for name, key in keys.items():
            if key.default is REQUIRED:
                self.required.setdefault(key.argument, []).append(name)
        # Aliases, because keys such as "copy" and "from" are no names for a model's fields.
        fields: dict[str, Any] = {
            f"key_{name}": (
                key.form.annotation,
                Field(None, alias=name, description=key.description or None),
            )
            for name, key in keys.items()
        }
        self.model: type[BaseModel] = create_model(title, __base__=Strict, **fields)

    def checked(
        self, data: Mapping[str, Any], where: str, elsewhere: Mapping[str, str] | None = None
    ) -> dict[str, Any]:
        """`elsewhere` says where some keys that are not this table's belong."""
        try:
            model = self.model.model_validate(data)
        except ValidationError as error:
            names = dict.fromkeys(str(each["loc"][0]) for each in error.errors())
            faults = [self._fault(name, data[name], where, elsewhere or {}) for name in names]
            raise ValueError("\n".join(faults)) from None
        given: dict[str, str] = {}
        for name in data:
            if (other := given.setdefault(self.keys[name].argument, name)) != name:
                raise ValueError(f"{title(where)} has both {other} and {name}; keep one")
        if missing := [" or ".join(self.required[n]) for n in self.required if n not in given]:
            raise ValueError(f"{title(where)} needs {' and '.join(missing)}")
        return {name: getattr(model, f"key_{name}") for name in data}

    def _fault(self, name: str, value: Any, where: str, elsewhere: Mapping[str, str]) -> str:
        if name in self.keys:
            wanted = self.keys[name].form.in_words
            return f"{inside(where, name)} must be {wanted}, not {reprlib.repr(value)}"
        hint = f" It belongs {elsewhere[name]}." if name in elsewhere else nearest(name, self.keys)
        return f"{title(where)} has no key {name!r}.{hint}"


def inside(where: str, name: str) -> str:
    return f"{where}.{name}" if where else name


def title(where: str) -> str:
    return f"[{where}]" if where else "the file"


def nearest(word: object, options: Iterable[str]) -> str:
    names = list(options)
    typed = str(word).lower().replace("-", "_").replace(" ", "_")
    close = difflib.get_close_matches(typed, names, n=1)
    close = close or [
        name for name in names if typed in name.split("_") or name in typed.split("_")
    ]
    return f" Did you mean {close[0]!r}?" if close else f" It takes {', '.join(names)}."


def is_angle(name: str, description: str = "") -> bool:
    """The description tells the `spread` of waves from that of a latency."""
    is_in_radians = labels.attributes(name).get("units") in ("rad", "rad/s")
    return name in _ANGLES or (is_in_radians and (not description or "rad" in description))


def needs_python(kind: Kind) -> bool:
    return any(
        each.default is REQUIRED and not form_of(name, each).options
        for name, each in kind.parameters.items()
    )


def is_from_scene(kind: Kind, name: str) -> bool:
    """Whether the scene's own body, water or free motions serve when this argument is left out."""
    hint, default, _ = kind.parameters[name]
    is_shared = name == "free" or (name, hint) in (("body", Body), ("water", Water))
    if kind.product is Scenario or not is_shared:
        return False
    return default is REQUIRED or not issubclass(kind.product, Water)


def keys_of(parameters: Mapping[str, Parameter]) -> dict[str, Key]:
    keys = {}
    for name, each in parameters.items():
        if (form := form_of(name, each)).options:
            keys[name] = Key(name, form, each.description, each.default)
            if is_angle(name, each.description) and "angle_units" not in parameters:
                keys[name + DEGREES] = Key(name, form, f"{name}, in degrees", each.default)
    return keys


@cache
def table_of(kind: Kind) -> TomlTable:
    parameters = {
        name: each._replace(default=None, description="by default the scene's")
        if is_from_scene(kind, name)
        else each
        for name, each in kind.parameters.items()
    }
    keys = keys_of(parameters | {name: step.key for name, step in kind.steps.items()})
    if kind.product is Body and "shape" in keys:
        form = form_of("mesh", Parameter(Mesh | str, REQUIRED, ""))
        keys["mesh"] = Key("shape", form, "a mesh file, or a table of Mesh.load's arguments")
    return TomlTable(kind.name, keys)
