// These functions complete a law that stores one wrench of buoyancy and one of drag.

FUNCTION Wrench buoyancy_wrench(const Model* model, GLOBAL const real* run) {
    return load_wrench(run, model->layout.buoyancy);
}

FUNCTION Wrench drag_wrench(const Model* model, GLOBAL const real* run) {
    return load_wrench(run, model->layout.drag);
}

// The remedy `linearize` takes forward differences of the buoyancy in heave, roll and pitch, and of
// the drag in the six velocities, with the heights held.

FUNCTION real choose_step(int variable, int wanted, real step) {
    return variable == wanted ? step : zero();
}

FUNCTION Vector choose_steps(int variable, int first, real step) {
    return vector_of(choose_step(variable, first, step), choose_step(variable, first + 1, step),
                     choose_step(variable, first + 2, step));
}

FUNCTION int wrench_changed_by(const Model* model, int variable) {
    return variable < LINEAR_POSES ? model->layout.buoyancy : model->layout.drag;
}

ROUTINE void store_derivatives(const Model* model, GLOBAL real* run, State state,
                               Evaluation evaluation) {
    const int columns = model->layout.readback + STATE_SIZE;
    const real step = splat(DIFFERENCE_STEP); // rad, m/s, rad/s, or reaches
    const real heave_step = step * AT(run, RUN_REACH);
    // The last pass changes nothing, and so restores the arms and the stored forces.
    for (int variable = 0; variable <= LINEAR_VARIABLES; ++variable) {
        State moved = state;
        moved.center.z += choose_step(variable, 0, heave_step);
        if (variable == 1 || variable == 2) {
            moved.quaternion =
                composed(rotation_by(choose_steps(variable, 1, step)), state.quaternion);
        }
        moved.velocity = vec_add(state.velocity, choose_steps(variable, 3, step));
        moved.angular_velocity = vec_add(state.angular_velocity, choose_steps(variable, 6, step));
        place_points(model, run, placement_at(run, moved));
        compute_forces(model, run, moved, evaluation);
        if (variable < LINEAR_VARIABLES) {
            store_wrench(run, columns + 6 * variable,
                         load_wrench(run, wrench_changed_by(model, variable)));
        }
    }
    store_state(run, model->layout.readback, state);
    for (int variable = 0; variable < LINEAR_VARIABLES; ++variable) {
        for (int part = 0; part < 6; ++part) {
            const real change = AT(run, columns + 6 * variable + part) -
                                AT(run, wrench_changed_by(model, variable) + part);
            AT(run, columns + 6 * variable + part) = change / (variable == 0 ? heave_step : step);
        }
    }
}

ROUTINE void correct_forces(const Model* model, GLOBAL real* run, State state) {
    const State then = load_state(run, model->layout.readback);
    const Vector half_turn = composed(state.quaternion, conjugate(then.quaternion)).axis;
    const Vector faster = vec_sub(state.velocity, then.velocity);
    const Vector spun = vec_sub(state.angular_velocity, then.angular_velocity);
    const real changes[LINEAR_VARIABLES] = {state.center.z - then.center.z,
                                            half_turn.x * NUM(2.0),
                                            half_turn.y * NUM(2.0),
                                            faster.x,
                                            faster.y,
                                            faster.z,
                                            spun.x,
                                            spun.y,
                                            spun.z};
    const int late =
        model->layout.readback_mode == READBACK_FORCE ? LINEAR_VARIABLES : LINEAR_POSES;
    for (int variable = 0; variable < late; ++variable) {
        const int stored = wrench_changed_by(model, variable);
        const Wrench column = load_wrench(run, model->layout.readback + STATE_SIZE + 6 * variable);
        store_wrench(run, stored,
                     wrench_add(load_wrench(run, stored), wrench_scale(column, changes[variable])));
    }
}
