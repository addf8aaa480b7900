"""Runs the notebooks, and saves each with its outputs."""

import argparse
import base64
import io
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

FOLDER = Path(__file__).resolve().parents[1] / "notebooks"
MAX_BYTES = 1_000_000
FRAME = re.compile(r'frames\[\d+\] = "data:image/png;base64,([^"]*)"')  # of a film
WIDGET = "application/vnd.jupyter.widget-view+json"


def refreshed(path: Path) -> str:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        resources = {"metadata": {"path": folder}}
        options = {"record_timing": False, "store_widget_state": False}
        NotebookClient(notebook, timeout=900, resources=resources, **options).execute()
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if keep_still(output)]
    return str(nbformat.writes(notebook)) + "\n"


def keep_still(output: nbformat.NotebookNode) -> bool:
    """Leaves only its picture of a widget or a film, and says whether anything is left to show."""
    data = output.get("data", {})
    is_widget = data.pop(WIDGET, None) is not None
    if frames := FRAME.findall(data.get("text/html", "")):
        data["image/png"] = re.sub(r"[\\\s]", "", frames[len(frames) // 2])
    if "image/png" in data:
        output.data = {"image/png": with_palette(data["image/png"]), "text/plain": "a picture"}
    return "image/png" in data or not is_widget


def with_palette(png: str) -> str:
    """A plot looks the same in 256 colors, and takes a third of the room. Both are in base 64."""
    image, saved = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"), io.BytesIO()
    image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        saved, "PNG", optimize=True
    )
    return base64.b64encode(saved.getvalue()).decode()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the notebooks whose names have one of these")
    words = parser.parse_args().words or [""]
    paths = [p for p in sorted(FOLDER.glob("*.ipynb")) if any(word in p.name for word in words)]
    if not paths:
        parser.error("no notebook has such a name")
    os.environ.pop("MPLBACKEND", None)
    for path in paths:
        content = refreshed(path).encode()
        print(f"{path.name}: {len(content) / 1000:,.0f} kB", flush=True)
        if len(content) >= MAX_BYTES:
            sys.exit(f"{path.name} was not saved, since the limit is {MAX_BYTES / 1000:,.0f} kB.")
        path.write_bytes(content)
    return 0


if __name__ == "__main__":
    sys.exit(main())
