"""Each Gerstner convention against its source's formula, written out in NumPy."""

import pickle

import buoylab as bl
import numpy as np
import pytest
from buoylab import spectra
from buoylab.waves import Gerstner

LABELS = np.random.default_rng(0).uniform(-40, 40, (200, 2))
TIME = 3.7
WAVELENGTH = np.array([31, 12, 5.5])
K = 2 * np.pi / WAVELENGTH
HEADING = np.array([[2, 0], [1, 1], [-0.3, 0.8]])
UNIT = HEADING / np.linalg.norm(HEADING, axis=1, keepdims=True)
SEA = spectra.Jonswap(2, 8, direction=3, spreading=spectra.Cos2s(8))
WATERS = [
    Gerstner.from_gpu_gems(0.1, WAVELENGTH, 2, HEADING, 0.5),
    Gerstner.from_steepness(0.1, WAVELENGTH, (1, 2), depth=4, level=1),
    Gerstner.random(9, (2, 30), (0.01, 0.2), steepness=0.4, seed=3),
    Gerstner.from_spectrum(SEA, 12, seed=2**70, gravity=3.7),
]


def assert_surface(water, offset, height):
    found = water.displacement(*LABELS.T, TIME, iterations=0)
    np.testing.assert_allclose(found, np.c_[offset, height], atol=1e-11)
    np.testing.assert_allclose(water.height(*(LABELS + offset).T, TIME), height, atol=1e-9)


def test_gpu_gems():
    amplitude, speed, shift = np.array([0.5, 0.2, 0.03]), np.array([3, -2, 1.5]), [0, 1, 2]
    water = Gerstner.from_gpu_gems(amplitude, WAVELENGTH, speed, HEADING, 0.8, phase_offset=shift)
    psi = K * (LABELS @ UNIT.T) + K * speed * TIME + shift
    q = 0.8 / (K * amplitude * 3)
    assert_surface(water, q * amplitude * np.cos(psi) @ UNIT, np.sin(psi) @ amplitude)


def test_steepness_over_k():
    steepness = np.array([0.3, 0.25, 0.2])
    f = K * (LABELS @ UNIT.T - np.sqrt(9.8 / K) * TIME)
    water = Gerstner.from_steepness(steepness, WAVELENGTH, HEADING, gravity=9.8)
    assert_surface(water, steepness / K * np.cos(f) @ UNIT, np.sin(f) @ (steepness / K))


def test_steepness_over_k_with_a_cosine_height_of_its_own_in_shallow_water():
    amplitude = np.array([0.5, 0.2, 0.03])
    f = K * (LABELS @ UNIT.T) - np.sqrt(9.81 * K * np.tanh(3 * K)) * TIME
    water = Gerstner.from_steepness(
        0.2, WAVELENGTH, HEADING, amplitude=amplitude, phase_offset=np.pi / 2, depth=3
    )
    assert_surface(water, -0.2 / K * np.sin(f) @ UNIT, np.cos(f) @ amplitude)


def test_random_waves_cover_their_ranges():
    water = Gerstner.random(50, (2, 40), (0.01, 0.2), wind_direction=1, spread=0.5, steepness=0.7)
    for values, low, high in [
        (np.log(water.wavelength), *np.log([2, 40])),
        (water.direction, 0.5, 1.5),
    ]:
        counts, _ = np.histogram(values, 5, (low, high))
        assert counts.sum() == 50
        assert counts.min() >= 8
    np.testing.assert_allclose(water.amplitude / water.wavelength, 0.005)
    assert (water.chop * water.amplitude * 2 * np.pi / water.wavelength).sum() == pytest.approx(0.7)


def test_a_seed_gives_the_same_waves_forever():
    # From the first outputs of PCG64 with seed 0, as fractions of 1.
    offset, jitter, turns = 0.6369616873214543, 0.2697867137638703, 0.04097352393619469
    water = Gerstner.random(1, (1, 100), (0.1, 0.1), spread=1)
    assert water.wavelength[0] == pytest.approx(100 ** (0.75 - jitter / 2), rel=1e-14)
    assert water.direction[0] == pytest.approx(2 * offset - 1, rel=1e-14)
    assert water.phase[0] == pytest.approx(2 * np.pi * turns, rel=1e-14)


@pytest.mark.parametrize("count", [1, 8, 64])
def test_sampled_waves_keep_hs_and_do_not_repeat(count):
    water = Gerstner.from_spectrum(SEA, count, seed=count, chop=0)
    times = np.arange(0, 40_000, 0.83)
    assert 4 * water.height(0, 0, times).std() == pytest.approx(2, rel=0.01)
    if count == 64:  # evenly spaced frequencies would bring the correlation back to 1
        correlation = np.cos(np.arange(60, 3600, 0.2)[:, None] * water.frequency).mean(axis=1)
        assert abs(correlation).max() < 0.5


@pytest.mark.parametrize("depth", [None, 5])
def test_sampled_waves_follow_the_spectrum(depth):
    sea = spectra.PiersonMoskowitz(1, 8, direction=3, spreading=spectra.Mitsuyasu(), depth=depth)
    water = Gerstner.from_spectrum(sea, 500)
    ratio = water.frequency * 8 / (2 * np.pi)
    below = np.exp(-1.25 / ratio**4)  # Pierson–Moskowitz's share of the variance below ω
    np.testing.assert_allclose(below, (np.arange(500) + 0.5) / 500, atol=0.251 / 500)
    k = 2 * np.pi / water.wavelength
    np.testing.assert_allclose(water.frequency**2, 9.81 * k * np.tanh(k * (depth or np.inf)))
    s = 10 * np.minimum(ratio**5, ratio**-2.5)
    for part in np.split(np.arange(500), 4):
        expected = np.exp(3j) * (s / (s + 1))[part].mean()
        assert np.exp(1j * water.direction[part]).mean() == pytest.approx(expected, abs=0.02)


