import pickle
import re
import warnings

import buoylab as bl
import numpy as np
import pytest
import xarray as xr
from buoylab import _core
from buoylab._base.devices import Lanes
from buoylab.waves import FFTOcean, _layered
from cases import late_loop, lopsided_hull, pontoon_boat, poses

SPECTRUM = bl.spectra.Jonswap(0.8, 5.5, direction=0.4)
OCEAN = FFTOcean(SPECTRUM, size=150, resolution=64, seed=3)
CASCADES = FFTOcean(SPECTRUM, size=[100, 23], resolution=[64, 16], seed=1)
QUERIES = ("height", "normal", "velocity", "displacement")
X, Y = np.random.default_rng(0).uniform(-100, 100, (2, 300))


def as_gerstner(ocean, **settings):
    """Every mode as a wave of its own, summed with no transform."""
    columns = []
    for modes in ocean._cascades:
        cycles = np.fft.fftfreq(len(modes.amplitudes), modes.size / len(modes.amplitudes))
        x, y = np.meshgrid(cycles, cycles)
        kept = modes.amplitudes != 0
        waves = modes.amplitudes[kept]
        columns.append(
            [abs(waves), 1 / np.hypot(x, y)[kept], np.arctan2(y, x)[kept], np.angle(waves)]
        )
    amplitude, wavelength, direction, phase = np.hstack(columns)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*fold")  # were all the crests to meet
        return bl.waves.Gerstner(amplitude, wavelength, direction, phase=phase, **settings)


def one_mode(resolution, **settings):
    amplitudes = np.zeros((resolution, resolution), complex)
    amplitudes[-2, 3] = 0.4 * np.exp(0.7j)
    wave = bl.waves.Gerstner(0.4, 60 / np.hypot(2, 3), np.arctan2(-2, 3), phase=0.7, **settings)
    return FFTOcean.from_modes(amplitudes, size=60, **settings), wave


@pytest.mark.parametrize("settings", [{}, {"chop": 0.3, "depth": 2, "level": 5, "gravity": 3.7}])
def test_one_mode_is_the_gerstner_wave(settings, backend):
    ocean, wave = one_mode(32, **settings)
    x, y = np.meshgrid(np.arange(-8, 40) * 60 / 32, np.arange(-8, 40) * 60 / 32)
    for name in ("displacement", "velocity"):
        at_texels = getattr(ocean, name)(x, y, 7.3, iterations=0, backend=backend)
        np.testing.assert_allclose(
            at_texels, getattr(wave, name)(x, y, 7.3, iterations=0), atol=1e-13
        )
    for name in QUERIES:
        anywhere = getattr(ocean.without_grid(), name)(X, Y, 7.3)
        np.testing.assert_allclose(anywhere, getattr(wave, name)(X, Y, 7.3), rtol=0, atol=1e-8)


@pytest.mark.parametrize("resolution", [16, 32, 64, 128, 256, 512])
def test_the_transform_against_numpy(resolution, backend):
    amplitudes = np.random.default_rng(1).normal(size=(resolution, resolution, 2)) @ [1, 1j] * 1e-4
    amplitudes[0, 0] = amplitudes[resolution // 2] = amplitudes[:, resolution // 2] = 0
    kx, ky = np.meshgrid(*[2 * np.pi * np.fft.fftfreq(resolution)] * 2)
    k = np.hypot(kx, ky)
    turned = amplitudes * np.exp(-1j * np.sqrt(9.81 * k) * 3.21)
    fields = [
        1j * kx / np.maximum(k, 1e-9) * turned,
        1j * ky / np.maximum(k, 1e-9) * turned,
        turned,
    ]
    expected = np.stack(np.fft.ifft2(fields, norm="forward").real, axis=-1)
    ocean, places = FFTOcean.from_modes(amplitudes, size=resolution), np.arange(resolution)
    for precision, allowed in [("float64", 1e-13), ("float32", 2e-6)]:
        found = ocean.displacement(
            places, places[:, None], 3.21, iterations=0, backend=backend, precision=precision
        )
        np.testing.assert_allclose(found, expected, rtol=0, atol=allowed * np.abs(expected).max())


def test_the_grid_converges_on_the_modes_at_second_order():
    errors = []
    for resolution in (64, 128, 256):
        ocean, wave = one_mode(resolution)
        errors.append(np.sqrt(np.mean((ocean.height(X, Y, 2) - wave.height(X, Y, 2)) ** 2)))
    np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 2, atol=0.15)


