"""A rigid body: a shape and its mass properties."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base import checks, threads
from .._base.checks import Floats
from .._base.hints import with_options
from .._base.value import Value
from . import engines, mass_rules, rotation
from .mesh import Mesh
from .pose import Pose, editor_rotation
from .shapes import Shape

AIR = 1.2  # kg/m³
_MAX_SHIP = 490  # m
# These are products of inertia, over their moments. The first is rounding.
_SMALLEST_PRODUCT, _FELT_PRODUCT = 1e-13, 0.01


class Body(Value, stored_as="Body"):
    """A rigid body. What is left out comes from the shape, by the `mass_rule`.

    The engines' rules were read, not run. Unreal documents Raise Mass To Power, but its default is
    known only from the masses that its users report.

    Args:
        shape: a `Box`, `Sphere`, `Cylinder`, `Capsule` or `Mesh`.
        mass: kg. Give this or `density`.
        density: kg/m³.
        center_of_mass: in the shape's frame (m); by default the shape's centroid.
        inertia: about the center of mass, in the shape's axes (kg·m²): the three diagonal terms
            or the 3×3 tensor. By default the uniform solid's about its centroid, wherever the
            center of mass is put. Most engines differ: see `mass_rule`.
        inertia_rotation: with an `engine`, how the axes of `inertia` are turned in the shape's
            frame: Unity's Inertia Tensor Rotation (degrees).
        engine: "unreal", "unity" or "godot". The numbers above are then in its axes and units,
            which for Unreal are g/cm³, cm and kg·cm². The shape and the attributes are in ours.
        flooded: take the hollows of an open `Mesh` to be full of water. By default each is dry if
            its rim is above the water at rest. The mass properties are the material's either way.
        mass_rule: whose way to work out what is left out; by default the `engine`'s, or "solid".
            "physx" (Unity) and "jolt" add the parallel-axis term for a center of mass that is
            moved. "godot" does too, and takes a shape's origin as its center and, unless it is a
            sphere, its bounding box for its inertia. "unreal" has a `mass_power` of 0.75.
        mass_power: a mass that comes from `density` is raised to this power, in kg, as by Unreal's
            Raise Mass To Power.
    """

    shape: Shape
    mass: float
    density: float
    center_of_mass: Floats
    inertia: Floats
    flooded: bool
    mass_rule: str
    mass_power: float
    _shown_when_changed = ("flooded",)

    def __init__(
        self,
        shape: Shape,
        *,
        mass: float | None = None,
        density: float | None = None,
        center_of_mass: ArrayLike | None = None,
        inertia: ArrayLike | None = None,
        inertia_rotation: ArrayLike | None = None,
        engine: str | None = None,
        flooded: bool = False,
        mass_rule: str | None = None,
        mass_power: float | None = None,
    ) -> None:
        is_unreal = engines.named(engine).units == "cm"
        checks.instance("shape", shape, Shape, "a shape, such as Box(...) or Mesh.load(...)")
        rule = engines.named(engine).mass_rule if mass_rule is None else mass_rule
        rule = checks.choice("mass_rule", rule, mass_rules.RULES)
        power = mass_rules.UNREAL_MASS_POWER if rule == "unreal" else 1
        if mass_power is not None:
            power = mass_power = checks.positive("mass_power", mass_power)
            if power > 1:
                raise ValueError(f"mass_power must be 1 or less, not {power:g}")
        if mass is not None and density is None:
            total = mass = checks.positive("mass", mass)
        elif density is not None and mass is None:
            density = checks.positive("density", density)
            density = engines.from_grams_per_cc(density) if is_unreal else density
            total = checks.positive("density × volume", density * shape.volume) ** power
        else:
            raise ValueError("give a Body exactly one of mass (kg) and density (kg/m³)")
        center = None
        if center_of_mass is not None:
            center = checks.array("center_of_mass", center_of_mass, (3,))
            center = engines.points_from(engine, center)
        tensor = None
        if inertia is not None:
            tensor = engines.inertia_from(engine, _inertia_tensor(inertia))
        if inertia_rotation is not None:
            if tensor is None:
                raise ValueError("inertia_rotation turns the axes of inertia, so give that too")
            axes = rotation.matrix(editor_rotation("inertia_rotation", inertia_rotation, engine))
            tensor = _inertia_tensor(axes @ tensor @ axes.T)
        middle = mass_rules.automatic_center(rule, shape) if center is None else center
        self._define(
            {
                "shape": shape,
                "mass": mass,
                "density": density,
                "center_of_mass": center,
                "inertia": tensor,
                "flooded": checks.flag("flooded", flooded),
                "mass_rule": None if rule == "solid" else rule,
                "mass_power": mass_power,
            },
            mass=total,
            density=total / shape.volume if density is None or power != 1 else density,
            center_of_mass=middle,
            inertia=total * mass_rules.inertia_per_mass(rule, shape, middle)
            if tensor is None
            else tensor,
            mass_rule=rule,
            mass_power=power,
        )
        if isinstance(shape, Mesh):
            _warn_of_wrong_units(shape, self.density)

    def _in_effect(self) -> dict[str, Any]:
        """A rule that leaves nothing to work out, or gives the solid's values, has no effect."""
        given, shape = self._arguments, self.shape
        if given["mass_rule"] is None:
            return given
        matters = given["mass"] is None and given["mass_power"] is None and self.mass_power != 1
        if given["center_of_mass"] is None:
            matters |= not np.array_equal(self.center_of_mass, shape.centroid)
        if given["inertia"] is None:
            solid = self.mass * shape._inertia_per_mass
            matters |= not np.allclose(self.inertia, solid, rtol=0, atol=1e-12 * solid.max())
        return given if matters else given | {"mass_rule": None}

    def to_engine(self, engine: str) -> dict[str, Any]:
        """`mass`, `center_of_mass` and `inertia` in the engine's units and axes.

        The inertia is three numbers where it is diagonal. Otherwise Unity gets an
        `inertia_rotation` too, and Unreal the 3×3 tensor. Godot takes only three numbers, so a
        warning says if that leaves out products of inertia that matter. Apart from those,
        `Body(body.shape, **body.to_engine(engine), engine=engine)` has these mass properties again.

        That warning is for a product of inertia over 1% of the moments. Unity's two values are for
        the Rigidbody's Inertia Tensor and Inertia Tensor Rotation. Unreal's editor has no field for
        an inertia.
        """
        engine = engines.required(engine)
        center = engines.points_to(engine, self.center_of_mass)
        exported = {"mass": self.mass, "center_of_mass": center.tolist()}
        tensor = engines.inertia_to(engine, self.inertia)
        moments = np.diag(tensor)
        products = np.abs(np.triu(tensor, 1) / np.sqrt(np.outer(moments, moments))).max()
        if engine == "godot" and products > _FELT_PRODUCT:
            checks.warn(
                f"Godot's inertia is three numbers, so it leaves out this body's products of "
                f"inertia, which reach {products:.0%} of the moments. Give the Body those three "
                "numbers too, so that it is the one in the game"
            )
        if engine == "godot" or products <= _SMALLEST_PRODUCT:
            return exported | {"inertia": moments.tolist()}
        if engine != "unity":
            return exported | {"inertia": tensor.tolist()}
        moments, turn = _principal_axes(self.inertia)
        return exported | {
            "inertia": np.diag(engines.inertia_to(engine, np.diag(moments))).tolist(),
            "inertia_rotation": engines.rotations_to(engine, turn).tolist(),
        }

    def _afloat(self, density: float) -> Body:
        """This body, with the hollows that stay dry in water of this density in its shape."""
        if self.flooded or not isinstance(self.shape, Mesh) or not self.shape._pools:
            return self
        return _with_dry_hollows(self, self.shape, density)

    def _native(self) -> _core.Body:
        return _core.Body(self.mass, self.center_of_mass, self.inertia)

    def _pose_at(self, state: _core.State) -> Pose:
        """At the state's height and orientation, with the shape's origin over the world's."""
        quaternion = np.array(state.quaternion)
        height = state.center[2] - rotation.up_in_body(quaternion) @ self.center_of_mass
        return Pose((0, 0, float(height)), quaternion)

    def _replace(self, **changes: Any) -> Body:
        if "mass" in changes or "density" in changes:
            changes = {"mass": None, "density": None, **changes}
        return super()._replace(**changes)


