// Entry points of the frame loop. A work-item owns one lane group of runs, or with PARTITIONED a
// part of one run. INTERLEAVE neighboring work-items share a tile, so that on a GPU they read
// neighboring addresses. The host sets FRAME_TASK, so that the other tasks' code is dropped.

enum { SUMMARIZES = FRAME_TASK == TASK_SUMMARY };

// The index of a work-item's first real, in a buffer that has `size` reals for each.
FUNCTION size_t own_start(size_t item, int size) {
    return item / INTERLEAVE * INTERLEAVE * size + item % INTERLEAVE;
}

// The three components go `count` reals apart.
FUNCTION void sample_one_velocity(const Model* model, const Row* row, int takes_orbits,
                                  GLOBAL const real* x, GLOBAL const real* y, GLOBAL real* to,
                                  int count) {
    const int stride = count * INTERLEAVE * LANES;
#if HAS_SHADER
    const Shader shader = shader_of(model->layers);
    sample_shader_velocity(&shader, row->step[STEP_PHASES], model->layout.iterations, x, y,
                           (GLOBAL scalar*)to, stride);
#else
    sample_velocity(model->layers, model->layout.wave_count, row->step + STEP_PHASES,
                    model->layout.iterations, takes_orbits, x, y, (GLOBAL scalar*)to, stride);
#endif
}

FUNCTION void sample_water(const Model* model, GLOBAL real* run, const Row* row, int first,
                           int count) {
    GLOBAL const scalar* step = row->step;
    GLOBAL const real* x = &AT(run, model->layout.world_x + first);
    GLOBAL const real* y = &AT(run, model->layout.world_y + first);
    GLOBAL real* heights = &AT(run, model->layout.heights + first);
    const int velocities = GENERAL_STEP ? model->layout.velocity_count : 0;
#if HAS_SHADER
    const Shader shader = shader_of(model->layers);
    sample_shader(&shader, step[STEP_PHASES], model->layout.iterations, count, x, y, heights);
#else
    if (HAS_LAYERS) {
        sample_layers(model->layers, step + STEP_PHASES, model->layout.iterations, count, x, y,
                      heights);
    } else {
        const Sea sea = {model->layers.water, model->layout.wave_count,
                         step + STEP_PHASES,  &AT(run, model->layout.own_phases),
                         has_own_phases(row), 0};
        sample_heights(sea, model->layout.iterations, count, x, y, heights);
    }
#endif
    for (int index = 0; index < min(count, velocities - first); ++index) {
        sample_one_velocity(model, row, 0, &AT(x, index), &AT(y, index),
                            &AT(run, model->layout.velocities + first + index), velocities);
    }
}

FUNCTION void sample_stations(const Model* model, GLOBAL real* run, const Row* row) {
    GLOBAL real* moving = &AT(run, model->layout.moving_water);
    place_stations(model, run, row);
    for (int index = 0; index < model->layout.station_count; ++index) {
        sample_one_velocity(model, row, 1, &AT(moving, MOVING_X + index),
                            &AT(moving, MOVING_Y + index), &AT(moving, MOVING_VELOCITIES + index),
                            model->layout.station_count);
    }
}

FUNCTION void place_and_sample(const Model* model, GLOBAL real* run, const Row* row) {
    place_row(model, run, row);
    sample_water(model, run, row, 0, model->layout.sample_count);
}

// This kernel and the next take the row with this index in the piece.
__kernel void place(uint first_item, struct Layout layout, GLOBAL const scalar* points,
                    GLOBAL real* runs, GLOBAL const scalar* tables, struct Piece piece, int index) {
    const Model model = {layout, {0, 0, 0}, points, 0};
    GLOBAL real* run = runs + own_start(item_from(first_item), layout.run_size);
    if (index < end_of_rows(run, piece)) {
        const Row row = row_at(&model, run, tables, piece, index);
        place_row(&model, run, &row);
        if (has_stations(&model)) {
            place_stations(&model, run, &row);
        }
    }
}

