"""A scenario made ready for the solvers: its native parts, its rest and its start."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base import checks, threads
from .._base.checks import Floats
from .._base.hints import with_options
from .._geometry import rotation
from .._geometry.body import Body
from .._geometry.motions import HEAVE, PITCH, ROLL, Locks
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from .._model.scenario import Scenario
from ..forces import Custom
from ..forces._buoyancy import Buoyancy
from ..forces._force import Force, Law
from ..forces._refining import Patch
from ..waves import Calm
from .stations import place_stations
from .traits import Traits, traits_of

MAX_QUIET_TILT = np.radians(30)
WARNINGS = ("model", "tilt", "damping")  # the kinds of warning that `prepare` and `seen_by` give
_ORIGIN = Pose()


class FloatingBody(NamedTuple):
    """All that a body's behavior in calm water depends on."""

    body: Body  # whose shape includes its dry hollows
    buoyancy: Buoyancy  # made fine enough for the scene's water
    laws: tuple[Law, ...]  # drag, and the forces that act at rest
    water: Calm  # of level 0
    locks: Locks

    @classmethod
    def of(cls, scene: Scenario) -> FloatingBody:
        calm = _calm_water(scene.water.density, scene.water.gravity)
        forces = [force for force in scene.forces if force._acts_at_rest()]
        body = scene.body._afloat(calm.density) if scene.buoyancy._uses_shape() else scene.body
        start = (0, 0) if scene.start is None else scene.start.position[:2]
        law = scene.buoyancy._following(body.shape, Patch.of(scene.water, start, scene.duration))
        return cls(body, law, (*scene.drag, *forces), calm, scene._locks)

    def native_body(self) -> _core.Body:
        native = self.locks.put_on(self.body._native())
        for law in (self.buoyancy, *self.laws):
            law._add_to(native, self.body)
        if any(native.damping.by_share):
            native.damping.full_volume = self.buoyancy._full_volume(self.body, self.water)
        return native

    def check_real_time(self) -> None:
        """Raises if the body has a force law that only the reference can solve."""
        self.buoyancy._point_count(self.body.shape)
        for law in (self.buoyancy, *self.laws):
            law._check_real_time()

    def has_added_mass(self) -> bool:
        if not any(isinstance(law, Force) for law in self.laws):
            return False
        native = self.native_body()
        return bool(np.any(native.added_mass) or np.any(native.radiation_damping))

    def feels_moving_water(self) -> bool:
        return any(law._feels_moving_water() for law in (self.buoyancy, *self.laws))

    def smooth(self) -> FloatingBody:
        """The same body with a smooth force law, from which its rest and growth rate are found."""
        return self._replace(buoyancy=self.buoyancy._smooth())

    def native_buoyancy(self) -> _core.Buoyancy:
        return native_buoyancy(self.buoyancy, self.body.shape)


@dataclass(frozen=True)
class Problem:
    scene: Scenario
    floating: FloatingBody
    rest: _core.Rest | None  # None if it sinks
    start: Pose
    number: int = 0  # among the bodies of one simulation
    start_time: float = 0  # s

    @cached_property
    def equilibrium(self) -> _core.Rest | None:
        """The rest, or None where the lift jumps there, since only a smooth stand-in rests."""
        if self.rest is None:
            return None
        pose = self.scene.body._pose_at(self.rest.state)
        return None if self.scene.buoyancy._jumps_at(pose) else self.rest

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.scene, self.floating.body.shape, self.rest)

    @property
    def rest_tilt(self) -> float:
        """The angle between the body's rest and upright (rad); 0 if it sinks."""
        if self.rest is None:
            return 0
        upward = rotation.up_in_body(np.array(self.rest.state.quaternion))[2]
        return float(np.arccos(np.clip(upward, -1, 1)))

    def ramped(self) -> Problem:
        """The same problem, with each jump in a custom lift spread over a depth too small to see.

        On a lift that jumps, the reference's bounces come ever faster and its steps shrink without
        end.
        """
        law = self.floating.buoyancy
        if not isinstance(law, Custom) or law.ramp:
            return self
        floating = self.floating._replace(buoyancy=law._ramped(self.traits.visible))
        return replace(self, floating=floating)

    def native_body(self) -> _core.Body:
        floating = self.floating._replace(laws=self.scene.drag + self.scene.forces)
        native = floating.native_body()
        if floating.feels_moving_water():
            place_stations(native, floating.body, floating.buoyancy, self.scene.water, self.rest)
        return native

    def native_start(self) -> _core.State:
        center = self.start._to_world(self.scene.body.center_of_mass)
        parts = center, self.start.quaternion, self.scene.velocity, self.scene.angular_velocity
        place, turn, velocity, spin = (part.tolist() for part in parts)  # Lists convert faster.
        return _core.State(place, turn, velocity, spin, self.start_time)

    @cached_property
    def native_run(self) -> _core.Run:
        """The run as the core takes it. It is cached, since a sweep starts it under many loops."""
        return _core.Run(self.native_body(), self.native_start())


