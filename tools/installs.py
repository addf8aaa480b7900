"""Installs buoylab as users do, each way in a new environment, and runs the main study there.

All cases run by default. Pytest arguments replace the tests of `suite` and `lowest`.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from email import message_from_bytes
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST = int(
    re.findall(r'requires-python = ">=3\.(\d+)"', (ROOT / "pyproject.toml").read_text())[0]
)


def run(*command: str | Path, cwd: Path | None = None, **variables: str) -> None:
    if subprocess.run(command, cwd=cwd, env=os.environ | variables).returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")


def expect(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"Failed: {complaint}")


def installed_python(minor: int) -> Path | None:
    name = f"python3.{minor}"
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for path in filter(None, [*pyenv.glob(f"versions/3.{minor}.*/bin/{name}"), shutil.which(name)]):
        if subprocess.run([path, "-c", "import ensurepip"], capture_output=True).returncode == 0:
            return Path(path)
    return None


def tracked_files() -> set[str]:
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    return set(filter(None, listing.split("\0")))


def check_sdist(path: Path) -> None:
    with tarfile.open(path) as archive:
        names = {member.name.partition("/")[2] for member in archive if not member.isdir()}
    difference = names ^ (tracked_files() | {"PKG-INFO"})
    expect(not difference, f"the sdist and git's files differ in {sorted(difference)}")


def check_wheel(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
        [about] = (name for name in names if name.endswith(".dist-info/METADATA"))
        metadata = message_from_bytes(archive.read(about))
    content = {re.sub(r"\.cpython-.*\.so$", ".so", n) for n in names if ".dist-info/" not in n}
    sources = {n.removeprefix("python/") for n in tracked_files() if n.startswith("python/")}
    difference = content ^ (sources | {"buoylab/_core.so", "buoylab/_opencl.so"})
    expect(not difference, f"the wheel and the package's sources differ in {sorted(difference)}")
    expect(metadata["Requires-Python"] == f">=3.{OLDEST}", "the wheel names another Python")
    expect(str(metadata.get_payload()).startswith("# buoylab"), "the wheel lacks the README")


class Installs:
    """Builds what the cases share on first use, in a folder outside the checkout."""

    def __init__(self, folder: Path, pytest_arguments: list[str]) -> None:
        self.folder = folder
        self.pytest_arguments = pytest_arguments

    def environment(self, name: str, python: str | Path = sys.executable) -> Path:
        run(python, "-m", "venv", "--clear", self.folder / name)
        return self.folder / name / "bin" / "python"

    def pip(self, python: Path, *arguments: str | Path, **variables: str) -> None:
        run(python, "-m", "pip", "-q", *arguments, cwd=self.folder, **variables)

    @cached_property
    def tools(self) -> Path:
        python = self.environment("tools")
        self.pip(python, "install", "build", "uv")
        return python.parent

    @cached_property
    def oldest_python(self) -> Path:
        if found := installed_python(OLDEST):
            return found
        print(f"There is no python3.{OLDEST} on the PATH or in pyenv, so uv fetches one")
        home = self.folder / "pythons"
        run(self.tools / "uv", "python", "install", "--no-bin", "-i", home, f"3.{OLDEST}")
        return next(home.glob(f"*/bin/python3.{OLDEST}"))

    @cached_property
    def sdist(self) -> Path:
        run(self.tools / "python", "-m", "build", "--sdist", "-o", self.folder / "dist", ROOT)
        [path] = self.folder.glob("dist/*.tar.gz")
        check_sdist(path)
        return path

    @cached_property
    def wheel(self) -> Path:
        builder = self.environment("builder", self.oldest_python)
        self.pip(
            builder,
            *("wheel", "--no-deps", "--no-cache-dir", "-w", self.folder / "dist", self.sdist),
            CXX="clang++",
            SKBUILD_CMAKE_DEFINE="BUOYLAB_WERROR=ON",
        )
        [path] = self.folder.glob("dist/*.whl")
        check_wheel(path)
        return path

    def study(self, python: Path, *states: str) -> None:
        """Each state is one of main_study.py's; those without OpenCL hide it from one process."""
        hidden = self.folder / "no-opencl"
        (hidden / "vendors").mkdir(parents=True, exist_ok=True)
        (hidden / "libOpenCL.so.1").touch()  # found first, and cannot be loaded
        hiding = {
            "no-driver": {"OCL_ICD_VENDORS": str(hidden / "vendors"), "OCL_ICD_FILENAMES": ""},
            "no-loader": {"LD_LIBRARY_PATH": str(hidden)},
        }
        for state in states:
            script = ROOT / "tools" / "main_study.py"
            run(python, "-I", script, state, cwd=self.folder, **hiding.get(state, {}))

    def test(self, python: Path, *usual: str) -> None:
        arguments = self.pytest_arguments or usual
        run(python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments, cwd=ROOT, CI="true")


