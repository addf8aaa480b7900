"""The pytest plugin. Every test run on a machine with buoylab loads it, so it imports little.

Until it meets a scenario it imports nothing beyond the standard library. Without `buoylab_files`, a
.toml file is a scenario if one of our baselines is beside it, or if it has `body` or `water` and
four of `_MARKS` in all. So a theme with [body] and [water] is left alone. Every backend is held to
the same baselines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, cast

import pytest

from .session import file_name, session

if TYPE_CHECKING:
    from .._base.devices import Backend
    from .check import RegressionCheck

MAX_SNIFFED_BYTES = 1 << 20

_HAS_PATHLIB = hasattr(pytest, "version_tuple")  # Both came with pytest 7.
_TABLE = rb"""(?m)^[ \t\[]*["']?%b["']?[ \t]*[].=]"""
_KEY = rb"""(?m)(^|[{,.])[ \t]*["']?(%b)["']?[ \t]*[=:][ \t]*(%b)"""
_WATERS = rb"calm|sine|gerstner|fft_ocean|flipbook|flow_map|shader|naive_float32|rendered_grid"
_MESH = rb"\{|.*\.(?i:obj|stl|ply|glb|gltf|dae|fbx)\b"
# Every scenario has the first five marks. Each of the others is seldom in anyone else's file.
_MARKS = (
    _TABLE % b"body",
    _TABLE % b"water",
    _KEY % (b"shape|mesh", _MESH) + rb"|\b(body\.(shape|mesh)[].]|shape\.kind|mesh\.path)",
    _KEY % (b"mass|density", rb"[-+.\d]"),
    _KEY % (rb"\w*kind", rb"\W*(%b)\b" % _WATERS),
    _KEY % (b"kind", rb"\W*(hull|pontoons)\b"),
    _KEY % (b"readback", rb"\W*(none|height|buoyancy|force|texture)\b"),
    _TABLE % b"require" + rb"(?s:.{0,2000}?)\b(stable|verdict|growth_rate|(heave|tilt)_error)\b",
)
_FEWEST_MARKS = 4


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("buoylab").addoption
    add("--buoylab-update", action="store_true", help="write the baselines, not check them")
    add("--buoylab-backend", metavar="NAME", help="cpu, opencl or a device, for all scenarios")
    add(
        "--buoylab-require-backend",
        action="store_true",
        help="fail, not skip, where an OpenCL device is missing",
    )
    add("--buoylab-plots", metavar="FOLDER", help="for plots of failures (buoylab-failures)")
    parser.addini(
        "buoylab_files",
        "patterns of scenario files; by default each .toml file that looks like one",
        type="args",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "buoylab: a check of a buoylab scenario file")
    outer = dict(vars(session))  # pytest may be run inside pytest
    config.add_cleanup(lambda: vars(session).update(outer))
    folder = config.getoption("buoylab_plots")
    session.update = config.getoption("buoylab_update")
    root = config.rootpath if _HAS_PATHLIB else Path(cast(Any, config).rootdir)
    session.plots = config.invocation_params.dir / folder if folder else root / "buoylab-failures"


def _collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".toml":
        return None
    patterns = parent.config.getini("buoylab_files")
    is_ours = any(map(file_path.match, patterns)) if patterns else _looks_like_scenario(file_path)
    if not is_ours:
        return None
    if _HAS_PATHLIB:
        return ScenarioTests.from_parent(parent, path=file_path)
    return ScenarioTests.from_parent(parent, fspath=type(cast(Any, parent).fspath)(file_path))


def _collect_file_in_pytest_6(path: Any, parent: pytest.Collector) -> pytest.Collector | None:
    return _collect_file(Path(path), parent)


# pytest aborts the run if a hook has an argument whose name it does not know.
pytest_collect_file = _collect_file if _HAS_PATHLIB else _collect_file_in_pytest_6


def _path_of(node: Any) -> Path:
    return Path(node.path if _HAS_PATHLIB else node.fspath)


def _looks_like_scenario(path: Path) -> bool:
    """It may lack a mark, so that one misspelling cannot hide a file from the suite."""
    try:
        with path.open("rb") as file:
            head = file.read(MAX_SNIFFED_BYTES)
    except OSError:
        return False
    plain = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\r", b"\n")
    plain = re.sub(rb"(?m)^[ \t]*#.*", b"", plain)
    has_table = any(re.search(mark, plain) for mark in _MARKS[:2])
    if has_table and sum(bool(re.search(mark, plain)) for mark in _MARKS) >= _FEWEST_MARKS:
        return True
    return _has_baseline(path)


def _has_baseline(path: Path) -> bool:
    baseline = path.with_suffix(".baseline.json")
    try:
        if not baseline.is_file() or baseline.stat().st_size == 0:
            return False
        from .._base.own_files import BASELINE

        return BASELINE.recognizes(baseline)
    except OSError:
        return False


class ScenarioTests(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from .._files.scenario.text import read_toml

        try:
            document = read_toml(_path_of(self))
        except (OSError, ValueError):
            document = {"baseline": False}  # one test then fails with the reason
        names = ["requirements"]
        if document.get("baseline") is not False:
            names.append("baseline")
        if isinstance(document.get("log"), dict) and "path" in document["log"]:
            names.append("log")
        for name in names:
            item = ScenarioTest.from_parent(self, name=name)
            item.add_marker("buoylab")
            yield item


class ScenarioTest(pytest.Item):
    def runtest(self) -> None:
        from .._base.devices import DeviceError
        from .asserting import CheckFailed, conclude

        try:
            conclude(self._checked())
            return
        except DeviceError as error:
            missing, message = True, str(error)
        except (CheckFailed, ValueError) as error:
            missing, message = False, str(error)
        if missing:
            _unavailable(self.config, message)
        pytest.fail(message, pytrace=False)

    def _checked(self) -> RegressionCheck:
        from .._files.scenario import read_scenario
        from .._files.scenario.building import backend_named
        from . import check as regression

        file = read_scenario(_path_of(self))
        if name := self.config.getoption("buoylab_backend"):
            file = replace(file, loop=file.loop._replace(backend=backend_named(name)))
        gate = regression.check_of(file)
        if self.name == "log":
            regression.follow_log(gate, file)
        if self.name != "baseline" or session.update:  # A failing run must not replace a baseline.
            gate.require(file._requirements)
        if self.name != "requirements" and file._baseline is not False:
            baseline = regression.baseline_of(file, of_log=self.name == "log")
            gate.keep_to(baseline, update=session.update)
        return gate

    def reportinfo(self) -> tuple[Path, int, str]:
        path = _path_of(self)
        return path, 0, f"{path.name}::{self.name}"


def _unavailable(config: pytest.Config, reason: str) -> NoReturn:
    if config.getoption("buoylab_require_backend"):
        pytest.fail(f"--buoylab-require-backend: {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture
def buoylab_baseline(request: pytest.FixtureRequest) -> Path:
    """The path of this test's baseline: baselines/<test file>/<test>.json beside the test."""
    test = request.node.nodeid.partition("::")[2].replace("::", ".")
    test = test.replace("[", "-", 1).removesuffix("]")
    path = _path_of(request.node)
    return path.parent / "baselines" / path.stem / f"{file_name(test)}.json"


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "buoylab_backend" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("buoylab_backend")
        names = [chosen] if chosen else ["cpu", "opencl"]
        metafunc.parametrize("buoylab_backend", names, indirect=True)


@pytest.fixture
def buoylab_backend(request: Any) -> Backend:
    """The CPU and then OpenCL, or the one of --buoylab-backend. A missing one skips the test."""
    from .._base.devices import DeviceError, device_of
    from .._files.scenario.building import backend_named

    try:
        backend = backend_named(request.param)
        device_of(backend)
        return backend
    except DeviceError as error:
        reason = str(error)
    _unavailable(request.config, reason)
