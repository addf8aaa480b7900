#include "realtime/schedule.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace buoylab::realtime {
namespace {

// One stage of an integrator. Its time and its weight are shares of the step.
struct StageRow {
    Stage stage;
    double time;
    double weight;
};

std::vector<StageRow> stages_of(Integrator integrator) {
    switch (integrator) {
    case Integrator::semi_implicit:
        return {{STAGE_SEMI_IMPLICIT, 0, 1}};
    case Integrator::explicit_euler:
        return {{STAGE_EXPLICIT, 0, 1}};
    case Integrator::verlet:
        return {{STAGE_VERLET_1, 0, 0.5}, {STAGE_VERLET_2, 1, 0.5}};
    case Integrator::rk4:
        return {{STAGE_RK_1, 0, 1.0 / 6},
                {STAGE_RK_2, 0.5, 1.0 / 3},
                {STAGE_RK_3, 0.5, 1.0 / 3},
                {STAGE_RK_4, 1, 1.0 / 6}};
    }
    throw std::invalid_argument("unknown integrator");
}

// The value at a time: linear between the given times, and constant outside them.
double interpolated(const std::vector<double>& times, const std::vector<double>& values,
                    double time) {
    const auto next = std::ranges::upper_bound(times, time) - times.begin();
    if (next == 0 || next == std::ssize(times)) {
        return values[std::max<std::ptrdiff_t>(next - 1, 0)];
    }
    const double slope = (values[next] - values[next - 1]) / (times[next] - times[next - 1]);
    return slope * (time - times[next - 1]) + values[next - 1];
}

// Adds the thruster's force, and its torque about the center of mass, to a row's inputs.
void add_thrust(const Thruster& thruster, const Triple& center_of_mass, double time,
                double* inputs) {
    const double size = interpolated(thruster.times, thruster.force, time);
    const double angle = interpolated(thruster.times, thruster.steering, time);
    const double x = size * std::cos(angle);
    const double y = size * std::sin(angle);
    const Triple arm{thruster.at[0] - center_of_mass[0], thruster.at[1] - center_of_mass[1],
                     thruster.at[2] - center_of_mass[2]};
    double* wrench = inputs + (thruster.needs_water ? INPUT_WET_THRUST : INPUT_THRUST);
    for (const double part : {x, y, 0.0, -arm[2] * y, arm[2] * x, arm[0] * y - arm[1] * x}) {
        *wrench++ += part;
    }
}

void check(const Loop& loop, std::span<const double> starts, std::span<const double> lengths,
           std::span<const Index> frames, std::span<const double> frame_lengths) {
    if (starts.empty() || lengths.size() != starts.size() || frames.size() != starts.size() ||
        frames[0] < 0 || !std::ranges::is_sorted(frames) ||
        (!frame_lengths.empty() && std::ssize(frame_lengths) <= frames.back())) {
        throw std::invalid_argument("each step needs a start, a length and a frame, in order");
    }
    if (loop.substeps < 1 || loop.solver_substeps < 1 || loop.iterations.value_or(0) < 0 ||
        loop.state_delay < 0) {
        throw std::invalid_argument(
            "a loop needs a substep, and its iterations and state delay cannot be negative");
    }
}

int input_size(const Loop& loop, std::span<const RunSettings> settings) {
    if (std::ranges::any_of(settings, [](const auto& each) { return !each.thrusters.empty(); })) {
        return INPUT_SIZE;
    }
    return loop.remedy == REMEDY_EXTRAPOLATE ? INPUT_THRUST : INPUT_EARLIER_AGE;
}

} // namespace

bool Loop::is_engine_step() const {
    return integrator == Integrator::semi_implicit &&
           (damping_order != DAMPING_BEFORE_FORCES || gyroscopic > GYROSCOPIC_EXPLICIT ||
            solver_substeps > 1 || max_spin > 0 || max_turn > 0);
}

std::size_t Loop::rows_per_step() const {
    const std::size_t stages = stages_of(integrator).size();
    const std::size_t scripts = state_delay > 0 ? 1 : 0;
    if (readback == READBACK_TEXTURE) {
        const std::size_t textures = remedy == REMEDY_EXTRAPOLATE ? 2 : 1;
        return substeps * (stages + scripts + textures * (scripts > 0 ? 1 : stages));
    }
    return substeps * (stages + scripts) + (remedy == REMEDY_LOOKAHEAD ? 1 : 0);
}

Step request_step(double lead, double script_dt) {
    Step step{};
    step[STEP_STAGE] = STAGE_REQUEST;
    step[STEP_SENDS] = SENDS_HERE;
    step[STEP_LEAD] = lead;
    step[STEP_SCRIPT_DT] = script_dt;
    return step;
}

