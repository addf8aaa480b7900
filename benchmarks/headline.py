"""The two stability maps that buoylab is for, beside the first release.

The headline study is the seven-pontoon boat on 8 waves, over 130 frame rates × 7 delays × 32 drag
rates. The README's map is the example boat's hull over the first two of those. Each run is 20 s,
and every metric is kept, so the times include growth rates, references and the verdict.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import _release
import buoylab as bl
import numpy as np
import xarray as xr
from _boat import boat
from timing import against

MAP = {"fps": range(15, 145), "delay": range(7)}
OVER = MAP | {"drag.rate": np.linspace(0.25, 8, 32)}
ROUNDS = {"headline": 4, "map": 12}


def study(name: str, threads: int | None, backend: object = "cpu") -> xr.Dataset:
    example = bl.Scenario(bl.examples.boat(), bl.examples.sea(), drag=bl.forces.LinearDrag(2.0))
    scene, over = (boat(20), OVER) if name == "headline" else (example, MAP)
    loop = bl.FrameLoop(readback="force", backend=backend)
    return bl.sweep(scene, loop, over, progress=False, threads=threads)


def serve() -> None:
    """Runs the study that each line names, and answers with its time and its unstable runs."""
    for line in sys.stdin:
        name, threads = line.split()
        started = time.perf_counter()
        result = study(name, int(threads))
        print(time.perf_counter() - started, int((result.verdict == "unstable").sum()), flush=True)


def server(python: Path, stack: ExitStack) -> Callable[[str, int], list[float]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = stack.enter_context(subprocess.Popen([python, __file__, "serve"], **pipes))

    def ask(name: str, threads: int) -> list[float]:
        print(name, threads, file=process.stdin, flush=True)
        return list(map(float, process.stdout.readline().split()))

    return ask


def main() -> None:
    pythons = {"now": Path(sys.executable), _release.COMMIT: _release.python()}
    with ExitStack() as stack:
        servers = {key: server(python, stack) for key, python in pythons.items() if python}
        for name, rounds in ROUNDS.items():
            print(f"The {name}, at its best of {rounds} rounds in turn")
            for threads in (1, 2):
                found = [[ask(name, threads) for ask in servers.values()] for _ in range(rounds)]
                (seconds, unstable), *earlier = np.min(found, axis=0)
                line = f"  on {threads} thread(s): {seconds:.2f} s, {unstable:,.0f} runs unstable"
                for old, count in earlier:
                    line += f"; {_release.COMMIT} takes {old:.2f} s, and finds {count:,.0f}: "
                    line += f"{old / seconds:.2f} times as long {against(old / seconds, least=3)}"
                print(line, flush=True)
    if len(servers) == 1:
        print(f"There is no commit {_release.COMMIT} here to compare with.")


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["serve"] else main()
