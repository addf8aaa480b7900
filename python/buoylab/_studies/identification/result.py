"""What `identify` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..._base import labels
from ..._model.physics import PHYSICS
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from .corrections import Correction

if TYPE_CHECKING:
    import xarray as xr


def described(loop: FrameLoop) -> str:
    """The loop in words, with whatever differs from the plainest."""
    rate = f"{loop.fps:g} fps" + " in uneven frames" * (loop.pacing is not None)
    parts = [rate + (f" over {loop.physics_fps:g} Hz physics" if loop.physics_fps else "")]
    if loop.readback == "none":
        parts.append("no readback")
    else:
        parts.append(f"{loop.readback} readback with a delay of {labels.brief(loop.delay)}")
    substeps = loop.substeps * loop.solver_substeps
    is_held = loop.hold_force or loop.solver_substeps > 1
    details = {
        f"a request every {loop.request_every} frames": loop.request_every > 1,
        f"the remedy {loop._remedy}": loop._remedy,
        f"a state {loop.state_delay} step{'s' * (loop.state_delay > 1)} old": loop.state_delay,
        "the present state": loop._in_effect()["state_delay"] == 0,
        f"{substeps} substeps{' with a held force' * is_held}": substeps > 1,
        "forces held through each frame": loop.hold_force and substeps == 1,
        f"the integrator {loop.integrator}": loop.integrator != "semi_implicit",
        f"iterations={loop.iterations}": loop.iterations != FrameLoop().iterations,
    }
    parts += [words for words, applies in details.items() if applies]
    if loop.physics is not None:
        is_changed = loop.gyroscopic is True and not PHYSICS[loop.physics].step.gyroscopic
        term = " with the gyroscopic term" * is_changed
        parts.append(f"stepped as by {PHYSICS[loop.physics].title}{term}")
    return ", ".join(parts)


@dataclass(frozen=True)
class Candidate:
    """A loop that was tried, and its replay's RMS difference from the log (m).

    Attributes:
        wave_clock: how far it needs the water's clock to be ahead of the log's time (s).
    """

    loop: FrameLoop
    residual: float
    wave_clock: float = 0

    def __str__(self) -> str:
        return f"{self._words} (residual {labels.length(self.residual)})"

    @property
    def _words(self) -> str:
        if not self.wave_clock:
            return described(self.loop)
        way = "ahead" if self.wave_clock > 0 else "behind"
        return f"{described(self.loop)}, with the waves {abs(self.wave_clock):.3g} s {way}"


@dataclass(frozen=True, repr=False)
class Identification:
    """What `identify` found. Print it.

    A replay must keep within `tolerance`, which by default is 1% of the RMS motion and at least 0.1
    mm. It must also keep to the log's course and heading: within a tenth of how far it moves or
    turns, plus 2% of the body's size or 2°. A result whose single steps miss by over three times
    the noise is never decisive. Sleep is known from the log's own column, or from the body's
    standing still. At most 50,000 rows are used.

    Attributes:
        fits: whether the scene, as it was given, explains the log under the best candidate.
        decisive: whether a loop explains the log nearly down to its noise, and none with another
            timing does as well.
        candidates: the best few, each with its `loop` and `residual`, the best first.
        equivalents: the other candidates that the log cannot tell from the best.
        runner_up: the best candidate with another timing that the log does rule out, if any.
        corrections: by name, each value of the scene that the log shows to be otherwise.
        scene: the scene that explains the log, with those values; None if none does.
        sleeps: from when to when the body was asleep (s). Those rows are left out.
        noise: of the log, from its roughness and its digits (m).
        tolerance: the largest residual that fits, beyond the noise (m).
        span: how much of the log was used (s).
        residuals: each row less its prediction, in `surge`, `sway`, `heave` (m), `roll`, `pitch`
            and `yaw` (rad). `plot.identification` shows them.
    """

    fits: bool
    decisive: bool
    candidates: tuple[Candidate, ...]
    equivalents: tuple[Candidate, ...]
    runner_up: Candidate | None
    corrections: Mapping[str, Correction]
    scene: Scenario | None
    sleeps: tuple[tuple[float, float], ...]
    noise: float
    tolerance: float
    span: float
    residuals: xr.Dataset = field(compare=False)
    _text: str = field(default="", compare=False)
    _ties: tuple[FrameLoop, ...] = field(default=(), compare=False)  # one for each other timing

    @property
    def loop(self) -> FrameLoop | None:
        """The loop that explains the log. This, `fps`, `readback` and `delay` are None if none."""
        return None if self.scene is None else self.candidates[0].loop

    @property
    def fps(self) -> float | None:
        """Frames per second."""
        return None if self.loop is None else self.loop.fps

    @property
    def readback(self) -> str | None:
        """As in `FrameLoop`."""
        return None if self.loop is None else self.loop.readback

    @property
    def delay(self) -> Any:
        """In frames; 0 with no readback."""
        return None if self.loop is None else self.loop.delay or 0

    @property
    def residual(self) -> float:
        """Of the best candidate: its RMS difference from the log in height over the body (m)."""
        return self.candidates[0].residual

    def __repr__(self) -> str:
        return self._text
