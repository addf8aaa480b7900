#pragma once

#include <memory>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

#include "opencl/device_water.h"
#include "opencl/frame_kernels.h"
#include "realtime/packing.h"

namespace buoylab::opencl {

// Each slot has its own buffers on both sides, so that no request waits for the one before it to
// be collected.
template <class Scalar> class DeviceReadback final : public realtime::AsyncReadback {
  public:
    DeviceReadback(const realtime::BatchDef& definition, std::shared_ptr<DeviceWater<Scalar>> water)
        : water_(water), frames_(with_one_slot(definition), std::move(water)),
          batch_(frames_.batch), queue_(frames_.queue), busy_(frames_.kernel("busy")),
          records_(queue_.allocate<Scalar>(lanes() * batch_.layout.record_size)),
          idle_(queue_.allocate<float>(busy_items())), slots_(definition.slot_count) {
        const std::vector<Scalar> runs = frames_.packed_runs();
        for (Slot& slot : slots_) {
            slot.host_runs = runs;
            slot.runs = queue_.upload(runs);
            slot.tables = queue_.allocate<Scalar>(batch_.tiles.row_size(batch_.layout));
        }
    }
    DeviceReadback(const DeviceReadback&) = delete;
    DeviceReadback& operator=(const DeviceReadback&) = delete;
    // No command may outlive the host's memory.
    ~DeviceReadback() override { queue_.drain(); }

    void send(std::size_t index, realtime::Batch& from, std::size_t row, int load) override {
        const realtime::Layout& layout = batch_.layout;
        Slot& slot = slots_.at(index);
        wait_for(slot.arrival);
        slot.host_tables = batch_.pack_request(row);
        queue_.start_write(slot.tables, slot.host_tables.numbers, 0,
                           slot.host_tables.numbers.size());
        batch_.write(slot.host_runs.data(), realtime::RUN_STATE,
                     fields_of(from, realtime::RUN_STATE, realtime::STATE_SIZE));
        copy_memory(slot, from);
        forward(slot, realtime::RUN_STATE, realtime::STATE_SIZE);
        forward(slot, layout.memory, layout.memory_size);

        if (load > 0) {
            queue_.launch(busy_, busy_items(), 1, cl_int{load}, idle_);
            queue_.flush();
        }
        water_->start_showing(batch_.time_of(row), batch_.needs_rates(), queue_);
        const DeviceRows request{slot.tables, slot.host_tables.piece, {row, 1}};
        const bool is_sampled = frames_.sample_if_long(slot.runs, request, {});
        frames_.advance(slot.runs, request, is_sampled, records_, records_, {});
        if (water_->packed.model->shader) {
            slot.arrival = queue_.start_read(water_->texels, slot.report, 0, slot.report.size());
        }
        for (std::size_t tile = 0; tile < batch_.tiles.count(); ++tile) {
            slot.arrival =
                queue_.start_read(slot.runs, slot.host_runs, place(tile, layout.delay_line),
                                  layout.readback_size * batch_.width);
        }
        queue_.flush();
    }

    [[nodiscard]] bool has_arrived(std::size_t index) const override {
        return is_complete(slots_.at(index).arrival);
    }

    void deliver(std::size_t index, realtime::Batch& to) override {
        const Slot& slot = slots_.at(index);
        wait_for(slot.arrival);
        water_->packed.throw_if_reported(slot.report.data());
        const int size = to.layout().readback_size;
        std::vector<double> fields(size * to.run_count());
        if (batch_.partition) {
            for_work_items(
                batch_.partition->readback_fields, batch_.layout.delay_line, size,
                [&](std::size_t own, std::size_t whole) { fields[whole] = slot.host_runs[own]; });
        } else {
            batch_.read(slot.host_runs.data(), batch_.layout.delay_line, fields);
        }
        to.write(to.layout().delay_line + static_cast<int>(index) * size, fields);
    }

  private:
    struct Slot {
        std::vector<Scalar> host_runs;
        realtime::Tables<Scalar> host_tables;
        std::vector<Scalar> report = std::vector<Scalar>(realtime::REPORT_SIZE); // a shader's
        Buffer runs, tables;
        Event arrival;
    };

    static realtime::BatchDef with_one_slot(realtime::BatchDef definition) {
        if (std::holds_alternative<Custom>(definition.buoyancy->law)) {
            throw std::invalid_argument("a Custom law is evaluated while the host waits, so it "
                                        "cannot be read back live; simulate models its delay");
        }
        definition.slot_count = 1;
        return definition;
    }

    [[nodiscard]] std::size_t lanes() const { return batch_.tiles.count() * batch_.width; }
    [[nodiscard]] std::size_t busy_items() const { return water_->device.info().compute_units; }
    [[nodiscard]] std::size_t place(std::size_t tile, int field) const {
        return tile * batch_.tile_size() + field * batch_.width;
    }

    static std::vector<double> fields_of(realtime::Batch& batch, int first, int count) {
        std::vector<double> fields(count * batch.run_count());
        batch.read(first, fields);
        return fields;
    }

    // Calls `move` with the places, in the device's buffer and in [run][field], of each work-item's
    // fields from `first` on. Where all work-items have a field, the first of them comes last.
    void for_work_items(const std::vector<int>& fields, int first, std::size_t whole_size,
                        const auto& move) const {
        for (std::size_t run = 0; run < batch_.tiles.count(); ++run) {
            for (std::size_t own = fields.size(); own-- > 0;) {
                if (fields[own] != realtime::WorkGroupPartition::padding) {
                    move(place(run, first) + own, run * whole_size + fields[own]);
                }
            }
        }
    }

    void copy_memory(Slot& slot, realtime::Batch& from) const {
        const int size = from.layout().memory_size;
        const std::vector<double> memory = fields_of(from, from.layout().memory, size);
        if (!batch_.partition) {
            batch_.write(slot.host_runs.data(), batch_.layout.memory, memory);
            return;
        }
        for_work_items(batch_.partition->memory_fields, batch_.layout.memory, size,
                       [&](std::size_t own, std::size_t whole) {
                           slot.host_runs[own] = static_cast<Scalar>(memory[whole]);
                       });
    }

    void forward(const Slot& slot, int first, int count) const {
        for (std::size_t tile = 0; count > 0 && tile < batch_.tiles.count(); ++tile) {
            queue_.start_write(slot.runs, slot.host_runs, place(tile, first), count * batch_.width);
        }
    }

    std::shared_ptr<DeviceWater<Scalar>> water_;
    FrameKernels<Scalar> frames_;
    const realtime::PackedBatch<Scalar>& batch_;
    const Queue& queue_;
    Kernel busy_;
    Buffer records_; // A request has no use for them.
    Buffer idle_;
    std::vector<Slot> slots_;
};

} // namespace buoylab::opencl
