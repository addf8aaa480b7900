"""The notebooks run as written."""

import nbformat
import pytest
from manual import ROOT
from nbclient import NotebookClient

pytestmark = pytest.mark.slow


@pytest.mark.filterwarnings("ignore:Jupyter is migrating")
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook_runs_and_draws_without_a_warning(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output for output in outputs if "Warning" in output.get("text", "")]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook_is_saved_with_its_plots(path):
    cells = [each for each in nbformat.read(path, as_version=4).cells if each.cell_type == "code"]
    assert [each.execution_count for each in cells] == list(range(1, len(cells) + 1)), (
        "./run notebooks"
    )
    assert any("image/png" in output.get("data", {}) for each in cells for output in each.outputs)
    assert path.stat().st_size < 1_000_000
