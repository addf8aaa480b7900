#pragma once

namespace buoylab::realtime {

#include "physics/layout.h"

// Arrays of sample points are padded to this, so that the widest lanes can run over them.
constexpr int most_lanes = 16;

// GROUPS_AT_ONCE on a CPU. A GPU hides latency with other work-items, and takes 1.
constexpr int cpu_groups_at_once = 4;

enum ForceLaw {
    LAW_HULL,
    LAW_TETRAHEDRA,
    LAW_PONTOONS,
    LAW_CLOUD,
    LAW_CENTERED,
    LAW_PROBES,
    LAW_PLANE,
    LAW_TRIANGLES,
    LAW_CUSTOM,
    LAW_COUNT
};

} // namespace buoylab::realtime
