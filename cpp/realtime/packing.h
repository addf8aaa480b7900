#pragma once

// Turns a batch's definition into the buffers of physics/layout.h, for the CPU and for OpenCL.

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "realtime/batch.h"
#include "realtime/packed_water.h"
#include "realtime/partition.h"
#include "realtime/tiles.h"

namespace buoylab::realtime {

// Where one call of Batch::advance writes: [RecordField][run][row], for these rows of the schedule.
struct Records {
    std::span<double> values;
    Range rows;
};

// Runs lie in tiles of `width`: a tile holds every run's first number, then every run's second,
// and so on.
template <class Scalar> class PackedBatch {
  public:
    // The water must outlive the batch. Each `lanes` runs of a tile take their rows together.
    PackedBatch(BatchDef definition, const PackedWater<Scalar>& water, std::size_t width,
                std::size_t lanes);
    PackedBatch(const PackedBatch&) = delete;
    PackedBatch& operator=(const PackedBatch&) = delete;

    [[nodiscard]] WorkGroupPartition partition_among(std::size_t max_work_items) const;
    // Makes each tile one run, whose lanes are the work-items that share its body.
    void partition_body(WorkGroupPartition given);

    void pack_runs(std::size_t tile, Scalar* runs) const;
    [[nodiscard]] Tables<Scalar> pack_tables(Range rows) const {
        return tiles.tables(layout, water, rows);
    }
    [[nodiscard]] Tables<Scalar> pack_request(std::size_t row) const;
    // The most rows that tables of this many numbers can hold; at least one.
    [[nodiscard]] std::size_t rows_in(std::size_t numbers) const;

    // These are Batch::read and Batch::write, on the buffer of all tiles. With a partition they
    // serve only the fields of which every work-item has a copy.
    void read(const Scalar* runs, int first, std::span<double> fields) const;
    void write(Scalar* runs, int first, std::span<const double> fields) const;

    // Copies a tile's records out. It sums the rows' work in float64, so the rows must come in
    // order.
    void unpack_records(const Scalar* packed, Range rows, std::size_t tile, const Records& records);

    // `results` holds the SummaryField results of all tiles.
    [[nodiscard]] std::vector<Summary> summaries(const Scalar* results) const;

    // The water stage for a water with a Sampler, over consecutive tiles.
    void sample_on_host(double time, std::size_t tile_count, Scalar* runs) const;

    // Evaluates a custom law on the inputs that its kernel has left in all tiles.
    void call_back_on_host(std::size_t row, Scalar* runs) const;

    // Roughly the arithmetic of one run's row, for cutting work into short pieces.
    [[nodiscard]] std::size_t frame_cost() const;

    // Only a batch of one clock has a time for each row.
    [[nodiscard]] double time_of(std::size_t row) const { return definition.schedule().times[row]; }
    // Whether an ocean's frames must hold its velocity too.
    [[nodiscard]] bool needs_rates() const { return realtime::needs_rates(layout); }
    [[nodiscard]] std::size_t tile_size() const { return width * layout.run_size; }

    BatchDef definition;
    const PackedWater<Scalar>& water;
    std::size_t width;
    ForceLaw law;
    const PointLaw* point_law; // of a custom law; the definition holds it
    Layout layout;
    Tiles tiles;
    std::vector<Scalar> points;
    std::vector<int> cells;
    std::vector<Scalar> blocks; // each one's middle and half sides
    std::optional<WorkGroupPartition> partition;

  private:
    PackedBatch(BatchDef&& definition, const PackedWater<Scalar>& water, std::size_t width,
                std::size_t lanes, Samples samples);

    [[nodiscard]] std::size_t runs_per_tile() const { return tiles.width(); }
    [[nodiscard]] std::size_t run_at(std::size_t tile, std::size_t lane) const {
        return tiles.run_at(tile, partition ? 0 : lane);
    }
    [[nodiscard]] const Criteria& criteria_of(std::size_t run) const {
        return definition.summary.scenes[definition.summary.scene_of_run[run]];
    }
    // That stage, for the samples of this layout.
    void sample_on_host(const Layout& of, double time, std::size_t tile_count, Scalar* runs) const;

    Triple middle_{}; // m: points are stored from here, so float32 suits a mesh far from its origin
    double extent_ = 0;               // m, the diagonal of their bounding box
    std::vector<Timeline> timelines_; // of each clock, for summaries
    std::vector<double> work_so_far_; // J, [each kind of work][run]
};

// One piece of a query, padded with zeros to `stride` points.
template <class Scalar> struct PackedQuery {
    void pack(const PackedWater<Scalar>& water, const Query& query, Range piece,
              std::size_t multiple);
    void unpack(const Query& query, Range piece) const;

    std::size_t stride = 0;
    bool times_vary = false;
    std::vector<Scalar> points;  // every x, then every y
    std::vector<Scalar> phases;  // the timing, or [wave][point] when the times vary
    std::vector<Scalar> answers; // [component][point]
};

} // namespace buoylab::realtime
