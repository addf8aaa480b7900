"""Threads, forks and long use."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import buoylab as bl
import numpy as np
import pytest
from cases import SEA, late_loop, lopsided_hull, pontoon_boat, poses

pytestmark = [pytest.mark.slow, pytest.mark.platform]


def test_calls_from_several_threads_give_what_they_give_alone(backend):
    ocean = bl.waves.FFTOcean(bl.spectra.Jonswap(0.5, 6), size=128, resolution=128, seed=1)
    hull, on_ocean = lopsided_hull(duration=0.5), pontoon_boat(water=ocean, duration=0.5)
    places = np.linspace(-20, 20, 500)
    calls = [
        lambda: poses(bl.simulate(hull, late_loop("force", backend=backend))),
        lambda: poses(bl.simulate(hull, bl.Reference(tolerance=1e-6))),
        lambda: poses(bl.simulate(on_ocean, late_loop("height", fps=30, backend=backend))),
        lambda: poses(bl.simulate(on_ocean, bl.Reference(tolerance=1e-5))),
        lambda: ocean.height(places, 3, 1.5, backend=backend),
        lambda: ocean.height(places, 3, 2.5, backend=backend),
        lambda: bl.submerged(hull.body.shape, SEA, hull.start).volume,
        lambda: (
            bl.sweep(pontoon_boat(duration=1), late_loop("force"), {"fps": [20, 30]}).growth_rate
        ),
    ]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda call: call(), calls * 4))
    for found, alone in zip(together, [call() for call in calls] * 4, strict=True):
        np.testing.assert_array_equal(found, alone)


_FORKING = """
import os, buoylab as bl
sea = bl.waves.Gerstner(0.3, 24, 0)
shader = bl.waves.Shader("float3 displacement(float2 p, float t) { return float3(0, 0, sin(t)); }")
law = bl.forces.Custom([[0, 0, 0]], "float buoyancy(float depth) { return 1e4 * max(depth, 0); }")
scene = bl.Scenario(bl.Body(bl.Box(1, 1, 1), mass=100), sea, buoyancy=law, duration=0.1)
calls = [
    lambda: sea.height(0, 0, 0, backend="opencl"),
    lambda: shader.height(0, 0, 0, backend="opencl"),
    lambda: bl.simulate(scene, bl.FrameLoop(backend="opencl")),
]
for call in calls:
    call()
if os.fork() == 0:
    for call in calls:
        try:
            call()
        except bl.DeviceError as error:
            print("refused" if "forked" in str(error) else error, flush=True)
    print(round(float(sea.height(0, 0, 0)), 9), flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")
def test_a_forked_child_is_refused_the_device_and_keeps_the_cpu(device):
    child = subprocess.run(
        [sys.executable, "-c", _FORKING], capture_output=True, text=True, timeout=300, check=True
    )
    assert child.stdout.split() == ["refused"] * 3 + ["0.3"]


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ten_thousand_runs_do_not_grow_memory(backend):
    """Each has its own scene and its own block, so a leak of a kilobyte a run would show."""

    def run(first, count):
        scenes = {
            length: pontoon_boat(water=bl.waves.Sine(0.1, length, 0), duration=0.1)
            for length in range(first, first + count)
        }
        bl.sweep(
            pontoon_boat(),
            late_loop("force", backend=backend),
            {"scene": scenes},
            metrics=["energy_error"],
            progress=False,
            threads=1,
        )

    for first in range(10, 1010, 250):
        run(first, 250)
    before = resident_bytes()
    for first in range(1010, 11_010, 250):
        run(first, 250)
    assert resident_bytes() - before < 10 << 20
