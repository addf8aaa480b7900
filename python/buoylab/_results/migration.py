"""Keeps the meaning of files that were written before some defaults changed.

Version 0.1.0 floated an open mesh as if it were full of water, never split a hull's triangles, took
the drag of probes against the current alone and constant radiation against still water, and gave
every body the mass properties of a solid. Its files have none of `NEW_ARGUMENTS`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from .._base.value import Value
from .._geometry.body import Body
from .._geometry.mesh import Mesh
from ..forces import Hull, Probes, Radiation, Triangles

NEW_ARGUMENTS = ("flooded", "refine", "drag_against", "mass_rule", "against", "free")


def with_old_defaults(value: Value, recorded: Mapping[str, Any]) -> Value:
    """The value as it was meant, if the arguments that were recorded for it lack the new ones."""
    if _floats_dry(value) and "flooded" not in recorded:
        return value._replace(flooded=True)
    if _is_refined(value) and "refine" not in recorded:
        return value._replace(refine=False)
    if _feels_waves(value) and "drag_against" not in recorded:
        return value._replace(drag_against="current")
    if radiates_in_waves(value) and "against" not in recorded:
        return value._replace(against="still")
    return value


def uses_new_defaults(given: object, *, in_waves: bool) -> bool:
    """Whether these inputs may give other numbers than they did. Some do only in waves."""
    return any(
        _floats_dry(each)
        or (isinstance(each, Body) and each.mass_rule != "solid")
        or (in_waves and (_is_refined(each) or _feels_waves(each) or radiates_in_waves(each)))
        for each in _values_in(given)
    )


def radiates_in_waves(given: object) -> bool:
    return isinstance(given, Radiation) and given._feels_moving_water()


def _feels_waves(value: Value) -> bool:
    return isinstance(value, Probes) and value._feels_waves()


def _floats_dry(value: Value) -> bool:
    if not isinstance(value, Body) or value.flooded:
        return False
    return isinstance(value.shape, Mesh) and bool(value.shape._pools)


def _is_refined(value: Value) -> bool:
    return isinstance(value, Hull | Triangles) and value.refine and value.max_edge is None


def _values_in(given: object) -> Iterator[Value]:
    if isinstance(given, Value):
        yield given
        given = given._arguments
    if isinstance(given, Mapping):
        given = list(given.values())
    if isinstance(given, list | tuple):
        for each in given:
            yield from _values_in(each)
