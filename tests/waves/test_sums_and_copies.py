import re

import buoylab as bl
import numpy as np
import pytest
from cases import SEA, late_loop, lopsided_hull, pontoon_boat, poses

PARTS = [
    bl.waves.Gerstner(*wave[:3], phase=wave[3], level=level)
    for wave, level in zip(SEA._rows(), (1, -1, 0), strict=True)
]
X, Y, T = np.random.default_rng(0).uniform([[-100], [-100], [0]], [[100], [100], [20]], (3, 40))


def as_function(water):
    return bl.waves.Function(
        lambda x, y, t: tuple(water.displacement(x, y, t, iterations=0).T), level=water.level
    )


SUMS = {
    "kernels": PARTS[0] + PARTS[1] + PARTS[2],
    "host": PARTS[0] + as_function(PARTS[1]) + PARTS[2],
}
each_sum = pytest.mark.parametrize("water", SUMS.values(), ids=SUMS)


@each_sum
@pytest.mark.parametrize("iterations", [0, 4, None])
def test_a_sum_of_waves_is_the_sea_of_those_waves(water, iterations, backend):
    for name in ("height", "normal", "velocity", "displacement"):
        found = getattr(water, name)(X[:8], Y[:8], T[:8], iterations=iterations, backend=backend)
        expected = getattr(SEA, name)(X[:8], Y[:8], T[:8], iterations=iterations)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@each_sum
def test_bodies_float_on_a_sum(water, backend):
    for solver in (
        bl.Reference(tolerance=1e-8),
        late_loop("force", precision="float64", backend=backend),
    ):
        found, expected = (
            bl.simulate(lopsided_hull(water=each, duration=0.2), solver) for each in (water, SEA)
        )
        np.testing.assert_allclose(poses(found), poses(expected), rtol=0, atol=1e-9)
    box = bl.Box(3, 2, 1)
    assert bl.submerged(box, water).volume == pytest.approx(bl.submerged(box, SEA).volume, rel=1e-8)


def test_terms_must_be_one_fluid():
    with pytest.raises(ValueError, match="one density"):
        SEA + bl.waves.Calm(density=1000)
    with pytest.raises(TypeError):
        SEA + 1


def test_a_flow_carries_a_function_as_it_does_the_built_in_water(backend):
    velocity = np.random.default_rng(1).uniform(-0.5, 0.5, (4, 4, 2))
    built_in, given = (
        bl.waves.FlowMap(velocity, size=50, water=each) for each in (SEA, as_function(SEA))
    )
    for name in ("height", "velocity"):
        found = getattr(given, name)(X, Y, 0.77, backend=backend)
        np.testing.assert_allclose(found, getattr(built_in, name)(X, Y, 0.77), atol=1e-8)
    for solver in (
        bl.Reference(tolerance=1e-8),
        bl.FrameLoop(precision="float64", backend=backend),
    ):
        found, expected = (
            bl.simulate(pontoon_boat(water=each, duration=0.3), solver)
            for each in (given, built_in)
        )
        np.testing.assert_allclose(poses(found), poses(expected), rtol=0, atol=1e-8)
        assert np.abs(found.velocity[-1, :2]).max() > 0.01


def test_a_loop_floats_on_its_copy_and_is_judged_against_the_source():
    scene = pontoon_boat(start=None)
    copy = SEA._replace(phase=SEA.phase + 0.3)
    loops = {"true": bl.FrameLoop(), "copy": bl.FrameLoop(water=copy)}
    result = bl.compare(scene, loops)
    start = bl.Pose(result.position[0, 0], result.quaternion[0, 0])
    alone = bl.simulate(scene._replace(water=copy, start=start), bl.FrameLoop())
    np.testing.assert_allclose(result.position.sel(solver="copy"), alone.position, atol=1e-6)
    np.testing.assert_allclose(
        bl.simulate(scene, loops["copy"]).position, alone.position, atol=1e-6
    )
    assert result.heave_error[2] > 30 * result.heave_error[1]

    over = {"loop.water": {"copy": copy, "true": None}, "delay": [0]}
    study = bl.sweep(scene, bl.FrameLoop(), over)
    np.testing.assert_allclose(study.heave_error[:, 0], result.heave_error[[2, 1]], atol=1e-7)


def test_a_copys_own_fields_are_axes():
    over = {"fps": [30, 60], "loop.water.density": [1025, 100]}
    study = bl.sweep(pontoon_boat(duration=1), bl.FrameLoop(water=SEA), over)
    assert study.verdict.values.tolist() == [["stable", "no_equilibrium"]] * 2


def test_waves_that_fold_only_together_or_in_shear_warn():
    wave = bl.waves.Gerstner(1, 10, 0)
    with pytest.warns(bl.BuoylabWarning, match="folded over") as said:
        wave + wave
    # The surface runs backward where 2 A k cos θ > 1.
    share = np.arccos(10 / (4 * np.pi)) / np.pi
    assert float(re.search(r"([\d.]+)%", str(said[0].message))[1]) == pytest.approx(
        100 * share, abs=2
    )
    with pytest.warns(bl.BuoylabWarning, match="shear squeezes"):
        bl.waves.FlowMap.bands(8, wave, size=20, speed=4, period=6)
