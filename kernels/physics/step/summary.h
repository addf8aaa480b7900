// Measures a run as it goes, so that no trajectory is kept. realtime/summary.h has the results.
//
// Every function works on `room`, which holds the SummaryField values. Lanes may reach their marks
// at different steps. A lane's results are copied out at its last step, or where it blows up, and
// what its room takes after that is never read.

enum { STEPS_PER_SUM = 64 }; // The latest terms join the earlier ones this often.

// A run at the start of one physics step.
typedef struct {
    State state;
    real volume;   // m³
    real energy;   // J
    real interval; // s, since the step before
    int step;      // from 0
} Sample;

FUNCTION real one_if(mask condition) { return pick(condition, one(), zero()); }

FUNCTION void add_term(GLOBAL real* room, int sum, real term) {
    AT(room, SUMMARY_LATEST + sum) += term;
}

FUNCTION void keep_largest(GLOBAL real* room, int field, real value) {
    AT(room, field) = larger(AT(room, field), value);
}

FUNCTION void keep_least(GLOBAL real* room, int field, real value) {
    AT(room, field) = smaller(AT(room, field), value);
}

FUNCTION void set_where(mask condition, GLOBAL real* room, int field, real value) {
    AT(room, field) = pick(condition, value, AT(room, field));
}

// Knuth's two-sum keeps what rounding takes, so that float32 suits a run of any length.
FUNCTION void add_exactly(GLOBAL real* room, int sum, real term) {
    const real earlier = AT(room, SUMMARY_EARLIER + sum);
    const real total = earlier + term;
    const real taken = total - earlier;
    AT(room, SUMMARY_ROUNDING + sum) += (earlier - (total - taken)) + (term - taken);
    AT(room, SUMMARY_EARLIER + sum) = total;
}

ROUTINE void join_sums(GLOBAL real* room) {
    for (int sum = 0; sum < SUM_SIZE; ++sum) {
        add_exactly(room, sum, AT(room, SUMMARY_LATEST + sum));
        AT(room, SUMMARY_LATEST + sum) = zero();
    }
}

// The world's z axis in body axes.
FUNCTION Vector up_in_body(Quaternion q) { return rotation_matrix(q).z; }

FUNCTION void observe_errors(GLOBAL real* room, State state, Vector center, Quaternion turn) {
    const Vector apart = vec_sub(state.center, center);
    const Vector chord = vec_sub(up_in_body(state.quaternion), up_in_body(turn));
    const real square = vec_dot(chord, chord);
    const real tilt =
        angle_of(square_root(larger(zero(), NUM(4.0) - square)), square_root(square)) * NUM(2.0);
    // The heading differs by the twist about the vertical of the turn from one pose to the other.
    const Quaternion between = product_of(state.quaternion, conjugate(turn));
    const real twist = angle_of(magnitude(between.w), magnitude(between.axis.z)) * NUM(2.0);
    add_term(room, SUM_HEAVE_ERROR, apart.z * apart.z);
    add_term(room, SUM_TILT_ERROR, tilt * tilt);
    add_term(room, SUM_POSITION_ERROR, apart.x * apart.x + apart.y * apart.y);
    add_term(room, SUM_HEADING_ERROR, twist * twist);
    keep_largest(room, SUMMARY_PEAK_HEAVE_ERROR, magnitude(apart.z));
    keep_largest(room, SUMMARY_PEAK_TILT_ERROR, tilt);
}

FUNCTION Vector add_departure(GLOBAL real* room, int index, Vector value) {
    const Vector departure = vec_sub(value, load_vector(room, SUMMARY_ORIGIN + index));
    const int sum = SUMMARY_LATEST + (int)SUM_DEPARTURE + index;
    store_vector(room, sum, vec_add(load_vector(room, sum), departure));
    return departure;
}

