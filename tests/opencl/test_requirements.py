"""Devices that OpenCL allows, but on which the kernels would be wrong, and the drivers' errors."""

from types import SimpleNamespace

import buoylab as bl
import pytest
from buoylab._base import devices


def listed(**changes):
    usual = {
        "name": "Chip",
        "platform": "Maker",
        "kind": "gpu",
        "has_float64": False,
        "largest_buffer": 1 << 30,
        "language": "OpenCL C 1.2 (build 1.1)",
        "has_ieee_floats": True,
        "has_our_byte_order": True,
    }
    return SimpleNamespace(**usual | changes)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"language": "OpenCL C 1.1 Mesa"}, "need 1.2"),
        ({"has_ieee_floats": False}, "round to nearest"),
        ({"has_our_byte_order": False}, "byte order"),
    ],
)
def test_an_unfit_device_is_left_out_and_named(changes, reason, monkeypatch):
    [fit], _ = devices._usable([listed(**changes), listed(name="Fit")])
    assert (fit.name, fit._index) == ("Fit", 1)

    monkeypatch.setattr(devices, "_ask_drivers", lambda: devices._usable([listed(**changes)]))
    assert bl.devices() == []
    with pytest.raises(bl.DeviceError, match=f"Chip cannot be used, since .*{reason}"):
        bl.waves.Calm().height(0, 0, 0, backend="opencl")


def test_intels_runtime_for_cpus_gets_the_layouts_of_a_gpu():
    platforms = "Intel(R) OpenCL", "Portable Computing Language"
    found, _ = devices._usable([listed(kind="cpu", platform=each) for each in platforms])
    assert [devices.tuning_of(each).shaped_for_gpu for each in found] == [True, False]


@pytest.mark.parametrize(
    ("status", "words"),  # the numbers are those of the specification
    [
        (-4, ["CL_MEM_OBJECT_ALLOCATION_FAILURE", "memory is full"]),
        (-5, ["CL_OUT_OF_RESOURCES", "watchdog"]),
        (-54, ["CL_INVALID_WORK_GROUP_SIZE"]),
        (-9999, ["driver's own", "-9999"]),
    ],
)
@pytest.mark.usefixtures("device")
def test_errors_are_named(status, words):
    from buoylab import _opencl

    assert all(word in _opencl.explained(status) for word in words)
