import buoylab as bl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from buoylab.forces import Damping, LinearDrag, Pressure, Radiation
from scipy.integrate import solve_ivp

BARGE = bl.Body(bl.Box(4, 2, 1), density=410)
BARE = bl.Scenario(BARGE, bl.waves.Calm())
SPRING = 1025 * 9.81 * 8
LOOP = bl.FrameLoop(integrator="rk4")


def in_heave(linear, quadratic):
    return Damping(linear=linear * np.eye(6)[2], quadratic=quadratic * np.eye(6)[2])


def record(linear, quadratic, seconds=30, rate=50):
    """The barge's heave from 0.2 m, by SciPy."""

    def rates(_, state):
        z, speed = state
        return speed, -(SPRING * z + (linear + quadratic * abs(speed)) * speed) / BARGE.mass

    times = np.arange(0, seconds, 1 / rate)
    return times, solve_ivp(
        rates, times[[0, -1]], [0.2, 0], t_eval=times, rtol=1e-10, atol=1e-12
    ).y[0]


@pytest.mark.parametrize(("linear", "quadratic"), [(300, 1500), (1500, 0), (0, 2000), (3000, 3000)])
def test_both_terms_are_found_in_a_record_and_reproduce_it(linear, quadratic):
    times, heights = record(linear, quadratic)
    found = bl.decay(BARE, LOOP, reference=(times, heights))
    measured = found.sel(solver="reference")
    assert measured.linear_damping == pytest.approx(linear, abs=25)
    assert measured.quadratic_damping == pytest.approx(quadratic, abs=20, rel=0.06)
    fitted = Damping.from_decay(found)
    again = bl.decay(BARE._replace(drag=fitted, duration=30), LOOP, offset=0.2).displacement
    np.testing.assert_allclose(np.interp(times, again.time, again), heights, atol=1.5e-3)


def test_a_scenes_own_terms_are_measured():
    found = bl.decay(BARE._replace(drag=in_heave(400, 2000)), offset=0.2)
    assert [found.linear_damping, found.quadratic_damping] == pytest.approx([400, 2000], rel=0.01)
    assert Damping.from_decay(found).linear[2] == found.linear_damping
    np.testing.assert_allclose(
        found.swing_ratio, found.linear_ratio + found.quadratic_ratio * found.amplitude, rtol=0.03
    )


def test_the_fit_is_what_is_left_beside_the_scenes_other_drag():
    scene = BARE._replace(drag=in_heave(9000, 10), forces=Radiation(0, [0, 0, 200]))
    fitted = Damping.from_decay(bl.decay(scene, LOOP, reference=record(500, 1500)))
    assert [fitted.linear[2], fitted.quadratic[2]] == pytest.approx([300, 1500], rel=0.02)


def test_too_much_other_drag_draws_a_warning():
    found = bl.decay(BARE._replace(drag=LinearDrag(1)), LOOP, reference=record(500, 0))
    with pytest.warns(bl.BuoylabWarning, match="lower its other drag"):
        assert Damping.from_decay(found) == Damping()


def test_a_record_may_be_noisy_off_center_and_begin_before_the_release():
    times, heights = record(300, 1500)
    before = np.concatenate([np.zeros(60), np.linspace(0, 0.2, 100), np.full(150, 0.2)])
    values = (
        np.append(before, heights) + 3 + np.random.default_rng(0).normal(0, 3e-4, len(times) + 310)
    )
    given = xr.DataArray(values, {"time": 100 + np.arange(len(values)) / 50})
    found, clean = bl.decay(given), bl.decay((times, heights))
    for name, share in [("period", 0.005), ("linear_ratio", 0.08), ("quadratic_ratio", 0.05)]:
        assert found[name] == pytest.approx(float(clean[name]), rel=share), name


def lead_in(values, held):
    return np.concatenate([np.zeros(150), np.linspace(0, 0.2, 50), np.full(held, 0.2), values])


