"""Launches are short, so that a watchdog never fires and Ctrl-C is noticed."""

import importlib
from dataclasses import replace

import numpy as np
import pytest
from buoylab._base import devices
from buoylab._solve import summaries
from buoylab._studies.sweep import evaluate
from buoylab._verdict import runs
from device_cases import SEA, follows_the_cpu, loop_of, scene_of, tuned
from oclgrind import cleanly
from paths import ROOT

pytestmark = pytest.mark.slow

# Each is several launches' work for a device of one compute unit.
LONG = """
waves = bl.waves.Gerstner(np.full(12, 0.04), np.linspace(4, 20, 12), np.arange(12))
flowing = bl.waves.FlowMap(CURRENT, SEA, size=9)
for scene, loop in [
    (scene_of("hull", 12, frames=12), loop_of()),
    (scene_of("hull", 12, frames=1), loop_of("force", "linearize", integrator="rk4")),
    (scene_of("hull", 12, 1, waves), loop_of(iterations=None)),
    ([scene_of("hull", 12, 1, waves, shift) for shift in range(2)], loop_of(iterations=30)),
    (scene_of("triangles", 12, 4, flowing), loop_of()),
]:
    follows_the_cpu(scene, loop, tuned(device, "lanes", _lanes=1, _launch_work=150_000))

small = {"backend": tuned(device, "lanes", _lanes=1, _launch_work=25_000), "precision": "float32"}
x = np.linspace(-50, 50, 500)
waves.normal(x, x, x, iterations=2, **small)
sea = bl.waves.FFTOcean(bl.spectra.Jonswap(0.5, 3), size=40, resolution=32)
sea.height(0, 0, 0, iterations=1, **small)
"""


def test_no_launch_executes_more_instructions_than_it_may():
    launches = cleanly(LONG, "--compute-units", "1").launches
    allowed = {"advance": 150_000, "sample": 150_000, "along_x": 25_000, "along_y": 25_000}
    allowed["query"] = 25_000 * 32  # the work-items of its work-group
    for kernel, most in allowed.items():
        counts = [each.instructions for each in launches if each.kernel == kernel]
        assert most / 10 < max(counts) < most < sum(counts), kernel


def test_a_work_group_shares_a_large_hull():
    """Its slices are longer than the smallest, and it is a partition by the rule that a GPU has."""
    code = """
scene = scene_of("hull", 3600, frames=1)
print(len(triangles(scene.body.shape, scene.buoyancy.max_edge).faces))
follows_the_cpu(scene, loop_of("none", None, delay=None), tuned(device, "lanes", _lanes=1))
follows_the_cpu(scene, loop_of("none", None, delay=None), replace(device, _shaped_for_gpu=True))
"""
    _, (alone, partition), faces = cleanly("from buoylab.forces._hull import triangles" + code)
    assert int(faces) > 128 * 16
    assert partition.instructions / 128 < alone.instructions / 50


@pytest.mark.parametrize("work", [1, 100_000])
def test_results_do_not_depend_on_how_launches_are_cut(work, any_device_layout):
    short = tuned(any_device_layout, "native", _launch_work=work)
    scenes = [scene_of("pontoons", 7, frames=9, shift=shift) for shift in range(150)]
    follows_the_cpu(scenes, loop_of(), short)
    x = np.linspace(-50, 50, 20_000)
    np.testing.assert_array_equal(SEA.height(x, x, x, backend=short), SEA.height(x, x, x))


def test_ctrl_c_is_noticed_within_one_row():
    """The row is billions of instructions, which the simulator would not finish."""
    code = """
import signal, threading
loop = loop_of(backend=tuned(device, "partitions", _launch_work=100_000), iterations=0)
scene = scene_of("cloud", 20_000, frames=1)
bl.simulate(scene, loop._replace(backend="cpu"))
bl.simulate(scene_of("cloud", 35, frames=1), loop)  # compiles the kernels
threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
try:
    bl.simulate(scene, loop._replace(iterations=1000))
except KeyboardInterrupt:
    print("interrupted")
"""
    assert cleanly(code).printed.split() == ["interrupted"]


def test_no_launch_of_a_shader_executes_more_instructions_than_it_may():
    code = """
water = bl.waves.Shader("float3 sum = 0; for (int i = 1; i < 20; i++) "
                        "sum += sin(p.x * i + t) * exp(cos(p.y * i)) / 1e3; return sum;")
loop = loop_of(backend=tuned(device, "lanes", _lanes=1, _launch_work=1_500_000))
bl.simulate(scene_of("pontoons", 3, 40, water), loop)
"""
    launches = cleanly(code, "--compute-units", "1").launches
    counts = [each.instructions for each in launches if each.kernel == "advance"]
    assert 1_500_000 / 20 < max(counts) < 1_500_000 < sum(counts)


def test_the_headline_study_fills_a_gpu(device, monkeypatch):
    """A device of 46 compute units lists its launches and skips them, and the CPU does the work."""
    gpu = replace(device, _shaped_for_gpu=True, _largest_buffer=2 << 30)
    tuning = devices.tuning_of(gpu)
    tuning.compute_units = 46
    tuning.skip_launches()
    monkeypatch.setattr(devices, "tuning_of", lambda device: tuning)
    summarize = summaries.summarize

    def on_both(problems, loops, *arguments):
        if loops[0].backend is gpu:
            summarize(problems, loops, *arguments)
        return summarize(problems, [each._replace(backend="cpu") for each in loops], *arguments)

    monkeypatch.setattr(evaluate, "summarize", on_both)
    monkeypatch.setattr(runs, "summarize", on_both)
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    study = importlib.import_module("headline").study("headline", None, gpu)
    assert (study.verdict == "unstable").sum() == pytest.approx(9165, abs=20)
    launches = tuning.skipped_launches
    assert max(launches) >= study.verdict.size
    assert np.mean(launches) >= 10_000
    assert len(launches) < 500
