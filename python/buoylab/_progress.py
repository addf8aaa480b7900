"""A progress bar: a widget in Jupyter, and text in a terminal."""

from __future__ import annotations

import importlib.util
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _checks
from ._threads import Item, Result, parallel_map

if TYPE_CHECKING:
    from tqdm import tqdm

_QUIET_SECONDS = 1


def progress_bar(total: int, shown: bool, *, done: int = 0, noun: str = "runs") -> tqdm[Any]:
    """It appears once the work has taken a second, and leaves nothing behind."""
    # Without ipywidgets, tqdm.auto warns in a notebook.
    module = "tqdm.auto" if importlib.util.find_spec("ipywidgets") else "tqdm"
    bar: tqdm[Any] = importlib.import_module(module).tqdm(
        total=total,
        initial=done,
        bar_format=f"{total:,} {noun} " + "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}",
        delay=_QUIET_SECONDS,
        leave=False,
        disable=not _checks.flag("progress", shown),
    )
    return bar


def map_with_bar(
    function: Callable[[Item], Result], items: Sequence[Item], shown: bool, noun: str
) -> list[Result]:
    """On threads. Such work is short, so its bar is kept out of logs and pipes."""
    is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if not (_checks.flag("progress", shown) and is_watched):
        return parallel_map(function, items)
    lock = threading.Lock()
    with progress_bar(len(items), shown, noun=noun) as bar:

        def counted(item: Item) -> Result:
            result = function(item)
            with lock:
                bar.update()
            return result

        return parallel_map(counted, items)
