#include "realtime/tiles.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <stdexcept>

namespace buoylab::realtime {
namespace {

template <class Scalar>
void pack_steps(const Schedule& schedule, const Layout& layout, const PackedWater<Scalar>& water,
                Range rows, Scalar* step) {
    for (std::size_t row = rows.first; row < rows.end(); ++row) {
        std::ranges::copy(schedule.steps[row], step);
        if (schedule.loop.readback != READBACK_TEXTURE) {
            step[STEP_SLOT] = static_cast<Scalar>(schedule.ticks[row] % layout.slot_count);
        }
        water.pack_timing(schedule.times[row], step + STEP_PHASES, 1, needs_rates(layout));
        step += STEP_PHASES + water.timing_size;
    }
}

// `table` is at the clock's first column, and has `columns` of them.
template <class Scalar>
void pack_inputs(const RunInputs& inputs, const Layout& layout, Range rows, std::size_t columns,
                 Scalar* table) {
    const std::size_t row_size = layout.input_size * columns;
    for (std::size_t set = 0; set < inputs.set_count(); ++set) {
        const double* from = inputs.of_set(set, rows.first);
        for (std::size_t row = 0; row < rows.count; ++row) {
            for (int field = 0; field < inputs.size(); ++field) {
                table[row * row_size + field * columns + set] = static_cast<Scalar>(*from++);
            }
        }
    }
}

void prefetch([[maybe_unused]] const void* place) {
#if defined(__GNUC__)
    __builtin_prefetch(place);
#endif
}

// Consecutive rows lie far apart in the poses, which hold the times of all clocks.
template <class Scalar, class Number>
void pack_poses(const Clock& clock, const std::vector<const Number*>& references, Range rows,
                std::size_t columns, Scalar* table) {
    for (std::size_t row = rows.first; row < rows.end(); ++row, table += POSE_SIZE * columns) {
        const auto number = static_cast<std::size_t>(clock.schedule->steps[row][STEP_RECORDS]);
        if (number == 0) {
            continue;
        }
        const Index now = clock.pose_rows[number - 1] * POSE_SIZE;
        const Index soon =
            clock.pose_rows[std::min(number + 3, clock.pose_rows.size() - 1)] * POSE_SIZE;
        for (std::size_t place = 0; place < references.size(); ++place) {
            prefetch(references[place] + soon);
            prefetch(references[place] + soon + POSE_SIZE - 1);
            for (std::size_t field = 0; field < POSE_SIZE; ++field) {
                table[field * columns + place] =
                    static_cast<Scalar>(references[place][now + field]);
            }
        }
    }
}

template <class Scalar>
void pack_poses(const Clock& clock, const std::vector<Criteria>& all,
                const std::vector<std::size_t>& scenes, Range rows, std::size_t columns,
                Scalar* table) {
    const auto pack = [&]<class Number>(std::span<const Number> /*first*/) {
        std::vector<const Number*> references(scenes.size());
        std::ranges::transform(scenes, references.begin(), [&](std::size_t scene) {
            return std::get<std::span<const Number>>(all[scene].reference).data();
        });
        pack_poses(clock, references, rows, columns, table);
    };
    if (!scenes.empty()) {
        std::visit(pack, all[scenes.front()].reference);
    }
}

} // namespace

Tiles::Tiles(const BatchDef& definition, std::size_t width, std::size_t together, bool may_mix)
    : definition_(&definition), width_(width), columns_(definition.runs.size()) {
    const std::vector<Clock>& clocks = definition.clocks;
    std::vector<std::size_t> order(clocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t clock) {
        return clocks[clock].schedule->times.size();
    });
    std::vector<std::size_t> first_runs{0};
    for (const Clock& clock : clocks) {
        first_runs.push_back(first_runs.back() + clock.inputs->run_count());
    }

