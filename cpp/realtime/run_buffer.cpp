#include "realtime/run_buffer.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <stdexcept>
#include <utility>

#include "realtime/packed_water.h"

namespace buoylab::realtime {
namespace {

bool has_added_mass(const Run& run) {
    return run.body.added_mass != Matrix6{} || run.body.radiation_damping != Matrix6{};
}

bool has_own_damping(const Run& run) { return run.body.damping != BodyDamping{}; }

bool has_wet_damping(const Run& run) { return run.body.wet_damping != Damping{}; }

bool has_pontoon_drag(const Run& run) {
    const PontoonDrag& drag = run.body.pontoon_drag;
    return drag.damping + drag.damping2 + drag.linear + drag.quadratic + drag.angular > 0;
}

bool fits(const Clock& clock, const BatchDef& definition) {
    const RunInputs* inputs = clock.inputs.get();
    return clock.schedule && inputs != nullptr && inputs->run_count() > 0 &&
           inputs->row_count() == clock.schedule->times.size() &&
           (inputs->slot_count() <= definition.slot_count || clock.schedule->loop.is_live) &&
           (clock.schedule->loop.remedy != REMEDY_EXTRAPOLATE || inputs->size() > INPUT_GAIN) &&
           ((definition.summary.parts & SUMMARIZES_ERRORS) == 0 ||
            (clock.pose_rows.size() == clock.schedule->recorded.size() &&
             std::ranges::min(clock.pose_rows) >= 0));
}

void check(const BatchDef& definition) {
    std::size_t runs = 0;
    Index poses = 0;
    for (const Clock& clock : definition.clocks) {
        if (!fits(clock, definition)) {
            throw std::invalid_argument("a clock needs a schedule, and inputs made for it");
        }
        runs += clock.inputs->run_count();
        poses = clock.pose_rows.empty() ? poses
                                        : std::max(poses, std::ranges::max(clock.pose_rows) + 1);
    }
    const bool summarizes = definition.task == TASK_SUMMARY;
    if (runs == 0 || runs != definition.runs.size() || definition.slot_count < 1 ||
        (!summarizes && (definition.clocks.size() > 1 || definition.summary.parts != 0))) {
        throw std::invalid_argument("a batch needs runs on one clock, or on several to summarize");
    }
    if (summarizes) {
        check(definition.summary, runs, poses);
    }
}

bool suits_one_pass(const Layout& layout, const Loop& loop, ForceLaw law) {
    const bool has_late_velocities =
        layout.readback_mode == READBACK_HEIGHT && layout.velocity_count > 0;
    return force_laws[law].has_one_pass && layout.term_count <= SMALLEST_SLICE &&
           (layout.task == TASK_TRAJECTORY || layout.task == TASK_SUMMARY) &&
           layout.sample_count == layout.height_count && !has_late_velocities &&
           loop.remedy == REMEDY_NONE && loop.readback != READBACK_TEXTURE && !loop.holds_force() &&
           loop.state_delay == 0 && !loop.is_live;
}

// A late height may be used where the hull has since become wet, and `linearize` moves the hull.
bool skips_dry_blocks(const Layout& layout, const BatchDef& definition, const Samples& samples) {
    constexpr std::size_t min_blocks = 16; // Fewer are too large to be often dry.
    return samples.blocks.size() >= min_blocks && std::isfinite(definition.variation.slope) &&
           layout.readback_mode != READBACK_HEIGHT && layout.remedy != REMEDY_LINEARIZE;
}

// A layout with its settings and counts, and no offsets yet.
Layout with_settings(const BatchDef& definition, const Samples& samples, const Water& water) {
    check(definition);
    const Loop& loop = definition.schedule().loop;
    int input_size = 0;
    std::size_t step_count = 0;
    for (const Clock& clock : definition.clocks) {
        input_size = std::max(input_size, clock.inputs->size());
        step_count = std::max(step_count, clock.schedule->recorded.size());
    }
    const auto any_run = [&definition](auto holds) {
        return std::ranges::any_of(definition.runs, holds);
    };
    std::size_t station_count = 0;
    const int locked = definition.runs.front().body.locks.motions;
    for (const Run& run : definition.runs) {
        if (run.body.locks.motions != locked) {
            throw std::invalid_argument("the runs of a batch must have the same motions locked");
        }
        if (!is_flat(water) || !water.flows.empty()) {
            station_count = std::max(station_count, run.body.moving_water.stations.size());
        }
    }
    const bool pontoon_drag = samples.has_slopes || any_run(has_pontoon_drag);
    const bool own_forces = input_size > INPUT_THRUST || any_run(has_own_damping) ||
                            any_run(has_added_mass) || loop.accumulates_force ||
                            any_run(has_wet_damping) || station_count > 0 || locked != 0;
    Layout layout{};
    layout.task = definition.task;
    layout.readback_mode = loop.readback == READBACK_TEXTURE ? READBACK_HEIGHT : loop.readback;
    layout.remedy = loop.remedy;
    layout.iterations = loop.iterations.value_or(TO_TOLERANCE);
    layout.point_count = static_cast<int>(samples.points.size());
    layout.placed_count = static_cast<int>(samples.placed_count);
    layout.height_count = static_cast<int>(samples.height_count);
    layout.sample_count = layout.height_count * (samples.has_slopes ? 5 : 1);
    layout.velocity_count = static_cast<int>(samples.velocity_count);
    layout.cell_count = static_cast<int>(samples.cell_count);
    layout.term_count = layout.cell_count > 0 ? layout.cell_count : layout.point_count;
    layout.slice_size = static_cast<int>(slice_size_of(layout.term_count));
    layout.all_or_nothing = static_cast<int>(samples.all_or_nothing);
    layout.is_engine_step = static_cast<int>(loop.is_engine_step());
    layout.gyroscopic =
        loop.is_engine_step() ? loop.gyroscopic : std::min(loop.gyroscopic, GYROSCOPIC_EXPLICIT);
    layout.damping_form = loop.damping_form;
    layout.damping_order = loop.damping_order;
    layout.solver_substeps = loop.solver_substeps;
    layout.max_spin = static_cast<float>(loop.max_spin);
    layout.max_turn = static_cast<float>(loop.max_turn);
    layout.state_delay = loop.state_delay;
    layout.lags_added_mass = static_cast<int>(loop.lags_added_mass);
    layout.has_pontoon_drag = static_cast<int>(pontoon_drag);
    layout.locked = locked;
    layout.station_count = static_cast<int>(station_count);
    layout.host_samples = static_cast<int>(water.sampler != nullptr);
    layout.has_own_forces = static_cast<int>(own_forces);
    layout.is_general_step = static_cast<int>(
        pontoon_drag || own_forces || !loop.is_simple_step() || loop.remedy != REMEDY_NONE ||
        samples.remembered_size > 0 || samples.velocity_count > 0 || !water.flows.empty());
    layout.is_flat = static_cast<int>(is_flat(water));
    layout.wave_count = static_cast<int>(water.waves.size());
    layout.slot_count = definition.slot_count;
    layout.input_size = input_size;
    const int whole_record = own_forces ? RECORD_SIZE : RECORD_THRUST_WORK;
    layout.record_size =
        std::array<int, 4>{whole_record, GROWTH_RECORD_SIZE, VOLUME_RECORD_SIZE, whole_record}.at(
            definition.task);
    layout.is_one_pass = static_cast<int>(suits_one_pass(layout, loop, samples.law));
    layout.needs_ledger = static_cast<int>(definition.needs_ledger && layout.task != TASK_GROWTH);
    layout.summary_parts = definition.summary.parts;
    layout.heave_count =
        (layout.summary_parts & SUMMARIZES_SETTLING) != 0 ? static_cast<int>(step_count) : 0;
    layout.block_count = has_only_phases(water) && skips_dry_blocks(layout, definition, samples)
                             ? static_cast<int>(samples.blocks.size())
                             : 0;
    return layout;
}

std::size_t callback_sets(const Layout& layout) {
    if (layout.remedy == REMEDY_LINEARIZE) {
        return SET_END;
    }
    return layout.readback_mode == READBACK_HEIGHT ? SET_LATE + 1 : SET_LATE;
}

// By Gauss–Jordan elimination, which a positive definite matrix lets go without pivoting.
template <std::size_t Size> auto inverse_of(std::array<std::array<double, Size>, Size> matrix) {
    for (std::size_t pivot = 0; pivot < Size; ++pivot) {
        const double scale = 1 / std::exchange(matrix[pivot][pivot], 1);
        for (double& entry : matrix[pivot]) {
            entry *= scale;
        }
        for (std::size_t row = 0; row < Size; ++row) {
            const double factor = row == pivot ? 0 : std::exchange(matrix[row][pivot], 0);
            for (std::size_t column = 0; column < Size; ++column) {
                matrix[row][column] -= factor * matrix[pivot][column];
            }
        }
    }
    return matrix;
}

// (S + ε)⁻¹ S (S + ε)⁻¹, which is S⁻¹ but for the directions in which S is next to nothing.
std::array<Triple, 3> pseudo_inverse_of(const std::array<Triple, 3>& symmetric) {
    const double trace = symmetric[0][0] + symmetric[1][1] + symmetric[2][2];
    std::array<Triple, 3> result{};
    if (trace < 1e-18) {
        return result;
    }
    std::array<Triple, 3> inverse = symmetric;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        inverse[axis][axis] += 1e-7 * trace;
    }
    inverse = inverse_of(inverse);
    for (std::size_t entry = 0; entry < 9; ++entry) {
        for (std::size_t inner = 0; inner < 9; ++inner) {
            result[entry / 3][entry % 3] += inverse[entry / 3][inner / 3] *
                                            symmetric[inner / 3][inner % 3] *
                                            inverse[inner % 3][entry % 3];
        }
    }
    return result;
}

} // namespace

