"""Runs the tests that drive the native code on builds with sanitizers. Any report fails.

usage: ./run sanitize [address | thread] [PYTEST ARGUMENTS]

`address` checks for undefined behavior too. Pytest arguments replace the usual choice of tests.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import pybind11

ROOT = Path(__file__).resolve().parents[1]
SUPPRESSIONS = ROOT / "tools" / "sanitize_thread.supp"
COMPILER = "g++"  # whose runtimes are shared libraries, as a plain interpreter needs

# With the kernels inlined by force, each of their eight units would take minutes to instrument.
COMMON_FLAGS = ["-O1", "-g1", "-fno-omit-frame-pointer", "-Dalways_inline="]


# Threads of Python's and of our own, on the CPU and around a device, and stopping them.
THREADED_TESTS = [
    "base/test_concurrency.py::test_calls_from_several_threads_give_what_they_give_alone",
    "base/test_interrupt.py",
    "solve/test_same_bits.py::test_sweeps_with_mixed_delays_in_one_lane_group",
    "solve/test_same_bits.py::test_water_queries",
    "waves/test_water.py::test_an_error_in_the_function_reaches_the_caller",
    "solve/test_live.py::test_a_fixed_delay_reproduces_the_model",
    "solve/test_live.py::test_no_queue_hangs_with_requests_in_flight",
]

OTHER_TESTS = [
    # Frame loops of every law, on every instruction set and on a device.
    "forces/test_every_law.py::test_every_lane_width_gives_the_same_bits",
    "forces/test_every_law.py::test_opencl_follows_the_cpu",
    "forces/test_custom.py::test_source_is_the_same_law_as_numpy",
    "forces/test_custom.py::test_a_run_that_blows_up_is_a_result",
    "volume/test_estimators.py::test_every_backend_and_lane_width_runs_the_same",
    "solve/test_integrators.py::test_recomputed_substeps_are_a_higher_frame_rate",
    "solve/test_timing.py::test_an_uneven_loop_is_the_same_in_a_sweep_a_comparison_and_on_a_device",
    "solve/test_added_mass.py::test_a_body_without_added_mass_keeps_its_bits_beside_one_with_it",
    "forces/test_pontoon_component.py::test_a_propeller_does_nothing_in_the_air",
    "solve/test_switching.py::test_a_schedule_freezes_and_wakes_a_body",
    "solve/test_same_bits.py::test_a_batch_resumes_where_it_stopped",
    "opencl/test_launches.py::test_results_do_not_depend_on_how_launches_are_cut",
    "opencl/test_oclgrind.py::test_every_kernel[partitions]",  # the host's side of a shared body
    "studies/sweep/test_sweep.py::test_bodies_that_sink_or_blow_up_leave_their_neighbors_alone",
    "studies/identification/test_corrections.py::test_a_laws_own_drag_is_fitted",
    "solve/test_summaries.py::test_runs_on_different_clocks_share_lanes_and_keep_their_bits",
    "solve/test_locks.py::test_a_towed_body_keeps_its_speed_its_heading_and_its_heel",
    "forces/test_damping.py::test_another_layer_takes_nothing_from_the_orbits",
    # Waters.
    "waves/test_every_water.py::test_queries",
    "waves/test_water.py::test_one_stray_point_among_many_is_refused_by_name",
    "waves/test_ocean.py::test_backends_agree",
    "waves/test_ocean.py::test_without_the_grid_times_may_come_in_any_order",
    "waves/flipbook/test_flipbook_sampling.py::test_samples_against_scipy",
    "waves/flow_maps/test_flow_map_sampling.py::test_backends_agree",
    # Volumes.
    "volume/test_exact_volume.py::test_faces_edges_and_vertices_on_the_waterline",
    "volume/test_exact_volume.py::test_a_crest_through_the_middle_of_a_dry_face",
    "volume/test_estimators.py::test_the_solvers_see_the_volume_and_center_that_submerged_reports",
    "volume/test_hydrostatics.py::test_round_shapes",
    "volume/test_counting.py::test_the_count_is_that_of_sampling_every_point",
    "volume/test_counting.py::test_an_error_in_the_water_comes_through_the_count",
    "volume/test_reference_heights.py",
    # The reference, with each law.
    "solve/test_expected_values.py::test_reference_follows_the_seven_pontoon_run",
    "forces/test_probes_and_plane.py::test_probes_against_numpy",
    "forces/test_probes_and_plane.py::test_plane_cuts_a_box_by_the_tangent_at_its_point",
    "forces/test_triangles.py::test_forces_against_numpy",
    "forces/test_every_law.py::test_linear_model_of_points_about_rest",
    # Seakeeping.
    "forces/test_pressure.py::test_one_steep_gerstner_wave_against_its_exact_pressure",
    "forces/test_pressure.py::test_an_fft_ocean_against_its_modes_as_waves",
    "forces/test_radiation.py::test_the_ledger_closes_with_memory_and_diffraction",
    "forces/test_radiation.py::test_the_ledger_closes_when_the_coefficients_follow_the_draft",
    "studies/tank/test_calibration.py::test_a_mooring_against_the_critically_damped_spring",
    "base/test_bad_input.py::test_bad_argument",
]


@dataclass(frozen=True)
class Sanitizer:
    name: str
    flags: list[str]
    runtime: str
    hooks: list[str]  # which every instrumented module calls
    canaries: dict[str, str]  # a function of sanitize_canary.cpp, and what its report says
    options: dict[str, str]
    tests: list[str]

    @property
    def folder(self) -> Path:
        return ROOT / "build" / f"sanitize-{self.name}"


ADDRESS = Sanitizer(
    "address",
    flags=[
        "-fsanitize=address,undefined,float-cast-overflow",
        "-fno-sanitize-recover=all",
        "-D_GLIBCXX_ASSERTIONS",
        "-D_GLIBCXX_SANITIZE_VECTOR",
    ],
    runtime="libasan.so",
    hooks=["__asan_report_load", "__ubsan_handle_"],
    canaries={
        "read_past_the_end": "heap-buffer-overflow",
        "overflow_an_int": "signed integer overflow",
        "cast_a_huge_float": "outside the range of representable values",
    },
    options={
        # Python and OpenCL's drivers free little at exit. base/test_concurrency.py looks for leaks.
        # Oclgrind loads itself ahead of the runtime.
        "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0:handle_abort=1"
        ":allocator_may_return_null=1",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    },
    tests=OTHER_TESTS + THREADED_TESTS,
)

THREAD = Sanitizer(
    "thread",
    flags=["-fsanitize=thread"],
    runtime="libtsan.so",
    hooks=["__tsan_write"],
    canaries={"race": "data race"},
    options={"TSAN_OPTIONS": f"allocator_may_return_null=1:suppressions='{SUPPRESSIONS}'"},
    tests=THREADED_TESTS,
)


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def build(sanitizer: Sanitizer) -> Path:
    """Returns the Python of an environment that has this one's packages, but that buoylab."""
    objects, home = sanitizer.folder / "objects", sanitizer.folder / "venv"
    settings = {
        "CMAKE_BUILD_TYPE": "Sanitize",  # no NDEBUG, so Eigen checks its indices
        "CMAKE_CXX_COMPILER": COMPILER,
        "CMAKE_CXX_FLAGS": " ".join(COMMON_FLAGS + sanitizer.flags),
        "Python_EXECUTABLE": sys.executable,
        "pybind11_DIR": pybind11.get_cmake_dir(),
    }
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    output_of("cmake", "-S", ROOT, "-B", objects, "-G", "Ninja", *defines)
    subprocess.run(["cmake", "--build", objects], check=True)

    venv.create(home, clear=True, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(home)}))
    shutil.copytree(
        ROOT / "python" / "buoylab", packages / "buoylab", ignore=shutil.ignore_patterns("*.so")
    )
    output_of("cmake", "--install", objects, "--prefix", packages)
    (packages / "dependencies.pth").write_text(f"{Path(pybind11.__file__).parents[1]}\n")
    return home / "bin" / "python"


