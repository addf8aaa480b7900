"""Every kind of value, as results, stores and baselines knew it at the first release."""

import inspect
import json
import re
from dataclasses import replace

import buoylab as bl
import numpy as np
import pytest
import samples
from buoylab._base import registry
from buoylab._base.value import Value
from buoylab._results.codec import Decoder
from buoylab._results.digest import digest_of
from buoylab._results.migration import NEW_ARGUMENTS
from buoylab._results.summary import changes
from record_fixtures import HERE, described, encoded, heights


def frozen(kind, name="values"):
    return json.loads((HERE / kind / "1" / f"{name}.json").read_text("utf-8"))


NODES, DIGESTS, BASELINES = (frozen(kind) for kind in ("result", "store", "baseline"))
HEIGHTS = frozen("result", "heights")


def test_every_value_that_a_file_can_hold_has_a_frozen_sample():
    assert {maker.name for maker in registry.registry.values()} == {*NODES, "waves.Function"}
    assert {name: node["value"] for name, node in NODES.items()} == {name: name for name in NODES}
    assert set(NODES) == set(DIGESTS) == set(BASELINES) == set(samples.values())


def test_the_other_values_are_never_given_to_users():
    """A new class that a public call returns needs a `stored_as`, and a sample."""

    def leaves(kind):
        below = [each for each in kind.__subclasses__() if each.__module__.startswith("buoylab.")]
        return {leaf for each in below for leaf in leaves(each)} or {kind}

    inner = {"Blurred", "Parameters", "Selection", "Snapped", "Unchecked", "_Pair"}
    inner |= {"ForceGain", "Scaled", "Texts", "_ScaledSamples"}
    assert {kind.__name__ for kind in leaves(Value) - set(registry.registry)} <= inner


@pytest.mark.parametrize("name", NODES)
def test_a_value_is_read_and_recognized(name):
    value = samples.values()[name]
    decoded = Decoder({}, None).decode(NODES[name])
    assert decoded == value
    # These must now name what was the default. Format 1 is read without that argument.
    named = {"Probes": {"drag_against"}, "Radiation": {"against"}, "Pressure": {"against"}}
    added = named.get(name.removeprefix("forces."), set())
    assert added <= {*NEW_ARGUMENTS}
    assert digest_of(value, added) == digest_of(decoded, added) == DIGESTS[name]
    summary = {k: v for k, v in described(value).items() if k.rpartition(".")[2] not in added}
    assert changes(BASELINES[name], summary) == []
    assert not re.search(r'"_|\._', json.dumps(encoded(value)))


@pytest.mark.parametrize("name", HEIGHTS)
def test_a_recipe_and_its_seed_give_the_same_sea(name):
    np.testing.assert_allclose(heights(samples.values()[name]), HEIGHTS[name], atol=2e-6)


def test_no_two_samples_are_taken_for_each_other():
    assert len(set(DIGESTS.values())) == len(DIGESTS)
    others = [name for name in BASELINES if not changes(BASELINES[name], BASELINES["waves.Sine"])]
    assert others == ["waves.Sine"]


@pytest.mark.parametrize("name", ["FrameLoop", "waves.Gerstner.random", "waves.FlowMap.load"])
def test_a_keyword_that_a_later_release_adds_strands_nothing(name, monkeypatch):
    value = Decoder({}, None).decode(NODES[name])
    maker = registry.registry[type(value)]

    def later(): ...

    added = inspect.Parameter("wind", inspect.Parameter.KEYWORD_ONLY, default=0)
    own = inspect.signature(maker.make).parameters.values()
    later.__signature__ = inspect.Signature([*(p for p in own if p.kind != p.VAR_KEYWORD), added])
    monkeypatch.setitem(registry.registry, type(value), maker._replace(make=later))
    monkeypatch.setattr(registry, "_defaults", registry._defaults.__wrapped__)

    vars(value)["_arguments"] = {"wind": 0.0, **value._arguments}
    assert digest_of(value) == DIGESTS[name]
    assert changes(BASELINES[name], described(value)) == []
    value._arguments["wind"] = 3.0
    assert digest_of(value) != DIGESTS[name]
    assert changes(BASELINES[name], described(value)) == [
        "reference.wind was the default, and is now 3"
    ]


def test_a_baseline_knows_a_mesh_in_any_order():
    vertices, faces = np.array(samples.WEDGE)[::-1], 3 - np.roll(samples.WEDGE_FACES, 1, (0, 1))
    assert changes(BASELINES["Mesh"], described(bl.Mesh(vertices, faces))) == []
    assert changes(BASELINES["Mesh"], described(bl.Mesh(vertices * [1, -1, 1], faces))) != []


def test_a_store_knows_a_device_by_its_name(device):
    def digest(backend):
        return digest_of(bl.FrameLoop(backend=backend))

    assert digest(device) == digest(replace(device, platform="a newer driver"))
    assert len({digest(device), digest(replace(device, name="another")), digest("cpu")}) == 3


def test_another_backend_leaves_a_shaders_parameter_of_that_name():
    assert Decoder({}, "cpu").decode(NODES["waves.Shader"]) == samples.values()["waves.Shader"]
    assert Decoder({}, "cpu").decode(NODES["FrameLoop"]).backend == "cpu"
