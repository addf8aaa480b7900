// Locked motions, which keep their starting speeds. Locks in model/body.h defines their axes.

FUNCTION int is_locked(const Model* model, int motion) {
    return HAS_LOCKS && (model->layout.locked >> motion & 1);
}

FUNCTION int has_locks(const Model* model) { return HAS_LOCKS && model->layout.locked != 0; }

// The wrench whose power is this motion's speed.
ROUTINE Wrench direction_of(const Model* model, GLOBAL const real* run, Quaternion turn,
                            int motion) {
    GLOBAL const real* carriage = &AT(run, model->layout.carriage);
    Vector along = {AT(carriage, CARRIAGE_HEADING), AT(carriage, CARRIAGE_HEADING + 1), zero()};
    Vector up = {zero(), zero(), one()};
    if (motion >= ROLL) {
        const Vector forward =
            times(rotation_matrix(turn), load_vector(carriage, CARRIAGE_FORWARD));
        // The floor keeps a body that points straight up finite.
        const real level =
            square_root(larger(forward.x * forward.x + forward.y * forward.y, splat(NUM(1e-6))));
        const Vector heading = {forward.x / level, forward.y / level, zero()};
        const int is_gimballed = !is_locked(model, ROLL) && !is_locked(model, PITCH);
        if (is_gimballed) {
            up = vec_sub(up, vec_scale(heading, forward.z / level));
        }
        const real turns = is_locked(model, YAW) ? AT(carriage, (int)CARRIAGE_SPEEDS + YAW) : one();
        along = pick_vector(turns == zero(), along, heading);
    }
    const Vector axis = motion % 3 == 0   ? along
                        : motion % 3 == 1 ? vector_of(-along.y, along.x, zero())
                                          : up;
    return motion < ROLL ? wrench_of(axis, zero_vector()) : wrench_of(zero_vector(), axis);
}

FUNCTION real lacking_speed(const Model* model, GLOBAL const real* run, State state, int motion,
                            Wrench direction) {
    return AT(run, model->layout.carriage + CARRIAGE_SPEEDS + motion) -
           work_of(direction, twist_of(state.velocity, state.angular_velocity));
}

// The wrench with which a step of dt ends with each locked motion at its speed.
//
// Each direction is first made to leave the earlier ones alone, as in Gram and Schmidt's method
// with the inverse mass as the metric. The directions can then be settled one at a time.
ROUTINE Wrench carriage_wrench(const Model* model, GLOBAL real* run, State state,
                               Twist acceleration, real dt) {
    const int room = model->layout.carriage + CARRIAGE_ROOM;
    int end = room;
    Wrench total = no_wrench();
    for (int motion = SURGE; motion <= YAW; ++motion) {
        if (!is_locked(model, motion)) {
            continue;
        }
        const Wrench direction = direction_of(model, run, state.quaternion, motion);
        Wrench push = direction;
        Twist response = response_to(model, run, state.quaternion, direction);
        for (int earlier = room; earlier < end; earlier += 12) {
            const Wrench other = load_wrench(run, earlier);
            const Twist answer = load_twist(run, earlier + 6);
            const real share = -work_of(other, response) / work_of(other, answer);
            push = wrench_add(push, wrench_scale(other, share));
            response = twist_add(response, answer, share);
        }
        store_wrench(run, end, push);
        store_twist(run, end + 6, response);
        end += 12;
        const real wanted = lacking_speed(model, run, state, motion, direction) / dt;
        const real size =
            (wanted - work_of(direction, acceleration)) / work_of(direction, response);
        acceleration = twist_add(acceleration, response, size);
        total = wrench_add(total, wrench_scale(push, size));
    }
    return total;
}

// Takes out what rounding, or an engine's own changes of velocity, have put into locked motions.
FUNCTION State on_carriage(const Model* model, GLOBAL const real* run, State state) {
    for (int motion = SURGE; has_locks(model) && motion <= YAW; ++motion) {
        if (is_locked(model, motion)) {
            const Wrench along = direction_of(model, run, state.quaternion, motion);
            const Twist change = twist_of(along.force, along.torque);
            state =
                kicked(state, change,
                       lacking_speed(model, run, state, motion, along) / work_of(along, change));
        }
    }
    return state;
}
