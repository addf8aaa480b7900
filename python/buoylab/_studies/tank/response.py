"""Response amplitude operators, measured in the time domain so that any solver has them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..._base import checks
from ..._base import threads as _threads
from ..._base.checks import Floats
from ..._geometry.motions import MOTIONS
from ..._model.clock import frame_count
from ..._model.scenario import Scenario, check_scene
from ..._model.solvers import FrameLoop, Solver
from ..._solve.problem import Problem, prepare
from ..._solve.reference import ReferenceSpec
from ...forces._pressure import declared_depth
from ...forces._radiation.law import FREQUENCY_LABELS, RadiationTable
from ...forces._radiation.memory import Complexes
from ...spectra._dispersion import frequency_of, wavenumber_of
from ...waves import Sine
from ..simulate import trajectories
from .trials import Entrant, Solvers, entrants, gathered, motions_of

if TYPE_CHECKING:
    import xarray as xr

_FREQUENCIES = 20  # by default
_MAX_FREQUENCIES = 1000
_DRAFT_SHARE = 0.02  # of the mean draft: small enough to be linear, and far above float32's noise
_STEEPNESS = 0.002  # k A, at most; the body drifts, and meets the waves at a rate this far out
_WAVE_PERIODS = 8  # in a run, at least
_OWN_PERIODS = 30  # of the body's slowest swing with no added mass, likewise
_MAX_OWN_PERIOD = 40.0  # s; a slower mode is taken to be free
_SAMPLES = 16  # of the reference, in the shorter of those periods
_MAX_QUIET_DOUBT = 0.05
_LONG_WAVE = 10  # body lengths; the body only rides a longer wave, whatever its coefficients
_SLOWEST = 0.05  # of a wave's own frequency: the lowest frequency of encounter
_ENCOUNTER_LABELS = {"long_name": "frequency of encounter", "units": "rad/s"}
_ROUNDING = 1e-6  # of a frequency, as a file prints it


def rao(
    scene: Scenario,
    solvers: Solvers = None,
    *,
    frequency: ArrayLike | None = None,
    direction: float = 0,
    speed: float | None = None,
    amplitude: float | None = None,
    depth: float | None = None,
    duration: float | None = None,
    reference: ReferenceSpec = None,
    threads: int | None = None,
) -> xr.Dataset:
    """The steady motion in one sine wave at a time, over `frequency` and `motion`.

    `response` is the center of mass's amplitude over the wave's, and for roll, pitch and yaw the
    angle's over the wave's slope. `phase` is its lag behind the crest at the center of mass (rad).
    `doubt` is how far the response moves when it is measured earlier in the run.

    Above a table's last row the waves are not diffracted, and the memory is a guess. A table whose
    first wave is ten times the body's length or more also serves for all longer waves.

    Args:
        scene: its waves, start and thrust are left out.
        solvers, reference, threads: as in `decay`.
        frequency: rad/s; by default 20, for waves from 30 times the body's length to half of it,
            as far as the radiation table goes. A frequency beyond that table is refused.
        direction: where the waves travel (rad); at π they meet the bow.
        speed: tows the body along x (m/s), with surge, sway and yaw locked; by default the scene's
            own where its surge is locked. It then meets each wave at `encounter_frequency`.
        amplitude: m; by default small enough for the response to be linear.
        depth: m; by default that of the scene's waves, or deep.
        duration: of each run, whose second half is measured (s); by default 8 periods of encounter,
            or 30 of the body's own.
    """
    heading = checks.number("direction", direction)
    height = None if amplitude is None else checks.positive("amplitude", amplitude)
    span = None if duration is None else checks.positive("duration", duration)
    with _threads.limited_to(threads):
        if speed is None:
            field = entrants(scene, solvers, reference)
        else:
            check_scene("scene", scene)
            towed = _towed(reference, speed) if isinstance(reference, Scenario) else reference
            field = entrants(_towed(scene, speed), solvers, towed)
        bed = declared_depth(scene.water) if depth is None else checks.positive("depth", depth)
        omega = _frequencies(frequency, list(field.values()), bed)
        for each in field.values():
            omega = _that_can_be_met(omega, each.problem.scene, heading, bed, frequency is None)
        met = _encounter(omega, next(iter(field.values())).problem.scene, heading, bed)
        if span is not None and span < (least := 8 * np.pi / np.abs(met).min()):
            raise ValueError(f"duration must hold four of the longest waves, {least:.3g} s")
        draft = min(each.mean_draft for each in field.values())
        warned: set[str] = set()
        jobs = [
            (_in_wave(each, one, height, draft, heading, bed, span, warned), each)
            for each in field.values()
            for one in omega
        ]
        found = np.array(_threads.parallel_map(lambda job: _harmonics(*job), jobs))

    wavelength = 2 * np.pi / wavenumber_of(omega, scene.water.gravity, bed)
    parts = {
        label: _dataset(label, own, omega, wavelength).assign_coords(
            encounter_frequency=("frequency", met, _ENCOUNTER_LABELS)
        )
        for label, own in zip(field, found.reshape(len(field), len(omega), 2, 6), strict=True)
    }
    is_single = reference is None and (solvers is None or isinstance(solvers, Solver))
    return gathered(
        parts,
        is_single,
        study="rao",
        scene=scene,
        solvers=solvers,
        reference=reference,
        direction=heading,
        speed=speed,
    )


def _towed(scene: Scenario, speed: float) -> Scenario:
    heading = 0 if scene.start is None else scene.start.euler[2]
    velocity = checks.number("speed", speed) * np.array([math.cos(heading), math.sin(heading), 0])
    return scene._replace(
        free=[each for each in scene.free if each in MOTIONS[2:5]], velocity=velocity
    )


def _encounter(omega: Floats, scene: Scenario, direction: float, depth: float | None) -> Floats:
    """ω − k·U (rad/s). It is negative where the body overtakes the waves."""
    along = scene.velocity[0] * math.cos(direction) + scene.velocity[1] * math.sin(direction)
    return np.asarray(omega - wavenumber_of(omega, scene.water.gravity, depth) * along)


def _that_can_be_met(
    omega: Floats, scene: Scenario, direction: float, depth: float | None, may_drop: bool
) -> Floats:
    """Drops or refuses the waves that the towed body keeps pace with, or meets beyond its table."""
    met, highest = np.abs(_encounter(omega, scene, direction, depth)), _tabulated([scene], depth)[1]
    faults = {
        "the body keeps pace with it, so there is no period to measure": met < _SLOWEST * omega,
        f"its radiation table ends at {highest:.5g} rad/s": met > highest * (1 + _ROUNDING),
    }
    is_faulty = np.any(list(faults.values()), axis=0)
    if is_faulty.all() or (is_faulty.any() and not may_drop):
        first = int(is_faulty.argmax())
        cause = next(words for words, holds in faults.items() if holds[first])
        raise ValueError(
            f"at this speed a wave of {omega[first]:.5g} rad/s is met at {met[first]:.5g} rad/s, "
            f"and {cause}. Leave that frequency out"
        )
    return np.asarray(omega[~is_faulty])


def _frequencies(given: ArrayLike | None, field: Sequence[Entrant], depth: float | None) -> Floats:
    lowest, highest = _tabulated((each.problem.scene for each in field), depth)
    if lowest >= highest:
        raise ValueError("the radiation tables have no frequencies in common; test one at a time")
    if given is None:
        low, high = (_frequency_at(field[0].problem.scene, each, depth) for each in (30, 0.5))
        low, high = max(min(low, 0.4 * field[0].dry_frequencies[0]), lowest), min(high, highest)
        if low >= high:  # The table lies wholly outside the usual waves.
            low, high = lowest or highest / _FREQUENCIES, highest
        return np.linspace(low, high, _FREQUENCIES)
    omega = np.atleast_1d(checks.array("frequency", given))
    if omega.ndim > 1 or not 1 <= len(omega) <= _MAX_FREQUENCIES or omega.min() <= 0:
        raise ValueError(f"frequency must be 1 to {_MAX_FREQUENCIES:,} numbers above 0 (rad/s)")
    outside = omega[(omega < lowest * (1 - _ROUNDING)) | (omega > highest * (1 + _ROUNDING))]
    if len(outside):
        raise ValueError(
            f"a wave of {outside[0]:.5g} rad/s is beyond the radiation table, which serves from "
            f"{lowest:.5g} to {highest:.5g} rad/s, so its response would be a guess. Keep "
            "frequency= within that range, or extend the table: Radiation.compute takes "
            "frequency=, and reaches higher with more panels="
        )
    return np.unique(omega)


def _frequency_at(scene: Scenario, lengths: float, depth: float | None) -> float:
    """The frequency (rad/s) of the wave that is so many times as long as the body."""
    length = np.ptp(scene.body.shape.bounds, axis=0)[:2].max()
    return float(frequency_of(np.array(2 * np.pi / length / lengths), scene.water.gravity, depth))


def _tabulated(scenes: Iterable[Scenario], depth: float | None) -> tuple[float, float]:
    """The lowest and highest frequencies that every radiation table serves (rad/s)."""
    lowest, highest = 0.0, math.inf
    for scene in scenes:
        for law in (getattr(scene.buoyancy, "radiation", None), *scene.forces):
            if isinstance(law, RadiationTable):
                # By Froude's scaling, frequencies go with √g.
                first, last = law.frequency[[0, -1]] * math.sqrt(scene.water.gravity / law.gravity)
                if first > _frequency_at(scene, _LONG_WAVE, depth):
                    lowest = max(lowest, first)
                highest = min(highest, last)
    return lowest, highest


def _in_wave(
    entrant: Entrant,
    omega: float,
    amplitude: float | None,
    draft: float,
    direction: float,
    depth: float | None,
    duration: float | None,
    warned: set[str],
) -> Problem:
    scene, solver = entrant.problem.scene, entrant.solver
    met = abs(float(_encounter(np.array(omega), scene, direction, depth)))
    if isinstance(solver, FrameLoop) and met > math.pi * solver.fps / 2:
        raise ValueError(f"a wave of {met:.3g} rad/s needs four frames a period; raise the fps")
    calm = scene.water
    # Rounding must not carry a wave past the table's last row, where nothing is diffracted.
    omega = min(omega, _tabulated([scene], depth)[1] * (1 - _ROUNDING))
    k = float(wavenumber_of(np.array(omega), calm.gravity, depth))
    own = entrant.dry_frequencies
    slowest = own[own > 2 * math.pi / _MAX_OWN_PERIOD].min(initial=own[0])
    wave = Sine(
        amplitude or min(_DRAFT_SHARE * draft, _STEEPNESS / k),
        2 * math.pi / k,
        direction,
        depth=depth,
        level=calm.level,
        density=calm.density,
        gravity=calm.gravity,
    )
    duration = duration or 2 * math.pi * max(_WAVE_PERIODS / met, _OWN_PERIODS / slowest)
    return prepare([scene._replace(water=wave, duration=duration)], warned)[0]


def _harmonics(problem: Problem, entrant: Entrant) -> Complexes:
    """Each motion's harmonic at the wave's frequency, over the second half and a bit earlier.

    The result is 2×6.
    """
    scene, solver, wave = problem.scene, entrant.solver, problem.scene.water
    assert isinstance(wave, Sine)
    omega, k, heading = wave.frequency[0], 2 * np.pi / wave.wavelength[0], wave.direction[0]
    if isinstance(solver, FrameLoop):
        times = solver._times(scene.duration)
    else:
        met = omega - k * (scene.velocity[:2] @ [np.cos(heading), np.sin(heading)])
        quickest = max(abs(met), entrant.dry_frequencies.max() / 4)
        count = frame_count(scene.duration, _SAMPLES * quickest / 2 / np.pi)
        times = np.linspace(0, scene.duration, count - 1)
    run = trajectories([problem], solver, times).isel(body=0)
    motions = motions_of(run, entrant.problem.start.quaternion)
    if not np.isfinite(motions).all():
        return np.full((2, 6), np.nan + 0j)
    angle = k * (np.cos(heading) * motions[0] + np.sin(heading) * motions[1]) - omega * times
    motions *= problem.floating.locks.freedom[:, None]  # A locked one has only rounding.
    motions /= wave.amplitude[0] * np.repeat([1, k], 3)[:, None]

    def over(start: float) -> Complexes:
        # A parabola takes the drift, and Hann's window keeps out the body's own swings.
        share = np.clip(2 * (times / times[-1] - start), 0, 1)
        weights = np.sin(np.pi * share)[:, None]
        basis = np.column_stack([np.cos(angle), -np.sin(angle), np.vander(share, 3)])
        parts = np.linalg.lstsq(basis * weights, motions.T * weights, rcond=None)[0]
        return np.asarray(parts[0] + 1j * parts[1])

    return np.array([over(0.5), over(0.37)])


def _dataset(label: str, found: Complexes, omega: Floats, wavelength: Floats) -> xr.Dataset:
    import xarray as xr

    response, doubt = np.abs(found[:, 0]), np.abs(found[:, 0] - found[:, 1])
    is_unsettled = ~(doubt <= _MAX_QUIET_DOUBT * np.maximum(response, 0.2)).all(axis=1)
    if is_unsettled.any():
        checks.warn(
            f"the response of {label!r} has not settled at {is_unsettled.sum()} of {len(omega)} "
            f"frequencies, from {omega[is_unsettled][0]:.3g} rad/s: it is unstable, or so lightly "
            "damped that it needs a longer duration="
        )
    dims = "frequency", "motion"
    return xr.Dataset(
        {
            "response": (dims, response, {"long_name": "response", "units": "1"}),
            "phase": (dims, np.angle(found[:, 0]), {"long_name": "phase lag", "units": "rad"}),
            "doubt": (dims, doubt, {"long_name": "doubt in the response", "units": "1"}),
        },
        {
            "frequency": ("frequency", omega, FREQUENCY_LABELS),
            "motion": list(MOTIONS),
            "period": ("frequency", 2 * np.pi / omega),
            "wavelength": ("frequency", wavelength),
        },
    )