// The sums of the last half. What they take before a lane's own half is dropped there.
FUNCTION void observe_last_half(GLOBAL real* room, Sample sample, Vector up, mask is_over) {
    const State state = sample.state;
    const real step = splat((scalar)sample.step);
    const Vector acceleration = vec_scale(
        vec_sub(state.velocity, load_vector(room, SUMMARY_VELOCITY)), one() / sample.interval);
    const Vector jerk = vec_scale(vec_sub(acceleration, load_vector(room, SUMMARY_ACCELERATION)),
                                  NUM(2.0) / (sample.interval + AT(room, SUMMARY_INTERVAL)));
    add_term(room, SUM_JERK,
             pick(step > AT(room, SUMMARY_JERK_STEP) + NUM(1.0), vec_dot(jerk, jerk), zero()));
    store_vector(room, SUMMARY_VELOCITY, state.velocity);
    store_vector(room, SUMMARY_ACCELERATION, acceleration);
    AT(room, SUMMARY_INTERVAL) = sample.interval;

    const real heave = state.center.z - AT(room, SUMMARY_ORIGIN);
    add_term(room, SUM_DEPARTURE, heave);
    const Vector tilt = add_departure(room, 1, up);
    const Vector speed = add_departure(room, 4, state.velocity);
    const Vector spin = add_departure(room, 7, state.angular_velocity);
    add_term(room, SUM_HEAVE_SQUARE, heave * heave);
    add_term(room, SUM_TILT_SQUARE,
             vec_dot(tilt, times(load_symmetric(room, SUMMARY_RIGHTED), tilt)));
    add_term(room, SUM_LEVEL_SPEED_SQUARE, speed.x * speed.x + speed.y * speed.y);
    add_term(room, SUM_RISE_SQUARE, speed.z * speed.z);
    add_term(room, SUM_SPIN_SQUARE, vec_dot(spin, spin));
    add_term(room, SUM_PUSH_SQUARE,
             acceleration.x * acceleration.x + acceleration.y * acceleration.y);

    AT(room, SUMMARY_LATE_TURNS) += one_if((step > AT(room, SUMMARY_HALF_STEP)) & is_over &
                                           (AT(room, SUMMARY_IS_OVER) == zero()));
    AT(room, SUMMARY_LATE_UPRIGHT) +=
        pick(is_over, zero(), one_if(step >= AT(room, SUMMARY_LAST_QUARTER_STEP)));
}

FUNCTION void observe_motion(GLOBAL real* room, Sample sample, mask is_sane) {
    const State state = sample.state;
    const Vector up = up_in_body(state.quaternion);
    const mask is_over = is_sane & (vec_dot(up, load_vector(room, SUMMARY_TOP)) < zero());
    if (any_lane(splat((scalar)sample.step) >= AT(room, SUMMARY_JERK_STEP))) {
        observe_last_half(room, sample, up, is_over);
    }
    AT(room, SUMMARY_IS_OVER) = one_if(is_over);
    AT(room, SUMMARY_OVER_COUNT) += one_if(is_over);
    keep_least(room, SUMMARY_LOWEST_UP, pick(is_sane, up.z, one()));
    keep_largest(room, SUMMARY_HIGHEST, state.center.z);
    keep_least(room, SUMMARY_LOWEST, state.center.z);
    keep_largest(room, SUMMARY_SPEED_SQUARE, vec_dot(state.velocity, state.velocity));
    keep_largest(room, SUMMARY_SPIN_SQUARE,
                 vec_dot(state.angular_velocity, state.angular_velocity));
    // A body that is switched off has no volume, and is neither wet nor dry.
    const mask is_dry = is_sane & (sample.volume <= zero());
    AT(room, SUMMARY_FLOWN_COUNT) += one_if(is_dry | (is_sane & (sample.volume > zero())));
    AT(room, SUMMARY_DRY_COUNT) += one_if(is_dry);

    const real bounce = AT(room, SUMMARY_BOUNCE);
    const real stopped = pick(bounce > zero(), splat(NUM(2.0)), zero());
    const real reached = pick(state.velocity.z < zero(), larger(bounce, one()), stopped);
    AT(room, SUMMARY_BOUNCE) = reached;
    AT(room, SUMMARY_REBOUND) =
        pick(bounce > one(), larger(AT(room, SUMMARY_REBOUND), state.center.z), state.center.z);
}

// The body's spin in its own axes, about those that nothing rights.
FUNCTION Vector rolling_of(GLOBAL const real* room, Vector own_spin) {
    return times(load_symmetric(room, SUMMARY_FREE), own_spin);
}

FUNCTION real largest_part(Vector a) {
    return larger(larger(magnitude(a.x), magnitude(a.y)), magnitude(a.z));
}

FUNCTION Vector own_spin_of(State state) {
    return transposed_times(rotation_matrix(state.quaternion), state.angular_velocity);
}

