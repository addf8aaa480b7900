"""Results in NetCDF files, and running them again."""

from __future__ import annotations

import inspect
import io
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base import atomic, checks, devices
from .._results.codec import ARRAY_PREFIX, Decoder
from .._results.display import show_results_briefly
from .._results.provenance import INPUTS, STUDIES
from .._studies.compare import compare
from .._studies.simulate import simulate
from .._studies.sweep.grid import sweep

if TYPE_CHECKING:
    import xarray as xr

PathLike = str | os.PathLike[str]

FORMAT = 1

_FUNCTIONS: dict[str, Any] = {"simulate": simulate, "compare": compare, "sweep": sweep}
_FORMAT_NAME = "buoylab_format"
_DAMAGE = ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError
_GROUP = "inputs"  # of the inputs' large arrays


def save(result: xr.Dataset | xr.DataArray, path: PathLike) -> None:
    """Write a result to NetCDF-4, with the inputs that made it.

    The file appears whole or not at all: a full disk raises OSError and leaves an earlier file
    of that name as it was.

    It takes any Dataset, and a DataArray becomes one of a single variable. A result's attributes
    are:
    - `study`: the function that made it.
    - `scene`, `loop`, `over` and so on: each input as text, for reading.
    - `inputs`, from `simulate`, `compare` and `sweep` alone: JSON of the public call that makes
      each value. Arrays of over 256 numbers are `input_array_0` and so on, and in a file the group
      `inputs`.
    - `seeds` as JSON, `device` and `buoylab_version`; and `buoylab_format`, in the file alone.
    """
    import h5netcdf
    import xarray as xr
    from xarray.backends import H5NetCDFStore

    if isinstance(result, xr.DataArray):
        result = result.to_dataset(name=result.name or "values")
    checks.instance("result", result, xr.Dataset, "a Dataset, as in save(result, path)")
    file = _checked_path(path)
    dataset = result.drop_encoding()
    for name, each in result.coords.items():  # pandas has string types that xarray may not know
        if each.dtype.kind == "O" and all(isinstance(label, str) for label in each.values.flat):
            dataset.coords[name] = each.dims, each.values.astype(str), each.attrs
    arrays = {name: each for name, each in result.attrs.items() if _is_array(name)}
    dataset.attrs = {name: each for name, each in result.attrs.items() if name not in arrays}
    dataset.attrs[_FORMAT_NAME] = FORMAT

    # HDF5 does not recover from a failed write, so it never meets the disk.
    image = io.BytesIO()
    with h5netcdf.File(image, "w") as root:
        try:
            # The to_netcdf of Python 3.10's xarray writes only NetCDF-3 to memory.
            dataset.dump_to_store(H5NetCDFStore(root, mode="w"))
        except (TypeError, ValueError) as error:
            raise ValueError(f"NetCDF cannot hold this result: {error}") from None
        if arrays:
            flat = xr.Dataset({name: (f"{name}_index", each) for name, each in arrays.items()})
            flat.dump_to_store(H5NetCDFStore(root.create_group(_GROUP), mode="w"))
    atomic.write(file, image.getbuffer())


def load(path: PathLike) -> xr.Dataset:
    """A result that `save` wrote, in memory, or a sweep's store. Nothing in it is run."""
    import xarray as xr

    show_results_briefly()
    show_results_briefly()
    file = _checked_path(path)
    if file.is_dir():
        from .._studies.sweep import store

        if not (file / ".zattrs").is_file():
            raise ValueError(f"there is no file {file}: it is a folder, and not a sweep's store")
        return store.load_store(store.checked_path(file))
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    options: dict[str, Any] = {"engine": "h5netcdf", "decode_timedelta": False}
    try:
        with xr.open_dataset(file, **options) as opened:
            _check_format(opened.attrs.get(_FORMAT_NAME), file)
            result = opened.load().drop_encoding()
        if f'"{ARRAY_PREFIX}' in result.attrs.get(INPUTS, ""):
            with xr.open_dataset(file, group=_GROUP, decode_cf=False, **options) as group:
                result.attrs |= {name: each.values for name, each in group.items()}
    except (OSError, KeyError, RuntimeError) as error:
        raise ValueError(f"{file} is damaged, or is not NetCDF-4: {error}") from None
    del result.attrs[_FORMAT_NAME]
    return result


def inputs(result: xr.Dataset | PathLike, **changes: Any) -> dict[str, Any]:
    """The arguments that made a result or a saved file, by name, such as "scene".

    Args:
        changes: arguments to replace. `backend=` replaces that of every loop.
    """
    return _call(result, changes)[1]


def rerun(result: xr.Dataset | PathLike, **changes: Any) -> xr.Dataset:
    """Run `simulate`, `compare` or `sweep` again, as it was run for a result or a saved file.

    It also takes a sweep's store. A selection of a result keeps the attributes, so it reruns the
    whole study. A device that this machine lacks raises DeviceError until you give `backend=`.
    `store`, `client`, `chunk`, `threads` and `progress` are never recorded: they come only from the
    caller, and a file that holds one is refused.

    Args:
        changes: arguments of that function to replace or add. `backend=` replaces that of every
            loop. An input that holds a Python callable is not recorded, and must be given here.
    """
    study, arguments = _call(result, changes)
    again: xr.Dataset = study(**arguments)
    return again


def _call(result: xr.Dataset | PathLike, changes: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    source = load(result) if isinstance(result, str | os.PathLike) else result
    attributes = getattr(source, "attrs", {})
    if str(attributes.get("study")) not in STUDIES or INPUTS not in attributes:
        raise ValueError(f"only results of {', '.join(STUDIES)} record their inputs")
    _check_format(attributes.get(_FORMAT_NAME, FORMAT), "this result")  # if xarray opened it
    folder = getattr(source, "encoding", {}).get("source")
    if "store_format" in attributes:  # from xarray.open_zarr
        from .._studies.sweep import store

        store.check_format(attributes["store_format"], "this result")
        if folder and Path(folder).is_dir():
            attributes = attributes | store.arrays_in(Path(folder))
    study = _FUNCTIONS[attributes["study"]]
    names = inspect.signature(study).parameters
    backend = devices.checked(changes.pop("backend")) if "backend" in changes else None
    arguments = {checks.choice("each keyword", name, names): changes[name] for name in changes}
    try:
        for name, node in json.loads(attributes[INPUTS]).items():
            if name in arguments:
                continue
            if name not in STUDIES[attributes["study"]]:
                raise ValueError(
                    f"it holds {name!r}, which is taken only from the caller. Give {name}= yourself"
                    if name in names
                    else f"it holds {name!r}, an argument that is unknown here; upgrade buoylab"
                )
            arguments[name] = Decoder(attributes, backend).decode(node)
    except devices.DeviceError:
        raise
    except _DAMAGE as error:
        maker = f"buoylab {attributes.get('buoylab_version')}"
        raise ValueError(f"cannot restore the inputs of this result of {maker}: {error}") from None
    return study, arguments


def _check_format(stated: Any, file: Path | str) -> None:
    if not isinstance(stated, int | np.integer):
        raise ValueError(f"{file} was not written by buoylab.save; use xarray.open_dataset")
    if stated > FORMAT:
        raise ValueError(
            f"{file} has format {stated}, and this buoylab reads up to {FORMAT}; upgrade buoylab"
        )


def _is_array(name: object) -> bool:
    return str(name).startswith(ARRAY_PREFIX)


def _checked_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must be the path of a .nc file, not a {type(path).__name__}")
    return Path(path).expanduser()
