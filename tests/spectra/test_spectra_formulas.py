"""Spectra against their published formulas and against SciPy's quadrature."""

import pickle

import buoylab as bl
import numpy as np
import pytest
from buoylab import spectra
from buoylab.spectra import (
    TMA,
    Cos2s,
    CosinePower,
    DonelanBanner,
    Jonswap,
    Mitsuyasu,
    Phillips,
    PiersonMoskowitz,
)
from scipy.integrate import quad
from scipy.optimize import brentq

G = 9.81
TURN = (np.arange(3600) + 0.5) * np.pi / 1800
STEP = np.pi / 1800
SEAS = [
    Jonswap(2, 8, direction=0.7),
    Jonswap(0.05, 1.1, gamma=20, direction=-3, spreading=Mitsuyasu(25)),
    PiersonMoskowitz(9, 15, direction=2, spreading=Cos2s(4)),
    TMA(1.5, 9, 4, direction=1, spreading=DonelanBanner()),
    Phillips(10, direction=-1, upwind=0.07),
    Phillips(14, hs=3, cutoff=2, upwind=0, depth=6, direction=2.5),
]


def variance_of(density, peak):
    spans = [(0, peak), (peak, 2 * peak), (2 * peak, np.inf)]
    return sum(quad(density, *span, epsabs=0, epsrel=1e-10)[0] for span in spans)


def jonswap_formula(omega, alpha, peak, gamma=3.3):
    sigma = np.where(omega <= peak, 0.07, 0.09)
    r = np.exp(-((omega - peak) ** 2) / (2 * sigma**2 * peak**2))
    return alpha * G**2 / omega**5 * np.exp(-1.25 * (peak / omega) ** 4) * gamma**r


@pytest.mark.parametrize("sea", [*SEAS, TMA(0.01, 60, 0.05, gamma=100)], ids=repr)
def test_hs_is_the_integral_of_the_density(sea):
    in_hertz = variance_of(lambda f: sea.density(f, units="Hz"), 1 / sea.tp)
    in_radians = variance_of(lambda w: sea.density(w, units="rad/s"), 2 * np.pi / sea.tp)
    assert 4 * np.sqrt([in_hertz, in_radians]) == pytest.approx(sea.hs, rel=1e-8)


@pytest.mark.parametrize("sea", SEAS, ids=repr)
def test_tp_is_the_peak(sea):
    periods = sea.tp * np.linspace(0.9, 1.1, 20001)
    peak = periods[sea.density(1 / periods, units="Hz").argmax()]
    assert peak == pytest.approx(sea.tp, rel=0.012 if isinstance(sea, TMA) else 2e-5)


@pytest.mark.parametrize("sea", SEAS, ids=repr)
@pytest.mark.parametrize(("gravity", "depth"), [(G, None), (G, 3.0), (1.62, 40.0)])
def test_the_wavenumber_plane_holds_the_variance_and_its_direction(sea, gravity, depth):
    logs, step = np.linspace(np.log(1e-3), np.log(1e5), 2500, retstep=True)
    k, angle = np.exp(logs)[:, None], sea.direction + np.radians(np.arange(0.5, 360, 3))
    density = sea._wavenumber_density(
        k * np.cos(angle), k * np.sin(angle), gravity=gravity, depth=depth
    )
    by_angle = (density * k**2).sum(axis=0) * step * np.radians(3)
    assert 4 * np.sqrt(by_angle.sum()) == pytest.approx(sea.hs, rel=1e-4)
    assert np.angle(by_angle @ np.exp(1j * angle)) == pytest.approx(sea.direction, abs=1e-4)


@pytest.mark.parametrize("sea", SEAS, ids=repr)
def test_there_is_no_energy_at_the_ends_and_no_overflow(sea):
    assert sea._wavenumber_density([0, 1e-30], 0, gravity=G, depth=5.0).tolist() == [0, 0]
    ends = [0, 1e-300, 1e300]
    assert sea.density(ends, units="Hz") == pytest.approx(0, abs=1e-40)
    assert np.isfinite(sea.spread(ends, 1, units="Hz")).all()


