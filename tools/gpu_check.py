"""Runs the parity cases and the benchmarks on each OpenCL device, and prints tables for the docs.

It fails if a device does not give the CPU's bits.
"""

import argparse
import platform
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / each) for each in ("tests/opencl", "tests/support", "benchmarks")]

import buoylab as bl  # noqa: E402
import headline  # noqa: E402
import numpy as np  # noqa: E402
from _boat import SEA, boat  # noqa: E402
from buoylab._base.devices import Backend, gpu_of  # noqa: E402
from device_cases import CASES, every_live_readback, tuned  # noqa: E402

LAYOUTS = {"a body on each work-item": "gpu", "a work-group for each body": "partitions"}
FPS, SECONDS = 60, 20


def layouts_of(device: bl.Device) -> dict[str, str]:
    if gpu_of(device):
        return LAYOUTS
    own = {"vector lanes": "native"} | LAYOUTS
    if device.platform == "Portable Computing Language":  # It takes hours to compile the barriers.
        del own["a work-group for each body"]
    return own


def failures(device: bl.Device) -> Iterator[str]:
    """The cases that fail, whose errors it prints."""
    for name, case in cases_of(device).items():
        try:
            case(device)
        except Exception:
            print(f"\n{name} on {device.name}:\n{traceback.format_exc()}", file=sys.stderr)
            yield name


def cases_of(device: bl.Device) -> dict[str, Callable[[bl.Device], None]]:
    cases = CASES | {"every_live_readback": every_live_readback}
    needs_float64 = () if device.has_float64 else ("volumes", "queries")
    return {name: case for name, case in cases.items() if name not in needs_float64}


def print_parity(devices: list[bl.Device]) -> bool:
    print("| device | layout | cases with the CPU's bits | failed |\n|---|---|---|---|")
    passed = True
    for device in devices:
        for layout, tuning in layouts_of(device).items():
            failed, count = list(failures(tuned(device, tuning))), len(cases_of(device))
            cells = name_of(device), layout, f"{count - len(failed)} of {count}", ", ".join(failed)
            print(f"| {' | '.join(cells)} |", flush=True)
            passed &= not failed
    return passed


def name_of(device: bl.Device) -> str:
    return f"{device.name} ({device.platform})"


def best_time(work: Callable[[], object]) -> float:
    """The first call compiles."""
    work()
    times = []
    for _ in range(2):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def steps_a_second(scene: bl.Scenario, runs: int, backend: Backend) -> float:
    """Of a sweep that needs no reference, and whose runs all stay afloat."""
    loop = bl.FrameLoop(readback="force", delay=1, backend=backend)
    rates, side = FPS + np.arange(64) / 64, runs // 64
    over = {"fps": rates, "drag.rate": np.linspace(3, 6, side)}
    sweep = partial(bl.sweep, scene, loop, over, metrics=["energy_error"], progress=False)
    return side * (rates * scene.duration + 1).sum() / best_time(sweep)


def benchmarks(backend: Backend, is_gpu: bool) -> list[str]:
    scale = 16 if is_gpu else 1
    large = bl.Scenario(
        bl.examples.boat(),
        SEA,
        buoyancy=bl.forces.Hull(max_edge=0.15),
        drag=bl.forces.LinearDrag(3),
        duration=2,
    )
    x, y = np.random.default_rng(0).uniform(-100, 100, (2, 1 << 22))
    heights = partial(SEA.height, x, y, 1, iterations=4, precision="float32", backend=backend)
    return [
        f"{steps_a_second(boat(SECONDS), 4096 * scale, backend):.2g}",
        f"{steps_a_second(large, 64 * scale, backend):.2g}",
        f"{len(x) / best_time(heights):.2g}",
        *(
            f"{best_time(partial(headline.study, each, None, backend)):.2f} s"
            for each in headline.ROUNDS
        ),
    ]


def print_benchmarks(devices: list[bl.Device]) -> None:
    print(
        "\n| backend | seven pontoons, body-steps a second | a fine hull, likewise "
        "| heights a second | the headline study | the README's map |\n" + "|---" * 6 + "|"
    )
    print(f"| CPU lanes, on all cores | {' | '.join(benchmarks('cpu', False))} |", flush=True)
    for device in devices:
        figures = benchmarks(device, device.kind != "cpu")
        print(f"| {name_of(device)} | {' | '.join(figures)} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run gpu-check", description=__doc__)
    parser.add_argument("--only", choices=["parity", "benchmarks"])
    parser.add_argument("--device", default="", help="a part of its name, or of its platform's")
    parser.add_argument("--pack", type=Path, metavar="FOLDER", help="for a machine with no network")
    arguments = parser.parse_args()
    if arguments.pack:
        from gpu_pack import pack

        return pack(arguments.pack)
    devices = [each for each in bl.devices() if arguments.device in name_of(each)]
    if not devices:
        parser.error(f"there is no such OpenCL device among {list(map(name_of, bl.devices()))}")
    warnings.simplefilter("ignore", bl.BuoylabWarning)  # The cases' meshes and oceans are coarse.
    print(f"buoylab {version('buoylab')} on {platform.platform()}\n")
    passed = arguments.only == "benchmarks" or print_parity(devices)
    if arguments.only != "parity":
        print_benchmarks(devices)
    if all(device.kind == "cpu" for device in devices):
        print("\nNo GPU was measured.")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