@lru_cache(maxsize=16)
def _calm_water(density: float, gravity: float) -> Calm:
    return Calm(density=density, gravity=gravity)


@lru_cache(maxsize=4)
def native_buoyancy(buoyancy: Buoyancy, shape: Shape) -> _core.Buoyancy:
    return buoyancy._native(shape)


def find_rest(floating: FloatingBody) -> _core.Rest | None:
    return _core.find_rest(
        floating.water._native(),
        floating.smooth().native_buoyancy(),
        floating.native_body(),
        threads.poll,
    )


def prepare(scenes: Sequence[Scenario], warned: set[str] | None = None) -> list[Problem]:
    """Solves each scene's rest and start. It gives each kind of warning not yet in `warned`."""
    warned = set() if warned is None else warned
    # Scenes with equal floating bodies get the same one, which is then quick to compare.
    numbers: dict[FloatingBody, int] = {}
    places = [numbers.setdefault(FloatingBody.of(scene), len(numbers)) for scene in scenes]
    distinct = list(numbers)
    rests = threads.parallel_map(find_rest, distinct)
    problems = [
        Problem(scene, distinct[at], rests[at], scene.start or laid_on_water(scene, rests[at]))
        for scene, at in zip(scenes, places, strict=True)
    ]
    for problem in {(id(each.floating), each.scene.water): each for each in problems}.values():
        for kind, message in _warnings(problem).items():
            if message is not None and kind not in warned:
                warned.add(kind)
                checks.warn(message)
    return problems


def _warnings(problem: Problem) -> dict[str, str | None]:
    scene = problem.scene
    messages = {"model": scene.buoyancy._warning(scene.body.shape, scene.water)}
    is_tilted = scene.start is None and problem.rest_tilt > MAX_QUIET_TILT
    if is_tilted and scene.upright is not False and problem.traits.righted.any():
        messages["tilt"] = with_options(
            f"the body does not float upright: it starts at rest, tilted by "
            f"{np.degrees(problem.rest_tilt):.0f}°. If that is not meant, lower its "
            "center_of_mass, or check the mesh's up axis",
            "center_of_mass",
            "up",
        )
    return messages


def laid_on_water(
    scene: Scenario,
    rest: _core.Rest | None,
    over: Pose = _ORIGIN,
    time: float = 0,
    iterations: int | None = None,
) -> Pose:
    """The rest pose, at the place and heading of `over`, on the plane that best fits the water."""
    water = scene.water
    moved = Pose.from_euler((*over.position[:2], 0), yaw=over.euler[2])
    if rest is None:
        x, y, z = moved._to_world(scene.body.center_of_mass)
        height = water.height(x, y, time, iterations=iterations)
        return Pose((*over.position[:2], height - z), moved.quaternion)
    upright = scene.body._pose_at(rest.state)
    pose = Pose(
        moved._to_world(upright.position), rotation.multiply(moved.quaternion, upright.quaternion)
    )
    floating = FloatingBody.of(scene)
    points, weights = floating.buoyancy._footprint(floating.body.shape, pose)
    if not weights.any() and floating.locks.height is not None:  # It is held in the air.
        return Pose(np.add(pose.position, [0, 0, water.level]), pose.quaternion)
    if not weights.any():
        raise ValueError(
            "no rest pose can be resolved: the body floats within rounding of the surface. Check "
            "its mass, and the size and place of what floats it"
        )
    rise = water.height(points[:, 0], points[:, 1], time, iterations=iterations) - water.level
    middle, mean_rise, slope = _fit_plane(points, rise, weights)
    if floating.locks.motions:
        freedom, axes = floating.locks.freedom, rotation.matrix(moved.quaternion)[:2, :2]
        slope = axes @ (freedom[[PITCH, ROLL]] * (slope @ axes))
        if not freedom[HEAVE]:
            middle, mean_rise = pose._to_world(scene.body.center_of_mass)[:2], 0

    # The shortest turn from the vertical to the plane's normal, about the footprint's middle.
    tilt = np.array([1 + np.hypot(1, np.hypot(*slope)), slope[1], -slope[0], 0])
    tilt /= np.linalg.norm(tilt)
    offset = rotation.matrix(tilt) @ (pose.position - [*middle, 0])
    return Pose(
        offset + np.append(middle, water.level + mean_rise),
        rotation.multiply(tilt, pose.quaternion),
    )


def _fit_plane(points: Floats, rise: Floats, weights: Floats) -> tuple[Floats, float, Floats]:
    """The points' middle, and the height and slope there. No slope is fitted across a line."""
    middle = np.average(points, axis=0, weights=weights)
    mean_rise = float(np.average(rise, weights=weights))
    root = np.sqrt(weights / weights.sum())
    spread = (points - middle) * root[:, None]
    if np.abs(spread).max() < 1e-6:  # m: one pontoon, or a stack of them
        return middle, mean_rise, np.zeros(2)
    slope = np.linalg.lstsq(spread, (rise - mean_rise) * root, rcond=1e-6)[0]
    return middle, mean_rise, np.asarray(slope, np.float64)
