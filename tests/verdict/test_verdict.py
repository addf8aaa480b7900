"""The verdict of each kind of scene, from every tool."""

import math
import re

import buoylab as bl
import numpy as np
import pytest
import trimesh
from buoylab import forces
from buoylab._studies.sweep import evaluate
from cases import SEA, raft
from verdict_cases import CALM, case, gust, jumping, pontoon_box, step_lift, verdict

pytestmark = pytest.mark.filterwarnings(
    "ignore:the body does not float upright:buoylab.BuoylabWarning"
)

VERDICTS = {
    "fail_drop_capsizes": "diverges",
    "fail_fast_light_hull": "diverges",
    "fail_late_drag_diverges": "diverges",
    "fail_light_crate_launched": "diverges",
    "fail_top_heavy": "capsizes",
    "fail_unstable_with_other_limits": "unstable",
    "pass_barrel": "stable",
    "pass_neutral_body": "stable",
    "pass_quadratic_drag": "stable",
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "right"), VERDICTS.items())
def test_every_tool_gives_the_one_right_verdict(name, right):
    scene, loop = case(name)
    compared = bl.compare(scene, [loop]).isel(solver=1)
    found = bl.stability(scene, loop)
    assert (compared.verdict.item(), found.verdict, verdict(scene, loop)) == (right,) * 3
    assert (compared.stable.item(), found.stable) == (right == "stable",) * 2


@pytest.mark.slow
def test_the_backend_and_the_yardstick_do_not_change_it(backend):
    scene, loop = case("fail_late_drag_diverges")
    over = {"drag.rate": [2, 7, 14]}
    study = bl.sweep(scene, loop._replace(backend=backend), over, reference=forces.Hull())
    assert study.verdict.values.tolist() == ["unstable", "stable", "diverges"]


@pytest.mark.slow
def test_a_boat_that_is_stable_at_rest_goes_wrong_in_each_way():
    """Each verdict is checked against the trajectories themselves."""
    scene, loop = case("fail_drop_capsizes")
    seen = set()
    for rate in np.arange(4.8, 12, 0.4):
        run, truth = (
            bl.compare(scene._replace(drag=forces.LinearDrag(rate)), [loop]).isel(solver=at)
            for at in (1, 0)
        )
        assert run.growth_rate < -0.02
        assert not truth.capsized
        if run.verdict == "capsizes":
            assert run.capsized
        elif run.verdict == "diverges":
            assert run.status == "diverged" or run.peak_heave_error > 0.5
        seen.add(run.verdict.item())
    assert {"capsizes", "diverges"} <= seen


def test_a_ringing_that_lasts_is_a_bounce():
    scene = raft(start=bl.Pose((0, 0, 0.15)), drag=forces.LinearDrag(2.7))
    loop = bl.FrameLoop(fps=30, readback="buoyancy", delay=2)
    result = bl.compare(scene, [loop])
    late = result.position.sel(axis="z", time=slice(15, None)).std("time").values
    assert -0.15 < result.growth_rate[1] < -0.02
    assert late[1] > 0.02 > 1e-6 > late[0]
    assert result.verdict.values.tolist() == ["stable", "bounces"]


def test_a_short_scene_is_not_blamed_for_a_ringing_that_dies_out():
    scene = raft(start=bl.Pose((0, 0, 0.2)), drag=forces.LinearDrag(4), duration=2)
    result = bl.compare(scene, [bl.FrameLoop(fps=30, readback="buoyancy", delay=2)])
    late = result.position.sel(axis="z", time=slice(1, None)).std("time").values
    assert late[1] > 2 * late[0] + 0.01
    assert result.verdict[1] == "stable"


def test_an_undamped_swing_is_marginal_and_its_reference_is_blamed():
    found = bl.stability(raft(drag=()), bl.FrameLoop())
    assert found.verdict == "marginal"
    assert "the force law or the start is at fault, not the loop" in str(found)


def test_growth_that_stops_before_it_can_be_seen_is_not_unstable():
    """Quadratic damping c v² holds a growth σ to an amplitude of 3π m σ / (4 c ω)."""
    corners = [[x, y, 0] for x in (-1, 1) for y in (-1, 1)]
    loop = bl.FrameLoop(fps=240, readback="buoyancy", delay=1)
    verdicts = []
    for damping2 in (20, 20_000):
        law = forces.Pontoons(corners, 0.5, damping2=damping2)
        scene = bl.Scenario(bl.Body(bl.Box(3, 3, 1), mass=1000), CALM, buoyancy=law)
        run = bl.compare(scene, [loop]).isel(solver=1)
        assert run.growth_rate > 0.04
        verdicts.append(run.verdict.item())
    assert verdicts == ["unstable", "stable"]


