// What frame.h does, with the same bits, for the commonest case: one slice of separate elements,
// whose forces are taken afresh in each row, with no remedy. It follows forces/elements.h.
//
// Each element's forces are summed while they are in registers. They are stored only in the delay
// line, and the late ones are summed from where they lie.

// The sum of the drag that is stored at `drags`, in the form of forces/element_forces.h.
FUNCTION Wrench stored_drag(const Model* model, GLOBAL const real* run, int drags) {
    const int count = model->layout.point_count;
    Wrench sum = wrench_of(zero_vector(), load_vector(run, drags + 3 * count));
    if (HAS_BODY_DRAG) {
        sum = wrench_add(sum, load_wrench(run, drags + 3 * count + 3));
    }
    for (int index = 0; index < count; ++index) {
        sum = with_force(sum, arm_of(model, run, index), load_vector(run, drags + 3 * index));
    }
    return sum;
}

// The forces from the heights at hand. It stores them at `lifts` and `drags`.
FUNCTION Forces take_forces(const Model* model, GLOBAL real* run, State state, int lifts, int drags,
                            int with_calm) {
    const int count = model->layout.point_count;
    Forces forces = no_forces();
    if (HAS_BODY_DRAG) {
        forces.drag = body_drag(model, run, state);
        store_wrench(run, drags + 3 * count + 3, forces.drag);
    }
    real spin_drag = zero();
    for (int index = 0; index < count; ++index) {
        GLOBAL const scalar* point = point_of(model, index);
        const Vector arm = arm_of(model, run, index);
        const ElementLoad load = element_load(model, run, index, depth_of(model, run, index, 0),
                                              slip_at(model, state, arm));
        if (with_calm) {
            const real depth = depth_of(model, run, index, 1);
            forces.calm.buoyancy =
                with_lift(forces.calm.buoyancy, arm, element_lift(model, point, depth));
            forces.calm.potential += element_potential(model, point, depth);
        }
        forces.volume += load.volume;
        forces.buoyancy = with_lift(forces.buoyancy, arm, load.lift.z);
        forces.drag = with_force(forces.drag, arm, load.drag);
        spin_drag += load.spin_drag;
        AT(run, lifts + index) = load.lift.z;
        store_vector(run, drags + 3 * index, load.drag);
    }
    store_vector(run, drags + 3 * count, vec_scale(state.angular_velocity, -spin_drag));
    if (GENERAL_STEP && model->layout.has_pontoon_drag) { // The sum starts with that torque.
        forces.drag = stored_drag(model, run, drags);
    }
    return forces;
}

// The offset of the readback that the game has.
FUNCTION int late_readback(const Model* model, GLOBAL real* run, const Row* row) {
    const real age = input_value(row, INPUT_AGE);
    if (LANES > 1 && !is_same_in_all_lanes(age)) {
        receive_readback(model, run, row);
        return model->layout.readback;
    }
    const int slot = slot_before(slot_of(row), (int)first_lane(age), model->layout.slot_count);
    return model->layout.delay_line + slot * model->layout.readback_size;
}

FUNCTION void finish_frame(const Model* model, GLOBAL real* run, const Row* row,
                           GLOBAL real* record) {
    const State state = load_state(run, RUN_STATE);
    const int mode = model->layout.readback_mode;
    const int count = model->layout.point_count;
    const int slot = model->layout.delay_line + slot_of(row) * model->layout.readback_size;
    const int lifts = sends_here(row) && mode != READBACK_HEIGHT ? slot : model->layout.buoyancy;
    const int drags = sends_here(row) && mode == READBACK_FORCE ? slot + count : model->layout.drag;
    Forces forces = take_forces(model, run, state, lifts, drags, model->layout.needs_ledger);
    real held_volume = forces.volume;
    Wrench buoyancy = forces.buoyancy;
    Wrench drag = forces.drag;
    if (mode == READBACK_HEIGHT) {
        if (sends_here(row)) {
            send_readback(model, run, slot_of(row));
        }
        receive_readback(model, run, row);
        const Forces late = take_forces(model, run, state, lifts, drags, 0);
        held_volume = late.volume;
        buoyancy = late.buoyancy;
        drag = late.drag;
    } else if (mode != READBACK_NONE) {
        const int late = late_readback(model, run, row);
        buoyancy = no_wrench();
        for (int index = 0; index < count; ++index) {
            buoyancy = with_lift(buoyancy, arm_of(model, run, index), AT(run, late + index));
        }
        if (mode == READBACK_FORCE) {
            drag = stored_drag(model, run, late + count);
        }
    }
    if (GENERAL_STEP) {
        AT(run, RUN_HELD_VOLUME) = held_volume;
    }
    forces.applied = wrench_add(buoyancy, drag);
    finish_step(model, run, row, &forces, record);
}
