import gzip
import re

import buoylab as bl
import numpy as np
import pytest
from cases import lopsided_hull, pontoon_boat, poses
from log_files import INPUTS, LOOPS, columns_of, logged, shared_log, write
from numpy.testing import assert_allclose, assert_array_equal

TEXT = (INPUTS / "log_unreal.csv").read_text()
HEADER, BODY = TEXT.split("\n", 1)
each_engine = pytest.mark.parametrize("engine", LOOPS)


@pytest.fixture
def read(tmp_path):
    def read(content, engine="unreal", **options):
        path = tmp_path / "run.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return bl.read_log(path, engine=engine, **options)

    return read


@pytest.fixture(scope="module")
def run():
    return bl.simulate(lopsided_hull(), bl.FrameLoop(fps=72, precision="float64"))


def with_line(number, change):
    lines = TEXT.split("\n")
    lines[number - 1] = change(lines[number - 1])
    return "\n".join(lines)


@each_engine
def test_the_shared_logs_are_our_runs_of_their_loops(engine):
    log, ours = shared_log(engine), bl.simulate(pontoon_boat(duration=6), LOOPS[engine])
    assert_array_equal(log.time, ours.time)
    assert_allclose(poses(log), poses(ours), rtol=0, atol=2e-5)
    assert log.position.attrs["units"] == "m"


SAME_LOG = {
    "byte order mark": b"\xef\xbb\xbf" + TEXT.encode(),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": TEXT.encode("utf-16-le"),
    "gzip": gzip.compress(TEXT.encode()),
    "a title in windows-1252": ("Bateau n°1, été\n\n" + TEXT).encode("cp1252"),
    "a title of numbers": "Time,2024,5,17,12\nsep=,\n" + TEXT,
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", " | "),
    "spaces": "# " + TEXT.replace(",", "   ").replace("Time", "Time (s)"),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', TEXT),
    "blank rows": TEXT.replace("\n", "\n\n").replace("\n\n1.0", "\n,,,,,,,\n  \n1.0"),
    "a remark": with_line(9, lambda line: f"# hitch, 2 frames\n{line}"),
    "a paused frame": with_line(9, lambda line: f"{line}\n{line}"),
    "no final line end": TEXT.rstrip(),
    "typographic minus": TEXT.replace("-", "−"),
    "a column of text": "Actor," + TEXT.replace("\n", '\n"Boat, red",').rsplit('"Boat', 1)[0],
    "lower case": TEXT.lower(),
    "dotted names": "GameTime,Location.X,Location.Y,Location.Z,Rot.X,Rot.Y,Rot.Z,Rot.W\n" + BODY,
    "suffixes": "t_sec,x_cm,y_cm,z_cm,quat[x],quat[y],quat[z],quat[w]\n" + BODY,
    "a row of units": f"{HEADER}\ns,cm,cm,cm,-,-,-,-\n{BODY}",
    "merged cells": ",Position,,,Rotation,,,\nTime,X,Y,Z,X,Y,Z,W\n" + BODY,
}


@pytest.mark.slow
@pytest.mark.parametrize("way", SAME_LOG)
def test_ways_to_save_one_log(way, read):
    log, plain = read(SAME_LOG[way]), shared_log("unreal")
    assert_array_equal(log.time, plain.time)
    assert_allclose(poses(log), poses(plain), rtol=0, atol=1e-15)


def test_columns_by_name_and_by_number(read):
    plain = poses(shared_log("unreal"))
    renamed = TEXT.replace("Time,X,Y,Z", "Uhr,Y,X,Höhe")
    assert_array_equal(
        poses(read(renamed, columns={"time": "uhr", "x": "Y", "y": 2, "z": "Höhe"})), plain
    )
    numbers = {role: place for place, role in enumerate(HEADER.lower().split(","))}
    assert_array_equal(poses(read(BODY, columns=numbers)), plain)
    assert_array_equal(
        poses(read(BODY.replace(",", ";").replace(".", ","), columns=numbers)), plain
    )


@pytest.mark.parametrize(
    ("name", "units"),
    [("Time (ms)", None), ("time_ms", None), ("Milliseconds", None), ("Time", {"time": "ms"})],
)
@pytest.mark.parametrize("to_whole", [np.round, np.floor])
def test_whole_milliseconds_land_on_the_frames(name, units, to_whole, run, tmp_path):
    columns = dict(list(columns_of(run, "unity").items())[:8])
    columns = {name: to_whole(1000 * columns.pop("time") + 1e-9), **columns}
    log = bl.read_log(write(tmp_path / "a.csv", columns), engine="unity", units=units)
    assert_array_equal(log.time, run.time)


