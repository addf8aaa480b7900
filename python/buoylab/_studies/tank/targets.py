"""What a calibration aims at: a sea, a start, and the motion to match there."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._base import checks
from ..._base.checks import Floats
from ..._geometry import rotation
from ..._geometry.pose import Pose
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop, Reference
from ..._results.measures import Attitude
from ..._results.tracks import attitude_of, each_track, require
from ..._solve.problem import prepare
from ...forces import Mooring, Radiation
from ...forces._pressure import declared_depth
from ...waves import Gerstner, Water
from ...waves._wave_sum import WaveSum
from ..simulate import simulate, trajectories
from .trials import motions_of

if TYPE_CHECKING:
    import xarray as xr

_FEWEST_FRAMES = 6
_MOORING_PERIOD = 40  # in √(length / g): seven periods of a wave five lengths long
_ROUGH = Reference(tolerance=1e-6)
_LONGER = 1.3  # the held-out waves, against the scene's


class Target(NamedTuple):
    setting: dict[str, Any]  # the arguments of a scene that put it on this sea, at this start
    frames: slice  # the frames that are judged
    reference_run: Attitude  # in those frames
    run: xr.Dataset

    @classmethod
    def solved(
        cls,
        scene: Scenario,
        reference_run: Scenario,
        solver: Reference,
        loop: FrameLoop,
        moor: bool,
    ) -> Target:
        """The target of a solved reference. Every model starts where that reference does."""
        reference_run = reference_run._replace(duration=scene.duration)
        [problem] = prepare([reference_run])
        solved = _moored(reference_run) if moor else reference_run
        run = simulate(solved, solver, times=loop._times(scene.duration))
        if any(isinstance(each, Radiation) and each._feels_moving_water() for each in scene.forces):
            reference_run = solved  # The game's body orbits too, so it needs the same start.
        if run.status == "unsolved":
            raise ValueError("the reference could not be solved, so there is nothing to fit to")
        setting = {
            name: getattr(reference_run, name) for name in ("water", "velocity", "angular_velocity")
        }
        attitude = attitude_of(run, _point(scene))
        return cls({**setting, "start": problem.start}, slice(None), attitude, run)

    @classmethod
    def recorded(cls, scene: Scenario, recording: xr.Dataset, loop: FrameLoop) -> Target:
        """The target of a recording. A scene with no start of its own takes the recording's."""
        from scipy.interpolate import CubicSpline

        require(recording, "position", "quaternion")
        if recording.position.ndim > 2:
            raise ValueError("the trajectory holds several runs; select one with .sel")
        [(_, run)] = each_track(recording)
        times, (heave, up) = run.time.values, attitude_of(run, _point(scene))
        if not np.isfinite([heave, *up]).all():
            raise ValueError("the trajectory ends in NaN; cut it short with .sel(time=slice(...))")
        setting = {"water": scene.water, "duration": min(scene.duration, times[-1])}
        frames = loop._times(max(setting["duration"], 0))
        first = int(np.searchsorted(frames, times[0] - 1e-9))
        if min(len(frames) - first, len(times)) < _FEWEST_FRAMES:
            raise ValueError(
                f"the trajectory runs from {times[0]:g} to {times[-1]:g} s, and shares too little "
                f"with the scene's {scene.duration:g} s; its time must be the water's"
            )
        setting["start"] = prepare([scene])[0].start
        if scene.start is None and times[0] == 0:
            at_start = run.isel(time=0)
            setting["start"] = Pose(at_start.position.values, at_start.quaternion.values)
            speeds = {"velocity", "angular_velocity"} & set(map(str, run))
            setting |= {name: at_start[name].values for name in speeds}
        sampled = CubicSpline(times, [heave, *up], axis=1)(frames[first:])
        reference_run = Attitude(sampled[0], sampled[1:] / np.linalg.norm(sampled[1:], axis=0))
        return cls(setting, slice(first, len(frames)), reference_run, run)

    def split(self) -> tuple[Target, Target]:
        """Splits the target into its first two thirds, and the rest."""
        cut = 2 * len(self.reference_run.heave) // 3
        first, last = self.frames.start, self.frames.stop
        return (
            self._replace(
                frames=slice(first, first + cut),
                reference_run=_part(self.reference_run, slice(cut)),
            ),
            self._replace(
                frames=slice(first + cut, last),
                reference_run=_part(self.reference_run, slice(cut, None)),
            ),
        )

    def solve(self, scenes: Sequence[Scenario], loop: FrameLoop, warned: set[str]) -> xr.Dataset:
        problems = prepare([scene._replace(**self.setting) for scene in scenes], warned)
        return trajectories(problems, loop, loop._times(problems[0].scene.duration))

    def attitudes(self, runs: xr.Dataset, point: Floats) -> Attitude:
        """The runs' attitudes as [body, frame], followed at one point of the shape."""
        judged = runs.isel(time=self.frames)
        up = rotation.up_in_body(judged.quaternion.transpose("component", ...).values)
        return Attitude(judged.position.isel(axis=2).values + np.tensordot(point, up, 1), up)


def _moored(scene: Scenario) -> Scenario:
    """The scene on a soft mooring, and with the water's own sideways velocity at the start.

    A body that starts at rest in orbiting water is off by that velocity, and the mooring answers
    with t e^(−ωt) times it. So trial runs tell how to correct it.
    """
    length = np.ptp(scene.body.shape.bounds, axis=0).max()
    period = _MOORING_PERIOD * math.sqrt(length / scene.water.gravity)
    moored = scene._replace(forces=[*scene.forces, Mooring(period)])
    times = np.linspace(0, period / 2, 200)
    answer = times * np.exp(-2 * np.pi * times / period)
    for _ in range(0 if scene.water._shortest_wave() == math.inf else 2):
        trial = simulate(moored._replace(duration=period), _ROUGH, times=times)
        motions = motions_of(trial)
        x, y, *_, yaw = np.nan_to_num((motions - motions[:, :1]) @ answer / (answer @ answer))
        moored = moored._replace(
            velocity=moored.velocity - np.array([x, y, 0]),
            angular_velocity=moored.angular_velocity - np.array([0, 0, yaw]),
        )
    return moored


def _part(attitude: Attitude, frames: slice) -> Attitude:
    return Attitude(attitude.heave[frames], attitude.up[:, frames])


def _point(scene: Scenario) -> xr.DataArray:
    import xarray as xr

    return xr.DataArray(scene.body.center_of_mass)


def another_sea(scene: Scenario, given: object) -> Water:
    """The sea to check a fit in.

    It is the one given, or the scene's with another seed, or with longer waves in other phases.
    """
    water = scene.water
    if given is not None:
        checks.instance("held_out", given, Water, "a water, such as waves.Gerstner(0.2, 30)")
        if given == water:
            raise ValueError("held_out must differ from the scene's water, which is fitted to")
        assert isinstance(given, Water)
        return given
    if "seed" in water._arguments:
        return water._replace(seed=water._arguments["seed"] + 1)
    fluid: dict[str, Any] = {name: getattr(water, name) for name in ("level", "density", "gravity")}
    fluid["depth"] = declared_depth(water)
    if isinstance(water, WaveSum) and water.amplitude.any():
        return Gerstner(
            water.amplitude,
            water.wavelength * _LONGER,
            water.direction,
            phase=water.phase + 2.4 * np.arange(1, len(water.phase) + 1) ** 2,
            chop=water.chop,
            **fluid,
        )
    length = np.ptp(scene.body.shape.bounds, axis=0).max()
    return Gerstner(length * np.array([0.04, 0.02]), length * np.array([7, 3.3]), **fluid)
