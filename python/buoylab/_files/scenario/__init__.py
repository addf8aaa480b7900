"""Scenario files: TOML that says what the Python values say, in the same words."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .file import ScenarioFile


def read_scenario(path: str | os.PathLike[str]) -> ScenarioFile:
    """The `scene`, `loop` and `reference` in a TOML file. Paths in it are relative to it.

    The file may be UTF-8, UTF-16 or Windows-1252, with any line endings. Its `format` is 1 if left
    out.
    """
    from .file import from_document, read_document  # pydantic is slow to import

    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must be the path of a TOML file, not a {type(path).__name__}")
    file = Path(path).expanduser()
    return from_document(read_document(file), file)