Schedule::Schedule(const Loop& settings, std::span<const double> starts,
                   std::span<const double> lengths, std::span<const Index> frames,
                   std::span<const double> frame_lengths, std::span<const Index> arrivals)
    : loop(settings) {
    check(loop, starts, lengths, frames, frame_lengths);
    const auto opens_tick = [&](std::size_t index) {
        return index == 0 || index == frames.size() || frames[index] > frames[index - 1];
    };
    for (std::size_t index = 0; index < starts.size(); ++index) {
        if (opens_tick(index)) {
            tick_times.push_back(starts[index]);
            tick_frames.push_back(frames[index]);
        }
    }
    const bool has_textures = loop.readback == READBACK_TEXTURE;
    const std::vector<Index> used = has_textures ? readback_ticks(arrivals) : std::vector<Index>{};
    const std::vector<StageRow> stages = stages_of(loop.integrator);
    times.reserve(starts.size() * loop.rows_per_step());
    steps.reserve(times.capacity());
    ticks.reserve(times.capacity());

    Index tick = -1;
    Textures textures;
    for (std::size_t index = 0; index < starts.size(); ++index) {
        bool is_first = opens_tick(index);
        tick += is_first ? 1 : 0;
        if (has_textures && used[tick] > textures.latest) {
            textures = {used[tick], textures.latest};
        }
        const double dt = lengths[index] / loop.substeps;
        Step step{};
        step[STEP_DT] = dt;
        step[STEP_DAMPING_GAIN] = loop.damping_per_tick > 0 ? 1 / (dt * loop.damping_per_tick) : 1;
        step[STEP_FORCE_GAIN] = 1;
        step[STEP_SCRIPT_DT] = dt;
        if (loop.holds_force()) {
            step[STEP_SCRIPT_DT] =
                frame_lengths.empty() ? lengths[index] : frame_lengths[frames[index]];
        }
        if (loop.accumulates_force) {
            // A body that is switched on late has had no earlier frames.
            const Index before = index > 0 ? frames[index - 1] : starts[0] > 0 ? frames[0] - 1 : -1;
            step[STEP_FORCE_GAIN] = static_cast<double>(frames[index] - before);
        }

        for (int substep = 0; substep < loop.substeps; ++substep) {
            Holds holds = loop.holds_force() && !is_first ? HOLDS_EARLIER_STEP : HOLDS_NOTHING;
            if (loop.state_delay > 0 && holds == HOLDS_NOTHING) {
                step[STEP_SHARE] = dt;
                step[STEP_STAGE] = STAGE_SCRIPT;
                step[STEP_HOLDS] = HOLDS_NOTHING;
                add_game_row(tick, starts[index] + dt * substep, step,
                             std::exchange(is_first, false), textures);
                holds = HOLDS_SCRIPT;
            }
            for (const StageRow& stage : stages) {
                const double time = starts[index] + dt * (stage.time + substep);
                step[STEP_SHARE] = dt * stage.weight;
                step[STEP_STAGE] = stage.stage;
                step[STEP_HOLDS] = holds;
                if (holds == HOLDS_NOTHING) {
                    add_game_row(tick, time, step, std::exchange(is_first, false), textures);
                    holds = loop.holds_force() ? HOLDS_EARLIER_STEP : HOLDS_NOTHING;
                } else {
                    add_row(tick, time, step);
                }
                if (recorded.size() == index) {
                    recorded.push_back(std::ssize(times) - 1);
                    steps.back()[STEP_RECORDS] = static_cast<double>(recorded.size());
                    steps.back()[STEP_INTERVAL] = index > 0 ? time - starts[index - 1] : 0;
                }
            }
        }
        if (opens_tick(index + 1)) {
            steps.back()[STEP_ENDS] = tick == 0 ? ENDS_FIRST_FRAME : ENDS_LATER_FRAME;
        }
    }
}

void Schedule::add_row(Index tick, double time, const Step& step) {
    times.push_back(time);
    steps.push_back(step);
    ticks.push_back(tick);
}

void Schedule::add_game_row(Index tick, double time, Step step, bool opens_tick,
                            Textures textures) {
    const Sends sends = loop.is_live ? SENDS_ELSEWHERE : SENDS_HERE;
    if (loop.readback == READBACK_TEXTURE) {
        // The latest texture's heights go to slot 0, and those of the one before it to slot 1.
        Step request = request_step(0, step[STEP_SCRIPT_DT]);
        add_row(tick, tick_times[textures.latest] + loop.lead, request);
        if (loop.remedy == REMEDY_EXTRAPOLATE) {
            request[STEP_SLOT] = 1;
            add_row(tick, tick_times[textures.earlier], request);
        }
    } else if (opens_tick && loop.remedy == REMEDY_LOOKAHEAD) {
        // The request gets a row of its own, so that the ledger still sees the present water.
        add_row(tick, time + loop.lead, request_step(loop.lead, step[STEP_SCRIPT_DT]));
        steps.back()[STEP_SENDS] = sends;
    } else if (opens_tick && loop.readback != READBACK_NONE) {
        step[STEP_SENDS] = sends;
    }
    add_row(tick, time, step);
}

