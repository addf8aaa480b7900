"""Runs on one clock share each FFT frame, so many should cost little more than one."""

import buoylab as bl
from timing import against, best_times


def main() -> None:
    boat, ocean = bl.examples.boat(), bl.waves.FFTOcean(bl.spectra.Jonswap(2, 7))
    floats = bl.forces.Pontoons.fit(boat, 7)
    scene = bl.Scenario(boat, ocean, buoyancy=floats, drag=bl.forces.LinearDrag(2), duration=5)
    loop = bl.FrameLoop(readback="height", delay=2)
    many = {"readback": ["height", "buoyancy", "force"], "delay": range(8), "drag.rate": [1, 2, 3]}
    times = best_times(
        {
            "one": lambda: bl.sweep(scene, loop, {"delay": [2]}, metrics=["capsized"], threads=1),
            "many": lambda: bl.sweep(scene, loop, many, metrics=["capsized"], threads=1),
        },
        rounds=3,
    )
    ratio = times["many"] / times["one"]
    print(f"A sweep on an ocean of 256² modes, 5 s at 60 fps: {times['one']:.2f} s for one run")
    print(f"  {ratio:5.2f}× as long for 72 runs {against(ratio, most=2)}")


if __name__ == "__main__":
    main()
