"""Public calls with hostile arguments, and whatever they accept carried into the solvers."""

import ast
import contextlib
import dataclasses
import functools
import inspect
import pickle
import re
import warnings

import buoylab as bl
import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray as xr
from buoylab._base.value import Value
from buoylab._regression.asserting import CheckFailed
from fuzz_calls import CALLS, PLOTS, VALUES, namespace
from fuzz_contract import (
    assert_finite,
    assert_trajectory,
    cut_short_where_work_is_capped,
    may_refuse,
)
from fuzz_inputs import fuzz, pick
from fuzz_worker import isolated
from hypothesis import strategies as st

pytestmark = pytest.mark.slow

NEUTRAL = 0.02  # 1/s; up to this growth rate, the verdict comes from a release
EXTREMES = ["0", "-1", "0.5", "3", "1e-9", "1e-29", "5e-324", "1e9", "1e29", "-1e29"]
NUMBERS = [*EXTREMES, "nan", "inf", "-inf", "1e308", "2**63", "10**400"]
MISFITS = ["None", "True", "'x'", "''", "b'x'", "1j", "object()", "BOX", "{}", "{1: 2}", "[]"]
MISFITS += ["[[]]", "[None]", "[1, [2]]", "[1, 2, 3]", "np.ones(2)", "np.eye(3)", "np.ones((0, 3))"]
MISFITS += ["RUN.isel(time=[])", "RUN.drop_vars('position')"]
NEVER_RIGHT = r"nan|-inf|1e308|10\*\*400|1j|object\(|b'x'|\[None|\[1, \[2"


@functools.cache
def parts_of(call):
    """Its function, and the text of each parameter's argument, or None."""
    node = ast.parse(call, mode="eval").body
    function = ast.unparse(node.func)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bl.BuoylabWarning)
        parameters = inspect.signature(eval(function, namespace())).parameters
    names = [name for name, each in parameters.items() if each.kind != each.VAR_KEYWORD]
    given = dict(zip(names, node.args, strict=False)) | {k.arg: k.value for k in node.keywords}
    return function, dict.fromkeys(names) | {name: ast.unparse(n) for name, n in given.items()}


@functools.cache
def replacements(argument, numbers=tuple(NUMBERS)):
    """With a number in its place, or in that of one of its entries, or as a factor."""
    found = list(numbers)
    if argument and argument.startswith(("[", "{")):
        tree = ast.parse(argument, mode="eval")
        leaves = [n for n in ast.walk(tree) if type(getattr(n, "value", None)) in (int, float)]
        for leaf in dict.fromkeys(leaves[:1] + leaves[-1:]):
            found += [
                argument[: leaf.col_offset] + n + argument[leaf.end_col_offset :] for n in numbers
            ]
    elif argument and argument.isupper() and isinstance(eval(argument, namespace()), np.ndarray):
        found += [f"{argument} * {number}" for number in numbers if number in (*EXTREMES, "nan")]
    return found


def with_arguments(call, changes):
    function, arguments = parts_of(call)
    given = [f"{name}={text}" for name, text in (arguments | changes).items() if text is not None]
    return f"{function}({', '.join(given)})"


@st.composite
def spoiled_calls(draw, calls, *, are_extreme):
    """A call, the names of which a refusal must give one, and a use of its result.

    Extreme numbers are often accepted, so those reach the solvers. Most others test the refusals.
    """
    call, uses = pick(draw, calls)
    arguments, changes = parts_of(call)[1], {}
    for _ in range(pick(draw, (1, 1, 1, 2))):
        name = pick(draw, list(arguments))
        if are_extreme:
            changes[name] = pick(draw, replacements(arguments[name], tuple(EXTREMES)))
        else:
            changes[name] = pick(draw, [*replacements(arguments[name]), *MISFITS])
    return with_arguments(call, changes), names_to_blame(changes), pick(draw, uses)


def names_to_blame(changes):
    """No names for values that might be right: they are refused for what follows from them."""
    if not all(re.search(NEVER_RIGHT, text) for text in changes.values()):
        return ()
    keys = re.findall(r"'([\w.]+)':", "".join(changes.values()))
    return *(name.removesuffix("s") for name in changes), *keys


def assert_sound(result):
    repr(result)
    if isinstance(result, Value):
        assert_sound_value(result)
    elif isinstance(result, xr.Dataset):
        assert_sound_dataset(result)
    elif isinstance(result, np.ndarray | float):
        assert_finite(result=result)
    elif isinstance(result, dict | list):
        for each in result.values() if isinstance(result, dict) else result:
            assert_sound(each)
    elif dataclasses.is_dataclass(result):
        assert_sound_record(result)


def assert_sound_value(value):
    for name, each in vars(value).items():
        if not name.startswith("_") and isinstance(each, np.ndarray | float):
            assert not np.isnan(each).any(), f"{name} is NaN"
    if "lambda" not in repr(value):
        copy = pickle.loads(pickle.dumps(value))
        assert (copy, hash(copy)) == (value, hash(value)), "a copy differs"


