// One row of the schedule, as each lane meets it. See Piece for the tables.
//
// The lanes may follow different clocks, whose rows then differ only in their times. The first lane
// has the most rows, so its row says what all of them do.

enum Spread { SPREAD_NONE, SPREAD_IN_ORDER, SPREAD_ANYHOW };

// Where in a table each lane finds its numbers.
typedef struct {
    real places;
    int first;  // the first lane's place
    int spread; // a Spread
} Column;

FUNCTION Column column_of(real places) {
    const real first = splat(first_lane(places));
    Column column = {places, (int)first_lane(places), SPREAD_NONE};
    if (LANES > 1 && any_lane(places != first)) {
        column.spread =
            any_lane(places != first + lane_numbers()) ? SPREAD_ANYHOW : SPREAD_IN_ORDER;
    }
    return column;
}

FUNCTION real own_value(GLOBAL const scalar* table, const Column* column) {
    if (LANES == 1 || column->spread == SPREAD_NONE) {
        return splat(table[column->first]);
    }
    return column->spread == SPREAD_IN_ORDER ? load_lanes(table + column->first)
                                             : gather(table, column->places);
}

typedef struct {
    GLOBAL const scalar* step; // the first lane's StepField values and timing
    GLOBAL const scalar* steps;
    GLOBAL const scalar* inputs;
    GLOBAL const scalar* poses;
    int set_count, pose_count;
    Column clock, set, reference;
} Row;

FUNCTION int step_size(const Model* model) { return STEP_PHASES + model->layout.timing_size; }

// The row with this index in the piece.
FUNCTION Row row_at(const Model* model, GLOBAL const real* run, GLOBAL const scalar* tables,
                    struct Piece piece, int index) {
    Row row;
    row.clock = column_of(AT(run, RUN_CLOCK) * (scalar)(piece.row_count * step_size(model)));
    row.set = column_of(AT(run, RUN_INPUT_SET));
    row.reference = column_of(AT(run, RUN_REFERENCE));
    row.set_count = piece.set_count;
    row.pose_count = piece.pose_count;
    row.steps = tables + index * step_size(model);
    row.step = row.steps + row.clock.first;
    row.inputs = tables + piece.inputs + index * model->layout.input_size * piece.set_count;
    row.poses = tables + piece.poses + index * POSE_SIZE * piece.pose_count;
    return row;
}

FUNCTION void move_to_next(const Model* model, Row* row) {
    row->step += step_size(model);
    row->steps += step_size(model);
    row->inputs += model->layout.input_size * row->set_count;
    row->poses += POSE_SIZE * row->pose_count;
}

// The index in the piece of the first row that no lane has.
FUNCTION int end_of_rows(GLOBAL const real* run, struct Piece piece) {
    return (int)first_lane(AT(run, RUN_ROW_COUNT)) - piece.first_row;
}

FUNCTION int stage_of(const Row* row) { return (int)row->step[STEP_STAGE]; }
FUNCTION int slot_of(const Row* row) { return (int)row->step[STEP_SLOT]; }
FUNCTION int sends_here(const Row* row) { return row->step[STEP_SENDS] == (scalar)SENDS_HERE; }
FUNCTION int looks_ahead(const Row* row) { return row->step[STEP_LEAD] != NUM(0.0); }

FUNCTION real step_value(const Row* row, int field) {
    return own_value(row->steps + field, &row->clock);
}

FUNCTION real input_value(const Row* row, int field) {
    return own_value(row->inputs + field * row->set_count, &row->set);
}

FUNCTION Vector input_vector(const Row* row, int field) {
    return vector_of(input_value(row, field), input_value(row, field + 1),
                     input_value(row, field + 2));
}

FUNCTION real reference_value(const Row* row, int field) {
    return own_value(row->poses + field * row->pose_count, &row->reference);
}

// Lanes that follow different clocks keep the waves' phases in the run's buffer.
FUNCTION int has_own_phases(const Row* row) {
    return LANES > 1 && row->clock.spread != SPREAD_NONE;
}

FUNCTION void store_own_phases(const Model* model, GLOBAL real* run, const Row* row) {
    for (int wave = 0; has_own_phases(row) && wave < model->layout.wave_count; ++wave) {
        AT(run, model->layout.own_phases + wave) = step_value(row, STEP_PHASES + wave);
    }
}

// The conditions under which a law computes its forces.
typedef struct {
    const Row* row;
    int heights_are_late;
} Evaluation;
