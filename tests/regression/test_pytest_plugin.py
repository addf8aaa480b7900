"""The plugin, in pytest runs of their own on copies of the sample project."""

import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from buoylab._files.scenario.text import read_toml

pytestmark = [pytest.mark.slow, pytest.mark.platform]

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = read_toml(ROOT / "pyproject.toml")["project"]["entry-points"]["pytest11"]["buoylab"]
IS_INSTALLED = any(each.value == PLUGIN for each in entry_points(group="pytest11"))


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(ROOT / "examples" / "regression_suite", tmp_path / "game"))


def run(folder, *arguments, **environment):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-ra",
        *([] if IS_INSTALLED else ["-p", PLUGIN]),
    ]
    done = subprocess.run(
        [*command, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | environment,
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode, done.stdout + done.stderr


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_the_sample_passes_then_fails_readably_at_a_delay_of_3(project):
    code, output = run(project)
    assert (code, "6 passed" in output) == (0, True), output
    assert not (project / "buoylab-failures").exists()

    edit(project / "scenarios/launch.toml", "delay = 1", "delay = 3")
    code, output = run(project, "-m", "buoylab")
    assert (code, "3 failed" in output) == (1, True), output
    assert "loop.delay was 1, and is now 3" in output
    assert re.search(
        r"metric +growth_rate\nexpected +-0\.45\d*/s\nobtained +0\.96\d*/s\nallowed +± 0\.02/s\n"
        r"first frame +\d+ \(t = ",
        output,
    )
    assert "log fit 40 fps, force readback with a delay of 1" in output
    assert "Traceback" not in output
    plots = set(re.findall(r"^plot: (.*)", output, re.MULTILINE))
    assert [Path(plot).read_bytes()[:4] for plot in plots] == [b"\x89PNG"] * 3


def test_missing_baselines_fail_and_one_flag_writes_them_under_xdist(project):
    kept = sorted(project.rglob("*.json"))
    for path in kept:
        path.unlink()
    code, output = run(project, "-k", "baseline or 6000", "--buoylab-plots", "seen")
    assert (code, "2 failed" in output) == (1, True), output
    assert "write it with --buoylab-update" in output
    assert len(list((project / "seen").iterdir())) == 2
    assert not list(project.rglob("*.json"))

    code, output = run(project, "-n", "2", "--buoylab-update")
    assert (code, sorted(project.rglob("*.json"))) == (0, kept), output


def test_a_missing_backend_skips_unless_it_is_required(project):
    (project / "test_devices.py").write_text("def test_any(buoylab_backend): ...")
    chosen = ["-k", "requirements or any", "--buoylab-backend", "Voodoo 2"]
    code, output = run(project, *chosen)
    assert (code, "2 skipped" in output) == (0, True), output
    code, output = run(project, *chosen, "--buoylab-require-backend")
    assert (code, "1 failed" in output, "1 error" in output) == (1, True, True), output
    assert "no backend 'Voodoo 2'" in output


def test_one_baseline_serves_opencl_too(project, device):
    code, output = run(project, "-k", "baseline", "--buoylab-backend", device.name)
    assert (code, "1 passed" in output) == (0, True), output


def test_files_are_found_by_their_tables_and_faults_fail(project):
    (project / "pytest.ini").write_text("[pytest]")
    launch = (project / "scenarios/launch.toml").read_text("utf-8").partition("[log]")[0]
    shutil.rmtree(project / "scenarios")
    (project / "misspelt.toml").write_text(launch.replace("[body]", "[boddy]"), "utf-16")
    (project / "broken.toml").write_text(launch.replace("1200", "1200 kg"))
    (project / "free.toml").write_text(f"baseline = false\n{launch}")
    (project / "settings.toml").write_text("[body]\ncolor = 'red'\n[tool.water]")
    code, output = run(project, "-m", "buoylab")
    assert (code, "3 failed, 1 passed" in output) == (1, True), output
    assert "Did you mean 'body'?" in output
    assert "Leave the unit out" in output
    assert "settings.toml" not in output


def test_other_peoples_runs_import_next_to_nothing(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[project]\nname = 'other'")
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_modules():\n"
        "    ours = sorted(name for name in sys.modules if name.startswith('buoylab'))\n"
        "    assert [name.rpartition('.')[2] for name in ours] == \\\n"
        "        ['buoylab', '_regression', 'plugin', 'session']\n"
        "    assert not {'numpy', 'pydantic', 'typer'} & set(sys.modules)\n"
    )
    code, output = run(tmp_path, "-p", PLUGIN, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert code == 0, output
