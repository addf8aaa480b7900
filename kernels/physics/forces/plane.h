// The force law that takes the water as one plane, sampled at point 0. See frame.h for what a law
// defines; it follows prisms.h, and wrenches.h completes it.

// realtime/samples.cpp packs the settings in this order, and model/game_laws.h gives their units.
enum PlaneSetting { PLANE_RATIO, PLANE_LINEAR_DRAG, PLANE_ANGULAR_DRAG, PLANE_VOLUME, PLANE_BOX };

// The prisms of prisms.h are exact under any plane.
FUNCTION Displaced displaced_now(const Model* model, GLOBAL const real* run) {
    Vector normal = vector_of(zero(), zero(), one());
    if (has_slopes(model)) {
        normal = normal_at(model, run, 0);
        normal = vec_scale(normal, one() / normal.z);
    }
    const real at_center = depth_of(model, run, 0, 0) + vec_dot(normal, arm_of(model, run, 0));
    Sum sum = start_sum(model);
    FOR_EACH_TERM (index, model, sum) {
        const Matrix arms = face_arms(model, run, cell_of(model, index, 3));
        const Vector depth =
            vec_sub(vector_of(at_center, at_center, at_center), times(arms, normal));
        if (is_wet_anywhere(depth)) {
            sum.slice.displaced = with_prism(sum.slice.displaced, arms, depth);
        }
    }
    return total_of_prisms(finish_sum(model, &sum).displaced);
}

// The density that the ratio stands for, over the water's.
FUNCTION real relative_density(const Model* model, GLOBAL const real* run) {
    const scalar ratio = setting(model, PLANE_RATIO);
    const scalar displaced = setting(model, PLANE_VOLUME) * model->layers.water[WATER_DENSITY];
    return ratio == NUM(0.0) ? one() : AT(run, RUN_MASS) * (ratio / displaced);
}

// A row that only sends a request has no step of its own, and takes the last one's length.
FUNCTION real step_length(const Model* model, GLOBAL real* run, Evaluation evaluation) {
    if (stage_of(evaluation.row) == STAGE_REQUEST) {
        return AT(run, model->layout.law_memory + TRACK_VALUES);
    }
    const int kept = renew_values(model, run, evaluation);
    if (kept != 0) {
        AT(run, kept) = step_value(evaluation.row, STEP_DT);
    }
    return step_value(evaluation.row, STEP_DT);
}

// The share of a drag that is left when the change that it makes may not outdo the velocity.
FUNCTION real without_overshoot(Vector change, Vector velocity) {
    const real wanted = vec_dot(change, change);
    const real most = vec_dot(velocity, velocity);
    return pick(wanted > most, square_root(most / wanted), one());
}

// −½ ρ C A |v| v at the center of buoyancy, with A the shadow of the body's whole box along v, and
// a torque −C m (V / V_total) l² ω, with l the mean of the box's sides.
FUNCTION Wrench plane_drag(const Model* model, GLOBAL const real* run, State state,
                           Displaced displaced, real dt) {
    const Matrix world_from_body = rotation_matrix(state.quaternion);
    const Vector box = vector_setting(model, PLANE_BOX);
    const real mass = AT(run, RUN_MASS);

    // Rounding can put the center of a sliver anywhere.
    Vector center = vec_scale(displaced.moment, one() / displaced.volume);
    center = pick_vector(length_of(center) < AT(run, RUN_REACH), center, zero_vector());
    const Vector slip = slip_at(model, state, center);
    const Vector own = transposed_times(world_from_body, slip);
    const real swept = magnitude(own.x) * box.y * box.z + magnitude(own.y) * box.z * box.x +
                       magnitude(own.z) * box.x * box.y; // m³/s, A |v|
    const real density = relative_density(model, run) * model->layers.water[WATER_DENSITY];
    Vector force =
        vec_scale(slip, swept * density * (setting(model, PLANE_LINEAR_DRAG) * NUM(-0.5)));
    force = vec_scale(force, without_overshoot(vec_scale(force, dt / mass), state.velocity));

    const real width = (box.x + box.y + box.z) / NUM(3.0);
    const scalar per_volume = setting(model, PLANE_ANGULAR_DRAG) / setting(model, PLANE_VOLUME);
    Vector torque =
        vec_scale(state.angular_velocity, displaced.volume * mass * width * width * -per_volume);
    const Vector slowing =
        times(load_symmetric(run, RUN_INVERSE_INERTIA), transposed_times(world_from_body, torque));
    torque = vec_scale(torque, without_overshoot(vec_scale(slowing, dt), state.angular_velocity));

    const mask is_wet = displaced.volume > zero();
    return wrench_of(pick_vector(is_wet, force, zero_vector()),
                     pick_vector(is_wet, vec_add(torque, vec_cross(center, force)), zero_vector()));
}

ROUTINE real compute_forces(const Model* model, GLOBAL real* run, State state,
                            Evaluation evaluation) {
    const Displaced displaced = displaced_now(model, run);
    store_wrench(run, model->layout.buoyancy,
                 wrench_scale(archimedes(model, displaced), relative_density(model, run)));
    const real dt = step_length(model, run, evaluation);
    store_wrench(run, model->layout.drag,
                 wrench_add(plane_drag(model, run, state, displaced, dt),
                            drag_at_center(model, run, state, displaced)));
    return displaced.volume;
}

FUNCTION CalmLoad calm_load(const Model* model, GLOBAL const real* run) {
    CalmLoad load = calm_archimedes(model, run, displaced_by_prisms(model, run, 1));
    load.buoyancy = wrench_scale(load.buoyancy, relative_density(model, run));
    load.potential *= relative_density(model, run);
    return load;
}
