"""How the package is put together."""

import os
import re
import subprocess
import sys
from pathlib import Path

import buoylab as bl
import pytest
from buoylab import _core

ROOT = Path(__file__).resolve().parents[1]
IS_SCALAR_BUILD = bool(os.environ.get("BUOYLAB_TEST_SCALAR_BUILD"))

MAY_INCLUDE = {
    "model": {"model"},
    "reference": {"reference", "model", "Eigen", "unsupported", "boost"},
    "realtime": {"realtime", "physics", "model"},
    "opencl": {"opencl", "realtime", "model"},
    "bindings": {"bindings", "opencl", "realtime", "reference", "model", "pybind11"},
}


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_reference_and_real_time_code_share_only_the_model(layer):
    text = "".join(path.read_text("utf-8") for path in (ROOT / "cpp" / layer).rglob("*.*"))
    folders = set(re.findall(r'#include ["<]([^/">]*)/', text))
    assert layer in folders
    assert folders <= MAY_INCLUDE[layer]


def test_the_model_is_data_with_no_code():
    paths = list((ROOT / "cpp" / "model").rglob("*.*"))
    assert paths
    for path in paths:
        assert path.suffix == ".h"
        assert not re.search(r"\)\s*(const\s*)?\{", path.read_text("utf-8")), path.name


def test_the_widest_lanes_of_this_processor_are_used():
    built = _core.instruction_sets()
    if IS_SCALAR_BUILD:
        assert built == ["scalar"]
        return
    cpu = Path("/proc/cpuinfo")
    flags = cpu.read_text().split() if cpu.exists() else pytest.skip("needs Linux's list of flags")
    assert ("avx2" in built, "avx512" in built) == ("avx2" in flags, "avx512dq" in flags)
    assert "vector128" in built


@pytest.mark.skipif(not IS_SCALAR_BUILD, reason="./run test-scalar builds without OpenCL")
def test_a_build_without_opencl_says_how_to_add_it():
    assert bl.devices() == []
    with pytest.raises(bl.DeviceError, match="built with BUOYLAB_OPENCL=OFF"):
        bl.compare(bl.examples.scene(), backend="opencl")


def test_import_touches_no_device_and_no_heavy_library():
    code = "import sys; from buoylab import *; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "buoylab._core" in loaded
    assert not loaded & {"buoylab._opencl", "xarray", "matplotlib", "trimesh", "scipy", "pandas"}


def test_the_package_imports_nothing_until_a_name_is_used():
    code = "import sys, buoylab; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"Body", "waves"} <= set(dir(bl))
    assert not hasattr(bl, "Boat")


def test_type_stubs_are_shipped():
    folder = Path(bl.__file__).parent
    assert all((folder / name).exists() for name in ("py.typed", "_core.pyi", "_opencl.pyi"))
