"""The volume under the water at one instant, by any method."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._base import checks, devices, threads
from .._base.checks import Floats
from .._base.devices import Backend
from .._geometry import rotation
from .._geometry.body import Body
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from .._solve.problem import native_buoyancy
from ..forces import Archimedes
from ..forces._buoyancy import Buoyancy
from ..volume import Exact
from ..volume._exact import exact_solid
from ..volume._method import Method
from ..volume._points import Points
from ..volume._slopes import variation
from ..waves._water import LATEST, Machine, Water, checked_iterations

_EXACT = Exact()
_UPRIGHT = Pose()
_POINTS_PER_BATCH = 2_000_000  # over all its poses


class VolumeQuery(NamedTuple):
    shape: Shape
    water: Water
    poses: Sequence[Pose]
    time: float
    method: Method | Buoyancy
    iterations: int | None
    machine: Machine


@dataclass(frozen=True)
class Submerged:
    """What `submerged` found. For a list of poses, each field gains a first axis.

    Attributes:
        volume: m³.
        centroid: where the force acts, in the world (m); NaN when nothing is wet.
        heights: how many water heights the method asks for.
        error_bound: of `Exact` (m³).
        standard_error: of a random method (m³).
        interval: of a random method: low and high, at 95% (m³).
    """

    volume: Any
    centroid: Floats
    heights: Any
    error_bound: Any = None
    standard_error: Any = None
    interval: Floats | None = None
    _query: VolumeQuery | None = field(default=None, repr=False, compare=False)


def submerged(
    shape: Shape,
    water: Water,
    pose: Pose | Sequence[Pose] = _UPRIGHT,
    *,
    time: float = 0,
    method: Method | Buoyancy = _EXACT,
    backend: Backend = "cpu",
    precision: str = "float64",
    iterations: int | None = None,
) -> Submerged:
    """The part of a shape that is under the water at `time` (s).

    Args:
        pose: one, or a list.
        method: one of `buoylab.volume`, or a buoyancy model such as `forces.Hull()`.
        backend, precision, iterations: of an estimator, as in `Water.height`.
    """
    checks.instance("shape", shape, Shape, "a shape, such as Box(...) or body.shape")
    checks.instance("water", water, Water, "a water, such as waves.Calm()")
    if not isinstance(method, Buoyancy):
        checks.instance("method", method, Method, "a method, such as volume.MonteCarlo(256)")
    poses = list(pose) if isinstance(pose, Sequence) and len(pose) > 0 else [pose]
    for each in {type(each): each for each in poses}.values():
        checks.instance("pose", each, Pose, "a Pose or a list of them")
    query = VolumeQuery(
        shape,
        water,
        poses,  # type: ignore[arg-type]
        checks.number("time", time, LATEST),
        method.method if isinstance(method, Archimedes) else method,
        checked_iterations(iterations),
        Machine(
            devices.checked(backend), checks.choice("precision", precision, devices.PRECISIONS)
        ),
    )
    rows = _rows_of(query.poses)
    water._check_resolved("a pose", rows[:, :2], query.machine.precision)
    if isinstance(query.method, Exact):
        fields = _exactly(query, rows, query.method.tolerance)
    elif isinstance(query.method, Points):
        fields = _by_points(query, rows, query.method)
    else:
        fields = _by_force_law(query)
    if isinstance(pose, Pose):
        fields = {name: each[0] if each.ndim > 1 else each.item() for name, each in fields.items()}
    return Submerged(**fields, _query=query)


def _rows_of(poses: Sequence[Pose]) -> Floats:
    """The poses as rows of position and quaternion."""
    parts = [part for pose in poses for part in (pose.position, pose.quaternion)]
    return np.concatenate(parts).reshape(-1, 7)


def _exactly(query: VolumeQuery, rows: Floats, tolerance: float) -> dict[str, Any]:
    if (query.machine, query.iterations) != (("cpu", "float64"), None):
        raise ValueError(
            "Exact takes no backend, precision or iterations; those are for estimators"
        )
    found = exact_solid(query.shape).immerse(
        query.water._native(), rows, query.time, tolerance, threads.poll
    )
    worst = max(found[:, 4].tolist()) / query.shape.volume
    if worst > 1.1 * tolerance:
        checks.warn(
            f"Exact reached an error bound of {worst:.2g} of the volume, and not {tolerance:g}: "
            "the water is too rough or kinked, or the shape too thin or far up for float64"
        )
    return {
        "volume": found[:, 0],
        "centroid": found[:, 1:4],
        "error_bound": found[:, 4],
        "heights": found[:, 5].astype(int),
    }


def _by_points(query: VolumeQuery, rows: Floats, method: Points) -> dict[str, Any]:
    shape, water, iterations = query.shape, query.water, query.iterations
    cloud = method._cloud(shape)
    is_all_or_nothing = cloud.action == _core.CloudAction.ALL_OR_NOTHING

    def heights(x: Floats, y: Floats) -> Floats:
        threads.poll()
        found = water.height(x, y, query.time, iterations=iterations, **query.machine._asdict())
        return found + cloud.radius if is_all_or_nothing else found

    wet, moments = method._counter(shape).count(
        rows, heights, *variation(water, iterations, query.machine.precision)
    )
    counts = np.minimum(wet.sum(axis=1), 1 if is_all_or_nothing else np.inf)
    wet_counts = np.where(counts > 0, counts, np.nan)
    if cloud.action == _core.CloudAction.AT_EACH_POINT:
        centers = moments.T / wet_counts
    else:
        centers = np.outer(shape.centroid, np.sign(wet_counts))
    fields = {
        "volume": counts * cloud.volume,
        "centroid": rows[:, :3] + rotation.rotate(rows[:, 3:].T, centers).T,
        "heights": np.full(len(rows), len(cloud.points)),
    }
    spread = method._spread(wet, method._set_sizes(len(cloud.points)))
    if spread is not None:
        in_volume = shape.volume * np.column_stack(spread)
        fields |= {"standard_error": in_volume[:, 0], "interval": in_volume[:, 1:]}
    return fields


def _by_force_law(query: VolumeQuery) -> dict[str, Any]:
    """Finds the volumes by one row of the real-time kernels, with a pose in each lane."""
    shape, method = query.shape, query.method
    model = method if isinstance(method, Buoyancy) else Archimedes(method)
    unit = Body(shape, density=1000)
    body = _core.Body(unit.mass, unit.center_of_mass, unit.inertia, 0)
    centers = np.array([pose._to_world(shape.centroid) for pose in query.poses])
    runs = [
        _core.Run(body, _core.State(center, pose.quaternion))
        for center, pose in zip(centers, query.poses, strict=True)
    ]
    water = query.water._load(query.machine)
    size = max(_POINTS_PER_BATCH // model._point_count(shape), 1)
    loop = _core.Loop()
    loop.iterations = query.iterations
    one_row = _core.Schedule(loop, [query.time], [0], [0])
    parts = []
    for first in range(0, len(runs), size):
        taken = runs[first : first + size]
        law = native_buoyancy(model, shape)
        inputs = _core.RunInputs(one_row, [_core.RunSettings([])], np.zeros(len(taken), np.intp))
        clocks = [_core.Clock(one_row, inputs)]
        definition = _core.BatchDef(
            law, taken, clocks, 1, _core.FrameTask.VOLUME, threads.allowed()
        )
        definition.set_variation(*variation(query.water, query.iterations, query.machine.precision))
        parts.append(water.start(definition).advance(0, 1, threads.poll))
    found = np.concatenate(parts, axis=1)[..., 0].T
    return {
        "volume": found[:, 0],
        "centroid": centers + found[:, 1:] / np.where(found[:, :1] > 0, found[:, :1], np.nan),
        "heights": np.full(len(runs), model._point_count(shape)),
    }
