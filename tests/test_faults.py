"""The list of planted faults fits today's source and tests.

`./run faults` plants them, which takes too long for CI.
"""

import importlib.util
import re
from pathlib import Path

import pytest

pytest.importorskip("fcntl", reason="./run faults needs POSIX")

ROOT = Path(__file__).resolve().parents[1]
SPEC = importlib.util.spec_from_file_location("faults", ROOT / "tools" / "faults.py")
faults = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(faults)


@pytest.mark.parametrize("fault", faults.read_faults(), ids=lambda fault: fault.name)
def test_a_fault_has_one_place_and_its_tests_exist(fault):
    """If the code or a test has moved, edit the entry in tools/faults.toml, and plant it again."""
    source = (ROOT / fault.file).read_text("utf-8")
    assert fault.planted_in(source) != source
    assert fault.tests
    for test in fault.tests:
        file, _, name = test.partition("[")[0].partition("::")
        text = (ROOT / "tests" / file).read_text("utf-8")
        assert not name or re.search(rf"^def {name}\(", text, re.MULTILINE), test
