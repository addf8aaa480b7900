#include "realtime/linear_growth.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "realtime/aligned_buffer.h"
#include "realtime/instruction_sets.h"

namespace buoylab::realtime {
namespace {

constexpr std::size_t size = deviation_size;
constexpr std::size_t max_kinds = 8;   // of ticks; frames that jitter are all different
constexpr double max_misfit = 1e-3;    // 1/s, the most that a force's curvature may add to the rate
constexpr double least_entry = 1e-9;   // of a matrix; what is smaller is rounding
constexpr double least_square = 1e-20; // A size under 1e-10 is too near the floor in recurrence.h.
constexpr Index max_ticks_per_block = 32;
constexpr Index min_blocks = 64;

// Deviations are weighted, so that one of size 1 is as large as a growth run's.
using Deviation = std::array<double, size>;
using Matrices = std::array<std::array<Deviation, size>, 2>; // A and B, as [row][column]

// After the nine axes come two mixtures of them, which a linear tick must map to the same mixtures.
constexpr std::size_t direction_count = size + 2;

Deviation direction(std::size_t index) {
    constexpr std::array<Deviation, 2> mixtures{
        {{.3, -.4, .2, .35, .25, -.3, .45, .3, -.4}, {-.2, -.3, .4, -.3, .4, .45, .25, -.35, -.3}}};
    Deviation axis{};
    axis[index % size] = 1;
    return index < size ? axis : mixtures.at(index - size);
}

// The ticks of a schedule, sorted into kinds with equal rows.
struct Ticks {
    std::vector<std::size_t> first_rows; // of each tick
    std::vector<int> kinds;              // of each tick
    std::vector<std::vector<Step>> rows; // of each kind, as a probe takes them
};

// The first tick only starts the delay line, so it has no kind. It stops at too many kinds.
Ticks ticks_of(const Schedule& schedule, Index count) {
    Ticks ticks;
    std::vector<Step> rows;
    std::size_t row = 0;
    for (Index tick = 0; tick < count && ticks.rows.size() <= max_kinds; ++tick) {
        ticks.first_rows.push_back(row);
        for (rows.clear(); row < schedule.steps.size() && schedule.ticks[row] == tick; ++row) {
            Step& step = rows.emplace_back(schedule.steps[row]);
            step[STEP_RECORDS] = step[STEP_INTERVAL] = 0;
        }
        rows.back()[STEP_ENDS] = ENDS_PROBE;
        const auto kind = std::ranges::find(ticks.rows, rows) - ticks.rows.begin();
        if (tick > 0 && kind == std::ssize(ticks.rows)) {
            ticks.rows.push_back(rows);
        }
        ticks.kinds.push_back(static_cast<int>(kind));
    }
    return ticks;
}

// Takes bodies through ticks of one kind. Each tick starts where the caller says, and uses the
// readback of the one before it.
class Probe {
  public:
    static constexpr std::size_t tick_count = 2 + 4 * direction_count;

    Probe(LoadedWater& water, std::shared_ptr<const Buoyancy> buoyancy,
          const std::vector<Run>& bodies, const Loop& loop, const std::vector<Step>& rows)
        : row_count_(rows.size()), fields_(bodies.size() * size) {
        const std::array<double, 1> zero{};
        Schedule schedule(loop, zero, zero, std::array<Index, 1>{});
        schedule.steps.clear();
        schedule.ticks.clear();
        RunSettings late;
        for (Index tick = 0; tick < Index{tick_count}; ++tick) {
            schedule.steps.insert(schedule.steps.end(), rows.begin(), rows.end());
            schedule.ticks.insert(schedule.ticks.end(), rows.size(), tick);
            late.arrivals.push_back(tick - 1);
        }
        schedule.times.assign(schedule.steps.size(), 0);
        schedule.tick_times.assign(tick_count, 0);
        schedule.tick_frames.resize(tick_count);
        std::iota(schedule.tick_frames.begin(), schedule.tick_frames.end(), 0);
        auto inputs = std::make_shared<RunInputs>(schedule, std::span(&late, 1),
                                                  std::vector<Index>(bodies.size()));
        BatchDef definition;
        definition.buoyancy = std::move(buoyancy);
        definition.runs = bodies;
        definition.slot_count = inputs->slot_count();
        definition.clocks = {{std::make_shared<Schedule>(std::move(schedule)), inputs, {}}};
        definition.task = TASK_GROWTH;
        batch_ = water.start(std::move(definition));
    }

