"""Makes up for what Wine 8 lacks. tools/windows.py installs it as sitecustomize."""

import asyncio
import selectors
import sys
import time

# Wine has no WMI, and Python 3.12 would wait for it.
sys.modules["_wmi"] = None

# Windows's clock ticks 64 times a second. On Wine's finer one, Dask waits for ever to see it rest.
fine_time = time.time
time.time = lambda: int(64 * fine_time()) / 64

# Now and then Wine's sockets fail to wake the event loop beneath Zarr, so it wakes by itself.
LONGEST_SLEEP = 0.005  # s
select = selectors.SelectSelector.select
selectors.SelectSelector.select = lambda self, timeout=None: select(
    self, LONGEST_SLEEP if timeout is None else min(timeout, LONGEST_SLEEP)
)
asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())
