"""The report and a notebook's widgets in headless Chromium. `./run test-browser` runs these.

Their screenshots go to build/screenshots.
"""

import shutil
import socket
import subprocess
import sys

import nbformat
import pytest
from buoylab._cli import main
from paths import ROOT
from playwright.sync_api import expect, sync_playwright

SCREENSHOTS = ROOT / "build" / "screenshots"
SCREEN = {"width": 1280, "height": 800}
CELLS = [
    "import buoylab as bl\nboat = bl.examples.boat()\nboat.shape",
    "bl.examples.sea()",
    "floats, drag = bl.forces.Pontoons.fit(boat, 7), bl.forces.LinearDrag(2)\n"
    "scene = bl.Scenario(boat, bl.examples.sea(), buoyancy=floats, drag=drag)\n"
    "bl.metrics.table(bl.compare(scene, fps=30, delay=2))",
    # This takes over a second, so it shows a bar.
    "over = {'fps': range(15, 145), 'delay': range(7), 'drag.rate': range(1, 33)}\n"
    "study = bl.sweep(scene, bl.FrameLoop(readback='force'), over, threads=1)\n"
    "study",
    "bl.metrics.table(study)",
    "bl.plot.explore(scene)",
]


@pytest.fixture
def page():
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport=SCREEN)
        browser.close()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_the_report_shows_its_answer_first(page, tmp_path):
    report, requests = tmp_path / "report.html", []
    scenario = ROOT / "examples/regression_suite/scenarios/launch.toml"
    options = ["--fps", "20", "--readback", "force", "--delay", "3", "--report", str(report)]
    assert main(["check", str(scenario), *options]) == 1
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.screenshot(path=SCREENSHOTS / "report.png", full_page=True)

    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    expect(page.locator(".answer")).to_contain_text("Unstable")
    for name in ("At rest in calm water", "Motion"):
        box = page.get_by_alt_text(name).bounding_box()
        assert box["height"] > 200
        assert box["y"] + box["height"] < SCREEN["height"]
    assert page.get_by_alt_text("Where it is stable").bounding_box()["y"] < SCREEN["height"]
    assert page.locator("h2").last.inner_text().startswith("Assumed")
    assert not overflows(page)
    page.set_viewport_size({"width": 400, "height": 800})
    page.screenshot(path=SCREENSHOTS / "report_on_a_phone.png")
    assert not overflows(page)


@pytest.fixture
def notebook_address(tmp_path):
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "voila", "a.ipynb", "--no-browser", "--Voila.ip=127.0.0.1"]
    with subprocess.Popen(
        [*command, f"--port={port}"], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any(f":{port}" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_a_notebook_shows_pictures_and_its_controls_work(page, notebook_address):
    page.goto(notebook_address, timeout=120_000)
    verdict = page.locator(".widget-html-content b")
    expect(verdict).to_have_text("unstable", timeout=120_000)
    assert page.locator(".jp-RenderedImage img").count() == 2
    assert page.locator(".progress-bar-danger").count() == 0
    assert not page.get_by_text("Error displaying widget").count()
    assert not page.get_by_text('"arguments"').count()
    expect(page.get_by_text("CPU analytic")).to_be_visible()
    for table in page.locator("table.dataframe").all():
        assert table.bounding_box()["width"] < 900

    picture = page.locator("img.widget-image")
    before = picture.get_attribute("src")
    page.get_by_label("Remedy").select_option("extrapolate")
    expect(verdict).to_have_text("stable", timeout=30_000)
    expect(picture).not_to_have_attribute("src", before)
    page.get_by_label("Remedy").select_option("none")
    expect(verdict).to_have_text("unstable", timeout=30_000)
    frame_rate = page.locator(".widget-hslider", has_text="Frame rate").locator(".noUi-base")
    frame_rate.click(position={"x": 0.9 * frame_rate.bounding_box()["width"], "y": 2})
    expect(verdict).to_have_text("stable", timeout=30_000)
    page.set_viewport_size({"width": 1000, "height": 3200})
    page.screenshot(path=SCREENSHOTS / "notebook.png")