// The water stage alone, for bodies whose points would keep one work-item too long. A work-item
// takes GROUPS_AT_ONCE samples of its place in a tile.
__kernel void sample(uint first_item, struct Layout layout, GLOBAL const scalar* water,
                     GLOBAL const int* table, GLOBAL const scalar* texels, GLOBAL real* runs,
                     GLOBAL const scalar* tables, struct Piece piece, int index) {
    const Model model = {layout, {water, table, texels}, 0, 0};
    const size_t item = item_from(first_item);
    const int batches = (layout.sample_count - 1) / GROUPS_AT_ONCE + 1;
    const size_t tile = item / INTERLEAVE / batches;
    const int first = (int)(item / INTERLEAVE % batches) * GROUPS_AT_ONCE;
    GLOBAL real* run = runs + own_start(tile * INTERLEAVE + item % INTERLEAVE, layout.run_size);
    if (index < end_of_rows(run, piece)) {
        const Row row = row_at(&model, run, tables, piece, index);
        sample_water(&model, run, &row, first, min(layout.sample_count - first, GROUPS_AT_ONCE));
    }
}

// Takes the runs through `count` rows of the piece, from the one with index `first`. With
// `heights_given` the water is already sampled, and it does only the last stage of one row.
//
// `records` takes those of the whole piece or, with SUMMARIZES, the results of the summaries.
__kernel WHOLE_TILES void advance(uint first_item, struct Layout layout, GLOBAL const scalar* water,
                                  GLOBAL const int* table, GLOBAL const scalar* texels,
                                  GLOBAL const scalar* points, GLOBAL const int* cells,
                                  GLOBAL real* runs, GLOBAL const scalar* tables,
                                  struct Piece piece, int first, int count, int heights_given,
                                  GLOBAL real* records, GLOBAL real* heaves) {
    Model model = {layout, {water, table, texels}, points, cells};
    model.layout.task = FRAME_TASK;
    const size_t item = item_from(first_item);
#ifdef PARTITIONED
    __local real room[LOCAL_ROOM];
    join_work_group(&model, room);
    const int summarizes = SUMMARIZES && LOCAL_ID == 0;
    const Trace trace = {heaves + item / GROUP_SIZE * layout.heave_count, 1};
#else
    const int summarizes = SUMMARIZES;
    const Trace trace = {heaves + own_start(item, layout.heave_count), INTERLEAVE};
#endif
    GLOBAL real* own_run = runs + own_start(item, layout.run_size);
    records +=
        own_start(item, SUMMARIZES ? SUMMARY_RESULT_SIZE : piece.row_count * layout.record_size);
    const int end = min(first + count, end_of_rows(own_run, piece));
    Row row = row_at(&model, own_run, tables, piece, first);
#if GENERAL_STEP && GROUPS_AT_ONCE == 1
    const struct Layout own_layout = model.layout;
#endif
    for (int index = first; index < end; ++index) {
        // No stage is negative, but a compiler cannot know that. Otherwise it would work out the
        // address of each field before the loop, and spill them.
        const int nothing = stage_of(&row) < 0;
        GLOBAL real* run = own_run + nothing;
        records += nothing;
#if GENERAL_STEP && GROUPS_AT_ONCE == 1 // The same goes for its many offsets, which are all ints.
        model.layout = own_layout;
#pragma unroll
        for (size_t field = 0; field < sizeof(struct Layout) / sizeof(int); ++field) {
            ((int*)&model.layout)[field] += nothing;
        }
        model.layout.task = FRAME_TASK;
#endif
#ifndef PARTITIONED
        if (SUMMARIZES && are_summaries_done(&model, run)) {
            break;
        }
#endif
        if (!heights_given) {
            place_and_sample(&model, run, &row);
        }
        if (has_stations(&model)) {
            if (!layout.host_samples) {
                sample_stations(&model, run, &row);
            }
            fit_water_twist(&model, run, &row);
        }
        finish_frame(&model, run, &row,
                     SUMMARIZES ? &AT(run, layout.summary + SUMMARY_SIZE)
                                : &AT(records, index * layout.record_size));
        if (summarizes) {
            summarize_row(&model, run, &row, trace, records);
        }
        move_to_next(&model, &row);
    }
}

// Stands for the rest of a game's rendering, ahead of a live request in the queue.
__kernel void busy(int rounds, GLOBAL float* results) {
    float value = 0.25f + 1e-3f * (float)(get_global_id(0) % 256);
    for (int turn = 0; turn < rounds; ++turn) {
        value = 3.9f * value * (1.0f - value);
    }
    results[get_global_id(0)] = value;
}
