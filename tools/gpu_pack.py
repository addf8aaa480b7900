"""Packs all that gpu_check.py needs into a small folder, for a Linux machine with no network.

That machine needs only the same minor version of Python, a C library as new, and its GPU's driver.
"""

import re
import shutil
import sys
import tarfile
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import buoylab
from buoylab import _core, _opencl

ROOT = Path(__file__).resolve().parents[1]
MAX_BYTES = 60_000_000

_SOURCES = ("tools", "benchmarks", "tests/opencl", "tests/support", "tests/expected")
_PACKAGES = (
    *("numpy", "scipy", "pandas", "xarray", "trimesh", "manifold3d", "tqdm", "packaging"),
    *("python-dateutil", "pytz", "six", "typing-extensions"),
)
_START = """#!/usr/bin/env bash
# Runs buoylab's GPU check from this folder. It installs nothing.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python=${PYTHON:-python@VERSION@}
command -v "$python" >/dev/null || { echo "Name a Python @VERSION@ in PYTHON." >&2; exit 1; }
"$python" -m tarfile -e "$(dirname "${BASH_SOURCE[0]}")/check.tar.xz" "$work"
# A container often has NVIDIA's driver, but not the file that names it.
if [[ -z ${OCL_ICD_VENDORS:-} ]] && ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; then
    echo libnvidia-opencl.so.1 >"$work/nvidia.icd"
    export OCL_ICD_VENDORS=$work
fi
LD_LIBRARY_PATH=$work/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} PYTHONPATH=$work/packages \\
    "$python" -S "$work/tools/gpu_check.py" "$@"
"""


def _gather(folder: Path) -> None:
    for source in _SOURCES:
        shutil.copytree(
            ROOT / source, folder / source, ignore=shutil.ignore_patterns("__pycache__")
        )
    packages = folder / "packages"
    own = Path(buoylab.__file__).parent
    shutil.copytree(own, packages / "buoylab", ignore=shutil.ignore_patterns("__pycache__"))
    for module in (_core, _opencl):
        shutil.copy(str(module.__file__), packages / "buoylab")
    for name in (*_PACKAGES, "buoylab"):
        for file in distribution(name).files or ():
            is_needed = file.name == "METADATA" or name != "buoylab"
            if is_needed and {"tests", "__pycache__", ".."}.isdisjoint(file.parts):
                (packages / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(str(file.locate()), packages / file)
    buoylab.devices()  # This loads the loader.
    [loader] = set(re.findall(r"/\S*/libOpenCL\.so\S*", Path("/proc/self/maps").read_text()))
    (folder / "loader").mkdir()
    shutil.copy(loader, folder / "loader" / "libOpenCL.so.1")


def pack(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    archive, start = folder / "check.tar.xz", folder / "gpu-check"
    with tempfile.TemporaryDirectory() as work, tarfile.open(archive, "w:xz", preset=2) as tar:
        _gather(Path(work))
        tar.add(work, ".")
    start.write_text(_START.replace("@VERSION@", "{}.{}".format(*sys.version_info)))
    start.chmod(0o755)
    size = archive.stat().st_size
    print(f"{folder} holds {size / 1e6:.0f} MB. Copy it, and run {start.name} in it.")
    return int(size > MAX_BYTES)
