#pragma once

// One run's buffer of physics/layout.h: where its arrays lie, and what it starts with.

#include <array>

#include "realtime/batch.h"
#include "realtime/samples.h"

namespace buoylab::realtime {

// The caller must still fill in the water's wave_count and timing_size.
Layout make_layout(const BatchDef& definition, const Samples& samples, const Water& water);

// As xx yy zz xy xz yz.
std::array<double, 6> as_symmetric(const std::array<Triple, 3>& tensor);

// The RunField values that a run starts with. Points are stored relative to `middle`, and `extent`
// is the diagonal of their bounding box (m).
std::array<double, RUN_ARRAYS> fixed_fields(const Run& run, const Triple& middle, double extent);

std::array<double, MATRIX_END> mass_matrices(const Body& body, bool lags_added_mass);

std::array<double, MOVING_X> moving_water_fields(const MovingWater& water);

std::array<double, CARRIAGE_ROOM> carriage_fields(const State& start);

} // namespace buoylab::realtime
