// Accelerations, and one stage of a time step.

FUNCTION Twist twist_of(Vector linear, Vector angular) {
    const Twist result = {linear, angular};
    return result;
}

FUNCTION Twist twist_add(Twist a, Twist b, real by) {
    return twist_of(vec_add(a.linear, vec_scale(b.linear, by)),
                    vec_add(a.angular, vec_scale(b.angular, by)));
}

FUNCTION Twist load_twist(GLOBAL const real* run, int index) {
    return twist_of(load_vector(run, index), load_vector(run, index + 3));
}

FUNCTION void store_twist(GLOBAL real* run, int index, Twist twist) {
    store_vector(run, index, twist.linear);
    store_vector(run, index + 3, twist.angular);
}

FUNCTION real work_of(Wrench wrench, Twist travel) {
    return vec_dot(wrench.force, travel.linear) + vec_dot(wrench.torque, travel.angular);
}

FUNCTION Twist in_body_axes(Matrix world_from_body, Vector linear, Vector angular) {
    return twist_of(transposed_times(world_from_body, linear),
                    transposed_times(world_from_body, angular));
}

FUNCTION Twist body_twist(State state) {
    return in_body_axes(rotation_matrix(state.quaternion), state.velocity, state.angular_velocity);
}

// The 6×6 matrix at `index`, times a twist.
ROUTINE Twist times_six(GLOBAL const real* run, int index, Twist twist) {
    Twist rows = {zero_vector(), zero_vector()};
    // Unrolled, its 36 loads would make a GPU spill. Each row is shifted in, so that none is
    // indexed.
    ONE_AT_A_TIME
    for (int row = 0; row < 6; ++row) {
        const real next = vec_dot(load_vector(run, index + 6 * row), twist.linear) +
                          vec_dot(load_vector(run, index + 6 * row + 3), twist.angular);
        rows = twist_of(vector_of(rows.linear.y, rows.linear.z, rows.angular.x),
                        vector_of(rows.angular.y, rows.angular.z, next));
    }
    return rows;
}

// Kirchhoff's equations in body axes: (M + A) dν/dt = wrench − (ω × P, ω × L + v × P), with the
// momenta (P, L) = (M + A) ν. The lagged form keeps M alone on the left, and takes A dν/dt from
// the last step.
ROUTINE Twist acceleration_with_added_mass(const Model* model, GLOBAL real* run, State state,
                                           Wrench applied, int ends_step) {
    const int matrices = model->layout.added_mass;
    const Matrix world_from_body = rotation_matrix(state.quaternion);
    const Twist own = body_twist(state);
    const Twist added = times_six(run, matrices + MATRIX_ADDED_MASS, own);
    const Vector momentum = vec_add(vec_scale(own.linear, AT(run, RUN_MASS)), added.linear);
    const Vector spin =
        vec_add(times(load_symmetric(run, RUN_INERTIA), own.angular), added.angular);

    applied.force.z -= AT(run, RUN_MASS) * model->layers.water[WATER_GRAVITY];
    Twist push = in_body_axes(world_from_body, applied.force, applied.torque);
    push.linear = vec_sub(push.linear, vec_cross(own.angular, momentum));
    if (model->layout.gyroscopic != GYROSCOPIC_NONE) {
        push.angular = vec_sub(
            push.angular, vec_add(vec_cross(own.angular, spin), vec_cross(own.linear, momentum)));
    }
    const int last = model->layout.memory;
    if (model->layout.lags_added_mass) {
        const Twist lagged = times_six(run, matrices + MATRIX_ADDED_MASS, load_twist(run, last));
        push = twist_of(vec_sub(push.linear, lagged.linear), vec_sub(push.angular, lagged.angular));
    }
    const Twist rate = times_six(run, matrices + MATRIX_INVERSE_MASS, push);
    if (model->layout.lags_added_mass && ends_step) {
        store_twist(run, last, rate);
    }
    return twist_of(
        times(world_from_body, vec_add(rate.linear, vec_cross(own.angular, own.linear))),
        times(world_from_body, rate.angular));
}

// Newton's and Euler's equations: F / m − g ẑ, and I⁻¹ (τ − ω × I ω).
FUNCTION Twist rigid_acceleration(const Model* model, GLOBAL const real* run, State state,
                                  Wrench applied) {
    Vector linear = vec_scale(applied.force, one() / AT(run, RUN_MASS));
    linear.z -= model->layers.water[WATER_GRAVITY];
    if (model->layout.gyroscopic == GYROSCOPIC_EXPLICIT) {
        applied.torque = vec_sub(applied.torque,
                                 vec_cross(state.angular_velocity, angular_momentum(run, state)));
    }
    const Matrix world_from_body = rotation_matrix(state.quaternion);
    return twist_of(
        linear, times(world_from_body, times(load_symmetric(run, RUN_INVERSE_INERTIA),
                                             transposed_times(world_from_body, applied.torque))));
}

