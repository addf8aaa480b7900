"""Runs test bodies in a second process, so that a crash or a hang is a failure with its input."""

import contextlib
import faulthandler
import functools
import importlib
import inspect
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

CPU_SECONDS = 20  # for one input; most take milliseconds
WALL_SECONDS = 300  # ends a deadlock, which uses no CPU
MEMORY = 3 * 2**30  # bytes of address space, beyond that of the imports

_running = []


def isolated(test):
    """The test runs in the worker, in an empty folder, with warnings other than ours as errors."""

    @functools.wraps(test)
    def in_worker(**arguments):
        __tracebackhide__ = True
        if failure := run(test, arguments):
            raise AssertionError(failure)

    return in_worker


def run(test, arguments, cpu_seconds=CPU_SECONDS):
    """What went wrong, or None."""
    if not _running:
        folder = Path(tempfile.mkdtemp(prefix="buoylab-fuzz-"))
        with (folder / "log").open("ab") as log:
            command = [sys.executable, __file__, str(folder), *sys.path]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            _running[:] = subprocess.Popen(command, **pipes), folder
    process, folder = _running
    try:
        pickle.dump((test.__module__, test.__name__, arguments, cpu_seconds), process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)
    except (EOFError, BrokenPipeError):
        code, said = process.wait(), (folder / "log").read_text(errors="replace")
        stop()
        is_hang = -code == getattr(signal, "SIGPROF", None) or "Timeout (" in said
        return f"the interpreter {'hung' if is_hang else 'crashed'} (exit {code}):\n{said[-6000:]}"
    except BaseException:  # such as Ctrl-C; the answer would go to the next test
        stop()
        raise


def stop():
    if _running:
        process, folder = _running
        _running.clear()
        process.kill()
        with contextlib.suppress(BrokenPipeError), process:
            pass
        shutil.rmtree(folder, ignore_errors=True)


def _limit_memory():
    if sys.platform == "linux":
        import resource

        pages = int(Path("/proc/self/statm").read_text().split()[0])
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        wanted = pages * resource.getpagesize() + MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (wanted if hard < 0 else min(wanted, hard), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _allow(cpu_seconds):
    """0 is for ever. Both timers end the process from outside Python, so they stop C++ too."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    if cpu_seconds:
        faulthandler.dump_traceback_later(WALL_SECONDS, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _serve(folder):
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    faulthandler.enable()
    if hasattr(signal, "SIGPROF"):
        faulthandler.register(signal.SIGPROF, chain=True)
    # Each thread reserves address space, so their number must not grow with the machine.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ["MPLBACKEND"] = "Agg"
    from buoylab import BuoylabWarning

    _limit_memory()
    while sys.stdin.buffer.peek(1):
        module, name, arguments, cpu_seconds = pickle.load(sys.stdin.buffer)
        os.ftruncate(2, 0)
        with tempfile.TemporaryDirectory(dir=folder) as scratch, warnings.catch_warnings():
            os.chdir(scratch)
            try:
                test = _body_of(getattr(importlib.import_module(module), name))
                warnings.simplefilter("error")
                warnings.simplefilter("ignore", BuoylabWarning)
                _allow(cpu_seconds)
                test(**arguments)
                failure = None
            except BaseException:
                failure = traceback.format_exc(-12)
            _allow(0)
            os.chdir(folder)
        pickle.dump(failure, answers)
        answers.flush()


def _body_of(test):
    return inspect.unwrap(test.hypothesis.inner_test if hasattr(test, "hypothesis") else test)


if __name__ == "__main__":
    sys.path[:] = sys.argv[2:]
    _serve(sys.argv[1])
