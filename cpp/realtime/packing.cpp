#include "realtime/packing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "realtime/run_buffer.h"

namespace buoylab::realtime {
namespace {

// Magnitudes are in the order of their bits, with NaN last. Unlike comparisons, this vectorizes.
template <class Scalar> bool are_within(const std::vector<Scalar>& numbers, Scalar limit) {
    using Bits = std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>;
    Bits margins = 0;
    for (const Scalar number : numbers) {
        margins |= std::bit_cast<Bits>(limit) - std::bit_cast<Bits>(std::abs(number));
    }
    return margins >= 0;
}

} // namespace

template <class Scalar>
PackedBatch<Scalar>::PackedBatch(BatchDef batch_definition, const PackedWater<Scalar>& packed_water,
                                 std::size_t tile_width, std::size_t lanes)
    : PackedBatch(std::move(batch_definition), packed_water, tile_width, lanes,
                  samples_of(batch_definition.buoyancy, *packed_water.model)) {}

template <class Scalar>
PackedBatch<Scalar>::PackedBatch(BatchDef&& batch_definition,
                                 const PackedWater<Scalar>& packed_water, std::size_t tile_width,
                                 std::size_t lanes, Samples samples)
    : definition(std::move(batch_definition)), water(packed_water), width(tile_width),
      law(samples.law), point_law(samples.point_law),
      layout(make_layout(definition, samples, *water.model)),
      tiles(definition, width, lanes, has_only_phases(*water.model) && !needs_rates()),
      cells(std::move(samples.cells)),
      work_so_far_((RECORD_SIZE - RECORD_WAVE_WORK) * definition.runs.size()) {
    if (definition.clocks.size() > 1 &&
        (point_law != nullptr || water.model->sampler || !water.oceans.empty())) {
        throw std::invalid_argument("what the host evaluates in each row needs one clock");
    }
    layout.timing_size = static_cast<int>(water.timing_size);
    for (const Clock& clock : definition.clocks) {
        if (definition.task == TASK_SUMMARY) {
            timelines_.emplace_back(clock.schedule->step_times());
        }
    }
    for (const Box& box : std::span(samples.blocks).first(layout.block_count)) {
        blocks.insert(blocks.end(), box.middle.begin(), box.middle.end());
        blocks.insert(blocks.end(), box.half_sides.begin(), box.half_sides.end());
    }

    const Box box = box_around(samples.points);
    middle_ = box.middle;
    for (const double half_side : box.half_sides) {
        extent_ = std::hypot(extent_, 2 * half_side);
    }
    points.reserve(POINT_SIZE * samples.points.size() + samples.settings.size());
    points.resize(POINT_SIZE * samples.points.size());
    for (std::size_t index = 0; index < samples.points.size(); ++index) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            points[index * POINT_SIZE + axis] =
                static_cast<Scalar>(samples.points[index][axis] - middle_[axis]);
        }
    }
    for (std::size_t index = 0; index < samples.radii.size(); ++index) {
        points[index * POINT_SIZE + POINT_RADIUS] = static_cast<Scalar>(samples.radii[index]);
        points[index * POINT_SIZE + POINT_VOLUME] = static_cast<Scalar>(samples.volumes[index]);
    }
    points.insert(points.end(), samples.settings.begin(), samples.settings.end());
}

template <class Scalar>
WorkGroupPartition PackedBatch<Scalar>::partition_among(std::size_t max_work_items) const {
    return partition_of(definition, *water.model, layout, max_work_items);
}

template <class Scalar> void PackedBatch<Scalar>::partition_body(WorkGroupPartition given) {
    partition = std::move(given);
    std::vector<Scalar> parts;
    for (const int point : partition->points) {
        const auto from = points.begin() + std::max(point, 0) * POINT_SIZE;
        parts.insert(parts.end(), from, from + POINT_SIZE);
    }
    parts.insert(parts.end(), points.begin() + layout.point_count * POINT_SIZE, points.end());
    points = std::move(parts);
    cells = partition->cells;
    layout = partition->layout;
    width = partition->size;
    tiles = Tiles(definition, 1, 1, false);
}