@pytest.mark.parametrize("ocean", [OCEAN, CASCADES])
def test_the_reference_has_no_grid_error(ocean):
    direct = as_gerstner(ocean)
    for t in (0, 13.7):
        found = ocean.without_grid().height(X, Y, t)
        np.testing.assert_allclose(found, direct.height(X, Y, t), rtol=0, atol=1e-9)
    start = bl.Pose((5, -7, 0.3))
    runs = [
        bl.simulate(
            pontoon_boat(water=water, start=start, duration=0.7), bl.Reference(tolerance=1e-9)
        )
        for water in (ocean, direct)
    ]
    np.testing.assert_allclose(*map(poses, runs), rtol=0, atol=1e-8)
    assert np.abs(runs[0].energy_error).max() < 1e-6 * runs[0].drag_loss[-1]


def test_the_waves_run_in_the_spectrums_depth():
    shallow = OCEAN._replace(spectrum=SPECTRUM._replace(depth=12), chop=0)
    x, y = np.random.default_rng(0).integers(64, size=(2, 20)) * 150 / 64
    expected = as_gerstner(shallow, depth=12, chop=0).height(x, y, 9)
    np.testing.assert_allclose(shallow.height(x, y, 9), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("size", "resolution"),
    [(150, 64), (150, 128), (300, 256), ([400, 60, 9], [128, 32, 32])],
    ids=str,
)
def test_the_wave_height_is_the_spectrums(size, resolution):
    x, y = np.random.default_rng(0).uniform(0, 1200, (2, 20_000))
    oceans = [
        FFTOcean(SPECTRUM, size=size, resolution=resolution, seed=seed, chop=0.5)
        for seed in range(12)
    ]
    heights = np.array([ocean.height(x, y, 1.0) for ocean in oceans])
    assert 4 * heights.std() == pytest.approx(SPECTRUM.hs, rel=0.03)
    assert np.mean([ocean.hs for ocean in oceans]) == pytest.approx(SPECTRUM.hs, rel=0.03)


def test_a_grid_too_coarse_to_filter_says_how_much_height_is_left():
    x, y = np.random.default_rng(0).uniform(0, 400, (2, 20_000))
    with pytest.warns(bl.BuoylabWarning, match="filtering between texels") as said:
        oceans = [OCEAN._replace(size=[400, 60], seed=seed) for seed in range(12)]
    stated = float(re.search(r"([\d.]+)%", str(said[0].message))[1]) / 100
    heights = np.array([ocean.height(x, y, 1.0) for ocean in oceans])
    assert 4 * heights.std() / SPECTRUM.hs == pytest.approx(stated, abs=0.01)


def test_the_waves_travel_the_spectrums_way():
    ahead, behind = (
        np.corrcoef(
            OCEAN.height(X, Y, 0), OCEAN.height(X + run * np.cos(0.4), Y + run * np.sin(0.4), 1)
        )[0, 1]
        for run in (7, -7)
    )
    assert ahead > 0.6 > 0 > behind


def test_a_finer_grid_only_adds_modes():
    coarse = OCEAN._cascades[0].amplitudes
    fine = OCEAN._replace(resolution=128)._cascades[0].amplitudes
    shared = np.ix_(*[np.arange(-31, 32)] * 2)
    np.testing.assert_allclose(fine[shared], coarse[shared], rtol=1e-12)
    phases = np.angle(fine[fine != 0])
    assert len(np.unique(phases)) == len(phases)
    assert OCEAN._replace(seed=4).height(0, 0, 0) != OCEAN.height(0, 0, 0)


