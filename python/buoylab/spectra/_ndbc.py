"""Spectra from the files of NOAA's National Data Buoy Center."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.checks import Floats
from ._limits import depth_or_deep
from ._measured import edges_around
from ._ndbc_table import NdbcTable, Row, read_table
from ._series import Record, Series
from ._spreading import Spreading, spreading_or_default

PathLike = str | os.PathLike[str]

# quantity: (ending of a real-time file, letter in the name of a historical file)
_FILES = {
    "spec": (".data_spec", "w"),
    "alpha1": (".swdir", "d"),
    "alpha2": (".swdir2", "i"),
    "r1": (".swr1", "j"),
    "r2": (".swr2", "k"),
}
_DIRECTIONAL = list(_FILES)[1:]
_HISTORICAL_NAME = re.compile(r"([a-z0-9]{5})([wdijk])([a-z]?\d{4}.*)", re.IGNORECASE)

# The bands of NDBC's 46- and 47-band spectra (Hz) are 0.005, 0.01 and 0.02 wide. Where the width
# changes, the edge is not halfway between the centers.
_STANDARD_EDGES = np.r_[10, 30:95:5, 95:355:10, 355:496:20] / 1000
_MAX_DENSITY = 10_000  # m²/Hz; ten times the peak of a 16 m sea
_FREQUENCY_ROUNDING = 0.0006  # Hz; real-time files print 0.0325 as 0.033


def read_ndbc(
    path: PathLike,
    *,
    companions: Sequence[PathLike] | None = None,
    direction: float | None = None,
    spreading: Spreading | None = None,
    depth: float | None = None,
) -> Series:
    """The spectra in an NDBC file of spectral densities, real-time or historical, gzipped or not.

    Measured directions are turned into ours, with x east and y north. Records with missing
    densities are left out, with a warning.

    NDBC gives the bearing α that waves come from, clockwise from true north, so our direction is
    270° − α. Its two-term Fourier series for the spreading often goes negative, and clipping it
    would change the measured spread. So the spreading is the maximum-entropy distribution with the
    same two moments, in 5° cells. That is never negative, and can show two peaks where the sea has
    one broad one.

    A missing density is 999, 9999, MM or a whole row of 99. Energy with a missing direction is
    spread over all directions, with a warning when the record is used. Of two different records for
    one time, the first is kept, with a warning. Negative energy, a file cut short, the .spec
    summary, a directional file in place of densities, and only some of the four companions are
    errors.

    Years may have two or four digits, minutes may be absent, and files may be joined end to end. A
    file may hold 64 MiB after unpacking, 250,000 lines and 1,000 bands.

    Args:
        path: a file such as 41010.data_spec or 41010w2019.txt.gz.
        companions: the files of α₁, α₂, r₁ and r₂, in that order. By default they are looked for
            beside `path`, under NDBC's names.
        direction: where the waves travel (rad), in place of measured directions. Where there are
            none, it is 0 by default.
        spreading: likewise; by default `CosinePower(2)`.
        depth: the default depth of waters made from the spectra (m).
    """
    path = _checked_path("path", path)
    is_chosen = direction is not None or spreading is not None
    if is_chosen and companions is not None:
        raise ValueError("give companions, or direction and spreading in their place, not both")
    fallback = {
        "direction": 0.0 if direction is None else checks.number("direction", direction),
        "spreading": spreading_or_default(spreading),
    }
    depth = depth_or_deep(depth)

    table = _read(path, "spec")
    rows = _complete_rows(table)
    paths = [] if is_chosen else _companion_paths(path, companions)
    terms = [_by_time(_read(*pair)) for pair in zip(paths, _DIRECTIONAL, strict=False)]
    for companion, by_time in zip(paths, terms, strict=True):
        if rows.keys().isdisjoint(by_time):
            raise ValueError(f"{companion} has none of the times in {path}; they do not match")
    records = [
        Record(time, *_bands(row.frequency), row.values, _terms_for(row, paths, terms))
        for time, row in sorted(rows.items())
    ]
    return Series(path.name, records, fallback, depth)


def _checked_path(name: str, path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"{name} must be the path of an NDBC file, not a {type(path).__name__}")
    result = Path(path).expanduser()
    if result.is_dir():
        raise ValueError(f"{name} must be the path of an NDBC file, but {result} is a folder")
    return result


def _read(path: Path, quantity: str) -> NdbcTable:
    """The file's table, checked to hold that quantity, with r₁ and r₂ from 0 to 1."""
    table = read_table(path)
    values = np.concatenate([row.values for row in table.rows])
    values = values[~np.isnan(values)]
    # Historical files do not say what they hold, but only the densities have decimals.
    are_whole = table.quantity is None and bool((values % 1 == 0).all())
    found = table.quantity or _quantity_by_name(path)
    if found in (None, "spec") and quantity == "spec" and are_whole and values.any():
        found = "whole numbers, like a directional file"
    if found not in (None, quantity):
        ending, letter = _FILES[quantity]
        raise ValueError(
            f"{path} holds {_describe(found)}, not {_describe(quantity)}; those are in "
            f"the {ending} file, or in a historical one named like 41010{letter}2019.txt.gz"
        )

    is_ratio = quantity in ("r1", "r2")
    scale = 100 if is_ratio and are_whole else 1
    highest = scale if is_ratio else _MAX_DENSITY if quantity == "spec" else 360
    if values.min(initial=0) < 0 or values.max(initial=0) > highest:
        for row in table.rows:
            for band in np.flatnonzero((row.values < 0) | (row.values > highest)):
                raise ValueError(
                    f"{path}, line {row.line}: the value at {row.frequency[band]:g} Hz is "
                    f"{row.values[band]:g}, but {_describe(quantity)} are from 0 to {highest:,}"
                )
    return table._replace(rows=[row._replace(values=row.values / scale) for row in table.rows])


