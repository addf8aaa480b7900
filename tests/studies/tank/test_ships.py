"""Ships against their tank tests. With -s, pytest prints the figures of the validation page."""

import importlib.util

import buoylab as bl
import numpy as np
import pytest
from buoylab.forces import Damping, LinearDrag, Pontoons, Pressure, Radiation
from needs import unavailable
from ships import FRESH, RIG, tanker, wigley, wigley_table
from tank_cases import rms

pytestmark = pytest.mark.slow
LOOP = bl.FrameLoop(fps=60)
SPHERES = np.array([[x, 0, 0] for x in np.linspace(-1.2, 1.2, 7)])


@pytest.fixture(autouse=True)
def capytaine():
    if importlib.util.find_spec("capytaine") is None:
        unavailable("Capytaine is not installed")


def wigley_models():
    body, table = wigley(), wigley_table()
    constant = table.constant(body, water=FRESH, free=RIG)
    # Half-sunk spheres in a row, as wide as the hull's waterline goes, and of its displacement.
    radii = (1 - (SPHERES[:, 0] / 1.5) ** 2) ** 0.5
    radii *= (0.078 / (2 / 3 * np.pi * (radii**3).sum())) ** (1 / 3)
    return {
        "reference": ({"buoyancy": Pressure(table)}, bl.Reference()),
        "moving water": ({"forces": constant}, LOOP),
        "still water": ({"forces": constant._replace(against="still")}, LOOP),
        "hull": ({"drag": LinearDrag(2)}, LOOP),
        "pontoons": ({"buoyancy": Pontoons(SPHERES, radii), "drag": LinearDrag(2)}, LOOP),
    }


def wigley_errors(shared_data, changes, solver):
    """The RMS errors in heave, in pitch, and in heave for waves as long as the hull or longer."""
    tank = np.genfromtxt(shared_data / "tank/wigley3_head_waves.csv", delimiter=",", names=True)
    omega = np.sqrt(2 * np.pi * 9.81 / (3 * tank["lambda_L"]))
    scene = bl.Scenario(wigley(), FRESH, free=RIG, **changes)
    found = bl.rao(scene, solver, frequency=omega, direction=np.pi).response.sel(frequency=omega)
    heave = found.sel(motion="heave").values - tank["heave"]
    pitch = found.sel(motion="pitch").values / tank["lambda_L"] - tank["pitch"]
    return rms(heave), rms(pitch), rms(heave[tank["lambda_L"] >= 1])


def test_the_wigley_hull_in_head_waves(shared_data):
    errors = {name: wigley_errors(shared_data, *each) for name, each in wigley_models().items()}
    print({name: np.round(each, 3) for name, each in errors.items()})
    assert errors["reference"][0] < 0.05
    assert errors["reference"][1] < 0.12
    assert errors["moving water"][2] < 0.06
    assert min(errors[name][2] for name in ("still water", "hull", "pontoons")) > 0.06


def test_calibration_brings_a_games_hull_to_the_tank(shared_data):
    """It sees only the physical reference, and starts from no added mass and a guessed damping."""
    sea = bl.waves.Gerstner([0.008] * 3, [6.5, 4.4, 3.2], np.pi, phase=[0, 2, 5], density=1000)
    game = bl.Scenario(
        wigley(),
        sea,
        drag=Damping(linear=[0, 0, 20, 0, 10, 0]),
        forces=Radiation(0),
        free=RIG,
        duration=8,
    )
    ranges = {
        "forces.added_mass.heave": (5, 200),
        "forces.added_mass.pitch": (2, 80),
        "drag.linear.heave": (20, 900),
        "drag.linear.pitch": (10, 400),
    }
    fit = bl.calibrate(game, LOOP, ranges, reference=Pressure(wigley_table()), generations=15)
    before, after = fit.metrics.heave_error.transpose("stage", "sea").values
    changes = {"drag": fit.scene.drag, "forces": fit.scene.forces}
    errors = wigley_errors(shared_data, changes, LOOP)
    print(np.round(errors, 3))
    assert (after < [0.7, 1] * before).all()
    assert errors[2] < 0.06


def test_the_tankers_roll_decay(shared_data):
    times, degrees = np.loadtxt(
        shared_data / "tank/kvlcc2_roll_decay.csv", delimiter=",", skiprows=1
    ).T
    record, body = np.array([times, np.radians(degrees)]), tanker(shared_data)
    table = Radiation.compute(body, density=1000, panels=500, directions=0)
    own = 2 * np.pi / bl.hydrostatics(body, FRESH).periods.roll
    with pytest.warns(bl.BuoylabWarning, match="pontoons miss"):
        pontoons = Pontoons.fit(body, 8, water=FRESH)
    models = {
        "reference": ({"buoyancy": Pressure(table)}, bl.Reference()),
        "added mass": ({"forces": table.constant(body, water=FRESH, frequency=own)}, LOOP),
        "hull": ({}, LOOP),
        "pontoons": ({"buoyancy": pontoons}, LOOP),
    }
    errors = {}
    for name, (changes, solver) in models.items():
        scene = bl.Scenario(body, FRESH, **changes)
        early = bl.decay(scene, solver, motion="roll", reference=record[:, : len(times) // 2])
        damped = scene._replace(drag=Damping.from_decay(early))
        swings = bl.decay(damped, solver, motion="roll", reference=record).amplitude.dropna("swing")
        late = np.degrees(swings.diff("solver").values[0, swings.sizes["swing"] // 2 :])
        ratios = early.damping_ratio.values
        errors[name] = (
            float(early.period[1] / early.period[0] - 1),
            rms(late),
            ratios[1] / ratios[0],
        )
    print({name: np.round(each, 4) for name, each in errors.items()})
    for name in ("reference", "added mass"):
        assert abs(errors[name][0]) < 0.02
        assert errors[name][1] < 0.15
    assert max(errors["hull"][0], errors["pontoons"][0]) < -0.02


def test_a_floating_disk_surges_as_the_physical_reference_does():
    disk = bl.Body(bl.Cylinder(0.2, 0.03), density=565)
    table = Radiation.compute(
        disk, panels=300, directions=8, frequency=np.linspace(1, 16, 16), tolerance=0.2
    )
    game = bl.Scenario(disk, bl.waves.Calm(), forces=table.constant(disk))
    omega = np.sqrt(2 * np.pi * 9.81 / np.array([6, 1.5, 0.7]))
    found = bl.rao(game, bl.FrameLoop(fps=120), frequency=omega, reference=Pressure(table))
    real, played = found.response.sel(motion="surge").values
    print(real, played)
    np.testing.assert_allclose(played, real, atol=0.15)
