// Water as a sum of layers: Gerstner waves or displacement textures, each perhaps carried by a
// flow.
//
// `timing` is the frame's row of numbers that depend on the time alone. Callers that use only part
// of a Patch pay only for that part, since everything here is inlined.

enum { TRUSTED_NEWTON_STEPS = 20, MAX_LAYER_STEPS = 400 };

FUNCTION Patch with_share(Patch sum, Patch part, real share) {
    const Patch result = {vec_add(sum.displacement, vec_scale(part.displacement, share)),
                          vec_add(sum.velocity, vec_scale(part.velocity, share)),
                          vec_add(sum.along_x, vec_scale(part.along_x, share)),
                          vec_add(sum.along_y, vec_scale(part.along_y, share))};
    return result;
}

// A texture is linear in time between two frames. An FFT ocean's second frame, when it has one, is
// the first plus a second's velocity.
FUNCTION Patch texture_patch(Layers layers, GLOBAL const int* entry, GLOBAL const scalar* clock,
                             Label a) {
    const Spot spot = spot_in(layers, entry, a.x, a.y);
    Patch patch = {zero_vector(), zero_vector(), zero_vector(), zero_vector()};
    for (int side = 0; side < (clock[FRAMES_RATE] == NUM(0.0) ? 1 : 2); ++side) {
        const int plane = 3 * (int)clock[FRAMES_FIRST + side];
        const Vector x = filtered(layers, entry, spot, plane);
        const Vector y = filtered(layers, entry, spot, plane + 1);
        const Vector z = filtered(layers, entry, spot, plane + 2);
        const Patch frame = {{x.z, y.z, z.z}, zero_vector(), {x.x, y.x, z.x}, {x.y, y.y, z.y}};
        const scalar rate = side == 0 ? -clock[FRAMES_RATE] : clock[FRAMES_RATE];
        patch = with_share(patch, frame,
                           splat(side == 0 ? NUM(1.0) - clock[FRAMES_BLEND] : clock[FRAMES_BLEND]));
        patch.velocity = vec_add(patch.velocity, vec_scale(frame.displacement, splat(rate)));
    }
    return patch;
}

// One layer's displacement. Its tangents leave out the flat surface's own.
FUNCTION Patch source_patch(Layers layers, GLOBAL const int* entry, GLOBAL const scalar* timing,
                            Label a, int sway) {
    GLOBAL const scalar* clock = timing + entry[ENTRY_TIMING];
    if (entry[ENTRY_ROWS] > 0) {
        return texture_patch(layers, entry, clock, a);
    }
    const Sea sea = {
        layers.water + entry[ENTRY_NUMBERS] - WATER_WAVES, entry[ENTRY_COLUMNS], clock, 0, 0, 0};
    Patch patch = swaying_patch(sea, a, sway);
    patch.along_x.x -= one();
    patch.along_y.y -= one();
    return patch;
}

FUNCTION Vector along(Patch patch, real x, real y) {
    return vec_add(vec_scale(patch.along_x, x), vec_scale(patch.along_y, y));
}

// The two-phase blend (1 − w) f(a − u T p₀) + w f(a − u T p₁), with its derivatives. A layer with
// no flow is one phase of weight 1 that is never shifted.
FUNCTION Patch swaying_layers(Layers layers, GLOBAL const scalar* timing, Label a, int sway) {
    const int flow_count = layers.table[TABLE_FLOW_COUNT];
    Patch sum = {zero_vector(), zero_vector(), {one(), zero(), zero()}, {zero(), one(), zero()}};
    for (int index = 0; index < layers.table[TABLE_LAYER_COUNT]; ++index) {
        GLOBAL const int* entry = entry_of(layers, flow_count + index);
        const int flows = entry[ENTRY_FLOW] >= 0;
        GLOBAL const scalar* phase = timing;
        Vector u = zero_vector(); // slopes, then the value
        Vector v = zero_vector();
        if (flows) {
            GLOBAL const int* flow = entry_of(layers, entry[ENTRY_FLOW]);
            const Spot spot = spot_in(layers, flow, a.x, a.y);
            u = filtered(layers, flow, spot, 0);
            v = filtered(layers, flow, spot, 1);
            phase += flow[ENTRY_TIMING];
        }
        for (int side = 0; side <= flows; ++side) {
            const scalar age = flows ? phase[side * PHASE_SIZE + PHASE_AGE] : NUM(0.0);
            const scalar weight = flows ? phase[side * PHASE_SIZE + PHASE_WEIGHT] : NUM(1.0);
            const scalar fading = flows ? phase[side * PHASE_SIZE + PHASE_FADING] : NUM(0.0);
            const Label upstream = {a.x - u.z * age, a.y - v.z * age};
            const Patch there = source_patch(layers, entry, timing, upstream, sway);
            const Patch here = {there.displacement, vec_sub(there.velocity, along(there, u.z, v.z)),
                                along(there, one() - u.x * age, v.x * -age),
                                along(there, u.y * -age, one() - v.y * age)};
            sum = with_share(sum, here, splat(weight));
            sum.velocity = vec_add(sum.velocity, vec_scale(there.displacement, splat(fading)));
        }
    }
    return sum;
}

