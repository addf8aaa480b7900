"""Checks an installed buoylab on the main study. tools/installs.py runs it in each environment.

usage: main_study.py {cpu,device,no-driver,no-loader}
"""

from __future__ import annotations

import hashlib
import json
import platform
import re
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import version
from pathlib import Path

import buoylab as bl
import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "support"))

from cases import BOAT, READBACKS, late_loop, pontoon_boat, poses  # noqa: E402

ADVICE = {
    "no-driver": "there is no OpenCL device. Install your GPU's OpenCL driver",
    "no-loader": "OpenCL's loader is missing",
}


def demo(backend: str, folder: str) -> subprocess.CompletedProcess[str]:
    script = Path(sysconfig.get_path("scripts"), "buoylab")
    command = [script, "demo", "--json", "--backend", backend]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def check_growth_rates(runs: list[dict[str, float]]) -> None:
    """Against the linear theory, which finds them as eigenvalues and runs no frame loop."""
    rates = {(run["fps"], run["delay"]): run["growth_rate"] for run in runs}
    for fps, delay in [(30, 0), (20, 1), (30, 2), (90, 2), (60, 4)]:
        theory = bl.stability(bl.examples.scene(), late_loop("force", delay, fps=fps))
        np.testing.assert_allclose(rates[fps, delay], theory.growth_rate, atol=0.03)


def check_demo(backend: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        process = demo(backend, folder)
        assert process.returncode == 0, process.stderr
        result = json.loads(process.stdout)
        pictures = [Path(folder, name).read_bytes() for name in result["wrote"]]
    assert [picture[:4] for picture in pictures] == [b"\x89PNG"] * 4
    assert result["warnings"] == [], result["warnings"]
    verdicts = [(run["solver"], run["verdict"]) for run in result["runs"]]
    assert verdicts == [(name, "stable") for name in ("reference", "none", "height")] + [
        ("force", "unstable")
    ]
    check_growth_rates(result["sweep"])


def check_readme() -> None:
    example = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    output = subprocess.check_output([sys.executable, "-I", "-c", example[0]], text=True)
    *_, height, force = re.findall(r"^growth_rate.*", output, re.MULTILINE)[0].split()
    assert float(height) < 0 < float(force), output


def check_expected_runs(backend: str) -> str:
    """Against tests/expected, from a separate implementation. Returns a digest of the bits."""
    digest = hashlib.sha256()
    for readback in READBACKS:
        rows = np.array(BOAT["runs"][readback])
        for precision, allowed in [("float64", 1e-8), ("float32", 1e-3)]:
            loop = late_loop(readback, fps=30, precision=precision, backend=backend)
            found = poses(bl.simulate(pontoon_boat(), loop).sel(time=rows[:, 0]))
            np.testing.assert_allclose(found, rows[:, 1:], rtol=0, atol=allowed)
            digest.update(found.tobytes())
    rows = np.array(BOAT["runs"]["reference"])
    found = poses(bl.simulate(pontoon_boat(), bl.Reference(), times=rows[:, 0]))
    np.testing.assert_allclose(found, rows[:, 1:], rtol=0, atol=1e-7)
    return digest.hexdigest()[:12]


def check_refusal(advice: str) -> None:
    assert bl.devices() == []
    with tempfile.TemporaryDirectory() as folder:
        process = demo("opencl", folder)
    assert process.returncode == 2, process.stderr
    assert advice in " ".join(process.stderr.split()), process.stderr
    assert "Traceback" not in process.stderr, process.stderr


def main(state: str) -> None:
    assert Path(bl.__file__).is_relative_to(sys.prefix), bl.__file__
    bits = check_expected_runs("cpu")
    if state == "device":
        check_readme()
        check_expected_runs("opencl")
        check_demo("opencl")
    elif state == "cpu":
        check_readme()
        check_demo("cpu")
    else:
        check_refusal(ADVICE[state])
        check_demo("cpu")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "xarray"))
    print(f"{state}: ok with Python {platform.python_version()}, {libraries}; bits {bits}")


if __name__ == "__main__":
    main(*sys.argv[1:])