std::array<double, 6> as_symmetric(const std::array<Triple, 3>& tensor) {
    return {tensor[0][0], tensor[1][1], tensor[2][2], tensor[0][1], tensor[0][2], tensor[1][2]};
}

Layout make_layout(const BatchDef& definition, const Samples& samples, const Water& water) {
    std::size_t end = RUN_ARRAYS;
    const auto take = [&end](std::size_t size) {
        // Kernels index a tile of up to 64 runs with an int.
        if (end + size > std::numeric_limits<int>::max() / 64) {
            throw std::invalid_argument("the body's sample points times the delay are too many to "
                                        "hold; use a coarser mesh or a shorter delay");
        }
        return static_cast<int>(std::exchange(end, end + size));
    };

    Layout layout = with_settings(definition, samples, water);
    // The blocks' middles are sampled too, after the vertices.
    const std::size_t sample_count =
        layout.block_count > 0 ? layout.block_count * (block_size + 1) : layout.sample_count;
    const auto slots = static_cast<std::size_t>(layout.slot_count);
    layout.arms = take(3 * samples.placed_count);
    layout.world_x = take(round_up(sample_count, max_lanes));
    layout.world_y = take(round_up(sample_count, max_lanes));
    // The water stage writes whole lane groups, and so a little past the end.
    const std::size_t water_size = sample_count + 3 * samples.velocity_count;
    layout.heights =
        take(samples.velocity_count > 0 ? water_size + max_lanes : round_up(water_size, max_lanes));
    layout.velocities = layout.heights + layout.sample_count;
    const std::size_t linear_size = layout.remedy == REMEDY_LINEARIZE ? samples.linear_size : 0;
    const int derivatives = take(linear_size);
    layout.buoyancy = take(samples.buoyancy_size);
    layout.drag = take(samples.drag_size);

    const std::size_t late_lift = linear_size + samples.buoyancy_size;
    const std::size_t readback_size =
        std::array<std::size_t, 4>{0, water_size, late_lift, late_lift + samples.drag_size}.at(
            layout.readback_mode);
    layout.readback = layout.readback_mode == READBACK_HEIGHT ? layout.heights : derivatives;
    layout.readback_size = static_cast<int>(readback_size);
    layout.rest_readback = take(readback_size);
    layout.delay_line = take(readback_size * slots);
    layout.slot_scales = take(layout.task == TASK_GROWTH ? slots + 1 : 0);
    layout.remedy_room =
        take(layout.remedy == REMEDY_EXTRAPOLATE ? readback_size : PASSIVITY_SLOTS + slots);
    layout.stages = take(std::size_t{2} * STATE_SIZE);
    layout.added_mass = std::ranges::any_of(definition.runs, has_added_mass) ? take(MATRIX_END) : 0;
    layout.wet_damping = std::ranges::any_of(definition.runs, has_wet_damping) ? take(12) : 0;
    layout.moving_water = take(layout.station_count > 0 ? MOVING_DELAY_LINE + 6 * slots : 0);
    layout.carriage = take(layout.locked != 0 ? CARRIAGE_SIZE : 0);
    layout.memory = take(definition.schedule().loop.lags_added_mass ? 6 : 0);
    layout.old_states = take(static_cast<std::size_t>(layout.state_delay) * STATE_SIZE);
    const std::size_t remembered = samples.remembered_size;
    layout.law_memory = take(remembered > 0 ? 2 * (TRACK_VALUES + 2 * remembered) : 0);
    layout.remembered_size = static_cast<int>(remembered);
    layout.memory_size = take(0) - layout.memory;
    layout.rest_memory = take(layout.memory_size);
    const std::size_t callback_count =
        samples.point_law != nullptr ? callback_sets(layout) * samples.points.size() : 0;
    layout.callback_state = take(callback_count > 0 ? STATE_SIZE : 0);
    layout.callbacks = take(CALLBACK_SIZE * callback_count);
    layout.callback_count = static_cast<int>(callback_count);
    layout.own_phases = take(definition.clocks.size() > 1 ? water.waves.size() : 0);
    layout.summary = take(layout.task == TASK_SUMMARY ? int{SUMMARY_SIZE} + RECORD_SIZE : 0);
    layout.run_size = take(0);
    return layout;
}

