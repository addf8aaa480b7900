#pragma once

// Puts a hull's triangles in spatial order, so that each slice of physics/step/sums.h is compact,
// and finds what lets the kernels skip the parts that are wholly dry or wholly wet.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "model/buoyancy.h"

namespace buoylab::realtime {

struct Box {
    Triple middle{}, half_sides{}; // m
};

Box box_around(std::span<const Triple> points);

// The terms in each slice of a sum that has this many.
std::size_t slice_size_of(std::size_t term_count);

// The boxes' middles are measured from that of all the vertices.
struct SlicedHull {
    Surface surface;              // with the vertices in the order of their first use
    std::vector<double> settings; // as SliceField says
    std::vector<Box> blocks;      // around the triangles that touch each block_size vertices
};

// The buoyancy must be a Hull. The result is kept for as long as that lives.
std::shared_ptr<const SlicedHull> sliced(const std::shared_ptr<const Buoyancy>& buoyancy);

} // namespace buoylab::realtime