FUNCTION void observe_swings(GLOBAL real* room, Sample sample) {
    const Vector spin = own_spin_of(sample.state);
    const Vector rolling = rolling_of(room, spin);
    const Vector turns = vec_add(load_vector(room, SUMMARY_TURNS),
                                 vec_scale(vec_sub(spin, rolling), sample.interval));
    store_vector(room, SUMMARY_TURNS, turns);
    keep_largest(room, SUMMARY_SWINGS + (int)SWING_ROLLING, largest_part(rolling));
    const Vector center = sample.state.center;
    const real motions[6] = {center.x, center.y, center.z, turns.x, turns.y, turns.z};
    for (int index = 0; index < 6; ++index) {
        keep_least(room, SUMMARY_TROUGH + index, motions[index]);
        keep_largest(room, SUMMARY_CREST + index, motions[index]);
        keep_largest(room, SUMMARY_SWINGS + (int)SWING_RISE + index,
                     motions[index] - AT(room, SUMMARY_TROUGH + index));
        keep_largest(room, SUMMARY_SWINGS + (int)SWING_FALL + index,
                     AT(room, SUMMARY_CREST + index) - motions[index]);
    }
}

FUNCTION void set_vector_where(mask condition, GLOBAL real* room, int field, Vector value) {
    store_vector(room, field, pick_vector(condition, value, load_vector(room, field)));
}

ROUTINE void start_swings(mask starts, GLOBAL real* room, const State* state) {
    for (int field = 0; field < SWING_ROLLING; ++field) {
        set_where(starts, room, SUMMARY_SWINGS + field, zero());
    }
    set_where(starts, room, SUMMARY_SWINGS + (int)SWING_ROLLING,
              largest_part(rolling_of(room, own_spin_of(*state))));
    set_vector_where(starts, room, SUMMARY_TURNS, zero_vector());
    for (int field = SUMMARY_TROUGH; field <= SUMMARY_CREST; field += 6) {
        set_vector_where(starts, room, field, state->center);
        set_vector_where(starts, room, field + 3, zero_vector());
    }
}

ROUTINE void start_quarter(mask starts, GLOBAL real* room, const State* state) {
    for (int sum = SUM_DEPARTURE; sum < SUM_SIZE; ++sum) {
        set_where(starts, room, SUMMARY_LATEST + sum, zero());
        set_where(starts, room, SUMMARY_EARLIER + sum, zero());
        set_where(starts, room, SUMMARY_ROUNDING + sum, zero());
    }
    set_where(starts, room, SUMMARY_ORIGIN, state->center.z);
    set_vector_where(starts, room, SUMMARY_ORIGIN + 1, up_in_body(state->quaternion));
    set_vector_where(starts, room, SUMMARY_ORIGIN + 4, state->velocity);
    set_vector_where(starts, room, SUMMARY_ORIGIN + 7, state->angular_velocity);
}

// A step that ends one quarter also starts the next.
ROUTINE void pass_marks(GLOBAL real* room, int number) {
    const real step = splat((scalar)number);
    const State state = load_state(room, SUMMARY_SIZE);
    const mask is_half = step == AT(room, SUMMARY_HALF_STEP);
    const mask is_last_quarter = step == AT(room, SUMMARY_LAST_QUARTER_STEP);
    start_swings(step == AT(room, SUMMARY_SECOND_QUARTER_STEP), room, &state);
    for (int field = 0; field < SWING_SIZE; ++field) {
        set_where(is_half, room, SUMMARY_EARLY_SWINGS + field, AT(room, SUMMARY_SWINGS + field));
    }
    start_swings(is_last_quarter, room, &state);

    start_quarter(is_half, room, &state);
    for (int sum = SUM_DEPARTURE; sum < SUM_SIZE; ++sum) {
        set_where(is_last_quarter, room, SUMMARY_THIRD_QUARTER + sum - SUM_DEPARTURE,
                  AT(room, SUMMARY_EARLIER + sum) +
                      (AT(room, SUMMARY_ROUNDING + sum) + AT(room, SUMMARY_LATEST + sum)));
    }
    start_quarter(is_last_quarter, room, &state);
}

// Settling is measured from the last heave, so it alone needs a number from each step.
typedef struct {
    GLOBAL real* heaves;
    int stride;
} Trace;

