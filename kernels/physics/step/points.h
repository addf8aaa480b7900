// A body's sample points, and the water over them.

FUNCTION Vector arm_of(const Model* model, GLOBAL const real* run, int point) {
    return load_vector(run, model->layout.arms + 3 * point);
}

// With slopes, the water is also sampled to the west, east, south and north of each sampled point.
FUNCTION int has_slopes(const Model* model) {
    return GENERAL_STEP && model->layout.sample_count > model->layout.height_count;
}

// The state from which a row starts. Under a state delay, the game's own rows see an old one.
FUNCTION State state_of_row(const Model* model, GLOBAL const real* run, const Row* row) {
    if (GENERAL_STEP && model->layout.state_delay > 0 && stage_of(row) >= STAGE_REQUEST) {
        State old = load_state(run, model->layout.old_states);
        old.quaternion = normalized(old.quaternion); // A growth run has rescaled it.
        return old;
    }
    return load_state(run, RUN_STATE);
}

// Where a body is taken to be. The arm of a point is axes × (point − center of mass).
typedef struct {
    Vector center; // m, the center of mass in the world
    Matrix axes;
    Vector center_of_mass; // m, in the frame of the sample points
} Placement;

FUNCTION Placement placement_at(GLOBAL const real* run, State state) {
    const Placement placement = {state.center, rotation_matrix(state.quaternion),
                                 load_vector(run, RUN_CENTER_OF_MASS)};
    return placement;
}

// A row that looks ahead takes each point along its own velocity, so arm + lead ω × arm.
FUNCTION Placement placement_of_row(const Model* model, GLOBAL const real* run, const Row* row) {
    const State state = state_of_row(model, run, row);
    Placement placement = placement_at(run, state);
    if (GENERAL_STEP && looks_ahead(row)) {
        const real lead = step_value(row, STEP_LEAD);
        const Vector turn = vec_scale(state.angular_velocity, lead);
        const Matrix axes = placement.axes;
        placement.center = vec_add(state.center, vec_scale(state.velocity, lead));
        placement.axes.x = transposed_times(axes, vector_of(one(), -turn.z, turn.y));
        placement.axes.y = transposed_times(axes, vector_of(turn.z, one(), -turn.x));
        placement.axes.z = transposed_times(axes, vector_of(-turn.y, turn.x, one()));
    }
    return placement;
}

FUNCTION Vector arm_to(Placement placement, GLOBAL const scalar* point) {
    return times(placement.axes, vec_sub(splat_vector(point), placement.center_of_mass));
}

FUNCTION void store_placement(const Model* model, GLOBAL real* run, Placement placement) {
    AT(run, RUN_PLACED_HEIGHT) = placement.center.z;
    if (model->layout.cell_count > 0) {
        store_vector(run, RUN_PLACED_AXES, placement.axes.x);
        store_vector(run, RUN_PLACED_AXES + 3, placement.axes.y);
        store_vector(run, RUN_PLACED_AXES + 6, placement.axes.z);
    }
}

FUNCTION void place_some(const Model* model, GLOBAL real* run, Placement placement, int first,
                         int end) {
    for (int index = first; index < end; ++index) {
        const Vector arm = arm_to(placement, point_of(model, index));
        store_vector(run, model->layout.arms + 3 * index, arm);
        if (index < model->layout.height_count) {
            AT(run, model->layout.world_x + index) = placement.center.x + arm.x;
            AT(run, model->layout.world_y + index) = placement.center.y + arm.y;
        }
    }
}

FUNCTION void place_points(const Model* model, GLOBAL real* run, Placement placement) {
    store_placement(model, run, placement);
    place_some(model, run, placement, 0, model->layout.placed_count);
    const int sampled = model->layout.height_count;
    GLOBAL real* x = &AT(run, model->layout.world_x);
    GLOBAL real* y = &AT(run, model->layout.world_y);
    for (int extra = 0; has_slopes(model) && extra < 4 * sampled; ++extra) {
        const scalar shift = extra % 2 == 0 ? -SLOPE_STEP : SLOPE_STEP;
        AT(x, sampled + extra) = AT(x, extra / 4) + (extra % 4 < 2 ? shift : NUM(0.0));
        AT(y, sampled + extra) = AT(y, extra / 4) + (extra % 4 < 2 ? NUM(0.0) : shift);
    }
}

// The first stage of a row: it places the sample points in the world.
FUNCTION void place_row(const Model* model, GLOBAL real* run, const Row* row) {
    store_own_phases(model, run, row);
    place_points(model, run, placement_of_row(model, run, row));
}

// The water's height over a sampled point (m), negative where the point is dry. With
// `in_calm_water` the water is taken as flat.
FUNCTION real depth_of(const Model* model, GLOBAL const real* run, int point, int in_calm_water) {
    const real height = in_calm_water ? splat(model->layers.water[WATER_LEVEL])
                                      : AT(run, model->layout.heights + point);
    return (height - AT(run, RUN_PLACED_HEIGHT)) - arm_of(model, run, point).z;
}

// The surface's unit normal over a sampled point, by central differences.
FUNCTION Vector normal_at(const Model* model, GLOBAL const real* run, int point) {
    GLOBAL const real* around =
        &AT(run, model->layout.heights + model->layout.height_count + 4 * point);
    const Vector normal = {AT(around, 0) - AT(around, 1), AT(around, 2) - AT(around, 3),
                           splat(SLOPE_STEP + SLOPE_STEP)};
    return vec_scale(normal, one() / square_root(vec_dot(normal, normal)));
}

// The surface water's own velocity over a point, apart from any current (m/s). It is zero unless
// the law has it sampled.
FUNCTION Vector water_velocity_at(const Model* model, GLOBAL const real* run, int point) {
    const int count = model->layout.velocity_count;
    if (!GENERAL_STEP || point >= count) {
        return zero_vector();
    }
    GLOBAL const real* x = &AT(run, model->layout.velocities + point);
    return vector_of(AT(x, 0), AT(x, count), AT(x, 2 * count));
}

// How much of the height of an element, from −radius to radius, is under water.
FUNCTION real wet_span(real depth, scalar radius) {
    return smaller(larger(depth + radius, zero()), splat(radius + radius));
}

// The slip, which is the velocity of a point of the body relative to the current.
FUNCTION Vector slip_at(const Model* model, State state, Vector arm) {
    const Vector velocity = vec_add(state.velocity, vec_cross(state.angular_velocity, arm));
    if (!GENERAL_STEP) {
        return velocity;
    }
    return vec_sub(velocity,
                   current_at(model->layers, state.center.x + arm.x, state.center.y + arm.y));
}

// The angular momentum I ω, in world axes.
FUNCTION Vector angular_momentum(GLOBAL const real* run, State state) {
    const Matrix world_from_body = rotation_matrix(state.quaternion);
    const Vector spin = transposed_times(world_from_body, state.angular_velocity);
    return times(world_from_body, times(load_symmetric(run, RUN_INERTIA), spin));
}

// An upward lift, and the linear drag −rate ρ V slip.
FUNCTION ElementLoad plain_load(const Model* model, GLOBAL const real* run, real volume, real lift,
                                Vector slip) {
    const real drag_per_volume = AT(run, RUN_DRAG_RATE) * -model->layers.water[WATER_DENSITY];
    const ElementLoad load = {
        volume, {zero(), zero(), lift}, vec_scale(slip, drag_per_volume * volume), zero()};
    return load;
}
