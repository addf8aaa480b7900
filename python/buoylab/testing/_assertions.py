"""The public assertions, each of which sets up one gate."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._model.scenario import Scenario
from .._model.solvers import FrameLoop
from .._solve.reference import ReferenceSpec

if TYPE_CHECKING:
    import xarray as xr

__tracebackhide__ = True


def assert_stable(
    scene: Scenario, loop: FrameLoop, *, over: Mapping[str, Any] | None = None
) -> None:
    """The loop is stable, for every combination of `over`, which is as in `sweep`."""
    assert_meets(scene, loop, over=over, stable=True)


def assert_meets(
    scene: Scenario,
    loop: FrameLoop,
    *,
    over: Mapping[str, Any] | None = None,
    reference: ReferenceSpec = None,
    **limits: Any,
) -> None:
    """The metrics are within limits, for every combination of `over`, which is as in `sweep`.

    The loop must also be stable, unless the limits name `stable` or `verdict`.

    Args:
        reference: as in `compare`.
        limits: as in a scenario file's [require]: `stable=True, heave_error={"max": 0.05}`.
    """
    from .._regression import asserting

    gate = asserting.new_check(scene, loop, reference)
    gate.require([asserting.requirement(limits, over)])
    asserting.conclude(gate)


def assert_baseline(
    path: str | os.PathLike[str],
    scene: Scenario,
    loop: FrameLoop,
    *,
    reference: ReferenceSpec = None,
    tolerances: Mapping[str, float] | None = None,
    update: bool | None = None,
) -> None:
    """The scenario, its metrics and its motion are as the baseline has them.

    The scenario may change by 1e-9 of each number. A mesh is known by its face count, volume,
    bounds, centers and inertia, and a large array by two sums. A Python callable is known only by
    its name, so a change inside one shows in the metrics alone.

    A tolerance is 2% of the value or of the motion's range. It is at least 0.1 mm or 1e-4 rad;
    0.02/s for `growth_rate`; 0.1 m/s³ for `jitter`; the weight × 0.1 mm for `energy_error`; 0.5 s
    for `settling_time`; and 0.01 for `airborne_fraction`. NaN fails, and is never written.

    An update replaces only a baseline, even one that is cut short or holds the markers of a merge
    conflict. Any other file, and a baseline of a newer format, is refused and left as it is.

    Args:
        path: of the JSON file. The fixture `buoylab_baseline` gives one named after the test.
        tolerances: by metric, or for the frames' "heave" and "tilt", each in its own unit.
        update: write the baseline. By default, if pytest was given `--buoylab-update`.
    """
    from .._regression import asserting

    gate = asserting.new_check(scene, loop, reference)
    asserting.keep_to(gate, path, tolerances, update)
    asserting.conclude(gate)


def assert_matches(
    log: xr.Dataset,
    scene: Scenario,
    loop: FrameLoop,
    *,
    tolerance: float | None = None,
    require: Mapping[str, Any] | None = None,
    baseline: str | os.PathLike[str] | None = None,
    reference: ReferenceSpec = None,
    tolerances: Mapping[str, float] | None = None,
    update: bool | None = None,
) -> None:
    """An engine's log moves as the scene does under the loop. If not, says what differs.

    The log may start at any row, and must reach 90% of the scene's duration. It is judged as in
    `identify`, and one that fails is not recorded.

    Args:
        log: from `read_log`.
        tolerance: as in `identify`: the largest RMS difference in height over the body, beyond
            the log's noise (m). By default 1% of the RMS motion.
        require: limits on the log's own metrics, as in `assert_meets`.
        baseline: the path of one for the log, with `tolerances` and `update` as in
            `assert_baseline`.
    """
    from .._regression import asserting

    gate = asserting.new_check(scene, loop, reference)
    gate.follow(log, tolerance)
    if require is not None:
        gate.require([asserting.requirement(require, None)])
    if baseline is not None:
        asserting.keep_to(gate, baseline, tolerances, update)
    asserting.conclude(gate)