@pytest.mark.parametrize("ratio", [0.02, 0.0005, -0.005])
@pytest.mark.parametrize(
    ("spoiled", "release"),
    [
        (lambda x: lead_in(x[:500], 1000), 24),
        (lambda x: lead_in(x, 100), 6),
        (lambda x: np.where(np.arange(len(x)) == 300, 0.9, x), 0),
        (lambda x: np.where(np.arange(len(x)) // 4 == 70, np.nan, x), 0),
        (lambda x: x[10:], 0.8),
    ],
    ids=["held long", "pushed", "glitch", "gap", "within a swing"],
)
def test_the_release_is_found(spoiled, release, ratio):
    times = np.arange(0, 30, 0.02)
    values = spoiled(0.2 * np.exp(-ratio * np.pi * times) * np.cos(np.pi * times))
    found = bl.decay(pd.Series(values, pd.to_timedelta(0.02 * np.arange(len(values)), "s")))
    assert found.release_time == pytest.approx(release, abs=0.05)
    assert [found.period, found.damping_ratio] == pytest.approx([2, ratio], abs=2e-4)
    assert found.linear_ratio == pytest.approx(ratio, abs=4e-4)


def test_each_solver_gets_its_own_fit():
    late = bl.FrameLoop(fps=240, readback="force", delay=4)
    found = bl.decay(BARE, {"prompt": LOOP, "late": late}, reference=record(1500, 0))
    prompt, delayed = (Damping.from_decay(found.sel(solver=each)) for each in ("prompt", "late"))
    assert delayed.linear[2] - prompt.linear[2] == pytest.approx(SPRING * 4 / 240, rel=0.03)
    with pytest.raises(ValueError, match="choose one"):
        Damping.from_decay(found)


def test_an_engines_log_gives_its_damping():
    game = BARE._replace(drag=Damping(linear=300 * np.eye(6)[3], quadratic=600 * np.eye(6)[3]))
    log = bl.simulate(game._replace(start=bl.Pose.from_euler((0, 0, 0.1), 0.2)), bl.FrameLoop())
    fitted = Damping.from_decay(bl.decay(BARE, bl.FrameLoop(), motion="roll", reference=log))
    assert [fitted.linear[3], fitted.quadratic[3]] == pytest.approx([300, 600], rel=0.02)


def test_a_game_takes_the_damping_of_the_physical_reference():
    buoy = bl.Body(bl.Sphere(0.5), density=512.5, center_of_mass=(0, 0, -0.1))
    table = Radiation.hemisphere(0.5)
    game = bl.Scenario(buoy, bl.waves.Calm(), forces=Radiation(table.constant(buoy).added_mass))
    fitted = Damping.from_decay(bl.decay(game, LOOP, reference=Pressure(table)))
    real, tuned = bl.decay(
        game._replace(drag=fitted),
        LOOP,
        reference=game._replace(buoyancy=Pressure(table), forces=()),
    ).damping_ratio
    assert tuned == pytest.approx(float(real), rel=0.06)


def test_a_swing_that_hardly_changes_shows_no_quadratic_term():
    found = bl.decay(record(10, 10))
    assert np.isnan(found.quadratic_ratio)
    assert found.linear_ratio == pytest.approx(float(found.damping_ratio), rel=0.02)


def test_results_of_several_motions_are_joined():
    scene = BARE._replace(drag=Damping(linear=[1, 2, 900, 400, 5, 6]), duration=5)
    results = [bl.decay(scene, LOOP, motion=each) for each in ("roll", "heave")]
    np.testing.assert_allclose(
        Damping.from_decay(*results).linear, [0, 0, 900, 400, 0, 0], rtol=0.05
    )
    with pytest.raises(ValueError, match="two of the results are of roll"):
        Damping.from_decay(results[0], results[0])


def test_bad_records_are_named():
    times, heights = record(300, 0, seconds=5)
    with pytest.raises(ValueError, match="Give its scene too"):
        Damping.from_decay(bl.decay((times, heights)))
    with pytest.raises(ValueError, match="If it is in degrees"):
        bl.decay((times, 50 * heights), motion="roll")
    with pytest.raises(ValueError, match="times must ascend"):
        bl.decay((times[::-1], heights))


def test_the_plot_shows_each_swings_ratio_against_its_amplitude():
    found = bl.decay(record(300, 1500))
    figure = bl.plot.decay(found).figure
    points, line = figure.axes[1].lines[:2]
    np.testing.assert_allclose(points.get_xydata().T, [found.amplitude, found.swing_ratio])
    assert line.get_ydata()[0] == found.linear_ratio
    plt.close(figure)