@pytest.mark.parametrize("sides", [8, 12, 48])
@pytest.mark.parametrize("density", [150, 500, 850])
def test_a_barrel_is_stable_whatever_its_facets(sides, density):
    barrel = trimesh.creation.cylinder(0.3, 0.9, sections=sides)
    shape = bl.Mesh(barrel.vertices[:, [2, 0, 1]], barrel.faces)
    scene = bl.Scenario(bl.Body(shape, density=density), SEA, drag=forces.LinearDrag(2), duration=8)
    assert verdict(scene, bl.FrameLoop()) == "stable"


def test_a_ball_that_late_forces_throw_is_still_unstable():
    scene, _ = case("pass_ball", duration=3)
    assert verdict(scene, bl.FrameLoop()) == "stable"
    assert verdict(scene, bl.FrameLoop(fps=20, readback="force", delay=3)) == "unstable"


@pytest.mark.parametrize(
    ("center", "upright", "right"),
    [
        (0, None, "stable"),
        (0, True, "capsizes"),
        (-0.02, None, "capsizes"),
        (-0.02, False, "stable"),
    ],
)
def test_lying_overturned_is_a_fault_only_with_an_upright(center, upright, right):
    body = bl.Body(bl.Box(2, 1.5, 0.4), density=400, center_of_mass=(0, 0, center))
    start = bl.Pose.from_euler((0, 0, 0.1), roll=3)
    scene = bl.Scenario(body, CALM, drag=forces.LinearDrag(2), start=start, upright=upright)
    assert verdict(scene, bl.FrameLoop()) == right


@pytest.mark.parametrize("duration", [9, 10, 12])
def test_a_capsize_at_the_very_end_counts(duration):
    scene = pontoon_box(buoyancy=forces.Hull(), forces=gust(42000), duration=duration)
    assert bl.simulate(scene._replace(duration=20), bl.FrameLoop()).quaternion[-1, 0] < 0.1
    assert verdict(scene, bl.FrameLoop()) == "capsizes"


@pytest.mark.parametrize("duration", [8.7, 10])
def test_a_somersault_that_the_reference_shares_is_a_remark(duration):
    scene = pontoon_box(water=bl.waves.Gerstner(0.2, 15), forces=gust(60000), duration=duration)
    found = bl.stability(scene, bl.FrameLoop())
    assert found.stable
    assert "It turns over and rights itself" in found.remarks[0]


def test_a_boat_that_rolls_over_and_over_capsizes():
    scene = pontoon_box(buoyancy=forces.Pontoons([[0, 0, -0.2]], 1), angular_velocity=(3, 0, 0))
    assert verdict(scene, bl.FrameLoop()) == "capsizes"


def test_a_fault_of_the_loops_own_water_is_blamed_on_it():
    found = bl.stability(pontoon_box(), bl.FrameLoop(water=bl.waves.Gerstner(0.05, 15)))
    assert found.verdict == "bounces"
    assert "copy of the water is at fault" in str(found)
    assert "drag rate" not in str(found)


def test_the_reference_comes_to_rest_on_a_lift_that_jumps():
    scene = pontoon_box(duration=4)
    law = forces.Custom(
        scene.buoyancy.centers,
        buoyancy=lambda depth, mass, gravity: mass * gravity / 2 * (depth > 0),
    )
    run = bl.simulate(scene._replace(buoyancy=law), bl.Reference())
    assert run.status == "ok"
    assert np.abs(run.position[:, 2]).max() < 0.01


def test_upright_is_an_axis_of_a_sweep(tmp_path):
    scene, loop = case("fail_top_heavy")
    study = bl.sweep(scene, loop, {"upright": [True, False]}, metrics=["verdict"])
    assert study.verdict.values.tolist() == ["capsizes", "stable"]
    bl.save(study, tmp_path / "a.nc")
    assert bl.rerun(tmp_path / "a.nc").sel(upright=False).verdict == "stable"


@pytest.mark.slow
def test_a_chaotic_reference_is_compared_by_size_and_that_is_said():
    crate = bl.Body(bl.Box(1, 1, 1), density=250)
    sea = bl.waves.Gerstner([0.35, 0.15], [9, 4.3], [0, 1])
    found = bl.stability(bl.Scenario(crate, sea, drag=forces.LinearDrag(0.4)), bl.FrameLoop())
    assert found.verdict == "stable"
    assert "chaotic or on the edge of capsizing" in str(found)


