import buoylab as bl
import numpy as np
import pytest
from cases import BOAT, SEA, late_loop, pontoon_boat, poses
from scipy.spatial.transform import Rotation

CENTERS = np.array(BOAT["pontoons"]["centers"])
HIGH = bl.Pose.from_euler((5, -3, 2), 0.3, 0, 1.0)
LOOP = late_loop("height", 3, fps=30, precision="float64")


def moving(run):
    """The frames whose step changed the pose."""
    return np.flatnonzero(np.diff(poses(run), axis=0).any(axis=1))


def test_a_body_waits_for_its_first_heights_and_snaps_to_their_plane():
    run = bl.simulate(pontoon_boat(start=HIGH, switch=bl.Switch(1)), LOOP)
    assert moving(run)[0] == 30 + 3 - 1
    np.testing.assert_allclose(poses(run)[0], [*HIGH.position, *HIGH.quaternion])

    x, y, _ = (Rotation.from_euler("z", 1.0).apply(CENTERS) + HIGH.position).T
    plane = np.linalg.lstsq(np.c_[x, y, np.ones(7)], SEA.height(x, y, 1, iterations=4))[0]
    normal = np.array([-plane[0], -plane[1], 1]) / np.hypot(1, np.hypot(*plane[:2]))
    snapped = run.isel(time=33)
    turn = Rotation.from_quat(snapped.quaternion.values[[1, 2, 3, 0]])
    np.testing.assert_allclose(turn.apply([0, 0, 1]), normal, atol=1e-6)
    clearance = normal @ (snapped.position.values - [0, 0, plane[2]])
    assert clearance == pytest.approx(BOAT["calm_water"]["rest_z"], abs=1e-6)


def test_a_spell_is_an_ordinary_run_on_the_water_of_its_time():
    run = bl.simulate(pontoon_boat(start=HIGH, switch=bl.Switch(1)), LOOP).isel(
        time=slice(33, None)
    )
    waves = BOAT["gerstner"]
    turned = np.sqrt(9.81 * 2 * np.pi / np.array(waves["wavelength"])) * 33 / 30
    later = bl.waves.Gerstner(**waves | {"phase": waves["phase"] - turned})
    start = bl.Pose(run.position.values[0], run.quaternion.values[0])
    alone = bl.simulate(pontoon_boat(water=later, start=start, duration=4 - 33 / 30), LOOP)
    np.testing.assert_allclose(poses(run), poses(alone), atol=1e-9)


@pytest.mark.parametrize(("solver", "wait"), [(late_loop("force", 1), 1), (bl.Reference(), 0)])
def test_a_schedule_freezes_and_wakes_a_body(solver, wait):
    run = bl.simulate(pontoon_boat(switch=bl.Switch([0.5, 1.5, 3])), solver)
    np.testing.assert_array_equal(moving(run), np.r_[29 + wait : 90, 179 + wait : 240])
    assert not run.velocity[90:180].any()
    assert np.ptp(run.energy_error.values[90 : 181 + wait]) < 1e-9  # the snap is booked as work
    assert abs(run.thrust_work[-1]) > 1
    if isinstance(solver, bl.Reference):
        assert np.abs(run.energy_error).max() < 1e-4


def test_a_sweep_follows_the_schedule_in_the_loop_and_its_reference():
    scene = pontoon_boat(switch=bl.Switch([0, 1.51]))
    study = bl.sweep(scene, bl.FrameLoop(), {"fps": [100, 1000]})
    assert study.heave_error[1] < study.heave_error[0] / 5 < 1e-3
    assert study.heave_error[0].item() == pytest.approx(
        bl.compare(scene, [bl.FrameLoop(fps=100)]).heave_error[1].item(), abs=1e-7
    )


def test_bodies_are_on_only_while_another_is_near():
    calm = {"water": bl.waves.Calm(), "drag": (), "duration": 8}
    player = pontoon_boat(start=None, velocity=(10, 0, 0), **calm)
    buoys = [
        pontoon_boat(start=bl.Pose((x, 6, 1)), switch=bl.Switch(near=1, distance=10.01), **calm)
        for x in (20, 50)
    ]
    run = bl.simulate([buoys[0], player, buoys[1]], bl.FrameLoop(fps=10))
    is_on = np.isfinite(run.submerged_volume.values)
    np.testing.assert_array_equal(np.flatnonzero(is_on[0]), np.r_[12:29])  # 8 m before and after
    np.testing.assert_array_equal(np.flatnonzero(is_on[2]), np.r_[42:59])
    assert is_on[1].all()
    np.testing.assert_allclose(run.position[[0, 2], -1, 2], BOAT["calm_water"]["rest_z"], atol=1e-5)


@pytest.mark.parametrize(
    ("nears", "message"), [([1, 0], "each other"), ([0], "themselves"), ([5], "there is none")]
)
def test_a_switch_that_leads_nowhere_is_refused(nears, message):
    scenes = [pontoon_boat(switch=bl.Switch(near=near, distance=5)) for near in nears]
    with pytest.raises(ValueError, match=message):
        bl.simulate(scenes, LOOP)
