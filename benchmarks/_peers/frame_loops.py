"""The seven-pontoon boat's frame loop with late forces, in Numba and float32.

Both loops take a start for each body, and record what `simulate` does: the state and the ledger.
"""

import numpy as np
from _boat import CENTERS, DRAG_RATE, INERTIA, MASS, RADIUS

from .arithmetic import (
    HALF,
    ONE,
    QUARTER,
    TWO,
    ZERO,
    Numbers,
    Polynomial,
    Triple,
    add,
    compiled,
    cross,
    dot,
    inlined,
    rotate,
    scaled_sine,
    times,
)
from .gerstner import (
    AMPLITUDE,
    ITERATIONS,
    PHASE,
    SWAY_X,
    SWAY_Y,
    TURNS_X,
    TURNS_Y,
    block_heights,
)

FPS, DELAY = 60, 2
LANES = 64  # bodies that go through the frames together

# A record's fields. The first 13 are the state.
POSITION, QUATERNION, VELOCITY, SPIN, ENERGY, WAVE_WORK, DRAG_LOSS, FIELDS = (
    0, 3, 7, 10, 13, 14, 15, 16
)  # fmt: skip

COUNT = len(CENTERS)
ARMS = CENTERS.astype(np.float32)
MOMENTS, MOBILITIES = tuple(np.float32(INERTIA)), tuple(np.float32(1 / INERTIA))
DT, GRAVITY, M, R, RATE = np.float32([1 / FPS, 9.81, MASS, RADIUS, DRAG_RATE])
CAP, THREE_R = np.float32([1025 * np.pi / 3, 3 * RADIUS])
NOTHING = (ZERO, ZERO, ZERO)
COSINE = tuple(np.float32([-1 / 720, 1 / 24, -1 / 2]))  # Taylor's, for half a frame's turn
SINC = tuple(np.float32([-1 / 5040, 1 / 120, -1 / 6]))

Wrench = tuple[Triple, Triple]  # force and torque
State = tuple[Triple, float, Triple, Triple, Triple]  # position, w, axis, velocity and spin


@inlined
def triple(numbers: Numbers, first: int, stride: int) -> Triple:
    return numbers[first], numbers[first + stride], numbers[first + 2 * stride]


@inlined
def put(numbers: Numbers, first: int, stride: int, v: Triple) -> None:
    numbers[first], numbers[first + stride], numbers[first + 2 * stride] = v


@inlined
def state_at(numbers: Numbers, first: int, stride: int) -> State:
    return (
        triple(numbers, first + POSITION * stride, stride),
        numbers[first + QUATERNION * stride],
        triple(numbers, first + (QUATERNION + 1) * stride, stride),
        triple(numbers, first + VELOCITY * stride, stride),
        triple(numbers, first + SPIN * stride, stride),
    )


@inlined
def put_state(numbers: Numbers, first: int, stride: int, state: State) -> None:
    put(numbers, first + POSITION * stride, stride, state[0])
    numbers[first + QUATERNION * stride] = state[1]
    put(numbers, first + (QUATERNION + 1) * stride, stride, state[2])
    put(numbers, first + VELOCITY * stride, stride, state[3])
    put(numbers, first + SPIN * stride, stride, state[4])


@inlined
def pushed(wrench: Wrench, arm: Triple, force: Triple) -> Wrench:
    return add(wrench[0], force, ONE), add(wrench[1], cross(arm, force), ONE)


@inlined
def wet_span(depth: float) -> float:
    return min(max(depth + R, ZERO), R + R)


@inlined
def pontoon(state: State, arm: Triple, height: float) -> tuple[float, Triple, float, float]:
    """Its lift, its drag, the lift that is due to the waves, and its potential in calm water."""
    z = state[0][2] + arm[2]
    wet, calm = wet_span(height - z), wet_span(-z)
    displaced = CAP * wet * wet * (THREE_R - wet)
    calm_lift = GRAVITY * CAP * calm * calm * (THREE_R - calm)
    potential = GRAVITY * CAP * calm * calm * calm * (R - QUARTER * calm)
    potential += calm_lift * max(-z - R, ZERO)
    drag = add(NOTHING, add(state[3], cross(state[4], arm), ONE), -RATE * displaced)
    return GRAVITY * displaced, drag, GRAVITY * displaced - calm_lift, potential


@inlined
def series(terms: Triple, s: float) -> float:
    return ((terms[0] * s + terms[1]) * s + terms[2]) * s + ONE