@lru_cache(maxsize=16)
def _with_dry_hollows(body: Body, mesh: Mesh, density: float) -> Body:
    """Fills every hollow, and then floods those whose rim is under water, until none is."""
    calm = _core.Water(0, density, 1, np.empty((0, 6)), None)  # Gravity does not change the rest.
    rims = dict(enumerate(mesh._rims()))
    while rims:
        solid = _filled(mesh, tuple(rims))
        hull = _core.Buoyancy.hull(*solid._surface)
        if (rest := _core.find_rest(calm, hull, body._native(), threads.poll)) is None:
            break
        pose = body._pose_at(rest.state)
        dry = {index: rim for index, rim in rims.items() if pose._to_world(rim)[:, 2].min() > 0}
        if len(dry) == len(rims):
            # The constructor would check the density of the filled shape, which nobody gave.
            afloat = Body.__new__(Body)
            given = {name: getattr(body, name) for name in ("mass", "center_of_mass", "inertia")}
            arguments = {"shape": solid, "density": None, **given, "flooded": True}
            arguments |= {"mass_rule": None, "mass_power": None}
            afloat._define(
                arguments, density=body.mass / solid.volume, mass_rule="solid", mass_power=1
            )
            return afloat
        rims = dry
    return body


@lru_cache(maxsize=4)
def _filled(mesh: Mesh, hollows: tuple[int, ...]) -> Mesh:
    """Kept, so that bodies of one mesh and many masses share a shape."""
    return mesh._filled(hollows)