    const auto fill_up = [this](std::size_t multiple) {
        const std::size_t last = runs_.back();
        runs_.resize(round_up(runs_.size(), multiple), last);
    };
    for (const std::size_t clock : order) {
        if (const std::size_t taken = runs_.size() % together; taken > 0) {
            const Clock& leader = clocks[columns_[runs_[runs_.size() - taken]].clock];
            if (!may_mix || !leader.schedule->leads(*clocks[clock].schedule)) {
                fill_up(together);
            }
        }
        add_runs(clock, first_runs[clock]);
    }
    fill_up(width);
    // A float holds a column's place.
    if (std::max(set_count_, pose_count_) > 1 << 24) {
        throw std::invalid_argument("a batch can have 2²⁴ runs");
    }
}

void Tiles::add_runs(std::size_t clock, std::size_t first_run) {
    const RunInputs& inputs = *definition_->clocks[clock].inputs;
    const SummaryDef& summary = definition_->summary;
    Part part{{clock, parts_.size(), set_count_, pose_count_}, {}};
    std::map<std::size_t, std::size_t> places; // of each scene among the part's
    for (std::size_t own = 0; own < inputs.run_count(); ++own) {
        const std::size_t run = first_run + own;
        runs_.push_back(run);
        columns_[run] = part.first;
        columns_[run].inputs += inputs.set_of(own);
        if ((summary.parts & SUMMARIZES_ERRORS) != 0) {
            const auto [place, is_new] = places.emplace(summary.scene_of_run[run], places.size());
            if (is_new) {
                part.scenes.push_back(place->first);
            }
            columns_[run].poses += place->second;
        }
    }
    set_count_ += inputs.set_count();
    pose_count_ += part.scenes.size();
    parts_.push_back(std::move(part));
}

std::size_t Tiles::rows_of(std::size_t run) const {
    return definition_->clocks[columns_[run].clock].schedule->times.size();
}

std::size_t Tiles::count_at(std::size_t row) const {
    std::size_t tiles = count();
    while (tiles > 0 && rows_of(run_at(tiles - 1, 0)) <= row) {
        --tiles;
    }
    return tiles;
}

std::size_t Tiles::row_size(const Layout& layout) const {
    return parts_.size() * (STEP_PHASES + layout.timing_size) + set_count_ * layout.input_size +
           pose_count_ * POSE_SIZE;
}

template <class Scalar>
Tables<Scalar> Tiles::tables(const Layout& layout, const PackedWater<Scalar>& water,
                             Range rows) const {
    const std::size_t clock_size = rows.count * (STEP_PHASES + layout.timing_size);
    const std::size_t inputs = parts_.size() * clock_size;
    const std::size_t poses = inputs + rows.count * set_count_ * layout.input_size;
    const auto narrow = [](std::size_t value) { return static_cast<int>(value); };
    Tables<Scalar> tables{{narrow(rows.first), narrow(rows.count), narrow(inputs),
                           narrow(set_count_), narrow(poses), narrow(pose_count_)},
                          std::vector<Scalar>(rows.count * row_size(layout))};
    Scalar* numbers = tables.numbers.data();
    for (const auto& [first, scenes] : parts_) {
        const Clock& clock = definition_->clocks[first.clock];
        const std::size_t end = std::min(rows.end(), clock.schedule->times.size());
        if (end <= rows.first) {
            break;
        }
        const Range own{rows.first, end - rows.first};
        pack_steps(*clock.schedule, layout, water, own, numbers + first.steps * clock_size);
        pack_inputs(*clock.inputs, layout, own, set_count_, numbers + inputs + first.inputs);
        pack_poses(clock, definition_->summary.scenes, scenes, own, pose_count_,
                   numbers + poses + first.poses);
    }
    return tables;
}

template Tables<float> Tiles::tables(const Layout&, const PackedWater<float>&, Range) const;
template Tables<double> Tiles::tables(const Layout&, const PackedWater<double>&, Range) const;

} // namespace buoylab::realtime
