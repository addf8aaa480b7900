"""A progress bar: a widget in Jupyter, and text in a terminal."""

from __future__ import annotations

import importlib.util
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from . import checks
from .threads import Item, Result, parallel_map

if TYPE_CHECKING:
    from tqdm import tqdm

_QUIET_SECONDS = 1


@contextmanager
def progress_bar(
    total: int, shown: bool, *, done: int = 0, noun: str = "runs"
) -> Iterator[tqdm[Any]]:
    """It appears once the work has taken a second, and leaves nothing behind."""
    # Without ipywidgets, tqdm.auto warns in a notebook.
    module = "tqdm.auto" if importlib.util.find_spec("ipywidgets") else "tqdm"
    bar: tqdm[Any] = importlib.import_module(module).tqdm(
        total=total,
        initial=done,
        bar_format=f"{total:,} {noun} " + "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}",
        delay=_QUIET_SECONDS,
        leave=False,
        disable=not checks.flag("progress", shown),
    )
    with bar:
        yield bar
        bar.n = total  # Jupyter keeps a bar that stops short, and turns it red.
        if widget := getattr(bar, "container", None):
            # A widget that is closed leaves an error in its place in some front ends.
            widget.layout.display, bar.leave = "none", True


def is_in_notebook() -> bool:
    """Other programs import ipykernel too, so this looks for a kernel that is running."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def counting(total: int, shown: bool, noun: str) -> Iterator[Callable[[], None]]:
    """Gives a function that counts one step. The work is short, so its bar stays out of logs."""
    is_watched = is_in_notebook() or bool(sys.stderr and sys.stderr.isatty())
    if not (checks.flag("progress", shown) and is_watched):
        yield lambda: None
        return
    lock = threading.Lock()
    with progress_bar(total, shown, noun=noun) as bar:

        def count() -> None:
            with lock:
                bar.update()

        yield count


def map_with_bar(
    function: Callable[[Item], Result], items: Sequence[Item], shown: bool, noun: str
) -> list[Result]:
    """Maps on threads, and counts each item as it is done."""
    with counting(len(items), shown, noun) as count:

        def counted(item: Item) -> Result:
            result = function(item)
            count()
            return result

        return parallel_map(counted, items)
