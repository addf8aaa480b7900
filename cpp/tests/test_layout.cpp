// The layout of a run's buffer, in one piece and split over a work-group.

#include <doctest/doctest.h>

#include <set>
#include <stdexcept>

#include "realtime/partition.h"
#include "realtime/run_buffer.h"
#include "tests/batches.h"

namespace buoylab::tests {
namespace {

Buoyancy pontoons(std::size_t count) {
    Pontoons law;
    law.centers.resize(count);
    law.radii.assign(count, 0.5);
    return {law};
}

// Only the indices matter here, so the surface need not be closed.
Buoyancy strip(int face_count) {
    Hull hull;
    hull.surface.vertices.resize(face_count + 2);
    for (int face = 0; face < face_count; ++face) {
        hull.surface.faces.push_back({face, face + 1, face + 2});
    }
    return {hull};
}

BatchDef late_batch(const Buoyancy& buoyancy, const Loop& loop) {
    return batch_of(buoyancy, body_of(1, {1, 1, 1}), even_schedule(loop, 30, 10), {3});
}

Water waves() {
    Water water;
    water.waves.emplace_back();
    return water;
}

Layout layout_of(const BatchDef& definition) {
    return make_layout(definition, samples_of(definition.buoyancy, waves()), waves());
}

TEST_CASE("a readback carries the heights, the lifts, or the lifts and the drags") {
    const Layout heights = layout_of(late_batch(pontoons(7), late_loop(READBACK_HEIGHT)));
    CHECK(heights.readback == heights.heights);
    CHECK(heights.readback_size == 7);
    const Layout lifts = layout_of(late_batch(pontoons(7), late_loop(READBACK_BUOYANCY)));
    CHECK(lifts.readback == lifts.buoyancy);
    CHECK(lifts.readback + lifts.readback_size == lifts.drag);
    const Layout forces = layout_of(late_batch(pontoons(7), late_loop(READBACK_FORCE)));
    CHECK(forces.readback_size == 7 + 3 * 7 + 3);
    CHECK(forces.slot_count == 4);
}

TEST_CASE("no two arrays of a run's buffer overlap") {
    for (const Remedy remedy :
         {REMEDY_NONE, REMEDY_EXTRAPOLATE, REMEDY_LINEARIZE, REMEDY_PASSIVITY}) {
        BatchDef definition = late_batch(pontoons(7), late_loop(READBACK_FORCE, remedy));
        definition.task = TASK_GROWTH;
        const Layout layout = layout_of(definition);
        const int room = remedy == REMEDY_EXTRAPOLATE ? layout.readback_size
                                                      : PASSIVITY_SLOTS + layout.slot_count;
        std::vector<std::pair<int, int>> arrays{
            {0, RUN_ARRAYS},
            {layout.arms, 3 * 7},
            {layout.world_x, max_lanes},
            {layout.world_y, max_lanes},
            {layout.heights, max_lanes},
            {layout.readback, layout.readback_size},
            {layout.rest_readback, layout.readback_size},
            {layout.delay_line, layout.slot_count * layout.readback_size},
            {layout.slot_scales, layout.slot_count + 1},
            {layout.remedy_room, room},
            {layout.stages, 2 * STATE_SIZE}};
        std::ranges::sort(arrays);
        int end = 0;
        for (const auto& array : arrays) {
            CHECK(array.first >= end);
            end = array.first + array.second;
        }
        CHECK(end <= layout.run_size);
    }
}

TEST_CASE("inputs that were made for another schedule are refused") {
    BatchDef definition = late_batch(pontoons(1), late_loop(READBACK_FORCE));
    definition.clocks.front().schedule = std::make_shared<Schedule>(even_schedule({}, 30, 11));
    CHECK_THROWS_AS(layout_of(definition), std::invalid_argument);
}

WorkGroupPartition split(const BatchDef& definition, std::size_t max_work_items) {
    return partition_of(definition, waves(), layout_of(definition), max_work_items);
}

TEST_CASE("a work-group holds each face once, in whole slices") {
    constexpr int face_count = 1000;
    const BatchDef definition = late_batch(strip(face_count), late_loop(READBACK_HEIGHT));
    for (const std::size_t max_work_items : {2, 8, 128}) {
        const WorkGroupPartition parts = split(definition, max_work_items);
        CHECK(parts.size > 1);
        CHECK(parts.size <= max_work_items);
        CHECK(parts.share % parts.layout.slice_size == 0);
        for (std::size_t face = 0; face < face_count; ++face) {
            const std::size_t item = face / parts.share;
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const int own =
                    parts.cells.at((face % parts.share * parts.size + item) * 3 + corner);
                CHECK(parts.points.at(own * parts.size + item) == face + corner);
            }
        }
    }
}

TEST_CASE("the work-items' readbacks together make the whole body's") {
    for (const ReadbackMode mode : {READBACK_HEIGHT, READBACK_BUOYANCY, READBACK_FORCE}) {
        const BatchDef definition = late_batch(pontoons(35), late_loop(mode));
        const WorkGroupPartition parts = split(definition, 128);
        REQUIRE(parts.size == 4);
        CHECK(parts.readback_fields.size() == parts.size * parts.layout.readback_size);
        std::set<int> fields(parts.readback_fields.begin(), parts.readback_fields.end());
        fields.erase(WorkGroupPartition::padding);
        CHECK(fields.size() == layout_of(definition).readback_size);
        CHECK(*fields.rbegin() == layout_of(definition).readback_size - 1);
    }
}

} // namespace
} // namespace buoylab::tests
