// What a body feels of the water's own motion. See MovingWater in model/body.h.
//
// With ν the body's twist and w the water's, both in body axes, the added mass A and the damping B
// act on ν − w. The step already has their parts in ν, so this adds A dw/dt + B w, and the mass of
// the displaced water times its acceleration. The rates are differences between steps.
//
// Under any readback w is as late as the rest, in a delay line of its own. ν is never late.

FUNCTION int has_stations(const Model* model) {
    return HAS_STATIONS && model->layout.station_count > 0;
}

// The arm of a station from the stations' middle, in world axes.
FUNCTION Vector station_arm(GLOBAL const real* moving, Matrix axes, int station) {
    return times(axes, load_vector(moving, MOVING_STATIONS + 4 * station));
}

// All MAX_STATIONS are placed, since the water stage takes whole lane groups.
ROUTINE void place_stations(const Model* model, GLOBAL real* run, const Row* row) {
    GLOBAL real* moving = &AT(run, model->layout.moving_water);
    const Placement placement = placement_of_row(model, run, row);
    const Vector middle =
        vec_add(placement.center, times(placement.axes, load_vector(moving, MOVING_MIDDLE)));
    for (int station = 0; station < MAX_STATIONS; ++station) {
        const Vector arm = station_arm(moving, placement.axes, station);
        AT(moving, MOVING_X + station) = middle.x + arm.x;
        AT(moving, MOVING_Y + station) = middle.y + arm.y;
    }
}

// Fits the water's twist to the sampled velocities, and sends it if the row sends.
ROUTINE void fit_water_twist(const Model* model, GLOBAL real* run, const Row* row) {
    GLOBAL real* moving = &AT(run, model->layout.moving_water);
    const Placement placement = placement_of_row(model, run, row);
    const Matrix axes = placement.axes;
    const real depth = splat(model->layers.water[WATER_LEVEL]) - placement.center.z;
    const real felt =
        larger(smaller(splat(NUM(2.0)) - depth / AT(moving, MOVING_WAVE_DEPTH), one()), zero());
    const int count = model->layout.station_count;
    Vector mean = zero_vector();
    Vector moment = zero_vector();
    for (int station = 0; station < count; ++station) {
        GLOBAL const real* x = &AT(moving, MOVING_VELOCITIES + station);
        const Vector current = current_at(model->layers, AT(moving, MOVING_X + station),
                                          AT(moving, MOVING_Y + station));
        const Vector share = vec_scale(
            vec_add(vec_scale(vector_of(AT(x, 0), AT(x, count), AT(x, 2 * count)), felt), current),
            AT(moving, MOVING_STATIONS + 4 * station + 3));
        mean = vec_add(mean, share);
        moment = vec_add(moment, vec_cross(station_arm(moving, axes, station), share));
    }
    const Vector spin = times(
        axes, times(load_symmetric(moving, MOVING_INVERSE_SPREAD), transposed_times(axes, moment)));
    const Vector middle = times(axes, load_vector(moving, MOVING_MIDDLE));
    const Twist twist = {vec_sub(mean, vec_cross(spin, middle)), spin};
    store_twist(moving, MOVING_TWIST, twist);
    if (row->step[STEP_SENDS] != (scalar)SENDS_NOTHING) {
        store_twist(moving, MOVING_DELAY_LINE + 6 * slot_of(row), twist);
    }
}

FUNCTION Twist late_water_twist(const Model* model, GLOBAL real* moving, const Row* row) {
    const int extrapolates = model->layout.remedy == REMEDY_EXTRAPOLATE;
    for (int which = 0; which <= extrapolates; ++which) {
        fetch(&AT(moving, MOVING_DELAY_LINE), 6, model->layout.slot_count, slot_of(row),
              input_value(row, INPUT_AGE + which), &AT(moving, MOVING_LATE_TWISTS + 6 * which));
    }
    const Twist latest = load_twist(moving, MOVING_LATE_TWISTS);
    if (!extrapolates) {
        return latest;
    }
    return twist_add(latest, twist_add(latest, load_twist(moving, MOVING_LATE_TWISTS + 6), -one()),
                     input_value(row, INPUT_GAIN));
}

// The twist's rate from the last new one to this. It is 0 at first, and is held through a step's
// later stages and while a readback is used again. `slot` tells one readback from the next.
FUNCTION Twist water_acceleration(GLOBAL real* track, const Row* row, Twist twist, real slot) {
    if (is_first_stage(stage_of(row))) {
        const Twist change = twist_add(twist, load_twist(track, 0), -one());
        const real size =
            vec_dot(change.linear, change.linear) + vec_dot(change.angular, change.angular);
        const mask is_new =
            (size > zero()) | (slot < zero()) | (magnitude(slot - AT(track, 13)) > zero());
        const real age = AT(track, 12);
        const real gain = pick(age > zero(), one() / age, zero());
        store_vector(track, 6,
                     pick_vector(is_new, vec_scale(change.linear, gain), load_vector(track, 6)));
        store_vector(track, 9,
                     pick_vector(is_new, vec_scale(change.angular, gain), load_vector(track, 9)));
        store_twist(track, 0, twist);
        AT(track, 12) = pick(is_new, zero(), age) + step_value(row, STEP_DT);
        AT(track, 13) = slot;
    }
    return load_twist(track, 6);
}

