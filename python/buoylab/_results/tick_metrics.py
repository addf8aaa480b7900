"""The measures of a run in which a script that depends on its tick shows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._base.checks import Floats
from .._geometry.body import Body
from .._model.scenario import Scenario
from .._solve.summaries import Summaries
from .measures import Measured


def draft(body: Body, up: Floats, height: float) -> float:
    """The depth of the lowest point (m), from the vertical in body axes and the center's height."""
    up = up / np.linalg.norm(up)
    return body.shape._extent_along(-up) + float(body.center_of_mass @ up) - height


def tick_metrics(summaries: Summaries, scenes: Sequence[Scenario]) -> Measured:
    """The draft, the rebound and the top speed of each run, which has the scene at its place."""
    levels = np.array([scene.water.level for scene in scenes])
    means = zip(scenes, summaries["mean_up"], summaries["mean_heave"] - levels, strict=True)
    return {
        "draft": np.array([draft(scene.body, up, height) for scene, up, height in means]),
        "rebound": summaries["rebound"] - levels,
        "top_speed": np.where(summaries["blows_up"], np.inf, summaries["top_speed"]),
    }
