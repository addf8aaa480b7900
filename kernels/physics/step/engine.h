// A semi-implicit Euler step with the settings by which physics engines differ.
//
//   damp                      with DAMPING_BEFORE_FORCES
//   for each solver substep   The acceleration is held through them.
//     add the acceleration, with the gyroscopic term
//     damp                    with DAMPING_AFTER_FORCES, in the last substep
//     cap the spin
//     move
//   damp                      with DAMPING_AFTER_MOVE

// An added mass shares the damping's impulse, as it does that of any force.
ROUTINE State damped(const Model* model, GLOBAL const real* run, const Row* row, State state) {
    const Wrench wrench = applied_damping(model, run, row, state);
    return kicked(state, response_to(model, run, state.quaternion, wrench),
                  step_value(row, STEP_DT));
}

// One Newton step on I (ω′ − ω) + h ω′ × I ω′ = 0 from ω′ = ω, in body axes. It loses energy.
FUNCTION Vector implicit_spin(Matrix inertia, Vector spin, real dt) {
    const Vector momentum = times(inertia, spin);
    const Matrix axes = {{one(), zero(), zero()}, {zero(), one(), zero()}, {zero(), zero(), one()}};
    const Vector units[3] = {axes.x, axes.y, axes.z};
    Vector columns[3]; // of the Jacobian
    for (int axis = 0; axis < 3; ++axis) {
        const Vector own = times(inertia, units[axis]);
        const Vector slope = vec_add(vec_cross(spin, own), vec_cross(units[axis], momentum));
        columns[axis] = vec_scale(vec_add(own, vec_scale(slope, dt)), one() / inertia.x.x);
    }
    // This is Cramer's rule. The scale above keeps a ship's determinant within float32.
    const Matrix adjugate = {vec_cross(columns[1], columns[2]), vec_cross(columns[2], columns[0]),
                             vec_cross(columns[0], columns[1])};
    const Vector miss = vec_scale(vec_cross(spin, momentum), dt / inertia.x.x);
    return vec_sub(spin, vec_scale(times(adjugate, miss), one() / vec_dot(adjugate.x, columns[0])));
}

// An explicit step of the angular momentum in body axes, scaled back to its former size.
FUNCTION Vector conserving_spin(Matrix inertia, Matrix inverse, Vector spin, real dt) {
    const Vector momentum = times(inertia, spin);
    const Vector turned = vec_sub(momentum, vec_scale(vec_cross(spin, momentum), dt));
    const real size = length_of(turned);
    return vec_scale(times(inverse, turned),
                     pick(size > zero(), length_of(momentum) / size, one()));
}

// Applies a gyroscopic term that is a step of its own. The explicit one is in the acceleration, and
// so is any with an added mass.
ROUTINE State precessed(const Model* model, GLOBAL const real* run, State state, int form,
                        real dt) {
    if (model->layout.gyroscopic != form || model->layout.added_mass != 0) {
        return state;
    }
    const Matrix world_from_body = rotation_matrix(state.quaternion);
    const Matrix inertia = load_symmetric(run, RUN_INERTIA);
    const Vector spin = transposed_times(world_from_body, state.angular_velocity);
    const Vector next =
        form == GYROSCOPIC_IMPLICIT
            ? implicit_spin(inertia, spin, dt)
            : conserving_spin(inertia, load_symmetric(run, RUN_INVERSE_INERTIA), spin, dt);
    state.angular_velocity =
        vec_add(state.angular_velocity, times(world_from_body, vec_sub(next, spin)));
    return state;
}

// A cap of 0 is none.
FUNCTION Vector capped(Vector spin, real cap) {
    if (first_lane(cap) == NUM(0.0)) {
        return spin;
    }
    const real speed = length_of(spin);
    return vec_scale(spin, pick(speed > cap, cap / speed, one()));
}

ROUTINE State engine_step(const Model* model, GLOBAL const real* run, const Row* row, State state,
                          Twist acceleration) {
    const int order = model->layout.damping_order;
    const int count = model->layout.solver_substeps;
    const real dt = step_value(row, STEP_DT) / (scalar)count;
    if (order == DAMPING_BEFORE_FORCES) {
        state = damped(model, run, row, state);
    }
    for (int substep = 1; substep <= count; ++substep) {
        state = kicked(precessed(model, run, state, GYROSCOPIC_IMPLICIT, dt), acceleration, dt);
        state = precessed(model, run, state, GYROSCOPIC_CONSERVING, dt);
        if (order == DAMPING_AFTER_FORCES && substep == count) {
            state = damped(model, run, row, state);
        }
        state.angular_velocity =
            capped(capped(state.angular_velocity, splat(model->layout.max_spin)),
                   splat(model->layout.max_turn) / step_value(row, STEP_DT));
        state = on_carriage(model, run, state);
        state = drifted(state, state, dt);
    }
    return order == DAMPING_AFTER_MOVE ? damped(model, run, row, state) : state;
}
