#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "realtime/layout.h"

namespace buoylab::opencl {

// How runs are spread over a device's work-items.
struct LaunchLayout {
    bool float64 = false;
    std::size_t lanes = 1;          // runs in each work-item
    std::size_t interleave = 1;     // work-items in each tile
    std::size_t groups_at_once = 1; // see physics/math/lanes.h
    // A body with this many slices gets a work-group; 0 for never.
    std::size_t min_partition_slices = 0;
    bool has_layers = false;
    bool is_partitioned = false; // A tile is a work-group that shares one body.
    std::string shader{};        // from `shader_source`, if the water is a shader
};

// A file of kernels/, by its path there. The build embeds them.
std::string_view kernel_file(std::string_view path);

std::string frame_source(const LaunchLayout& launch, realtime::ForceLaw law,
                         const realtime::Layout& layout);
LaunchLayout ocean_layout(LaunchLayout launch); // with tiles that every ocean fills
std::string ocean_source(const LaunchLayout& launch);
std::string query_source(const LaunchLayout& launch);

constexpr std::size_t gpu_interleave = 32; // work-items whose reads coalesce

// The programs that a GPU gets on a sum of waves, by name, for a compiler to judge without one.
std::vector<std::pair<std::string, std::string>> gpu_programs(bool float64);

} // namespace buoylab::opencl
