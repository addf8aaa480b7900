import io
import subprocess
import sys
from html.parser import HTMLParser

import buoylab as bl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from buoylab._base import progress
from buoylab._results import display
from buoylab.plot._painting import dry_parts
from cases import BOAT, late_loop, pontoon_boat, raft
from PIL import Image

MARKUP = '<img src=x alt="a">&amp; $a$ </table>'


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_a_scenario_shows_its_parts_with_units():
    text = Page(pontoon_boat()._repr_html_()).text
    for part in ("mass 1200 kg", "wavelength [24, 11, 5] m", "Pontoons", "rate 2 1/s", "4 s"):
        assert part in text
    text = Page(bl.Scenario(bl.examples.boat(), bl.waves.Calm())._repr_html_()).text
    for part in ("Mesh of 104 faces", "nothing damps the body", "at rest on the water"):
        assert part in text


@pytest.mark.parametrize("repeats", [1, 20])
def test_a_users_text_stays_text(repeats):
    class Rise:
        def __call__(self, x, y, t):
            return 0.0

        def __repr__(self):
            return MARKUP * repeats

    page = Page(pontoon_boat(water=bl.waves.Function(Rise()))._repr_html_())
    assert MARKUP * repeats in page.text
    assert "img" not in page.tags


def test_a_large_scene_makes_a_small_page():
    waves = bl.waves.Gerstner(np.full(5000, 1e-5), np.linspace(3, 30, 5000), 0)
    assert len(pontoon_boat(water=waves)._repr_html_()) < 5000


@pytest.mark.slow
@pytest.mark.parametrize("is_terminal", [True, False])
def test_compare_and_identify_show_a_bar_only_to_a_person(is_terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    pytest.importorskip("ipykernel")  # Importing it does not make this a notebook.
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    result = bl.compare(pontoon_boat(), progress=False)
    assert stream.getvalue() == ""
    bl.compare(pontoon_boat())
    bl.identify(result.sel(solver="force"), pontoon_boat(), fps=60)
    assert ("4 runs" in stream.getvalue()) == is_terminal
    assert ("4 stages" in stream.getvalue()) == is_terminal


def test_dry_parts_have_the_area_above_the_waterline():
    corners = np.array([[[0, 0, -1], [2, 0, -1], [0, 0, 1.0]]] * 3)
    heights = np.array([[-1, -1, 1], [1, 1, -1], [1, 1, 1.0]])
    x, _, z = np.moveaxis(dry_parts(corners, heights), -1, 0)
    areas = (x * np.roll(z, -1, 1) - z * np.roll(x, -1, 1)).sum(axis=1) / 2
    assert areas.tolist() == [0.5, 1.5, 2]


def drawn(panel, layer):
    return np.concatenate([path.vertices for path in panel.collections[layer].get_paths()])


def test_the_animation_draws_each_boat_at_its_height(tmp_path):
    scene = raft(start=bl.Pose((0, 0, 0.2)), duration=1)
    result = bl.compare(scene, {"$mine$": late_loop("force", fps=30)})
    # Seen level from the side, the picture's y is the world's z.
    movie = bl.plot.animate(result, scene, t=(0, 0.5), fps=10, azimuth=-90, elevation=1e-6)
    movie.save(tmp_path / "boats.gif", writer="pillow")
    with Image.open(tmp_path / "boats.gif") as image:
        assert image.n_frames == 6
    panels = plt.gcf().axes
    for panel, height in zip(panels, result.position.sel(time=0.5, axis="z").values, strict=True):
        assert drawn(panel, 2).min(axis=0) == pytest.approx([-2, height - 0.25], abs=1e-5)
        assert drawn(panel, 3)[:, 1].min() == pytest.approx(0, abs=1e-5)
        assert drawn(panel, 3)[:, 1].max() == pytest.approx(height + 0.25, abs=1e-5)
    assert panels[1].get_title().startswith(r"\$mine\$")


def test_several_bodies_and_one_that_blows_up():
    scenes = [raft(duration=2), raft(duration=2, body=bl.Body(bl.Sphere(1), mass=1e-3))] * 3
    result = bl.simulate(scenes[:5], late_loop("force", fps=30))
    assert result.status[1] == "diverged"
    html = bl.plot.animate(result, scenes[:5], fps=1)._repr_html_()
    assert html.count("data:image/png") == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"t": (0, 9)}, "within the result's times, 0 to 4 s"),
        ({"fps": 1e12}, "the limit is 1,000"),
        ({"elevation": -5}, "elevation must be"),
        ({"scene": "boat"}, "must be a Scenario"),
        ({"scene": [pontoon_boat()] * 2}, "one for each body"),
    ],
)
def test_bad_animations_are_named(options, message):
    run = bl.simulate(pontoon_boat(), bl.FrameLoop())
    with pytest.raises(ValueError, match=message):
        bl.plot.animate(run, **{"scene": pontoon_boat()} | options)


