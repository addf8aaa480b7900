from contextlib import contextmanager

import buoylab as bl
import numpy as np
import pytest
import xarray as xr
from buoylab._results.measures import METRICS
from buoylab._studies.sweep import evaluate, grid
from cases import SEA, late_loop, lopsided_hull, pontoon_boat, raft

LOOP = late_loop("force", fps=30, precision="float64")


def assert_matches_compare(point, scene, loop, **options):
    alone = bl.compare(scene, {"it": loop}, **options).sel(solver="it")
    for name in (*METRICS, "status"):
        expected = alone["final_energy_error" if name == "energy_error" else name].item()
        # A sweep's reference keeps no ledger, so it takes other steps within its tolerance.
        slack = 1e-9 if name.endswith("error") and name != "energy_error" else 1e-12
        close = pytest.approx(expected, 1e-9, slack) if isinstance(expected, float) else expected
        assert point[name].item() == close, name


@pytest.mark.slow
@pytest.mark.parametrize("make_scene", [pontoon_boat, lopsided_hull])
def test_every_point_is_its_own_comparison(make_scene):
    over = {"delay": [2, 0], "drag.rate": [1, 3], "fps": [24, 50], "duration": [1, 1.7]}
    study = bl.sweep(make_scene(), LOOP, over)
    assert study.heave_error.dims == tuple(over)
    for delay, rate, fps, duration in study.heave_error.to_series().index:
        point = study.sel({"delay": delay, "drag.rate": rate, "fps": fps, "duration": duration})
        scene = make_scene(drag=bl.forces.LinearDrag(rate), duration=duration)
        assert_matches_compare(point, scene, LOOP._replace(fps=fps, delay=delay))
        assert point.delay_seconds == delay / fps


def heavier_raft():
    return raft(body=bl.Body(bl.Box(4, 4, 0.5), mass=6000), duration=1)


@pytest.mark.parametrize(
    ("path", "value", "changed"),
    [
        ("body.mass", 6000, heavier_raft()),
        ("body.shape.width", 3, raft(body=bl.Body(bl.Box(4, 3, 0.5), density=512.5), duration=1)),
        ("water.density", 900, raft(water=bl.waves.Calm(density=900), duration=1)),
        ("water", bl.waves.Sine(0.2, 90), raft(water=bl.waves.Sine(0.2, 90), duration=1)),
        ("start.position.2", 0.3, raft(start=bl.Pose((0, 0, 0.3)), duration=1)),
        ("drag.0.rate", 4, raft(drag=bl.forces.LinearDrag(4), duration=1)),
        ("scene", pontoon_boat(), pontoon_boat()),
    ],
)
def test_any_field_of_the_scene_is_an_axis(path, value, changed):
    study = bl.sweep(raft(duration=1), LOOP, {path: {"mine": value}})
    assert_matches_compare(study.sel({path: "mine"}), changed, LOOP)


def test_wave_amplitudes_as_numbers_lists_or_one_wave():
    def with_amplitudes(amplitudes):
        return pontoon_boat(water=SEA._replace(amplitude=amplitudes))

    scene = pontoon_boat()
    numbers = bl.sweep(scene, LOOP, {"water.amplitude": np.array([0, 0.1])})
    assert numbers["water.amplitude"].units == "m"
    assert_matches_compare(numbers.sel({"water.amplitude": 0.1}), with_amplitudes(0.1), LOOP)
    lists = bl.sweep(scene, LOOP, {"water.amplitude": [[0.1, 0, 0], [0.2, 0.1, 0]]})
    assert_matches_compare(lists.isel({"water.amplitude": 1}), with_amplitudes([0.2, 0.1, 0]), LOOP)
    one = bl.sweep(scene, LOOP, {"water.amplitude.1": [0.2]}).squeeze()
    assert_matches_compare(one, with_amplitudes([0.3, 0.2, 0.05]), LOOP)


