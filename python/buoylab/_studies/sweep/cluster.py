"""Sends a sweep's chunks to Dask's workers, and brings back their results and warnings.

Dask runs a lost chunk again. The workers' errors and warnings are raised in the caller's process,
which needs no device of its own. The result's `device` lists those that the workers used.
"""

from __future__ import annotations

import itertools
import reprlib
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib.metadata import version
from typing import Any, TypeVar

from ..._base import checks
from ..._base import threads as _threads
from ..._results.measures import Measured
from ..axes import Axis
from . import chunks
from .chunks import Job, Region

Result = TypeVar("Result")

_WAITING = 2  # chunks handed out for each thread of the cluster


def check_client(client: object) -> None:
    distributed = sys.modules.get("distributed")  # whoever has a client has imported it
    if distributed is None or not isinstance(client, distributed.Client) or client.asynchronous:
        raise ValueError(
            "client must be a dask.distributed.Client that is not asynchronous (pip install "
            f"'buoylab[cluster]'), not {reprlib.repr(client)}"
        )


class Cluster:
    def __init__(self, client: Any, job: Job, threads: int | None) -> None:
        self._client = client
        self._threads = threads or 1
        self._said: set[str] = set()
        # Unlike scattered data, a task's result can be made again when its worker dies.
        self._job = client.submit(_unpack, _Parcel(job), pure=False)
        self.devices: set[str] = set()

    def call(
        self, function: Callable[[Job, Sequence[Axis]], Result], axes: Sequence[Axis]
    ) -> Result:
        """Calls the function on a worker, since this machine need not have the workers' devices."""
        result: Result = self._received(self._submit(function, axes))
        return result

    def measure(
        self, axes: Sequence[Axis], todo: Iterator[Region], report: Callable[[float], object]
    ) -> Generator[tuple[Region, Measured], None, None]:
        """Yields each chunk as it finishes. Few are sent at once, so memory does not grow."""
        from distributed import wait

        flying: dict[Any, Region] = {}
        try:
            while True:
                # The cluster may grow or shrink meanwhile.
                room = _WAITING * max(sum(self._client.nthreads().values()), 1) - len(flying)
                for region in itertools.islice(todo, max(room, 0)):
                    flying[self._submit(_measure, chunks.cut(axes, region))] = region
                if not flying:
                    return
                finished = wait(list(flying), return_when="FIRST_COMPLETED").done
                # Results come before an error, so that none of them is lost.
                for future in sorted(finished, key=lambda future: future.status != "finished"):
                    measured, devices = self._received(future)
                    self.devices |= devices
                    region = flying.pop(future)
                    yield region, measured
                    report(chunks.runs_in(region))
        finally:
            if flying and self._client.status == "running":
                self._client.cancel(list(flying))

    def _submit(self, function: Callable[..., object], axes: Sequence[Axis]) -> Any:
        order = _Parcel((function, axes, self._threads, version("buoylab")))
        return self._client.submit(_buoylab_chunk, self._job, order, pure=False)

    def _received(self, future: Any) -> Any:
        result, messages = future.result()
        for message in messages:
            if (gist := "".join(filter(str.isalpha, message))) not in self._said:
                self._said.add(gist)
                checks.warn(message)
        return result


class _Parcel:
    """Keeps Dask from looking for tasks inside our tuples and lists."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unpack(parcel: _Parcel) -> Any:
    return parcel.content


def _buoylab_chunk(job: Job, order: _Parcel) -> tuple[object, list[str]]:
    """Measures one chunk on a worker. Dask's dashboard shows this function's name."""
    function, axes, threads, wanted = order.content
    if version("buoylab") != wanted:
        raise ValueError(f"a worker has buoylab {version('buoylab')}, and this machine {wanted}")
    with _threads.limited_to(threads), _listener.listening() as messages:
        return function(job, axes), messages


def _measure(job: Job, axes: Sequence[Axis]) -> tuple[Measured, set[str]]:
    measured = chunks.measure(chunks.evaluator_of(job, axes), job, axes, lambda runs: None)
    return measured, chunks.devices_of(job, axes)


class _Listener:
    """Collects each task's warnings.

    Python's hook for them belongs to the process, so the first of a worker's threads to come sets
    it, and the last to leave restores it.
    """

    def __init__(self) -> None:
        self._messages: ContextVar[list[str] | None] = ContextVar("warnings", default=None)
        self._lock = threading.Lock()
        self._tasks = 0
        self._hook = ExitStack()

    @contextmanager
    def listening(self) -> Iterator[list[str]]:
        with self._lock:
            if self._tasks == 0:
                self._hook.enter_context(warnings.catch_warnings())
                warnings.simplefilter("always", checks.BuoylabWarning)
                warnings.showwarning = self._collector(warnings.showwarning)
            self._tasks += 1
        messages: list[str] = []
        token = self._messages.set(messages)
        try:
            yield messages
        finally:
            self._messages.reset(token)
            with self._lock:
                self._tasks -= 1
                if self._tasks == 0:
                    self._hook.close()

    def _collector(self, show: Callable[..., None]) -> Callable[..., None]:
        def collect(message: Warning | str, *details: Any) -> None:
            messages = self._messages.get()
            if messages is not None and isinstance(message, checks.BuoylabWarning):
                messages.append(str(message))
            else:
                show(message, *details)

        return collect


_listener = _Listener()
