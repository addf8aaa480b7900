#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "opencl/device_water.h"
#include "realtime/packing.h"

namespace buoylab::opencl {

// The kernels of opencl/frames.cl for one block. It lays the block out for the device, and cuts
// each stage into short launches. A checkpoint is as in Queue::cover.
template <class Scalar> class FrameKernels {
    // Layout and at most 13 other arguments, within what the full profile promises.
    static_assert(sizeof(realtime::Layout) + 13 * sizeof(cl_ulong) <= 1024);

  public:
    FrameKernels(realtime::BlockPlan plan, std::shared_ptr<DeviceWater<Scalar>> water)
        : block(std::move(plan), water->packed, water->shape.lanes * water->shape.interleave),
          queue(water->device), water_(std::move(water)), shape_(water_->shape) {
        shape_.in_teams = suits_teams();
        source_ = frame_source(shape_, block.law, block.layout);
        advance_ = kernel("advance");
        place_ = kernel("place");
        sound_ = kernel("sound");
        ask_ = block.point_law != nullptr ? kernel("ask") : nullptr;
        if (shape_.in_teams) {
            block.deal_out(largest_group());
            shape_.interleave = block.width;
        }
        points_ = queue.upload(block.points);
        cells_ = queue.upload(block.cells);
        body_work_ = body_work(block.layout, block.law, water_->packed.model->flows.size());
        point_work_ = point_work(water_->packed.cost, block.layout.iterations);
    }

    [[nodiscard]] Kernel kernel(const char* name) const {
        return water_->device.kernel(source_, name);
    }

    [[nodiscard]] std::vector<Scalar> packed_runs() const {
        std::vector<Scalar> runs(block.tile_count * block.tile_size());
        for (std::size_t tile = 0; tile < block.tile_count; ++tile) {
            block.pack_runs(tile, &runs[tile * block.tile_size()]);
        }
        return runs;
    }

    [[nodiscard]] std::size_t rows_per_launch() const {
        return water_->budget.repeats(block.tile_count, row_work(false));
    }

    void place(const Buffer& runs, const Buffer& step, const Checkpoint& checkpoint) const {
        queue.cover(tiles(body_work_), checkpoint, place_, block.layout, points_, runs, step);
    }

    // Where even one row is too long for a launch, this places the points and spreads the water
    // stage over the whole device. Returns whether it did.
    [[nodiscard]] bool sound_if_long(const Buffer& runs, const Buffer& step,
                                     const Checkpoint& checkpoint) const {
        if (row_work(false) <= water_->budget.work) {
            return false;
        }
        place(runs, step, checkpoint);
        const std::size_t batches = (block.layout.sample_count - 1) / shape_.groups_at_once + 1;
        const Launches grid = water_->budget.grid(block.tile_count * batches, shape_.interleave,
                                                  shape_.groups_at_once * point_work_);
        queue.cover(grid, checkpoint, sound_, block.layout, water_->numbers, water_->table,
                    water_->texels, runs, step);
        return true;
    }

    void ask(const Buffer& runs, const Buffer& step, const Buffer& cues, bool heights_given,
             const Checkpoint& checkpoint) const {
        queue.cover(tiles(row_work(heights_given)), checkpoint, ask_, block.layout, water_->numbers,
                    water_->table, water_->texels, points_, runs, step, cues,
                    static_cast<cl_int>(heights_given));
    }

    void advance(const Buffer& runs, const Buffer& steps, const Buffer& cues, const Buffer& records,
                 std::size_t rows, bool heights_given, const Checkpoint& checkpoint) const {
        queue.cover(tiles(rows * row_work(heights_given)), checkpoint, advance_, block.layout,
                    water_->numbers, water_->table, water_->texels, points_, cells_, runs, steps,
                    cues, records, static_cast<cl_int>(rows), static_cast<cl_int>(heights_given));
    }

    realtime::PackedBlock<Scalar> block;
    Queue queue;

  private:
    [[nodiscard]] bool suits_teams() const {
        constexpr std::size_t room =
            sizeof(Scalar) * (realtime::MOST_SLICES + 1) * realtime::TERMS_SIZE;
        // A driver may want some local memory for itself.
        return shape_.smallest_team > 0 && slice_count(block.layout) >= shape_.smallest_team &&
               room + 1024 <= water_->device.info().local_memory;
    }

    // A team has one size in all its kernels.
    [[nodiscard]] std::size_t largest_group() const {
        std::size_t size = realtime::MOST_SLICES;
        for (const Kernel* each : {&advance_, &place_, &sound_, &ask_}) {
            size = *each ? std::min(size, water_->device.largest_group(*each)) : size;
        }
        return size;
    }

    [[nodiscard]] std::size_t row_work(bool heights_given) const {
        return body_work_ + (heights_given ? 0 : block.layout.sample_count * point_work_);
    }

    [[nodiscard]] Launches tiles(std::size_t item_work) const {
        return water_->budget.grid(block.tile_count, shape_.interleave, item_work);
    }

    std::shared_ptr<DeviceWater<Scalar>> water_;
    Shape shape_;
    std::string source_;
    Kernel advance_, place_, sound_, ask_;
    Buffer points_, cells_;
    std::size_t body_work_ = 0, point_work_ = 0;
};

} // namespace buoylab::opencl
