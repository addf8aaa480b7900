"""A sweep's results in a Zarr folder, written chunk by chunk.

Zarr replaces each file in one step, and a chunk's `done` is written after its metrics. So however
a sweep ends, every chunk that is marked is whole. Every chunk is written, even one that is all
NaN, so a file that is missing from a marked chunk has been lost.

A resume keeps the store's own chunks, whatever its `client`, `threads` or `chunk`. Under another
version of buoylab it warns, and `buoylab_version` lists both. Until a damaged chunk is redone,
`load` refuses the store. One that has lost its coordinates or inputs must be deleted. A store of
format 1 that has `verdict` or `stable` is kept whole as <name>.format1.zarr, with a warning, and
the sweep is run anew.
"""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..._base import atomic, checks, labels
from ..._results.measures import METRICS, PREDICTION, WORD, Measured
from .chunks import Region
from .damage import damaged_chunks, is_whole, keeping_empty_chunks

if TYPE_CHECKING:
    import xarray as xr

FORMAT = 2  # Format 1 is laid out alike. Its verdict and two defaults differ; see `resuming`.

_OWN_KEYS = "store_format", "store_fingerprints", "store_variables", "store_devices"
_FORMAT_KEY, _INPUTS_KEY, _NAMES_KEY, _DEVICES_KEY = _OWN_KEYS
_VERSION_KEY = "buoylab_version"  # lists each that wrote runs
_ARRAYS = "input_arrays"  # a group, for the attributes that are too large for JSON
_MEASURED = ("status", *METRICS, PREDICTION)  # the arrays that the first chunk may make
_DRAFTS = f"*.{'[0-9a-f]' * 32}.partial"  # Zarr writes a file under such a name, and renames it.
_MAX_LOADED_RUNS = 10_000_000  # 2 GB; a larger study is read as it is used


def checked_path(store: object) -> Path:
    if not isinstance(store, str | os.PathLike) or "://" in str(store):
        raise ValueError(f'store must be the path of a folder, such as "study.zarr", not {store!r}')
    if importlib.util.find_spec("zarr") is None or int(version("zarr").split(".")[0]) < 3:
        raise ImportError(
            "a store needs Zarr 3, and so Python 3.11 or later: pip install 'buoylab[store]'"
        )
    return Path(store).expanduser().resolve()


def load_store(path: Path) -> xr.Dataset:
    """Does what `read_store` does, but first checks the folder, which no sweep has just checked."""
    if damaged := _damage(path):
        raise ValueError(
            f"the store {path} is damaged: {next(iter(damaged.values()))[0].relative_to(path)} is "
            "missing or cannot be read. Run the same sweep again with this store, and it redoes "
            "the runs that were lost"
        )
    return read_store(path)


def arrays_in(path: Path) -> dict[str, Any]:
    """The attributes that are too large for JSON."""
    return {name: array[...] for name, array in _open_group(path / _ARRAYS, "r").arrays()}


def _damage(path: Path) -> dict[str, list[Path]]:
    """The bad files by chunk. Raises if a part is damaged that no run can write again."""
    names = _checked_attributes(path).get(_NAMES_KEY, [])
    try:
        group = _open_group(path, "r")
        # Until the first chunk has listed its arrays, they may be half made.
        changing = {*(names or _MEASURED), "done"}
        fixed = [group[name] for name in _array_names(path) - changing]
        fixed += [each for _, each in group[_ARRAYS].arrays()]
        if all(is_whole(each) for each in fixed):
            return damaged_chunks(path, group, names)
    except (ValueError, KeyError, FileNotFoundError):
        pass
    raise _beyond_repair(path)


def _array_names(path: Path) -> set[str]:
    return {each.parent.name for each in path.glob("*/.zarray")}


