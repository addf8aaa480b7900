"""The first release, built from this repository's history, as a peer in a process of its own."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

COMMIT = "dc304a8"

_ROOT = Path(__file__).resolve().parents[1]
_FOLDER = _ROOT / "build" / f"release-{COMMIT}"


def python() -> Path | None:
    """An interpreter that imports the release, or None where there is no history to build it from.

    It shares this one's other packages. The first call compiles, which takes a few minutes.
    """
    interpreter, own = _FOLDER / "bin" / "python", _FOLDER / "release"
    if (own / "buoylab").exists():
        return interpreter
    git = ["git", "-C", str(_ROOT)]
    if subprocess.run(
        [*git, "cat-file", "-e", COMMIT], capture_output=True, check=False
    ).returncode:
        return None
    print(f"Building {COMMIT} into {_FOLDER}", flush=True)
    venv.create(_FOLDER, clear=True, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": _FOLDER}))
    (packages / "peers.pth").write_text(f"{own}\n{sysconfig.get_path('purelib')}\n")
    with tempfile.TemporaryDirectory() as source:
        archive = subprocess.check_output([*git, "archive", COMMIT])
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        install = [
            "install",
            "-q",
            "--no-build-isolation",
            "--no-deps",
            "--target",
            str(own),
            source,
        ]
        tools = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(
            [sys.executable, "-m", "pip", *install, "-Ccmake.define.BUOYLAB_OPENCL=OFF"],
            env=os.environ | {"PATH": tools},
            check=True,
        )
    return interpreter
