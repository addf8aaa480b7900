#include "opencl/backend.h"

#include <algorithm>
#include <utility>

#include "opencl/async_readback.h"
#include "opencl/device_water.h"
#include "opencl/frame_kernels.h"
#include "realtime/packing.h"

namespace buoylab::opencl {
namespace {

using realtime::BatchDef;
using realtime::Query;
using realtime::Range;

constexpr std::size_t min_partition_slices = 16; // enough to keep half of those busy
constexpr std::size_t bytes_per_transfer = 8 << 20;
constexpr std::size_t query_group_size = 32;

// The numbers that a buffer of rows, or of a query's points, may hold.
template <class Scalar> std::size_t numbers_per_transfer(const Device& device) {
    return std::min(bytes_per_transfer, device.info().largest_buffer / 2) / sizeof(Scalar);
}

template <class Scalar> class DeviceBatch final : public realtime::Batch {
  public:
    DeviceBatch(BatchDef definition, std::shared_ptr<DeviceWater<Scalar>> water)
        : water_(water), frames_(std::move(definition), std::move(water)), batch_(frames_.batch),
          queue_(frames_.queue), host_runs_(frames_.packed_runs()),
          runs_(queue_.upload(host_runs_)),
          heaves_(queue_.allocate<Scalar>(batch_.tiles.count() * batch_.tiles.width() *
                                          layout().heave_count)),
          results_(queue_.upload(std::vector<Scalar>(result_count()))) {}

    void advance(Range all_rows, std::span<double> values, const Checkpoint& checkpoint) override {
        const std::size_t longest = std::min(rows_per_piece(), all_rows.count);
        const Buffer tables = queue_.allocate<Scalar>(longest * batch_.tiles.row_size(layout()));
        const Buffer packed = queue_.allocate<Scalar>(longest * records_per_row());
        std::vector<Scalar> staging;

        for (std::size_t first = all_rows.first; first < all_rows.end(); first += longest) {
            const Range rows{first, std::min(longest, all_rows.end() - first)};
            const realtime::Tables<Scalar> host_tables = batch_.pack_tables(rows);
            queue_.write(tables, host_tables.numbers);
            launch_all({tables, host_tables.piece, rows}, summarizes() ? results_ : packed,
                       checkpoint);

            staging.resize(rows.count * records_per_row());
            queue_.read(packed, staging);
            water_->throw_if_failed(queue_);
            const std::size_t tile_records = staging.size() / batch_.tiles.count();
            for (std::size_t tile = 0; !summarizes() && tile < batch_.tiles.count(); ++tile) {
                batch_.unpack_records(&staging[tile * tile_records], rows, tile,
                                      {values, all_rows});
            }
        }
        queue_.finish(); // Another batch may go on to change an ocean's frame.
    }

    [[nodiscard]] std::vector<realtime::Summary> summaries() override {
        std::vector<Scalar> results(result_count());
        queue_.read(results_, results);
        return batch_.summaries(results.data());
    }

    [[nodiscard]] const BatchDef& definition() const override { return batch_.definition; }
    [[nodiscard]] const realtime::Layout& layout() const override { return batch_.layout; }

  private:
    [[nodiscard]] std::size_t lanes() const { return batch_.tiles.count() * batch_.width; }
    [[nodiscard]] bool summarizes() const { return batch_.layout.task == realtime::TASK_SUMMARY; }
    [[nodiscard]] std::size_t result_count() const {
        return summarizes() ? lanes() * realtime::SUMMARY_RESULT_SIZE : 0;
    }
    [[nodiscard]] std::size_t records_per_row() const {
        return summarizes() ? 0 : lanes() * layout().record_size;
    }
    [[nodiscard]] bool samples_on_host() const { return water_->packed.model->sampler != nullptr; }
    [[nodiscard]] bool is_custom() const { return batch_.point_law != nullptr; }

    [[nodiscard]] std::size_t rows_per_piece() const {
        if (samples_on_host() || is_custom() || !water_->packed.oceans.empty()) {
            return 1;
        }
        const std::size_t numbers = numbers_per_transfer<Scalar>(water_->device);
        return std::clamp<std::size_t>(numbers / std::max<std::size_t>(records_per_row(), 1), 1,
                                       batch_.rows_in(numbers));
    }

    // The host packs the next piece while the last of these launches runs.
    void launch_all(DeviceRows at, const Buffer& records, const Checkpoint& checkpoint) {
        for (const std::size_t end = at.rows.end(); at.rows.first < end;
             at.rows.first = at.rows.end()) {
            at.rows.count = std::min(frames_.rows_per_launch(at.rows.first), end - at.rows.first);
            queue_.finish();
            checkpoint();
            frames_.advance(runs_, at, prepare(at, checkpoint), records, heaves_, checkpoint);
        }
    }

    // The stages of a row that cannot be fused with its last. Returns whether they sampled the
    // water.
    bool prepare(const DeviceRows& at, const Checkpoint& checkpoint) {
        const std::size_t row = at.rows.first;
        if (!water_->packed.oceans.empty()) {
            water_->show(batch_.time_of(row), batch_.needs_rates());
        }
        if (samples_on_host()) {
            frames_.place(runs_, at, checkpoint);
            on_host([&] {
                batch_.sample_on_host(batch_.time_of(row), batch_.tiles.count(), host_runs_.data());
            });
        }
        const bool is_sampled = samples_on_host() || frames_.sample_if_long(runs_, at, checkpoint);
        if (is_custom()) {
            frames_.prepare_callback(runs_, at, is_sampled, checkpoint);
            on_host([&] { batch_.call_back_on_host(row, host_runs_.data()); });
        }
        return is_sampled || is_custom();
    }

    void on_host(const auto& stage) {
        queue_.read(runs_, host_runs_);
        stage();
        queue_.write(runs_, host_runs_);
    }

    std::shared_ptr<DeviceWater<Scalar>> water_;
    FrameKernels<Scalar> frames_;
    realtime::PackedBatch<Scalar>& batch_;
    const Queue& queue_;
    std::vector<Scalar> host_runs_;
    Buffer runs_, heaves_, results_;
};

template <class Scalar> class LoadedOnDevice final : public realtime::LoadedWater {
  public:
    LoadedOnDevice(const std::shared_ptr<const Water>& water, Device& device,
                   const LaunchLayout& launch, const Budget& budget)
        : water_(std::make_shared<DeviceWater<Scalar>>(water, device, launch, budget)) {}

    [[nodiscard]] std::unique_ptr<realtime::Batch> start(BatchDef definition) override {
        return std::make_unique<DeviceBatch<Scalar>>(std::move(definition), water_);
    }

    [[nodiscard]] std::unique_ptr<realtime::AsyncReadback>
    async_readback(const BatchDef& definition) override {
        return std::make_unique<DeviceReadback<Scalar>>(definition, water_);
    }

    void answer(const Query& query, const Checkpoint& checkpoint) override {
        const LaunchLayout& launch = water_->launch;
        const Queue queue(water_->device);
        const Kernel kernel = water_->device.kernel(query_source(launch), "query");
        const std::size_t total = query.x.size();
        const std::size_t longest =
            numbers_per_transfer<Scalar>(water_->device) / (water_->packed.timing_size + 8) + 1;
        const std::size_t points_per_item = launch.lanes * launch.groups_at_once;
        const std::size_t work =
            launch.groups_at_once * point_work(water_->packed.cost,
                                               query.iterations.value_or(realtime::TO_TOLERANCE),
                                               water_->packed.model->fold_reach > 0);
        realtime::PackedQuery<Scalar> packed;
        for (std::size_t first = 0; first < total; first += longest) {
            const Range piece{first, std::min(longest, total - first)};
            water_->show(query.times[0], query.quantity == realtime::QUANTITY_VELOCITY);
            packed.pack(water_->packed, query, piece, points_per_item * query_group_size);
            const Buffer points = queue.upload(packed.points);
            const Buffer phases = queue.upload(packed.phases);
            const Buffer answers = queue.allocate<Scalar>(packed.answers.size());
            const Launches grid = water_->budget.grid(
                packed.stride / points_per_item / query_group_size, query_group_size, work);
            queue.cover(grid, checkpoint, kernel, static_cast<cl_int>(packed.stride / launch.lanes),
                        water_->numbers, water_->table, water_->texels,
                        static_cast<cl_int>(water_->packed.model->waves.size()), phases,
                        static_cast<cl_int>(packed.times_vary), static_cast<cl_int>(query.quantity),
                        cl_int{query.iterations.value_or(realtime::TO_TOLERANCE)}, points, answers);
            queue.read(answers, packed.answers);
            water_->throw_if_failed(queue);
            packed.unpack(query, piece);
            checkpoint();
        }
    }

    [[nodiscard]] std::size_t frames_transformed() const override {
        return water_->shown.transformed;
    }

  private:
    std::shared_ptr<DeviceWater<Scalar>> water_;
};

class DeviceBackend final : public realtime::Backend {
  public:
    DeviceBackend(Device& device, Tuning tuning) : device_(device), tuning_(std::move(tuning)) {}