template <class Scalar> void PackedBatch<Scalar>::pack_runs(std::size_t tile, Scalar* runs) const {
    for (std::size_t lane = 0; lane < width; ++lane) {
        const std::size_t number = run_at(tile, lane);
        const Run& run = definition.runs[number];
        const auto put = [&](std::size_t first, const auto& fields) {
            for (std::size_t field = 0; field < fields.size(); ++field) {
                runs[(first + field) * width + lane] = static_cast<Scalar>(fields[field]);
            }
        };
        const auto fields = fixed_fields(run, middle_, extent_);
        put(0, fields);
        const Tiles::Columns& columns = tiles.columns_of(number);
        put(RUN_ROW_COUNT,
            std::array{tiles.rows_of(number), columns.steps, columns.inputs, columns.poses});
        if (layout.task == TASK_SUMMARY) {
            put(layout.summary, timelines_[columns.clock].start(criteria_of(number)));
        }
        // Until the body has taken enough steps, the script sees its start.
        for (int step = 0; step < layout.state_delay; ++step) {
            put(layout.old_states + step * STATE_SIZE, std::span(&fields[RUN_STATE], STATE_SIZE));
        }
        if (layout.wet_damping != 0) {
            put(layout.wet_damping, run.body.wet_damping.linear);
            put(layout.wet_damping + 6, run.body.wet_damping.quadratic);
        }
        if (layout.station_count > 0) {
            put(layout.moving_water, moving_water_fields(run.body.moving_water));
        }
        if (layout.locked != 0) {
            put(layout.carriage, carriage_fields(run.start));
        }
        if (layout.added_mass != 0) {
            put(layout.added_mass,
                mass_matrices(run.body, definition.schedule().loop.lags_added_mass));
        }
    }
}

template <class Scalar>
void PackedBatch<Scalar>::read(const Scalar* runs, int first, std::span<double> fields) const {
    const std::size_t count = fields.size() / definition.runs.size();
    for (std::size_t index = 0; index < fields.size(); ++index) {
        const std::size_t run = index / count;
        fields[index] = runs[run / runs_per_tile() * tile_size() + (first + index % count) * width +
                             run % runs_per_tile()];
    }
}

template <class Scalar>
void PackedBatch<Scalar>::write(Scalar* runs, int first, std::span<const double> fields) const {
    const std::size_t count = fields.size() / definition.runs.size();
    for (std::size_t tile = 0; tile < tiles.count(); ++tile) {
        for (std::size_t place = 0; place < count * width; ++place) {
            runs[tile * tile_size() + first * width + place] =
                static_cast<Scalar>(fields[run_at(tile, place % width) * count + place / width]);
        }
    }
}

template <class Scalar> Tables<Scalar> PackedBatch<Scalar>::pack_request(std::size_t row) const {
    const double lead = definition.schedule().steps.at(row)[STEP_LEAD];
    Tables<Scalar> tables = pack_tables({row, 1});
    std::ranges::copy(request_step(lead), tables.numbers.begin());
    return tables;
}

template <class Scalar> std::size_t PackedBatch<Scalar>::rows_in(std::size_t numbers) const {
    constexpr std::size_t most = 1 << 24; // A float holds the place of a clock's rows.
    return std::max<std::size_t>(std::min(numbers, most) / tiles.row_size(layout), 1);
}

template <class Scalar>
std::vector<Summary> PackedBatch<Scalar>::summaries(const Scalar* results) const {
    if (layout.task != TASK_SUMMARY) {
        throw std::invalid_argument("the batch has made no summaries");
    }
    std::vector<Summary> found(definition.runs.size());
    for (std::size_t tile = 0; tile < tiles.count(); ++tile) {
        for (std::size_t lane = 0; lane < runs_per_tile(); ++lane) {
            std::array<double, SUMMARY_RESULT_SIZE> own{};
            for (std::size_t field = 0; field < own.size(); ++field) {
                own[field] = results[(tile * own.size() + field) * width + lane];
            }
            const std::size_t run = run_at(tile, lane);
            found[run] = timelines_[tiles.columns_of(run).clock].summary(own, criteria_of(run));
        }
    }
    return found;
}

