"""Linear and quadratic damping of each motion."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base import checks
from .._base.checks import Floats
from .._geometry.body import Body
from .._geometry.motions import MOTIONS
from ._force import Drag, Force

if TYPE_CHECKING:
    import xarray as xr

_NONE = (0, 0, 0, 0, 0, 0)


class Damping(Drag, Force, stored_as="forces.Damping"):
    """−(linear + quadratic × |v|) × v for each motion, while any of the body is wet.

    The velocities are in body axes, about the center of mass, and relative to the water's own
    motion over the waterplane. It may be given as `drag=` or among `forces=`.

    Args:
        linear: six numbers, for surge, sway and heave (N·s/m) and roll, pitch and yaw (N·m·s).
        quadratic: likewise (N·s²/m² and N·m·s²).
    """

    linear: Floats
    quadratic: Floats

    def __init__(self, *, linear: ArrayLike = _NONE, quadratic: ArrayLike = _NONE) -> None:
        self._define(
            {"linear": _terms("linear", linear), "quadratic": _terms("quadratic", quadratic)}
        )

    @classmethod
    def from_decay(cls, *results: xr.Dataset) -> Damping:
        """The damping that reproduces each result's decay, in its motion.

        With a `reference=`, it is what the scene needs beside its other drag to decay as that does,
        in place of any `Damping` that it has. Without one, it is the whole of the scene's damping.

        Args:
            results: of `buoylab.decay` with a scene, one for each motion.
        """
        import xarray as xr

        if not results:
            raise ValueError("from_decay needs at least one result of buoylab.decay")
        terms: dict[str, Floats] = {}
        for result in results:
            if not isinstance(result, xr.Dataset) or "damping_ratio" not in result:
                raise ValueError("each result must be the Dataset that buoylab.decay returns")
            if "linear_damping" not in result:
                raise ValueError(
                    "a record alone gives damping ratios, and no mass or stiffness to make forces "
                    "of them. Give its scene too: decay(scene, reference=record)"
                )
            own = (
                result.drop_sel(solver="reference", errors="ignore")
                if "solver" in result.dims
                else result
            )
            if own.sizes.get("solver", 1) != 1:
                raise ValueError(
                    "each solver needs its own damping; choose one with .sel(solver=...)"
                )
            own = own.squeeze("solver") if "solver" in own.dims else own
            motion = str(own.displacement.long_name)
            if motion in terms:
                raise ValueError(f"two of the results are of {motion}; give one for each motion")
            whole = np.maximum([own.linear_damping, np.nan_to_num(own.quadratic_damping)], 0)
            is_fitted = "fitted_linear" in own
            terms[motion] = (
                np.array([own.fitted_linear, own.fitted_quadratic]) if is_fitted else whole
            )
            if np.isnan(terms[motion]).any():
                raise ValueError(f"this result has no swing in {motion} to take a damping from")
            if is_fitted and not terms[motion].any():
                checks.warn(
                    f"the scene's {motion} already dies out as fast as the reference's, or faster, "
                    "so it gets no Damping. To match that, lower its other drag"
                )
        linear, quadratic = np.transpose([terms.get(motion, (0, 0)) for motion in MOTIONS])
        return cls(linear=linear, quadratic=quadratic)

    def _add_to(self, native: _core.Body, body: Body) -> None:
        own = native.wet_damping
        own.linear = np.add(own.linear, self.linear)
        own.quadratic = np.add(own.quadratic, self.quadratic)

    def _feels_moving_water(self) -> bool:
        return bool(self.linear.any() or self.quadratic.any())


def _terms(name: str, given: ArrayLike) -> Floats:
    terms = checks.array(name, given)
    if terms.shape != (6,):
        raise ValueError(
            f"{name} must be six numbers, for {', '.join(MOTIONS)}, but its shape is {terms.shape}"
        )
    if terms.min() < 0:
        raise ValueError(
            f"{name} must not be negative, or it would create energy, but its "
            f"{MOTIONS[terms.argmin()]} is {terms.min():g}"
        )
    return terms
