#pragma once

// Growth rates from the matrices of a frame.
//
// Near rest, a tick takes a deviation x (heave, roll, pitch and six velocities) to A x + B y, where
// y is the deviation at which its readback was requested. The kernels themselves give A and B, from
// a few dozen ticks that start a little off rest. Ticks with the same rows have the same matrices,
// whatever the delay. Following that recurrence costs a small part of following the body.
//
// This holds only if the forces are linear at rest and nothing else outlives a tick, so the same
// ticks test for both.

#include <span>
#include <vector>

#include "realtime/batch.h"

namespace buoylab::realtime {

// The growth rate of each run (1/s), or NaN where it must be found by simulation.
//
// `bodies` are the distinct runs, each at its rest, and `water` is calm, in float64 on the CPU. Run
// i of the clock is body `body_of_run[i]`, and is followed up to tick `ends[i]`. Its rate is the
// slope of the logarithm of its size over the second half.
std::vector<double> linear_growth(LoadedWater& water,
                                  const std::shared_ptr<const Buoyancy>& buoyancy,
                                  const std::vector<Run>& bodies, const Clock& clock,
                                  std::span<const Index> body_of_run, std::span<const Index> ends,
                                  const Checkpoint& checkpoint);

} // namespace buoylab::realtime