def test_a_neutral_body_holds_its_depth_and_a_heavier_one_sinks():
    scene, loop = case("pass_neutral_body")
    run = bl.simulate(scene, loop)
    assert run.status == "ok"
    assert float(run.position[-1, 2]) == pytest.approx(-5, abs=1e-3)
    # T = 2π √(I / (m g BG)), with I = m (2² + 0.25²) / 12 and BG = 0.01 m.
    period = 2 * math.pi * math.sqrt((4 + 0.0625) / 12 / (9.81 * 0.01))
    assert bl.hydrostatics(scene.body, scene.water).periods.pitch == pytest.approx(period)
    assert verdict(scene._replace(drag=()), loop) == "marginal"
    assert verdict(scene._replace(body=scene.body._replace(mass=250.1)), loop) == "no_equilibrium"
    with pytest.raises(ValueError, match="neutrally buoyant"):
        forces.Pontoons.fit(scene.body, 4, water=scene.water)


@pytest.mark.slow
def test_a_lift_that_jumps_chatters_and_a_ramp_is_advised():
    scene, loop = jumping(duration=10), bl.FrameLoop()
    chatter = np.ptp(bl.simulate(jumping(), loop).position[-300:, 2].values)
    advice = bl.advise(scene, loop)
    assert chatter == pytest.approx(0.035, abs=0.001)
    assert advice.stability.verdict == "bounces"
    assert math.isnan(advice.stability.growth_rate)
    said = re.search(r"a chatter of (\S+) mm", str(advice.stability))
    assert float(said[1]) == pytest.approx(1000 * chatter, rel=0.05)
    assert "The lift jumps" in str(advice.stability)
    assert [fix.description for fix in advice] == ["ramp the lift in over 50 mm of depth"]
    ramped = bl.simulate(advice[0].scene._replace(duration=40), loop)
    assert np.ptp(ramped.position[-300:, 2].values) < 1e-4


def test_a_ramp_is_the_jump_spread_over_its_depth():
    """The body rests where 1.01 × depth / ramp is 1."""
    law = forces.Custom([[0, 0, 0]], buoyancy=step_lift, ramp=0.2)
    scene = bl.Scenario(jumping().body, CALM, buoyancy=law, duration=0.1)
    assert float(bl.simulate(scene, bl.FrameLoop()).position[-1, 2]) == pytest.approx(-0.2 / 1.01)


@pytest.mark.parametrize(
    ("lift", "has_rate"),
    [
        (lambda depth: 40 * np.clip(depth, 0, 1) ** 0.5 + 400 * np.clip(depth, 0, 1), True),
        (lambda depth: (10 + 200 * depth) * (depth > 0), True),
        (lambda depth, index: (30.0 + 5 * index) * (depth > 0.2), False),
    ],
    ids=["steep", "jumps above its rest", "jumps unevenly at a depth"],
)
def test_only_a_jump_at_the_rest_takes_the_growth_rate_away(lift, has_rate):
    points = [[x, y, -0.1] for x in (-0.2, 0.2) for y in (-0.2, 0.2)]
    law = forces.Custom(points, buoyancy=lift)
    scene = bl.Scenario(jumping().body, CALM, buoyancy=law, drag=forces.LinearDrag(2), duration=1)
    rate = bl.sweep(scene, bl.FrameLoop(), {"fps": [60]}, metrics=["growth_rate"]).growth_rate
    assert bool(np.isfinite(rate).all()) == has_rate


def test_growth_rates_alone_run_no_scene(monkeypatch):
    monkeypatch.setattr(evaluate, "summarize", None)
    monkeypatch.setattr(evaluate, "loop_faults", None)
    scene, loop = case("fail_late_drag_diverges")
    study = bl.sweep(scene, loop, {"fps": [30]}, metrics=["growth_rate"])
    assert study.growth_rate.item() == pytest.approx(-0.43, abs=0.01)


def test_a_log_that_goes_wrong_gets_its_verdict_though_no_loop_explains_it():
    scene, loop = case("fail_light_crate_launched")
    log = bl.simulate(scene._replace(drag=forces.LinearDrag(2.3)), loop)[["position", "quaternion"]]
    log.position[:, 0] = 20 * np.sin(log.time)  # The drag would be fitted, but nothing gives this.
    assert float(log.position[:, 2].max()) > 10
    result = bl.compare(scene, {"log": log}).sel(solver="log")
    assert np.isnan(result.growth_rate)
    assert result.verdict == "diverges"


def test_calibrate_accepts_no_value_that_goes_wrong_in_the_scene():
    scene, loop = case("fail_late_drag_diverges")
    stiff = scene._replace(drag=forces.LinearDrag(30))
    fit = bl.calibrate(scene, loop, {"drag.rate": (5, 15)}, reference=stiff, generations=4)
    assert fit.metrics.verdict.values.tolist() == ["diverges", "stable"]
    assert verdict(fit.scene, loop) == "stable"
    with pytest.raises(ValueError, match=r'stable in this scene.*"diverges"'):
        bl.calibrate(scene, loop, {"drag.rate": (14, 14.5)}, reference=stiff, generations=1)
