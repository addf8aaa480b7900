"""Ctrl-C ends work that would otherwise take hours."""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.platform]

SCRIPT = """
import signal, sys, threading, buoylab as bl
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
scene = bl.examples.scene()._replace(buoyancy=bl.forces.Hull(max_edge=0.03), duration=5000)
loop = bl.FrameLoop(backend=sys.argv[1])
bl.simulate(scene._replace(duration=0.02), loop)
# As on Windows, the signal arrives in another thread, so it breaks no wait of the main one.
threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print("interrupted")
print(bl.simulate(bl.examples.scene(), loop).status.item())
"""


@pytest.mark.parametrize(
    ("call", "backend_name"),
    [
        ("bl.simulate(scene, bl.Reference())", "cpu"),
        ("bl.simulate([scene] * 20, loop, threads=2)", "cpu"),
        ("bl.sweep(scene, loop, {'fps': [30, 40, 50]}, metrics=['capsized'], threads=2)", "cpu"),
        ("bl.compare(scene, threads=2)", "cpu"),
        ("bl.simulate(scene, loop)", "opencl"),
    ],
)
def test_ctrl_c(call, backend_name, request):
    if backend_name == "opencl":
        request.getfixturevalue("device")
    command = [sys.executable, "-c", SCRIPT.format(call=call), backend_name]
    output = subprocess.check_output(command, text=True, timeout=120)
    assert output.split() == ["interrupted", "ok"]