@each_engine
@pytest.mark.parametrize("wrapped", [False, True])
def test_the_engines_own_euler_angles(engine, wrapped, run, tmp_path):
    all_columns = columns_of(run, engine)
    columns = {role: all_columns[role] for role in ("time", "x", "y", "z")}
    names = {
        "unreal": ("Roll", "Pitch", "Yaw"),
        "unity": ("eulerAngles.x", "eulerAngles.y", "eulerAngles.z"),
        "godot": ("rotation_degrees.x", "rotation_degrees.y", "rotation_degrees.z"),
    }
    for name, role in zip(names[engine], ("rx", "ry", "rz"), strict=True):
        columns[name] = all_columns[role] % 360 if wrapped else all_columns[role]
    log = bl.read_log(write(tmp_path / "a.csv", columns), engine=engine)
    assert_allclose(poses(log), poses(run), atol=1e-8)


def test_godots_radians_must_be_stated(run, tmp_path):
    given = columns_of(run, "godot")
    columns = {role: given[role] for role in ("time", "x", "y", "z")}
    columns |= {f"rotation.{axis}": np.radians(given[f"r{axis}"]) for axis in "xyz"}
    path = write(tmp_path / "a.csv", columns)
    with pytest.raises(ValueError, match="could be in radians or degrees"):
        bl.read_log(path, engine="godot")
    log = bl.read_log(path, engine="godot", units={"rotation": "radians"})
    assert_allclose(poses(log), poses(run), atol=1e-8)


@each_engine
def test_logged_velocities_are_kept(engine, run, tmp_path):
    path = write(tmp_path / "a.csv", columns_of(run, engine))
    log = bl.read_log(path, engine=engine, units={"angular_velocity": "rad/s"})
    for name in ("velocity", "angular_velocity"):
        assert_allclose(log[name], run[name], atol=1e-8)
        assert "comment" not in log[name].attrs


def test_our_own_axes(run, tmp_path):
    columns = dict(zip(["x", "y", "z", "qw", "qx", "qy", "qz"], poses(run).T, strict=True))
    log = bl.read_log(write(tmp_path / "a.csv", {"t": run.time, **columns}), engine=None)
    assert_allclose(poses(log), poses(run), atol=1e-8)


RADIATION = bl.forces.Radiation(
    np.diag([90, 400, 900, 80, 300, 99]) + 20, np.eye(6) * 200 + 30, against="still"
)
DRIVEN = pontoon_boat(
    drag=[bl.forces.LinearDrag(1), bl.forces.BodyDamping(linear=0.2, angular=0.1)],
    forces=bl.forces.Thrust(2000),
)


@pytest.mark.parametrize("scene", [lopsided_hull(), DRIVEN, lopsided_hull(forces=RADIATION)])
def test_missing_velocities_and_the_ledger_are_those_of_the_loop(scene, tmp_path):
    """The log's ledger comes from the reference's forces, and the run's from the kernels'."""
    loop = bl.FrameLoop(fps=72, readback="force", delay=2, precision="float64", iterations=None)
    run = bl.simulate(scene, loop)
    columns = dict(list(columns_of(run, "unreal").items())[:8])
    log = bl.read_log(write(tmp_path / "a.csv", columns, "%.12f"), engine="unreal", scene=scene)
    assert abs(run.energy_error[-1]) > 500
    for name in run.drop_vars("status"):
        assert_allclose(log[name], run[name], rtol=0, atol=1e-5, err_msg=name)


def test_the_ledger_says_that_it_has_no_memory():
    memory = bl.forces.Pressure(bl.forces.Radiation.hemisphere(1))
    scene = bl.Scenario(bl.Body(bl.Sphere(1), density=512.5), bl.waves.Calm(), buoyancy=memory)
    with pytest.warns(bl.BuoylabWarning, match="leaves out radiation with memory"):
        shared_log("unreal", scene=scene)


def test_uneven_frames_keep_their_times(tmp_path):
    times = np.cumsum(np.random.default_rng(0).uniform(0.01, 0.03, 140)).round(5)
    run = bl.simulate(lopsided_hull(), bl.Reference(), times=times)
    log = logged(run, tmp_path / "a.csv")
    assert_allclose(log.time, times, rtol=1e-14)
    assert bl.metrics.heave_error(log, run) < 1e-5


def test_start_sets_the_scenes_time_zero():
    log, whole = shared_log("godot", start_time=2), shared_log("godot")
    assert_array_equal(log.time, np.arange(241) / 60)
    assert_array_equal(log.position, whole.position[120:])


@pytest.mark.slow
@pytest.mark.parametrize("word", ["NaN", "-nan(ind)", "-1.#IND00", "Infinity"])
def test_a_body_that_blew_up_is_a_result(word, read):
    log = read(TEXT + "".join(f"{time}" + f",{word}" * 7 + "\n" for time in (6.03333, 6.06667)))
    assert log.status == "diverged"
    assert np.isnan(log.position[-2:]).all()
    result = bl.compare(pontoon_boat(duration=7), {"mine": log}).sel(solver="mine")
    assert result.heave_error == np.inf
    assert bl.compare(pontoon_boat(), {"mine": log}).sel(solver="mine").status == "ok"