template <class Scalar>
void PackedBatch<Scalar>::unpack_records(const Scalar* packed, Range rows, std::size_t tile,
                                         const Records& records) {
    const std::size_t run_count = definition.runs.size();
    const auto field_count = static_cast<std::size_t>(layout.record_size);
    const std::size_t row_size = field_count * width;
    const std::size_t lanes = std::min(runs_per_tile(), run_count - tile * runs_per_tile());
    for (std::size_t field = 0; field < field_count; ++field) {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const std::size_t run = tile * runs_per_tile() + lane;
            const Scalar* from = packed + field * width + lane;
            double* to = &records.values[(field * run_count + run) * records.rows.count +
                                         rows.first - records.rows.first];
            if (field < RECORD_WAVE_WORK) {
                for (std::size_t index = 0; index < rows.count; ++index) {
                    to[index] = from[index * row_size];
                }
                continue;
            }
            double& total = work_so_far_[(field - RECORD_WAVE_WORK) * run_count + run];
            double sum = total;
            for (std::size_t index = 0; index < rows.count; ++index) {
                to[index] = sum;
                sum += from[index * row_size];
            }
            total = sum;
        }
    }
}

template <class Scalar>
void PackedBatch<Scalar>::sample_on_host(double time, std::size_t tile_count, Scalar* runs) const {
    sample_on_host(layout, time, tile_count, runs);
    sample_on_host(stations_alone(layout), time, tile_count, runs);
}

template <class Scalar>
void PackedBatch<Scalar>::sample_on_host(const Layout& of, double time, std::size_t tile_count,
                                         Scalar* runs) const {
    const auto take = [&](int first, int count) {
        std::vector<double> values;
        for (std::size_t tile = 0; tile < tile_count; ++tile) {
            std::copy_n(runs + tile * tile_size() + first * width, width * count,
                        std::back_inserter(values));
        }
        return values;
    };
    const auto put = [&](const double* values, int first, int count) {
        const std::size_t per_tile = width * count;
        for (std::size_t tile = 0; tile < tile_count; ++tile) {
            std::copy_n(values + tile * per_tile, per_tile,
                        runs + tile * tile_size() + first * width);
        }
    };
    const Sampler& sampler = *water.model->sampler;
    const std::optional<int> iterations = definition.schedule().loop.iterations;
    if (const int count = of.sample_count; count > 0) {
        std::vector<double> found(tile_count * width * count);
        sampler.heights(take(of.world_x, count), take(of.world_y, count), time, iterations, found);
        put(found.data(), of.heights, count);
    }
    if (const int count = of.velocity_count; count > 0) {
        std::vector<double> found(3 * tile_count * width * count);
        sampler.velocities(take(of.world_x, count), take(of.world_y, count), time, iterations,
                           found);
        for (int axis = 0; axis < 3; ++axis) {
            put(&found[axis * found.size() / 3], of.velocities + axis * count, count);
        }
    }
}