def _principal_axes(tensor: Floats) -> tuple[Floats, Floats]:
    """The principal moments, and the smallest turn that takes the shape's axes to theirs."""
    from scipy.spatial.transform import Rotation

    axes = np.linalg.eigh(tensor)[1]
    # The 24 turns of a cube give every way to name the axes.
    namings = Rotation.from_matrix(axes * np.linalg.det(axes)) * Rotation.create_group("O")
    turn = np.roll(namings.as_quat()[np.argmin(namings.magnitude())], 1)
    axes = rotation.matrix(turn)
    return np.diag(axes.T @ tensor @ axes), turn


def _warn_of_wrong_units(mesh: Mesh, density: float) -> None:
    length = np.ptp(mesh.bounds, axis=0).max()
    if density < AIR or length > _MAX_SHIP:
        doubt, remedy = "too large", 'units="cm", say, or length='
    elif density > engines.OSMIUM:
        doubt, remedy = "too small", "length= or scale="
    else:
        return
    message = (
        f"the mesh is {length:.3g} m long and the body's density is {density:.3g} kg/m³, so the "
        f"mesh looks {doubt} for a floating thing. If its units are wrong, give Mesh.load {remedy}"
    )
    checks.warn(with_options(message, "length", "units"))


def _inertia_tensor(inertia: ArrayLike) -> Floats:
    tensor = checks.array("inertia", inertia)
    if tensor.shape == (3,):
        tensor = np.diag(tensor)
    if tensor.shape != (3, 3):
        raise ValueError(f"inertia must be 3 or 3×3 numbers, but its shape is {tensor.shape}")
    # Tensors exported in float32 are symmetric to about 1e-7.
    if np.abs(tensor - tensor.T).max() > 1e-5 * np.abs(tensor).max():
        raise ValueError("inertia must be a symmetric tensor")
    tensor = (tensor + tensor.T) / 2
    principal = np.linalg.eigvalsh(tensor)
    if principal[0] <= 0:
        raise ValueError(f"inertia must have principal moments above 0, not {principal.tolist()}")
    return tensor
