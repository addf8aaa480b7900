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

// Whether the water's own velocity is sampled anywhere.
static constexpr bool needs_rates(const Layout& layout) {
    return layout.velocity_count > 0 || layout.station_count > 0;
}

// The layout of a body that has only the velocities at its stations to sample. Each unit has its
// own copy, for the reason in stages.h.
static constexpr Layout stations_alone(Layout layout) {
    layout.world_x = layout.moving_water + MOVING_X;
    layout.world_y = layout.moving_water + MOVING_Y;
    layout.velocities = layout.moving_water + MOVING_VELOCITIES;
    layout.velocity_count = layout.station_count;
    layout.sample_count = 0;
    layout.takes_orbits = 1;
    return layout;
}

} // namespace buoylab::realtime
