#pragma once

// What a frame is: when the forces are taken, and which readback each of those times uses.
//
// A schedule is a table with one row for each time that the forces are taken. A physics step is one
// row, or several if it has substeps or an integrator with stages. A tick is a frame that has at
// least one physics step.
//
//   frame   0           1     2                   Frame 1 is too short for a fixed physics step.
//   tick    0                 1
//   step    0     1           2     3
//   row     0  1  2  3        4  5  6  7          Verlet has two stages.
//           ^ sends           ^ sends
//
// Each tick puts a readback in the delay line, whether or not the game would have asked for one
// then. RunInputs decides which of them are ever used, so runs with different delays can share a
// schedule.
//
// Some loops need rows that move nothing, before a row that does:
//   looking ahead    a request from the points and the time ahead, once a tick
//   a state delay    a row in which the script takes its forces from the old state. The step's own
//                    rows hold those, and take fresh ones only for the ledger.
//   a texture        a request from the present points, at the time of the texture that has
//                    arrived. Such a schedule serves only the delay that it was made for.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/body.h"
#include "realtime/layout.h"

namespace buoylab::realtime {

using Index = std::int64_t;

struct Range {
    std::size_t first = 0;
    std::size_t count = 0;

    [[nodiscard]] std::size_t end() const { return first + count; }
};

enum class Integrator { semi_implicit, explicit_euler, verlet, rk4 };

// The settings of a frame loop, apart from its clock and its delay.
struct Loop {
    ReadbackMode readback = READBACK_NONE;
    Remedy remedy = REMEDY_NONE;
    std::optional<int> iterations; // of each height query; with none, it is solved to tolerance
    Integrator integrator = Integrator::semi_implicit;
    int substeps = 1;
    bool hold_force = false;        // Buoyancy and drag are taken once a frame.
    bool accumulates_force = false; // They are added once a frame, and a step takes them all.
    int state_delay = 0;            // steps
    double damping_per_tick = 0; // 1/s, the step rate at which the damping is right; 0 goes by time
    double lead = 0;             // s, how far REMEDY_LOOKAHEAD looks ahead
    // physics/step/engine.h describes these. Another integrator takes only the first two.
    Gyroscopic gyroscopic = GYROSCOPIC_EXPLICIT;
    DampingForm damping_form = DAMPING_LINEAR;
    DampingOrder damping_order = DAMPING_BEFORE_FORCES;
    int solver_substeps = 1;
    double max_spin = 0; // rad/s; 0 for no cap
    double max_turn = 0; // rad in one step; likewise
    bool lags_added_mass = false;
    bool is_live = false; // An AsyncReadback fills the delay line, and the kernels do not.

    // Whether each physics step is one semi-implicit row with forces of its own.
    [[nodiscard]] bool is_simple_step() const {
        return integrator == Integrator::semi_implicit && !holds_force() && state_delay == 0 &&
               !is_engine_step();
    }
    [[nodiscard]] bool holds_force() const { return hold_force || accumulates_force; }
    [[nodiscard]] bool is_engine_step() const;
    // The most rows that one physics step takes.
    [[nodiscard]] std::size_t rows_per_step() const;
};

// One row's StepField values. Except for a texture, the slot is filled in when the row is packed.
using Step = std::array<double, STEP_PHASES>;

// A row that moves nothing, and only requests the readback of `lead` seconds ahead.
Step request_step(double lead, double script_dt = 0);

struct Schedule {
    // The first three arrays have one entry for each physics step: its start (s), its length (s),
    // and the frame that takes it. Throws std::invalid_argument unless they agree and the frames
    // ascend.
    //
    // `frame_lengths` has the length of every frame (s); by default a frame is as long as its step.
    // Only a texture readback needs `arrivals`, which are as in readback_ticks.
    Schedule(const Loop& settings, std::span<const double> starts, std::span<const double> lengths,
             std::span<const Index> frames, std::span<const double> frame_lengths = {},
             std::span<const Index> arrivals = {});

    // For each tick, the tick whose readback it uses, or −1 until the first arrives.
    //
    // `arrivals` has, for each frame, the newest frame whose readback has arrived by then, or −1.
    // A loop with no readback does not read it.
    [[nodiscard]] std::vector<Index> readback_ticks(std::span<const Index> arrivals) const;

    // Whether the other's rows are its own first rows, but for their times. They can then share
    // lanes.
    [[nodiscard]] bool leads(const Schedule& other) const;
    // When each physics step starts (s).
    [[nodiscard]] std::vector<double> step_times() const;

    Loop loop;
    std::vector<double> times;      // s, at which each row samples the water
    std::vector<Step> steps;        // one for each row
    std::vector<Index> ticks;       // the tick of each row
    std::vector<Index> recorded;    // the first row of each physics step
    std::vector<double> tick_times; // s
    std::vector<Index> tick_frames; // the frame of each tick

  private:
    // The ticks whose textures are the last two to have arrived.
    struct Textures {
        Index latest = 0;
        Index earlier = 0;
    };

    void add_row(Index tick, double time, const Step& step);
    // Adds a row that takes the game's forces, with the requests that must come before it.
    void add_game_row(Index tick, double time, Step step, bool opens_tick, Textures textures);
};

// What one run's inputs depend on, beside the schedule.
struct RunSettings {
    std::vector<Index> arrivals; // as in Schedule::readback_ticks
    std::vector<Thruster> thrusters;
    Triple center_of_mass{}; // m, in the thrusters' frame
};

// The part of each row that differs between runs: the age of its readback, and its thrust.
class RunInputs {
  public:
    // Runs with equal settings share them: run i follows settings[set_of_run[i]].
    RunInputs(const Schedule& schedule, std::span<const RunSettings> settings,
              std::vector<Index> set_of_run);

    // Makes every run use the readback of tick `latest` in these rows. That of tick `earlier`
    // arrived before it. A live loop calls this, since it learns of arrivals only as it runs.
    void use_readback(const Schedule& schedule, Range rows, Index latest, Index earlier);

    // One run's InputField values, from this row on.
    [[nodiscard]] const double* of_run(std::size_t run, std::size_t row) const {
        return of_set(set_of(run), row);
    }
    [[nodiscard]] const double* of_set(std::size_t set, std::size_t row) const {
        return &values_[(set * row_count_ + row) * size_];
    }
    [[nodiscard]] std::size_t set_of(std::size_t run) const { return set_of_run_[run]; }
    [[nodiscard]] std::size_t set_count() const { return values_.size() / (row_count_ * size_); }
    [[nodiscard]] std::size_t run_count() const { return set_of_run_.size(); }
    [[nodiscard]] std::size_t row_count() const { return row_count_; }
    // The number of InputField values that a row has.
    [[nodiscard]] int size() const { return size_; }
    // The number of slots that the delay line needs for the oldest readback in use.
    [[nodiscard]] int slot_count() const { return slot_count_; }

  private:
    void set_ages(const Schedule& schedule, std::size_t set, std::size_t row, Index latest,
                  Index earlier);

    std::vector<Index> set_of_run_;
    std::size_t row_count_;
    int size_;
    int slot_count_ = 1;
    std::vector<double> values_; // [set][row][InputField]
};

} // namespace buoylab::realtime