FUNCTION Patch layered_patch(Layers layers, GLOBAL const scalar* timing, Label a) {
    return swaying_layers(layers, timing, a, WAVE_SWAY_X);
}

ROUTINE void climb_layers(const Layers* layers, GLOBAL const scalar* timing, const Label* p,
                          Label* a) {
    SheetSearch search;
    start_sheet_search(&search, *p, *a, label_tolerance(layers->water, *p),
                       layers->water[WATER_FOLD_REACH]);
    while (take_sheet_step(&search, layered_patch(*layers, timing, search.at))) {
    }
    *a = search.best;
}

// Newton's method, damped where the surface nearly folds. It can circle between two texels, so
// after a while it gives way to the games' own slower, surer step.
FUNCTION Label solve_layered_label(Layers layers, GLOBAL const scalar* timing, Label p) {
    const real tolerance = label_tolerance(layers.water, p);
    Label a = p;
    mask unsolved = tolerance > zero();
    for (int attempt = 0; attempt < MAX_LAYER_STEPS && any_lane(unsolved); ++attempt) {
        const Patch patch = layered_patch(layers, timing, a);
        const Label miss = miss_of(patch, a, p);
        const real least_slope = splat(attempt < TRUSTED_NEWTON_STEPS ? NUM(0.25) : NUM(1.0));
        a = newton_step(patch, a, miss, least_slope, unsolved);
        unsolved = unsolved & (magnitude(miss.x) + magnitude(miss.y) > tolerance);
    }
    if (layers.water[WATER_FOLD_REACH] > NUM(0.0)) {
        const Layers same = layers;
        const Label point = p;
        Label top = a;
        climb_layers(&same, timing, &point, &top);
        return top;
    }
    return a;
}

FUNCTION Label find_layered_label(Layers layers, GLOBAL const scalar* timing, int iterations,
                                  real x, real y) {
    const Label p = {x, y};
    Label a = p;
    if (layers.water[WATER_SWAY] == NUM(0.0)) {
        return a;
    }
    if (iterations == TO_TOLERANCE) {
        return solve_layered_label(layers, timing, p);
    }
    for (int iteration = 0; iteration < iterations; ++iteration) {
        const Vector moved = layered_patch(layers, timing, a).displacement;
        a.x = p.x - moved.x;
        a.y = p.y - moved.y;
    }
    return a;
}

FUNCTION real layered_height(Layers layers, GLOBAL const scalar* timing, Label a) {
    return layered_patch(layers, timing, a).displacement.z + layers.water[WATER_LEVEL];
}

// The water stage of a frame, for `count` lane groups of points.
FUNCTION void sample_layers(Layers layers, GLOBAL const scalar* timing, int iterations, int count,
                            GLOBAL const real* x, GLOBAL const real* y, GLOBAL real* heights) {
    for (int group = 0; group < count; ++group) {
        const Label a = find_layered_label(layers, timing, iterations, AT(x, group), AT(y, group));
        AT(heights, group) = layered_height(layers, timing, a);
    }
}

// The water's own velocity over one lane group of points, in a water of waves or of layers. Its
// three components go `stride` scalars apart.
ROUTINE void sample_velocity(Layers layers, int wave_count, GLOBAL const scalar* timing,
                             int iterations, int takes_orbits, GLOBAL const real* x,
                             GLOBAL const real* y, GLOBAL scalar* to, int stride) {
    const int sway = takes_orbits ? WAVE_ORBIT_X : WAVE_SWAY_X;
    Vector velocity;
    if (HAS_LAYERS && layers.table[TABLE_LAYER_COUNT] > 0) {
        const Label a = find_layered_label(layers, timing, iterations, *x, *y);
        velocity = swaying_layers(layers, timing, a, sway).velocity;
    } else {
        const Sea sea = {layers.water, wave_count, timing, 0, 0, 0};
        Label a;
        find_labels(sea, iterations, 1, x, y, 1, &a);
        velocity = swaying_patch(sea, a, sway).velocity;
    }
    *(GLOBAL real*)to = velocity.x;
    *(GLOBAL real*)(to + stride) = velocity.y;
    *(GLOBAL real*)(to + stride + stride) = velocity.z;
}

// This is answer_query for a water of layers, whose points must share one time.
FUNCTION void answer_layered_query(Layers layers, GLOBAL const scalar* timing, int quantity,
                                   int iterations, int first, int row_size,
                                   GLOBAL const real* points, GLOBAL real* answers) {
    for (int group = first; group < first + GROUPS_AT_ONCE; ++group) {
        const real x = points[group];
        const real y = points[row_size + group];
        const Label a = find_layered_label(layers, timing, iterations, x, y);
        if (quantity == QUANTITY_HEIGHT) {
            answers[group] = layered_height(layers, timing, a);
        } else {
            Patch patch = layered_patch(layers, timing, a);
            patch.velocity = vec_add(patch.velocity, current_at(layers, x, y));
            store_of_patch(patch, quantity, answers + group, row_size);
        }
    }
}
