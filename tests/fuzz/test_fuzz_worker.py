"""The worker turns each way of going wrong into a failure, and then serves again."""

import ctypes
import sys

import fuzz_worker
import numpy as np
import pytest
from fuzz_contract import may_refuse


def misbehave(how):
    if how == "crash":
        ctypes.string_at(0)
    elif how == "hang":
        sum(range(10**18))  # never returns to the interpreter
    elif how == "memory":
        np.empty(2 * fuzz_worker.MEMORY, np.uint8)
    elif how == "warning":
        np.log(np.zeros(1))
    elif how == "vague":
        with may_refuse("mass"):
            raise ValueError("something is wrong")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits")
@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("crash", "the interpreter crashed"),
        ("hang", "the interpreter hung"),
        ("memory", "MemoryError"),
        ("warning", "RuntimeWarning"),
        ("vague", "names none of"),
    ],
)
def test_a_fault_is_reported_with_its_place(how, words):
    report = fuzz_worker.run(misbehave, {"how": how}, cpu_seconds=0.3)
    assert words in report
    assert "in misbehave" in report
    assert fuzz_worker.run(misbehave, {"how": "well"}) is None