def test_depth_defaults_to_the_spectrums():
    def wavelengths(sea, **options):
        return Gerstner.from_spectrum(sea, 8, **options).wavelength

    sea = spectra.TMA(1, 8, 3)
    assert Gerstner.from_spectrum(sea).depth == 3
    assert (wavelengths(sea, depth=np.inf) > wavelengths(sea)).all()
    phillips = spectra.Phillips(8)  # which is defined over wavenumbers
    np.testing.assert_allclose(wavelengths(phillips, depth=2), wavelengths(phillips))


def test_turning_a_spectrum_turns_its_waves():
    first, second = (Gerstner.from_spectrum(spectra.Phillips(8, direction=b), 9) for b in (0, 3))
    np.testing.assert_allclose(second.direction, first.direction + 3)


def test_sampled_waves_avoid_the_empty_cells_of_a_table():
    energy = [[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 3, 0]]
    sea = spectra.Measured2D(
        [0.1, 0.2, 0.3], [0, 90, 180, 270], np.divide(energy, 9000), units="Hz", angle_units="deg"
    )
    water = Gerstner.from_spectrum(sea, 40)
    hertz, degrees = water.frequency / (2 * np.pi), np.degrees(water.direction) % 360
    np.testing.assert_allclose(hertz, np.repeat([0.1, 0.3], [10, 30]), atol=0.05)
    np.testing.assert_allclose(degrees, np.repeat([90, 180], [10, 30]), atol=45)
    calm = spectra.Measured([0.1, 0.2], [0, 0], units="Hz")
    assert Gerstner.from_spectrum(calm).height(1, 2, 3) == 0


def test_folding_draws_a_warning_only_where_it_can_be_seen():
    many = Gerstner.from_spectrum(SEA, 1000)
    assert (many.amplitude * 2 * np.pi / many.wavelength).sum() > 2
    with pytest.warns(bl.BuoylabWarning, match="fold over"):
        Gerstner.from_spectrum(spectra.Jonswap(3, 4), chop=2)
    with pytest.warns(bl.BuoylabWarning, match="fold over"):
        Gerstner.from_steepness(0.4, WAVELENGTH, (1, 0))


@pytest.mark.parametrize("water", WATERS, ids=lambda water: type(water).__name__)
def test_a_recipe_is_a_value_whose_repr_is_its_call(water):
    assert isinstance(water, Gerstner)
    assert eval(repr(water), vars(spectra) | {"Gerstner": Gerstner}) == water == water._replace()
    copy = pickle.loads(pickle.dumps(water))
    assert (hash(copy), copy.height(1, 2, 3)) == (hash(water), water.height(1, 2, 3))


@pytest.mark.parametrize(
    ("index", "path", "values"),
    [
        (0, "water.steepness", [0.5, 0.9]),
        (1, "water.heading.0", [1, -1]),
        (2, "water.wavelength_range.1", [30, 20]),
        (3, "water.seed", [2**70, 1]),
        (3, "water.spectrum.hs", [2, 0.5]),
    ],
)
def test_a_sweep_varies_a_recipes_arguments(index, path, values):
    body = bl.Body(bl.Sphere(1), density=500)
    buoyancy = bl.forces.Pontoons([[0, 0, 0]], 1)
    start = bl.Pose((1, 2, 0))  # At the origin, a mirrored sea moves a sphere alike.
    scene = bl.Scenario(body, WATERS[index], buoyancy=buoyancy, start=start, duration=1)
    over = {path: dict(zip(["same", "other"], values, strict=True))}
    errors = bl.sweep(scene, bl.FrameLoop(), over).heave_error.values
    assert errors[0] == bl.sweep(scene, bl.FrameLoop(), {"fps": [60]}).heave_error.item()
    assert errors[1] != errors[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gerstner.from_gpu_gems(0, 10, 1, (1, 0), 0.5), "amplitude 0 must have"),
        (lambda: Gerstner.from_gpu_gems(1, 0, 1, (1, 0), 0.5), "wavelength must be above 0"),
        (lambda: Gerstner.from_gpu_gems(1, 10, 1, (0, 0), 0.5), "no direction"),
        (lambda: Gerstner.from_gpu_gems(1, 10, 1, 0.5, 0.5), "must be a vector"),
        (lambda: Gerstner.from_steepness(0.1, [5, 9], [0, 0.6]), "one vector or two angles"),
        (lambda: Gerstner.from_steepness(0.1, [5, 9], HEADING), "heading has 3"),
        (lambda: Gerstner.from_steepness(-0.1, 5, (1, 0)), "steepness must be 0 or more"),
        (lambda: Gerstner.random(0, (1, 2), (1, 2)), "count must be"),
        (lambda: Gerstner.random(4, (2, 1), (1, 2)), "wavelength_range must be"),
        (lambda: Gerstner.random(4, (1, 2), (1, 2), spread=45), "in radians"),
        (lambda: Gerstner.from_spectrum("jonswap"), "spectrum must be one spectrum"),
        (lambda: Gerstner.from_spectrum(SEA, seed=-1), "seed must be"),
        (lambda: Gerstner.from_spectrum(SEA, 10**6), "count must be"),
        (lambda: Gerstner.from_spectrum(SEA, depth=0), "depth must be"),
    ],
)
def test_bad_values_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