@inlined
def advanced(state: State, late: Wrench) -> tuple[State, float]:
    """The next state, and the kinetic and gravitational energy of this one."""
    position, w, axis, velocity, spin = state
    own = rotate(-w, axis, spin)
    momentum = times(MOMENTS, own)
    energy = HALF * (M * dot(velocity, velocity) + dot(own, momentum)) + M * GRAVITY * position[2]
    net = add(rotate(-w, axis, late[1]), cross(own, momentum), -ONE)
    spin = add(spin, rotate(w, axis, times(MOBILITIES, net)), DT)
    velocity = add(add(velocity, late[0], DT / M), (ZERO, ZERO, GRAVITY), -DT)
    squared = QUARTER * DT * DT * dot(spin, spin)
    cosine, turn = series(COSINE, squared), add(NOTHING, spin, HALF * DT * series(SINC, squared))
    w, axis = cosine * w - dot(turn, axis), add(add(cross(turn, axis), axis, cosine), turn, w)
    shrink = ONE + HALF * (ONE - w * w - dot(axis, axis))
    axis = add(NOTHING, axis, shrink)
    return (add(position, velocity, DT), w * shrink, axis, velocity, spin), energy


@inlined
def work(wrench: Wrench, old: State, new: State) -> float:
    velocity, spin = add(old[3], new[3], ONE), add(old[4], new[4], ONE)
    return (dot(wrench[0], velocity) + dot(wrench[1], spin)) * (DT / TWO)


@inlined
def set_time(waves: Numbers, clocks: Numbers, frame: int) -> None:
    """`clocks` has each wave's phase and frequency, in turns and in float64."""
    for index in range(len(waves)):
        turns = clocks[index, 0] - clocks[index, 1] * frame / FPS
        waves[index, PHASE] = turns - np.rint(turns)


@inlined
def height_at(x: float, y: float, waves: Numbers, sine: Polynomial) -> float:
    a, b, height = x, y, ZERO
    for _ in range(ITERATIONS):
        next_a, next_b = x, y
        for i in range(len(waves)):
            value = scaled_sine(
                waves[i, TURNS_X] * a + waves[i, TURNS_Y] * b + waves[i, PHASE], sine
            )
            next_a += waves[i, SWAY_X] * value
            next_b += waves[i, SWAY_Y] * value
        a, b = next_a, next_b
    for i in range(len(waves)):
        angle = waves[i, TURNS_X] * a + waves[i, TURNS_Y] * b + waves[i, PHASE]
        height += waves[i, AMPLITUDE] * scaled_sine(angle + QUARTER, sine)
    return height


@compiled
def plain_loop(
    starts: Numbers, frames: int, waves: Numbers, clocks: Numbers, sine: Polynomial
) -> Numbers:
    """One body after another. The records are [body, frame, field]."""
    records = np.empty((len(starts), frames, FIELDS), np.float32)
    ring = np.empty((DELAY + 1) * COUNT * 3, np.float32)
    for body in range(len(starts)):
        state = (triple(starts[body], 0, 1), ONE, NOTHING, NOTHING, NOTHING)
        wave_work = drag_loss = ZERO
        for frame in range(frames):
            set_time(waves, clocks, frame)
            fresh, late = frame % (DELAY + 1), max(frame - DELAY, 0) % (DELAY + 1)
            applied = of_waves = of_drag = (NOTHING, NOTHING)
            potential = ZERO
            for p in range(COUNT):
                arm = rotate(state[1], state[2], triple(ARMS[p], 0, 1))
                height = height_at(state[0][0] + arm[0], state[0][1] + arm[1], waves, sine)
                lift, drag, wave_lift, stored = pontoon(state, arm, height)
                put(ring, (fresh * COUNT + p) * 3, 1, (drag[0], drag[1], drag[2] + lift))
                applied = pushed(applied, arm, triple(ring, (late * COUNT + p) * 3, 1))
                of_waves = pushed(of_waves, arm, (ZERO, ZERO, wave_lift))
                of_drag = pushed(of_drag, arm, drag)
                potential += stored
            after, energy = advanced(state, applied)
            record = records[body, frame]
            put_state(record, 0, 1, state)
            put(record, ENERGY, 1, (energy + potential, wave_work, drag_loss))
            wave_work += work(of_waves, state, after)
            drag_loss -= work(of_drag, state, after)
            state = after
    return records


