"""What each change of `advise` means, and its code in a game. In the code, z is up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from ...forces import LinearDrag, Pontoons


class Recipe(NamedTuple):
    meaning: str
    code: str


REMEDIES = {
    "lookahead": Recipe(
        "Ask the GPU about the place where each point will be when the answer arrives, and about "
        "the water as it will be then.",
        "// tau is the delay in seconds.\n"
        "request.position = position + tau * point_velocity;\n"
        "request.time = time + tau;",
    ),
    "extrapolate": Recipe(
        "Continue the line through the last two answers, up to the present.",
        "gain = (now - latest.request_time)\n"
        "     / (latest.request_time - earlier.request_time);\n"
        "value = latest.value + gain * (latest.value - earlier.value);",
    ),
    "linearize": Recipe(
        "Read back the forces with their derivatives, and correct them on the CPU for how the "
        "body has moved since it asked.",
        "sunk = asked.z - position.z;\n"
        "lift = max(answer.lift + answer.lift_per_depth * sunk, 0);\n"
        "change = point_velocity - asked.velocity;\n"
        "drag = answer.drag + answer.drag_per_speed * change;",
    ),
    "passivity": Recipe(
        "Count the energy that the late forces have invented, and take it out of the bounce.",
        "error = asked.applied_wrench - answer.wrench;\n"
        "debt = max(debt + dot(error, asked.velocities) * dt, 0);\n"
        "bounce = (velocity.z, angular_velocity.x, angular_velocity.y);\n"
        "share = min(debt / (2 * kinetic_energy(bounce)), 0.5);\n"
        "debt -= share * 2 * kinetic_energy(bounce);\n"
        "bounce *= 1 - share;",
    ),
}
READBACKS = {
    "none": Recipe(
        "Repeat the shader's wave function on the CPU, so that nothing is late.",
        "// For each point, find the water that has moved over it.\n"
        "source = point.xy;\n"
        "for (i = 0; i < 4; i++)\n"
        "    source = point.xy - displacement(source, time).xy;\n"
        "depth = level + displacement(source, time).z - point.z;",
    ),
    "height": Recipe(
        "Have the GPU send only the water's height at each point. Work out the forces on the CPU, "
        "from where the body is now.",
        "depth = latest_heights[i] - point.z;  // Only the height is late.\n"
        "add_force_at(point, lift(depth) + drag(depth, point_velocity));",
    ),
    "buoyancy": Recipe(
        "Have the GPU send only the lift. Work out the drag on the CPU, from the present velocity.",
        "add_force_at(point, latest_lift[i] + drag(point_velocity));",
    ),
}


def recipes_for(
    scene: Scenario, loop: FrameLoop, fixed_scene: Scenario, fixed_loop: FrameLoop
) -> list[Recipe]:
    """One for each setting that the fix changes."""
    return [*_of_loop(loop, fixed_loop), *_of_scene(scene, fixed_scene)]


def _of_loop(old: FrameLoop, new: FrameLoop) -> Iterator[Recipe]:
    if new.readback != old.readback:
        yield READBACKS[new.readback]
    elif new.delay != old.delay:
        yield Recipe(
            "Wait for the answer sooner. That may stall the CPU until the GPU is done.",
            f"answer = wait_for(requests[frame - {new.delay}]);",
        )
    if new.remedy not in (None, old.remedy):
        yield REMEDIES[str(new.remedy)]
    count = new.substeps
    recipes = {
        "fps": Recipe(
            "Keep the frame rate up, since the delay is counted in frames.",
            f"target_frame_rate = {new.fps:g};",
        ),
        "substeps": Recipe(
            "Split each physics step, and work out the forces in each part.",
            f"for (i = 0; i < {count}; i++) {{\n    add_forces();\n    step(dt / {count});\n}}",
        ),
        "state_delay": Recipe(
            "Work out the forces in the callback that has the body's present state.",
            "void integrate(state) {\n    add_forces(state.transform, state.velocity);\n}",
        ),
        "water": Recipe(
            "Give the physics the very waves that are drawn.",
            "depth = drawn_height(point.xy, time) - point.z;",
        ),
        "integrator": Recipe(
            "Move the body by its new velocity, and not by its old one.",
            "velocity += force / mass * dt;\nposition += velocity * dt;",
        ),
        "added_mass": Recipe(
            "Add it to the body's mass, in place of a force from the last acceleration.",
            "body.mass = mass + added_mass;\nweight = mass * gravity;",
        ),
        "damping_per_tick": Recipe(
            "Make the damping a rate, which is the same at any tick.",
            f"rate = loss_per_tick * {old.damping_per_tick or 60:g};\n"
            "velocity *= max(1 - rate * dt, 0);",
        ),
    }
    recipes["hold_force"] = recipes["accumulate_force"] = Recipe(
        "Add the forces in each physics step, and not once a drawn frame.",
        "void physics_step(dt) {\n    add_forces();\n}",
    )
    yield from dict.fromkeys(
        recipes[name] for name in new._differences_from(old) if name in recipes
    )


def _of_scene(old: Scenario, new: Scenario) -> Iterator[Recipe]:
    law, center = new.buoyancy, new.body.center_of_mass
    if new.drag != old.drag:
        rate = sum(each.rate for each in new.drag if isinstance(each, LinearDrag))
        yield Recipe(
            "Drag each point by the water that it displaces.",
            f"force -= {rate:g} * water_density * submerged_volume * point_velocity;",
        )
    if new.start != old.start and new.start is not None:
        yield Recipe(
            "Place the body on the water, and do not drop it.",
            f"position = {_listed(new.start.position)};",
        )
    if new.body != old.body:
        yield Recipe(
            "Lower the center of mass, as ballast does.", f"center_of_mass = {_listed(center)};"
        )
    if law == old.buoyancy:
        return
    points = law._points()
    if points is not None and not np.array_equal(points, np.asarray(old.buoyancy._points())):
        rows = ",\n    ".join(map(_listed, points))
        yield Recipe(
            "Spread the floats, so that they right the body more strongly.",
            f"points = {{\n    {rows}\n}};",
        )
    elif isinstance(law, Pontoons):
        yield Recipe(
            "Change each pontoon's damping.", f"force.z -= {law.damping:g} * point_velocity.z;"
        )
    elif getattr(law, "tuned_fps", None) and getattr(law, "ramp", 0) == getattr(
        old.buoyancy, "ramp", 0
    ):
        tuned = law._arguments["tuned_fps"]
        yield Recipe(
            "The engine multiplies a force by the step, so the force must not.",
            f"const float dt = 1.0 / {tuned:g};",
        )
    else:
        ramp = getattr(law, "ramp", 0)
        share = f"saturate(depth / {ramp:g})" if ramp else "submerged_volume / volume"
        yield Recipe(
            "Let the lift grow with depth, so that the body has a place to rest.",
            f"lift = full_lift * {share};",
        )


def _listed(vector: Floats) -> str:
    return f"({', '.join(f'{each + 0:g}' for each in vector.round(3))})"
