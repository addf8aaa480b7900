"""Inputs as JSON and plain arrays, and back. Decoding calls only this package's constructors."""

from __future__ import annotations

import importlib
import math
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import devices
from .._base.registry import registry
from .._base.value import Value
from .._model.scenario import Scenario
from .migration import with_old_defaults

Arrays = dict[str, NDArray[Any]]

ARRAY_PREFIX = "input_array_"

_MAX_INLINE = 256  # numbers; larger arrays are kept beside the JSON


class Encoder:
    """For one input. A value equal to an earlier one is written as its place in their order.

    A scene is written as what differs from the scene before it, since there may be thousands.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._places: dict[Value, int] = {}
        self._last_scene: Scenario | None = None
        self.values: list[tuple[str, Value]] = []  # each with its dotted path

    def encode(self, item: Any, path: str) -> Any:
        if type(item) is np.ndarray:  # the commonest, in a list of thousands of scenes
            return self._array(item, path)
        if isinstance(item, np.generic):
            item = item.item()
        if item is None or isinstance(item, str | int):
            return item
        if isinstance(item, float):
            return item if math.isfinite(item) else {"float": str(item)}
        if isinstance(item, Value) and not isinstance(item, Mapping):
            return self._value(item, path)
        if isinstance(item, devices.Device):
            return {"device": item.name}
        if isinstance(item, devices.Lanes):
            return "cpu"
        if isinstance(item, range):
            return {"range": [item.start, item.stop, item.step]}
        if "xarray" in sys.modules and isinstance(item, sys.modules["xarray"].Dataset):
            return {"dataset": self.encode(item.to_dict(data="array"), path)}
        if isinstance(item, Mapping):
            pairs = [[self.encode(k, path), self.encode(v, f"{path}.{k}")] for k, v in item.items()]
            return {"dict": pairs}
        if hasattr(item, "__array__"):
            return self._array(np.asarray(item), path)
        if isinstance(item, list) and len(item) > _MAX_INLINE and _is_one_kind_of_number(item):
            return {"list": self._array(np.array(item), path)}
        if isinstance(item, Collection):
            items = [self.encode(each, f"{path}.{index}") for index, each in enumerate(item)]
            return {"tuple": items} if isinstance(item, tuple) else items
        return {"unrecorded": f"{path} ({getattr(item, '__qualname__', type(item).__name__)})"}

    def _value(self, value: Value, path: str) -> Any:
        if (place := self._places.get(value)) is not None:
            return {"same": place}
        if (constructor := registry.get(type(value))) is None:
            return {"unrecorded": f"{path} ({type(value).__qualname__})"}
        node: dict[str, Any] = {"value": constructor.name}
        names: Iterable[str] = value._arguments
        if isinstance(value, Scenario):
            if (last := self._last_scene) is not None:
                node, names = {"like": self._places[last]}, value._differences_from(last)
            self._last_scene = value
        node["arguments"] = {
            name: self.encode(value._arguments[name], f"{path}.{name}") for name in names
        }
        self._places[value] = len(self.values)
        self.values.append((path, value))
        return node

    def _array(self, array: NDArray[Any], path: str) -> Any:
        if array.dtype.kind not in "biufc":
            return self.encode(array.tolist(), path)
        if array.dtype.kind == "c":
            return {"complex": [self._array(part, path) for part in (array.real, array.imag)]}
        node = {"dtype": _name_of(array.dtype), "shape": array.shape}
        if array.size <= _MAX_INLINE and all(map(math.isfinite, flat := array.ravel().tolist())):
            return {"array": flat, **node}
        name = f"{ARRAY_PREFIX}{len(self._arrays)}"
        wider = {"bool": np.uint8, "float16": np.float32}  # NetCDF has neither
        kept = array.astype(wider.get(array.dtype.name, array.dtype), copy=array.flags.writeable)
        self._arrays[name] = kept.ravel()
        return {"stored": name, **node}


@cache
def _name_of(dtype: np.dtype[Any]) -> str:
    return dtype.name  # which NumPy works out anew each time


def _is_one_kind_of_number(items: list[Any]) -> bool:
    is_one_kind = set(map(type, items)) in ({int}, {float}, {np.int64}, {np.float64})
    return is_one_kind and max(map(abs, items)) < 2**63


class Decoder:
    """For one input. `backend`, if given, replaces that argument of every value."""

    def __init__(self, arrays: Mapping[str, Any], backend: devices.Backend | None) -> None:
        self._arrays, self._backend = arrays, backend
        self._values: list[Value] = []

    def decode(self, node: Any) -> Any:
        match node:
            case list():
                return [self.decode(each) for each in node]
            case {"value": name, "arguments": given}:
                arguments = {
                    key: self._backend if key == "backend" and self._backend else self.decode(each)
                    for key, each in given.items()
                }
                self._values.append(with_old_defaults(_constructor_named(name)(**arguments), given))
                return self._values[-1]
            case {"like": place, "arguments": given}:
                changes = {key: self.decode(each) for key, each in given.items()}
                self._values.append(self._values[place]._replace(**changes))
                return self._values[-1]
            case {"same": place}:
                return self._values[place]
            case {"array": numbers, "dtype": dtype, "shape": shape}:
                return np.array(numbers, dtype).reshape(shape)
            case {"stored": name, "dtype": dtype, "shape": shape}:
                if name not in self._arrays:
                    raise ValueError(f"the attribute {name} is missing")
                return np.array(self._arrays[name], dtype).reshape(shape)
            case {"complex": [real, imaginary]}:
                return self.decode(real) + 1j * self.decode(imaginary)
            case {"float": word}:
                return float(word)
            case {"range": ends}:
                return range(*ends)
            case {"list": array}:
                return np.asarray(self.decode(array)).tolist()
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case {"dataset": content}:
                return importlib.import_module("xarray").Dataset.from_dict(self.decode(content))
            case {"device": name}:
                return self._backend or _device_named(name)
            case {"unrecorded": what}:
                raise ValueError(f"a file cannot hold {what}; give that input again by keyword")
            case dict():
                raise ValueError(f"it holds an entry that this version does not know: {list(node)}")
        return node


def _constructor_named(name: str) -> Callable[..., Value]:
    for constructor in registry.values():
        if constructor.name == name:
            return constructor.make
    raise ValueError(f"this version of buoylab has no value {name!r}")


def _device_named(name: str) -> devices.Device:
    for device in devices.devices():
        if device.name == name:
            return device
    raise devices.DeviceError(
        f'it ran on {name!r}, which this machine lacks; give backend="cpu" or another device'
    )
