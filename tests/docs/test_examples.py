"""The manual's examples run as written, a page at a time; docs/development.md has the rules."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import buoylab as bl
import matplotlib.pyplot as plt
import pytest
from buoylab._cli import main
from manual import PAGES, ROOT, blocks_of, name_of
from user_files import provide

pytestmark = pytest.mark.slow

NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")
SETTING_UP = ("sudo ", "winget ", "pip ", "git ", "cd ", "source ")


class Reader:
    """Does what a page's blocks say, in order."""

    def __init__(self, page, request, capsys):
        self.page, self.request, self.capsys = page, request, capsys
        self.names = {"__name__": "__main__"}
        self.printed = None

    def follow(self, language, block):
        if re.search(r"store=|--store", block):
            self.request.getfixturevalue("stores")
        provide(block, self.request)
        if language != "text":
            self.printed = None
        getattr(self, language)(block)

    def python(self, block):
        if re.search("simulate_live", block):
            self.request.getfixturevalue("device")
        if re.search(r"^def test_", block, re.MULTILINE):
            Path("test_example.py").write_text(block, "utf-8")
            self.sh("pytest --buoylab-update test_example.py")
        else:
            exec(compile(block, self.page.name, "exec"), self.names)
            plt.close("all")

    def glsl(self, block):
        """Its first line is a remark that names the file."""
        Path(block.split()[1]).write_text(block, "utf-8")

    def sh(self, block):
        lines = block.splitlines()
        if any(line.startswith(SETTING_UP) for line in lines):
            return
        self.capsys.readouterr()
        for line in lines:
            program, *arguments = shlex.split(line, comments=True)
            code = 1 if "# exits with 1" in line else 0
            if program == "./run":  # which is running this test
                assert f"./run {arguments[0]} " in (ROOT / "run").read_text("utf-8")
            elif program == "pytest":
                done = subprocess.run([sys.executable, "-m", program, *arguments], check=False)
                assert done.returncode == code, line
            elif program.endswith("python"):
                command = [sys.executable, ROOT / arguments[0], *arguments[1:]]
                self.printed = subprocess.check_output(command, text=True)
            else:
                assert Path(program).name == "buoylab"
                assert main(arguments) == code, line
                output = self.capsys.readouterr()
                assert "warning" not in output.err
                self.printed = output.out

    def toml(self, block):
        is_part, name = True, "scenarios/launch.toml"
        if named := re.match(r"# (in )?(\S+\.toml)\n", block):
            is_part, name = named.groups()
        else:
            shutil.copytree(ROOT / "examples/regression_suite", "sample", dirs_exist_ok=True)
            name = f"sample/{name}"
        if is_part:
            replaced = set(re.findall(r"^\[+(\w+)", block, re.MULTILINE))
            top, *tables = re.split(r"^(?=\[)", Path(name).read_text("utf-8"), flags=re.MULTILINE)
            kept = (each for each in tables if re.match(r"\[+(\w+)", each)[1] not in replaced)
            block = "".join([top, *kept, block])
        Path(name).write_text(block, "utf-8")
        bl.read_scenario(name)

    def text(self, block):
        """After a command, each line is part of what it printed."""
        if self.printed is not None:
            missing = [line for line in block.splitlines() if not is_among(line, self.printed)]
            assert missing == [], self.printed

    def diagram(self, block):
        """There is nothing to run."""

    def c(self, block):
        """Pseudocode for an engine."""


def is_among(line, output):
    """The same words, and numbers within 5%."""
    parts = NUMBER.split(" ".join(line.split()))
    pattern = NUMBER.pattern.join(map(re.escape, parts[::2]))
    numbers = pytest.approx([float(each) for each in parts[1::2]], rel=0.05)
    found = re.finditer(pattern, " ".join(output.split()))
    return any([float(each) for each in match.groups()] == numbers for match in found)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=name_of)
def test_examples_run(page, request, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader = Reader(page, request, capsys)
    for language, block in blocks_of(page):
        reader.follow(language, block)


def test_output_that_differs_is_noticed():
    assert is_among("draft 0.32 m", "mass 1200 kg\n  draft   0.318 m")
    assert not is_among("draft 0.32 m", "draft 0.36 m")
    assert not is_among("delay 2: stable", "delay 2: unstable")
