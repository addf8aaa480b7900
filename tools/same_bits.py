"""Runs every force law and kind of water, to compare one platform's results with another's.

usage: same_bits.py {write,compare} FILE.npz
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import buoylab as bl
import numpy as np
from buoylab import _core
from buoylab._base.devices import Lanes

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path += [str(TESTS / "support"), str(TESTS / "opencl")]

from cases import poses  # noqa: E402
from device_cases import CURRENT, SEA, SHADER, laws, loop_of, scene_of  # noqa: E402


def scenes() -> Iterator[tuple[str, bl.Scenario]]:
    for law in laws(3):
        yield law, scene_of(law, 35, frames=150)
    waters = {
        "shader": bl.waves.Shader(SHADER),
        "flow map": SEA + bl.waves.FlowMap(CURRENT, size=30),
        "ocean": bl.waves.FFTOcean(bl.spectra.Jonswap(0.5, 4), size=60, resolution=32),
    }
    for name, water in waters.items():
        yield name, scene_of("pontoons", 7, frames=150, water=water)
    moving = [bl.forces.Radiation([90, 200, 700, 90, 300, 90], 300)]
    yield "added mass", scene_of("hull", 12, frames=150)._replace(forces=moving)
    yield "example", bl.examples.scene()


def results(backend: Lanes) -> dict[str, np.ndarray]:
    return {
        f"{name} in {precision}": poses(
            bl.simulate(scene, loop_of(precision=precision, backend=backend))
        )
        for name, scene in scenes()
        for precision in ("float32", "float64")
    }


def main(task: str, path: str) -> None:
    warnings.simplefilter("ignore", bl.BuoylabWarning)  # of coarse meshes and oceans
    if task == "write":
        np.savez(path, **results(Lanes("scalar")))
        return
    expected, different = np.load(path), []
    for lanes in _core.instruction_sets():
        for name, found in results(Lanes(lanes)).items():
            if found.tobytes() != expected[name].tobytes():
                different.append(f"{lanes}, {name}: by {abs(found - expected[name]).max():.1e}")
    if different:
        sys.exit("\n".join(["These runs differ:", *different]))
    print(f"{len(expected)} runs have the same bits in {', '.join(_core.instruction_sets())}")


if __name__ == "__main__":
    main(*sys.argv[1:])
