// The forces that a body feels whatever floats it: its own damping, thrust and radiation. None of
// them is ever late.

typedef struct {
    Wrench damping; // at the settings' own rates, for the ledger
    Wrench thrust;
    Wrench radiation;
    real added_energy; // J, ½ νᵀ A ν
} OwnForces;

FUNCTION Wrench in_world_axes(State state, Vector force, Vector torque) {
    const Matrix world_from_body = rotation_matrix(state.quaternion);
    return wrench_of(times(world_from_body, force), times(world_from_body, torque));
}

FUNCTION Wrench input_wrench(const Row* row, int field) {
    return wrench_of(input_vector(row, field), input_vector(row, field + 3));
}

ROUTINE OwnForces own_forces(const Model* model, GLOBAL const real* run, const Row* row,
                             State state, real wet_volume) {
    OwnForces own = {damping_wrench(run, state, damping_at(run, wet_volume)), no_wrench(),
                     no_wrench(), zero()};
    if (model->layout.input_size > INPUT_THRUST) {
        const Wrench thrust = wrench_add(input_wrench(row, INPUT_THRUST),
                                         wrench_scale(input_wrench(row, INPUT_WET_THRUST),
                                                      pick(wet_volume > zero(), one(), zero())));
        own.thrust = in_world_axes(state, thrust.force, thrust.torque);
    }
    if (model->layout.added_mass != 0) {
        const Twist twist = body_twist(state);
        const Twist added = times_six(run, model->layout.added_mass + MATRIX_ADDED_MASS, twist);
        const Twist loss = times_six(run, model->layout.added_mass + MATRIX_DAMPING, twist);
        own.radiation = wrench_scale(in_world_axes(state, loss.linear, loss.angular), -one());
        own.added_energy =
            (vec_dot(added.linear, twist.linear) + vec_dot(added.angular, twist.angular)) *
            NUM(0.5);
    }
    return own;
}