def run(
    sanitizer: Sanitizer, *command: str | Path, quiet: bool = False
) -> tuple[subprocess.CompletedProcess[str], str]:
    """Also returns the reports, which go to files so that no test can swallow a child's."""
    reports = sanitizer.folder / "reports"
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    # The runtime can only follow exceptions if libstdc++ is there when it starts.
    libraries = [sanitizer.runtime, "libstdc++.so"]
    variables = {
        "LD_PRELOAD": " ".join(output_of(COMPILER, f"-print-file-name={n}") for n in libraries),
        "OPENBLAS_NUM_THREADS": "1",
        "CI": "true",  # so a test fails, and is not skipped, without a device or the public data
    }
    for name, options in sanitizer.options.items():
        variables[name] = f"{options}:log_path='{reports}/report'"
    # GCC 12's runtimes cannot start where the kernel randomizes addresses widely.
    fixed_addresses = ["setarch", "--addr-no-randomize"]
    settings = ["env", *(f"{name}={value}" for name, value in variables.items())]
    if subprocess.run([*fixed_addresses, "true"], capture_output=True).returncode == 0:
        settings = fixed_addresses + settings
    process = subprocess.run([*settings, *command], cwd=ROOT, capture_output=quiet, text=True)
    return process, "".join(path.read_text(errors="replace") for path in reports.iterdir())


