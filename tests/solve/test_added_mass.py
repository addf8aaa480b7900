"""Constant added mass in a frame loop, against the reference and closed forms."""

import buoylab as bl
import numpy as np
import pytest
from cases import RAFT, late_loop, lopsided_hull, poses, raft

BOTH = ["growth_rate", "predicted_growth_rate"]
MASS = raft().body.mass


def coupled_coefficients():
    rng = np.random.default_rng(1)
    mass, damping = rng.normal(size=(2, 6, 6))
    return bl.forces.Radiation(100 * mass @ mass.T, 50 * damping @ damping.T)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "integrator", "against", "order"),
    [
        ("implicit", "verlet", "still", 2),
        ("implicit", "verlet", "waves", 1),  # The water's acceleration is a backward difference.
        ("lagged", "semi_implicit", "waves", 1),
    ],
)
def test_the_loop_and_its_ledger_converge_on_the_reference(
    form, integrator, against, order, backend
):
    coupled = coupled_coefficients()
    radiation = bl.forces.Radiation(coupled.added_mass / 5, coupled.damping, against=against)
    scene = lopsided_hull(forces=radiation, duration=1)
    truth = bl.simulate(scene, bl.Reference())
    misses = []
    for every in (4, 16):
        loop = bl.FrameLoop(
            fps=60 * every,
            integrator=integrator,
            added_mass=form,
            precision="float64",
            iterations=None,
            backend=backend,
        )
        run = bl.simulate(scene, loop).isel(time=slice(None, None, every))
        ledger = [
            np.abs(run[name] - truth[name].values).max() for name in ("energy", "radiated_energy")
        ]
        misses.append([np.abs(poses(run) - poses(truth)).max(), *ledger])
    assert truth.radiated_energy[-1] > 100
    assert (np.divide(*misses) > 0.7 * 4**order).all()


def test_added_mass_slows_the_heave_by_its_closed_form():
    scene = raft(drag=(), forces=bl.forces.Radiation([0, 0, 3 * MASS]), duration=4)
    run = bl.simulate(scene, bl.FrameLoop(fps=200, integrator="rk4", precision="float64"))
    np.testing.assert_allclose(
        run.position[:, 2], 1e-3 * np.cos(RAFT["heave_frequency"] / 2 * run.time), atol=1e-10
    )


@pytest.mark.parametrize("ratio", [0.5, 0.9, 1.1, 3])
def test_lagged_added_mass_is_unstable_beyond_the_bodys_mass_and_implicit_never(ratio):
    """a[n] = −(A / m) a[n−1] + …, so at a high frame rate it grows by A / m a frame."""
    scene = raft(forces=bl.forces.Radiation([0, 0, ratio * MASS]))
    study = bl.sweep(
        scene,
        bl.FrameLoop(fps=240),
        {"added_mass": ["implicit", "lagged"]},
        metrics=[*BOTH, "stable", "heave_error"],
    )
    assert study.stable.values.tolist() == [True, ratio < 1]
    assert (study.heave_error < 1e-4).values.tolist() == [True, ratio < 1]
    np.testing.assert_allclose(
        study.growth_rate, study.predicted_growth_rate, rtol=1e-3, atol=0.012
    )
    if ratio > 1:
        assert study.growth_rate.sel(added_mass="lagged") == pytest.approx(
            240 * np.log(ratio), rel=0.12
        )
        advice = bl.advise(scene._replace(duration=2), bl.FrameLoop(added_mass="lagged"))
        assert advice[0].description == "make the added mass implicit"


def test_theory_follows_coupled_coefficients_under_a_delay():
    scene = lopsided_hull(forces=coupled_coefficients())
    study = bl.sweep(scene, late_loop("force", 3), {"fps": [15, 60]}, metrics=BOTH)
    np.testing.assert_allclose(study.growth_rate, study.predicted_growth_rate, atol=0.012)


def test_a_body_without_added_mass_keeps_its_bits_beside_one_with_it():
    plain, heavy = (raft(forces=bl.forces.Radiation(added), duration=1) for added in (0, 500))
    together = bl.simulate([plain, heavy], bl.FrameLoop())
    np.testing.assert_array_equal(
        together.position[0], bl.simulate(raft(duration=1), bl.FrameLoop()).position
    )
