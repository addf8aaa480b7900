#pragma once

// The interface of the real-time core, which the CPU and OpenCL backends both implement.
//
//   Backend::load(water)  ->  LoadedWater::start(BatchDef)  ->  Batch::advance(rows)
//
// A run is one body under one loop. A batch is a set of runs that share a water, a kind of loop and
// a buoyancy model, so that they can be stepped side by side, one in each vector lane.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "model/body.h"
#include "model/buoyancy.h"
#include "model/interrupt.h"
#include "model/water.h"
#include "realtime/layout.h"
#include "realtime/schedule.h"
#include "realtime/summary.h"

namespace buoylab::realtime {

enum class Precision { float32, float64 };

// How a growth measurement departs from rest, and how it measures that departure.
struct Perturbation {
    std::array<double, 9> start{};   // heave, roll, pitch, the velocity and the angular velocity
    std::array<double, 9> weights{}; // of the same nine, in the size of a departure
    std::array<double, 18> drift{}; // 3×6: what is kept of the velocities along x and y and about z
};

// What differs between the runs of a batch. In a growth measurement, `start` is the body's rest.
struct Run {
    Body body;
    State start;
    Perturbation perturbation;
};

// A schedule, with the inputs of the runs that follow it.
struct Clock {
    std::shared_ptr<const Schedule> schedule;
    std::shared_ptr<const RunInputs> inputs;
    std::vector<Index> pose_rows; // for each physics step, its row in the references' poses
};

// Heights that lie d apart near (x, y) differ by at most slope d + noise + noise_per_meter (|x| +
// |y|), in m.
struct Variation {
    double slope = std::numeric_limits<double>::infinity();
    double noise = 0;
    double noise_per_meter = 0;
};

// All that is needed to start a batch.
struct BatchDef {
    std::shared_ptr<const Buoyancy> buoyancy;
    std::vector<Run> runs; // those of the first clock, then those of the second, and so on
    // Only TASK_SUMMARY may have several. Their loops must be equal but for `lead`.
    std::vector<Clock> clocks;
    int slot_count = 1; // of the delay line; at least RunInputs::slot_count
    FrameTask task = TASK_TRAJECTORY;
    std::size_t threads = 1;
    bool needs_ledger = true; // as in Layout
    Variation variation;      // of the water, as the loop samples it
    SummaryDef summary;

    [[nodiscard]] const Schedule& schedule() const { return *clocks.front().schedule; }
    // Those of the longest schedule.
    [[nodiscard]] std::size_t row_count() const {
        std::size_t count = 0;
        for (const Clock& clock : clocks) {
            count = std::max(count, clock.schedule->times.size());
        }
        return count;
    }
};

// A batch that has started. It keeps its runs' states between calls.
class Batch {
  public:
    virtual ~Batch() = default;

    // Takes every run through these rows of its schedule, which must follow those of the last call.
    // Fills `records` as [RecordField][run][row], with the works summed up to each row's start.
    // TASK_SUMMARY has no records.
    virtual void advance(Range rows, std::span<double> records, const Checkpoint& checkpoint) = 0;

    // One for each run, once TASK_SUMMARY has taken all the rows.
    [[nodiscard]] virtual std::vector<Summary> summaries() = 0;

    // These copy some consecutive fields of every run's buffer, as [run][field]. Only a batch on
    // the host has them.
    virtual void read(int /*first*/, std::span<double> /*fields*/) { throw on_a_device(); }
    virtual void write(int /*first*/, std::span<const double> /*fields*/) { throw on_a_device(); }

    [[nodiscard]] virtual const BatchDef& definition() const = 0;
    [[nodiscard]] virtual const Layout& layout() const = 0;
    [[nodiscard]] std::size_t run_count() const { return definition().runs.size(); }

  private:
    static std::logic_error on_a_device() { return std::logic_error("the batch is on a device"); }
};

// Takes a batch's requests to a device and brings the readbacks home, without waiting for either.
// Each of its slots holds one request in flight.
class AsyncReadback {
  public:
    virtual ~AsyncReadback() = default;

    // Sends the request of this row of the schedule. The device first does `load` rounds of idle
    // arithmetic, which stand for a game's rendering.
    virtual void send(std::size_t slot, Batch& from, std::size_t row, int load) = 0;
    [[nodiscard]] virtual bool has_arrived(std::size_t slot) const = 0;
    // Waits for the readback, and puts it in that slot of the batch's delay line.
    virtual void deliver(std::size_t slot, Batch& to) = 0;
};

// A query of the water at world points. `times` has one entry or, for plain waves, one for each
// point.
struct Query {
    WaterQuantity quantity = QUANTITY_HEIGHT;
    std::optional<int> iterations;
    double farthest = 0; // m; an x or y beyond it, or NaN, throws std::domain_error
    std::size_t threads = 1;
    std::span<const double> x, y, times;
    std::span<double> answers; // [point][component]

    [[nodiscard]] std::size_t components() const { return quantity == QUANTITY_HEIGHT ? 1 : 3; }
};

// A water on a backend, in one precision. One with oceans holds their frame for one time, which
// all its batches share, so only one thread may use it at a time.
class LoadedWater {
  public:
    virtual ~LoadedWater() = default;

    [[nodiscard]] virtual std::unique_ptr<Batch> start(BatchDef definition) = 0;
    // It has a slot for each of the delay line's. A backend with no device returns null.
    [[nodiscard]] virtual std::unique_ptr<AsyncReadback>
    async_readback(const BatchDef& /*definition*/) {
        return nullptr;
    }
    virtual void answer(const Query& query, const Checkpoint& checkpoint) = 0;
    [[nodiscard]] virtual std::size_t frames_transformed() const = 0;
};

// Where the real-time code runs: this CPU's lanes, or an OpenCL device.
class Backend {
  public:
    virtual ~Backend() = default;

    [[nodiscard]] virtual std::unique_ptr<LoadedWater> load(std::shared_ptr<const Water> water,
                                                            Precision precision) const = 0;
};

} // namespace buoylab::realtime
