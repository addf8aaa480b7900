#pragma once

// Counts a launch's work beforehand, so that it can be kept short. A display's watchdog resets a
// GPU after about 2 s, and Ctrl-C is noticed only between launches.
//
// Work is in instructions of one work-item. The counts are meant to be high, and
// tests/opencl/test_launches.py holds them against those that Oclgrind executes.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "realtime/layout.h"

namespace buoylab::opencl {

// 0.1 s if each instruction takes 10 ns, as when it waits for memory with nothing to hide that.
constexpr std::size_t gpu_launch_work = 10'000'000;
constexpr std::size_t cpu_launch_work = 200'000'000;

// A grid of work-groups, and how it is cut.
struct Launches {
    std::size_t groups, group_size, groups_per_launch;
};

// It takes the worst case, that a compute unit runs one work-group at a time.
struct Budget {
    std::size_t work; // of one compute unit in one launch
    std::size_t compute_units;
    std::shared_ptr<std::vector<std::size_t>> skipped_launches; // as in Tuning

    [[nodiscard]] Launches grid(std::size_t groups, std::size_t group_size,
                                std::size_t item_work) const {
        return {groups, group_size, compute_units * std::max<std::size_t>(work / item_work, 1)};
    }

    // How often one launch may take all groups through `item_work`.
    [[nodiscard]] std::size_t repeats(std::size_t groups, std::size_t item_work) const {
        const std::size_t turns = (groups + compute_units - 1) / compute_units;
        return std::max<std::size_t>(work / (item_work * turns), 1);
    }
};

// The work of finding the water at one point. `water_cost` is PackedWater::cost.
std::size_t point_work(std::size_t water_cost, int iterations, bool folds);

// The work of one row of the schedule, apart from its water stage.
std::size_t body_work(const realtime::Layout& layout, realtime::ForceLaw law, std::size_t flows);

// The work of either pass over one strip of an FFT ocean.
std::size_t strip_work(std::size_t resolution);

} // namespace buoylab::opencl