def test_pierson_moskowitz_against_its_two_closed_forms():
    omega, peak = np.linspace(0.3, 4, 50), 2 * np.pi / 10
    expected = 5 / 16 * 3**2 * peak**4 / omega**5 * np.exp(-1.25 * (peak / omega) ** 4)
    assert PiersonMoskowitz(3, 10).density(omega, units="rad/s") == pytest.approx(expected)
    sea = PiersonMoskowitz.from_wind(15)
    expected = 0.0081 * G**2 / omega**5 * np.exp(-0.74 * (G / 15 / omega) ** 4)
    assert sea.density(omega, units="rad/s") == pytest.approx(expected)
    assert sea.hs == pytest.approx(0.21 * 15**2 / G, rel=0.005)


def test_jonswap_against_the_usual_normalizing_fit():
    ratio = Jonswap(2, 8).density(1 / 8, units="Hz") / PiersonMoskowitz(2, 8).density(
        1 / 8, units="Hz"
    )
    assert ratio == pytest.approx(3.3 * (1 - 0.287 * np.log(3.3)), rel=0.003)


def test_jonswap_and_tma_against_the_fetch_laws():
    wind, fetch, depth = 18, 60e3, 6
    omega = np.linspace(0.4, 5, 40)
    alpha, peak = 0.076 * (wind**2 / (fetch * G)) ** 0.22, 22 * (G**2 / (wind * fetch)) ** (1 / 3)
    deep = jonswap_formula(omega, alpha, peak)
    assert Jonswap.from_wind(wind, fetch).density(omega, units="rad/s") == pytest.approx(deep)

    # Kitaigorodskii's definition: k⁻³ dk/dω at this depth, over the same in deep water.
    def saturation(w):
        def k(w):
            return brentq(lambda k: G * k * np.tanh(k * depth) - w**2, 1e-6, 99, xtol=1e-14)

        return k(w) ** -3 * (k(w + 1e-5) - k(w - 1e-5)) / 2e-5

    phi = np.array([saturation(w) for w in omega]) / (2 * G**2 / omega**5)
    assert TMA.from_wind(wind, fetch, depth).density(omega, units="rad/s") == pytest.approx(
        deep * phi
    )


@pytest.mark.parametrize(
    "under",
    [
        lambda g: PiersonMoskowitz.from_wind(15, gravity=g),
        lambda g: Jonswap.from_wind(18, 60e3 * G / g, gravity=g),
        lambda g: TMA.from_wind(18, 60e3 * G / g, 6 * G / g, gravity=g),
    ],
)
def test_a_winds_lengths_and_periods_go_inversely_with_gravity(under):
    """By dimensions: its only length is U² / g, and its only time U / g."""
    earth, mars = under(G), under(3.7)
    assert (mars.hs / earth.hs, mars.tp / earth.tp) == pytest.approx((G / 3.7, G / 3.7))


def test_too_long_a_fetch_draws_a_warning():
    with pytest.warns(bl.BuoylabWarning, match="fully developed"):
        Jonswap.from_wind(3, 100e3)


def test_phillips_against_a_games_own_modes():
    size, wind, constant, cutoff = 900, 9, 3e-7, 0.6
    kx, ky = np.meshgrid(*[2 * np.pi / size * np.arange(-400, 400)] * 2)
    k = np.where(np.hypot(kx, ky) > 0, np.hypot(kx, ky), 1e-9)
    cosine = (kx * np.cos(0.4) + ky * np.sin(0.4)) / k
    p = constant * np.exp(-1 / (k * wind**2 / G) ** 2 - (k * cutoff) ** 2) / k**4 * cosine**2
    p[cosine < 0] *= 0.1
    options = {"direction": 0.4, "amplitude": constant, "cutoff": cutoff, "upwind": 0.1}
    density = Phillips(wind, **options)._wavenumber_density(kx, ky, gravity=G, depth=2.0)
    np.testing.assert_allclose(density, p, rtol=1e-9, atol=1e-20)

    noise = np.random.default_rng(0).normal(size=(2, *k.shape))
    h0 = np.fft.ifftshift((noise[0] + 1j * noise[1]) * np.sqrt(p / 2))
    height = 2 * np.fft.ifft2(h0, norm="forward").real  # h₀(k) + h₀*(−k)
    hs = Phillips(wind, patch_size=size, **options).hs
    assert hs == pytest.approx(4 * np.sqrt(2 * p.sum()), rel=1e-4)
    assert hs == pytest.approx(4 * height.std(), rel=0.03)


