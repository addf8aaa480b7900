"""The float32 kernels in which the headline sweep spends most, against what one core can do.

An operation is one instruction on a whole lane group: a sum, a product, a fused multiply-add, a
rounding, a minimum, a division or a root. Loads, stores and repeated work do not count.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import buoylab as bl
import numpy as np
from _boat import CENTERS, boat
from buoylab import _core
from buoylab._base import threads
from buoylab._solve.batches import Runs
from buoylab._solve.problem import prepare
from buoylab._solve.summaries import Wanted, _Job
from buoylab.waves._water import Machine
from cases.heights import SEA
from timing import against, best_times

VECTORS = {  # bytes, and the compiler's flags
    "scalar": (4, ["-fno-tree-vectorize"]),
    "vector128": (16, []),
    "avx2": (32, ["-mavx2"]),
    "avx512": (64, ["-mavx512f"]),
}
ITERATIONS, DELAY, POINTS, RUNS = 4, 2, 1 << 17, 128
PONTOONS = len(CENTERS)

# Counted by hand in kernels/physics, in float32.
SINE = 2 + 9  # the reduction, and the polynomial
SWAY, RISE = 2 + SINE + 2, 2 + SINE + 1  # a wave's angle, sine and share of the sums
MATRIX, PRODUCT, COMPOSED = 24, 28, 41  # from a quaternion; of two; that, renormalized
STEP = {
    "placing": MATRIX + 20 * PONTOONS,
    "lift and drag": 4 + 31 * PONTOONS,
    "the late wrench": 6 + 20 * PONTOONS,
    "acceleration": 5 + 45 + 12 + 45,  # of the center; I ω; ω × I ω; I⁻¹ τ
    "the step": 21 + 2 * SINE + 18 + COMPOSED,
}
LEDGER = {
    "the fresh wrenches": 20 * PONTOONS,
    "calm water": 38 * PONTOONS,
    "energy and work": 6 + 12 + 17 + 22,
}


class Kernel(NamedTuple):
    run: Callable[[], object]
    groups: float  # lane groups of points, or of body-steps, in a run
    operations: int  # for each


def heights_of(wave_count: int) -> int:
    return wave_count * (ITERATIONS * SWAY + RISE) + 2 * ITERATIONS + 1


def steps_of(scene: bl.Scenario, lanes: int, operations: int) -> Kernel:
    """The steps of a sweep, with its ledger. Setting the batch up is timed too."""
    loop = bl.FrameLoop(readback="force", delay=DELAY)
    runs = Runs(*np.zeros((2, RUNS), np.intp))
    job = _Job(prepare([scene]), [loop], runs, Wanted(0, False, True), lambda runs: None)
    [[batch]] = job.tasks(np.arange(RUNS))
    definition, water = job._definition(batch), scene.water._load(Machine("cpu", "float32"))
    return Kernel(
        lambda: water.start(definition).advance(0, definition.row_count, threads.poll),
        RUNS * definition.row_count / lanes,
        operations,
    )


def kernels(vector_bytes: int) -> dict[str, Kernel]:
    lanes, scene, step = vector_bytes // 4, boat(40), sum((STEP | LEDGER).values())
    x, y = np.random.default_rng(0).uniform(-100, 100, (2, POINTS))
    waves = PONTOONS * heights_of(len(scene.water.amplitude))
    return {
        "heights on 32 waves": Kernel(
            lambda: SEA.height(x, y, 1, iterations=ITERATIONS, precision="float32"),
            POINTS / lanes,
            heights_of(len(SEA.amplitude)),
        ),
        "a step in calm water": steps_of(scene._replace(water=bl.waves.Calm()), lanes, step),
        "a step on 8 waves": steps_of(scene, lanes, step + waves),
    }


def main() -> None:
    widest = _core.instruction_sets()[-1]
    vector_bytes, flags = VECTORS[widest]
    with tempfile.TemporaryDirectory() as folder, threads.limited_to(1):
        work = kernels(vector_bytes)  # A water takes its number of threads when it is loaded.
        ceiling, times = 0.0, dict.fromkeys(work, np.inf)
        program, source = Path(folder) / "ceiling", Path(__file__).with_name("ceiling.cpp")
        compiler = [os.environ.get("CXX", "c++"), "-std=c++17", "-O3", *flags]
        subprocess.run(
            [*compiler, f"-DVECTOR_BYTES={vector_bytes}", source, "-o", program], check=True
        )
        for _ in range(10):  # in turns, so that noise falls on all alike
            ceiling = max(ceiling, float(subprocess.check_output(program)))
            for name, seconds in best_times({name: work[name].run for name in work}).items():
                times[name] = min(times[name], seconds)

    print(f"The ceiling of one core, on {widest} lanes: {ceiling / 1e9:.1f} G operations a second")
    for name, (_, groups, operations) in work.items():
        each = times[name] / groups
        share = operations / each / ceiling
        print(
            f"  {name:<34}{operations:6,} operations in {each * 1e9:4.0f} ns: "
            f"{share:.2f} of the ceiling {against(share, least=0.4)}"
        )


if __name__ == "__main__":
    main()