def prove_active(sanitizer: Sanitizer, python: Path) -> None:
    code = "from buoylab import _core, _opencl; print(_core.__file__, _opencl.__file__, sep='\\n')"
    process, reports = run(sanitizer, python, "-c", code, quiet=True)
    if process.returncode or reports:
        sys.exit(f"The sanitized modules cannot be imported:\n{process.stderr}{reports}")
    for module in process.stdout.splitlines():
        calls = output_of("nm", "--dynamic", "--undefined-only", module)
        if missing := [hook for hook in sanitizer.hooks if hook not in calls]:
            sys.exit(f"{module} is not instrumented: it never calls {', '.join(missing)}")

    canary, source = sanitizer.folder / "canary.so", ROOT / "tools" / "sanitize_canary.cpp"
    flags = ["-std=c++20", "-shared", "-fPIC", *COMMON_FLAGS, *sanitizer.flags]
    output_of(COMPILER, *flags, source, "-o", canary)
    for function, expected in sanitizer.canaries.items():
        code = f"import ctypes; ctypes.CDLL({str(canary)!r}).{function}()"
        process, reports = run(sanitizer, python, "-c", code, quiet=True)
        if process.returncode == 0 or expected not in reports + process.stderr:
            sys.exit(f"The planted fault {function} went unreported:\n{process.stderr}{reports}")
        print(f"Planted and reported: {expected}", flush=True)


def passes(sanitizer: Sanitizer, arguments: list[str]) -> bool:
    python = build(sanitizer)
    prove_active(sanitizer, python)
    # Undefined behavior is reported on stderr as the process ends, so pytest must not hold it.
    pytest = [python, "-m", "pytest", "--capture=sys"]
    usual = [f"tests/{test}" for test in sanitizer.tests]
    process, reports = run(sanitizer, *pytest, *(arguments or usual))
    print(reports, end="")
    passed = process.returncode == 0 and not reports
    print(f"{sanitizer.name}: {'no reports' if passed else 'FAILED'}", flush=True)
    return passed


def main(arguments: list[str]) -> None:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    chosen = [each for each in (ADDRESS, THREAD) if arguments[:1] == [each.name]]
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))  # Ninja would add two
    results = [passes(each, arguments[len(chosen) :]) for each in chosen or (ADDRESS, THREAD)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
