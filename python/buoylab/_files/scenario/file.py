"""A whole scenario file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ..._base import checks
from ..._geometry.body import Body
from ..._model.scenario import Scenario
from ..._model.solvers import FrameLoop
from ..._solve.reference import ReferenceSpec
from ..._studies.axes import check_each_value, parse_axes
from ..._studies.logs.reading import read_log
from . import limits, text
from .building import Builder, located
from .forms import Form, named
from .kinds import Kind, Parameter, kinds_of, parameters_of
from .limits import Requirement
from .tables import Key, TomlTable, inside, keys_of, table_of

FORMAT = 1

_UNSET = object()  # a default that is not None, so that "none" can be said


@dataclass(frozen=True)
class ScenarioFile:
    """What `read_scenario` returns.

    Attributes:
        loop: `FrameLoop()` if the file has none.
        reference: for `compare` and `sweep`; None if the file has none.
    """

    path: Path
    scene: Scenario
    loop: FrameLoop
    reference: ReferenceSpec = None
    _requirements: tuple[Requirement, ...] = field(default=(), repr=False)
    _baseline: Mapping[str, Any] | bool | None = field(default=None, repr=False)
    _log: Mapping[str, Any] = field(default_factory=dict, repr=False)
    _document: Mapping[str, Any] = field(default_factory=dict, repr=False)


def read_document(file: Path) -> dict[str, Any]:
    try:
        return text.read_toml(file)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None


def from_document(
    document: Mapping[str, Any], file: Path, body: Body | None = None
) -> ScenarioFile:
    """`body` is the document's, if that has been made already."""
    try:
        return _built(document, file, body)
    except ValueError as error:
        raise located(error, str(file)) from error.__cause__
    except RecursionError:
        raise ValueError(f"{file}: its tables are nested too deeply") from None


def _built(document: Mapping[str, Any], file: Path, body: Body | None) -> ScenarioFile:
    stated = document.get("format", FORMAT)
    if isinstance(stated, int) and stated > FORMAT:
        raise ValueError(f"it has format {stated}, and this buoylab reads {FORMAT}; upgrade it")
    builder = Builder(file.parent, _usual_places())
    table = file_table()
    given = table.checked(document, "", builder.elsewhere)
    checks.whole("format", given.pop("format", FORMAT), FORMAT, FORMAT)
    require, baseline = given.pop("require", []), given.pop("baseline", None)
    if isinstance(baseline, dict):
        baseline = baseline_table().checked(baseline, "baseline")
        for name in set(baseline) - {"file"}:
            checks.non_negative(f"baseline.{name}", baseline[name])
        if "file" in baseline:
            baseline["file"] = builder.path(baseline["file"], "baseline.file")
    log = log_table().checked(given.pop("log", {}), "log")
    log = builder.arguments(log_table().keys, log, "log")

    builder.scene["free"] = builder.argument(
        table.keys["free"].form, given.pop("free", None), "free"
    )
    for name, made in (("body", body), ("water", None)):
        data = given.pop(name)
        builder.scene[name] = made or builder.argument(table.keys[name].form, data, name)
    arguments = builder.scene | builder.arguments(table.keys, given, "")
    loop, reference = arguments.pop("loop", FrameLoop()), arguments.pop("reference", None)
    scene = builder.made(_plain(Scenario), arguments, "")
    requirements = requirements_of(require, scene, loop, builder)
    if loop.readback != "none" and loop.delay is None:
        loop = loop._replace(delay=_longest_delay(requirements))
    return ScenarioFile(file, scene, loop, reference, requirements, baseline, log, document)


def _longest_delay(requirements: tuple[Requirement, ...]) -> int | None:
    """The file's own delay, where it gives only those to sweep."""
    swept = [delay for each in requirements for delay in each.over.get("delay", ())]
    return max((delay for delay in swept if isinstance(delay, int)), default=None)


