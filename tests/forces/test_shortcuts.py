"""What the kernels skip or keep in registers changes no result."""

import buoylab as bl
import numpy as np
import pytest
import xarray as xr
from buoylab._solve import realtime
from buoylab.volume._slopes import Variation, variation
from cases import READBACKS, SEA, late_loop, lopsided_hull, pontoon_boat

FINE = bl.forces.Hull(max_edge=0.2)
POINTS = pontoon_boat().buoyancy.centers
DRAG = bl.forces.PontoonDrag(linear=200, quadratic=50, angular=30)
ELEMENTS = {
    "pontoons": pontoon_boat(),
    "damped pontoons": pontoon_boat(
        buoyancy=bl.forces.Pontoons(POINTS, 0.5, damping=300, max_force=4000), drag=DRAG
    ),
    "probes": pontoon_boat(buoyancy=bl.forces.Probes(POINTS, 4.8, drag_side=1, drag_up=1.5)),
    "in a current": pontoon_boat(water=bl.waves.FlowMap(np.full((2, 2, 2), 0.7), SEA, size=9)),
}


@pytest.mark.parametrize("readback", READBACKS)
@pytest.mark.parametrize("scene", ELEMENTS)
def test_one_pass_over_the_elements_gives_the_bits_of_the_stages(scene, readback):
    """A force that is held for a frame of one step is the same force, but goes by the stages."""
    loop = late_loop(readback, 1)
    found, expected = (
        bl.simulate(ELEMENTS[scene], loop._replace(hold_force=holds)) for holds in (False, True)
    )
    xr.testing.assert_equal(found, expected)


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize(
    "loop",
    [
        late_loop("none"),
        late_loop("force", 1, remedy="lookahead"),
        late_loop("none", iterations=None),
    ],
)
def test_skipping_the_dry_blocks_of_a_hull_changes_no_bit(loop, precision, monkeypatch):
    sea = bl.waves.Gerstner([0.3, 0.05], [14, 5], [0, 0.7])
    starts = [bl.Pose.from_euler((x, 0, z), 0.3, z) for x, z in [(0, 0.1), (3, 0.9), (4000, -0.2)]]
    scenes = [lopsided_hull(water=sea, buoyancy=FINE, start=each, duration=1) for each in starts]
    loop = loop._replace(precision=precision)

    def run(bound):
        monkeypatch.setattr(realtime, "variation", lambda *arguments: bound)
        return xr.concat([bl.simulate(each, loop) for each in scenes], "body")

    expected = run(Variation())
    xr.testing.assert_equal(run(variation(sea, loop.iterations, precision)), expected)
    # A bound that is wrong shows that blocks are skipped at all.
    assert not run(Variation(0, -0.3)).position.equals(expected.position)


@pytest.mark.parametrize("edge", [None, 0.3, 0.05])
def test_a_hull_in_flat_water_has_its_exact_volume_and_center(edge):
    shape, water = bl.examples.boat().shape, bl.waves.Calm(level=0.4)
    rng = np.random.default_rng(0)
    poses = [
        bl.Pose.from_euler((9, -4, height), *rng.uniform(-3, 3, 3))
        for height in [-9, 9, *rng.uniform(-1, 1, 17)]
    ]
    exact = bl.submerged(shape, water, poses)
    found = bl.submerged(shape, water, poses, method=bl.forces.Hull(max_edge=edge, refine=False))
    np.testing.assert_allclose(found.volume, exact.volume, rtol=0, atol=1e-12)
    np.testing.assert_allclose(found.centroid, exact.centroid, rtol=0, atol=1e-9)


@pytest.mark.parametrize("remedy", [None, "lookahead", "linearize"])
def test_flat_water_moves_a_hull_as_waves_of_no_height_do(remedy):
    loop = late_loop("force", 1, remedy=remedy, precision="float64")
    flat, wavy = (
        bl.simulate(lopsided_hull(water=water, buoyancy=FINE, duration=1), loop)
        for water in (bl.waves.Calm(), bl.waves.Sine(1e-14, 10))
    )
    xr.testing.assert_allclose(flat, wavy, rtol=1e-6, atol=1e-6)