    // Takes a tick, and returns each body's deviation after it. The next starts at `sign` × `next`.
    std::vector<Deviation> take(const Deviation& next, double sign, const Checkpoint& checkpoint) {
        for (std::size_t index = 0; index < fields_.size(); ++index) {
            fields_[index] = sign * next[index % size] / weight(index);
        }
        batch_->write(RUN_PERTURBATION, fields_);
        std::vector<double> records(batch_->run_count() * row_count_ * GROWTH_RECORD_SIZE);
        batch_->advance({row_count_ * taken_++, row_count_}, records, checkpoint);
        batch_->read(RUN_RESPONSE, fields_);
        std::vector<Deviation> responses(batch_->run_count());
        for (std::size_t index = 0; index < fields_.size(); ++index) {
            responses[index / size][index % size] = fields_[index] * weight(index);
        }
        return responses;
    }

    // What all bodies keep from one step to the next, beside their states and readbacks.
    [[nodiscard]] std::vector<double> memory() const {
        std::vector<double> fields(batch_->run_count() * batch_->layout().memory_size);
        batch_->read(batch_->layout().memory, fields);
        return fields;
    }

  private:
    [[nodiscard]] double weight(std::size_t index) const {
        return batch_->definition().runs[index / size].perturbation.weights[index % size];
    }

    std::size_t row_count_;
    std::size_t taken_ = 0;
    std::vector<double> fields_;
    std::unique_ptr<Batch> batch_;
};

// Each body's matrices, by central differences. Those of a body that is not linear are left out.
std::vector<std::optional<Matrices>> matrices_of(Probe& probe, double seconds,
                                                 const Checkpoint& checkpoint) {
    probe.take({}, 0, checkpoint);
    const std::vector<Deviation> at_rest = probe.take(direction(0), 1, checkpoint);
    const std::vector<double> memory = probe.memory();
    std::vector<std::optional<Matrices>> found(at_rest.size(), Matrices{});
    for (std::size_t index = 0; index < direction_count; ++index) {
        const Deviation along = direction(index);
        // A tick off rest shows A, and the tick at rest that uses its readback shows B.
        std::array<std::vector<Deviation>, 2> ahead;
        std::array<std::vector<Deviation>, 2> behind;
        ahead[0] = probe.take({}, 0, checkpoint);
        if (probe.memory() != memory) {
            return decltype(found)(found.size());
        }
        ahead[1] = probe.take(along, -1, checkpoint);
        behind[0] = probe.take({}, 0, checkpoint);
        behind[1] = probe.take(direction((index + 1) % direction_count), 1, checkpoint);

        for (std::size_t body = 0; body < found.size(); ++body) {
            std::optional<Matrices>& matrices = found[body];
            double misfit = 0;
            for (std::size_t place = 0; matrices && place < 2 * size; ++place) {
                const double plus = ahead[place / size][body][place % size];
                const double minus = behind[place / size][body][place % size];
                Deviation& row = (*matrices)[place / size][place % size];
                if (index < size) {
                    row[index] = (plus - minus) / 2;
                }
                const double expected =
                    std::inner_product(row.begin(), row.end(), along.begin(), 0.0);
                const double middle = at_rest[body][place % size];
                misfit +=
                    std::pow(plus - middle - expected, 2) + std::pow(middle - minus - expected, 2);
            }
            if (!(std::sqrt(misfit) < max_misfit * seconds)) {
                matrices.reset();
            }
        }
    }
    return found;
}

// The squares of a lane group's sizes, with their product over each block of ticks.
struct Sizes {
    const float* squares;         // [tick][lane], since the end of the block before
    std::vector<double> products; // [block][lane]
    std::size_t lanes;
    Index ticks_per_block;
};

// The least-squares slope of the blocks' mean logarithms of a lane's size, over the second half.
double rate_of(const Sizes& sizes, std::size_t lane, const std::vector<double>& tick_times,
               Index end) {
    const Index length = sizes.ticks_per_block;
    const Index first = end / 2 / length;
    const Index last = (end - 1) / length - 1;
    const auto time_of = [&](Index block) {
        return (tick_times[2 + block * length] + tick_times[1 + (block + 1) * length]) / 2;
    };
    double mean_time = 0;
    for (Index block = first; block <= last; ++block) {
        mean_time += time_of(block);
    }
    mean_time /= static_cast<double>(last - first + 1);
    double at_start = 0; // the logarithm of the square, at the block's start
    double products = 0;
    double squares = 0;
    for (Index block = first; block <= last; ++block) {
        const double within = std::log(sizes.products[block * sizes.lanes + lane]);
        const double offset = time_of(block) - mean_time;
        products += offset * (at_start + within / static_cast<double>(length)) / 2;
        squares += offset * offset;
        const double square = sizes.squares[(block + 1) * length * sizes.lanes + lane];
        at_start += std::log(square > least_square ? square : 0);
    }
    const double rate = products / squares;
    return std::isfinite(rate) ? rate : std::numeric_limits<double>::quiet_NaN();
}

// Follows the recurrences of a clock's runs, one lane group at a time. Rounding to float32 moves a
// rate by about 1e-7 for each tick in a second.
class Follower {
  public:
    Follower(const Clock& clock, const Ticks& ticks)
        : clock_(clock), ticks_(ticks), stages_(*instruction_sets().back().float32),
          slots_(std::max(clock.inputs->slot_count(), 2)),
          matrices_(ticks.rows.size() * 2 * size * size * lanes()),
          ages_(ticks.kinds.size() * lanes()), squares_(ticks.kinds.size() * lanes()),
          sets_(lanes(), clock.inputs->set_count()) {}

