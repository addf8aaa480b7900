#pragma once

// Splits a large body among the work-items of one work-group.
//
// Each work-item gets whole slices of physics/step/sums.h, the points that those need, and a run's
// buffer of its own. So it places, samples, delays and remembers only its part. All of them step
// the same state, and only their sums pass between them.

#include <cstddef>
#include <vector>

#include "realtime/batch.h"
#include "realtime/samples.h"

namespace buoylab::realtime {

struct WorkGroupPartition {
    static constexpr int padding = -1; // fills the work-items' parts up to one size

    std::size_t size = 0;  // a power of two, so that few programs serve all bodies
    std::size_t share = 0; // the terms of each work-item; the last ones may have fewer, or none
    // Each work-item has this layout. Its term_count and slice_size are those of the whole body.
    Layout layout{};
    std::vector<int> cells; // [cell][work-item][corner], as indices of its own points

    // These give the index in the whole body of each point or field that a work-item has, as [own
    // index][work-item].
    std::vector<int> points;
    std::vector<int> readback_fields;
    std::vector<int> memory_fields;
};

std::size_t slice_count(const Layout& layout);

// `whole` is the layout of the body in one piece, and `max_work_items` is a power of two.
WorkGroupPartition partition_of(const BatchDef& definition, const Water& water, const Layout& whole,
                                std::size_t max_work_items);

} // namespace buoylab::realtime
