"""Boats side by side on the water, in motion."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import checks
from .._base.checks import Floats
from .._geometry import rotation
from .._model.scenario import Scenario, check_scene
from .._results.tracks import each_track, quaternion_of, require
from ..waves._spans import checked_span
from . import _style
from ._painting import Boat, Painter, camera_at, drawn_surface, limits_of
from ._runs import title_of

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.animation import FuncAnimation

_USUAL_SECONDS = 8
_MAX_FRAMES = 1000
_MAX_BOATS = 12
_MAX_COLUMNS = 4


def animate(
    result: xr.Dataset,
    scene: Scenario | Sequence[Scenario],
    *,
    t: ArrayLike | None = None,
    fps: float = 12,
    azimuth: float = -60,
    elevation: float = 16,
    ax: Any = None,
) -> FuncAnimation:
    """The runs of `compare` or `simulate`, or a log, on the scene's water, in real time.

    It plays in Jupyter, and `.save("boats.gif")` writes it. The view follows each boat sideways
    but not up and down.

    Args:
        scene: gives the hull and the water; a list, if `simulate` was given one.
        t: (first, last) time (s); by default the first 8 s.
        fps: of the animation. Poses are blended between the run's own frames.
        azimuth, elevation: where the camera stands, from the x axis and above the water (degrees).
    """
    from ._fields_player import Player

    require(result, "position", "quaternion")
    scenes = list(scene) if isinstance(scene, Sequence) else [scene]
    for each in scenes:
        check_scene("scene", each)
    if isinstance(scene, Sequence) and len(scenes) != result.sizes.get("body"):
        raise ValueError("a list of scenes must have one for each body of the result")
    count = result.position.size // (3 * result.sizes["time"])
    if count > _MAX_BOATS:
        raise ValueError(f"{count} boats are over the limit of {_MAX_BOATS}; choose with .sel")
    times = _frames(result.time.values, t, checks.positive("fps", fps))
    camera = camera_at(checks.number("azimuth", azimuth), checks.number("elevation", elevation))

    hulls = {shape: drawn_surface(shape) for shape in {each.body.shape for each in scenes}}
    boats = []
    for place, track in each_track(result):
        own = scenes[place["body"] if len(scenes) > 1 else 0]
        boats.append(Boat(own, hulls[own.body.shape], *_poses(track, times), title_of(track)))
    rows = -(-count // _MAX_COLUMNS) if ax is None else 1
    axes = _style.panels(ax, rows, -(-count // rows), (3, 2.1) if count > 1 else (5, 2.8)).ravel()
    limits = limits_of(boats, camera, times)
    for panel in axes:
        panel.set(xlim=limits[0], ylim=limits[1], aspect="equal")
        panel.set_axis_off()
    painters = [Painter(panel, boat, camera) for panel, boat in zip(axes, boats, strict=False)]
    clock = axes[0].text(0, 0.9, "", transform=axes[0].transAxes, color=_style.INK)

    def show(frame: int) -> None:
        clock.set_text(f"{times[frame]:.1f} s")
        for painter in painters:
            painter.paint(frame, times[frame])

    show(0)
    figure = axes[0].get_figure(root=True)
    if ax is None:  # laid out once, the panels stay still
        figure.draw_without_rendering()
        figure.set_layout_engine(None)
    return Player(figure, show, len(times), interval=1000 / fps)


def _frames(recorded: Floats, t: ArrayLike | None, fps: float) -> Floats:
    begin, end = recorded[[0, -1]]
    first, last = checked_span("t", (begin, min(end, begin + _USUAL_SECONDS)) if t is None else t)
    if first < begin - 1e-9 or last > end + 1e-9:
        raise ValueError(f"t must lie within the result's times, {begin:g} to {end:g} s")
    count = np.floor((last - first) * fps + 1e-6) + 1
    if count > _MAX_FRAMES:
        raise ValueError(f"t and fps make {count:,.0f} frames; the limit is {_MAX_FRAMES:,}")
    return np.asarray(np.clip(first + np.arange(count) / fps, begin, end))


def _poses(track: xr.Dataset, times: Floats) -> tuple[Floats, Floats]:
    series = [*track.position.transpose("axis", "time").values]
    series += [*rotation.continuous(quaternion_of(track))]
    blended = np.transpose([np.interp(times, track.time, each, np.nan, np.nan) for each in series])
    return blended[:, :3], blended[:, 3:] / np.linalg.norm(blended[:, 3:], axis=1, keepdims=True)
