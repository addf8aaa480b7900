#pragma once

#include <cstddef>
#include <span>

#include "model/body.h"
#include "model/buoyancy.h"
#include "model/interrupt.h"
#include "model/water.h"

namespace buoylab::reference {

// Center of mass 3, quaternion 4.
constexpr std::size_t pose_fields = 7;
// Then velocity 3, angular velocity 3.
constexpr std::size_t state_fields = 13;
// Then wet volume, energy, and the wave work, drag loss, thrust work and radiated energy so far.
constexpr std::size_t ledger_fields = 6;

struct Sampling {
    std::span<const double> times; // s, ascending from the start or later
    bool with_ledger = true;       // it doubles the force evaluations, and adds two for each sample
    std::span<double> records;     // [field][time]
};

// Integrates from the start's time with dense Dormand–Prince 5(4). When the motion is too stiff or
// abrupt for the tolerance it gives up, and the later records are NaN.
void integrate(const Water& water, const Buoyancy& buoyancy, const Body& body, const State& start,
               double tolerance, const Sampling& sampling, const Checkpoint& checkpoint);

// The poses alone, as [time][field], that `integrate` gives without the ledger. Real is float or
// double.
template <class Real>
void integrate_poses(const Water& water, const Buoyancy& buoyancy, const Body& body,
                     const State& start, double tolerance, std::span<const double> times,
                     std::span<Real> poses, const Checkpoint& checkpoint);

} // namespace buoylab::reference
