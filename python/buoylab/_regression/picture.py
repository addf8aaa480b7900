"""The plot that goes with a failure."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.own_files import PNG_SOFTWARE
from ..plot import _style
from .run import Motion, RegressionRun, settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS = {"heave": "Heave (mm)", "roll": "Roll (°)", "pitch": "Pitch (°)"}


def png_of(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110, metadata={"Software": PNG_SOFTWARE})
    return image.getvalue()


def picture(trial: RegressionRun, baseline: Motion | None = None, where: str = "") -> bytes:
    """The run over its reference, with its loop if it is a log, and the baseline's frames."""
    from matplotlib.figure import Figure

    lines: list[tuple[str, Motion, dict[str, Any]]] = [
        ("reference", trial.motion_of("reference"), {"c": _style.ORANGE, "lw": 2.6, "alpha": 0.6}),
        ("log" if trial.log is not None else "obtained", trial.motion, {"c": _style.BLUE, "lw": 1}),
    ]
    if trial.log is not None and trial.loop is not None:
        lines.append(
            ("expected loop", trial.motion_of("loop"), {"c": _style.GREEN, "ls": "--", "lw": 1})
        )
    if baseline is not None:
        lines.append(("baseline", baseline, {"c": _style.INK, "ls": "", "marker": "o", "ms": 3}))
    title = where or ("" if trial.loop is None else settings(trial.loop))

    figure = Figure((6.4, 4.4), layout="constrained")  # not pyplot's, whose figures are the user's
    axes = figure.subplots(len(_ROWS), 1, sharex=True, squeeze=False)
    for panel, (name, label) in zip(axes[:, 0], _ROWS.items(), strict=True):
        for entry, motion, style in lines:
            values = getattr(motion, name)
            shown = 1000 * values if name == "heave" else np.degrees(values)
            panel.plot(motion.time, shown, label=entry, **style)
        panel.set(ylabel=label, xlim=(0, trial.motion.time[-1] or trial.scene.duration))
        _style.tidy(panel)
    axes[0, 0].set_title(_style.plain(title), fontsize="medium")
    axes[-1, 0].set_xlabel("Time (s)")
    _style.legend(axes, axes[0, 0].get_lines(), own_figure=True)
    return png_of(figure)
