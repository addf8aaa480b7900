"""Runs every force law and kind of water, to compare one platform's results with another's.

usage: same_bits.py {write,compare} FILE

The scenes travel in the file, since NumPy's sines and exponentials differ between platforms in the
last bit, and so would a mesh or an ocean that each made for itself.
"""

from __future__ import annotations

import pickle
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

# The points at which a body feels the moving water come from its rest, through the C library's
# arcsine, and from LAPACK. Those round differently on each platform.
WITHIN_ROUNDING = {f"added mass on {law} in float64": 1e-12 for law in ("a hull", "pontoons")}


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
    yield "added mass on a hull", scene_of("hull", 12, frames=150)._replace(forces=moving)
    yield "added mass on pontoons", scene_of("pontoons", 7, frames=150)._replace(forces=moving)
    yield "example", bl.examples.scene()


def results(named: dict[str, bl.Scenario], backend: Lanes) -> dict[str, np.ndarray]:
    return {
        f"{name} in {precision}": poses(
            bl.simulate(scene, loop_of(precision=precision, backend=backend))
        )
        for name, scene in named.items()
        for precision in ("float32", "float64")
    }


def main(task: str, path: str) -> None:
    warnings.simplefilter("ignore", bl.BuoylabWarning)  # of coarse meshes and oceans
    if task == "write":
        named = dict(scenes())
        Path(path).write_bytes(pickle.dumps((named, results(named, Lanes("scalar")))))
        return
    named, expected = pickle.loads(Path(path).read_bytes())
    different, is_wrong = set(), False
    for lanes in _core.instruction_sets():
        for name, found in results(named, Lanes(lanes)).items():
            if found.tobytes() != expected[name].tobytes():
                different.add(name)
                miss = abs(found - expected[name]).max()
                print(f"{lanes}, {name}: differs by {miss:.1e}")
                is_wrong |= not miss < WITHIN_ROUNDING.get(name, 0)
    print(
        f"{len(expected) - len(different)} of {len(expected)} runs have the same bits in "
        f"{', '.join(_core.instruction_sets())}"
    )
    sys.exit(int(is_wrong))


if __name__ == "__main__":
    main(*sys.argv[1:])
