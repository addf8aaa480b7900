"""Plots of sweeps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.checks import Floats
from .._results.measures import MARGINAL_RATE, PREDICTION, RUN_FAULTS
from . import _style
from ._facets import assign_dimensions, check_study, each_facet, facet_grid, label_outer

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.colors import Normalize
    from matplotlib.figure import Figure

_MARKERS = "osD^v<"
_MAX_MARKED_POINTS = 25
_NO_VALUE = "#BBBBBB"
_STAR: dict[str, Any] = {
    "marker": "*",
    "ms": 17,
    "mfc": "#FFD92F",
    "mec": _style.INK,
    "ls": "",
    "zorder": 5,
    "clip_on": False,
}
_CROSS: dict[str, Any] = {"color": _style.INK, "marker": "x", "linestyle": "", "markersize": 7}


def growth(
    study: xr.Dataset,
    x: str | None = None,
    *,
    hue: str | None = None,
    col: str | None = None,
    row: str | None = None,
    ax: Any = None,
) -> Axes | Figure:
    """The growth rate against `x`, by default the delay, with one line for each value of `hue`.

    `x` may also be "delay_seconds". Dimensions that are left over become columns and rows. A
    cross marks each run that goes wrong in its scene although small motions do not grow.
    """
    import matplotlib as mpl
    from matplotlib.lines import Line2D

    check_study(study, "growth_rate")
    in_seconds = isinstance(x, str) and x == "delay_seconds"
    given = {"x": None if in_seconds else x, "hue": hue, "col": col, "row": row}
    roles = assign_dimensions(study, given, {"x": ["delay", "fps"], "hue": ["fps", "delay"]})
    along, across = roles["x"], roles["hue"]
    if along is None:
        raise ValueError("growth needs a study with at least one dimension")
    axes = facet_grid(study, roles, ax, (3.3, 3.1))
    shown = "delay_seconds" if in_seconds else along
    count = 1 if across is None else study.sizes[across]
    is_scale = count > len(_style.COLORS) and _is_numeric(study[across])
    shades = mpl.colormaps["viridis"]
    if is_scale:
        norm = mpl.colors.Normalize(float(study[across].min()), float(study[across].max()))

    for panel, part in each_facet(_sorted(study, along), roles, axes):
        panel.axhline(0, color=_style.INK, linewidth=0.8)
        lines = []
        for index in range(count):
            line = part if across is None else part.isel({across: index})
            style: dict[str, Any] = {"color": _style.COLORS[index % len(_style.COLORS)]}
            if is_scale:
                style = {"color": shades(norm(float(line[across]))), "linewidth": 1}
            elif line.sizes[along] <= _MAX_MARKED_POINTS:
                style |= {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 4}
            places: Any = line[shown].broadcast_like(line.growth_rate).values
            places = places if _is_numeric(line[shown]) else [_style.plain(each) for each in places]
            label = None if across is None else _style.value_label(line[across])
            lines += panel.plot(places, line.growth_rate, label=label, **style)
            if (wrong := np.isin(_verdicts(line), RUN_FAULTS)).any():
                panel.plot(np.array(places)[wrong], line.growth_rate.values[wrong], **_CROSS)
        if study[shown].dtype.kind == "i":
            _tick_whole_numbers(panel.xaxis)
        _style.tidy(panel)
    for panel in axes.flat:
        _shade_unstable(panel)
    label_outer(axes, study[shown], study.growth_rate)
    if is_scale:
        scale = mpl.cm.ScalarMappable(norm, shades)
        axes.flat[0].figure.colorbar(scale, ax=axes, label=_style.axis_label(study[across]))
    keys = [] if is_scale or across is None else lines
    if np.isin(_verdicts(study), RUN_FAULTS).any():
        keys.append(Line2D([], [], label="goes wrong in this scene", **_CROSS))
    if keys:
        _style.legend(axes, keys, own_figure=ax is None)
    return _style.drawn(axes)


def stability(
    study: xr.Dataset,
    x: str | None = None,
    y: str | None = None,
    *,
    col: str | None = None,
    row: str | None = None,
    metric: str = "growth_rate",
    mark: Sequence[float] | None = None,
    ax: Any = None,
) -> Axes | Figure:
    """A map of `metric` over `x` and `y`, with a line round the unstable runs.

    Runs that are stable at rest, and still diverge, capsize or bounce in their scene, are marked.
    By default `x` is the frame rate and `y` the delay. Dimensions that are left over become
    columns and rows. A study with "predicted_growth_rate" also gets theory's boundary.

    Args:
        mark: the values of `x` and `y` in your own game, such as (30, 2), to put a star on.
    """
    import matplotlib as mpl
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    check_study(study, metric)
    given = {"x": x, "y": y, "col": col, "row": row}
    roles = assign_dimensions(study, given, {"x": ["fps"], "y": ["delay"], "col": ["readback"]})
    if roles["y"] is None:  # a map needs two dimensions more than it needs columns
        roles = assign_dimensions(study, given, {"x": ["fps"]})
    x, y = roles["x"], roles["y"]
    if x is None or y is None:
        raise ValueError("a map needs a study with two dimensions; plot.growth draws one")
    study = _sorted(_sorted(study, x), y)
    axes = facet_grid(study, roles, ax, (3.4, 3.0))
    norm, colors = _color_scale(study[metric])
    shades = mpl.colormaps[colors].with_extremes(bad=_NO_VALUE)
    is_filled = metric == "growth_rate"  # Another metric must stay readable where runs go wrong.

    for panel, part in each_facet(study, roles, axes):
        part = part.transpose(y, x)
        x_edges, y_edges = _cell_edges(panel.xaxis, part[x]), _cell_edges(panel.yaxis, part[y])
        values = np.clip(part[metric].values.astype(np.float64), norm.vmin, norm.vmax)
        mesh = panel.pcolormesh(x_edges, y_edges, values, norm=norm, cmap=shades, rasterized=True)
        _draw_verdicts(panel, x_edges, y_edges, _verdicts(part), is_filled)
        if PREDICTION in part:
            _draw_theory(panel, x_edges, y_edges, part[PREDICTION].values)
        if mark is not None:
            own = checks.array("mark", mark, (2,))
            panel.plot(_place(own[0], part[x], x_edges), _place(own[1], part[y], y_edges), **_STAR)
    label_outer(axes, study[x], study[y])
    bar = axes.flat[0].figure.colorbar(mesh, ax=axes, label=_style.axis_label(study[metric]))
    bar.ax.set_yscale("log" if isinstance(norm, mpl.colors.LogNorm) else "linear")

    keys: list[Any] = [] if mark is None else [Line2D([], [], label="your setting", **_STAR)]
    found = set(np.unique(_verdicts(study)))
    if found & {"unstable", "grows"}:
        keys.append(Line2D([], [], color=_style.INK, label="edge of instability"))
    if "marginal" in found:
        keys.append(Line2D([], [], color=_style.INK, marker=".", ls="", ms=3, label="marginal"))
    for word in (word for word in RUN_FAULTS if word in found):
        color = _style.VERDICT_COLORS[word]
        keys.append(Patch(color=color, fill=is_filled, label=f"{word} in this scene"))
    if PREDICTION in study:
        keys.append(Line2D([], [], color=_style.GREEN, linestyle="--", label="linear theory"))
    if study[metric].isnull().any():
        reason = "no equilibrium" if metric == "growth_rate" else "no value"
        keys.append(Patch(color=_NO_VALUE, label=reason))
    if keys:
        _style.legend(axes, keys, own_figure=ax is None, columns=2 * axes.shape[1])
    return _style.drawn(axes)


def _is_numeric(coordinate: xr.DataArray) -> bool:
    return coordinate.dtype.kind in "fiu" and bool(np.isfinite(coordinate).all())


def _tick_whole_numbers(axis: Axis) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _sorted(study: xr.Dataset, dim: str) -> xr.Dataset:
    return study.sortby(dim) if _is_numeric(study[dim]) else study


def _shade_unstable(panel: Axes) -> None:
    low, high = panel.get_ylim()
    panel.axhspan(0, max(high, 0), color=_style.VERMILION, alpha=0.07, linewidth=0)
    panel.set_ylim(low, high)
    if high > 0.15 * (high - low):
        panel.text(
            0.03, 0.97, "unstable", transform=panel.transAxes, va="top", color=_style.VERMILION
        )


def _color_scale(metric: xr.DataArray) -> tuple[Normalize, str]:
    """Signed metrics diverge from white at zero; errors that span decades are logarithmic."""
    from matplotlib.colors import LogNorm, Normalize, TwoSlopeNorm

    values = metric.values.astype(np.float64)
    values = values[np.isfinite(values)]
    low, high = values.min(initial=np.inf), values.max(initial=0)
    if metric.name == "growth_rate" or low < 0:
        least = max(0.25 * max(-low, high), MARGINAL_RATE)  # so that a faint side stays faint
        return TwoSlopeNorm(0, min(low, -least), max(high, least)), "RdBu_r"
    if low > 0 and high > 100 * low:
        return LogNorm(low, high), "viridis"
    return Normalize(0, high or 1), "viridis"


def _cell_edges(axis: Axis, coordinate: xr.DataArray) -> Floats:
    """Also sets the ticks. Names, and a few unevenly spaced numbers, get equal cells."""
    values = coordinate.values
    count = len(values)
    if _is_numeric(coordinate) and count > 1:
        gaps = np.diff(values)
        if np.allclose(gaps, gaps[0]) or count > 12:
            if coordinate.dtype.kind == "i":
                _tick_whole_numbers(axis)
            padded = np.concatenate([[values[0] - gaps[0]], values, [values[-1] + gaps[-1]]])
            return np.asarray((padded[1:] + padded[:-1]) / 2, np.float64)
    names = [
        f"{value:.4g}" if isinstance(value, float) else _style.plain(value) for value in values
    ]
    axis.set_ticks(range(count), names)
    return np.linspace(-0.5, count - 0.5, count + 1)


def _place(value: float, coordinate: xr.DataArray, edges: Floats) -> float:
    """Where a value lies on an axis whose cells have these edges."""
    if not _is_numeric(coordinate) or not coordinate.min() <= value <= coordinate.max():
        raise ValueError(f"mark must lie within the study, but its {coordinate.name} is {value:g}")
    return float(np.interp(value, coordinate.values, (edges[1:] + edges[:-1]) / 2))


def _verdicts(study: xr.Dataset) -> NDArray[np.str_]:
    """A study of growth rates alone has no verdicts, so it gets words for its small motions."""
    if "verdict" in study:
        return np.asarray(study.verdict.values, str)
    if "growth_rate" not in study:
        return np.full(next(iter(study.data_vars.values())).shape, "")
    rates = study.growth_rate.values
    return np.select([rates > MARGINAL_RATE, rates < -MARGINAL_RATE], ["grows", "dies out"], "")


def _draw_verdicts(
    panel: Axes, x_edges: Floats, y_edges: Floats, verdicts: NDArray[np.str_], is_filled: bool
) -> None:
    from matplotlib.colors import ListedColormap

    for word in RUN_FAULTS:
        cells, color = verdicts == word, _style.VERDICT_COLORS[word]
        if cells.any() and is_filled:
            marks = np.ma.masked_array(np.zeros(cells.shape), ~cells)
            panel.pcolormesh(x_edges, y_edges, marks, cmap=ListedColormap([color]), rasterized=True)
        elif cells.any():
            _outline(panel, x_edges, y_edges, cells, color)
    _outline(panel, x_edges, y_edges, np.isin(verdicts, ["unstable", "grows"]), _style.INK)
    x, y = np.meshgrid((x_edges[1:] + x_edges[:-1]) / 2, (y_edges[1:] + y_edges[:-1]) / 2)
    marginal = verdicts == "marginal"
    panel.plot(x[marginal], y[marginal], ".", color=_style.INK, markersize=2)
    for word in ("unstable", "stable", "grows", "dies out", *RUN_FAULTS):
        _name_region(panel, word, verdicts == word, x, y)


def _outline(
    panel: Axes, x_edges: Floats, y_edges: Floats, cells: NDArray[np.bool_], color: str
) -> None:
    """The line follows the cells' edges: nothing was measured between two cells."""
    from matplotlib.collections import LineCollection

    segments = [
        [(x_edges[i + 1], y_edges[j]), (x_edges[i + 1], y_edges[j + 1])]
        for j, i in np.argwhere(cells[:, 1:] != cells[:, :-1])
    ] + [
        [(x_edges[i], y_edges[j + 1]), (x_edges[i + 1], y_edges[j + 1])]
        for j, i in np.argwhere(cells[1:] != cells[:-1])
    ]
    panel.add_collection(
        LineCollection(
            segments, colors=color, linewidths=1.1, capstyle="projecting", antialiaseds=[False]
        ),
        autolim=False,
    )


def _draw_theory(panel: Axes, x_edges: Floats, y_edges: Floats, rates: Floats) -> None:
    """Interpolated between the cells' middles."""
    if min(rates.shape) > 1 and (rates > MARGINAL_RATE).any() and (rates < MARGINAL_RATE).any():
        x, y = ((edges[1:] + edges[:-1]) / 2 for edges in (x_edges, y_edges))
        panel.contour(
            x, y, rates, [MARGINAL_RATE], colors=_style.GREEN, linestyles="--", linewidths=1.8
        )


def _name_region(panel: Axes, word: str, cells: NDArray[np.bool_], x: Floats, y: Floats) -> None:
    """Writes the word at the point deepest inside the region, if there is room."""
    from scipy.ndimage import distance_transform_edt

    if cells.mean() <= 0.08:
        return
    spacing = [1 / length for length in cells.shape]  # as shares of the panel
    room = np.asarray(distance_transform_edt(np.pad(cells, 1), sampling=spacing))[1:-1, 1:-1]
    if room.max() > 0.11:
        j, i = np.unravel_index(room.argmax(), room.shape)
        backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "boxstyle": "round,pad=0.2"}
        panel.text(x[j, i], y[j, i], word, ha="center", va="center", bbox=backing, color=_style.INK)
