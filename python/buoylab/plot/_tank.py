"""Plots of decay tests, response amplitude operators and radiation tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._geometry.motions import MOTIONS
from ..forces import Radiation
from ..forces._radiation.law import RadiationTable
from . import _style

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHOWN_PERIODS = 8
_VIEW = 2.5  # offsets from rest, so that a swing that grows does not flatten the others
_DASHES = "-", "--", ":"


def decay(result: xr.Dataset, *, ax: Any = None) -> Axes | Figure:
    """The releases of `buoylab.decay` over each other, and their damping ratios against amplitude.

    It returns the releases' Axes. Give `ax` as two Axes, or as one for the releases alone.
    """
    _check(result, "displacement", "decay")
    has_swings = "swing_ratio" in result and bool(result.swing_ratio.notnull().any())
    count = 1 + (has_swings if ax is None else np.size(ax) == 2)
    axes = _style.panels(ax, 1, count, (6.5 if count == 1 else 4.3, 3.2))
    panel, lines = axes[0, 0], []
    in_degrees = result.displacement.units == "rad"
    shown = result.displacement * (180 / np.pi if in_degrees else 1)
    for name, style, own in _each_solver(result.assign(shown=shown)):
        track = own.shown.dropna("time")
        period, ratio = float(own.period), round(float(own.damping_ratio), 3) + 0
        label = f"{name}: period {period:.3g} s, damping ratio {ratio:.2g}"
        lines += panel.plot(track.time, track, label=label, **style)
        if count == 2 and has_swings:
            _ratios_by_amplitude(axes[0, 1], own, style, in_degrees)
    periods = result.period.values[np.isfinite(result.period.values)]
    first, last = result.time.values[[0, -1]]
    if periods.size:
        last = min(last, first + _SHOWN_PERIODS * periods.max())
    panel.set_xlim(first, last)
    reach = _VIEW * float(np.abs(shown.isel(time=0)).max())
    if result.sizes.get("solver", 1) > 1 and np.abs(shown).max() > reach:
        panel.set_ylim(-reach, reach)
    panel.set_xlabel("Time (s)")
    panel.set_ylabel(f"{result.displacement.long_name.capitalize()} ({'°' if in_degrees else 'm'})")
    _style.tidy(panel)
    _style.legend(axes, lines, own_figure=ax is None, columns=1)
    return _style.drawn(axes[:, :1])


def _ratios_by_amplitude(
    panel: Axes, result: xr.Dataset, style: dict[str, Any], in_degrees: bool
) -> None:
    """A point for each swing, and the line of the two fitted terms."""
    scale, amplitudes = 180 / np.pi if in_degrees else 1, result.amplitude.values
    panel.plot(scale * amplitudes, result.swing_ratio, "o", color=style["color"], ms=3, alpha=0.6)
    ends = np.array([0, np.nan_to_num(amplitudes).max()])
    slope = np.nan_to_num(float(result.quadratic_ratio))
    panel.plot(scale * ends, float(result.linear_ratio) + slope * ends, **style)
    panel.plot(0, 0, alpha=0)  # so that the axes start there
    panel.set_xlabel(f"Amplitude ({'°' if in_degrees else 'm'})")
    panel.set_ylabel("Damping ratio")
    _style.tidy(panel)


def rao(
    result: xr.Dataset, *, motions: Sequence[str] = ("heave", "pitch"), ax: Any = None
) -> Axes | Figure:
    """The responses of `buoylab.rao` over each other, with their phases below.

    Args:
        motions: one column for each of "surge", "sway", "heave", "roll", "pitch" or "yaw".
    """
    _check(result, "response", "rao")
    names = _style.chosen_motions(motions, MOTIONS)
    axes = _style.panels(ax, 2, len(names), (3.8, 2.1), sharex=True)
    for (top, bottom), motion in zip(axes.T, names, strict=True):
        lines = []
        for name, style, own in _each_solver(result.sel(motion=motion)):
            style |= {"marker": "o", "markersize": 2.5}
            lines += top.plot(own.frequency, own.response, label=name, **style)
            # The phase of next to no motion is noise.
            moving = own.isel(frequency=own.response.values > 1e-3)
            bottom.plot(moving.frequency, np.degrees(np.unwrap(moving.phase)), **style)
        per = "amplitude" if MOTIONS.index(motion) < 3 else "slope"
        top.set_ylabel(f"{motion.capitalize()} / wave {per}")
        top.set_ylim(0, max(top.get_ylim()[1], 0.1))
        bottom.set_ylabel("Lag behind the crest (°)")
        bottom.set_xlabel(_style.axis_label(result.frequency))
        for panel in (top, bottom):
            _style.tidy(panel)
    _style.legend(axes, lines, own_figure=ax is None)
    return _style.drawn(axes)


def radiation(
    table: Radiation, *, motions: Sequence[str] = ("heave", "roll", "pitch"), ax: Any = None
) -> Axes | Figure:
    """A table's added mass and damping, with the passive fit that the reference uses.

    Args:
        motions: as in `rao`.
    """
    if not isinstance(table, RadiationTable):
        raise ValueError(
            "table must come from Radiation.hemisphere, .load, .compute or .from_table"
        )
    names, both = _style.chosen_motions(motions, MOTIONS), table.coefficients()
    axes = _style.panels(ax, 2, len(names), (3.3, 2.1), sharex=True)
    for column, motion in zip(axes.T, names, strict=True):
        units = ("kg", "N·s/m") if MOTIONS.index(motion) < 3 else ("kg·m²", "N·m·s")
        own = both.sel(force=motion, motion=motion)
        for panel, values, unit in zip(column, own.values(), units, strict=True):
            lines = panel.plot(
                own.frequency, values[0], "o", color=_style.ORANGE, ms=4, label="table"
            )
            lines += panel.plot(own.frequency, values[1], color=_style.BLUE, label="passive fit")
            panel.set_ylabel(f"{values.long_name.capitalize()} ({unit})")
            _style.tidy(panel)
        column[0].set_title(motion.capitalize(), fontsize="medium")
        column[1].set_xlabel(_style.axis_label(both.frequency))
    _style.legend(axes, lines, own_figure=ax is None)
    return _style.drawn(axes)


def _check(result: xr.Dataset, variable: str, study: str) -> None:
    import xarray as xr

    if not isinstance(result, xr.Dataset) or variable not in result:
        raise ValueError(f"result must be the Dataset that buoylab.{study} returns")


def _each_solver(result: xr.Dataset) -> Iterator[tuple[str, dict[str, Any], xr.Dataset]]:
    """Its name, its line's style and its part. The reference is broad, and lies underneath."""
    result = result if "solver" in result.dims else result.expand_dims("solver")
    colors = [color for color in _style.COLORS if color != _style.ORANGE]
    drawn = 0
    for index, label in enumerate(result.solver.values):
        if label == "reference":
            style = {"color": _style.ORANGE, "linewidth": 2.6, "alpha": 0.7, "zorder": 1.9}
        else:
            dashes, color = divmod(drawn, len(colors))
            style = {"color": colors[color], "linewidth": 1.1, "linestyle": _DASHES[dashes % 3]}
            drawn += 1
        own = result.isel(solver=index)
        yield _style.value_label(own.solver), style, own