// The band is 2% of the largest excursion, and at least 0.1 mm.
ROUTINE void find_settling(mask ends, GLOBAL real* room, Trace trace, int last) {
    const real end = trace.heaves[last * trace.stride];
    const real excursion = larger(AT(room, SUMMARY_HIGHEST) - end, end - AT(room, SUMMARY_LOWEST));
    const real band = larger(excursion * NUM(0.02), splat(NUM(1e-4)));
    real found = zero();
    for (int step = last; step >= 0 && any_lane(ends & (found == zero())); --step) {
        const mask is_outside = magnitude(trace.heaves[step * trace.stride] - end) > band;
        found = pick(is_outside & (found == zero()), splat((scalar)(step + 1)), found);
    }
    AT(room, SUMMARY_UNSETTLED) = found;
}

// Takes the record that follows the room, of a row that starts a physics step.
FUNCTION void observe_step(GLOBAL real* room, int parts, const Row* row, Trace trace,
                           GLOBAL real* results) {
    GLOBAL const real* record = &AT(room, SUMMARY_SIZE);
    const Sample sample = {load_state(record, 0), AT(record, RECORD_VOLUME),
                           AT(record, RECORD_ENERGY), step_value(row, STEP_INTERVAL),
                           (int)row->step[STEP_RECORDS] - 1};
    if (sample.step == 0) {
        AT(room, SUMMARY_FIRST_ENERGY) = sample.energy;
        AT(room, SUMMARY_HIGHEST) = AT(room, SUMMARY_LOWEST) = sample.state.center.z;
    }
    // The energy depends on the whole state, so a NaN anywhere reaches it.
    const mask is_sane = (magnitude(sample.energy) < AT(room, SUMMARY_MAX_ENERGY)) &
                         (AT(room, SUMMARY_IS_LOST) == zero());
    AT(room, SUMMARY_IS_LOST) = pick(is_sane, zero(), one());
    AT(room, SUMMARY_ENERGY) = sample.energy;
    if (parts & SUMMARIZES_MOTION) {
        observe_motion(room, sample, is_sane);
    }
    if (parts & SUMMARIZES_ERRORS) {
        const Vector center = {reference_value(row, 0), reference_value(row, 1),
                               reference_value(row, 2)};
        const Quaternion turn = {
            reference_value(row, 3),
            {reference_value(row, 4), reference_value(row, 5), reference_value(row, 6)}};
        observe_errors(room, sample.state, center, turn);
    }
    if (parts & SUMMARIZES_SETTLING) {
        trace.heaves[sample.step * trace.stride] = sample.state.center.z;
    }
    if (parts & SUMMARIZES_SWINGS) {
        observe_swings(room, sample);
    }
    if (sample.step % STEPS_PER_SUM == 0) {
        join_sums(room);
    }

    const real step = splat((scalar)sample.step);
    if (any_lane((step == AT(room, SUMMARY_SECOND_QUARTER_STEP)) |
                 (step == AT(room, SUMMARY_HALF_STEP)) |
                 (step == AT(room, SUMMARY_LAST_QUARTER_STEP)))) {
        pass_marks(room, sample.step);
    }
    const mask ends =
        (AT(room, SUMMARY_IS_DONE) == zero()) &
        ((step == AT(room, SUMMARY_LAST_STEP)) | (AT(room, SUMMARY_IS_LOST) > zero()));
    if (any_lane(ends)) {
        if (parts & SUMMARIZES_SETTLING) {
            find_settling(ends & is_sane, room, trace, sample.step);
        }
        for (int field = 0; field < SUMMARY_RESULT_SIZE; ++field) {
            set_where(ends, results, field, AT(room, field));
        }
        set_where(ends, room, SUMMARY_IS_DONE, one());
    }
}

FUNCTION int are_summaries_done(const Model* model, GLOBAL const real* run) {
    return !any_lane(AT(run, model->layout.summary + SUMMARY_IS_DONE) == zero());
}

// Takes the record of any row.
FUNCTION void summarize_row(const Model* model, GLOBAL real* run, const Row* row, Trace trace,
                            GLOBAL real* results) {
    GLOBAL real* room = &AT(run, model->layout.summary);
    if (row->step[STEP_RECORDS] != NUM(0.0)) {
        observe_step(room, model->layout.summary_parts, row, trace, results);
    }
    GLOBAL const real* record = &AT(room, SUMMARY_SIZE);
    real work = AT(record, RECORD_WAVE_WORK) - AT(record, RECORD_DRAG_LOSS);
    if (model->layout.has_own_forces) {
        work += AT(record, RECORD_THRUST_WORK) - AT(record, RECORD_RADIATED_ENERGY);
    }
    add_exactly(room, SUM_WORK, work); // The energy's error is a small difference from this sum.
}
