"""The stability map that buoylab is for, on two threads and on one.

The seven-pontoon boat on 8 waves, over 130 frame rates × 7 delays × 32 drag rates, 20 s each. Every
metric is kept, so the time includes the growth rates and a reference for each drag rate.
"""

import math

import buoylab as bl
import numpy as np
import xarray as xr
from _boat import boat
from timing import against, best_times

OVER = {"fps": range(15, 145), "delay": range(7), "drag.rate": np.linspace(0.25, 8, 32)}


def main() -> None:
    studies: dict[int, xr.Dataset] = {}

    def study(threads: int) -> None:
        loop = bl.FrameLoop(readback="force")
        studies[threads] = bl.sweep(boat(20), loop, OVER, progress=False, threads=threads)

    times = best_times({"two": lambda: study(2), "one": lambda: study(1)}, rounds=3)
    xr.testing.assert_equal(studies[1], studies[2])
    runs = math.prod(map(len, OVER.values()))
    unstable = int((studies[2].verdict == "unstable").sum())
    gain = times["one"] / times["two"]
    print(f"{runs:,} runs with all metrics, of which {unstable:,} are unstable")
    print(f"  two threads: {times['two']:.1f} s {against(times['two'], most=15)}")
    print(f"  one thread:  {times['one']:.1f} s, {gain:.2f}× as long {against(gain, least=1.7)}")


if __name__ == "__main__":
    main()
