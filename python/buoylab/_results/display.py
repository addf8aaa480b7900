"""Keeps a result's record of its inputs from filling the screen in Jupyter."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from .._base.progress import is_in_notebook
from .codec import ARRAY_PREFIX

if TYPE_CHECKING:
    import xarray as xr

_MAX_SHOWN = 200  # characters of an attribute


def show_results_briefly() -> None:
    """Tells a running notebook how to show a Dataset. Only those of buoylab look different.

    A result must stay a plain Dataset with plain attributes, so it cannot do this by itself.
    """
    if is_in_notebook():
        html = sys.modules["IPython"].get_ipython().display_formatter.formatters["text/html"]
        if "xarray.core.dataset.Dataset" not in html:  # or the user has a way of their own
            html.for_type("xarray.core.dataset.Dataset", brief_html)


def brief_html(dataset: xr.Dataset) -> str:
    if "buoylab_version" not in dataset.attrs:
        return dataset._repr_html_()
    shown = dataset.copy()
    shown.attrs = {
        name: f"{each[:_MAX_SHOWN]}…" if isinstance(each, str) and len(each) > _MAX_SHOWN else each
        for name, each in dataset.attrs.items()
        if not str(name).startswith(ARRAY_PREFIX)
    }
    if "inputs" in shown.attrs:
        shown.attrs["inputs"] = "recorded; buoylab.inputs(result) gives them"
    return shown._repr_html_()