@pytest.mark.parametrize("lost", [2, 12, 30])
def test_a_row_cut_short_by_a_crash_is_left_out(lost, read):
    with pytest.warns(bl.BuoylabWarning, match="cut short"):
        assert read(TEXT[:-lost]).sizes["time"] == 180


def in_milliseconds(text):
    return re.sub(r"(?m)^\d\.\d+", lambda time: f"{1000 * float(time[0]):.0f}", text)


FAULTS = {
    "empty": ("", "it is empty"),
    "a workbook": (b"PK\x03\x04" + bytes(99), "save the sheet as CSV"),
    "a damaged archive": (gzip.compress(TEXT.encode())[:900], "cannot be read"),
    "only names": (HEADER, "two rows of numbers or more"),
    "no names": (BODY, "columns="),
    "no w": (re.sub(r"(?m),[^,\n]*$", "", TEXT), "no column for qw"),
    "no orientation": (TEXT.replace("Q", "Other"), "angles rx, ry and rz will do"),
    "two clocks": (TEXT.replace("QW", "QW,FixedTime"), "'Time' and 'FixedTime' could both be"),
    "commas twice over": (TEXT.replace(".", ","), "line 2 has 16 cells under 8 names"),
    "one long row": (with_line(150, lambda line: "1," + line), "line 150 has 9 cells"),
    "one short row": (with_line(150, lambda line: line[:20]), "line 150, column 'Z'.*empty"),
    "a word": (with_line(5, lambda line: "ca. " + line), "line 5, column 'Time'.*not a number"),
    "a spreadsheet's error": (TEXT.replace("0.10000,", "#DIV/0!,", 1), "line 5.*'#DIV/0!'"),
    "two marks": (TEXT.replace(",", ";").replace("43.55440", "4,355"), "may group thousands"),
    "grouping": (TEXT.replace("43.55440", '"1,043.5"'), "without grouping"),
    "a hole": (TEXT.replace("43.55440", "nan"), "line 6, column 'Z' is not finite"),
    "two runs": (TEXT + BODY, "line 183 is 0, after 6 on line 182"),
    "a coarse clock": (TEXT.replace("0.03333,", "0.0,"), "enough digits"),
    "bare milliseconds": (in_milliseconds(TEXT), "goes up by 33 a row.*'ms'"),
    "a strange unit": (TEXT.replace("Time", "Time (frames)"), "is in 'frames'"),
    "no quaternion": (TEXT.replace("0.98830", "5"), "line 6 has length 5"),
    "a quaternion's x, y, z": (TEXT.replace("QW", "k").replace("Q", "Rot"), "lacks its w"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_or_a_doubt_is_named(fault, read):
    content, message = FAULTS[fault]
    with pytest.raises(ValueError, match=f"cannot read .*run.csv: .*{message}"):
        read(content)


def test_a_fault_far_down_a_long_file_has_its_line(read):
    rows = [f"{frame / 50},0,0,1.5,0,0,0,1" for frame in range(5000)]
    rows[4321] = rows[4321].replace("1.5", "#REF!")
    with pytest.raises(ValueError, match="line 4323, column 'Z': '#REF!'"):
        read("\n".join([HEADER, *rows]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "unreel"}, "Did you mean 'unreal'"),
        ({"columns": {"tme": "Time"}}, "Did you mean 'time'"),
        ({"columns": {"time": "Tim"}}, "no column 'Tim'.*Did you mean 'Time'"),
        ({"columns": {"time": 8}}, "from 0 to 7"),
        ({"columns": {"x": "Z", "z": "Z"}}, "two roles"),
        ({"columns": ["Time"]}, "must be a dict"),
        ({"units": {"time": "min"}}, "must be one of 's', 'ms'"),
        ({"start_time": 7}, "fewer than two finite rows"),
        ({"scene": "boat.toml"}, "must be a Scenario"),
    ],
)
def test_bad_arguments_are_named(options, message, read):
    with pytest.raises(ValueError, match=message):
        read(TEXT, **options)


def test_unreals_angular_velocity_needs_a_unit_or_can_be_left_out(run, tmp_path):
    path = write(tmp_path / "a.csv", columns_of(run, "unreal"))
    with pytest.raises(ValueError, match="could be in degrees or radians"):
        bl.read_log(path, engine="unreal")
    log = bl.read_log(path, engine="unreal", columns={"wx": None})
    assert_allclose(log.angular_velocity[1:], run.angular_velocity[1:], atol=1e-6)


def test_a_missing_file_suggests_its_neighbor():
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'log_godot\.csv'"):
        bl.read_log(INPUTS / "log_godo.csv", engine="godot")
