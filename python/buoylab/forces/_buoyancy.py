"""What every buoyancy model offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NamedTuple

from .. import _core
from .._base.checks import Floats
from .._geometry.body import Body
from .._geometry.pose import Pose
from .._geometry.shapes import Shape
from .._geometry.symmetry import Outline
from ..waves import Water
from ._force import Law
from ._refining import Patch


class Footprint(NamedTuple):
    """Where a floating body feels the water."""

    points: Floats  # n×2, m, in the world
    weights: Floats  # in proportion to the area that each stands for


class Buoyancy(Law, ABC):
    """The base of all buoyancy models."""

    @abstractmethod
    def _native(self, shape: Shape) -> _core.Buoyancy:
        """The model on this shape, for the solvers."""

    @abstractmethod
    def _point_count(self, shape: Shape) -> int:
        """How many heights a frame asks for."""

    @abstractmethod
    def _footprint(self, shape: Shape, pose: Pose) -> Footprint:
        """At a pose in calm water of level 0."""

    def _geometry(self, body: Body) -> Hashable:
        """Equal for models and bodies that `_native` makes the same thing of."""
        return self, body.shape

    def _uses_shape(self) -> bool:
        """Whether the lift comes from the body's shape, and not from points of the model's own."""
        return True

    def _following(self, shape: Shape, patch: Patch) -> Buoyancy:
        """The model, made fine enough to follow this water."""
        return self

    def _full_volume(self, body: Body, water: Water) -> float:
        """The submerged volume at which the body's wet share is 1 (m³)."""
        return body.shape.volume

    def _share_of_water_inertia(self) -> tuple[float, float]:
        """How much the law has of the displaced water's mass times its acceleration.

        The first is sideways, which a lift along the surface's normal has. The second is upward.
        """
        return 0, 0

    def _takes_dt(self) -> bool:
        """Whether the law depends on how often the game's script runs."""
        return False

    def _at_rate(self, fps: float) -> Buoyancy:
        """The law as it acts in a script that runs this often (1/s); itself if that is the same."""
        return self

    def _points(self) -> Floats | None:
        """The law's own points in the shape's frame (m), if it has any that a user can move."""
        return None

    def _with_points(self, points: Floats) -> Buoyancy:
        """The same law on other `_points`."""
        raise NotImplementedError

    def _smooth(self) -> Buoyancy:
        """A stand-in with no jumps in force, from which the rest and the growth rate are found."""
        return self

    def _kink_at_rest(self) -> str | None:
        """Why small motions about rest are not linear, if they are not."""
        return None

    def _outline(self, shape: Shape) -> Outline:
        return Outline.of(shape)

    def _jumps_at(self, pose: Pose) -> bool:
        """Whether the lift jumps at this rest pose, so that the body can never be still."""
        return False

    def _ramped(self, depth: float) -> Buoyancy:
        """A model whose lift grows over about this depth (m) where this one's jumps."""
        return self

    def _finest_tolerance(self) -> float:
        """That the reference can hold on this model."""
        return 0

    def _warning(self, shape: Shape, water: Water) -> str | None:
        """Why the model suits this water poorly, if it does."""
        return None
