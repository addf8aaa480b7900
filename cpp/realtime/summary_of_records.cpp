#include <algorithm>
#include <stdexcept>

#include "realtime/instruction_sets.h"
#include "realtime/summary.h"

namespace buoylab::realtime {

// Each recorded time is given to the kernel as a row of its own.
std::vector<Summary> summaries_of_records(std::span<const double> times,
                                          std::span<const double> records,
                                          const SummaryDef& definition,
                                          const Checkpoint& checkpoint) {
    const std::size_t run_count = definition.scene_of_run.size();
    const std::size_t field_size = run_count * times.size();
    if (field_size == 0 || records.size() % field_size != 0 ||
        records.size() / field_size < STATE_SIZE || records.size() / field_size > RECORD_SIZE) {
        throw std::invalid_argument("the records need a state for each run at each time");
    }
    check(definition, run_count, times.size());
    const std::size_t field_count = records.size() / field_size;
    const auto summarize = instruction_sets().front().float64->summarize;
    const Timeline timeline({times.begin(), times.end()});
    Layout layout{};
    layout.summary_parts = definition.parts;
    layout.has_own_forces = 1;

    std::vector<Summary> summaries;
    std::vector<double> heaves(times.size());
    for (std::size_t run = 0; run < run_count; ++run) {
        checkpoint();
        const Criteria& criteria = definition.scenes[definition.scene_of_run[run]];
        std::array<double, int{SUMMARY_SIZE} + RECORD_SIZE> room{};
        std::ranges::copy(timeline.start(criteria), room.begin());
        double* record = &room[SUMMARY_SIZE];
        std::array<double, SUMMARY_RESULT_SIZE> results{};
        for (std::size_t step = 0; step < times.size(); ++step) {
            // The works are recorded as sums so far, and the kernel takes each row's own.
            const std::size_t next = step + 1 < times.size() ? 1 : 0;
            for (std::size_t field = 0; field < field_count; ++field) {
                const double* from = &records[field * field_size + run * times.size() + step];
                record[field] = field < RECORD_WAVE_WORK ? *from : from[next] - *from;
            }
            if (field_count <= RECORD_ENERGY) { // Then only a NaN shows that it has blown up.
                record[RECORD_ENERGY] = 0 * record[STATE_CENTER + 2];
            }
            Step row{};
            row[STEP_RECORDS] = static_cast<double>(step + 1);
            row[STEP_INTERVAL] = step > 0 ? times[step] - times[step - 1] : 0;
            std::array<double, POSE_SIZE> pose{};
            if ((definition.parts & SUMMARIZES_ERRORS) != 0) {
                std::visit(
                    [&](auto poses) {
                        std::copy_n(&poses[step * POSE_SIZE], POSE_SIZE, pose.data());
                    },
                    criteria.reference);
            }
            summarize(layout, room.data(), row.data(), pose.data(), heaves.data(), results.data());
        }
        summaries.push_back(timeline.summary(results, criteria));
    }
    return summaries;
}

} // namespace buoylab::realtime
