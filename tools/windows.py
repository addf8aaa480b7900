"""Cross-builds a wheel for Windows, installs it into a Windows Python under Wine, and tests it.

All but Wine's own folder is kept in build/windows, so a second run is quicker.
Arguments replace those of pytest.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from installs import ROOT, run

FOLDER = ROOT / "build" / "windows"
HOME = FOLDER / "python"
PACKAGES = HOME / "Lib" / "site-packages"
# Wine's folder links to the whole disk, which a build of the sdist would follow from the checkout.
PREFIX = Path.home() / ".cache" / "buoylab-wine"
MAJOR, MINOR = sys.version_info[:2]

WINE = os.environ | {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Wine's own C library lacks functions that NumPy needs.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
    "WINEPATH": f"{HOME / 'Library' / 'bin'};{HOME / 'Scripts'}",
    "MPLBACKEND": "agg",  # Wine may have no display.
}


def in_wine(*arguments: str | Path, cwd: Path = ROOT) -> None:
    """Python under Wine cannot start on a file as its output, so it writes to a pipe."""
    command = ["wine", HOME / "python.exe", *arguments]
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=WINE,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as child:
        while chunk := os.read(child.stdout.fileno(), 4096):
            os.write(sys.stdout.fileno(), chunk)
    if child.returncode:
        sys.exit(f"Failed under Wine: python {' '.join(map(str, arguments))}")


def make_wine() -> None:
    if not PREFIX.exists():
        PREFIX.mkdir(parents=True)
        for command in (["wineboot", "--init"], ["winecfg", "-v", "win10"]):
            subprocess.run(command, env=WINE, capture_output=True, check=True)


def make_python() -> None:
    if (PACKAGES / "pip").exists():
        return
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on the PATH, to fetch conda-forge's Python for Windows.")
    channel = ["--platform", "win-64", "-c", "conda-forge"]
    run("micromamba", "create", "-q", "-y", "-p", HOME, *channel, f"python={MAJOR}.{MINOR}")
    make_up_for_wine()
    in_wine("-m", "ensurepip")


def make_up_for_wine() -> None:
    shutil.copy(ROOT / "tools" / "wine_startup.py", PACKAGES / "sitecustomize.py")
    # Modules in Rust, such as pydantic's, take random numbers from a library that Wine 8 lacks.
    exports = FOLDER / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    run("x86_64-w64-mingw32-g++-posix", "-shared", exports, "-o", HOME / "bcryptprimitives.dll")


def build_wheel() -> Path:
    wheels = FOLDER / "wheels"
    shutil.rmtree(wheels, ignore_errors=True)
    defined = {
        "CMAKE_TOOLCHAIN_FILE": ROOT / "cmake" / "toolchains" / "windows.cmake",
        "Python_INCLUDE_DIR": HOME / "include",
        "Python_LIBRARY": HOME / "libs" / f"python{MAJOR}{MINOR}.lib",
        "PYTHON_MODULE_EXTENSION": f".cp{MAJOR}{MINOR}-win_amd64.pyd",
        "PYTHON_MODULE_DEBUG_POSTFIX": "",
        "BUOYLAB_WERROR": "ON",
    }
    settings = [f"-Ccmake.args=-D{name}={value}" for name, value in defined.items()]
    options = ["-q", "--no-deps", "--no-build-isolation", f"-Cbuild-dir={FOLDER / 'cmake'}"]
    run(sys.executable, "-m", "pip", "wheel", *options, *settings, "-w", wheels, ROOT)
    retag = ["tags", "--remove", "--platform-tag", "win_amd64"]
    run(sys.executable, "-m", "wheel", *retag, *wheels.iterdir())
    [wheel] = wheels.iterdir()
    return wheel


def install(wheel: Path) -> None:
    """The Windows pip installs from files alone, which uv chooses by Windows's markers."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "-q", "--target", PACKAGES]
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--only-binary", ":all:"]
    run(*uv, *target, f"{wheel}[test]")
    options = ["-q", "--no-index", "--no-deps", "--force-reinstall", "--no-warn-script-location"]
    in_wine("-m", "pip", "install", *options, wheel)


def main(pytest_arguments: list[str]) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    make_wine()
    make_python()
    install(build_wheel())
    if not pytest_arguments:
        print("== The main study, through the command line", flush=True)
        in_wine("-I", ROOT / "tools" / "main_study.py", "cpu", cwd=FOLDER)
        print("== The same bits as on Linux", flush=True)
        run(sys.executable, ROOT / "tools" / "same_bits.py", "write", FOLDER / "linux.pickle")
        in_wine("-I", ROOT / "tools" / "same_bits.py", "compare", FOLDER / "linux.pickle")
    usual = ["-n", "auto", "--dist", "worksteal", "-m", "not slow or platform"]
    in_wine("-m", "pytest", "-q", "-p", "no:cacheprovider", *(pytest_arguments or usual))


if __name__ == "__main__":
    main(sys.argv[1:])
