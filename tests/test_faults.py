"""The list of planted faults fits today's source and tests, and only a failure counts as a catch.

`./run faults` plants them, which takes too long for CI.
"""

import importlib.util
import os
import re
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(
    ("source", "message"),
    [("a = 2", "0 times"), ("a = 1 + 1 + 1 + 1", "2 times"), ("a = (1 + 1)", "does not compile")],
)
def test_a_fault_that_cannot_be_planted_is_an_error(source, message):
    with pytest.raises(faults.TrialError, match=message):
        faults.Fault("sum", "python/a.py", "1 + 1", "1 -", []).planted_in(source)


def report(*outcomes):
    """As pytest writes it."""
    cases = (
        f'<testcase name="test_{index}" file="tests/a.py">{outcome}</testcase>'
        for index, outcome in enumerate(outcomes)
    )
    return f"<testsuites><testsuite>{''.join(cases)}</testsuite></testsuites>"


def test_the_first_failure_is_the_catch():
    assert faults.failure_in(report("", "<skipped/>")) is None
    caught = faults.failure_in(report("", '<failure message="assert 1 == 2"/>'))
    assert caught == ("a.py::test_1", "assert 1 == 2")


@pytest.mark.parametrize(
    "outcomes",
    [
        [],
        ["<skipped/>"],
        ['<error message="collection failure"/>'],
        ["", "<failure message=\"NameError: name 'x' is not defined\"/>"],
    ],
)
def test_what_did_not_run_neither_catches_nor_misses(outcomes):
    with pytest.raises(faults.TrialError):
        faults.failure_in(report(*outcomes))


def test_a_flipped_sign_is_not_hidden_by_bytecode_of_the_same_second(tmp_path):
    def imported(source):
        faults._write(tmp_path / "a.py", source)
        os.utime(tmp_path / "a.py", (1e9, 1e9))
        spec = importlib.util.spec_from_file_location("a", tmp_path / "a.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.x

    assert [imported(b"x = +1"), imported(b"x = -1")] == [1, -1]
