"""Gerstner heights by the games' fixed-point search, in NumPy and in Numba."""

from typing import Any

import numpy as np

from .arithmetic import QUARTER, ZERO, Numbers, Polynomial, compiled, scaled_sine

ITERATIONS = 4
BLOCK = 512  # points, whose arrays stay in the level 1 cache
WAVES_AT_ONCE = 4  # share their loads and stores; the number of waves must be a multiple

TURNS_X, TURNS_Y, PHASE, AMPLITUDE, SWAY_X, SWAY_Y = range(6)


def wave_table(sea: Any, time: float, precision: str, scale: float = 1) -> Numbers:
    """A row for each wave, with angles in turns and lengths times `scale`."""
    heading = np.array([np.cos(sea.direction), np.sin(sea.direction)])
    phase = (sea.phase - sea.frequency * time) / (2 * np.pi) % 1
    size = scale * sea.amplitude
    columns = [*(heading / sea.wavelength), phase, size, *(sea.chop * size * heading)]
    return np.stack(columns, axis=1).astype(precision)


def numpy_heights(points: Numbers, waves: Numbers) -> Numbers:
    """Blocks that stay in cache, with the sums over waves as matrix products."""
    k, phase = 2 * np.pi * waves[:, :PHASE], 2 * np.pi * waves[:, PHASE, None]
    amplitudes, sways = waves[:, AMPLITUDE].copy(), waves[:, SWAY_X:].T.copy()
    heights = np.empty(points.shape[1], points.dtype)
    size = (1 << 15) // len(waves)
    for first in range(0, len(heights), size):
        labels = block = points[:, first : first + size]
        for _ in range(ITERATIONS):
            angles = k @ labels
            angles += phase
            labels = block + sways @ np.sin(angles, out=angles)
        heights[first : first + size] = amplitudes @ np.cos(k @ labels + phase)
    return heights


@compiled
def block_heights(
    x: Numbers, y: Numbers, waves: Numbers, sine: Polynomial, room: Numbers, heights: Numbers
) -> None:
    """The loops over points vectorize. `room` holds four rows as long as `x`."""
    a, b, next_a, next_b = room[0], room[1], room[2], room[3]
    for i in range(len(x)):
        a[i], b[i], heights[i] = x[i], y[i], ZERO
    for _ in range(ITERATIONS):
        for i in range(len(x)):
            next_a[i], next_b[i] = x[i], y[i]
        for first in range(0, len(waves), WAVES_AT_ONCE):
            some = four_waves(waves, first)
            for i in range(len(x)):
                sway_x, sway_y = next_a[i], next_b[i]
                for index in range(WAVES_AT_ONCE):
                    wave = some[index]
                    angle = wave[TURNS_X] * a[i] + (wave[TURNS_Y] * b[i] + wave[PHASE])
                    value = scaled_sine(angle, sine)
                    sway_x += wave[SWAY_X] * value
                    sway_y += wave[SWAY_Y] * value
                next_a[i], next_b[i] = sway_x, sway_y
        a, b, next_a, next_b = next_a, next_b, a, b
    for first in range(0, len(waves), WAVES_AT_ONCE):
        some = four_waves(waves, first)
        for i in range(len(x)):
            rise = heights[i]
            for index in range(WAVES_AT_ONCE):
                wave = some[index]
                angle = wave[TURNS_X] * a[i] + (wave[TURNS_Y] * b[i] + (wave[PHASE] + QUARTER))
                rise += wave[AMPLITUDE] * scaled_sine(angle, sine)
            heights[i] = rise


@compiled
def one_wave(waves: Numbers, i: int) -> tuple[float, ...]:
    return waves[i, 0], waves[i, 1], waves[i, 2], waves[i, 3], waves[i, 4], waves[i, 5]


@compiled
def four_waves(waves: Numbers, i: int) -> tuple[tuple[float, ...], ...]:
    """As values, which no store can alias."""
    return (
        one_wave(waves, i),
        one_wave(waves, i + 1),
        one_wave(waves, i + 2),
        one_wave(waves, i + 3),
    )


@compiled
def numba_heights(points: Numbers, waves: Numbers, sine: Polynomial) -> Numbers:
    heights = np.empty_like(points[0])
    room = np.empty((4, BLOCK), points.dtype)
    for first in range(0, len(heights), BLOCK):
        end = first + BLOCK
        x, y = points[0][first:end], points[1][first:end]
        block_heights(x, y, waves, sine, room, heights[first:end])
    return heights
