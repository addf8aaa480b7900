#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "model/buoyancy.h"
#include "model/water.h"
#include "realtime/layout.h"
#include "realtime/sliced_hull.h"

namespace buoylab::realtime {

// A buoyancy model in the kernels' terms.
struct Samples {
    ForceLaw law = LAW_HULL;
    std::vector<Triple> points;
    std::size_t buoyancy_size = 0; // reals of stored force
    std::size_t drag_size = 0;
    std::size_t linear_size = 0;     // reals that `linearize` adds to a readback
    std::size_t remembered_size = 0; // reals that the law keeps from one step to the next
    std::size_t placed_count = 0;    // the first points, which are placed in the world
    std::size_t height_count = 0;    // the first points, at which the water is sampled
    std::size_t velocity_count = 0;  // likewise for the water's velocity
    bool has_slopes = false;
    bool stores_each_point = false; // its forces, as in physics/forces/element_forces.h
    // POINT_RADIUS and POINT_VOLUME of each point. A law fills both of these, or neither.
    std::vector<double> radii;
    std::vector<double> volumes;
    std::vector<double> settings;
    bool all_or_nothing = false;
    std::vector<int> cells;
    std::size_t cell_count = 0;
    std::vector<Box> blocks;             // as in SlicedHull
    const PointLaw* point_law = nullptr; // the callback that the host evaluates in each row
};

bool is_flat(const Water& water);

Samples samples_of(const std::shared_ptr<const Buoyancy>& buoyancy, const Water& water);

} // namespace buoylab::realtime
