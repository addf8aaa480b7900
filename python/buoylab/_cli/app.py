"""The commands and their options."""

import io
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from .options import (
    BodyOptions,
    CheckOutput,
    Engine,
    LogOptions,
    LogReading,
    LoopOptions,
    Output,
    PageOutput,
    Source,
    flag,
    option,
    spread,
)
from .running import CRASHED, run

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,  # rich takes longer to import than all the rest
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Saved = Annotated[Path | None, option("NC", "Save the result, as buoylab.save does.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"buoylab {version('buoylab')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Validate real-time buoyancy.

    Exits with 0 for a pass, 1 for a failed requirement or baseline, and 2 for bad input.
    """


@app.command()
@spread
def check(
    boat: Source,
    loop: LoopOptions,
    logged: LogOptions,
    output: CheckOutput,
    baseline: Annotated[
        bool | None, flag("--baseline/--no-baseline", "Demand one, or ignore it.")
    ] = None,
    update: Annotated[bool, flag("--update-baseline", "Write the baseline.")] = False,
    advice: Annotated[bool, flag("--advice/--no-advice", "Look for fixes.")] = True,
    envelope: Annotated[
        bool, flag("--envelope/--no-envelope", "Find the drop, sea and speed that it can take.")
    ] = True,
) -> None:
    """Give the verdict, and check requirements and baseline."""
    run("check.check", output, boat, loop, logged, baseline, update, advice, envelope)


@app.command()
@spread
def compare(
    boat: Source, loop: LoopOptions, logged: LogOptions, output: PageOutput, out: Saved = None
) -> None:
    """Run the reference and each readback mode side by side."""
    run("studies.compare", output, boat, loop, logged, out, out=(out, ".nc"))


@app.command()
@spread
def identify(
    boat: Source,
    loop: LoopOptions,
    reading: LogReading,
    output: PageOutput,
    log: Annotated[
        Path | None, typer.Argument(metavar="LOG", help="By default that of the file's [log].")
    ] = None,
) -> None:
    """Find the loop that explains a log, and what its scene has otherwise."""
    run("logs.identify", output, boat, log, loop, reading)


@app.command()
@spread
def sweep(
    boat: Source,
    loop: LoopOptions,
    output: PageOutput,
    over: Annotated[
        list[str] | None,
        option("KEY=VALUES", "An axis: fps=15:144, fps=20:120:10 or drag.rate=1,2,4. Repeat it."),
    ] = None,
    metric: Annotated[list[str] | None, option("NAME", "Keep only these. Repeat it.")] = None,
    store: Annotated[Path | None, option("ZARR", "Keep finished runs here, and resume.")] = None,
    out: Saved = None,
) -> None:
    """Measure every combination of some settings."""
    run("studies.sweep", output, boat, loop, over, metric, store, out, out=(out, ".nc"))


@app.command()
@spread
def hydrostatics(boat: Source, output: PageOutput, engine: Engine = None) -> None:
    """Show how the true shape floats in calm water."""
    run("bodies.hydrostatics", output, boat, engine)


@app.command()
@spread
def pontoons(
    boat: Source,
    output: Output,
    count: Annotated[int | None, option("N", "To fit. By default the file's own, or 7.")] = None,
    engine: Engine = None,
) -> None:
    """Fit pontoons, and export them with the mass properties."""
    run("bodies.pontoons", output, boat, count, engine)


@app.command()
@spread
def vectors(
    boat: Source,
    loop: LoopOptions,
    engine: Engine = None,
    count: Annotated[int, option("N", "Of heights, and of forces.")] = 32,
    seed: Annotated[int, option("N", "Of the random places, poses and times.")] = 0,
    out: Annotated[Path | None, option("JSON", "Write them here, not to the terminal.")] = None,
) -> None:
    """Export reference heights and forces for unit tests."""
    output = Output(as_json=out is None)
    run("vectors.vectors", output, boat, loop, engine, count, seed, out, out=(out, ".json"))


@app.command()
@spread
def devices(output: Output) -> None:
    """List the backends of this machine."""
    run("starting.devices", output)


@app.command()
@spread
def init(
    boat: Source,
    loop: LoopOptions,
    logged: LogOptions,
    output: Output,
    out: Annotated[Path | None, option("TOML", "By default the mesh's name, or boat.toml.")] = None,
) -> None:
    """Write a scenario file to start from."""
    run("starting.init", output, boat, loop, logged, out)


@app.command()
@spread
def logger(
    output: Output,
    engine: Annotated[str | None, option("NAME", "godot, unity or unreal.")] = None,
    out: Annotated[Path | None, option("PATH", "A file or a folder; by default this one.")] = None,
) -> None:
    """Write a script that logs a body in your engine."""
    run("logs.logger", output, engine, out)


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files."""
    from .._files.scenario.schema import schema_text

    sys.stdout.write(schema_text())


@app.command()
@spread
def demo(
    body: BodyOptions,
    output: PageOutput,
    mesh: Annotated[
        Path | None, typer.Argument(help="Your boat; by default a generated 5 m motorboat.")
    ] = None,
    drag: Annotated[float, option("RATE", "Linear drag (1/s).")] = 2.0,
    fps: Annotated[float, option("RATE", "Of the comparison.")] = 30,
    delay: Annotated[int, option("FRAMES", "Of the comparison.")] = 2,
    backend: Annotated[str, option("NAME", "cpu, opencl or a device.")] = "cpu",
    out: Annotated[Path, option("FOLDER", "For the plots.")] = Path("demo-output"),
) -> None:
    """Show what a late GPU readback does to a floating boat."""
    run("demo.demo", output, mesh, body, drag, fps, delay, backend, out)


def main(arguments: Sequence[str] | None = None) -> int:
    # A Windows pipe has the local code page, which may lack a minus sign or a file's name.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(None if arguments is None else list(arguments), prog_name="buoylab")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception:  # Python's own exit code would read as a failed requirement
        traceback.print_exc()
        return CRASHED
    return 0