    [[nodiscard]] std::unique_ptr<realtime::LoadedWater>
    load(std::shared_ptr<const Water> water, realtime::Precision precision) const override {
        const DeviceInfo& info = device_.info();
        const bool float64 = precision == realtime::Precision::float64;
        const std::size_t lanes =
            tuning_.lanes.value_or(float64 ? info.float64_lanes : info.float32_lanes);
        const bool is_gpu = tuning_.shaped_for_gpu || info.kind != "cpu";
        const Budget budget{
            tuning_.launch_work.value_or(is_gpu ? gpu_launch_work : cpu_launch_work),
            tuning_.compute_units.value_or(info.compute_units), tuning_.skipped_launches};
        const LaunchLayout launch =
            is_gpu ? LaunchLayout{float64, 1, gpu_interleave, 1,
                                  tuning_.min_partition_slices.value_or(min_partition_slices)}
                   : LaunchLayout{float64, lanes, 1, realtime::cpu_groups_at_once};
        if (float64) {
            return std::make_unique<LoadedOnDevice<double>>(water, device_, launch, budget);
        }
        return std::make_unique<LoadedOnDevice<float>>(water, device_, launch, budget);
    }

  private:
    Device& device_;
    Tuning tuning_;
};

} // namespace

std::unique_ptr<realtime::Backend> device_backend(std::size_t device, const Tuning& tuning) {
    return std::make_unique<DeviceBackend>(Device::at(device), tuning);
}

} // namespace buoylab::opencl
