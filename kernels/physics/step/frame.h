// The last stage of a row of the schedule: it takes the forces through the readback to finish.h.
//
// It follows one force law, which defines:
//   displaced_now       the wet volume and its moment, from the sampled heights
//   compute_forces      stores buoyancy and drag from the sampled heights; returns the wet volume
//   buoyancy_wrench     sums the stored buoyancy about the present center of mass
//   drag_wrench         likewise for the stored drag
//   calm_load           the buoyancy and its potential in flat water
//   store_derivatives   adds to the readback what correct_forces needs
//   correct_forces      brings late stored forces to the present state, to first order
//
// A law may take its forces several times in a row, so it keeps what it needs later in memory.h.

// The buoyancy and drag that the game has, once the readback has replaced some fresh data by older
// data.
FUNCTION Wrench late_wrench(const Model* model, GLOBAL real* run, const Row* row, State state) {
    receive_readback(model, run, row);
    if (GENERAL_STEP && model->layout.remedy == REMEDY_LINEARIZE) {
        correct_forces(model, run, state);
    }
    if (model->layout.readback_mode == READBACK_HEIGHT) {
        const Evaluation late = {row, 1};
        AT(run, RUN_HELD_VOLUME) = compute_forces(model, run, state, late);
    }
    return wrench_add(buoyancy_wrench(model, run), drag_wrench(model, run));
}

// The fresh wrench is needed for the ledger, for a loop with no readback, and for `passivity`,
// which compares the late one with it.
FUNCTION int needs_fresh_wrench(const Model* model) {
    return model->layout.needs_ledger || model->layout.readback_mode == READBACK_NONE ||
           model->layout.remedy == REMEDY_PASSIVITY;
}

// The buoyancy and drag that the game adds in this row, from the fresh ones and the fresh volume.
FUNCTION Wrench water_wrench(const Model* model, GLOBAL real* run, const Row* row, State state,
                             Wrench fresh, real volume) {
    Wrench applied = fresh;
    if (GENERAL_STEP && row->step[STEP_HOLDS] != (scalar)HOLDS_NOTHING) {
        applied = load_wrench(run, RUN_HELD);
    } else {
        AT(run, RUN_HELD_VOLUME) = volume;
        if (model->layout.readback_mode != READBACK_NONE) {
            applied = late_wrench(model, run, row, state);
        }
    }
    if (GENERAL_STEP) {
        store_wrench(run, RUN_HELD, applied);
    }
    if (GENERAL_STEP && model->layout.remedy == REMEDY_PASSIVITY) {
        // Under a state delay, only the script's own row may decide on a force.
        const int is_script = stage_of(row) == STAGE_SCRIPT;
        if (is_script || model->layout.state_delay == 0) {
            const Wrench error = wrench_add(applied, wrench_scale(fresh, -one()));
            applied = wrench_add(applied, repay_energy(model, run, row, state, error));
        }
        if (is_script) {
            store_wrench(run, RUN_HELD, applied);
        }
    }
    return applied;
}

FUNCTION void record_nothing(const Model* model, GLOBAL real* record) {
    for (int field = 0; field < model->layout.record_size; ++field) {
        AT(record, field) = zero();
    }
}

// Takes one run through one row, whose points are placed and whose water is sampled.
FUNCTION void finish_frame(const Model* model, GLOBAL real* run, const Row* row,
                           GLOBAL real* record) {
    if (model->layout.task == TASK_VOLUME) {
        const Displaced displaced = displaced_now(model, run);
        AT(record, 0) = displaced.volume;
        store_vector(record, 1, displaced.moment);
        return;
    }

    const State state = state_of_row(model, run, row);
    const Evaluation fresh = {row, 0};
    Forces forces = no_forces();
    forces.volume = compute_forces(model, run, state, fresh);
    if (sends_here(row)) {
        if (GENERAL_STEP && model->layout.remedy == REMEDY_LINEARIZE) {
            store_derivatives(model, run, state, fresh);
        }
        send_readback(model, run, slot_of(row));
    }
    if (stage_of(row) == STAGE_REQUEST) {
        record_nothing(model, record);
        return;
    }

    if (needs_fresh_wrench(model)) {
        forces.buoyancy = buoyancy_wrench(model, run);
        forces.drag = drag_wrench(model, run);
    }
    forces.applied = water_wrench(model, run, row, state, wrench_add(forces.buoyancy, forces.drag),
                                  forces.volume);
    if (GENERAL_STEP && stage_of(row) == STAGE_SCRIPT) {
        record_nothing(model, record);
        return;
    }
    if (model->layout.needs_ledger) {
        forces.calm = calm_load(model, run);
    }
    finish_step(model, run, row, &forces, record);
}
