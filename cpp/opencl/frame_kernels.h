#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "opencl/device_water.h"
#include "realtime/packing.h"

namespace buoylab::opencl {

// Tables on the device, and the rows in them that a launch takes.
struct DeviceRows {
    const Buffer& tables;
    realtime::Piece piece;
    realtime::Range rows; // of the schedule

    [[nodiscard]] cl_int first_index() const {
        return static_cast<cl_int>(rows.first) - piece.first_row;
    }
};

// The kernels of opencl/frames.cl for one batch. It lays the batch out for the device, and cuts
// each stage into short launches. A checkpoint is as in Queue::cover.
template <class Scalar> class FrameKernels {
    // These two and at most 13 other arguments are within what the full profile promises.
    static_assert(sizeof(realtime::Layout) + sizeof(realtime::Piece) + 13 * sizeof(cl_ulong) <=
                  1024);

  public:
    FrameKernels(realtime::BatchDef definition, std::shared_ptr<DeviceWater<Scalar>> water)
        : batch(std::move(definition), water->packed,
                water->launch.lanes * water->launch.interleave, water->launch.lanes),
          queue(water->device), water_(std::move(water)), launch_(water_->launch) {
        if (suits_partition()) {
            partition();
        } else {
            compile(batch.layout);
        }
        points_ = queue.upload(batch.points);
        cells_ = queue.upload(batch.cells);
        body_work_ = body_work(batch.layout, batch.law, water_->packed.model->flows.size());
        point_work_ = point_work(water_->packed.cost, batch.layout.iterations,
                                 water_->packed.model->fold_reach > 0);
    }

    [[nodiscard]] Kernel kernel(const char* name) const {
        return water_->device.kernel(source_, name);
    }

    [[nodiscard]] std::vector<Scalar> packed_runs() const {
        std::vector<Scalar> runs(batch.tiles.count() * batch.tile_size());
        for (std::size_t tile = 0; tile < batch.tiles.count(); ++tile) {
            batch.pack_runs(tile, &runs[tile * batch.tile_size()]);
        }
        return runs;
    }

    // How many rows a launch may take, from this one on.
    [[nodiscard]] std::size_t rows_per_launch(std::size_t row) const {
        return water_->budget.repeats(batch.tiles.count_at(row), row_work(false));
    }

    // This and the next two take one row.
    void place(const Buffer& runs, const DeviceRows& at, const Checkpoint& checkpoint) const {
        queue.cover(tiles(at, body_work_), checkpoint, place_, batch.layout, points_, runs,
                    at.tables, at.piece, at.first_index());
    }

    // Where even one row is too long for a launch, this places the points and spreads the water
    // stage over the whole device. Returns whether it did.
    [[nodiscard]] bool sample_if_long(const Buffer& runs, const DeviceRows& at,
                                      const Checkpoint& checkpoint) const {
        if (row_work(false) <= water_->budget.work) {
            return false;
        }
        place(runs, at, checkpoint);
        const std::size_t batches = (batch.layout.sample_count - 1) / launch_.groups_at_once + 1;
        const Launches grid =
            water_->budget.grid(batch.tiles.count_at(at.rows.first) * batches, launch_.interleave,
                                launch_.groups_at_once * point_work_);
        queue.cover(grid, checkpoint, sample_, batch.layout, water_->numbers, water_->table,
                    water_->texels, runs, at.tables, at.piece, at.first_index());
        return true;
    }

    void prepare_callback(const Buffer& runs, const DeviceRows& at, bool heights_given,
                          const Checkpoint& checkpoint) const {
        queue.cover(tiles(at, row_work(heights_given)), checkpoint, prepare_callback_, batch.layout,
                    water_->numbers, water_->table, water_->texels, points_, runs, at.tables,
                    at.piece, static_cast<cl_int>(heights_given));
    }

    void advance(const Buffer& runs, const DeviceRows& at, bool heights_given,
                 const Buffer& records, const Buffer& heaves, const Checkpoint& checkpoint) const {
        const Launches grid = tiles(at, at.rows.count * row_work(heights_given));
        if (const auto& skipped = water_->budget.skipped_launches) {
            for (std::size_t first = 0; first < grid.groups; first += grid.groups_per_launch) {
                skipped->push_back(std::min(grid.groups_per_launch, grid.groups - first) *
                                   grid.group_size);
            }
            return;
        }
        queue.cover(grid, checkpoint, advance_, batch.layout, water_->numbers, water_->table,
                    water_->texels, points_, cells_, runs, at.tables, at.piece, at.first_index(),
                    static_cast<cl_int>(at.rows.count), static_cast<cl_int>(heights_given), records,
                    heaves);
    }

    realtime::PackedBatch<Scalar> batch;
    Queue queue;

  private:
    [[nodiscard]] bool suits_partition() const {
        constexpr std::size_t room =
            sizeof(Scalar) * (realtime::MAX_SLICES + 1) * realtime::TERMS_SIZE;
        // A driver may want some local memory for itself.
        return launch_.min_partition_slices > 0 &&
               slice_count(batch.layout) >= launch_.min_partition_slices &&
               room + 1024 <= water_->device.info().local_memory;
    }

    void compile(const realtime::Layout& layout) {
        source_ = frame_source(launch_, batch.law, layout);
        advance_ = kernel("advance");
        place_ = kernel("place");
        sample_ = kernel("sample");
        prepare_callback_ = batch.point_law != nullptr ? kernel("prepare_callback") : nullptr;
    }

    // The work-group's size is compiled in, and only then is it known whether the device allows it.
    void partition() {
        launch_.is_partitioned = true;
        std::size_t most =
            std::min<std::size_t>(realtime::MAX_SLICES, water_->device.info().largest_group);
        while (true) {
            realtime::WorkGroupPartition parts = batch.partition_among(std::bit_floor(most));
            launch_.interleave = parts.size;
            compile(parts.layout);
            most = largest_group();
            if (parts.size <= most) {
                batch.partition_body(std::move(parts));
                return;
            }
        }
    }

    // A partition has one size in all its kernels.
    [[nodiscard]] std::size_t largest_group() const {
        std::size_t size = realtime::MAX_SLICES;
        for (const Kernel* each : {&advance_, &place_, &sample_, &prepare_callback_}) {
            size = *each ? std::min(size, water_->device.largest_group(*each)) : size;
        }
        return size;
    }

    [[nodiscard]] std::size_t row_work(bool heights_given) const {
        const std::size_t samples = batch.layout.sample_count + 2 * batch.layout.velocity_count;
        return body_work_ +
               ((heights_given ? 0 : samples) + 2 * batch.layout.station_count) * point_work_;
    }

    [[nodiscard]] Launches tiles(const DeviceRows& at, std::size_t item_work) const {
        return water_->budget.grid(batch.tiles.count_at(at.rows.first), launch_.interleave,
                                   item_work);
    }

    std::shared_ptr<DeviceWater<Scalar>> water_;
    LaunchLayout launch_;
    std::string source_;
    Kernel advance_, place_, sample_, prepare_callback_;
    Buffer points_, cells_;
    std::size_t body_work_ = 0, point_work_ = 0;
};

} // namespace buoylab::opencl