// The acceleration that a wrench adds, whatever else acts.
ROUTINE Twist response_to(const Model* model, GLOBAL const real* run, Quaternion turn,
                          Wrench wrench) {
    const Matrix world_from_body = rotation_matrix(turn);
    const Twist push = in_body_axes(world_from_body, wrench.force, wrench.torque);
    Twist rate = twist_of(vec_scale(push.linear, one() / AT(run, RUN_MASS)),
                          times(load_symmetric(run, RUN_INVERSE_INERTIA), push.angular));
    if (model->layout.added_mass != 0) {
        rate = times_six(run, model->layout.added_mass + MATRIX_INVERSE_MASS, push);
    }
    return twist_of(times(world_from_body, rate.linear), times(world_from_body, rate.angular));
}

FUNCTION State kicked(State state, Twist acceleration, real dt) {
    state.velocity = vec_add(state.velocity, vec_scale(acceleration.linear, dt));
    state.angular_velocity = vec_add(state.angular_velocity, vec_scale(acceleration.angular, dt));
    return state;
}

// The state, moved for dt with the velocities of `pace`.
FUNCTION State drifted(State state, State pace, real dt) {
    state.center = vec_add(state.center, vec_scale(pace.velocity, dt));
    state.quaternion =
        composed(rotation_by(vec_scale(pace.angular_velocity, dt)), state.quaternion);
    return state;
}

// Returns a + b × by, term by term.
FUNCTION State summed(State a, State b, real by) {
    const State sum = {vec_add(a.center, vec_scale(b.center, by)),
                       {a.quaternion.w + b.quaternion.w * by,
                        vec_add(a.quaternion.axis, vec_scale(b.quaternion.axis, by))},
                       vec_add(a.velocity, vec_scale(b.velocity, by)),
                       vec_add(a.angular_velocity, vec_scale(b.angular_velocity, by))};
    return sum;
}

// Classical Runge–Kutta on all 13 numbers, with dq/dt = ω q / 2.
FUNCTION State runge_kutta_stage(const Model* model, GLOBAL real* run, const Row* row, State state,
                                 Twist acceleration) {
    const int stage = stage_of(row);
    const int start = model->layout.stages;
    const int sum = start + STATE_SIZE;
    if (stage == STAGE_RK_1) {
        store_state(run, start, state);
        store_state(run, sum, state);
    }
    const Vector half_spin = vec_scale(state.angular_velocity, splat(NUM(0.5)));
    const Quaternion q = state.quaternion;
    const State slope = {state.velocity,
                         {-vec_dot(half_spin, q.axis),
                          vec_add(vec_scale(half_spin, q.w), vec_cross(half_spin, q.axis))},
                         acceleration.linear,
                         acceleration.angular};
    State next = summed(load_state(run, sum), slope, step_value(row, STEP_SHARE));
    if (stage != STAGE_RK_4) {
        store_state(run, sum, next);
        const real ahead = step_value(row, STEP_DT) * (stage == STAGE_RK_3 ? NUM(1.0) : NUM(0.5));
        next = summed(load_state(run, start), slope, ahead);
    }
    next.quaternion = composed(next.quaternion, quaternion_of(one(), zero_vector()));
    return next;
}

// Velocity Verlet takes its second force at the velocity that Euler's step predicts, which keeps
// it second order under drag.
ROUTINE State other_stage(const Model* model, GLOBAL real* run, const Row* row, State state,
                          Twist acceleration) {
    const int stage = stage_of(row);
    const real dt = step_value(row, STEP_DT);
    if (stage == STAGE_EXPLICIT) {
        return drifted(kicked(state, acceleration, dt), state, dt);
    }
    if (stage == STAGE_VERLET_1) {
        const State halfway = kicked(state, acceleration, dt * NUM(0.5));
        store_state(run, model->layout.stages, drifted(halfway, halfway, dt));
        return kicked(load_state(run, model->layout.stages), acceleration, dt * NUM(0.5));
    }
    if (stage == STAGE_VERLET_2) {
        return kicked(load_state(run, model->layout.stages), acceleration, dt * NUM(0.5));
    }
    return runge_kutta_stage(model, run, row, state, acceleration);
}

FUNCTION int is_first_stage(int stage) { return stage <= STAGE_VERLET_1 || stage == STAGE_RK_1; }

FUNCTION int is_last_stage(int stage) {
    return stage <= STAGE_EXPLICIT || stage == STAGE_VERLET_2 || stage == STAGE_RK_4;
}
