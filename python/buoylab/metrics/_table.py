"""The DataFrame of `metrics.table`, and how it is shown."""

from __future__ import annotations

from typing import Any

import pandas as pd

from .._base import labels

_MAX_SIDE_BY_SIDE = 5  # runs; more are listed downward
_MAX_COLUMNS = 6
_MAIN = ("verdict", "growth_rate", "heave_error", "tilt_error", "jitter", "energy_error")
_MAX_ROWS = 20


class MetricsTable(pd.DataFrame):
    """It holds SI values under plain names, and shows them in mm and degrees, with their units.

    A choice of its rows or columns is shown likewise. Anything computed from it is a plain
    DataFrame, since its units are then unknown.
    """

    def __getitem__(self, key: Any) -> Any:
        chosen = super().__getitem__(key)
        return MetricsTable(chosen) if isinstance(chosen, pd.DataFrame) else chosen

    def __repr__(self) -> str:
        shown, note = self._shown()
        return shown.to_string() + f"\n\n{note}" * bool(note)

    def _repr_html_(self) -> str:
        shown, note = self._shown()
        return shown.to_html(border=0) + f"<p>{note}</p>" * bool(note)

    def to_string(self, *arguments: Any, **options: Any) -> Any:
        """With no arguments, every run and metric as they are shown."""
        if arguments or options:
            return super().to_string(*arguments, **options)
        shown = _in_words(self)
        return (shown.T if len(self) <= _MAX_SIDE_BY_SIDE else shown).to_string()

    def _shown(self) -> tuple[pd.DataFrame, str]:
        """What fits on a screen, and a note of what does not."""
        if len(self) <= _MAX_SIDE_BY_SIDE and len(self.columns) > _MAX_COLUMNS:
            return _in_words(self).T, ""
        names = list(self.columns)
        if len(names) > _MAX_COLUMNS:
            names = sorted(names, key=lambda name: name not in _MAIN)[:_MAX_COLUMNS]
        rows = self[names].iloc[:_MAX_ROWS]
        if rows.shape == self.shape:
            return _in_words(rows), ""
        counts = (
            f"{len(rows)} of {len(self):,} runs and {len(names)} of {len(self.columns)} columns"
        )
        return _in_words(rows), f"These are {counts}; .to_string() has all."


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name, values in table.items():
        factor, units = labels.reading_units(str(name))
        columns[f"{name} ({units})" if units else name] = [
            labels.figure(each * factor) if isinstance(each, float) else str(each)
            for each in values
        ]
    shown = pd.DataFrame(columns, table.index)
    for level in {"solver", "readback"} & set(table.index.names):
        shown = shown.rename(labels.solver_title, level=level)
    return shown.rename_axis(None) if table.index.names == ["solver"] else shown
