"""What a command has to say, apart from how it is shown."""

from __future__ import annotations

import json
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._regression.findings import Finding, failures

_WIDTH = 100  # characters


class Text(NamedTuple):
    heading: str
    body: str
    is_aligned: bool = False  # by spaces, so it must not be wrapped
    style: str = ""  # the class of its paragraph on a page


class ReportTable(NamedTuple):
    heading: str
    columns: Sequence[str]  # none for a list of names and values
    rows: Sequence[Sequence[str]]


class Picture(NamedTuple):
    heading: str
    png: Callable[[], bytes]  # drawn only for a page


class Section(NamedTuple):
    """Parts that a page sets in one column, or side by side. A terminal lists them."""

    parts: Sequence[Part]
    is_row: bool = False


class Either(NamedTuple):
    """What a page shows in full, and what a terminal shows of it."""

    on_page: Sequence[Part]
    in_terminal: Sequence[Part] = ()


Part = Text | ReportTable | Picture | Section | Either


@dataclass
class Report:
    title: str
    parts: list[Part] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)  # for JSON
    findings: Sequence[Finding] = ()
    warnings: Sequence[str] = ()
    error: str = ""
    is_failure: bool = False  # of a command that has no checks

    @property
    def passed(self) -> bool:
        return not (self.error or self.is_failure or failures(self.findings))

    @property
    def outcome(self) -> str:
        checked = [each for each in self.findings if each.passed is not None]
        skipped = len(self.findings) - len(checked)
        total = f"{len(checked)} checks" + (f", and {skipped} skipped" if skipped else "")
        if failed := failures(checked):
            return f"FAILED: {len(failed)} of {total}"
        return f"PASSED: {len(checked)} of {total}" if checked else ""

    def as_json(self) -> str:
        content = {"error": self.error} if self.error else self.data
        return json_text({**content, "warnings": self.warnings})

    def as_text(self) -> str:
        blocks = []
        for part in _in_terminal(self.parts):
            lines = _aligned(part) if isinstance(part, ReportTable) else _wrapped(part)
            if part.heading:
                lines = [part.heading, *(f"  {line}".rstrip() for line in lines)]
            blocks.append("\n".join(lines))
        return "\n".join(f"{block}\n" for block in [*blocks, self.outcome] if block)


def _in_terminal(parts: Sequence[Part]) -> Iterator[Text | ReportTable]:
    for part in parts:
        if isinstance(part, Section | Either):
            yield from _in_terminal(part.parts if isinstance(part, Section) else part.in_terminal)
        elif not isinstance(part, Picture):
            yield part


def json_text(content: Any) -> str:
    return json.dumps(_plain(content), indent=2, allow_nan=False) + "\n"


def _plain(item: Any) -> Any:
    """JSON has no NaN and no infinity, so they become null and "inf"."""
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, Mapping):
        return {str(name): _plain(each) for name, each in item.items()}
    if isinstance(item, list | tuple):
        return [_plain(each) for each in item]
    if isinstance(item, float) and not math.isfinite(item):
        return None if math.isnan(item) else str(item)
    return item if item is None or isinstance(item, str | int | float) else repr(item)


def _wrapped(text: Text) -> list[str]:
    lines = text.body.split("\n")
    if text.is_aligned:
        return lines
    return [part for line in lines for part in _folded(line, _WIDTH)]


def _folded(line: str, width: int) -> list[str]:
    """After a comma, in a list of `name = value`."""
    kept = re.sub(r"\w+ = (\[[^]]{,60}]|[^,]){1,70}", lambda pair: pair[0].replace(" ", "\0"), line)
    lines = textwrap.wrap(kept, width, break_long_words=False, break_on_hyphens=False)
    return [each.replace("\0", " ") for each in lines] or [""]


def _aligned(table: ReportTable) -> list[str]:
    rows = [table.columns, *table.rows] if table.columns else table.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if not table.columns:
        return [
            f"{'' if index else name:<{widths[0]}}  {line}"
            for name, value in rows
            for index, line in enumerate(_folded(value, _WIDTH - 4 - widths[0]))
        ]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def number(value: Any, digits: int = 4) -> str:
    """A number, a word or an array of numbers, for reading."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(number(each, digits) for each in value)}]"
    if isinstance(value, float):
        return f"{float(f'{round(value, 9):.{digits}g}') + 0.0:.12g}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
