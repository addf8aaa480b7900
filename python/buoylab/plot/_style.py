"""What all plots share: colors, labels and the grid of panels."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, labels

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colors, which stay distinct under the common kinds of color blindness.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = COLORS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GRAY = "#999999"
INK = "#222222"
VERDICT_COLORS = {
    "no_equilibrium": GRAY,
    "unstable": VERMILION,
    "diverges": "#5E2B84",
    "capsizes": PURPLE,
    "bounces": ORANGE,
    "marginal": SKY,
    "stable": GREEN,
}
MAX_PANELS = 48

_CHARACTERS_PER_INCH = 14


def plain(text: object) -> str:
    """Keeps a user's dollar signs from being read as mathematics."""
    return str(text).replace("$", r"\$")


def axis_label(variable: xr.DataArray) -> str:
    name = str(variable.attrs.get("long_name", variable.name))
    units = variable.attrs.get("units", "1")
    return plain(name[:1].upper() + name[1:] + ("" if units == "1" else f" ({units})"))


def value_label(coordinate: xr.DataArray) -> str:
    """Names one place on an axis."""
    value = coordinate.item()
    if coordinate.name in ("solver", "readback"):
        return plain(labels.solver_title(value))
    if coordinate.name == "fps" and not isinstance(value, str):
        return f"{value:g} fps"
    shown = f"{value:.4g}" if isinstance(value, float) else labels.brief(value)
    name = coordinate.attrs.get("long_name", coordinate.name)
    return plain(f"{name} {shown} {coordinate.attrs.get('units', '')}".strip())


def wrapped(phrases: Sequence[str], panel: Axes) -> str:
    """The phrases as a title, on as many lines as the panel's width needs."""
    room = _CHARACTERS_PER_INCH * panel.bbox.width / panel.figure.dpi
    lines: list[str] = []
    for phrase in phrases:
        if lines and len(lines[-1]) + len(phrase) < room:
            lines[-1] += f", {phrase}"
        else:
            lines.append(phrase)
    return "\n".join(lines)


def panels(
    ax: Any, rows: int, columns: int, size: tuple[float, float], **sharing: Any
) -> NDArray[Any]:
    """The caller's Axes, or new ones of `size` inches each, as rows × columns."""
    if rows * columns > MAX_PANELS:
        raise ValueError(
            f"this would draw {rows * columns} panels, and the limit is {MAX_PANELS}; choose "
            "fewer with .sel or .isel"
        )
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(
            rows,
            columns,
            figsize=(size[0] * columns + 1, size[1] * rows + 0.8),
            layout="constrained",
            squeeze=False,
            **sharing,
        )
    from matplotlib.axes import Axes

    is_listed = isinstance(ax, Sequence | np.ndarray | np.flatiter)
    given = np.array(ax if is_listed else [ax] if isinstance(ax, Axes) else [None], dtype=object)
    if not all(isinstance(each, Axes) for each in given.flat):
        raise ValueError(f"ax must be Matplotlib Axes or an array of them, not {reprlib.repr(ax)}")
    if given.size != rows * columns:
        raise ValueError(f"ax must be {rows}×{columns} Axes, one for each panel, not {given.size}")
    return given.reshape(rows, columns)


def chosen_motions(motions: Any, options: Iterable[str]) -> list[str]:
    names = [motions] if isinstance(motions, str) else motions
    if not (names := checks.several("motions", names, '["heave", "roll"]')):
        raise ValueError("motions must name at least one motion")
    return [checks.choice("each of motions", name, options) for name in names]


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#E8E8E8", linewidth=0.6)
    ax.set_axisbelow(True)


def legend(
    axes: NDArray[Any], handles: list[Any], *, own_figure: bool, columns: int = 0, **options: Any
) -> None:
    """Under the panels; in the caller's figure, inside the first."""
    first = axes.flat[0]
    if own_figure:
        columns = min(len(handles), columns or 3 * axes.shape[1] + 1)
        first.figure.legend(
            handles=handles, loc="outside lower center", ncols=columns, frameon=False, **options
        )
    else:
        first.legend(handles=handles, fontsize="small", **options)


def drawn(axes: NDArray[Any]) -> Axes | Figure:
    result: Axes | Figure = axes.flat[0] if axes.size == 1 else axes.flat[0].figure
    return result
