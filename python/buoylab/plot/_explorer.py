"""Controls for a loop and for a scene's damping, in Jupyter."""

from __future__ import annotations

import io
import math
import warnings
from html import escape
from typing import Any

from .._base import checks, labels
from .._model.scenario import Scenario, check_scene
from .._model.solvers import READBACKS, REMEDIES, FrameLoop, without_readback
from .._results.measures import MARGINAL_RATE, RUN_FAULTS
from .._studies.axes import parse_axes, value_at, variants
from .._studies.compare import compare
from ..forces import LinearDrag
from . import _style
from ._runs import trajectories

_RATES = 10, 144  # frames/s
_MAX_DELAY = 8  # frames
_MAX_DRAG = 10  # 1/s
_STEPS = 100  # of the damping slider


def explore(scene: Scenario, loop: FrameLoop | None = None, *, damping: str | None = None) -> Any:
    """A widget that runs the scene again whenever a slider moves, over its reference.

    It needs ipywidgets and a running kernel.

    Args:
        loop: where the sliders start, and the loop's other settings. By default 30 fps, with force
            readback and a delay of 2.
        damping: the number that the damping slider sets, as a path of `sweep`. It then runs from 0
            to four times its present value. By default it is the rate of the scene's `LinearDrag`.
    """
    try:
        import ipywidgets as widgets
    except ImportError:
        raise ImportError("explore needs ipywidgets: pip install 'buoylab[jupyter]'") from None

    check_scene("scene", scene)
    loop = FrameLoop(fps=30, readback="force", delay=2) if loop is None else loop
    checks.instance("loop", loop, FrameLoop, 'a FrameLoop, such as FrameLoop(readback="force")')
    scene, path, present, most = _damping(scene, damping)
    units = labels.attributes(path).get("units")
    lag = round(loop._delay_seconds * loop.fps)

    def slider(kind: Any, label: str, value: float, low: float, high: float, **more: Any) -> Any:
        ends = {"min": min(low, value), "max": max(high, value)}
        style = {"description_width": "8em"}
        return kind(value, description=label, continuous_update=False, style=style, **ends, **more)

    controls = {
        "readback": widgets.Dropdown(
            options=READBACKS,
            value=loop.readback,
            description="Readback",
            style={"description_width": "8em"},
        ),
        "remedy": widgets.Dropdown(
            options=["none", *REMEDIES],
            value=loop.remedy or "none",
            description="Remedy",
            style={"description_width": "8em"},
        ),
        "fps": slider(widgets.FloatSlider, "Frame rate", loop.fps, *_RATES, step=1),
        "delay": slider(widgets.IntSlider, "Delay (frames)", lag, 0, _MAX_DELAY),
        "damping": slider(
            widgets.FloatSlider,
            "Damping" + (f" ({units})" if units else ""),
            present,
            0,
            most,
            step=most / _STEPS,
        ),
    }
    controls["fps"].readout_format = ".0f"
    verdict, picture = widgets.HTML(), widgets.Image(format="png", layout={"max_width": "760px"})

    def update(_: object = None) -> None:
        readback, chosen, fps, delay, amount = (control.value for control in controls.values())
        remedy = None if chosen == "none" else chosen
        controls["delay"].disabled = controls["remedy"].disabled = readback == "none"
        [damped] = variants(scene, parse_axes({path: [amount]}))
        game = loop._replace(fps=fps, readback=readback, delay=delay, remedy=remedy)
        game = without_readback(game) if readback == "none" else game
        line, picture.value = _judged(damped, game._replace(remedy=game._remedy))
        is_idle = readback != "none" and game._remedy != remedy
        verdict.value = line + f". The remedy does nothing under {readback} readback" * is_idle

    def on_change(change: object) -> None:
        # Jupyter shows nothing of what a callback raises or warns of.
        try:
            with warnings.catch_warnings(record=True) as doubts:
                warnings.simplefilter("always", checks.BuoylabWarning)
                update()
            verdict.value += "".join(f"<br><i>{escape(str(each.message))}</i>" for each in doubts)
        except ValueError as error:
            verdict.value, picture.value = f"<b>Cannot run this:</b> {escape(str(error))}", b""

    update()
    for control in controls.values():
        control.observe(on_change, "value")
    row = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})

    class Explorer(widgets.VBox):  # type: ignore[misc]
        def _repr_mimebundle_(self, **options: Any) -> Any:
            """The picture stands in where widgets cannot run, as in a saved notebook."""
            return super()._repr_mimebundle_(**options) | {"image/png": bytes(picture.value)}

    return Explorer([row, verdict, picture])


def _damping(scene: Scenario, path: str | None) -> tuple[Scenario, str, float, float]:
    """The scene to vary, the path to its damping, and that number's present and largest value."""
    if path is None:
        rate = sum(law.rate for law in scene.drag if isinstance(law, LinearDrag))
        others = [law for law in scene.drag if not isinstance(law, LinearDrag)]
        return scene._replace(drag=(LinearDrag(rate), *others)), "drag.0.rate", rate, _MAX_DRAG
    checks.instance("damping", path, str, 'a path, such as "drag.rate"')
    present = checks.positive(f"{path}, which sets the slider's range,", value_at(scene, path))
    return scene, path, present, 4 * present


def _judged(scene: Scenario, loop: FrameLoop) -> tuple[str, bytes]:
    """A line of HTML and a PNG."""
    from matplotlib.figure import Figure

    result = compare(scene, [loop], progress=False)
    run = result.isel(solver=1)
    word, rate = run.verdict.item(), float(run.growth_rate)
    line = f'<b style="color:{_style.VERDICT_COLORS[word]}">{word.replace("_", " ")}</b>'
    if word in RUN_FAULTS:
        line += " in this scene"
    elif word == "unstable" or (word == "stable" and rate < -MARGINAL_RATE):
        change = "doubles" if rate > 0 else "halves"
        line += f": a small disturbance {change} every {math.log(2) / abs(rate):.2g} s"

    figure = Figure(
        figsize=(7.6, 4.8), layout="constrained"
    )  # not pyplot's, or it would show twice
    axes = figure.subplots(3, sharex=True, squeeze=False)
    trajectories(result, ax=axes)
    axes[0, 0].get_legend().remove()
    _style.legend(axes, axes[0, 0].get_lines(), own_figure=True)
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return line, image.getvalue()
