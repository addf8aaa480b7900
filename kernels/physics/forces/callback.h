// A custom law is a callback on the host. Between sampling the water and finishing a row, this
// stage writes the inputs of every evaluation that the row will need, and the host adds the
// outputs.

FUNCTION int callback_at(const Model* model, int set, int point) {
    return model->layout.callbacks + (set * model->layout.point_count + point) * CALLBACK_SIZE;
}

// The water at a point, as the callback is told of it.
typedef struct {
    real depth;      // m
    Vector velocity; // m/s
    Vector normal;
} LocalWater;

FUNCTION LocalWater local_water(const Model* model, GLOBAL const real* run, int point,
                                int is_calm) {
    const LocalWater water = {depth_of(model, run, point, is_calm),
                              is_calm ? zero_vector() : water_velocity_at(model, run, point),
                              !is_calm && has_slopes(model) ? normal_at(model, run, point)
                                                            : vector_of(zero(), zero(), one())};
    return water;
}

FUNCTION LocalWater deeper_by(LocalWater water, scalar dip) {
    water.depth += dip;
    return water;
}

FUNCTION void write_inputs(GLOBAL real* run, int entry, LocalWater water, Vector slip) {
    AT(run, entry + CALLBACK_DEPTH) = water.depth;
    store_vector(run, entry + CALLBACK_SLIP, slip);
    store_vector(run, entry + CALLBACK_WATER_VELOCITY, water.velocity);
    store_vector(run, entry + CALLBACK_NORMAL, water.normal);
}

FUNCTION Vector difference_along(int axis) {
    return vector_of(splat(axis == 0 ? DIFFERENCE_STEP : NUM(0.0)),
                     splat(axis == 1 ? DIFFERENCE_STEP : NUM(0.0)),
                     splat(axis == 2 ? DIFFERENCE_STEP : NUM(0.0)));
}

// The step of a finite difference in depth (m). It is a tenth of the usual share, since the radius
// here is that of the whole body.
FUNCTION scalar difference_in_depth(const Model* model) {
    return DIFFERENCE_STEP * NUM(0.1) * point_of(model, 0)[POINT_RADIUS];
}

// Goes through the readback as the row will, and then puts the fresh one back. Meanwhile that is
// kept in the fields of the outputs, which are more than the readback's numbers.
FUNCTION int spare_field(const Model* model, int index) {
    const int count = model->layout.point_count;
    return callback_at(model, SET_LATE, index % count) + CALLBACK_LIFT + index / count;
}

FUNCTION void write_late_inputs(const Model* model, GLOBAL real* run, const Row* row) {
    for (int index = 0; index < model->layout.readback_size; ++index) {
        AT(run, spare_field(model, index)) = AT(run, model->layout.readback + index);
    }
    if (sends_here(row)) {
        send_readback(model, run, slot_of(row));
    }
    receive_readback(model, run, row);
    for (int index = 0; index < model->layout.point_count; ++index) {
        write_inputs(run, callback_at(model, SET_LATE, index), local_water(model, run, index, 0),
                     load_vector(run, callback_at(model, SET_FRESH, index) + CALLBACK_SLIP));
    }
    for (int index = 0; index < model->layout.readback_size; ++index) {
        AT(run, model->layout.readback + index) = AT(run, spare_field(model, index));
    }
}

ROUTINE void write_callback_inputs(const Model* model, GLOBAL real* run, const Row* row) {
    const State state = state_of_row(model, run, row);
    store_state(run, model->layout.callback_state, state);
    for (int index = 0; index < model->layout.point_count; ++index) {
        const LocalWater water = local_water(model, run, index, 0);
        const Vector slip = slip_at(model, state, arm_of(model, run, index));
        write_inputs(run, callback_at(model, SET_FRESH, index), water, slip);
        write_inputs(run, callback_at(model, SET_CALM, index), local_water(model, run, index, 1),
                     slip);
        if (model->layout.remedy == REMEDY_LINEARIZE) {
            const scalar dip = difference_in_depth(model);
            write_inputs(run, callback_at(model, SET_DEEPER, index), deeper_by(water, dip), slip);
            write_inputs(run, callback_at(model, SET_SHALLOWER, index), deeper_by(water, -dip),
                         slip);
            for (int axis = 0; axis < 3; ++axis) {
                write_inputs(run, callback_at(model, SET_FASTER + axis, index), water,
                             vec_add(slip, difference_along(axis)));
            }
        }
    }
    if (model->layout.readback_mode == READBACK_HEIGHT) {
        write_late_inputs(model, run, row);
    }
}

// The law's torques are its drag on the body as a whole.
enum { HAS_BODY_DRAG = 1 };

FUNCTION Wrench torque_of_set(const Model* model, GLOBAL const real* run, int set) {
    Sum sum = start_sum(model);
    FOR_EACH_TERM (index, model, sum) {
        sum.slice.drag.torque =
            vec_add(sum.slice.drag.torque,
                    load_vector(run, callback_at(model, set, index) + CALLBACK_TORQUE));
    }
    return finish_sum(model, &sum).drag;
}

// This is how `linearize` corrects them: it takes them afresh.
FUNCTION Wrench body_drag(const Model* model, GLOBAL const real* run, State state) {
    (void)state;
    return torque_of_set(model, run, SET_FRESH);
}
