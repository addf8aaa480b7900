#include "realtime/cpu.h"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "realtime/cpu_water.h"
#include "realtime/instruction_sets.h"
#include "realtime/packing.h"
#include "realtime/threads.h"

namespace buoylab::realtime {
namespace {

constexpr std::size_t rows_per_table = 4096;       // bounds the memory of the wave phases
constexpr std::size_t most_rows_per_piece = 128;   // their records stay in the level 2 cache
constexpr std::size_t cost_per_piece = 10'000'000; // a few milliseconds between checkpoints
constexpr std::size_t cost_of_a_thread = 500'000;
constexpr std::size_t points_per_piece = 2048;

template <class Scalar> class CpuBlock final : public Block {
  public:
    CpuBlock(BlockPlan plan, std::shared_ptr<CpuWater<Scalar>> water,
             const Stages<Scalar>& body_stages)
        : water_(std::move(water)), block_(std::move(plan), water_->packed, body_stages.lanes),
          body_stages_(body_stages), runs_(block_.tile_count * block_.tile_size()) {
        for (std::size_t tile = 0; tile < block_.tile_count; ++tile) {
            block_.pack_runs(tile, runs_.data() + tile * block_.tile_size());
        }
    }

    void advance(const Timing& timing, std::span<double> records,
                 const Checkpoint& checkpoint) override {
        if (block_.point_law != nullptr) {
            advance_together(timing, records, checkpoint);
            return;
        }
        const std::size_t total = timing.times.size();
        // All tiles finish with one frame of an ocean before the next is made.
        const std::size_t longest = water_->packed.oceans.empty() ? rows_per_table : 1;
        const bool is_worth_threads =
            longest * block_.tile_count * block_.frame_cost() > cost_of_a_thread;
        for (std::size_t first = 0; first < total; first += longest) {
            const Range rows{first, std::min(longest, total - first)};
            water_->show(timing.times[first], false);
            const std::vector<Scalar> steps = block_.pack_steps(timing, rows);
            parallel_for(block_.tile_count, is_worth_threads ? block_.plan.threads : 1, checkpoint,
                         [&](std::size_t tile, const Checkpoint& own_checkpoint) {
                             advance_tile(tile, timing, rows, steps.data(), records,
                                          own_checkpoint);
                         });
        }
    }

    void read(int first, std::span<double> fields) override {
        block_.read(runs_.data(), first, fields);
    }
    void write(int first, std::span<const double> fields) override {
        block_.write(runs_.data(), first, fields);
    }

    [[nodiscard]] std::size_t run_count() const override { return block_.plan.runs.size(); }
    [[nodiscard]] const Layout& layout() const override { return block_.layout; }

  private:
    [[nodiscard]] ModelView<Scalar> view() const {
        return {&block_.layout, water_->view(), block_.points.data(), block_.cells.data()};
    }

    void place_and_sample(const ModelView<Scalar>& model, Scalar* run, const Scalar* step,
                          double time) const {
        body_stages_.place(model, run, step);
        if (water_->packed.model->sampler) {
            block_.sample_on_host(time, 1, run);
        } else {
            water_->stages.sample(model, step + STEP_PHASES, body_stages_.lanes, run);
        }
    }

    // A call to a custom law costs far more than a row, so all tiles share one.
    void advance_together(const Timing& timing, std::span<double> records,
                          const Checkpoint& checkpoint) {
        const ModelView<Scalar> model = view();
        const std::size_t cue_size = block_.width * block_.layout.cue_size;
        AlignedBuffer<Scalar> cues(block_.tile_count * cue_size);
        AlignedBuffer<Scalar> record(block_.width * block_.layout.record_size);
        for (Range row{0, 1}; row.first < timing.times.size(); ++row.first) {
            water_->show(timing.times[row.first], false);
            const std::vector<Scalar> step = block_.pack_steps(timing, row);
            for (std::size_t tile = 0; tile < block_.tile_count; ++tile) {
                Scalar* run = runs_.data() + tile * block_.tile_size();
                block_.pack_cues(timing, row, tile, cues.data() + tile * cue_size);
                place_and_sample(model, run, step.data(), timing.times[row.first]);
                body_stages_.ask(model, run, step.data(), cues.data() + tile * cue_size);
            }
            block_.reply_on_host(runs_.data());
            for (std::size_t tile = 0; tile < block_.tile_count; ++tile) {
                body_stages_.finish[block_.law](model, runs_.data() + tile * block_.tile_size(),
                                                step.data(), cues.data() + tile * cue_size,
                                                record.data());
                block_.unpack_records(record.data(), row, tile, records);
            }
            checkpoint();
        }
    }

    void advance_tile(std::size_t tile, const Timing& timing, Range rows, const Scalar* step,
                      std::span<double> records, const Checkpoint& checkpoint) {
        const Layout& layout = block_.layout;
        const ModelView<Scalar> model = view();
        const auto finish = body_stages_.finish[block_.law];
        const std::size_t width = block_.width;
        const std::size_t record_size = width * layout.record_size;
        const std::size_t piece_size = std::clamp<std::size_t>(
            cost_per_piece / block_.frame_cost(), 1, std::min(rows.count, most_rows_per_piece));
        const std::size_t cue_size = width * layout.cue_size;
        AlignedBuffer<Scalar> cues(piece_size * cue_size);
        AlignedBuffer<Scalar> packed_records(piece_size * record_size);
        Scalar* run = runs_.data() + tile * block_.tile_size();

        for (std::size_t done = 0; done < rows.count; done += piece_size) {
            const Range piece{rows.first + done, std::min(piece_size, rows.count - done)};
            block_.pack_cues(timing, piece, tile, cues.data());
            for (std::size_t index = 0; index < piece.count; ++index) {
                place_and_sample(model, run, step, timing.times[piece.first + index]);
                finish(model, run, step, cues.data() + index * cue_size,
                       packed_records.data() + index * record_size);
                step += STEP_PHASES + layout.timing_size;
            }
            block_.unpack_records(packed_records.data(), piece, tile, records);
            checkpoint();
        }
    }

    std::shared_ptr<CpuWater<Scalar>> water_;
    PackedBlock<Scalar> block_;
    const Stages<Scalar>& body_stages_;
    AlignedBuffer<Scalar> runs_;
};

// Bodies take the narrowest lanes that hold the runs; the water always takes the widest.
template <class Scalar> class LoadedOnCpu final : public LoadedWater {
  public:
    LoadedOnCpu(std::shared_ptr<const Water> water, std::vector<InstructionSet> sets)
        : sets_(std::move(sets)), water_(std::make_shared<CpuWater<Scalar>>(
                                      std::move(water), sets_.back().stages<Scalar>())) {}

    [[nodiscard]] std::unique_ptr<Block> start(BlockPlan plan) override {
        const auto fitting = std::find_if(sets_.begin(), sets_.end() - 1, [&plan](const auto& set) {
            return static_cast<std::size_t>(set.template stages<Scalar>().lanes) >=
                   plan.runs.size();
        });
        return std::make_unique<CpuBlock<Scalar>>(std::move(plan), water_,
                                                  fitting->template stages<Scalar>());
    }

    void answer(const Query& query, const Checkpoint& checkpoint) override {
        const std::size_t total = query.x.size();
        if (total > 0) {
            water_->show(query.times[0], query.quantity == QUANTITY_VELOCITY);
        }
        const auto answer_piece = [&](std::size_t index, const Checkpoint&) {
            const std::size_t first = index * points_per_piece;
            const Range piece{first, std::min(points_per_piece, total - first)};
            PackedQuery<Scalar> packed;
            packed.pack(water_->packed, query, piece,
                        static_cast<std::size_t>(water_->stages.lanes) * cpu_groups_at_once);
            const std::size_t next = first + query.threads * points_per_piece; // probably
            const bool is_whole = next + points_per_piece <= total;
            water_->stages.query(
                {water_->view(),
                 static_cast<int>(water_->packed.model->waves.size()),
                 packed.phases.data(),
                 packed.times_vary,
                 query.quantity,
                 query.iterations.value_or(TO_TOLERANCE),
                 static_cast<int>(packed.stride),
                 packed.points.data(),
                 packed.answers.data(),
                 {is_whole ? &query.x[next] : nullptr, is_whole ? &query.y[next] : nullptr,
                  is_whole ? &query.answers[first * query.components()] : nullptr}});
            packed.unpack(query, piece);
        };
        parallel_for(round_up(total, points_per_piece) / points_per_piece, query.threads,
                     checkpoint, answer_piece);
    }

    [[nodiscard]] std::size_t frames_transformed() const override {
        return water_->shown.transformed;
    }

  private:
    std::vector<InstructionSet> sets_;
    std::shared_ptr<CpuWater<Scalar>> water_;
};

class CpuBackend final : public Backend {
  public:
    explicit CpuBackend(std::vector<InstructionSet> sets) : sets_(std::move(sets)) {}

    [[nodiscard]] std::unique_ptr<LoadedWater> load(std::shared_ptr<const Water> water,
                                                    Precision precision) const override {
        if (precision == Precision::float32) {
            return std::make_unique<LoadedOnCpu<float>>(std::move(water), sets_);
        }
        return std::make_unique<LoadedOnCpu<double>>(std::move(water), sets_);
    }

  private:
    std::vector<InstructionSet> sets_;
};

} // namespace

std::unique_ptr<Backend> cpu_backend(const std::optional<std::string>& instruction_set) {
    std::vector<InstructionSet> sets = instruction_sets();
    if (instruction_set) {
        std::erase_if(sets,
                      [&](const InstructionSet& set) { return set.name != *instruction_set; });
        if (sets.empty()) {
            throw std::invalid_argument("this build and processor do not run " + *instruction_set);
        }
    }
    return std::make_unique<CpuBackend>(std::move(sets));
}

} // namespace buoylab::realtime
