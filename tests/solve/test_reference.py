"""The reference's sampling, and the heights that it follows from call to call."""

import warnings

import buoylab as bl
import numpy as np
import pytest
from buoylab import _core
from buoylab._solve.problem import prepare
from cases import pontoon_boat, raft

TOLERANCE = 1e-9
TIMES = np.linspace(0, 4, 2001)
SCENES = {"pontoons": pontoon_boat, "hull": bl.examples.scene}


def arguments(scene):
    (problem,) = prepare([scene], set())
    water, law = problem.scene.water._native(), problem.floating.native_buoyancy()
    return water, law, problem.native_body(), problem.native_start(), TOLERANCE


def records_of(scene, times=TIMES, *, with_ledger=False):
    return _core.integrate(*arguments(scene), times, with_ledger, lambda: None)


def poses_of(scene, poses, times=TIMES):
    _core.integrate_poses(*arguments(scene), times, poses, lambda: None)
    return poses


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", SCENES)
def test_poses_are_the_records_rounded(name, dtype):
    scene = SCENES[name]()
    poses = poses_of(scene, np.zeros((len(TIMES), 7), dtype))
    assert np.isfinite(poses).all()
    np.testing.assert_array_equal(poses, records_of(scene)[:7].T.astype(dtype))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_poses_are_nan_from_where_the_solver_gives_up(dtype):
    scene = raft(drag=bl.forces.LinearDrag(1e9), velocity=(1, 0, 0))
    poses = poses_of(scene, np.zeros((len(TIMES), 7), dtype))
    assert np.isfinite(poses[0]).all()
    assert np.isnan(poses[-1]).all()
    np.testing.assert_array_equal(poses, records_of(scene)[:7].T.astype(dtype))


@pytest.mark.parametrize(
    ("poses", "error"),
    [
        (np.zeros((3, 7), np.float16), TypeError),
        (np.zeros((3, 7), order="F"), TypeError),
        (np.zeros((6, 7))[::2], TypeError),
        (np.zeros((2, 7)), ValueError),
        (np.zeros((3, 6)), ValueError),
        (np.zeros(21), ValueError),
        (np.frombuffer(bytes(168)).reshape(3, 7), ValueError),
    ],
)
def test_poses_refuse_an_array_that_cannot_be_filled_in_place(poses, error):
    with pytest.raises(error):
        poses_of(raft(), poses, TIMES[:3])


def test_no_times_give_no_records():
    assert records_of(raft(), TIMES[:0]).shape == (13, 0)
    poses_of(raft(), np.zeros((0, 7)), TIMES[:0])


@pytest.mark.parametrize("with_ledger", [False, True])
def test_the_times_of_the_samples_change_no_bit_of_the_motion(with_ledger):
    dense, sparse = (
        records_of(pontoon_boat(), times, with_ledger=with_ledger)[:13]
        for times in (TIMES, TIMES[::250])
    )
    np.testing.assert_array_equal(dense[:, ::250], sparse)


@pytest.mark.parametrize("name", SCENES)
def test_the_ledger_changes_the_motion_by_no_more_than_the_solver_errs(name):
    scene = SCENES[name]()
    with_ledger = records_of(scene, with_ledger=True)[:7]
    np.testing.assert_allclose(records_of(scene)[:7], with_ledger, rtol=0, atol=100 * TOLERANCE)


@pytest.mark.parametrize("stride", [1e-4, 3e-3, 0.1, 7], ids="{:g} s".format)
@pytest.mark.parametrize("steepness", [0.2, 0.9, 1.5, 40], ids="steepness {:g}".format)
def test_followed_heights_are_those_of_a_fresh_search(steepness, stride):
    """A deep probe's volume is its depth. The two steepest seas fold."""
    wavelength = np.array([20, 9, 4])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*fold")
        water = bl.waves.Gerstner(steepness * wavelength / (6 * np.pi), wavelength, [0, 0.2, -0.1])
    law = bl.forces.Probes([[0, 0, -100]], 1)
    body = bl.Body(bl.Box(1, 1, 1), mass=1)
    native = water._native(), law._native(body.shape), body._native()
    states = np.array([[2 * t, -t, 0, 1, *[0] * 9, t] for t in stride * np.arange(300)])
    followed = _core.loads(*native, states, lambda: None)[:, 0]
    fresh = [_core.loads(*native, state[None], lambda: None)[0, 0] for state in states]
    np.testing.assert_allclose(followed, fresh, rtol=0, atol=1e-13 * (1 + states[-1, -1]))
    if steepness < 1:
        heights = water.height(states[:, 0], states[:, 1], states[:, -1])
        np.testing.assert_allclose(followed - 100, heights, rtol=0, atol=1e-10)