def test_cascades_draw_their_own_random_numbers():
    """Shared ones would make the small tile a copy of the large one's pattern."""
    shared = np.ix_(*[np.arange(-7, 8)] * 2)
    large, small = (modes.amplitudes[shared] for modes in CASCADES._cascades)
    apart = np.angle(large * small.conj())[large * small != 0]
    assert len(apart) > 50
    assert abs(np.exp(1j * apart).mean()) < 3 / np.sqrt(len(apart))


@pytest.mark.parametrize("period", [19, 20])
def test_a_loop_takes_the_nearest_whole_number_of_swings(period):
    """Left alone, this wave would make 5.8 and 6.1."""
    ocean, _ = one_mode(32)
    times = np.array([1.0, 2.5])
    found = ocean._replace(loop_period=period).height(0, 0, times, iterations=0)
    np.testing.assert_allclose(found, 0.4 * np.cos(0.7 - 6 * 2 * np.pi * times / period))


def test_it_tiles_and_with_a_period_it_loops():
    looping = OCEAN._replace(loop_period=20)
    np.testing.assert_allclose(
        looping.height(X + 150, Y - 300, 41), looping.height(X, Y, 1), atol=1e-12
    )
    assert np.abs(OCEAN.height(X, Y, 41) - OCEAN.height(X, Y, 1)).max() > 0.1
    assert np.abs(looping.height(X, Y, 0.5) - OCEAN.height(X, Y, 0.5)).max() < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("ocean", [OCEAN, CASCADES])
@pytest.mark.parametrize("iterations", [4, None])
def test_backends_agree(ocean, iterations, any_device_layout):
    for t in (0, 19.9, 86_400.1):
        exact = ocean.height(X, Y, t, iterations=iterations)
        for precision, allowed in [("float64", 1e-12), ("float32", 1e-5 if t < 20 else 1e-4)]:
            found = [
                ocean.height(X, Y, t, iterations=iterations, precision=precision, backend=backend)
                for backend in (any_device_layout, *map(Lanes, _core.instruction_sets()))
            ]
            np.testing.assert_allclose(found[:2], [exact] * 2, rtol=0, atol=allowed * ocean.hs)
            assert len({each.tobytes() for each in found[1:]}) == 1


