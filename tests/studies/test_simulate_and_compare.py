import buoylab as bl
import numpy as np
import pytest
import xarray as xr
from cases import SEA, late_loop, lopsided_hull, pontoon_boat, raft


def test_a_trajectory_has_units_and_says_where_it_came_from():
    run = bl.simulate(raft(duration=0.29), bl.FrameLoop(fps=100))
    assert run.position.dims == ("time", "axis")
    assert list(run.component.values) == ["w", "x", "y", "z"]
    assert run.time[-1] == 0.29
    assert all("units" in run[name].attrs for name in set(run.data_vars) - {"status"} | {"time"})
    assert "fps=100" in run.solver
    assert "Box(length=4.0" in run.scene
    assert run.device == "cpu"


@pytest.mark.parametrize("solver", [bl.Reference(), late_loop("height")])
def test_a_list_of_unlike_bodies_keeps_its_order(solver):
    scenes = [
        pontoon_boat(duration=1),
        lopsided_hull(duration=1),
        pontoon_boat(duration=1, drag=()),
    ]
    together = bl.simulate(scenes, solver)
    for index, scene in enumerate(scenes):
        xr.testing.assert_equal(together.isel(body=index, drop=True), bl.simulate(scene, solver))


def test_reference_samples_do_not_change_its_steps():
    dense = bl.simulate(pontoon_boat(), bl.Reference())
    sparse = bl.simulate(pontoon_boat(), bl.Reference(), times=[0, 1.5, 4])
    dense, volume = dense.sel(time=sparse.time), "submerged_volume"
    xr.testing.assert_equal(sparse.drop_vars(volume), dense.drop_vars(volume))
    # A sample's search for the water starts from that of the sample before.
    np.testing.assert_allclose(sparse[volume], dense[volume], rtol=1e-13)


def test_reference_ledger_counts_from_the_start_whatever_the_times():
    late = bl.simulate(pontoon_boat(), bl.Reference(), times=[1.5, 4])
    assert np.abs(late.energy_error).max() < 1e-3
    assert late.drag_loss[0] > 100


def test_compare_defaults():
    result = bl.compare(pontoon_boat(), fps=30, delay=2)
    assert list(result.solver.values) == ["reference", "none", "height", "force"]
    alone = bl.simulate(pontoon_boat(), late_loop("force", fps=30))
    np.testing.assert_array_equal(result.position.sel(solver="force"), alone.position)
    table = bl.metrics.table(result)
    assert table.energy_error["force"] == alone.energy_error[-1]
    assert table.heave_error["reference"] == 0


def test_compare_across_clocks():
    loops = [
        bl.FrameLoop(fps=25),
        bl.FrameLoop(fps=60),
        late_loop("force", 1),
        late_loop("force", 3),
    ]
    result = bl.compare(pontoon_boat(duration=1.03), loops)
    assert list(result.solver.values)[1:] == [
        "none, fps=25",
        "none, fps=60",
        "force, fps=60, delay=1",
        "force, fps=60, delay=3",
    ]
    for loop, label in zip(loops, result.solver.values[1:], strict=True):
        alone = bl.metrics.table(bl.compare(pontoon_boat(duration=1.03), [loop]))
        assert bl.metrics.table(result).loc[label].tolist() == alone.iloc[1].tolist()


def test_a_run_that_blows_up_is_a_result():
    result = bl.compare(raft(drag=bl.forces.LinearDrag(400), start=bl.Pose((0, 0, -2000))), fps=30)
    assert list(result.status.values) == ["ok", "diverged", "diverged", "diverged"]
    run = result.sel(solver="force")
    assert np.isfinite(run.position[:3]).all()
    assert np.isnan(run.position[-1]).all()
    assert run.heave_error == run.final_energy_error == run.settling_time == np.inf
    assert run.verdict == "unstable"


def test_a_run_that_blows_up_spares_a_water_function():
    def picky(x, y, t):
        assert np.abs([x, y]).max() < 1e10
        return 0 * x

    wild = raft(water=bl.waves.Function(picky), velocity=(1, 0, 0), duration=5)
    scenes = [wild._replace(drag=bl.forces.LinearDrag(1e6)), wild]
    assert list(bl.simulate(scenes, bl.FrameLoop()).status.values) == ["diverged", "ok"]


def test_a_sinking_body_starts_at_the_surface_and_goes_down():
    stone = bl.Body(bl.Box(1, 1, 1), density=2050)
    scene = bl.Scenario(stone, bl.waves.Calm(level=3), drag=bl.forces.LinearDrag(2))
    result = bl.compare(scene)
    assert set(result.status.values) == {"sank"}
    assert set(result.verdict.values) == {"no_equilibrium"}
    np.testing.assert_allclose(result.position[:, 0, 2], 3)
    np.testing.assert_allclose(result.velocity[:, -1, 2], -9.81 / 2, rtol=1e-3)  # terminal speed


def test_the_reference_says_when_it_gives_up():
    with pytest.warns(bl.BuoylabWarning, match="gave up"):
        run = bl.simulate(raft(drag=bl.forces.LinearDrag(1e9), velocity=(1, 0, 0)), bl.Reference())
    assert run.status == "unsolved"
    assert np.isnan(run.position[-1]).all()


def test_long_edges_are_split_unless_the_very_mesh_is_kept():
    case = {
        "water": SEA,
        "start": bl.Pose.from_euler((1, -2, 0.1), 0.3, -0.2, 0.7),
        "duration": 0.1,
    }
    box = bl.Body(bl.Box(6, 2.5, 1.5), density=500)
    true_volume = 13.9989223  # tests/expected/volumes_and_heights.json

    def volume_error(hull):
        run = bl.simulate(bl.Scenario(box, buoyancy=hull, **case), bl.Reference(), times=[0])
        return abs(float(run.submerged_volume[0]) / true_volume - 1)

    assert volume_error(bl.forces.Hull(refine=False)) > 0.03
    assert volume_error(bl.forces.Hull()) < 0.003
    assert volume_error(bl.forces.Hull(max_edge=1.1)) < 0.003
    assert volume_error(bl.forces.Hull(max_edge=0.05)) < 1e-5
