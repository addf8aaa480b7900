import json
import pickle
import subprocess
import sys

import buoylab as bl
import h5py
import numpy as np
import pytest
import xarray as xr
from buoylab._results.codec import Decoder, Encoder
from buoylab.spectra import Cos2s, Jonswap
from buoylab.waves import FFTOcean, Flipbook, FlowMap, Gerstner, Sine

LOOP = bl.FrameLoop(fps=30, readback="force", delay=1)


@pytest.fixture(scope="module")
def scene():
    """Its mesh is too large to be written into the JSON."""
    sea = Gerstner.random(3, [12, 30], [0.02, 0.1], seed=7)
    return bl.examples.scene()._replace(water=sea, duration=1)


STUDIES = {
    "simulate": lambda scene: bl.simulate(scene, LOOP),
    "fleet": lambda scene: bl.simulate([scene, scene._replace(velocity=(1, 0, 0))], LOOP),
    "reference": lambda scene: bl.simulate(scene, bl.Reference(), times=xr.DataArray([0.1, 0.7])),
    "compare": lambda scene: bl.compare(
        scene, {"<ours> å/1": LOOP}, reference=bl.Reference(tolerance=1e-6)
    ),
    "log": lambda scene: bl.compare(scene, [bl.simulate(scene, LOOP)[["position", "quaternion"]]]),
    "sweep": lambda scene: bl.sweep(
        scene,
        LOOP,
        {
            "fps": range(20, 41, 20),
            "drag.rate": np.array([1.0, 2.0]),
            "water": {"calm": bl.waves.Calm(), "swell": Sine(0.1, 30)},
            "iterations": [0, None],
        },
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_a_file_holds_the_result_and_reruns_to_the_same_bits(name, scene, tmp_path):
    result = STUDIES[name](scene)
    bl.save(result, tmp_path / "new" / "result.nc")
    loaded = bl.load(tmp_path / "new" / "result.nc")
    xr.testing.assert_identical(loaded, result)
    assert all(loaded[name].dtype.kind == result[name].dtype.kind for name in result.data_vars)
    xr.testing.assert_equal(bl.rerun(tmp_path / "new" / "result.nc"), result)


def test_the_attributes_say_how_it_was_made(scene, tmp_path, backend):
    loop = LOOP._replace(backend=backend)
    bl.save(bl.simulate(scene, loop), tmp_path / "run.nc")
    with h5py.File(tmp_path / "run.nc") as file:
        attributes = dict(file.attrs)
    assert attributes["buoylab_format"] == 1
    assert (attributes["scene"], attributes["solver"]) == (repr(scene), repr(loop))
    assert json.loads(attributes["seeds"]) == {"scene.water": 7}
    assert attributes["device"] == getattr(backend, "name", "cpu")
    assert attributes["buoylab_version"][0].isdigit()
    assert bl.inputs(tmp_path / "run.nc") == {"scene": scene, "solver": loop}


def test_inputs_outlast_selection_copying_pickling_and_saving_twice(scene, tmp_path):
    run = pickle.loads(pickle.dumps(bl.simulate(scene, LOOP).isel(time=[3]).copy(deep=True)))
    bl.save(run, tmp_path / "run.nc")
    bl.save(bl.load(tmp_path / "run.nc"), tmp_path / "run.nc")
    assert bl.inputs(tmp_path / "run.nc")["scene"] == scene
    assert [path.name for path in tmp_path.iterdir()] == ["run.nc"]


def test_xarray_alone_can_write_a_result(scene, tmp_path):
    bl.simulate(scene, LOOP).to_netcdf(tmp_path / "run.nc", engine="h5netcdf")
    with pytest.raises(ValueError, match=r"not written by buoylab\.save"):
        bl.load(tmp_path / "run.nc")
    assert bl.inputs(xr.load_dataset(tmp_path / "run.nc"))["scene"] == scene


def modes():
    amplitudes = np.zeros((32, 32), complex)
    amplitudes[1, 2] = 0.1 + 0.2j
    return FFTOcean.from_modes(amplitudes, size=50)


@pytest.mark.parametrize(
    "make",
    [
        modes,
        lambda: [[0.5] * 300, [2**70] * 300, (float("inf"), range(3, 20, 4))],
        lambda: Sine(0.1, 9) + FFTOcean(Jonswap(1, 7, spreading=Cos2s(4)), seed=2),
        lambda: Gerstner.from_gpu_gems(0.1, 9, 2, (1, 0), 0.5),
        lambda: Flipbook.bake(Sine(0.1, 16), size=16, resolution=8, period=3, frames=4),
        lambda: Flipbook(np.zeros((2, 16, 16)), size=9, period=1, bits=8),
        lambda: FlowMap.bands(size=900, resolution=64).quantized(8),
        lambda: bl.waves.Shader("return a.x * t;", parameters={"a": [0.1, 2]}),
        lambda: bl.waves.NaiveFloat32(Sine(0.1, 9), elapsed=3600),
        lambda: bl.forces.Archimedes(bl.volume.Sobol(64, 3)),
        lambda: bl.forces.Pontoons.fit(bl.examples.boat(), 6),
        lambda: bl.forces.Pressure(bl.forces.Radiation.hemisphere(0.15)),
        lambda: bl.forces.Thrust([0, 900], steering=[0, 0.1], times=[0, 2]),
        lambda: LOOP._replace(
            delay=bl.Latency(seconds=0.05, drop=0.1), pacing=bl.Pacing(jitter=0.2)
        ),
        lambda: bl.forces.Triangles(),
        lambda: bl.Body(bl.Capsule(1, 2), density=400, inertia=[1, 2, 2]),
        lambda: bl.Pose((1, 2, 3), rotation=(10, 20, 30), engine="unreal"),
    ],
)
def test_values_come_back_equal(make):
    value, arrays = make(), {}
    text = json.dumps(Encoder(arrays).encode(value, "value"), allow_nan=False)
    assert Decoder(arrays, None).decode(json.loads(text)) == value


def test_a_stored_sweep_is_saved_and_rerun(scene, tmp_path, stores):
    study = bl.sweep(scene, LOOP, {"delay": [0, 1]}, store=tmp_path / "a.zarr")
    bl.save(study, tmp_path / "a.nc")
    xr.testing.assert_equal(bl.rerun(tmp_path / "a.nc"), bl.load(tmp_path / "a.nc"))
    assert bl.inputs(study)["scene"] == scene


def test_changes(scene):
    study = bl.sweep(scene, LOOP, {"delay": [0, 1]}, metrics=["growth_rate"])
    wider = bl.rerun(study, over={"delay": [0, 1, 2]})
    xr.testing.assert_equal(wider.isel(delay=[0, 1]), study)
    with pytest.raises(ValueError, match="Did you mean 'over'"):
        bl.rerun(study, ovr={})


def test_a_callable_must_be_given_again(scene, tmp_path):
    own = scene._replace(water=bl.waves.Function(lambda x, y, t: 0 * x + 0.1 * t))
    run = bl.simulate(own, LOOP)
    bl.save(run, tmp_path / "run.nc")
    with pytest.raises(ValueError, match=r"cannot hold scene\.water\.function.*by keyword"):
        bl.rerun(tmp_path / "run.nc")
    xr.testing.assert_equal(bl.rerun(tmp_path / "run.nc", scene=own), run)


def test_a_missing_device_raises_and_can_be_replaced(scene):
    run = bl.simulate(scene, LOOP)
    run.attrs["inputs"] = run.attrs["inputs"].replace('"cpu"', '{"device": "Voodoo 2"}')
    with pytest.raises(bl.DeviceError, match="Voodoo 2"):
        bl.rerun(run, scene=scene)
    xr.testing.assert_equal(bl.rerun(run, scene=scene, backend="cpu"), run)


@pytest.mark.parametrize("name", ["waves.Tsunami", "_saving.Path", "os.system", "__main__.A"])
def test_only_our_own_values_are_made(name):
    with pytest.raises(ValueError, match="has no value"):
        Decoder({}, None).decode({"value": name, "arguments": {}})


def test_a_curve_is_saved_and_has_no_inputs(tmp_path):
    curve = bl.righting_curve(bl.examples.boat(), [0, 0.1])
    bl.save(curve, tmp_path / "gz.nc")
    xr.testing.assert_identical(bl.load(tmp_path / "gz.nc").gz, curve)
    with pytest.raises(ValueError, match="only results of"):
        bl.rerun(tmp_path / "gz.nc")


def test_files_that_are_refused(scene, tmp_path):
    path = tmp_path / "run.nc"
    with pytest.raises(ValueError, match="there is no file"):
        bl.load(path)
    bl.save(bl.simulate(scene, LOOP), path)
    whole = path.read_bytes()
    with h5py.File(path, "r+") as file:
        file.attrs["buoylab_format"] = 2
    with pytest.raises(ValueError, match="format 2, and this buoylab reads up to 1; upgrade"):
        bl.load(path)
    for content in (whole[: len(whole) // 2], b"", pickle.dumps({})):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="damaged, or is not NetCDF-4"):
            bl.load(path)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_full_disk_leaves_the_earlier_result(scene, tmp_path):
    """The system refuses the bytes past a limit, as a full disk does."""
    earlier = bl.simulate(scene, LOOP)
    bl.save(earlier, tmp_path / "run.nc")
    code = """if True:
        import resource, buoylab as bl
        run = bl.simulate(bl.examples.scene(), bl.FrameLoop())
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
        bl.save(run, "run.nc")
    """
    done = subprocess.run(
        [sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "cannot write run.nc" in done.stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["run.nc"]
    xr.testing.assert_identical(bl.load(tmp_path / "run.nc"), earlier)


def test_a_file_that_is_open_is_replaced_or_left_whole(scene, tmp_path):
    """Windows refuses to rename over a file that any program has open."""
    path, earlier, later = tmp_path / "run.nc", *(STUDIES[n](scene) for n in ("simulate", "fleet"))
    bl.save(later, path)
    loaded = bl.load(path)
    bl.save(earlier, path)  # What was loaded does not hold it open.
    xr.testing.assert_identical(loaded, later)
    with path.open("rb"):
        if sys.platform == "win32":
            with pytest.raises(PermissionError, match=r"run\.nc: .* another program has it open"):
                bl.save(later, path)
        else:
            bl.save(later, path)
    assert list(tmp_path.iterdir()) == [path]
    xr.testing.assert_identical(bl.load(path), earlier if sys.platform == "win32" else later)