def test_normals_and_velocities_are_the_differences_of_the_grid(backend):
    def at(dx=0.0, dy=0.0, dt=0.0):
        moved = CASCADES.displacement(X + dx, Y + dy, 3 + dt, iterations=0, backend=backend)
        return moved + np.array([dx, dy, 0])

    normal = np.cross(at(dx=1e-6) - at(dx=-1e-6), at(dy=1e-6) - at(dy=-1e-6))
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    x, y = at().T[:2] + np.array([X, Y])
    np.testing.assert_allclose(CASCADES.normal(x, y, 3, backend=backend), normal, atol=1e-7)
    velocity = (at(dt=1e-5) - at(dt=-1e-5)) / 2e-5
    np.testing.assert_allclose(CASCADES.velocity(x, y, 3, backend=backend), velocity, atol=1e-8)
    np.testing.assert_allclose(CASCADES.height(x, y, 3, backend=backend), at()[:, 2], atol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("make_scene", [pontoon_boat, lopsided_hull])
def test_a_loop_on_the_ocean_is_a_loop_on_its_heights(make_scene, any_device_layout):
    grid = bl.waves.Function(lambda x, y, t: tuple(OCEAN.displacement(x, y, t, iterations=0).T))
    loop = late_loop("height", fps=30, precision="float64")
    expected = poses(bl.simulate(make_scene(water=grid, duration=1), loop))
    for backend in ("cpu", any_device_layout):
        run = bl.simulate(
            [make_scene(water=OCEAN, duration=1)] * 35, loop._replace(backend=backend)
        )
        np.testing.assert_allclose(poses(run.isel(body=34)), expected, rtol=0, atol=1e-11)


def test_a_sweep_transforms_each_frame_once_for_each_clock(backend, monkeypatch):
    loads = set()
    load = _layered._loaded
    load.cache_clear()
    monkeypatch.setattr(_layered, "_loaded", lambda *key: loads.add(load(*key)) or load(*key))
    monkeypatch.setattr("buoylab._solve.batches._USUAL_BYTES", 1)
    over = {
        "fps": [20, 30],
        "readback": ["height", "force"],
        "delay": range(5),
        "drag.rate": [1, 2, 3, 4],
    }
    scene, loop = pontoon_boat(water=OCEAN, duration=1), bl.FrameLoop(backend=backend)
    study = bl.sweep(scene, loop, over, metrics=["energy_error"], threads=1)
    assert sum(loaded.frames_transformed for loaded in loads) == 21 + 31
    alone = bl.simulate(scene, late_loop("force", 3, fps=30, backend=backend)).energy_error[-1]
    assert study.energy_error[1, 1, 3, 1] == pytest.approx(alone.item(), rel=1e-5)
    xr.testing.assert_equal(bl.sweep(scene, loop, over, metrics=["energy_error"], threads=3), study)


def test_it_works_in_submerged_compare_and_sweep():
    box, pose = bl.Box(6, 2.5, 1.5), bl.Pose.from_euler((3, 4, 0), 0.2)
    exact = bl.submerged(box, CASCADES, pose, time=2)
    assert exact.volume == pytest.approx(
        bl.submerged(box, as_gerstner(CASCADES), pose, time=2).volume, rel=1e-8
    )
    rough = bl.submerged(box, CASCADES, pose, time=2, method=bl.volume.Sobol(4096))
    assert rough.volume == pytest.approx(exact.volume, rel=0.05)
    scene = pontoon_boat(water=OCEAN, start=None, duration=2)
    result = bl.compare(scene, fps=30)
    assert list(result.verdict.values) == ["stable", "stable", "stable", "unstable"]
    study = bl.sweep(scene, bl.FrameLoop(fps=30), {"water.seed": [3, 4]})
    assert study.heave_error[0] == pytest.approx(result.heave_error[1].item(), abs=1e-7)  # float32
    assert 0 < study.heave_error[1] < 0.02


def test_it_is_a_value():
    for ocean in (CASCADES, one_mode(16)[0]):
        assert pickle.loads(pickle.dumps(ocean)) == ocean == ocean._replace()
        assert repr(ocean).startswith("FFTOcean")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"resolution": 100}, "resolution must be one of"),
        ({"resolution": 2**20}, "resolution must be one of"),
        ({"size": [10, 100]}, "from the largest down"),
        ({"size": [1000, 5], "resolution": 32}, "the next must be at least that large"),
        ({"size": -1}, "size must be above 0"),
        ({"loop_period": 0}, "loop_period must be above 0"),
        ({"spectrum": 2.0}, "spectrum must be a spectrum"),
    ],
)
def test_bad_arguments(settings, message):
    with pytest.raises(ValueError, match=message):
        OCEAN._replace(**settings)


def test_a_grid_that_misses_the_spectrum_or_folds_warns():
    with pytest.warns(bl.BuoylabWarning, match=r"only \d+% of the spectrum's height"):
        OCEAN._replace(size=2000, resolution=64)
    with pytest.warns(bl.BuoylabWarning, match="folds over"):
        folded = OCEAN._replace(chop=9)
    moved = folded.displacement(X, Y, 1)
    again = folded.displacement(X - moved[:, 0], Y - moved[:, 1], 1, iterations=0)
    np.testing.assert_allclose(again, moved, atol=1e-9)


def test_a_loop_shorter_than_the_waves_warns():
    ocean, wave = one_mode(16)
    with pytest.warns(bl.BuoylabWarning, match="speeds by 100% RMS"):
        ocean._replace(loop_period=np.pi / wave.frequency[0])


def test_without_the_grid_times_may_come_in_any_order():
    ocean, wave = one_mode(16)
    for t in (30, 2, 17, 2.1, -40, 30):
        np.testing.assert_allclose(
            ocean.without_grid().height(X, Y, t), wave.height(X, Y, t), atol=1e-9
        )
