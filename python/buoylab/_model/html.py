"""Values as HTML tables, for Jupyter. All text is escaped."""

from __future__ import annotations

from html import escape
from typing import Any

import numpy as np

from .._base import labels
from .._base.value import Value
from .._geometry.shapes import Shape

_MAX_NUMBERS = 36
_MAX_ITEMS = 12
_MAX_LINE = 80  # characters; longer text is folded away
_MAX_TEXT = 20_000
_CELL = 'style="text-align:left;vertical-align:top;padding:0.15em 0.8em 0.15em 0"'
_UNSET = {
    "start": "at rest on the water",
    "drag": "none, so nothing damps the body",
}


def scenario_html(arguments: dict[str, Any]) -> str:
    """A table with one row for each part of a scenario. Nothing is solved, so it is instant."""
    rows = []
    for name, value in arguments.items():
        if name == "free" and value is not None:
            rows.append((name, ", ".join(value) or "no motion"))
        elif not _is_unset(value):
            rows.append((name, _shown(name, value)))
        elif name in _UNSET and not (name == "drag" and _may_damp(arguments)):
            rows.append((name, f"<i>{_UNSET[name]}</i>"))
    return f"<div><b>Scenario</b>{_table(rows)}</div>"


def _may_damp(arguments: dict[str, Any]) -> bool:
    laws = arguments["buoyancy"], *arguments["forces"]
    settings = [each for law in laws for each in law._arguments.items()]
    return any(("damp" in name or name == "linear") and np.any(value) for name, value in settings)


def _is_unset(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.shape == (3,) and not value.any()
    return value is None or (isinstance(value, tuple) and not value)


def _table(rows: list[tuple[str, str]]) -> str:
    lines = (
        f"<tr><th {_CELL}>{escape(name.replace('_', ' '))}</th><td {_CELL}>{html}</td></tr>"
        for name, html in rows
    )
    return f"<table>{''.join(lines)}</table>"


def _shown(name: str, value: Any) -> str:
    if isinstance(value, Value):
        return _value(value)
    if isinstance(value, tuple) and any(isinstance(each, Value) for each in value):
        more = [f"and {len(value) - _MAX_ITEMS:,} more"] * (len(value) > _MAX_ITEMS)
        items = [_shown(name, each) for each in value[:_MAX_ITEMS]] + more
        return "".join(f"<div>{item}</div>" for item in items)
    if isinstance(value, np.ndarray | float) or type(value) is int:
        numbers = np.asarray(value)
        if numbers.size > _MAX_NUMBERS:
            return f"{'×'.join(map(str, numbers.shape))} numbers"
        units = labels.setting_units(name)
        return escape(_numbers(numbers.tolist()) + ("" if units == "1" else f" {units}"))
    return _text(value if isinstance(value, str) else repr(value))


def _value(value: Value) -> str:
    kind = f"<b>{escape(type(value).__name__)}</b>"
    if type(value).__repr__ is not Value.__repr__ and isinstance(value, Shape):
        return _text(repr(value).strip("<>"))
    fields = [
        f"{escape(name.replace('_', ' '))} {_shown(name, each)}"
        for name, each in value._arguments.items()
        if each is not None and not (isinstance(each, tuple) and not each)
    ]
    # A part that holds other parts takes a line for each field.
    is_nested = any(isinstance(each, Value) for each in value._arguments.values())
    if is_nested or sum(map(len, fields)) > _MAX_LINE:
        return kind + "".join(f'<div style="margin-left:1em">{field}</div>' for field in fields)
    return f"{kind} {', '.join(fields)}".strip()


def _numbers(values: Any) -> str:
    if isinstance(values, list):
        return f"[{', '.join(map(_numbers, values))}]"
    return f"{values + 0:,}" if isinstance(values, int) else f"{values + 0:.6g}"


def _text(text: str) -> str:
    # Jupyter would typeset what lies between two dollar signs, but not inside <code> or <pre>.
    if len(text) <= _MAX_LINE and "\n" not in text:
        return f"<code>{escape(text)}</code>"
    shown = escape(text[:_MAX_TEXT]) + "…" * (len(text) > _MAX_TEXT)
    return f"<details><summary>{len(text):,} characters</summary><pre>{shown}</pre></details>"