def test_a_field_is_set_after_its_scene_is_swapped():
    over = {"body.mass": [6000], "scene": {"raft": raft(duration=1)}}
    assert_matches_compare(bl.sweep(pontoon_boat(), LOOP, over).squeeze(), heavier_raft(), LOOP)


def test_more_iterations_come_closer_to_the_reference():
    loop = bl.FrameLoop(fps=2000, precision="float64")
    study = bl.sweep(pontoon_boat(), loop, {"iterations": [0, 1, None]}, metrics=["heave_error"])
    assert list(study.iterations.values) == ["0", "1", "None"]
    assert (np.diff(study.heave_error) < 0).all()
    assert set(study.data_vars) == {"heave_error", "status"}


def test_without_a_readback_the_delay_is_idle():
    study = bl.sweep(
        pontoon_boat(), bl.FrameLoop(), {"readback": ["none", "force"], "delay": [0, 3]}
    )
    errors = study.heave_error.values
    assert errors[0, 0] == errors[0, 1] == errors[1, 0] != errors[1, 1]
    with pytest.warns(bl.BuoylabWarning, match="delay changes nothing"):
        bl.sweep(pontoon_boat(), bl.FrameLoop(), {"delay": [0, 3]})


@pytest.mark.parametrize(
    "reference",
    [
        bl.Reference(tolerance=1e-4),
        bl.forces.Hull(max_edge=0.9),
        lopsided_hull(start=bl.Pose((0, 0, 0.2))),
    ],
)
def test_another_reference(reference):
    scene = pontoon_boat(duration=1)
    point = bl.sweep(scene, LOOP, {"delay": [2]}, reference=reference).squeeze()
    assert_matches_compare(point, scene, LOOP, reference=reference)
    assert point.heave_error != bl.sweep(scene, LOOP, {"delay": [2]}).heave_error


def test_batches_do_not_change_the_result(monkeypatch):
    over = {"body.mass": np.linspace(800, 1500, 7), "fps": [20, 30]}
    whole = bl.sweep(pontoon_boat(duration=1), LOOP, over)
    monkeypatch.setattr(evaluate, "_MAX_SCENES", 3)
    monkeypatch.setattr("buoylab._solve.batches._USUAL_BYTES", 1)
    monkeypatch.setattr("buoylab._solve.batches._MAX_BYTES", 8000)
    xr.testing.assert_identical(bl.sweep(pontoon_boat(duration=1), LOOP, over), whole)


def test_progress_reaches_the_end(monkeypatch):
    counts = []
    make_bar = grid.progress_bar

    @contextmanager
    def kept(*arguments, **options):
        with make_bar(*arguments, **options) as bar:
            yield bar
            counts.append((bar.n, bar.total))  # The bar is filled after this, whatever it counted.

    monkeypatch.setattr(grid, "progress_bar", kept)
    over = {"body.mass": [1200, 9000], "water.amplitude": [0, 0.1], "delay": range(3)}
    bl.sweep(pontoon_boat(duration=1), LOOP, over)
    assert counts == [(pytest.approx(12), 12)]


@pytest.mark.slow
def test_bodies_that_sink_or_blow_up_leave_their_neighbors_alone(backend):
    loop = late_loop("force", fps=30, backend=backend)
    over = {"body.mass": [1200, 9000, 1e-3, 1300]}
    metrics = [name for name in METRICS if not name.endswith(("heave_error", "tilt_error"))]
    study = bl.sweep(lopsided_hull(), loop, over, metrics=metrics)
    assert list(study.verdict.values[1:3]) == ["no_equilibrium", "unstable"]
    assert list(study.status.values) == ["ok", "sank", "diverged", "ok"]
    assert np.isnan(study.growth_rate[1])
    assert study.energy_error[2] == np.inf
    healthy = bl.sweep(lopsided_hull(), loop, {"body.mass": [1200, 1300]}, metrics=metrics)
    xr.testing.assert_equal(study.isel({"body.mass": [0, 3]}), healthy)
