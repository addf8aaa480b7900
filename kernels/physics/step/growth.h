// Keeps a run a small, fixed distance from rest, and reports how much each frame grew it.
//
// The run is compared with a twin that is put back at rest every frame. All of the twin's frames
// are therefore alike, so it is stepped once, as the first frame.
//
// A frame that ENDS_PROBE has no twin. It leaves its deviation from rest in RUN_RESPONSE, and
// starts the next frame at RUN_PERTURBATION. From those, realtime/linear_growth.h finds a frame's
// matrices.

typedef struct {
    Vector pose; // heave (m), roll and pitch (rad) about the world's axes; x, y and yaw are dropped
    Vector velocity;
    Vector angular_velocity;
} Deviation;

// A drift that drag hardly slows says nothing of stability, so the host may have its momentum
// dropped too: it gives the velocities along x and y, and about z, as sums of all six.
FUNCTION real kept_drift(GLOBAL const real* run, int row, Deviation deviation) {
    return vec_dot(load_vector(run, RUN_DRIFT + 6 * row), deviation.velocity) +
           vec_dot(load_vector(run, RUN_DRIFT + 6 * row + 3), deviation.angular_velocity);
}

FUNCTION void place_near_rest(GLOBAL real* run, Deviation deviation, real scale) {
    State state = load_state(run, RUN_REST);
    const Vector pose = vec_scale(deviation.pose, scale);
    const Vector half_turn = {pose.y * NUM(0.5), pose.z * NUM(0.5), zero()};
    state.center.z += pose.x;
    // The turn is so small that this cosine is exact to rounding, and no root is needed.
    const real cosine = one() - vec_dot(half_turn, half_turn) * NUM(0.5);
    state.quaternion = product_of(quaternion_of(cosine, half_turn), state.quaternion);
    state.velocity =
        vec_add(state.velocity, vec_scale(deviation.velocity, scale)); // It may be towed.
    state.angular_velocity = vec_scale(deviation.angular_velocity, scale);
    store_state(run, RUN_STATE, state);
}

FUNCTION Deviation load_deviation(GLOBAL const real* run, int index) {
    const Deviation deviation = {load_vector(run, index), load_vector(run, index + 3),
                                 load_vector(run, index + 6)};
    return deviation;
}

// The deviation of the run's state from the one at this index.
FUNCTION Deviation deviation_from(const Model* model, GLOBAL const real* run, int index) {
    const State state = load_state(run, RUN_STATE);
    const State twin = load_state(run, index);
    const Vector half_turn = product_of(state.quaternion, conjugate(twin.quaternion)).axis;
    const Deviation whole = {
        {state.center.z - twin.center.z, half_turn.x * NUM(2.0), half_turn.y * NUM(2.0)},
        vec_sub(state.velocity, twin.velocity),
        vec_sub(state.angular_velocity, twin.angular_velocity)};
    Deviation deviation = whole;
    deviation.velocity.x = kept_drift(run, 0, whole);
    deviation.velocity.y = kept_drift(run, 1, whole);
    deviation.angular_velocity.z = kept_drift(run, 2, whole);
    // A locked motion stays wherever rounding leaves it.
    deviation.pose.x = is_locked(model, HEAVE) ? zero() : whole.pose.x;
    deviation.pose.y = is_locked(model, ROLL) ? zero() : whole.pose.y;
    deviation.pose.z = is_locked(model, PITCH) ? zero() : whole.pose.z;
    return deviation;
}

ROUTINE void end_probe(const Model* model, GLOBAL real* run) {
    const Deviation response = deviation_from(model, run, RUN_REST);
    store_vector(run, RUN_RESPONSE, response.pose);
    store_vector(run, RUN_RESPONSE + 3, response.velocity);
    store_vector(run, RUN_RESPONSE + 6, response.angular_velocity);
    place_near_rest(run, load_deviation(run, RUN_PERTURBATION), one());
}

// Runs after the twin's frame. It keeps the twin's result, fills the delay line with the twin's
// readback, and perturbs the body.
ROUTINE void start_growth(const Model* model, GLOBAL real* run) {
    const int size = model->layout.readback_size;
    store_state(run, RUN_STEPPED_REST, load_state(run, RUN_STATE));
    for (int index = 0; index < size; ++index) {
        const real at_rest = AT(run, model->layout.delay_line + index);
        AT(run, model->layout.rest_readback + index) = at_rest;
        for (int slot = 1; slot < model->layout.slot_count; ++slot) {
            AT(run, model->layout.delay_line + slot * size + index) = at_rest;
        }
    }
    for (int index = 0; index < model->layout.memory_size; ++index) {
        AT(run, model->layout.rest_memory + index) = AT(run, model->layout.memory + index);
    }
    place_near_rest(run, load_deviation(run, RUN_PERTURBATION), one());
}

// Scales the difference from the twin, delay line included, back to a weighted size of 1.
// Returns the size that it had.
ROUTINE real rescale_deviation(const Model* model, GLOBAL real* run) {
    const Deviation deviation = deviation_from(model, run, RUN_STEPPED_REST);
    const Vector pose = vec_mul(deviation.pose, load_vector(run, RUN_WEIGHTS));
    const Vector motion = vec_mul(deviation.velocity, load_vector(run, RUN_WEIGHTS + 3));
    const Vector spin = vec_mul(deviation.angular_velocity, load_vector(run, RUN_WEIGHTS + 6));
    const real size =
        larger(square_root(vec_dot(pose, pose) + vec_dot(motion, motion) + vec_dot(spin, spin)),
               splat(EPSILON));
    const real scale = one() / size;

    place_near_rest(run, deviation, scale);
    // The cap keeps a long delay's product finite, so that a readback equal to the twin's stays so.
    GLOBAL real* scales = &AT(run, model->layout.slot_scales);
    for (int slot = 0; slot < model->layout.slot_count; ++slot) {
        AT(scales, slot) = smaller(AT(scales, slot) * scale, splat(NUM(1e30)));
    }
    rescale(&AT(run, model->layout.memory), &AT(run, model->layout.rest_memory),
            model->layout.memory_size, scale);
    if (model->layout.remedy == REMEDY_PASSIVITY) { // These are energies, so they scale squared.
        for (int index = 0; index < PASSIVITY_SLOTS + model->layout.slot_count; ++index) {
            AT(run, model->layout.remedy_room + index) *= scale * scale;
        }
    }
    return size;
}

// If this row ends a frame, returns the factor by which that frame grew the difference.
FUNCTION real follow_growth(const Model* model, GLOBAL real* run, int ends) {
    if (ends == ENDS_FIRST_FRAME) {
        start_growth(model, run);
    } else if (ends == ENDS_PROBE) {
        end_probe(model, run);
    }
    return ends == ENDS_LATER_FRAME ? rescale_deviation(model, run) : one();
}