@pytest.mark.slow
def test_the_explorer_follows_its_sliders():
    pytest.importorskip("ipywidgets")
    row, verdict, picture = bl.plot.explore(pontoon_boat()).children
    readback, _, fps, delay, damping = row.children
    rates = BOAT["calm_water"]["force_readback_delay_2_growth_rate"]
    said = f"unstable: a small disturbance doubles every {np.log(2) / rates['30']:.2g} s"
    assert Page(verdict.value).text == said
    pictures = {bytes(picture.value)}

    def slide(control, value):
        control.value = value
        pictures.add(bytes(picture.value))
        return Page(verdict.value).text

    assert slide(fps, 60).endswith(f"halves every {np.log(2) / -rates['60']:.2g} s")
    assert slide(delay, 3).startswith("unstable")
    assert slide(readback, "none").startswith("stable")
    assert delay.disabled
    assert slide(damping, 0) == "marginal"
    assert len(pictures) == 5
    assert plt.get_fignums() == []


def test_the_explorer_slides_any_number_and_shows_what_goes_wrong():
    pytest.importorskip("ipywidgets")
    row, verdict, _ = bl.plot.explore(pontoon_boat(), damping="body.mass").children
    mass = row.children[-1]
    assert (mass.value, mass.max, mass.description) == (1200, 4800, "Damping (kg)")
    mass.value = 4800
    assert "no equilibrium" in verdict.value
    mass.value = 0
    assert "mass must be above 0" in verdict.value
    with pytest.raises(ValueError, match="unknown axis"):
        bl.plot.explore(pontoon_boat(), damping="drag.rat")


def test_the_public_names_import_no_heavy_library():
    heavy = [
        "dask",
        "distributed",
        "zarr",
        "ipywidgets",
        "tqdm",
        "xarray",
        "pandas",
        "matplotlib",
        "scipy",
        "trimesh",
    ]
    code = f"import sys; from buoylab import *; print([m for m in {heavy} if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_explorer_has_a_remedy_and_keeps_its_legend_off_the_curves(monkeypatch):
    from matplotlib.figure import Figure

    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))
    row, verdict, _ = bl.plot.explore(pontoon_boat(duration=3, start=None)).children
    assert ">unstable<" in verdict.value
    row.children[1].value = "extrapolate"
    assert ">stable<" in verdict.value
    row.children[0].value, row.children[1].value = "height", "linearize"
    assert "does nothing under height readback" in verdict.value
    legend = figures[-1].legends[0].get_window_extent()
    assert not any(legend.overlaps(each.bbox) or each.get_legend() for each in figures[-1].axes)


def test_a_finished_bar_is_full():
    with progress.progress_bar(10, True) as bar:
        bar.update(9.999)
    assert bar.n == 10


def test_meshes_and_waters_show_a_picture():
    ocean = bl.waves.FFTOcean(bl.spectra.Jonswap(hs=1, tp=5), size=128, resolution=256)
    for each in (bl.examples.boat().shape, bl.examples.sea(), ocean, ocean + bl.examples.sea()):
        pixels = plt.imread(io.BytesIO(each._repr_png_()))[..., :3]
        assert (np.ptp(pixels, axis=2) > 0.1).mean() > 0.1  # Only the subject has color.
    assert bl.waves.Calm()._repr_png_() is None
    assert not plt.get_fignums()


def test_the_waterline_is_drawn_at_the_draft():
    scene = bl.Scenario(bl.Body(bl.Box(4, 2, 1), density=410), bl.examples.sea())
    assert bl.plot.waterline(scene).get_title() == "Draft 400 mm, heel 0.0°, trim 0.0°"
    with pytest.raises(ValueError, match="sinks"):
        bl.plot.waterline(scene._replace(body=bl.Body(bl.Box(4, 2, 1), density=4100)))


def test_a_result_shows_no_json_and_keeps_it():
    result = bl.simulate(pontoon_boat(duration=0.1), bl.FrameLoop())
    assert "arguments" in result._repr_html_()
    assert "arguments" not in display.brief_html(result)
    assert bl.inputs(result)["scene"].duration == 0.1


def test_the_table_is_shown_with_units_and_holds_si_values():
    table = bl.metrics.table(bl.compare(pontoon_boat(duration=1), fps=30, delay=2))
    millimeters = f"{1000 * table.loc['none', 'heave_error']:.3g}"
    for shown in (
        repr(table),
        table.to_string(),
        repr(table[["heave_error"]]),
        table._repr_html_(),
    ):
        assert all(each in shown for each in ("CPU analytic", "heave_error (mm)", millimeters))
    assert max(map(len, repr(table).splitlines())) < 100
    assert "mm" not in repr(table[["heave_error"]] * 1000)
    long = bl.metrics.table(
        bl.sweep(pontoon_boat(duration=0.2), bl.FrameLoop(), {"fps": range(30, 60)})
    )
    assert "20 of 30 runs and 6 of" in repr(long)
    assert max(map(len, repr(long).splitlines())) < 110


def test_a_map_marks_your_setting():
    over = {"fps": [15, 20, 30, 60], "delay": range(3)}
    study = bl.sweep(pontoon_boat(), bl.FrameLoop(readback="force"), over, metrics=["growth_rate"])
    [star] = [
        each for each in bl.plot.stability(study, mark=(45, 2)).lines if each.get_marker() == "*"
    ]
    assert star.get_xydata().tolist() == [[2.5, 2]]  # The uneven rates have equal cells.
    with pytest.raises(ValueError, match="its fps is 90"):
        bl.plot.stability(study, mark=(90, 2))
