// What a law keeps from one step to the next.
//
// The game's forces may come from late heights, an old state or points placed ahead, while the
// ledger's never do. So each has its own track of values.

FUNCTION int track_size(const Model* model) {
    return TRACK_VALUES + 2 * model->layout.remembered_size;
}

FUNCTION int track_of(const Model* model, Evaluation evaluation) {
    const int is_old = model->layout.state_delay > 0 && stage_of(evaluation.row) >= STAGE_REQUEST;
    const int is_second = evaluation.heights_are_late || is_old || looks_ahead(evaluation.row);
    return model->layout.law_memory + is_second * track_size(model);
}

// The offset of the values that an earlier step wrote. They are zero in the first step.
FUNCTION int earlier_values(const Model* model, Evaluation evaluation) {
    return track_of(model, evaluation) + TRACK_VALUES;
}

// The age of the earlier values (s), or 0 if there are none.
FUNCTION real age_of_values(const Model* model, GLOBAL const real* run, Evaluation evaluation) {
    const int stage = stage_of(evaluation.row);
    real into_step = zero();
    if (stage == STAGE_RK_2 || stage == STAGE_RK_3) {
        into_step = step_value(evaluation.row, STEP_DT) * NUM(0.5);
    } else if (stage == STAGE_VERLET_2 || stage == STAGE_RK_4) {
        into_step = step_value(evaluation.row, STEP_DT);
    }
    const real elapsed = AT(run, track_of(model, evaluation) + TRACK_ELAPSED);
    return pick(elapsed > zero(), elapsed + into_step, zero());
}

// The offset at which the law must now write all its values, or 0 if this evaluation is not to be
// remembered. A step's first stage is remembered unless it holds an earlier step's force. So is a
// request for forces ahead, and where there is none, the script's own row.
FUNCTION int renew_values(const Model* model, GLOBAL real* run, Evaluation evaluation) {
    const Row* row = evaluation.row;
    const int stage = stage_of(row);
    const int starts_step =
        is_first_stage(stage) && (int)row->step[STEP_HOLDS] != HOLDS_EARLIER_STEP;
    const int sends_forces_ahead =
        model->layout.remedy == REMEDY_LOOKAHEAD && model->layout.readback_mode != READBACK_HEIGHT;
    const int is_of_game = sends_forces_ahead ? looks_ahead(row) : stage == STAGE_SCRIPT;
    if (model->layout.remembered_size == 0 || !(starts_step || is_of_game)) {
        return 0;
    }
    AT(run, track_of(model, evaluation) + TRACK_IS_RENEWED) = one();
    return earlier_values(model, evaluation) + model->layout.remembered_size;
}

// After a step's last stage, its values become the earlier ones.
ROUTINE void age_memory(const Model* model, GLOBAL real* run, const Row* row) {
    const int size = model->layout.remembered_size;
    for (int number = 0; number < 2 && is_last_stage(stage_of(row)); ++number) {
        GLOBAL real* track = &AT(run, model->layout.law_memory + number * track_size(model));
        const mask is_renewed = AT(track, TRACK_IS_RENEWED) > zero();
        for (int index = TRACK_VALUES; index < TRACK_VALUES + size && any_lane(is_renewed);
             ++index) {
            AT(track, index) = pick(is_renewed, AT(track, index + size), AT(track, index));
        }
        const real elapsed = AT(track, TRACK_ELAPSED);
        AT(track, TRACK_ELAPSED) =
            pick(is_renewed, step_value(row, STEP_DT),
                 pick(elapsed > zero(), elapsed + step_value(row, STEP_DT), zero()));
        AT(track, TRACK_IS_RENEWED) = zero();
    }
}

// Adds the state at a step's start to the old ones, and drops the oldest.
ROUTINE void remember_state(const Model* model, GLOBAL real* run, State state) {
    const int newest = model->layout.old_states + (model->layout.state_delay - 1) * STATE_SIZE;
    for (int index = model->layout.old_states; index < newest; ++index) {
        AT(run, index) = AT(run, index + STATE_SIZE);
    }
    store_state(run, newest, state);
}
