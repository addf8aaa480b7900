"""Reads the dataset that Capytaine exports."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base import checks
from ..._geometry.motions import MOTIONS

if TYPE_CHECKING:
    import xarray as xr

_DOFS = "influenced_dof", "radiating_dof"


def read_capytaine(path: Path, diffraction: bool) -> dict[str, Any]:
    """The arguments of a table. Motions that were not solved for have no coefficients."""
    data = _opened(path)
    try:
        with np.errstate(all="ignore"):  # NaN and infinity are looked for afterwards
            return _arguments(data, diffraction)
    except (TypeError, LookupError, AttributeError) as error:
        raise ValueError(
            f"it is not laid out as capytaine.export_dataset writes it ({type(error).__name__}: "
            f"{error})"
        ) from error


def _arguments(data: xr.Dataset, diffraction: bool) -> dict[str, Any]:
    missing = {"added_mass", "radiation_damping", "omega", *_DOFS} - set(map(str, data.variables))
    if missing:
        raise ValueError(
            f"it has no {' or '.join(sorted(missing))}; write it with capytaine.export_dataset, "
            "after solving the radiation problems"
        )
    data = _over_motions(_single_case(data))
    density = checks.positive("its rho", data.get("rho", 1000))
    gravity = checks.positive("its g", data.get("g", 9.81))
    omega = data.omega.values.astype(float)
    masses, losses = (
        data[name].transpose("omega", *_DOFS).values.astype(float)
        for name in ("added_mass", "radiation_damping")
    )
    is_finite = np.isfinite(omega)
    found: dict[str, Any] = {
        "frequency": omega[is_finite],
        "added_mass": masses[is_finite],
        "damping": losses[is_finite],
        "infinite_added_mass": next(
            (each for each in masses[~is_finite] if np.isfinite(each).all()), None
        ),
        "density": density,
        "gravity": gravity,
        **_body_in(data, density, gravity),
    }
    if np.isfinite(depth := float(data.get("water_depth", np.inf))):
        found["depth"] = depth
    name = next((each for each in ("diffraction", "excitation") if f"{each}_force" in data), None)
    if diffraction and name is not None:
        force = data[f"{name}_force"]
        if "complex" in force.dims:
            force = force.sel(complex="re") + 1j * force.sel(complex="im")
        if "wave_direction" not in force.dims:
            force = force.expand_dims("wave_direction")
        found[name] = force.transpose("omega", "wave_direction", _DOFS[0]).values[is_finite]
        found["direction"] = force.wave_direction.values
    return found


def _opened(path: Path) -> xr.Dataset:
    import xarray as xr

    contents = path.read_bytes()
    is_classic = contents.startswith(b"CDF")
    installed = xr.backends.list_engines()
    if not is_classic and not {"h5netcdf", "netcdf4"} & set(installed):
        raise ImportError(f'{path} is a NetCDF-4 file: pip install "buoylab[capytaine]" to read it')
    try:
        if is_classic:
            return xr.load_dataset(io.BytesIO(contents), engine="scipy", decode_timedelta=False)
        engine = "h5netcdf" if "h5netcdf" in installed else "netcdf4"
        return xr.load_dataset(path, engine=engine, decode_timedelta=False)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # the libraries raise all kinds on damaged files
        raise ValueError(
            f"it is cut short or damaged ({type(error).__name__}); copy or export it again"
        ) from error


def _single_case(data: xr.Dataset) -> xr.Dataset:
    """Over `omega`, whichever of frequency, period or wavelength it was computed over."""
    if data.omega.ndim != 1:
        data = data.squeeze([dim for dim in data.omega.dims if data.sizes[dim] == 1])
    if data.omega.ndim != 1:
        raise ValueError("it needs one list of frequencies, of at least six")
    data = data.swap_dims({data.omega.dims[0]: "omega"})
    for dim in set(data.added_mass.dims) - {"omega", *_DOFS}:
        if data.sizes[dim] > 1:
            raise ValueError(f"it holds several values of {dim}; select one, and export that")
        data = data.squeeze(dim)
    if np.any(data.get("forward_speed", 0) != 0):
        raise ValueError("it is for a body with forward speed; compute it at rest")
    return data


def _over_motions(data: xr.Dataset) -> xr.Dataset:
    for dim in _DOFS:
        names = [str(name).lower() for name in data[dim].values]
        if strange := [name for name in names if name not in MOTIONS]:
            raise ValueError(
                f"its degree of freedom {strange[0]!r} is none of {', '.join(MOTIONS)}; compute "
                "it for one rigid body"
            )
        data = data.assign_coords({dim: names})
    solved = [name for name in MOTIONS if all(name in data[dim].values for dim in _DOFS)]
    data = data.sel(dict.fromkeys(_DOFS, solved))
    return data.reindex({dim: list(MOTIONS) for dim in _DOFS}, fill_value=0)


def _body_in(data: xr.Dataset, density: float, gravity: float) -> dict[str, Any]:
    """What the file says of the body that it is for."""
    found: dict[str, Any] = {
        name: data[name].values
        for name in ("rotation_center", "center_of_buoyancy")
        if name in data.variables and data[name].shape == (3,)
    }
    heave = dict.fromkeys(_DOFS, "heave")
    if "hydrostatic_stiffness" in data:
        stiffness = float(data.hydrostatic_stiffness.sel(heave).max())
        found["waterplane_area"] = stiffness / (density * gravity) if stiffness > 0 else None
    if "disp_mass" in data or "inertia_matrix" in data:
        masses = data.disp_mass if "disp_mass" in data else data.inertia_matrix.sel(heave)
        mass = float(masses.max())
        found["volume"] = mass / density if mass > 0 else None
    return found
