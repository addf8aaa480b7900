"""Still pictures of one thing: a boat at its waterline, a shape, or a water."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import labels
from .._geometry import rotation
from .._geometry.shapes import Shape
from .._model.scenario import Scenario, check_scene
from .._solve.problem import WARNINGS, prepare
from ..forces import Pontoons
from ..waves import Calm, Water
from ..waves._layers import Frames, Modes
from . import _fields, _style
from ._painting import Boat, Painter, camera_at, drawn_surface, limits_of, normals_of, shaded

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_FACES = 20_000
_USUAL_SIDE = 64  # m, of a water that does not say how long its waves are


def waterline(scene: Scenario, *, ax: Any = None) -> Axes:
    """The body at rest in calm water, with its draft and the points or pontoons that float it."""
    from matplotlib.patches import Circle

    check_scene("scene", scene)
    calm = Calm(level=0, density=scene.water.density, gravity=scene.water.gravity)
    [problem] = prepare([scene], set(WARNINGS))
    if problem.rest is None:
        raise ValueError("the body sinks, so it has no waterline; lower its mass")
    pose = scene.body._pose_at(problem.rest.state)
    hull, camera = drawn_surface(scene.body.shape, _MAX_FACES), camera_at(-65, 10)
    boat = Boat(scene._replace(water=calm), hull, pose.position[None], pose.quaternion[None], "")
    panel: Axes = _style.panels(ax, 1, 1, (4, 1.9))[0, 0]
    limits = limits_of([boat], camera, np.zeros(1))
    panel.set(xlim=limits[0], ylim=limits[1], aspect="equal")
    panel.set_axis_off()
    Painter(panel, boat, camera).paint(0, 0)

    law, follows = scene.buoyancy, pose._to_world(boat.middle) * [1, 1, 0]
    if (points := law._points()) is not None:
        places = (pose._to_world(points) - follows) @ camera[:2].T
        panel.plot(*places.T, ".", color=_style.INK, ms=3, zorder=5)
        for place, radius in zip(
            places, law.radius if isinstance(law, Pontoons) else [], strict=False
        ):
            panel.add_patch(Circle(place, radius, fill=False, color=_style.INK, lw=0.5, zorder=5))
    panel.set_title(rest_in_words(scene).capitalize(), fontsize="medium")
    return panel


def rest_in_words(scene: Scenario) -> str:
    """Such as "draft 343 mm, heel 0.0°, trim 0.4°"; nothing if the body sinks."""
    [problem] = prepare([scene], set(WARNINGS))
    if problem.rest is None:
        return ""
    pose = scene.body._pose_at(problem.rest.state)
    draft = scene.body.shape._extent_along(-rotation.up_in_body(pose.quaternion)) - pose.position[2]
    heel, trim = np.degrees(pose.euler[:2]).round(1) + 0
    return f"draft {labels.length(draft)}, heel {heel:.1f}°, trim {trim:.1f}°"


def shape_png(shape: Shape) -> bytes:
    """Seen from the bow's starboard side, with the axes at its origin."""
    from matplotlib.collections import PolyCollection

    (vertices, faces), camera = drawn_surface(shape, _MAX_FACES), camera_at(-55, 20)
    corners = vertices[faces]
    normals = normals_of(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    order = np.argsort(corners.mean(axis=1) @ camera[2])
    seen = order[normals[order] @ camera[2] > 0]
    figure, panel = _figure((5.5, 3))
    colors = shaded(_style.ORANGE, normals[seen])
    panel.add_collection(PolyCollection(corners[seen] @ camera[:2].T, color=colors, linewidths=0.3))
    panel.autoscale_view()
    panel.set(aspect="equal")
    panel.set_axis_off()
    panel.set_title(_style.plain(repr(shape).strip("<>")), fontsize="medium")
    key = figure.add_axes(
        (0.02, 0.02, 0.13, 0.24), xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect="equal"
    )
    key.set_axis_off()
    for name, tip in zip("xyz", camera[:2].T, strict=True):
        key.plot([0, tip[0]], [0, tip[1]], color=_style.INK, linewidth=1)
        key.text(1.3 * tip[0], 1.3 * tip[1], name, ha="center", va="center", fontsize="small")
    return _png(figure)


def water_png(water: Water) -> bytes | None:
    """Its height from above; None if it is flat."""
    side = max(map(_side_of, water._layers()), default=0)
    if not side:
        return None
    figure, panel = _figure((5, 3.8))
    _fields.water(water, x=(-side / 2, side / 2), y=(-side / 2, side / 2), pixels=160, ax=panel)
    panel.set_title(type(water).__name__.strip("_"), loc="right", fontsize="medium")
    return _png(figure)


def _side_of(layer: Any) -> float:
    """Of a square that shows the layer's pattern (m)."""
    source = layer.source
    if isinstance(source, np.ndarray):
        return 3 * float(source[:, 1].max(initial=0))
    if isinstance(source, Frames):
        return max(source.grid.size)
    return source.size if isinstance(source, Modes) else _USUAL_SIDE


def _figure(size: tuple[float, float]) -> tuple[Figure, Axes]:
    from matplotlib.figure import Figure

    figure = Figure(size, layout="constrained")  # not pyplot's, or it would show twice
    return figure, figure.subplots()


def _png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=90)
    return image.getvalue()
