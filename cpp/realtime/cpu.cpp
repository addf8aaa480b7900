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

constexpr std::size_t numbers_per_table = 1 << 17; // which then stay in the level 2 cache
constexpr std::size_t max_rows_per_piece = 128;    // their records stay in the level 2 cache
constexpr std::size_t cost_per_piece = 10'000'000; // a few milliseconds between checkpoints
constexpr std::size_t cost_of_a_thread = 500'000;
constexpr std::size_t points_per_piece = 2048;

template <class Scalar> class CpuBatch final : public Batch {
  public:
    CpuBatch(BatchDef definition, std::shared_ptr<CpuWater<Scalar>> water,
             const Stages<Scalar>& body_stages)
        : water_(std::move(water)),
          batch_(std::move(definition), water_->packed, body_stages.lanes, body_stages.lanes),
          body_stages_(body_stages), runs_(batch_.tiles.count() * batch_.tile_size()),
          results_(summarizes() ? lane_count() * SUMMARY_RESULT_SIZE : 0),
          heaves_(lane_count() * batch_.layout.heave_count) {
        for (std::size_t tile = 0; tile < batch_.tiles.count(); ++tile) {
            batch_.pack_runs(tile, runs_.data() + tile * batch_.tile_size());
        }
    }

    void advance(Range all_rows, std::span<double> values, const Checkpoint& checkpoint) override {
        const Records records{values, all_rows};
        if (batch_.point_law != nullptr) {
            advance_together(records, checkpoint);
            return;
        }
        // All tiles finish with one frame of an ocean before the next is made.
        const std::size_t longest =
            water_->packed.oceans.empty() ? batch_.rows_in(numbers_per_table) : 1;
        const bool is_worth_threads =
            std::min(longest, all_rows.count) * batch_.tiles.count() * batch_.frame_cost() >
            cost_of_a_thread;
        for (std::size_t first = all_rows.first; first < all_rows.end(); first += longest) {
            const Range rows{first, std::min(longest, all_rows.end() - first)};
            if (!water_->packed.oceans.empty()) {
                water_->show(batch_.time_of(first), batch_.needs_rates());
            }
            const Tables<Scalar> tables = batch_.pack_tables(rows);
            parallel_for(batch_.tiles.count_at(first),
                         is_worth_threads ? batch_.definition.threads : 1, checkpoint,
                         [&](std::size_t tile, const Checkpoint& own_checkpoint) {
                             advance_tile(tile, tables, records, own_checkpoint);
                         });
        }
    }

    [[nodiscard]] std::vector<Summary> summaries() override {
        return batch_.summaries(results_.data());
    }

    void read(int first, std::span<double> fields) override {
        batch_.read(runs_.data(), first, fields);
    }
    void write(int first, std::span<const double> fields) override {
        batch_.write(runs_.data(), first, fields);
    }

    [[nodiscard]] const BatchDef& definition() const override { return batch_.definition; }
    [[nodiscard]] const Layout& layout() const override { return batch_.layout; }

  private:
    [[nodiscard]] bool summarizes() const { return batch_.layout.task == TASK_SUMMARY; }
    [[nodiscard]] bool samples_on_host() const { return water_->packed.model->sampler != nullptr; }
    [[nodiscard]] std::size_t lane_count() const { return batch_.tiles.count() * batch_.width; }

    [[nodiscard]] ModelView<Scalar> view(AlignedBuffer<Scalar>& scratch) const {
        const Variation& variation = batch_.definition.variation;
        return {&batch_.layout,
                batch_.law,
                water_->view(scratch),
                batch_.points.data(),
                batch_.cells.data(),
                samples_on_host() ? nullptr : water_->stages.sample,
                batch_.blocks.data(),
                static_cast<Scalar>(variation.slope),
                static_cast<Scalar>(variation.noise),
                static_cast<Scalar>(variation.noise_per_meter)};
    }

    // `rows` are rows of the schedule, and `records` has room for theirs.
    [[nodiscard]] TileView<Scalar> view(std::size_t tile, const Tables<Scalar>& tables, Range rows,
                                        AlignedBuffer<Scalar>& records) {
        const std::size_t first_lane = tile * batch_.width;
        return {runs_.data() + tile * batch_.tile_size(),
                tables.numbers.data(),
                tables.piece,
                static_cast<int>(rows.first) - tables.piece.first_row,
                static_cast<int>(rows.count),
                summarizes() ? results_.data() + first_lane * SUMMARY_RESULT_SIZE : records.data(),
                heaves_.data() + first_lane * batch_.layout.heave_count};
    }

    void place_and_sample(const ModelView<Scalar>& model, const TileView<Scalar>& tile,
                          std::size_t row) const {
        body_stages_.place_and_sample(model, tile);
        water_->packed.throw_if_reported(model.water.scratch);
        if (samples_on_host()) {
            batch_.sample_on_host(batch_.time_of(row), 1, tile.run);
        }
    }

    // A call to a custom law costs far more than a row, so all tiles share one.
    void advance_together(const Records& records, const Checkpoint& checkpoint) {
        AlignedBuffer<Scalar> scratch(water_->scratch_size());
        const ModelView<Scalar> model = view(scratch);
        AlignedBuffer<Scalar> record(batch_.width * batch_.layout.record_size);
        for (Range row{records.rows.first, 1}; row.first < records.rows.end(); ++row.first) {
            water_->show(batch_.time_of(row.first), batch_.needs_rates());
            const Tables<Scalar> tables = batch_.pack_tables(row);
            for (std::size_t tile = 0; tile < batch_.tiles.count(); ++tile) {
                place_and_sample(model, view(tile, tables, row, record), row.first);
                body_stages_.prepare_callback(model, view(tile, tables, row, record));
            }
            batch_.call_back_on_host(row.first, runs_.data());
            for (std::size_t tile = 0; tile < batch_.tiles.count(); ++tile) {
                body_stages_.advance(model, view(tile, tables, row, record), true);
                if (!summarizes()) {
                    batch_.unpack_records(record.data(), row, tile, records);
                }
            }
            checkpoint();
        }
    }

    void advance_tile(std::size_t tile, const Tables<Scalar>& tables, const Records& records,
                      const Checkpoint& checkpoint) {
        AlignedBuffer<Scalar> scratch(water_->scratch_size());
        const ModelView<Scalar> model = view(scratch);
        const auto first = static_cast<std::size_t>(tables.piece.first_row);
        const std::size_t end = std::min(first + tables.piece.row_count,
                                         batch_.tiles.rows_of(batch_.tiles.run_at(tile, 0)));
        const std::size_t longest =
            samples_on_host() ? 1
                              : std::clamp<std::size_t>(cost_per_piece / batch_.frame_cost(), 1,
                                                        std::min(end - first, max_rows_per_piece));
        AlignedBuffer<Scalar> packed_records(
            summarizes() ? 0 : longest * batch_.width * batch_.layout.record_size);
        for (std::size_t row = first; row < end; row += longest) {
            const Range rows{row, std::min(longest, end - row)};
            const TileView<Scalar> own = view(tile, tables, rows, packed_records);
            if (samples_on_host()) {
                place_and_sample(model, own, row);
            }
            body_stages_.advance(model, own, samples_on_host());
            water_->packed.throw_if_reported(scratch.data());
            if (!summarizes()) {
                batch_.unpack_records(packed_records.data(), rows, tile, records);
            }
            checkpoint();
        }
    }

    std::shared_ptr<CpuWater<Scalar>> water_;
    PackedBatch<Scalar> batch_;
    const Stages<Scalar>& body_stages_;
    AlignedBuffer<Scalar> runs_, results_, heaves_;
};

