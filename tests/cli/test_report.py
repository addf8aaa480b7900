"""What `buoylab check` shows, and in which order."""

import html
import re

import buoylab as bl
import pytest
from buoylab._cli import main
from buoylab._model.solvers import REMEDIES
from buoylab._studies.diagnosis import cures, recipes
from buoylab._studies.diagnosis.outcome import Outcome
from buoylab._studies.diagnosis.stability import Stability
from buoylab._studies.theory.model import StabilityModel
from cases import pontoon_boat
from paths import ROOT

LAUNCH = ROOT / "examples/regression_suite/scenarios/launch.toml"
LATE = ["--fps", "20", "--readback", "force", "--delay", "3", "--duration", "3"]


def checked(tmp_path, capsys, *options):
    main(["check", str(LAUNCH), *options, "--report", str(tmp_path / "a.html")])
    page = html.unescape((tmp_path / "a.html").read_text("utf-8"))
    return re.sub(
        r"data:image[^\"]*|<style>.*</style>", "", page, flags=re.DOTALL
    ), capsys.readouterr().out


def assert_in_order(text, phrases):
    places = [text.index(phrase) for phrase in phrases]
    assert places == sorted(places)


@pytest.mark.slow
def test_the_answer_comes_first_and_the_assumptions_last(tmp_path, capsys):
    page, terminal = checked(tmp_path, capsys, *LATE)
    opening = "Unstable: even in calm water"
    assert_in_order(
        page, [opening, "At rest", "Motion", "Where it is", "Best fix", "<pre>", "Checks"]
    )
    assert re.findall("<h2>(.*?)</h2>", page)[-1].startswith("Assumed")
    assert_in_order(
        terminal, [opening, "At rest: draft", "Its motion", "Best fix", "Checks", "Assumed"]
    )
    assert not re.search(r"\d (m|rad)<", page[: page.index("<h2>Assumed")])
    named = [name for name in REMEDIES if f'"{name}"' in page]
    assert named
    assert all(f'<h2>The remedy "{name}"</h2>' in page for name in named)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ["--readback", "none"],
        ["--mass", "1e6"],
        ["--set", "loop.delay={seconds=0.21}"],
        ["--set", "loop.pacing={trace=[0.02, 0.03]}"],
        ["--fps", "333", "--delay", "9"],
    ],
    ids=str,
)
def test_any_loop_gets_a_page(options, tmp_path, capsys):
    page, _ = checked(tmp_path, capsys, "--duration", "2", "--no-advice", "--no-envelope", *options)
    assert ("It sinks" in page) == ("1e6" in options) != ("Where it is stable" in page)


def test_every_change_that_advice_tries_has_its_code():
    scene = pontoon_boat(
        drag=[bl.forces.LinearDrag(2), bl.forces.BodyDamping(linear=0.1)], duration=2
    )
    loops = [
        bl.FrameLoop(fps=30, readback="force", delay=2, state_delay=1, water=bl.waves.Calm()),
        bl.FrameLoop(integrator="explicit", substeps=2, hold_force=True, added_mass="lagged"),
        bl.FrameLoop(physics_fps=50, accumulate_force=True, damping_per_tick=60),
    ]
    for loop in loops:
        outcome = Outcome.of(scene, loop)
        tried = [
            *cures.of_loop(
                outcome,
                Stability("unstable", lowest_fps=90, longest_delay=0 if loop.delay else None),
            ),
            *cures.of_scene(outcome),
            *cures.of_damping(StabilityModel(outcome.seen), scene, loop),
            list(cures._lowered(scene, loop)),
            list(cures._widened(scene, loop)),
        ]
        for change in (cure[0] for cure in tried):
            assert recipes.recipes_for(scene, loop, change.scene, change.loop), change.description


def test_a_shader_files_text_is_no_assumption(tmp_path, capsys):
    (tmp_path / "sea.hlsl").write_text("float height(float2 p, float t) { return 0.01 * sin(t); }")
    scenario = tmp_path / "a.toml"
    scenario.write_text(
        'duration = 1\nbody = { shape = { kind = "box", length = 2, width = 1, height = 1 }, '
        'mass = 300 }\nwater = { kind = "shader", path = "sea.hlsl" }'
    )
    main(["check", str(scenario), "--no-advice", "--no-envelope"])
    printed = capsys.readouterr().out
    assert "Assumed" in printed
    assert "sin(t)" not in printed


def test_a_drag_that_the_scene_lacks_is_to_be_added_to_the_script_as_it_is():
    scene = pontoon_boat(drag=bl.forces.BodyDamping(linear=2.4, angular=2.4), duration=5)
    loop = bl.FrameLoop(fps=30, readback="buoyancy", delay=3, damping_per_tick=60)
    found = bl.stability(scene, loop)
    assert re.search(r"With the script as it is, keep .* add a linear drag of", str(found))
    added = [*scene.drag, bl.forces.LinearDrag(found.damping_range[0])]
    assert bl.stability(scene._replace(drag=added), loop).stable