    [[nodiscard]] std::size_t lanes() const { return stages_.lanes; }

    void set_matrices(std::size_t lane, std::size_t kind, const Matrices& matrices) {
        for (std::size_t place = 0; place < 2 * size * size; ++place) {
            const double entry = matrices[place / size / size][place / size % size][place % size];
            matrices_.data()[(kind * 2 * size * size + place) * lanes() + lane] =
                std::abs(entry) < least_entry ? 0 : static_cast<float>(entry);
        }
    }

    void set_run(std::size_t lane, std::size_t run, const Perturbation& perturbation) {
        const std::size_t set = clock_.inputs->set_of(run);
        if (std::exchange(sets_[lane], set) != set) {
            for (std::size_t tick = 0; tick < ticks_.kinds.size(); ++tick) {
                ages_.data()[tick * lanes() + lane] = static_cast<float>(
                    clock_.inputs->of_set(set, ticks_.first_rows[tick])[INPUT_AGE]);
            }
        }
        history_.resize((slots_ + 1) * size * lanes());
        for (std::size_t row = 0; row < size; ++row) {
            history_[(size + row) * lanes() + lane] =
                static_cast<float>(perturbation.start[row] * perturbation.weights[row]);
        }
    }

    Sizes follow(Index ticks_per_block, Index end) {
        const bool is_late = clock_.schedule->loop.readback != READBACK_NONE;
        const Index blocks = (end - 1) / ticks_per_block;
        AlignedBuffer<float> history(std::exchange(history_, {}));
        stages_.recur({matrices_.data(), static_cast<int>(ticks_.rows.size()), ticks_.kinds.data(),
                       is_late ? ages_.data() : nullptr, history.data(), slots_,
                       static_cast<int>(ticks_per_block), static_cast<int>(blocks),
                       squares_.data()});
        Sizes sizes{squares_.data(), std::vector<double>(blocks * lanes(), 1), lanes(),
                    ticks_per_block};
        const float* squares = squares_.data() + lanes();
        for (Index block = 0; block < blocks; ++block) {
            double* products = &sizes.products[block * lanes()];
            for (Index tick = 0; tick < ticks_per_block; ++tick, squares += lanes()) {
                std::transform(squares, squares + lanes(), products, products, std::multiplies());
            }
        }
        return sizes;
    }

