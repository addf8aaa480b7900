#pragma once

#include "realtime/force_laws.h"

namespace buoylab::realtime {

#include "physics/layout.h"

// Arrays of sample points are padded to this, so that the widest lanes can run over them.
constexpr int max_lanes = 16;

// Heave, roll, pitch and the six velocities, as in physics/step/growth.h.
constexpr int deviation_size = 9;

// The vertices in a block of realtime/dry_blocks.h. It must be a multiple of max_lanes.
constexpr int block_size = 16;

// This is GROUPS_AT_ONCE on a CPU. A GPU hides latency with other work-items, and takes 1.
constexpr int cpu_groups_at_once = 4;

} // namespace buoylab::realtime