def assert_sound_dataset(result):
    if {"position", "status"} <= set(result) and "solver" not in result.dims:
        assert_trajectory(result)
    if "status" in result:
        is_ok = result.status == "ok"
        for name in {"energy", "energy_error", "airborne_fraction"} & set(result):
            if "solver" not in result.dims:
                assert (np.isfinite(result[name]) | ~is_ok).all(), f"{name} is not finite, but ok"
    if "stable" in result:
        grows = ~(result.growth_rate < NEUTRAL)
        assert not (result.stable & grows).any(), "it grows, but is stable"


def assert_sound_record(result):
    kind = type(result).__name__
    if kind == "Submerged":
        assert_finite(volume=result.volume, centroid=result.centroid if result.volume else 0)
        assert result.volume >= 0, result
        query = result._query
        if isinstance(query.method, bl.volume.Exact | bl.forces.Hull | bl.volume.MonteCarlo):
            assert result.volume <= query.shape.volume * (1 + 1e-5), result
    elif kind == "Hydrostatics":
        assert_finite(stiffness=result.stiffness, heights=[result.draft, result.gm_transverse])
        assert min(result.volume, result.wetted_area, result.waterplane_area) >= 0, result
    elif kind == "Stability":
        assert not result.stable or result.growth_rate < NEUTRAL, result


def try_call(call, changed, use):
    with cut_short_where_work_is_capped(), may_refuse(*changed), contextlib.suppress(CheckFailed):
        made = eval(call, namespace())
        assert_sound(made)
        with may_refuse():
            assert_sound(eval(use, namespace() | {"it": made}))


MAKERS = [(call, uses) for calls, uses in VALUES.values() for call in calls]
STUDIES = [(call, ["None"]) for call in CALLS]


@fuzz(700, case=spoiled_calls(MAKERS, are_extreme=False))
def test_a_value_with_a_hostile_argument(case):
    try_call(*case)


@fuzz(400, case=spoiled_calls(MAKERS, are_extreme=True))
def test_an_extreme_value_in_the_solvers(case):
    try_call(*case)


@fuzz(400, case=spoiled_calls(STUDIES, are_extreme=False))
def test_a_call_with_a_hostile_argument(case):
    try_call(*case)


@fuzz(150, case=spoiled_calls(STUDIES, are_extreme=True))
def test_a_call_with_an_extreme_number(case):
    try_call(*case)


@fuzz(40, case=spoiled_calls([(call, ["None"]) for call in PLOTS], are_extreme=False))
def test_a_plot_with_a_hostile_argument(case):
    plt.close("all")
    try_call(*case)


CALLBACKS = [
    "scene(water=waves.Function(lambda x, y, t: {}))",
    "scene(water=waves.Function(lambda x, y, t: ({}, 0, 0.1 * np.sin(x))))",
    "scene(buoyancy=forces.Custom(CORNERS, buoyancy=lambda depth: {}))",
    "scene(buoyancy=forces.Custom(CORNERS, buoyancy=lambda depth: 8e3 * depth.clip(0), "
    "drag=lambda velocity: {}))",
]


@fuzz(
    100,
    callback=st.sampled_from(CALLBACKS),
    answer=st.sampled_from([*NUMBERS, *MISFITS])
    | st.sampled_from(NUMBERS[:-1]).map("{} * _".format),
    solver=st.sampled_from(["LOOP", "Reference(tolerance=1e-6)"]),
)
def test_a_callback_with_a_hostile_answer(callback, answer, solver):
    own = re.findall(r"lambda (\w+)", callback)[-1]
    answer = answer.replace("* _", f"* np.tanh({own})")
    with np.errstate(all="ignore") if "tanh" in answer else contextlib.nullcontext():
        try_call(f"simulate({callback.format(answer)}, {solver})", (), "None")


def test_every_public_call_is_tried():
    tried = "".join([*CALLS, *PLOTS, *(call for call, _ in MAKERS)])
    left_out = {"read_scenario", "simulate_live", "animate", "animate_water", "explore"}
    for package in (
        bl,
        bl.waves,
        bl.forces,
        bl.spectra,
        bl.volume,
        bl.metrics,
        bl.plot,
        bl.testing,
    ):
        for name in set(package.__all__) - left_out:
            each = getattr(package, name)
            makes_value = isinstance(each, type) and issubclass(each, Value)
            if inspect.isfunction(each) or (makes_value and not inspect.isabstract(each)):
                assert f"{name}(" in tried or not inspect.signature(each).parameters, name


@isolated
def test_the_unspoiled_calls_work():
    """Or the tests above would pass on refusals alone."""
    for call in CALLS:
        assert_sound(eval(with_arguments(call, {}), namespace()))
    for calls, uses in VALUES.values():
        made = [eval(with_arguments(call, {}), namespace()) for call in calls]
        for use in dict.fromkeys(uses):
            assert_sound(eval(use, namespace() | {"it": made[0]}))
