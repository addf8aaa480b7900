"""What the figures were measured on."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

import buoylab as bl

PACKAGES = ("buoylab", "numpy", "numba", "scipy", "trimesh", "manifold3d")


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    text = listing.read_text() if listing.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", text, re.MULTILINE))
    if len(fields) < 3:
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def description() -> list[str]:
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    devices = [
        f"OpenCL {number}: {device.name} ({device.kind}, {device.platform})"
        for number, device in enumerate(bl.devices())
    ]
    return [
        f"{processor()}, {platform.system()}, Python {platform.python_version()}",
        versions,
        *(devices or ["OpenCL: no device"]),
    ]