def _describe(quantity: str) -> str:
    if quantity == "spec":
        return "energy densities"
    return f"the directional terms {quantity}" if quantity in _FILES else quantity


def _quantity_by_name(path: Path) -> str | None:
    name = _HISTORICAL_NAME.fullmatch(path.name)
    if name is None or not any(map(str.isdigit, name[1])):  # each station's name has a digit
        return None
    return next(quantity for quantity, (_, letter) in _FILES.items() if letter == name[2].lower())


def _complete_rows(table: NdbcTable) -> dict[datetime, Row]:
    # One density of 99.00 m²/Hz is a storm; a whole row of them is a mark.
    is_missing = [np.isnan(row.values).any() or (row.values == 99).all() for row in table.rows]
    if all(is_missing):
        raise ValueError(f"{table.path}: every record has missing-value marks (999 or MM)")
    if any(is_missing):
        first = table.rows[is_missing.index(True)]
        checks.warn(
            f"{table.path}: left out {sum(is_missing):,} of {len(table.rows):,} records for their "
            f"missing-value marks (999 or MM), the first on line {first.line}"
        )
    kept = [row for row, missing in zip(table.rows, is_missing, strict=True) if not missing]
    return _by_time(table._replace(rows=kept))


def _by_time(table: NdbcTable) -> dict[datetime, Row]:
    rows: dict[datetime, Row] = {}
    clashes = []
    for row in table.rows:
        first = rows.setdefault(row.time, row)
        if first is not row and not np.array_equal(first.values, row.values, equal_nan=True):
            clashes.append(f"lines {first.line} and {row.line}")
    if clashes:
        checks.warn(
            f"{table.path}: {clashes[0]} give different values for the same time; of "
            f"{len(clashes):,} such pairs, the earlier line is kept"
        )
    return rows


def _companion_paths(path: Path, given: Sequence[PathLike] | None) -> list[Path]:
    if given is not None:
        if isinstance(given, str) or not isinstance(given, Sequence) or len(given) != 4:
            raise ValueError("companions must be a list of 4 paths: alpha1, alpha2, r1 and r2")
        return [_checked_path("each of companions", each) for each in given]

    stem, ending, rest = path.name.rpartition(".data_spec")
    if ending:
        names = [stem + _FILES[quantity][0] + rest for quantity in _DIRECTIONAL]
    elif name := _HISTORICAL_NAME.fullmatch(path.name):
        case = str.upper if name[2].isupper() else str.lower
        names = [name[1] + case(_FILES[quantity][1]) + name[3] for quantity in _DIRECTIONAL]
    else:
        return []
    found = {name: _packed_or_not(path.with_name(name)) for name in names}
    lacking = [name for name, companion in found.items() if companion is None]
    if 0 < len(lacking) < len(names):
        raise ValueError(
            f"{path} has only some of its directional files beside it: add {', '.join(lacking)}, "
            "or give direction= to do without measured directions"
        )
    return [companion for companion in found.values() if companion is not None]


def _packed_or_not(path: Path) -> Path | None:
    other = path.with_suffix("") if path.suffix == ".gz" else path.with_name(path.name + ".gz")
    return next((each for each in (path, other) if each.is_file()), None)


def _terms_for(row: Row, paths: list[Path], terms: list[dict[datetime, Row]]) -> Floats | None:
    """α₁, α₂, r₁ and r₂ in each of the row's bands, NaN where they are missing."""
    if not paths:
        return None
    result = np.full((len(paths), len(row.values)), np.nan)
    for values, path, by_time in zip(result, paths, terms, strict=True):
        if (companion := by_time.get(row.time)) is not None:
            try:
                columns, bands = _matching_bands(companion.frequency, row.frequency)
            except ValueError as error:
                raise ValueError(f"{path}, line {companion.line}: {error}") from None
            values[bands] = companion.values[columns]
    return result


@lru_cache(maxsize=16)
def _matching_bands(
    directional: tuple[float, ...], spectral: tuple[float, ...]
) -> tuple[NDArray[np.intp], ...]:
    """Some buoys measure directions in only a part of their bands."""
    matches = np.abs(np.subtract.outer(directional, spectral)) < _FREQUENCY_ROUNDING
    if not matches.any(axis=1).all():
        raise ValueError("its frequencies are not those of the energy densities")
    return np.nonzero(matches)


@lru_cache(maxsize=16)
def _bands(frequency: tuple[float, ...]) -> tuple[Floats, Floats]:
    """The bands' centers and edges (Hz)."""
    edges = _STANDARD_EDGES[-len(frequency) - 1 :]
    centers = (edges[:-1] + edges[1:]) / 2
    if len(frequency) in (46, 47) and np.abs(centers - frequency).max() < _FREQUENCY_ROUNDING:
        return centers.round(6), edges
    return np.array(frequency), edges_around(np.array(frequency))
