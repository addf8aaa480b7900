"""Compiles the kernels for an NVIDIA and an AMD GPU, with no GPU, and reports registers and spills.

Clang and libclc stand in for the drivers' compilers, and NVIDIA's ptxas allocates its registers.
It fails if a float32 kernel spills.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from buoylab import _opencl

NVIDIA, AMD = "sm_86", "gfx906"
LIBRARIES = Path("/usr/lib/clc")
TARGETS = {
    NVIDIA: (["-target", "nvptx64--nvidiacl", f"-march={NVIDIA}"], "nvptx64--nvidiacl.bc"),
    AMD: (["-target", "amdgcn-mesa-mesa3d", f"-mcpu={AMD}"], f"{AMD}-amdgcn-mesa-mesa3d.bc"),
}


class Usage(NamedTuple):
    kernel: str
    registers: int  # of one work-item; on AMD, its vector registers
    spilled: int  # bytes
    stack: int  # bytes of private memory, spills included


def assembly(source: str, target: str) -> str:
    flags, library = TARGETS[target]
    options = ["-x", "cl", "-cl-std=CL1.2", "-cl-fp32-correctly-rounded-divide-sqrt", "-O3", "-w"]
    linked = ["-nogpulib", "-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(LIBRARIES / library)]
    command = ["clang-14", *options, *flags, *linked, "-S", "-o", "-", "-"]
    return subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def ptxas() -> str:
    wheel = find_spec("nvidia") and find_spec("nvidia.cuda_nvcc")
    folders = [f"{each}/bin" for each in wheel.submodule_search_locations or ()] if wheel else []
    found = shutil.which("ptxas", path=os.pathsep.join([*folders, os.environ["PATH"]]))
    return found or sys.exit("There is no ptxas; pip install nvidia-cuda-nvcc-cu12 has one.")


def on_nvidia(source: str) -> Iterator[Usage]:
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder, "kernels.ptx")
        # ptxas takes this mode only from the driver.
        code.write_text(assembly(source, NVIDIA).replace(", texmode_independent", ""))
        command = [ptxas(), "-v", f"-arch={NVIDIA}", code, "-o", code.with_suffix(".cubin")]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    for part in report.split("Compiling entry function '")[1:]:
        stacks, spills = (
            re.findall(rf"(\d+) bytes {what}", part) for what in ("stack", "spill st")
        )
        [registers] = re.findall(r"Used (\d+) registers", part)
        yield Usage(part.split("'")[0], int(registers), sum(map(int, spills)), int(stacks[0]))


def on_amd(source: str) -> Iterator[Usage]:
    for name, part in re.findall(
        r"\.amdgpu_hsa_kernel (\w+)(.*?); ScratchSize: \d+",
        code := assembly(source, AMD),
        re.DOTALL,
    ):
        [registers] = re.findall(r"; NumVgprs: (\d+)", part)
        stack = re.findall(r"; ScratchSize: (\d+)", code[code.index(part) :])[0]
        spilled = sum(map(int, re.findall(r"; (\d+)-byte Folded Spill", part)))
        yield Usage(name, int(registers), spilled, int(stack))


def usages(source: str) -> list[list[Usage]]:
    found = [list(on_nvidia(source)), list(on_amd(source))]
    if {len(each) for each in found} != {source.count("__kernel ")}:
        raise RuntimeError(f"the compilers' reports lack some kernels: {found}")
    return found


def cell(kernels: list[Usage]) -> str:
    worst = [max(column) for column in list(zip(*kernels, strict=True))[1:]]
    return " | ".join(map(str, worst))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the programs whose names have one of these")
    parser.add_argument("--float64", action="store_true", help="in place of float32")
    arguments = parser.parse_args()
    programs = {
        name: source
        for name, source in _opencl.gpu_programs(arguments.float64)
        if any(word in name for word in arguments.words or [""])
    }
    if not programs:
        parser.error("no program has such a name")
    print(f"| program | {NVIDIA} registers | spilled | stack | {AMD} registers | spilled | stack |")
    print("|---" * 7 + "|")
    spilling = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, found in zip(programs, pool.map(usages, programs.values()), strict=True):
            print(f"| {name} | {' | '.join(map(cell, found))} |", flush=True)
            spilling += [name] * any(each.spilled for kernels in found for each in kernels)
    print("\nEach is the most of a program's kernels; spills and stacks are in bytes.")
    print(f"{len(spilling)} of {len(programs)} programs spill.")
    return int(bool(spilling) and not arguments.float64)


if __name__ == "__main__":
    sys.exit(main())
