"""What a result records of how it was made."""

from __future__ import annotations

import json
from functools import cache
from importlib.metadata import version
from typing import Any

from .._base import devices
from .._model.solvers import FrameLoop
from .codec import Arrays, Encoder
from .display import show_results_briefly

INPUTS = "inputs"
# The studies that can be rerun, with the arguments that they record. These say what is computed,
# and never where or how, so a file cannot choose a folder to write to.
STUDIES = {
    "simulate": ("scene", "solver", "times"),
    "compare": ("scene", "solvers", "reference"),
    "sweep": ("scene", "loop", "over", "metrics", "reference"),
}

_MAX_SHOWN = 8  # items of a list
_MAX_TEXT = 4000  # characters


def provenance(**inputs: object) -> dict[str, Any]:
    """A result's attrs. With `study=`, the name of the public function, it can be rerun.

    They are text, but for views of the inputs' large arrays, which the JSON refers to by name.
    """
    show_results_briefly()
    study = inputs.pop("study", None)
    given = {name: value for name, value in inputs.items() if value is not None}
    attributes: dict[str, Any] = {
        name: value if isinstance(value, str) else _shown(value) for name, value in given.items()
    }
    arrays: Arrays = {}
    encoders = {name: Encoder(arrays) for name in given}
    encoded = {name: encoders[name].encode(value, name) for name, value in given.items()}
    values = [each for encoder in encoders.values() for each in encoder.values]

    seeds = {path: each._arguments["seed"] for path, each in values if "seed" in each._arguments}
    if seeds:
        attributes["seeds"] = json.dumps(seeds)
    backends = [each.backend for _, each in values if isinstance(each, FrameLoop)]
    if study in STUDIES or backends:
        names = map(devices.name_of, backends or ["cpu"])
        attributes["device"] = ", ".join(dict.fromkeys(names))
    if study is not None:
        attributes["study"] = study
    if study in STUDIES:
        attributes |= {INPUTS: json.dumps(encoded), **arrays}
    return {**attributes, "buoylab_version": _version()}


@cache
def _version() -> str:
    return version("buoylab")


def _shown(value: object) -> str:
    if isinstance(value, dict) and len(value) <= _MAX_SHOWN:
        return "{" + ", ".join(f"{key!r}: {_shown(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple) and len(value) > _MAX_SHOWN:
        return f"[{_shown(value[0])}, and {len(value) - 1:,} more]"
    text = repr(value)
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "…"