bool Schedule::leads(const Schedule& other) const {
    const auto are_alike = [](const Step& a, const Step& b) {
        return a[STEP_STAGE] == b[STEP_STAGE] && a[STEP_SENDS] == b[STEP_SENDS] &&
               a[STEP_SLOT] == b[STEP_SLOT] && a[STEP_HOLDS] == b[STEP_HOLDS] &&
               a[STEP_RECORDS] == b[STEP_RECORDS] && (a[STEP_LEAD] == 0) == (b[STEP_LEAD] == 0);
    };
    return steps.size() >= other.steps.size() &&
           std::equal(other.ticks.begin(), other.ticks.end(), ticks.begin()) &&
           std::equal(other.steps.begin(), other.steps.end(), steps.begin(), are_alike);
}

std::vector<double> Schedule::step_times() const {
    std::vector<double> starts(recorded.size());
    std::ranges::transform(recorded, starts.begin(), [this](Index row) { return times[row]; });
    return starts;
}

std::vector<Index> Schedule::readback_ticks(std::span<const Index> arrivals) const {
    const bool is_late = loop.readback != READBACK_NONE;
    if (is_late && std::ssize(arrivals) <= tick_frames.back()) {
        throw std::invalid_argument("each frame needs an arrival");
    }
    std::vector<Index> used;
    used.reserve(tick_frames.size());
    Index newest = -1;
    Index tick = 0;
    for (const Index frame : tick_frames) {
        const Index requested = is_late ? arrivals[frame] : frame;
        if (requested > frame || requested < std::exchange(newest, requested)) {
            throw std::invalid_argument("readbacks must arrive in order, and after their requests");
        }
        // A frame with no physics step saw the state that the next tick starts from.
        while (tick_frames[tick] < requested) {
            ++tick;
        }
        used.push_back(requested < 0 ? -1 : tick);
    }
    return used;
}

RunInputs::RunInputs(const Schedule& schedule, std::span<const RunSettings> settings,
                     std::vector<Index> set_of_run)
    : set_of_run_(std::move(set_of_run)), row_count_(schedule.times.size()),
      size_(input_size(schedule.loop, settings)), values_(settings.size() * row_count_ * size_) {
    const auto is_set = [&](Index set) { return set >= 0 && set < std::ssize(settings); };
    if (!std::ranges::all_of(set_of_run_, is_set)) {
        throw std::invalid_argument("each run needs settings");
    }
    for (std::size_t set = 0; set < settings.size(); ++set) {
        const std::vector<Index> used = schedule.readback_ticks(settings[set].arrivals);
        // Until the first readback arrives, the game makes do with that of the first tick.
        Index latest = 0;
        Index earlier = 0;
        for (std::size_t row = 0; row < row_count_; ++row) {
            if (const Index newest = used[schedule.ticks[row]]; newest > latest) {
                earlier = std::exchange(latest, newest);
            }
            set_ages(schedule, set, row, latest, earlier);
            for (const Thruster& thruster : settings[set].thrusters) {
                add_thrust(thruster, settings[set].center_of_mass, schedule.times[row],
                           &values_[(set * row_count_ + row) * size_]);
            }
        }
    }
}

void RunInputs::use_readback(const Schedule& schedule, Range rows, Index latest, Index earlier) {
    if (schedule.times.size() != row_count_ || rows.first >= row_count_ ||
        rows.end() > row_count_ || earlier < 0 || latest < earlier ||
        latest > schedule.ticks[rows.first]) {
        throw std::invalid_argument("the rows or the ticks are outside the schedule");
    }
    for (std::size_t set = 0; set < set_count(); ++set) {
        for (std::size_t row = rows.first; row < rows.end(); ++row) {
            set_ages(schedule, set, row, latest, earlier);
        }
    }
}

void RunInputs::set_ages(const Schedule& schedule, std::size_t set, std::size_t row, Index latest,
                         Index earlier) {
    double* inputs = &values_[(set * row_count_ + row) * size_];
    const Index tick = schedule.ticks[row];
    const bool extrapolates = schedule.loop.remedy == REMEDY_EXTRAPOLATE;
    // A texture is searched anew for each row, so its heights always lie in the same two slots.
    const bool is_texture = schedule.loop.readback == READBACK_TEXTURE;
    const Index age = is_texture ? 0 : tick - latest;
    const Index earlier_age = is_texture ? 1 : tick - earlier;
    inputs[INPUT_AGE] = static_cast<double>(age);
    if (extrapolates) {
        const double between = schedule.tick_times[latest] - schedule.tick_times[earlier];
        const double since = schedule.times[row] - schedule.tick_times[latest];
        inputs[INPUT_EARLIER_AGE] = static_cast<double>(earlier_age);
        inputs[INPUT_GAIN] = between > 0 ? since / between : 0;
    }
    slot_count_ = std::max(slot_count_, static_cast<int>(extrapolates ? earlier_age : age) + 1);
}

} // namespace buoylab::realtime
