"""The table's check of its rivals' answers. Nothing here depends on a timing."""

import importlib
import itertools
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def judge(monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    rules, lines = map(importlib.import_module, ("_contest", "_report"))

    def judged(answer):
        ours = rules.Rival("ours", lambda: [1.0, 2.0, 3.0], 30)
        peers = [
            rules.Rival("slow", lambda: [1.0], 1),
            rules.Rival("fast", lambda: answer, 12),
        ]
        contest = rules.Contest("Counting", "things", [ours], peers, 0.1, "m")
        found = rules.scores(contest, itertools.count().__next__, 0)  # each run takes a second
        return lines.report(contest, found), capsys.readouterr().out.splitlines()[2:]

    return judged


def test_ratios_are_to_the_fastest_peer(judge):
    agree, lines = judge([1.0, 2.05])
    assert agree
    assert [line.split() for line in lines[1:]] == [
        ["slow", "1.00", "things", "0.0833", "0.0e+00", "m"],
        ["fast", "12.0", "things", "1.00", "5.0e-02", "m"],
    ]
    assert lines[0].split()[:4] == ["ours", "30.0", "things", "2.50"]


@pytest.mark.parametrize("answer", [[1.0, 2.2], [1.0, np.nan, 3.0]])
def test_a_wrong_answer_fails(judge, answer):
    agree, lines = judge(answer)
    assert not agree
    assert ["DISAGREES" in line for line in lines] == [False, False, True]


@pytest.mark.parametrize("answer", [[], [[1.0], [2.0]]])
def test_an_answer_that_cannot_be_compared_fails(judge, answer):
    with pytest.raises(ValueError, match="cannot be compared"):
        judge(answer)
