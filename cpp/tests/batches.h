#pragma once

// Small schedules and batches for the tests, made as any C++ program would make them.

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "realtime/batch.h"
#include "realtime/cpu.h"

namespace buoylab::tests {

using namespace realtime;

inline Loop late_loop(ReadbackMode readback, Remedy remedy = REMEDY_NONE) {
    Loop loop;
    loop.readback = readback;
    loop.remedy = remedy;
    loop.iterations = 4;
    return loop;
}

// One physics step in each frame.
inline Schedule even_schedule(const Loop& loop, double fps, std::size_t frame_count) {
    std::vector<Index> frames(frame_count);
    std::iota(frames.begin(), frames.end(), 0);
    std::vector<double> starts(frame_count);
    std::ranges::transform(frames, starts.begin(),
                           [fps](Index frame) { return static_cast<double>(frame) / fps; });
    return {loop, starts, std::vector<double>(frame_count, 1 / fps), frames};
}

inline RunSettings fixed_delay(Index delay, std::size_t frame_count) {
    RunSettings settings;
    for (Index frame = 0; std::cmp_less(frame, frame_count); ++frame) {
        settings.arrivals.push_back(std::max<Index>(frame - delay, -1));
    }
    return settings;
}

// The same run under each of the delays.
inline BatchDef batch_of(Buoyancy buoyancy, const Run& run, const Schedule& schedule,
                         const std::vector<Index>& delays) {
    std::vector<RunSettings> settings;
    std::vector<Index> sets;
    for (const Index delay : delays) {
        sets.push_back(std::ssize(settings));
        settings.push_back(fixed_delay(delay, schedule.tick_frames.back() + 1));
    }
    BatchDef definition;
    definition.buoyancy = std::make_shared<Buoyancy>(std::move(buoyancy));
    definition.runs.assign(delays.size(), run);
    const auto inputs = std::make_shared<RunInputs>(schedule, settings, sets);
    definition.clocks = {{std::make_shared<Schedule>(schedule), inputs, {}}};
    definition.slot_count = inputs->slot_count();
    return definition;
}

inline Run body_of(double mass, const Triple& inertia) {
    Run run;
    run.body.mass = mass;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        run.body.inertia[axis][axis] = inertia[axis];
    }
    return run;
}

// Every row's record, as [RecordField][run][row].
class Trajectories {
  public:
    Trajectories(const Water& water, const BatchDef& definition, Precision precision,
                 const std::optional<std::string>& instruction_set = {})
        : runs_(definition.runs.size()), rows_(definition.row_count()) {
        const auto loaded =
            cpu_backend(instruction_set)->load(std::make_shared<Water>(water), precision);
        const std::unique_ptr<Batch> batch = loaded->start(definition);
        values_.resize(batch->layout().record_size * runs_ * rows_);
        batch->advance({0, rows_}, values_, [] {});
    }

    [[nodiscard]] double at(std::size_t field, std::size_t run, std::size_t row) const {
        return values_.at((field * runs_ + run) * rows_ + row);
    }

    [[nodiscard]] const std::vector<double>& values() const { return values_; }

  private:
    std::size_t runs_, rows_;
    std::vector<double> values_;
};

} // namespace buoylab::tests
