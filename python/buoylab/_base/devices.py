"""Where real-time code runs: the CPU's lanes or an OpenCL device."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from .. import _core
from . import checks

if TYPE_CHECKING:
    from .._opencl import DeviceInfo, Tuning

PRECISIONS = ("float32", "float64")

_DRIVER_ADVICE = "your GPU's OpenCL driver" + (
    ", or pocl-opencl-icd to run it on the CPU" if sys.platform == "linux" else ""
)


class DeviceError(ValueError):
    """The device that was asked for is missing, or cannot do what was asked."""


@dataclass(frozen=True)
class Device:
    """An OpenCL device, from `devices()`. Pass it as `backend=`."""

    name: str
    platform: str
    kind: str  # "gpu", "cpu" or "accelerator"
    has_float64: bool
    _index: int = field(repr=False)
    _largest_buffer: int = field(default=1 << 27, repr=False, compare=False)  # bytes
    # With these, tests reach on any device and with small bodies what a GPU does with large ones.
    _shaped_for_gpu: bool = field(default=False, repr=False)
    _lanes: int | None = field(default=None, repr=False)
    _launch_work: int | None = field(default=None, repr=False)
    _min_partition_slices: int | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Lanes:
    """The CPU held to one instruction set, for tests and benchmarks."""

    instruction_set: str


Backend = str | Device | Lanes


def _discover() -> tuple[tuple[Device, ...], str]:
    """The devices, and what to do if there are none."""
    found, advice = _ask_drivers()
    if found and _process_of_drivers() != os.getpid():
        # A driver's threads do not survive a fork, so any call would wait for ever.
        raise DeviceError(
            "OpenCL cannot be used in a process that was forked after its parent listed or used a "
            'device. Use threads, or multiprocessing.get_context("spawn"); backend="cpu" works too'
        )
    return found, advice


@cache
def _process_of_drivers() -> int:
    return os.getpid()


@cache
def _ask_drivers() -> tuple[tuple[Device, ...], str]:
    if importlib.util.find_spec("buoylab._opencl") is None:
        return (), "buoylab was built with BUOYLAB_OPENCL=OFF. Install it again without that"
    try:
        loader = _loader()
    except OSError as error:
        return (), f"OpenCL's loader is missing ({error}). Install {_DRIVER_ADVICE}"
    from .. import _opencl

    return _usable(
        _opencl.list_devices(lambda name: ctypes.cast(loader[name], ctypes.c_void_p).value or 0)
    )


def _loader() -> ctypes.CDLL:
    """The library that passes OpenCL's calls to the drivers, and that comes with each of them."""
    if sys.platform == "win32":
        return ctypes.CDLL("OpenCL.dll")
    if sys.platform == "darwin":
        return ctypes.CDLL("/System/Library/Frameworks/OpenCL.framework/OpenCL")
    ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
    # In the process's own names, a debugger that LD_PRELOAD gives, such as Oclgrind, comes first.
    return ctypes.CDLL(None)


def _usable(listed: list[DeviceInfo]) -> tuple[tuple[Device, ...], str]:
    found, reasons = [], ""
    for index, info in enumerate(listed):
        if shortcoming := _shortcoming(info):
            reasons += f"{info.name} cannot be used, since {shortcoming}. "
        else:
            named = info.name, info.platform, info.kind, info.has_float64
            # Intel's runtime makes its own vectors of work-items, and compiles ours for minutes.
            like_gpu = info.kind == "cpu" and info.platform.startswith("Intel")
            found.append(Device(*named, index, info.largest_buffer, _shaped_for_gpu=like_gpu))
    return tuple(found), f"{reasons}Install {_DRIVER_ADVICE}"


def _shortcoming(info: DeviceInfo) -> str | None:
    if re.match(r"OpenCL C 1\.[01]\b", info.language):
        return f"it has {info.language}, and the kernels need 1.2"
    if not info.has_ieee_floats:  # as the embedded profile allows; our sine would be wrong
        return "its floats do not round to nearest, or have no infinity and NaN"
    if not info.has_our_byte_order:
        return "its byte order is not this computer's"
    return None


def devices() -> list[Device]:
    """The OpenCL devices of this machine, GPUs first. `backend="opencl"` means the first."""
    return sorted(_discover()[0], key=lambda device: device.kind != "gpu")


def checked(backend: Any) -> Backend:
    """Validates the argument without touching a driver."""
    if isinstance(backend, Device | Lanes):
        return backend
    return checks.choice("backend (or one of devices())", backend, ("cpu", "opencl"))


def device_of(backend: Backend) -> Device | None:
    """None for the CPU."""
    if backend == "cpu" or isinstance(backend, Lanes):
        return None
    found, advice = _discover()
    if not found:
        raise DeviceError(f'there is no OpenCL device. {advice}. backend="cpu" needs none.')
    if not isinstance(backend, Device):
        return devices()[0]
    if (backend._index, backend.name) not in [(device._index, device.name) for device in found]:
        raise DeviceError(f"this machine has no device {backend.name!r}; see devices()")
    return backend


def name_of(backend: Backend) -> str:
    device = device_of(backend)
    return "cpu" if device is None else device.name


def has_float64(backend: Backend) -> bool:
    device = device_of(backend)
    return device is None or device.has_float64


def open_backend(backend: Backend, precision: str) -> _core.Backend:
    device = device_of(backend)
    if device is None:
        instruction_set = backend.instruction_set if isinstance(backend, Lanes) else None
        return _core.cpu_backend(instruction_set)
    if precision == "float64" and not device.has_float64:
        raise DeviceError(f'{device.name} has no float64; use precision="float32"')
    from .. import _opencl

    return _opencl.device_backend(device._index, tuning_of(device))


def tuning_of(device: Device) -> Tuning:
    from .. import _opencl

    tuning = _opencl.Tuning()
    tuning.shaped_for_gpu = device._shaped_for_gpu
    tuning.lanes = device._lanes
    tuning.launch_work = device._launch_work
    tuning.min_partition_slices = device._min_partition_slices
    return tuning


def gpu_of(backend: Backend) -> Device | None:
    """The device, if it takes one run in each work-item and needs thousands of them."""
    device = device_of(backend)
    return device if device and (device.kind != "cpu" or device._shaped_for_gpu) else None