std::array<double, RUN_ARRAYS> fixed_fields(const Run& run, const Triple& middle, double extent) {
    std::array<double, RUN_ARRAYS> fields{};
    const auto put = [&fields](int index, const auto& values) {
        std::copy(values.begin(), values.end(), fields.begin() + index);
    };
    const Body& body = run.body;
    const Triple center{body.center_of_mass[0] - middle[0], body.center_of_mass[1] - middle[1],
                        body.center_of_mass[2] - middle[2]};
    const PontoonDrag& drag = body.pontoon_drag;
    fields[RUN_MASS] = body.mass;
    fields[RUN_REACH] = extent + std::hypot(center[0], center[1], center[2]);
    put(RUN_DRAG_RATE,
        std::array{body.drag_rate, drag.damping, drag.damping2, drag.only_rising ? 1.0 : 0.0,
                   drag.linear, drag.quadratic, drag.angular});
    put(RUN_ALWAYS_DAMPING, body.damping.always);
    put(RUN_WET_DAMPING, body.damping.wet);
    put(RUN_SHARE_DAMPING, body.damping.by_share);
    fields[RUN_FULL_VOLUME] = body.damping.full_volume;
    fields[RUN_FORCE_GAIN] = body.force_gain;
    put(RUN_CENTER_OF_MASS, center);
    put(RUN_INERTIA, as_symmetric(body.inertia));
    put(RUN_INVERSE_INERTIA, as_symmetric(inverse_of(body.inertia)));
    for (const int state : {RUN_STATE, RUN_REST}) {
        put(state + STATE_CENTER, run.start.center);
        put(state + STATE_QUATERNION, run.start.quaternion);
        put(state + STATE_VELOCITY, run.start.velocity);
        put(state + STATE_ANGULAR_VELOCITY, run.start.angular_velocity);
    }
    put(RUN_WEIGHTS, run.perturbation.weights);
    put(RUN_PERTURBATION, run.perturbation.start);
    put(RUN_DRIFT, run.perturbation.drift);
    return fields;
}

