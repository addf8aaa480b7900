"""The reference's own sine against libm's, read through the volume of a pontoon."""

import sys

import buoylab as bl
import numpy as np
import pytest
from buoylab import _core
from buoylab._base import threads
from buoylab._solve.problem import prepare


def rises_over(x, water, time):
    """A unit sphere at height 0 holds π (2/3 + η − η³/3) under a rise η."""
    floats = bl.forces.Pontoons([[0, 0, 0]], 1)
    scene = bl.Scenario(bl.Body(bl.Sphere(1), mass=1000), water, buoyancy=floats, start=bl.Pose())
    [problem] = prepare([scene])
    states = np.array([[each, 0, 0, 1, *[0] * 9, time] for each in x])
    natives = water._native(), problem.floating.native_buoyancy(), problem.native_body()
    volumes = _core.loads(*natives, states, threads.poll)[:, 0]
    return 2 * np.sin(np.arcsin(1.5 * volumes / np.pi - 1) / 3)


@pytest.mark.parametrize("reach", [4, 1000, 2.9e6, 1e9, 1e19])
def test_a_sine_wave_is_right_to_rounding_at_any_angle(reach):
    x = reach * np.sin(np.arange(500))
    found = rises_over(x, bl.waves.Sine(0.5, 2 * np.pi), 0)
    allowed = 1e-15
    if sys.platform == "win32":
        if reach > 1e18:
            pytest.skip("MinGW's cosine gives no digit here, where angles lie 2,048 rad apart")
        allowed += 1e-20 * reach  # It has 66 bits of π, which is far finer than the angle.
    np.testing.assert_allclose(found, 0.5 * np.cos(x), rtol=0, atol=allowed)


@pytest.mark.parametrize("time", [3, 2.0**40])
def test_a_gerstner_wave_is_solved_at_any_time(time):
    """The angles are whole multiples of 2⁻⁸ rad, so that the time's part does not round them."""
    labels = np.arange(-800, 800, 7) / 256
    water = bl.waves.Gerstner(0.5, 2 * np.pi, speed=1)
    found = rises_over(labels - 0.5 * np.sin(labels - time), water, time)
    allowed = 1e-14 + time * np.finfo(float).eps
    np.testing.assert_allclose(found, 0.5 * np.cos(labels - time), rtol=0, atol=allowed)
