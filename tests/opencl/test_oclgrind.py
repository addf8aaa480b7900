"""Oclgrind finds no race, stray access or misuse of the API, and imitates small devices."""

import re
from pathlib import Path

import pytest
from device_cases import CASES
from oclgrind import cleanly, simulated

pytestmark = pytest.mark.slow

KERNELS = Path(__file__).parents[2] / "kernels" / "opencl"


def running(tuning, names, **changes):
    return f"for name in {list(names)}: CASES[name](tuned(device, {tuning!r}, **{changes}))\n"


@pytest.mark.parametrize("tuning", ["lanes", "gpu", "partitions"])
def test_every_kernel(tuning):
    in_stages = running(tuning, ["hull", "custom", "live"], _launch_work=1)
    once = {
        "partitions": "every_live_readback(tuned(device, 'partitions'))",
        "gpu": "snippet(device)",
    }
    code = running(tuning, CASES) + in_stages + once.get(tuning, "")
    launches = cleanly(code, "--build-options", "-O1").launches  # which compiles sooner
    sources = "".join(path.read_text() for path in KERNELS.glob("*.cl"))
    entry_points = set(re.findall(r"__kernel (?:\w+ )?void (\w+)", sources))
    assert {launch.kernel for launch in launches} == entry_points


# One of our kernels is asked for under a wrong name, and then faulty ones go straight to OpenCL.
PLANTED = """
try:
    SEA.height(0, 0, 0, backend=device)
except RuntimeError as error:
    print(error)
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
cl = ctypes.CDLL(None)
def made(name, *arguments):
    getattr(cl, name).restype = c_void_p
    return c_void_p(getattr(cl, name)(*arguments, None))
platform, own = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(own), None)
context = made("clCreateContext", None, 1, byref(own), None, None)
queue = made("clCreateCommandQueue", context, own, c_uint64(0))
numbers, items = np.arange(16, dtype=np.float32), byref(c_size_t(16))
source = '''__kernel void sample(__global const float* inputs, __global float* outputs) {
    const int i = get_global_id(0); %s }'''
for body in [
    "outputs[i + 1] = inputs[i];",
    "outputs[0] = inputs[i];",
    "outputs[i] = 1; if (i < 3) barrier(CLK_LOCAL_MEM_FENCE); else outputs[i] = inputs[i];",
    "outputs[i] = (*(__global const float4*)(inputs + 1)).x * (*(__global float4*)(inputs + 1)).y;",
]:
    text = c_char_p((source % body).encode())
    program = made("clCreateProgramWithSource", context, 1, byref(text), None)
    cl.clBuildProgram(program, 0, None, b"", None, None)
    kernel = made("clCreateKernel", program, b"sample")
    for index in range(2):
        copied = c_uint64(32), c_size_t(numbers.nbytes), c_void_p(numbers.ctypes.data)
        buffer = made("clCreateBuffer", context, *copied)
        cl.clSetKernelArg(kernel, index, c_size_t(8), byref(buffer))
    cl.clEnqueueNDRangeKernel(queue, kernel, 1, None, items, items, 0, None, None)
    cl.clFinish(queue)
"""


def test_planted_faults_are_reported():
    reports, _, printed = simulated(
        PLANTED, "--max-errors", "100", "--build-options", "-Dquery=misnamed"
    )
    assert "Invalid write of size 4" in reports
    assert "Write-write data race" in reports
    assert "Work-group divergence" in reports
    assert "not aligned" in reports
    assert "OpenCL runtime error" in reports
    assert "clCreateKernel failed with CL_INVALID_KERNEL_NAME" in printed


def test_a_work_group_without_its_barriers_is_reported():
    code = "bl.simulate(scene_of('cloud', 35, 1), loop_of(backend=tuned(device, 'partitions')))"
    assert (
        "data race at local memory"
        in simulated(code, "--build-options", "-Dbarrier=(void)").reports
    )


def test_work_groups_of_two_and_no_float64():
    """A partition's members then take two slices each. The compiler knows no double."""
    code = (
        """
from buoylab._base import devices
device = replace(device, has_float64=False)
devices._ask_drivers = lambda: ((device,), "")
"""
        + running("partitions", ["triangles", "live", "layers"])
        + """
bl.waves.Shader(SHADER).height([1, 2], 0, 0, backend=device, precision="float32")
try:
    SEA.height(0, 0, 0, backend=device)
except bl.DeviceError as error:
    print(error)
"""
    )
    without = "-Ddouble=unknown_type -cl-single-precision-constant"
    assert (
        "has no float64" in cleanly(code, "--max-wgsize", "2", "--build-options", without).printed
    )


def test_little_memory():
    """With no room for a partition's sums a body gets one work-item, and queries go in pieces."""
    code = """
small = tuned(device, "partitions")
CASES["cloud"](small)
x = np.linspace(-50, 50, 2000)
ask = partial(SEA.height, x, x, x, iterations=0)
np.testing.assert_array_equal(ask(backend=small), ask())
try:
    bl.simulate(scene_of("cloud", 500), loop_of(backend=small))
except ValueError as error:
    print(error)
"""
    limits = {"local": 1024, "constant": 1024, "global": 256 * 1024}
    options = [word for kind in limits for word in (f"--{kind}-mem-size", str(limits[kind]))]
    outcome = cleanly(code, *options)
    assert [launch.kernel for launch in outcome.launches].count("query") > 1
    assert re.search(r"needs a buffer of \d+ KiB, but Oclgrind.* allows 256 KiB", outcome.printed)
