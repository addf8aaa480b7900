#include "opencl/sources.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <sstream>
#include <tuple>

namespace buoylab::opencl {
namespace {

// The #line markers make a compiler's messages name our files.
std::string joined(std::initializer_list<std::string_view> paths) {
    std::string source;
    for (const std::string_view path : paths) {
        source.append("#line 1 \"").append(path).append("\"\n").append(kernel_file(path));
    }
    return source;
}

// The files of kernels/physics that a list names, with spaces between them.
std::string physics(const char* headers) {
    std::istringstream names(headers);
    std::string source;
    for (std::string name; names >> name;) {
        source += joined({"physics/" + name});
    }
    return source;
}

std::string shader_part(const LaunchLayout& launch) {
    if (launch.shader.empty()) {
        return "";
    }
    return joined({"physics/water/shader_operations.h", "opencl/shader.cl"}) + launch.shader +
           joined({"physics/water/shader.h"});
}

std::string common_source(const LaunchLayout& launch) {
    const std::string tiles = "INTERLEAVE " + std::to_string(launch.interleave) +
                              (launch.is_partitioned ? "\n#define PARTITIONED" : "");
    return "#define FLOAT64 " + std::to_string(static_cast<int>(launch.float64)) +
           "\n#define LANES " + std::to_string(launch.lanes) + "\n#define " + tiles +
           "\n#define GROUPS_AT_ONCE " + std::to_string(launch.groups_at_once) +
           "\n#define HAS_LAYERS " + std::to_string(static_cast<int>(launch.has_layers)) +
           "\n#define HAS_SHADER " + (launch.shader.empty() ? "0\n" : "1\n") +
           joined({"opencl/prelude.cl", "physics/layout.h", "physics/math/lanes.h",
                   "physics/math/vectors.h", "physics/water/patch.h", "physics/water/gerstner.h",
                   "physics/water/grids.h", "physics/water/layers.h"}) +
           shader_part(launch);
}

} // namespace

std::string frame_source(const LaunchLayout& launch, realtime::ForceLaw law,
                         const realtime::Layout& layout) {
    return "#define GENERAL_STEP " + std::to_string(layout.is_general_step) +
           "\n#define HAS_STATIONS " + (layout.station_count > 0 ? "1" : "0") +
           "\n#define HAS_LOCKS " + (layout.locked != 0 ? "1" : "0") + "\n#define FRAME_TASK " +
           std::to_string(layout.task) + "\n" + common_source(launch) +
           physics(realtime::step_headers) +
           (launch.is_partitioned ? joined({"opencl/partition.cl"}) : "") +
           physics(realtime::force_laws[law].headers) +
           joined({layout.is_one_pass != 0 ? "physics/step/one_pass.h" : "physics/step/frame.h",
                   "opencl/frames.cl"}) +
           (law == realtime::LAW_CUSTOM ? joined({"opencl/callback.cl"}) : "");
}

LaunchLayout ocean_layout(LaunchLayout launch) {
    constexpr std::size_t smallest_ocean = 16; // lines
    launch.interleave = std::min(launch.interleave, smallest_ocean / launch.lanes);
    return launch;
}

std::string ocean_source(const LaunchLayout& launch) {
    return common_source(ocean_layout(launch)) +
           joined({"physics/water/ocean.h", "opencl/ocean.cl"});
}

std::string query_source(const LaunchLayout& launch) {
    return common_source(launch) + joined({"opencl/query.cl"});
}

std::vector<std::pair<std::string, std::string>> gpu_programs(bool float64) {
    const LaunchLayout alone{float64, 1, gpu_interleave};
    LaunchLayout shared{float64, 1, realtime::MAX_SLICES};
    shared.is_partitioned = true;
    std::vector<std::pair<std::string, std::string>> programs{{"query", query_source(alone)},
                                                              {"ocean", ocean_source(alone)}};
    const std::array<std::tuple<const char*, int, realtime::FrameTask>, 4> kinds{
        {{", plain sweep", 0, realtime::TASK_SUMMARY},
         {", general sweep", 1, realtime::TASK_SUMMARY},
         {", general trajectory", 1, realtime::TASK_TRAJECTORY},
         {", general growth", 1, realtime::TASK_GROWTH}}};
    for (int law = 0; law < realtime::LAW_COUNT; ++law) {
        const auto add = [&](const char* variant, const LaunchLayout& launch, int is_one_pass) {
            for (const auto& [kind, is_general, task] : kinds) {
                realtime::Layout layout{};
                layout.task = task;
                layout.is_general_step = is_general;
                layout.is_one_pass = is_one_pass;
                programs.emplace_back(
                    realtime::force_laws[law].name + std::string(variant) + kind,
                    frame_source(launch, static_cast<realtime::ForceLaw>(law), layout));
            }
        };
        if (realtime::force_laws[law].has_one_pass) {
            add(" in one pass", alone, 1);
        }
        add("", alone, 0);
        add(" in a work-group", shared, 0);
    }
    realtime::Layout towed{};
    towed.task = realtime::TASK_SUMMARY;
    towed.is_general_step = towed.station_count = towed.locked = 1;
    programs.emplace_back("hull, towed in moving water",
                          frame_source(alone, realtime::LAW_HULL, towed));
    return programs;
}

} // namespace buoylab::opencl