def read_store(path: Path) -> xr.Dataset:
    """The study as `sweep` returns it. An unfinished one also has `done`."""
    import xarray as xr

    names = _checked_attributes(path).get(_NAMES_KEY, [])
    # The consolidated metadata lists no array that the first chunk left half made.
    study: xr.Dataset = xr.open_zarr(path, chunks=None, consolidated=not names, zarr_format=2)
    study = study[names if study.done.all() else [*names, "done"]]
    study.attrs = {key: value for key, value in study.attrs.items() if key not in _OWN_KEYS}
    study.attrs |= arrays_in(path)
    study = study.drop_encoding()
    return study.load() if np.prod(list(study.sizes.values())) <= _MAX_LOADED_RUNS else study


def is_of_format_1(path: Path, inputs: dict[str, str]) -> bool:
    """Whether there is a store of format 1 here, and these inputs made it."""
    if not (path / ".zattrs").is_file():
        return False
    attributes = _checked_attributes(path)
    return bool(attributes[_FORMAT_KEY] == 1 and json.loads(attributes[_INPUTS_KEY]) == inputs)


def set_aside(path: Path, reason: str) -> None:
    """Renames a store of format 1, so that its sweep starts anew."""
    names = (f"{path.stem}.format1{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
    kept = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
    # The warning comes first, since it may be raised as an error.
    checks.warn(
        f"{path} holds runs of an earlier buoylab, which {reason}. It is kept whole as "
        f"{kept.name}, and the sweep is run anew"
    )
    path.rename(kept)


class Store:
    """Opens the folder, or makes it with the coordinates and attributes of `frame`.

    Args:
        inputs: a fingerprint of each, by name. A folder that was made from others is refused.
        shape: of a chunk. A folder that exists keeps its own.
    """

    def __init__(
        self,
        path: Path,
        frame: xr.Dataset,
        dims: Sequence[str],
        inputs: dict[str, str],
        shape: tuple[int, ...],
    ) -> None:

        self.path, self._frame, self._dims = path, frame, list(dims)
        self._arrays: dict[str, Any] = {}
        self.shape = shape
        self._was_empty = path.is_dir() and not any(path.iterdir())
        self._is_new = self._was_empty or not path.exists()
        if self._is_new:
            with keeping_empty_chunks():
                self._create(inputs)
        found = json.loads(_checked_attributes(path)[_INPUTS_KEY])
        if changed := [name for name in inputs if found.get(name) != inputs[name]]:
            raise ValueError(
                f"{path} holds a sweep with another {' and '.join(changed)}, so it cannot be "
                "resumed with these. Give another store=, delete that folder, or resume it with "
                "its own inputs by rerun(path, store=path)"
            )
        for key, files in _damage(path).items():
            for file in (path / "done" / key, *files):  # the mark first, in case of an interruption
                file.unlink(missing_ok=True)
        for draft in path.glob(_DRAFTS):
            draft.unlink()
        self._group = _open_group(path)
        self._marks = self._group["done"]
        self.shape = tuple(self._marks.chunks)
        self.done = np.asarray(self._marks[...])
        own, earlier = frame.attrs[_VERSION_KEY], self._group.attrs[_VERSION_KEY].split(", ")
        self._versions = ", ".join(dict.fromkeys([*earlier, own]))
        if own not in earlier and not self.done.all():
            checks.warn(
                f"{path} holds runs of buoylab {' and '.join(earlier)}, and {own} now adds the "
                "rest. To have them all from one version, give another store="
            )

    def fill(self, results: Iterable[tuple[Region, Measured]], devices: set[str]) -> None:
        """Writes each chunk of the results as it comes. `devices` may grow meanwhile."""
        try:
            for region, measured in results:
                self.write(region, measured, devices)
        except BaseException:
            # A new store that holds nothing would only refuse the corrected call.
            if self._is_new and not self._marks[...].any():
                shutil.rmtree(self.path, ignore_errors=True)
                if self._was_empty:  # The folder itself is the user's.
                    self.path.mkdir(exist_ok=True)
            raise

    def write(self, region: Region, measured: Measured, devices: set[str]) -> None:
        with self._writing():
            if not self._arrays:
                for name, values in measured.items():
                    with keeping_empty_chunks():
                        self._arrays[name] = self._array(self._group, name, values.dtype)
                self._describe({_NAMES_KEY: list(measured), _VERSION_KEY: self._versions})
            known = self._group.attrs.get(_DEVICES_KEY, [])
            if (used := sorted({*known, *devices})) != known:
                self._describe({_DEVICES_KEY: used, "device": ", ".join(used)})
            for name, values in measured.items():
                self._arrays[name][region] = values
            self._marks[region] = True
        self.done[region] = True

    def _create(self, inputs: dict[str, str]) -> None:
        """Makes the store beside its place and then moves it, so that none is ever half made."""
        import zarr

        frame = self._frame.assign_attrs({_FORMAT_KEY: FORMAT, _INPUTS_KEY: json.dumps(inputs)})
        large = [name for name, each in frame.attrs.items() if isinstance(each, np.ndarray)]
        arrays = {name: frame.attrs.pop(name) for name in large}
        try:
            with atomic.draft_of(self.path) as draft:
                frame.to_zarr(draft, zarr_format=2, consolidated=False)
                group = _open_group(draft)
                self._array(group, "done", np.dtype(bool))
                beside = group.create_group(_ARRAYS)
                for name, values in arrays.items():
                    beside.create_array(name, data=values)
                zarr.consolidate_metadata(draft, zarr_format=2)
                if self.path.exists():
                    self.path.rmdir()
        except OSError as error:
            raise OSError(error.errno, f"cannot make {self.path}: {error.strerror}") from None

    def _array(self, group: Any, name: str, dtype: np.dtype[Any]) -> Any:
        if name in group and "_ARRAY_DIMENSIONS" in group[name].attrs:
            return group[name]
        return group.create_array(
            name,
            shape=[self._frame.sizes[dim] for dim in self._dims],
            chunks=self.shape,
            dtype=WORD if dtype.kind == "U" else dtype,
            fill_value=np.nan if dtype.kind == "f" else None,  # xarray reads any other as NaN
            attributes={**labels.attributes(name), "_ARRAY_DIMENSIONS": self._dims},
            overwrite=True,  # what an interruption left of it, before any chunk was marked
        )

    def _describe(self, attributes: dict[str, Any]) -> None:
        import zarr

        self._group.attrs.update(attributes)
        zarr.consolidate_metadata(self.path, zarr_format=2)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OSError(
                error.errno,
                f"cannot write to {self.path}: {error.strerror}. Its {self.done.sum():,} finished "
                "runs are intact; run the same sweep again to resume",
            ) from None


def _checked_attributes(path: Path) -> dict[str, Any]:
    try:
        attributes: dict[str, Any] = json.loads((path / ".zattrs").read_bytes())
        found = attributes[_FORMAT_KEY]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise ValueError(
            f"{path} is not the store of a sweep, and is left as it is; give another path"
        ) from None
    check_format(found, path)
    if not _are_whole(attributes):
        raise _beyond_repair(path)
    return attributes


def _are_whole(attributes: dict[str, Any]) -> bool:
    try:
        inputs = json.loads(attributes[_INPUTS_KEY])
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
    lists = [attributes.get(key, []) for key in (_NAMES_KEY, _DEVICES_KEY)]
    if not isinstance(inputs, dict) or not all(isinstance(each, list) for each in lists):
        return False
    if not all(isinstance(each, str) for each in (attributes.get(_VERSION_KEY), *chain(*lists))):
        return False
    return all(name.isidentifier() for name in lists[0])  # A path could lead out of the store.


def _beyond_repair(path: Path) -> ValueError:
    return ValueError(
        f"the store {path} is damaged in its coordinates, inputs or metadata. Delete that "
        "folder, and run the sweep again"
    )


def check_format(stated: object, store: Path | str) -> None:
    if stated not in range(1, FORMAT + 1):
        raise ValueError(
            f"{store} is a store of format {stated}, and buoylab {version('buoylab')} knows up to "
            f"format {FORMAT}; upgrade buoylab"
        )


def _open_group(path: Path, mode: Literal["r", "r+"] = "r+") -> Any:
    import zarr

    return zarr.open_group(path, mode=mode, zarr_format=2, use_consolidated=False)