WITH_AND_WITHOUT_OPENCL = ("device", "no-driver", "no-loader")


def sdist(installs: Installs) -> None:
    """From the sdist, with GCC."""
    python = installs.environment("sdist")
    installs.pip(python, "install", installs.sdist, CXX="g++")
    installs.study(python, *WITH_AND_WITHOUT_OPENCL)


def git(installs: Installs) -> None:
    """From a git URL of the last commit, with GCC, on the newest Python that is installed."""
    newest = next(filter(None, map(installed_python, range(OLDEST + 10, OLDEST - 1, -1))))
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    python = installs.environment("git", newest)
    installs.pip(python, "install", "--no-cache-dir", f"git+{ROOT.as_uri()}@{commit}", CXX="g++")
    installs.study(python, *WITH_AND_WITHOUT_OPENCL)


def wheel(installs: Installs) -> None:
    """From a wheel that Clang built, with warnings as errors, on the oldest Python."""
    python = installs.environment("wheel", installs.oldest_python)
    installs.pip(python, "install", installs.wheel)
    installs.study(python, *WITH_AND_WITHOUT_OPENCL)


def lowest(installs: Installs) -> None:
    """That wheel, with the lowest version of each dependency that it allows."""
    python = installs.environment("lowest", installs.oldest_python)
    uv = [installs.tools / "uv", "pip", "install", "-q", "--python", python]
    run(*uv, "--resolution=lowest-direct", "-r", ROOT / "pyproject.toml")
    run(*uv, installs.wheel, "pytest", "jsonschema")
    installs.study(python, "device")
    # Old libraries call what the new ones have deprecated, and word the same schema otherwise.
    options = ["-Wignore::DeprecationWarning", "-k", "not test_the_published_schema_is_current"]
    installs.test(python, "tests/files", "tests/plot/test_plots.py", *options)


def suite(installs: Installs) -> None:
    """Every test, on that wheel."""
    python = installs.environment("suite", installs.oldest_python)
    installs.pip(python, "install", f"{installs.wheel}[test]")
    installs.test(python, "-n", "auto", "--dist", "worksteal")


CASES = {case.__name__: case for case in (sdist, git, wheel, lowest, suite)}


def main(arguments: list[str]) -> None:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    names = arguments[:end] or list(CASES)
    if not set(names) <= set(CASES):
        cases = "\n".join(f"  {name:12}{case.__doc__}" for name, case in CASES.items())
        sys.exit(f"usage: ./run test-install [CASE ...] [-- PYTEST ARGUMENTS]\n{cases}")
    with tempfile.TemporaryDirectory(prefix="buoylab-installs-") as folder:
        installs = Installs(Path(folder), arguments[end + 1 :])
        for name in names:
            print(f"== {name}: {CASES[name].__doc__}", flush=True)
            CASES[name](installs)
    print(f"Passed: {', '.join(names)}")


if __name__ == "__main__":
    main(sys.argv[1:])
