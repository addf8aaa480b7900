#include "opencl/sources.h"

#include <algorithm>
#include <array>
#include <initializer_list>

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

std::string common_source(const Shape& shape) {
    const std::string tiles =
        shape.in_teams ? "IN_TEAMS" : "INTERLEAVE " + std::to_string(shape.interleave);
    return "#define FLOAT64 " + std::to_string(static_cast<int>(shape.float64)) +
           "\n#define LANES " + std::to_string(shape.lanes) + "\n#define " + tiles +
           "\n#define GROUPS_AT_ONCE " + std::to_string(shape.groups_at_once) +
           "\n#define HAS_LAYERS " + std::to_string(static_cast<int>(shape.has_layers)) + "\n" +
           joined({"opencl/prelude.cl", "physics/layout.h", "physics/lanes.h", "physics/vectors.h",
                   "physics/gerstner.h", "physics/grids.h", "physics/layers.h"});
}

} // namespace

std::string frame_source(const Shape& shape, realtime::ForceLaw law,
                         const realtime::Layout& layout) {
    // In ForceLaw's order.
    const std::array<std::string, realtime::LAW_COUNT> laws{
        joined({"physics/hull.h", "physics/solid.h", "physics/wrenches.h"}),
        joined({"physics/tetrahedra.h", "physics/solid.h", "physics/wrenches.h"}),
        joined({"physics/pontoons.h", "physics/element_forces.h", "physics/elements.h"}),
        joined({"physics/cloud.h", "physics/element_forces.h", "physics/elements.h"}),
        joined({"physics/cloud.h", "physics/centered.h", "physics/wrenches.h"}),
        joined({"physics/probes.h", "physics/element_forces.h", "physics/elements.h"}),
        joined({"physics/hull.h", "physics/plane.h", "physics/wrenches.h"}),
        joined({"physics/hull.h", "physics/powers.h", "physics/triangles.h", "physics/wrenches.h"}),
        joined({"physics/questions.h", "physics/element_forces.h", "physics/custom.h"}),
    };
    return "#define HAS_EXTRAS " + std::to_string(layout.has_extras) + "\n" + common_source(shape) +
           joined({"physics/body.h", "physics/sums.h", "physics/integrators.h",
                   "physics/own_forces.h", "physics/readback.h", "physics/growth.h",
                   "physics/memory.h", "physics/displaced.h", "physics/body_drag.h"}) +
           (shape.in_teams ? joined({"opencl/team.cl"}) : "") + laws.at(law) +
           joined({"physics/frame.h", "opencl/frames.cl"}) +
           (law == realtime::LAW_CUSTOM ? joined({"opencl/questions.cl"}) : "");
}

Shape ocean_shape(Shape shape) {
    constexpr std::size_t smallest_ocean = 16; // lines
    shape.interleave = std::min(shape.interleave, smallest_ocean / shape.lanes);
    return shape;
}

std::string ocean_source(const Shape& shape) {
    return common_source(ocean_shape(shape)) + joined({"physics/ocean.h", "opencl/ocean.cl"});
}

std::string query_source(const Shape& shape) {
    return common_source(shape) + joined({"opencl/query.cl"});
}

} // namespace buoylab::opencl