// The water always takes the widest lanes. Bodies on one clock take the narrowest that hold them.
template <class Scalar> class LoadedOnCpu final : public LoadedWater {
  public:
    LoadedOnCpu(std::shared_ptr<const Water> water, std::vector<InstructionSet> sets)
        : sets_(std::move(sets)), water_(std::make_shared<CpuWater<Scalar>>(
                                      std::move(water), sets_.back().stages<Scalar>())) {}

    [[nodiscard]] std::unique_ptr<Batch> start(BatchDef definition) override {
        const auto fitting =
            std::find_if(sets_.begin(), sets_.end() - 1, [&definition](const auto& set) {
                return definition.clocks.size() == 1 &&
                       static_cast<std::size_t>(set.template stages<Scalar>().lanes) >=
                           definition.runs.size();
            });
        return std::make_unique<CpuBatch<Scalar>>(std::move(definition), water_,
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
            AlignedBuffer<Scalar> scratch(water_->scratch_size());
            PackedQuery<Scalar> packed;
            packed.pack(water_->packed, query, piece,
                        static_cast<std::size_t>(water_->stages.lanes) * cpu_groups_at_once);
            const std::size_t next = first + query.threads * points_per_piece; // probably
            const bool is_whole = next + points_per_piece <= total;
            water_->stages.query(
                {water_->view(scratch),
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
            water_->packed.throw_if_reported(scratch.data());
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