  private:
    const Clock& clock_;
    const Ticks& ticks_;
    const Stages<float>& stages_;
    int slots_;
    AlignedBuffer<float> matrices_, ages_, squares_;
    std::vector<std::size_t> sets_; // whose ages each lane has
    std::vector<float> history_;
};

// The remedies that are left out use more than one readback, and a texture holds no deviation.
bool has_one_late_term(const Loop& loop) {
    return loop.remedy != REMEDY_EXTRAPOLATE && loop.remedy != REMEDY_PASSIVITY &&
           loop.readback != READBACK_TEXTURE;
}

} // namespace

std::vector<double> linear_growth(LoadedWater& water,
                                  const std::shared_ptr<const Buoyancy>& buoyancy,
                                  const std::vector<Run>& bodies, const Clock& clock,
                                  std::span<const Index> body_of_run, std::span<const Index> ends,
                                  const Checkpoint& checkpoint) {
    const Schedule& schedule = *clock.schedule;
    const auto is_body = [&](Index body) { return body >= 0 && body < std::ssize(bodies); };
    if (ends.empty() || ends.size() != clock.inputs->run_count() ||
        ends.size() != body_of_run.size() || clock.inputs->row_count() != schedule.steps.size() ||
        !std::ranges::all_of(body_of_run, is_body) || std::ranges::min(ends) < 2 ||
        std::ranges::max(ends) >= std::ssize(schedule.tick_times)) {
        throw std::invalid_argument("each run needs a body, and an end within the schedule");
    }
    std::vector<double> rates(ends.size(), std::numeric_limits<double>::quiet_NaN());
    const Ticks ticks = ticks_of(schedule, std::ranges::max(ends));
    if (!has_one_late_term(schedule.loop) || ticks.rows.size() > max_kinds) {
        return rates;
    }

    std::vector<std::vector<std::optional<Matrices>>> matrices; // [kind][body]
    for (const std::vector<Step>& rows : ticks.rows) {
        double seconds = 0;
        for (const Step& step : rows) {
            seconds += step[STEP_STAGE] < int{STAGE_REQUEST} ? step[STEP_SHARE] : 0;
        }
        Probe probe(water, buoyancy, bodies, schedule.loop, rows);
        matrices.push_back(matrices_of(probe, seconds, checkpoint));
    }
    std::map<Index, std::vector<std::size_t>> runs_by_block;
    for (std::size_t run = 0; run < ends.size(); ++run) {
        const auto is_linear = [&](const auto& of_kind) {
            return of_kind[body_of_run[run]].has_value();
        };
        if (std::ranges::all_of(matrices, is_linear)) {
            runs_by_block[std::clamp<Index>(ends[run] / min_blocks, 1, max_ticks_per_block)]
                .push_back(run);
        }
    }

    Follower follower(clock, ticks);
    const std::size_t lanes = follower.lanes();
    for (const auto& [ticks_per_block, runs] : runs_by_block) {
        for (std::size_t first = 0; first < runs.size(); first += lanes) {
            checkpoint();
            Index end = 0;
            for (std::size_t lane = 0; lane < lanes; ++lane) {
                const std::size_t run = runs[std::min(first + lane, runs.size() - 1)];
                follower.set_run(lane, run, bodies[body_of_run[run]].perturbation);
                for (std::size_t kind = 0; kind < matrices.size(); ++kind) {
                    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): value() throws.
                    follower.set_matrices(lane, kind, matrices[kind][body_of_run[run]].value());
                }
                end = std::max(end, ends[run]);
            }
            const Sizes sizes = follower.follow(ticks_per_block, end);
            for (std::size_t lane = 0; lane < std::min(lanes, runs.size() - first); ++lane) {
                const std::size_t run = runs[first + lane];
                rates[run] = rate_of(sizes, lane, schedule.tick_times, ends[run]);
            }
        }
    }
    return rates;
}

} // namespace buoylab::realtime
