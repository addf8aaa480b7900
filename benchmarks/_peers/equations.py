"""The seven-pontoon boat's equations of motion, as a right-hand side in Numba for SciPy.

The variables are position, quaternion, velocity, and angular velocity in the body's axes.
"""

import numpy as np
from _boat import CENTERS, DRAG_RATE, INERTIA, MASS, RADIUS, SEA

from .arithmetic import (
    Numbers,
    Triple,
    add,
    compiled,
    cross,
    dot,
    inlined,
    rotate,
    scaled_sine,
    sine_polynomial,
    times,
)
from .gerstner import wave_table

SCALE, SINE = sine_polynomial("float64")
POINTS, WAVES = len(CENTERS), len(SEA.amplitude)
PAIRS = POINTS * WAVES
TURNS_X, TURNS_Y, PHASE, AMPLITUDE, SWAY_X, SWAY_Y = wave_table(SEA, 0, "float64", SCALE).T.copy()
RATE = SEA.frequency / (2 * np.pi)
MOMENTS, MOBILITIES = tuple(INERTIA), tuple(1 / INERTIA)
LAST_STEP = 2e-8  # m; the height's error after it is about its square

# Places in the room, which lasts from call to call: each search starts where the last one ended.
SINES, COSINES = 0, PAIRS
X, Y, SHIFT_X, SHIFT_Y, HEIGHT, ROOM = (2 * PAIRS + index * POINTS for index in range(6))


@compiled
def fill_sines(room: Numbers) -> None:
    """From the angles, which stand in the sines' place. This loop vectorizes."""
    for i in range(PAIRS):
        angle = room[SINES + i]
        room[SINES + i] = scaled_sine(angle, SINE)
        room[COSINES + i] = scaled_sine(angle + 0.25, SINE)


@inlined
def newton_step(room: Numbers, p: int) -> float:
    """Moves a point's label and sets its height. Returns the length of the step."""
    miss_x, miss_y, xx, xy, yy = room[SHIFT_X + p], room[SHIFT_Y + p], 1.0, 0.0, 1.0
    rise = slope_x = slope_y = 0.0
    for w in range(WAVES):
        sine, cosine = room[SINES + p * WAVES + w], room[COSINES + p * WAVES + w]
        k_x, k_y = 2 * np.pi * TURNS_X[w], 2 * np.pi * TURNS_Y[w]
        miss_x -= SWAY_X[w] * sine
        miss_y -= SWAY_Y[w] * sine
        xx -= SWAY_X[w] * k_x * cosine
        xy -= SWAY_X[w] * k_y * cosine
        yy -= SWAY_Y[w] * k_y * cosine
        rise += AMPLITUDE[w] * cosine
        slope_x -= AMPLITUDE[w] * k_x * sine
        slope_y -= AMPLITUDE[w] * k_y * sine
    inverse = 1 / (xx * yy - xy * xy)
    step_x, step_y = (xy * miss_y - yy * miss_x) * inverse, (xy * miss_x - xx * miss_y) * inverse
    room[SHIFT_X + p] += step_x
    room[SHIFT_Y + p] += step_y
    room[HEIGHT + p] = rise + slope_x * step_x + slope_y * step_y
    return abs(step_x) + abs(step_y)


@inlined
def fill_heights(room: Numbers, t: float) -> None:
    longest = 1.0
    while longest > LAST_STEP:
        for p in range(POINTS):
            a, b = room[X + p] + room[SHIFT_X + p], room[Y + p] + room[SHIFT_Y + p]
            for w in range(WAVES):
                angle = TURNS_X[w] * a + TURNS_Y[w] * b + (PHASE[w] - RATE[w] * t)
                room[SINES + p * WAVES + w] = angle
        fill_sines(room)
        longest = 0.0
        for p in range(POINTS):
            longest = max(longest, newton_step(room, p))


@inlined
def center(p: int) -> Triple:
    return CENTERS[p, 0], CENTERS[p, 1], CENTERS[p, 2]


@compiled
def rates(t: float, y: Numbers, room: Numbers) -> Numbers:
    shrink = 1 / np.sqrt(y[3] * y[3] + y[4] * y[4] + y[5] * y[5] + y[6] * y[6])
    w, axis = y[3] * shrink, (y[4] * shrink, y[5] * shrink, y[6] * shrink)
    velocity, own = (y[7], y[8], y[9]), (y[10], y[11], y[12])
    spin = rotate(w, axis, own)
    for p in range(POINTS):
        arm = rotate(w, axis, center(p))
        room[X + p], room[Y + p] = y[0] + arm[0], y[1] + arm[1]
    fill_heights(room, t)

    force, torque = (0.0, 0.0, -9.81 * MASS), (0.0, 0.0, 0.0)
    for p in range(POINTS):
        arm = rotate(w, axis, center(p))
        wet = min(max(room[HEIGHT + p] - y[2] - arm[2] + RADIUS, 0.0), 2 * RADIUS)
        displaced = 1025 * np.pi / 3 * wet * wet * (3 * RADIUS - wet)
        moving = add(velocity, cross(spin, arm), 1.0)
        push = add((0.0, 0.0, 9.81 * displaced), moving, -DRAG_RATE * displaced)
        force, torque = add(force, push, 1.0), add(torque, cross(arm, push), 1.0)

    net = add(rotate(-w, axis, torque), cross(own, times(MOMENTS, own)), -1.0)
    found = np.empty(13)
    found[0], found[1], found[2] = velocity
    found[3] = -0.5 * dot(axis, own)
    found[4], found[5], found[6] = times(add(cross(axis, own), own, w), (0.5, 0.5, 0.5))
    found[7], found[8], found[9] = force[0] / MASS, force[1] / MASS, force[2] / MASS
    found[10], found[11], found[12] = times(MOBILITIES, net)
    return found