def test_phillips_by_default_has_the_saturated_tail():
    assert Phillips(20).density(50, units="rad/s") == pytest.approx(0.0081 * G**2 / 50**5)


@pytest.mark.parametrize(
    "spreading",
    [CosinePower(0), CosinePower(7.5), Cos2s(0), Cos2s(1000), Mitsuyasu(), DonelanBanner()],
    ids=repr,
)
def test_each_spreading_sums_to_one_at_every_frequency(spreading):
    sea = Jonswap(1, 10, direction=np.pi, spreading=spreading)
    spread = sea.spread([[0.02], [0.08], [0.1], [0.15], [0.5]], TURN + 4 * np.pi, units="Hz")
    assert spread.min() >= 0
    assert spread.sum(axis=1) * STEP == pytest.approx(1, abs=1e-4)


def test_spreadings_against_their_formulas():
    def spread(spreading, frequency, angle):
        return Jonswap(1, 1, spreading=spreading).spread(frequency, angle, units="Hz")

    assert spread(None, 1, [0.5, 2]) == pytest.approx([2 / np.pi * np.cos(0.5) ** 2, 0])
    # The first circular moment of cos²ˢ is s/(s + 1).
    cases = [(Cos2s(7), 3, 7), (Mitsuyasu(), 0.8, 10 * 0.8**5), (Mitsuyasu(), 2, 10 * 2**-2.5)]
    for spreading, frequency, s in cases:
        moment = spread(spreading, frequency, TURN) @ np.cos(TURN) * STEP
        assert moment == pytest.approx(s / (s + 1))
    banner = 10 ** (-0.4 + 0.8393 * np.exp(-0.567 * np.log(3**2)))
    for frequency, beta in [(0.7, 2.61 * 0.7**1.3), (1.2, 2.28 * 1.2**-1.3), (3, banner)]:
        ahead, aside = spread(DonelanBanner(), frequency, [0, 1])
        assert aside / ahead == pytest.approx(np.cosh(beta) ** -2)


@pytest.mark.parametrize("sea", [*SEAS, spectra.Measured([1, 2], [3, 4], units="Hz")], ids=repr)
def test_a_spectrum_is_a_value(sea):
    assert eval(repr(sea), vars(spectra)) == sea == sea._replace()
    copy = pickle.loads(pickle.dumps(sea))
    assert (hash(copy), copy.hs) == (hash(sea), sea.hs)
    assert sea._replace(direction=0.123) != sea


def test_spectra_and_waters_share_their_gravity():
    assert Phillips(5).gravity == bl.waves.Calm().gravity


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Jonswap(-1, 8), "hs must be from 0"),
        (lambda: Jonswap(1, 0), "tp must be from"),
        (lambda: Jonswap(1, 8, gamma=0.5), "gamma must be from 1"),
        (lambda: Jonswap(1, 8, spreading=10), "spreading must be a spreading"),
        (lambda: Jonswap(1, 8, direction=np.nan), "direction must be a finite"),
        (lambda: TMA(1, 8, None), "depth must be a number"),
        (lambda: Jonswap.from_wind(0, 1000), "wind_speed must be from"),
        (lambda: Phillips(10, hs=1, amplitude=1), "not both"),
        (lambda: Phillips(10, patch_size=100), "give amplitude"),
        (lambda: Phillips(0.1, cutoff=5), "leaves no waves"),
        (lambda: Phillips(10, upwind=2), "upwind must be from 0 to 1"),
        (lambda: Cos2s(-1), "s must be from 0"),
        (lambda: SEAS[0].density(1, units="hz"), "units must be one of"),
        (lambda: SEAS[0].density(-1, units="Hz"), "frequency must be 0 or more"),
        (lambda: SEAS[0].spread([1, 2], [1, 2, 3], units="Hz"), "must broadcast"),
    ],
)
def test_bad_values_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