# Below, every array is made of rows of LANES numbers, one for each body. Each loop over `i` is in a
# function of its own and vectorizes, since the compiler knows the distances between the rows.
APPLIED, OF_WAVES, OF_DRAG, POTENTIAL, SUMS = (LANES * row for row in (0, 6, 12, 18, 19))


@inlined
def wrench_at(sums: Numbers, first: int) -> Wrench:
    return triple(sums, first, LANES), triple(sums, first + 3 * LANES, LANES)


@inlined
def push(sums: Numbers, first: int, arm: Triple, force: Triple) -> None:
    total = pushed(wrench_at(sums, first), arm, force)
    put(sums, first, LANES, total[0])
    put(sums, first + 3 * LANES, LANES, total[1])


@compiled
def place_pontoon(record: Numbers, center: Triple, arms: Numbers, x: Numbers, y: Numbers) -> None:
    for i in range(LANES):
        state = state_at(record, i, LANES)
        arm = rotate(state[1], state[2], center)
        put(arms, i, LANES, arm)
        x[i], y[i] = state[0][0] + arm[0], state[0][1] + arm[1]


@compiled
def load_pontoon(
    record: Numbers, arms: Numbers, heights: Numbers, fresh: Numbers, sums: Numbers
) -> None:
    for i in range(LANES):
        arm = triple(arms, i, LANES)
        lift, drag, wave_lift, stored = pontoon(state_at(record, i, LANES), arm, heights[i])
        put(fresh, i, LANES, (drag[0], drag[1], drag[2] + lift))
        push(sums, OF_WAVES + i, arm, (ZERO, ZERO, wave_lift))
        push(sums, OF_DRAG + i, arm, drag)
        sums[POTENTIAL + i] += stored


@compiled
def apply_pontoon(arms: Numbers, late: Numbers, sums: Numbers) -> None:
    for i in range(LANES):
        push(sums, APPLIED + i, triple(arms, i, LANES), triple(late, i, LANES))


@compiled
def advance_bodies(record: Numbers, sums: Numbers, following: Numbers) -> None:
    for i in range(LANES):
        state = state_at(record, i, LANES)
        after, energy = advanced(state, wrench_at(sums, APPLIED + i))
        gained = work(wrench_at(sums, OF_WAVES + i), state, after)
        lost = -work(wrench_at(sums, OF_DRAG + i), state, after)
        record[ENERGY * LANES + i] = energy + sums[POTENTIAL + i]
        following[WAVE_WORK * LANES + i] = record[WAVE_WORK * LANES + i] + gained
        following[DRAG_LOSS * LANES + i] = record[DRAG_LOSS * LANES + i] + lost
        put_state(following, i, LANES, after)


@compiled
def loop_across_bodies(
    starts: Numbers, frames: int, waves: Numbers, clocks: Numbers, sine: Polynomial
) -> Numbers:
    """For a multiple of LANES bodies. The records are [tile, frame, field, lane]."""
    tiles = len(starts) // LANES
    records = np.empty((tiles, frames + 1, FIELDS * LANES), np.float32)
    ring = np.empty((DELAY + 1, COUNT, 3 * LANES), np.float32)
    arms, sums = np.empty((COUNT, 3 * LANES), np.float32), np.empty(SUMS, np.float32)
    places = np.empty((3, COUNT * LANES), np.float32)
    x, y, heights = places[0], places[1], places[2]
    room = np.empty((4, COUNT * LANES), np.float32)
    for tile in range(tiles):
        records[tile, 0] = ZERO
        for i in range(LANES):
            start = (triple(starts[tile * LANES + i], 0, 1), ONE, NOTHING, NOTHING, NOTHING)
            put_state(records[tile, 0], i, LANES, start)
        for frame in range(frames):
            set_time(waves, clocks, frame)
            fresh, late = frame % (DELAY + 1), max(frame - DELAY, 0) % (DELAY + 1)
            record = records[tile, frame]
            for p in range(COUNT):
                place_pontoon(
                    record, triple(ARMS[p], 0, 1), arms[p], x[p * LANES :], y[p * LANES :]
                )
            block_heights(x, y, waves, sine, room, heights)
            sums[:] = ZERO
            for p in range(COUNT):
                load_pontoon(record, arms[p], heights[p * LANES :], ring[fresh, p], sums)
                apply_pontoon(arms[p], ring[late, p], sums)
            advance_bodies(record, sums, records[tile, frame + 1])
    return records.reshape(tiles, frames + 1, FIELDS, LANES)[:, :frames]


VECTORIZED = (place_pontoon, block_heights, load_pontoon, apply_pontoon, advance_bodies)