// The slot of the readback in use.
FUNCTION real late_slot(const Model* model, const Row* row) {
    const real slot = splat((scalar)slot_of(row)) - input_value(row, INPUT_AGE);
    return pick(slot < zero(), slot + splat((scalar)model->layout.slot_count), slot);
}

// The displaced water's mass times its acceleration, in world axes.
FUNCTION Wrench displaced_inertia(GLOBAL const real* moving, Matrix axes, Twist acceleration) {
    const Vector center = times(axes, load_vector(moving, MOVING_CENTER));
    const Vector masses = {AT(moving, MOVING_SIDEWAYS_MASS), AT(moving, MOVING_SIDEWAYS_MASS),
                           AT(moving, MOVING_MASS)};
    const Vector force =
        vec_mul(masses, vec_add(acceleration.linear, vec_cross(acceleration.angular, center)));
    const Vector turning = times(axes, times(load_symmetric(moving, MOVING_SPREAD),
                                             transposed_times(axes, acceleration.angular)));
    return with_force(
        wrench_of(zero_vector(), vec_mul(vector_of(masses.z, masses.z, masses.x), turning)), center,
        force);
}

// What Kirchhoff's equations (step/integrators.h) and the damping gain when ν becomes ν − w. All is
// in body axes.
FUNCTION Wrench carried_radiation(const Model* model, GLOBAL const real* run, Twist own,
                                  Twist water, Twist acceleration) {
    const int masses = model->layout.added_mass + MATRIX_ADDED_MASS;
    const Twist rate = {vec_sub(acceleration.linear, vec_cross(own.angular, water.linear)),
                        vec_sub(acceleration.angular, vec_cross(own.angular, water.angular))};
    const Twist sum =
        twist_add(times_six(run, masses, rate),
                  times_six(run, model->layout.added_mass + MATRIX_DAMPING, water), one());
    const Twist carried = times_six(run, masses, water);
    Wrench wrench = {vec_add(sum.linear, vec_cross(own.angular, carried.linear)), sum.angular};
    if (model->layout.gyroscopic != GYROSCOPIC_NONE) {
        const Vector relative = times_six(run, masses, twist_add(own, water, -one())).linear;
        wrench.torque = vec_add(
            vec_add(wrench.torque, vec_cross(own.angular, carried.angular)),
            vec_add(vec_cross(own.linear, carried.linear), vec_cross(water.linear, relative)));
    }
    return wrench;
}

// −(linear + quadratic |v|) v along each of three axes, whose terms start at `index`.
FUNCTION Vector resistance_to(GLOBAL const real* run, int index, Vector v) {
    const Vector gains =
        vec_add(load_vector(run, index), vec_mul(load_vector(run, index + 6), vec_abs(v)));
    return vec_scale(vec_mul(gains, v), -one());
}

typedef struct {
    Wrench push; // Its work is the waves'.
    Wrench damping;
} WaterForces;

// With the game's wet volume and readback if `is_late`, and otherwise with the present ones.
ROUTINE WaterForces water_forces(const Model* model, GLOBAL real* run, const Row* row, State state,
                                 real volume, int is_late) {
    const Matrix axes = rotation_matrix(state.quaternion);
    const Twist own = body_twist(state);
    Twist relative = own;
    WaterForces forces = {no_wrench(), no_wrench()};
    if (has_stations(model)) {
        GLOBAL real* moving = &AT(run, model->layout.moving_water);
        const Twist twist =
            is_late ? late_water_twist(model, moving, row) : load_twist(moving, MOVING_TWIST);
        const Twist acceleration =
            water_acceleration(&AT(moving, MOVING_TRACKS + is_late * MOVING_TRACK_SIZE), row, twist,
                               is_late ? late_slot(model, row) : -one());
        const Twist water = in_body_axes(axes, twist.linear, twist.angular);
        relative = twist_add(own, water, -one());
        // The rate is taken along the body's path, and the water itself rises along its own. The
        // spin is the slope of its vertical velocity.
        Twist own_rate = acceleration;
        own_rate.linear.z += vec_cross(twist.angular, vec_sub(twist.linear, state.velocity)).z;
        forces.push = displaced_inertia(moving, axes, own_rate);
        if (model->layout.added_mass != 0) {
            const Wrench carried = wrench_scale(
                carried_radiation(model, run, own, water,
                                  in_body_axes(axes, acceleration.linear, acceleration.angular)),
                AT(moving, MOVING_CARRIES_RADIATION));
            forces.push =
                wrench_add(forces.push, in_world_axes(state, carried.force, carried.torque));
        }
        forces.push = wrench_scale(
            forces.push, smaller(larger(volume, zero()) / AT(moving, MOVING_FULL_VOLUME), one()));
    }
    if (model->layout.wet_damping != 0) {
        forces.damping = wrench_scale(
            in_world_axes(state, resistance_to(run, model->layout.wet_damping, relative.linear),
                          resistance_to(run, model->layout.wet_damping + 3, relative.angular)),
            one_if(volume > zero()));
    }
    return forces;
}
