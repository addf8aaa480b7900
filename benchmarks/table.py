"""buoylab beside the fastest thing that a user could pick instead, on the same work and one thread.

It fails if two answers differ by more than their tolerance.
"""

import _one_thread  # noqa: F401

# isort: split
import argparse
import importlib
import sys
import time

import _machine
from _contest import Contest, Score, scores
from _works import WORKS
from buoylab import _threads

SECONDS = 6  # of timing, for each piece of work


def line(name: str, speed: str, ratio: str, difference: str) -> str:
    return f"{name:<52}{speed:>26}{ratio:>16}  {difference}".rstrip()


def figure(number: float) -> str:
    """To three digits."""
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def report(contest: Contest, found: dict[str, Score]) -> bool:
    """Prints its lines, and returns whether all answers agree."""
    fastest = max((found[peer.name].speed for peer in contest.peers), default=None)
    print(f"\n{contest.title}")
    agree = True
    for index, (name, (speed, difference)) in enumerate(found.items()):
        verdict = f"{difference:.1e} {contest.answer_unit}"
        if index == 0:
            verdict = f"(allowed: {contest.tolerance:.0e} {contest.answer_unit})"
        if not difference <= contest.tolerance:
            agree, verdict = False, f"{verdict}  DISAGREES"
        ratio = figure(speed / fastest) if fastest else ""
        print(line(f"  {name}", f"{figure(speed)} {contest.unit:<11}", ratio, verdict))
    if contest.note:
        print(f"  {contest.note}")
    sys.stdout.flush()
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(WORKS))
    parser.add_argument("--seconds", type=float, default=SECONDS, help="of timing, for each piece")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine; it does not see a GPU's time"
    )
    arguments = parser.parse_args()
    for name in set(arguments.works) - set(WORKS):
        parser.error(f"{name!r} is none of {', '.join(WORKS)}")
    clock = time.process_time if arguments.cpu_time else time.perf_counter

    print(*_machine.description(), sep="\n")
    kind = "CPU time" if arguments.cpu_time else "wall time"
    print(f"One thread each; the best {kind} of rounds in which the rivals take turns.\n")
    print(line("", "a second" + " " * 12, "× fastest peer", "difference from the first"))
    agree = True
    with _threads.limited_to(1):
        for name in arguments.works or WORKS:
            for contest in importlib.import_module(f"_works.{name}").contests():
                agree &= report(contest, scores(contest, clock, arguments.seconds))
    if not agree:
        print("\nSome answers disagree, so their timings mean nothing.", file=sys.stderr)
    return int(not agree)


if __name__ == "__main__":
    sys.exit(main())
