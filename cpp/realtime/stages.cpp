// Compiles kernels/physics for the CPU. The build makes one unit from this file for each
// instruction set and precision, setting STAGES_NAME, VECTOR_BYTES (0 for scalars) and FLOAT64.

#include "realtime/stages.h"

#if VECTOR_BYTES > 0 && defined(__x86_64__)
#include <immintrin.h>
#endif
#if !defined(__GNUC__)
#include <cmath>
#endif

namespace buoylab::realtime {
namespace {

// Each of these files builds on those before it.
// clang-format off
#include "realtime/simd.h"
#include "physics/math/lanes.h"
#include "physics/math/vectors.h"
#include "physics/water/patch.h"
#include "physics/water/gerstner.h"
#include "physics/water/grids.h"
#include "physics/water/layers.h"
#include "physics/water/ocean.h"
#include "physics/water/shader_operations.h"
#include "realtime/shader_interpreter.h"
#include "physics/water/shader.h"
#include "realtime/force_law_kernels.h"
#include "realtime/dry_blocks.h"
#include "realtime/recurrence.h"
// clang-format on

real* as_lanes(scalar* numbers) { return reinterpret_cast<real*>(numbers); }
const real* as_lanes(const scalar* numbers) { return reinterpret_cast<const real*>(numbers); }

Layers layers_of(const WaterView<scalar>& view) { return {view.numbers, view.table, view.texels}; }

Model model_of(const ModelView<scalar>& view) {
    return {*view.layout, layers_of(view.water), view.points, view.cells};
}

void sample_by_shader(const ModelView<scalar>& view, scalar time, int width, scalar* run) {
    const Layout& layout = *view.layout;
    const Shader shader = shader_of(view.water);
    const int points = layout.sample_count * width;
    const int count = (points + lanes - 1) / lanes;
    scalar* x = run + layout.world_x * width;
    scalar* y = run + layout.world_y * width;
    // The padding repeats a real point, since a shader may fail at the origin.
    for (int spare = points; spare < count * lanes; ++spare) {
        x[spare] = x[0];
        y[spare] = y[0];
    }
    sample_shader(&shader, time, layout.iterations, count, as_lanes(x), as_lanes(y),
                  as_lanes(run + layout.heights * width));
    const int stride = layout.velocity_count * width;
    for (int group = (stride + lanes - 1) / lanes; group-- > 0;) {
        sample_shader_velocity(&shader, time, layout.iterations, as_lanes(x) + group,
                               as_lanes(y) + group, run + layout.velocities * width + group * lanes,
                               stride);
    }
}

void sample(const ModelView<scalar>& view, const scalar* phases, bool own_phases, int width,
            scalar* run, int first, int points) {
    if (view.water.shader.outputs != nullptr) {
        sample_by_shader(view, phases[0], width, run);
        return;
    }
    const Layout& layout = *view.layout;
    const int count = (points * width + lanes - 1) / lanes;
    const real* x = as_lanes(run + (layout.world_x + first) * width);
    const real* y = as_lanes(run + (layout.world_y + first) * width);
    real* heights = as_lanes(run + (layout.heights + first) * width);
    if (view.water.table[TABLE_LAYER_COUNT] > 0) {
        sample_layers(layers_of(view.water), phases, layout.iterations, count, x, y, heights);
    } else if (own_phases) {
        const real* own = as_lanes(run + layout.own_phases * width);
        sample_heights({view.water.numbers, layout.wave_count, phases, own, 1, 0},
                       layout.iterations, count, x, y, heights);
    } else {
        sample_heights({view.water.numbers, layout.wave_count, phases, nullptr, 0, 0},
                       layout.iterations, count, x, y, heights);
    }
    // The last group may run on into the next component, so it goes before the first.
    const int stride = layout.velocity_count * width;
    for (int group = (stride + lanes - 1) / lanes; group-- > 0;) {
        sample_velocity(layers_of(view.water), layout.wave_count, phases, layout.iterations,
                        layout.takes_orbits, x + group, y + group,
                        run + layout.velocities * width + group * lanes, stride);
    }
}

// The water stage takes the stations as a body that has only velocities sampled.
ROUTINE void place_and_sample_stations(const ModelView<scalar>& view, const Model* model, real* run,
                                       const Row* row) {
    general::place_stations(model, run, row);
    if (view.sample != nullptr) {
        const Layout layout = stations_alone(model->layout);
        ModelView<scalar> stations = view;
        stations.layout = &layout;
        view.sample(stations, row->step + STEP_PHASES, false, lanes, reinterpret_cast<scalar*>(run),
                    0, 0);
    }
}

ROUTINE void place_and_sample(const ModelView<scalar>& view, const Model* model, real* run,
                              const Row* row) {
    const auto sample_some = [&](int first, int count) {
        view.sample(view, row->step + STEP_PHASES, has_own_phases(row) != 0, lanes,
                    reinterpret_cast<scalar*>(run), first, count);
    };
    if (model->layout.station_count > 0) {
        place_and_sample_stations(view, model, run, row);
    }
    if (model->layout.block_count > 0) {
        place_and_sample_blocks(view, model, run, row, sample_some);
        return;
    }
    general::place_row(model, run, row);
    if (view.sample != nullptr) {
        sample_some(0, model->layout.sample_count);
    }
}

Row first_row(const Model* model, const TileView<scalar>& tile) {
    return row_at(model, as_lanes(tile.run), tile.tables, tile.piece, tile.first);
}

void place_and_sample_first(const ModelView<scalar>& view, const TileView<scalar>& tile) {
    const Model model = model_of(view);
    const Row row = first_row(&model, tile);
    place_and_sample(view, &model, as_lanes(tile.run), &row);
}

void prepare_callback(const ModelView<scalar>& view, const TileView<scalar>& tile) {
    const Model model = model_of(view);
    const Row row = first_row(&model, tile);
    general::custom::write_callback_inputs(&model, as_lanes(tile.run), &row);
}

using Finish = void (*)(const Model*, real* run, const Row*, real* record);

Finish finish_of(const ModelView<scalar>& view) {
    struct Variants {
        Finish in_stages, in_one_pass, plain;
    };
    static constexpr Variants laws[LAW_COUNT] = {FINISH_OF_EACH_LAW};
    const Variants& law = laws[view.law];
    if (view.layout->is_one_pass == 0) {
        return law.in_stages;
    }
    return view.layout->is_general_step != 0 ? law.in_one_pass : law.plain;
}

ROUTINE void summarize_any_row(const Model* model, real* run, const Row* row, real* heaves,
                               real* results) {
    summarize_row(model, run, row, {heaves, 1}, results);
}

void advance(const ModelView<scalar>& view, const TileView<scalar>& tile, bool heights_given) {
    const Model model = model_of(view);
    const Finish finish = finish_of(view);
    const bool summarizes = model.layout.task == TASK_SUMMARY;
    real* run = as_lanes(tile.run);
    real* record = summarizes ? run + model.layout.summary + SUMMARY_SIZE : as_lanes(tile.records);
    Row row = first_row(&model, tile);
    for (int done = 0; done < tile.count && view.water.scratch[REPORT_FAULT] == 0; ++done) {
        if (summarizes && are_summaries_done(&model, run) != 0) {
            return;
        }
        if (!heights_given) {
            place_and_sample(view, &model, run, &row);
        }
        if (model.layout.station_count > 0) {
            general::fit_water_twist(&model, run, &row);
        }
        finish(&model, run, &row, record);
        if (summarizes) {
            summarize_any_row(&model, run, &row, as_lanes(tile.heaves), as_lanes(tile.records));
        } else {
            record += model.layout.record_size;
        }
        move_to_next(&model, &row);
    }
}

void summarize(const Layout& layout, scalar* room, const scalar* step, const scalar* pose,
               scalar* heaves, scalar* results) {
    const Model model = {layout, {}, nullptr, nullptr};
    const Row row = {step, step, nullptr, pose, 1, 1, {}, {}, {}};
    summarize_any_row(&model, as_lanes(room), &row, as_lanes(heaves), as_lanes(results));
}

void query(const QueryView<scalar>& view) {
    constexpr int per_cache_line = 64 / sizeof(double);
    const int groups = view.count / lanes;
    for (int first = 0; first < groups; first += GROUPS_AT_ONCE) {
        for (const double* numbers : view.needed_next) {
            for (int point = 0; numbers != nullptr && point < GROUPS_AT_ONCE * lanes;
                 point += per_cache_line) {
                PREFETCH(numbers + first * lanes + point);
            }
        }
        if (view.water.shader.outputs != nullptr) {
            const Shader shader = shader_of(view.water);
            answer_shader_query(&shader, view.phases, static_cast<int>(view.times_vary),
                                view.quantity, view.iterations, first, groups,
                                as_lanes(view.points), as_lanes(view.answers));
        } else if (view.water.table[TABLE_LAYER_COUNT] > 0) {
            answer_layered_query(layers_of(view.water), view.phases, view.quantity, view.iterations,
                                 first, groups, as_lanes(view.points), as_lanes(view.answers));
        } else {
            answer_query(view.water.numbers, view.wave_count, view.phases,
                         static_cast<int>(view.times_vary), view.quantity, view.iterations, first,
                         groups, as_lanes(view.points), as_lanes(view.answers));
        }
    }
}

void transform(const scalar* spectrum, int size, scalar coarse_time, scalar fine_time, scalar lead,
               scalar* scratch, scalar* frame) {
    for (int strip = 0; strip < size / lanes; ++strip) {
        transform_along_x(spectrum, size, strip, coarse_time, fine_time, lead, as_lanes(scratch));
    }
    for (int strip = 0; strip < size / lanes; ++strip) {
        transform_along_y(spectrum, size, strip, as_lanes(scratch), as_lanes(frame));
    }
}

} // namespace

extern const Stages<scalar> STAGES_NAME;
const Stages<scalar> STAGES_NAME{
    lanes, sample,   place_and_sample_first, prepare_callback, advance, summarize, recur,
    query, transform};

} // namespace buoylab::realtime