template <class Scalar>
void PackedBatch<Scalar>::call_back_on_host(std::size_t row, Scalar* runs) const {
    // A run has several sets of callback inputs, each with an entry for every point of the body.
    const auto body_points = static_cast<std::size_t>(layout.term_count);
    const auto own_points = static_cast<std::size_t>(layout.point_count);
    const std::size_t count = layout.callback_count / own_points * body_points;
    const auto lane_of = [&](std::size_t slot) {
        return runs + slot / runs_per_tile() * tile_size() + slot % runs_per_tile();
    };
    const auto place_of = [&](std::size_t index) {
        const std::size_t point = index % body_points;
        const std::size_t own = index % count / body_points * own_points + point % own_points;
        return lane_of(index / count) + (layout.callbacks + own * CALLBACK_SIZE) * width +
               point / own_points;
    };
    const auto fill = [&](auto& numbers, const Scalar* from, std::size_t field) {
        for (double& number : numbers) {
            number = from[field++ * width];
        }
    };

    std::vector<CallbackInputs> inputs(definition.runs.size() * count);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const Scalar* state = lane_of(index / count) + layout.callback_state * width;
        const Scalar* asked = place_of(index);
        CallbackInputs& input = inputs[index];
        input.index = static_cast<double>(index % body_points);
        input.depth = asked[CALLBACK_DEPTH * width];
        fill(input.velocity, asked, CALLBACK_SLIP);
        fill(input.angular_velocity, state, STATE_ANGULAR_VELOCITY);
        fill(input.quaternion, state, STATE_QUATERNION);
        fill(input.water_velocity, asked, CALLBACK_WATER_VELOCITY);
        fill(input.normal, asked, CALLBACK_NORMAL);
        input.mass = definition.runs[index / count].body.mass;
        input.inertia = definition.runs[index / count].body.inertia;
        // A growth run needs a law that is the same in every row.
        if (definition.task != TASK_GROWTH) {
            input.time = time_of(row);
            input.dt = definition.schedule().steps[row][STEP_SCRIPT_DT];
        }
    }
    std::vector<CallbackOutputs> outputs(inputs.size());
    point_law->evaluate(inputs, *water.model,
                        layout.task != TASK_VOLUME && layout.needs_ledger != 0, outputs);

    for (std::size_t index = 0; index < tiles.count() * runs_per_tile() * count; ++index) {
        const std::size_t run = std::min(index / count, definition.runs.size() - 1);
        const CallbackOutputs& output = outputs[run * count + index % count];
        Scalar* asked = place_of(index);
        std::size_t field = CALLBACK_LIFT;
        for (const double number :
             std::bit_cast<std::array<double, CALLBACK_SIZE - CALLBACK_LIFT>>(output)) {
            asked[field++ * width] = static_cast<Scalar>(number);
        }
    }
}

template <class Scalar> std::size_t PackedBatch<Scalar>::frame_cost() const {
    constexpr std::size_t newton_sines = 12;
    const std::size_t sines = definition.schedule().loop.iterations
                                  ? *definition.schedule().loop.iterations + 1
                                  : newton_sines;
    const auto count = [](int value) { return static_cast<std::size_t>(value); };
    return 500 + count(layout.run_size) + 200 * count(layout.cell_count) +
           count(layout.point_count) * 100 + count(layout.sample_count) * sines * water.cost;
}

template <class Scalar>
void PackedQuery<Scalar>::pack(const PackedWater<Scalar>& water, const Query& query, Range piece,
                               std::size_t multiple) {
    stride = round_up(piece.count, multiple);
    // The padding repeats a real point, since a shader may fail at the origin.
    points.assign(stride, static_cast<Scalar>(query.x[piece.first]));
    points.resize(2 * stride, static_cast<Scalar>(query.y[piece.first]));
    answers.resize(query.components() * stride);
    std::copy_n(&query.x[piece.first], piece.count, points.data());
    std::copy_n(&query.y[piece.first], piece.count, points.data() + stride);
    if (!are_within(points, static_cast<Scalar>(query.farthest))) {
        throw std::domain_error("a point is too far out");
    }

    const auto times =
        query.times.size() == 1 ? query.times : query.times.subspan(piece.first, piece.count);
    times_vary = std::adjacent_find(times.begin(), times.end(), std::not_equal_to()) != times.end();
    if (times_vary && water.has_table()) {
        throw std::invalid_argument("a water of layers answers for one time at once");
    }
    const std::size_t phase_stride = times_vary ? stride : 1;
    phases.assign(std::max<std::size_t>(water.timing_size, 1) * phase_stride, 0);
    for (std::size_t index = 0; index < phase_stride; ++index) {
        water.pack_timing(times[index < piece.count ? index : 0], phases.data() + index,
                          phase_stride, query.quantity == QUANTITY_VELOCITY);
    }
}

template <class Scalar> void PackedQuery<Scalar>::unpack(const Query& query, Range piece) const {
    const std::size_t components = query.components();
    for (std::size_t component = 0; component < components; ++component) {
        for (std::size_t index = 0; index < piece.count; ++index) {
            query.answers[(piece.first + index) * components + component] =
                answers[component * stride + index];
        }
    }
}

template class PackedBatch<float>;
template class PackedBatch<double>;
template struct PackedQuery<float>;
template struct PackedQuery<double>;

} // namespace buoylab::realtime