def requirements_of(
    given: Any, scene: Scenario, loop: FrameLoop, builder: Builder
) -> tuple[Requirement, ...]:
    found = []
    for index, data in enumerate(given if isinstance(given, list) else [given]):
        where = f"require.{index}" if isinstance(given, list) else "require"
        checked = limits.require_table().checked(data, where, builder.elsewhere)
        over = over_of(checked.get("over", {}), inside(where, "over"), builder)
        check_over(scene, loop, over)
        found.append(Requirement(limits.limits_of(checked, where), over))
    return tuple(found)


def over_of(given: Mapping[str, Any], where: str, builder: Builder) -> dict[str, list[Any]]:
    """An argument of the loop or the scene takes what its own key takes, tables included."""
    over = {}
    for path, values in limits.axes_of(given, where):
        name = path.removeprefix("loop.")
        owners = [FrameLoop] if name != path else [Scenario, FrameLoop]
        for table in (table_of(_plain(each)) for each in owners):
            if name in table.keys and table.keys[name].argument == name:
                one = TomlTable(name, {name: table.keys[name]})
                values = [
                    None
                    if each == "none" and one.keys[name].form.has_none
                    else builder.arguments(one.keys, one.checked({name: each}, where), where)[name]
                    for each in values
                ]
                break
        over[path] = values
    return over


def check_over(scene: Scenario, loop: FrameLoop, over: Mapping[str, Any]) -> None:
    if over:
        axes = parse_axes(over)
        check_each_value(scene, [axis for axis in axes if not axis.is_of_loop])
        check_each_value(loop, [axis for axis in axes if axis.is_of_loop])


@cache
def file_table() -> TomlTable:
    require = named("require")
    own = {
        "format": Parameter(int, FORMAT, f"of this file: {FORMAT}"),
        **_plain(Scenario).parameters,
        "loop": Parameter(FrameLoop, None, "how the game answers the scenario"),
        "reference": Parameter(ReferenceSpec, None, "what errors are measured against"),
    }
    others = {
        "require": (
            {"a table": require, "a list of tables": list[require]},  # type: ignore[valid-type]
            "limits on metrics",
        ),
        "log": ({"a table": named("log")}, "the engine's log, and how to read it"),
        "baseline": (
            {"a table": named("baseline"), "true or false": bool},
            "false for none, or its file and tolerances",
        ),
    }
    keys = {name: Key(name, Form(form), about, None) for name, (form, about) in others.items()}
    return TomlTable("scenario_file", keys_of(own) | keys)


@cache
def baseline_table() -> TomlTable:
    about = "how far it may move, in its own unit"
    tolerances = {name: Key(name, _number(), about, None) for name in limits.TOLERANCES}
    file = Parameter(str, None, "by default the scenario's name with .baseline.json")
    return TomlTable("baseline", keys_of({"file": file}) | tolerances)


@cache
def log_table() -> TomlTable:
    reading = {
        name: each._replace(default=None)
        for name, each in parameters_of(read_log).items()
        if name != "scene"
    }
    own = {
        "engine": reading["engine"]._replace(default=_UNSET),
        "tolerance": Parameter(float, None, "of its RMS distance from the loop's motion (m)"),
        "match": Parameter(bool, True, "false if it need not follow the loop"),
    }
    return TomlTable("log", keys_of(reading | own))


def _number() -> Form:
    return Form({"a number": float})


def _plain(product: type[Any]) -> Kind:
    return next(kind for kind in kinds_of((product,)).values() if kind.make is product)


def _usual_places() -> dict[str, str]:
    """TOML gives a key to the last table above it, which is easy to forget."""
    return {
        **dict.fromkeys(limits.require_table().keys, "in [require]"),
        **dict.fromkeys(table_of(_plain(FrameLoop)).keys, "in [loop]"),
        **dict.fromkeys(("mesh", "mass", "center_of_mass", "inertia"), "in [body]"),
        **dict.fromkeys(file_table().keys, "at the top of the file, above every [table]"),
    }