std::array<double, MATRIX_END> mass_matrices(const Body& body, bool lags_added_mass) {
    Matrix6 left = lags_added_mass ? Matrix6{} : body.added_mass;
    for (std::size_t row = 0; row < 3; ++row) {
        left[row][row] += body.mass;
        for (std::size_t column = 0; column < 3; ++column) {
            left[3 + row][3 + column] += body.inertia[row][column];
        }
    }
    std::array<double, MATRIX_END> fields{};
    std::size_t place = 0;
    for (const Matrix6& matrix : {body.added_mass, body.radiation_damping, inverse_of(left)}) {
        for (const auto& row : matrix) {
            std::ranges::copy(row, &fields[std::exchange(place, place + 6)]);
        }
    }
    return fields;
}

std::array<double, MOVING_X> moving_water_fields(const MovingWater& water) {
    static_assert(max_stations == MAX_STATIONS && MAX_STATIONS % max_lanes == 0);
    std::array<double, MOVING_X> fields{water.carries_radiation ? 1.0 : 0.0, water.mass,
                                        water.sideways_mass, water.full_volume, water.wave_depth};
    std::ranges::copy(water.center, &fields[MOVING_CENTER]);
    for (std::size_t place = 0; place < 3 * water.stations.size(); ++place) {
        fields[MOVING_MIDDLE + place % 3] +=
            water.weights[place / 3] * water.stations[place / 3][place % 3];
    }
    std::array<Triple, 3> spread{};
    for (std::size_t station = 0; station < water.stations.size(); ++station) {
        double* arm = &fields[MOVING_STATIONS + 4 * station];
        std::ranges::transform(water.stations[station], std::span(&fields[MOVING_MIDDLE], 3), arm,
                               std::minus());
        arm[3] = water.weights[station];
        for (std::size_t row = 0; row < 3; ++row) {
            for (std::size_t column = 0; column < 3; ++column) {
                spread[row][row] += arm[3] * arm[column] * arm[column];
                spread[row][column] -= arm[3] * arm[row] * arm[column];
            }
        }
    }
    std::ranges::copy(as_symmetric(spread), &fields[MOVING_SPREAD]);
    std::ranges::copy(as_symmetric(pseudo_inverse_of(spread)), &fields[MOVING_INVERSE_SPREAD]);
    return fields;
}

std::array<double, CARRIAGE_ROOM> carriage_fields(const State& start) {
    const auto [w, x, y, z] = start.quaternion;
    const std::array<Triple, 2> rows{
        {{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
         {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)}}};
    // The heading is that of the x axis or, where that is vertical, of the y axis less a right
    // angle.
    const double heading = std::hypot(rows[0][0], rows[1][0]) > 1e-6
                               ? std::atan2(rows[1][0], rows[0][0])
                               : std::atan2(-rows[0][1], rows[1][1]);
    const double cosine = std::cos(heading);
    const double sine = std::sin(heading);
    std::array<double, CARRIAGE_ROOM> fields{cosine, sine};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        fields[CARRIAGE_FORWARD + axis] = cosine * rows[0][axis] + sine * rows[1][axis];
    }
    double* speed = &fields[CARRIAGE_SPEEDS];
    for (const Triple& velocity : {start.velocity, start.angular_velocity}) {
        *speed++ = cosine * velocity[0] + sine * velocity[1];
        *speed++ = cosine * velocity[1] - sine * velocity[0];
        *speed++ = velocity[2];
    }
    return fields;
}

} // namespace buoylab::realtime
