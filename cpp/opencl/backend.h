#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "realtime/batch.h"

namespace buoylab::opencl {

// Lets tests reach, on any device and with small bodies, what a GPU does with large ones.
struct Tuning {
    bool shaped_for_gpu = false;
    std::optional<std::size_t> lanes;                // of the CPU's layout
    std::optional<std::size_t> launch_work;          // see Budget
    std::optional<std::size_t> min_partition_slices; // slices, from which a body gets a work-group
    std::optional<std::size_t> compute_units;
    // If set, a frame loop's launches are not made, and each one's work-items are listed here.
    std::shared_ptr<std::vector<std::size_t>> skipped_launches;
};

// `device` is a place in list_devices().
std::unique_ptr<realtime::Backend> device_backend(std::size_t device, const Tuning& tuning);

} // namespace buoylab::opencl
