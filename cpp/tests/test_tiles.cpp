// Which runs share lanes, and what they read from the tables.

#include <doctest/doctest.h>

#include "realtime/run_buffer.h"
#include "realtime/tiles.h"
#include "tests/batches.h"

namespace buoylab::tests {
namespace {

// Three runs on each of the schedules.
BatchDef on_clocks(const std::vector<Schedule>& schedules) {
    const Pontoons law{{Triple{}}, {0.5}};
    BatchDef whole;
    for (const Schedule& schedule : schedules) {
        const BatchDef part = batch_of({law}, body_of(1, {1, 1, 1}), schedule, {0, 1, 2});
        whole.buoyancy = part.buoyancy;
        whole.runs.insert(whole.runs.end(), part.runs.begin(), part.runs.end());
        whole.clocks.push_back(part.clocks.front());
    }
    whole.slot_count = 3;
    whole.task = TASK_SUMMARY;
    whole.summary = {0, {Criteria{}}, std::vector<Index>(whole.runs.size())};
    return whole;
}

Schedule at(double fps) {
    return even_schedule(late_loop(READBACK_FORCE), fps, static_cast<std::size_t>(fps));
}

TEST_CASE("clocks whose rows differ only in their times fill the lanes, the longest first") {
    const BatchDef definition = on_clocks({at(20), at(60), at(30), at(50), at(40)});
    const Tiles tiles(definition, 8, 8, true);
    CHECK(tiles.count() == 2);
    CHECK(tiles.run_at(0, 0) == 3);
    CHECK(tiles.run_at(1, 6) == 2);
    CHECK(tiles.count_at(39) == 2);
    CHECK(tiles.count_at(40) == 1);
    CHECK(Tiles(definition, 8, 8, false).count() == 5);
    CHECK(Tiles(definition, 8, 1, false).count() == 2);
}

TEST_CASE("a clock with other steps in its frames starts new lanes") {
    const std::vector<double> starts{0, 0.1, 0.2, 0.3};
    const Schedule uneven(late_loop(READBACK_FORCE), starts, std::vector(4, 0.1),
                          std::vector<Index>{0, 0, 1, 1});
    CHECK(at(20).leads(at(10)));
    CHECK_FALSE(at(10).leads(at(20)));
    CHECK(Tiles(on_clocks({at(20), uneven}), 8, 8, true).count() == 2);
}

TEST_CASE("each run finds its own step and its own age in the tables") {
    const BatchDef definition = on_clocks({at(20), at(40)});
    const Layout layout = make_layout(definition, samples_of(definition.buoyancy, {}), {});
    const Tiles tiles(definition, 8, 8, true);
    const auto [piece, numbers] =
        tiles.tables(layout, PackedWater<double>(std::make_shared<Water>(), 1), {10, 5});
    for (std::size_t run = 0; run < 6; ++run) {
        const Tiles::Columns& columns = tiles.columns_of(run);
        CHECK(numbers.at((columns.steps * 5 + 4) * STEP_PHASES + STEP_DT) ==
              (run < 3 ? 0.05 : 0.025));
        CHECK(numbers.at(piece.inputs + 4 * piece.set_count + columns.inputs) == run % 3);
    }
}

} // namespace
} // namespace buoylab::tests
