"""Writes a file whole or not at all."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def target_of(path: Path) -> Path:
    """The file that `write` replaces, past any ~, .. or link."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111  (never raises)


def write(path: Path, content: str | bytes | memoryview) -> None:
    """Makes its folder. A failure, such as a full disk, leaves what was there before."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    target = path.expanduser()
    try:
        if target.exists() and not target.is_file():  # a pipe or a terminal cannot be replaced
            target.write_bytes(data)
            return
        target = target_of(target)  # so that a link stays a link
        target.parent.mkdir(parents=True, exist_ok=True)
        _replace(target, data)
    except OSError as error:
        cause = error.strerror
        if isinstance(error, PermissionError) and os.name == "nt":
            cause = f"{cause}. Close it if another program has it open"
        raise OSError(error.errno, f"cannot write {path}: {cause}") from None


def _replace(target: Path, data: bytes | memoryview) -> None:
    with draft_of(target) as draft, draft.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        # On Windows a mode is only "read-only", and such a draft could not be removed.
        if target.exists() and os.name == "posix":
            shutil.copymode(target, draft)


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """A free name beside the target, for a file or folder that replaces it on success."""
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        yield draft
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()
