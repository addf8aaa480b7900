// A sum of Gerstner waves. The water labelled a is at
//   θ = k d·a − ω t + φ      horizontal = a − Σ c A d sin θ      height = level + Σ A cos θ
// Angles are in turns, and the host reduces φ − ω t in float64.

enum { MAX_NEWTON_STEPS = 1000 }; // four are usual; only a cusp takes hundreds

typedef struct {
    GLOBAL const scalar* water;
    int wave_count;
    GLOBAL const scalar* shared_phases; // per wave, when all points have one time
    GLOBAL const real* own_phases;      // otherwise per wave, own_stride apart
    int own_stride;                     // 0 selects the shared phases
    int group_stride;                   // from one lane group's own phases to the next one's
} Sea;

FUNCTION GLOBAL const scalar* wave_of(Sea sea, int index) {
    return sea.water + WATER_WAVES + index * WAVE_SIZE;
}

FUNCTION Sea for_group(Sea sea, int group) {
    if (sea.own_stride != 0) {
        sea.own_phases += group * sea.group_stride;
    }
    return sea;
}

FUNCTION real phase_of(Sea sea, int index) {
    return sea.own_stride != 0 ? sea.own_phases[index * sea.own_stride]
                               : splat(sea.shared_phases[index]);
}

FUNCTION real wave_angle(Sea sea, int index, Label a, real phase) {
    GLOBAL const scalar* wave = wave_of(sea, index);
    return fused(a.x, splat(wave[WAVE_TURNS_X]), fused(a.y, splat(wave[WAVE_TURNS_Y]), phase));
}

// A sine is one long chain of dependent arithmetic. To keep the processor's pipes full, `count`
// lane groups take turns at each wave, and their angles are found one wave ahead. Callers pass a
// constant `count`, so that all of this stays in registers. A cosine is the sine of a quarter turn
// more.
FUNCTION real angle_at(Sea sea, int wave, int group, const Label* labels, int for_cosine) {
    const real phase = phase_of(for_group(sea, group), wave);
    return within_half_turn(
        wave_angle(sea, wave, labels[group], for_cosine ? phase + NUM(0.25) : phase));
}

// Adds a wave's sway to each sum or, with `rises`, its height to each sum's x.
FUNCTION void add_wave(Sea sea, int wave, int is_last, int rises, int count, const Label* labels,
                       real* angles, Label* sums) {
    GLOBAL const scalar* fields = wave_of(sea, wave);
    for (int group = 0; group < count; ++group) {
        const real sine = unscaled_sine(angles[group]);
        if (!is_last) {
            angles[group] = angle_at(sea, wave + 1, group, labels, rises);
        }
        sums[group].x =
            fused(sine, splat(fields[rises ? WAVE_AMPLITUDE : WAVE_SWAY_X]), sums[group].x);
        if (!rises) {
            sums[group].y = fused(sine, splat(fields[WAVE_SWAY_Y]), sums[group].y);
        }
    }
}

FUNCTION void sum_waves(Sea sea, int rises, int count, const Label* labels, Label* sums) {
    for (int group = 0; group < count; ++group) {
        sums[group].x = sums[group].y = zero();
    }
    if (sea.wave_count > 0) {
        real angles[GROUPS_AT_ONCE];
        for (int group = 0; group < count; ++group) {
            angles[group] = angle_at(sea, 0, group, labels, rises);
        }
        for (int wave = 0; wave + 1 < sea.wave_count; ++wave) {
            add_wave(sea, wave, 0, rises, count, labels, angles, sums);
        }
        add_wave(sea, sea.wave_count - 1, 1, rises, count, labels, angles, sums);
    }
}

// One step of what games do, a ← p − offset(a), for lane groups of points that lie `stride` apart.
FUNCTION void better_labels(Sea sea, int count, GLOBAL const real* x, GLOBAL const real* y,
                            int stride, Label* labels) {
    Label back[GROUPS_AT_ONCE];
    sum_waves(sea, 0, count, labels, back);
    for (int group = 0; group < count; ++group) {
        labels[group].x = fused(back[group].x, splat(SINE_SCALE), x[group * stride]);
        labels[group].y = fused(back[group].y, splat(SINE_SCALE), y[group * stride]);
    }
}

// `sway` is WAVE_SWAY_X, or WAVE_ORBIT_X for the water that a chop of 1 would give.
FUNCTION Patch swaying_patch(Sea sea, Label a, int sway) {
    Patch patch = {zero_vector(), zero_vector(), {one(), zero(), zero()}, {zero(), one(), zero()}};
    for (int index = 0; index < sea.wave_count; ++index) {
        GLOBAL const scalar* wave = wave_of(sea, index);
        const real angle = wave_angle(sea, index, a, phase_of(sea, index));
        const real sine = sine_of_turns(angle);
        const real cosine = cosine_of_turns(angle);
        const Vector moved = {sine * -wave[sway], sine * -wave[sway + 1],
                              cosine * wave[WAVE_AMPLITUDE]};
        const Vector slope = {cosine * wave[sway], cosine * wave[sway + 1],
                              sine * wave[WAVE_AMPLITUDE]}; // −∂moved/∂θ
        patch.displacement = vec_add(patch.displacement, moved);
        patch.velocity = vec_add(patch.velocity, vec_scale(slope, splat(wave[WAVE_FREQUENCY])));
        patch.along_x =
            vec_sub(patch.along_x, vec_scale(slope, splat(TWO_PI * wave[WAVE_TURNS_X])));
        patch.along_y =
            vec_sub(patch.along_y, vec_scale(slope, splat(TWO_PI * wave[WAVE_TURNS_Y])));
    }
    return patch;
}

FUNCTION Patch patch_at(Sea sea, Label a) { return swaying_patch(sea, a, WAVE_SWAY_X); }

FUNCTION real label_tolerance(GLOBAL const scalar* water, Label p) {
    return (magnitude(p.x) + magnitude(p.y) + water[WATER_SWAY]) * (NUM(16.0) * EPSILON);
}

ROUTINE void climb_waves(const Sea* sea, const Label* p, Label* a) {
    SheetSearch search;
    start_sheet_search(&search, *p, *a, label_tolerance(sea->water, *p),
                       sea->water[WATER_FOLD_REACH]);
    while (take_sheet_step(&search, patch_at(*sea, search.at))) {
    }
    *a = search.best;
}

// The miss is the gradient of a potential whose Hessian changes by at most WATER_CURVATURE per
// meter. Lifting the Hessian's least eigenvalue to √(curvature |g|) makes every Newton step lower
// that potential, so this converges with no line search, even on a fold.
FUNCTION Label solve_label(Sea sea, Label p) {
    const real tolerance = label_tolerance(sea.water, p);
    Label a = p;
    mask unsolved = tolerance > zero();
    for (int attempt = 0; attempt < MAX_NEWTON_STEPS && any_lane(unsolved); ++attempt) {
        const Patch patch = patch_at(sea, a);
        const Label miss = miss_of(patch, a, p);
        const real distance = square_root(miss.x * miss.x + miss.y * miss.y);
        const real least_slope =
            square_root(distance * sea.water[WATER_CURVATURE]) + NUM(64.0) * EPSILON;
        a = newton_step(patch, a, miss, least_slope, unsolved);
        unsolved = unsolved & (distance > tolerance);
    }
    if (sea.water[WATER_FOLD_REACH] > NUM(0.0)) {
        // These copies keep the callers' own values in registers.
        const Sea same = sea;
        const Label point = p;
        Label top = a;
        climb_waves(&same, &point, &top);
        return top;
    }
    return a;
}

// The labels of up to GROUPS_AT_ONCE lane groups of points, which lie `stride` apart.
FUNCTION void find_labels(Sea sea, int iterations, int count, GLOBAL const real* x,
                          GLOBAL const real* y, int stride, Label* labels) {
    const int sways = sea.water[WATER_SWAY] != NUM(0.0);
    for (int group = 0; group < count; ++group) {
        const Label p = {x[group * stride], y[group * stride]};
        labels[group] =
            sways && iterations == TO_TOLERANCE ? solve_label(for_group(sea, group), p) : p;
    }
    for (int iteration = 0; sways && iteration < iterations; ++iteration) {
        better_labels(sea, count, x, y, stride, labels);
    }
}

FUNCTION void label_heights(Sea sea, int count, const Label* labels, GLOBAL real* heights,
                            int stride) {
    Label rises[GROUPS_AT_ONCE];
    sum_waves(sea, 1, count, labels, rises);
    for (int group = 0; group < count; ++group) {
        heights[group * stride] =
            fused(rises[group].x, splat(SINE_SCALE), splat(sea.water[WATER_LEVEL]));
    }
}

FUNCTION void find_heights(Sea sea, int iterations, int count, GLOBAL const real* x,
                           GLOBAL const real* y, int stride, GLOBAL real* heights) {
    Label labels[GROUPS_AT_ONCE];
    find_labels(sea, iterations, count, x, y, stride, labels);
    label_heights(sea, count, labels, heights, stride);
}

// One step of the search for `count` lane groups or, as the last step, their heights.
FUNCTION void step_groups(Sea sea, int is_last, int count, GLOBAL const real* x,
                          GLOBAL const real* y, Label* labels, GLOBAL real* heights) {
    if (is_last) {
        label_heights(sea, count, labels, heights, INTERLEAVE);
    } else {
        better_labels(sea, count, x, y, INTERLEAVE, labels);
    }
}

// Each step waits for the one before it, so several sets of lane groups take turns at each.
enum { GROUPS_IN_TURN = GROUPS_AT_ONCE == 1 ? 1 : 4 * GROUPS_AT_ONCE };

FUNCTION void find_heights_in_turn(Sea sea, int iterations, int count, GLOBAL const real* x,
                                   GLOBAL const real* y, GLOBAL real* heights) {
    Label labels[GROUPS_IN_TURN];
    for (int group = 0; group < count; ++group) {
        labels[group].x = AT(x, group);
        labels[group].y = AT(y, group);
    }
    for (int left = sea.water[WATER_SWAY] != NUM(0.0) ? iterations : 0; left >= 0; --left) {
        // The sizes are constants, and a set of one is taken only where it must be.
        for (int first = 0; first < count;) {
            const int rest = count - first;
            if (rest == GROUPS_AT_ONCE || rest > GROUPS_AT_ONCE + 2) {
                step_groups(sea, left == 0, GROUPS_AT_ONCE, &AT(x, first), &AT(y, first),
                            labels + first, &AT(heights, first));
                first += GROUPS_AT_ONCE;
            } else if (GROUPS_AT_ONCE > 3 && rest >= 3) {
                step_groups(sea, left == 0, 3, &AT(x, first), &AT(y, first), labels + first,
                            &AT(heights, first));
                first += 3;
            } else {
                step_groups(sea, left == 0, 1, &AT(x, first), &AT(y, first), labels + first,
                            &AT(heights, first));
                first += 1;
            }
        }
    }
}

// The water stage of a frame, for `count` lane groups of points.
FUNCTION void sample_heights(Sea sea, int iterations, int count, GLOBAL const real* x,
                             GLOBAL const real* y, GLOBAL real* heights) {
    if (GROUPS_AT_ONCE > 1 && iterations != TO_TOLERANCE) {
        for (int first = 0; first < count; first += GROUPS_IN_TURN) {
            const int rest = count - first;
            find_heights_in_turn(sea, iterations, rest < GROUPS_IN_TURN ? rest : GROUPS_IN_TURN,
                                 &AT(x, first), &AT(y, first), &AT(heights, first));
        }
        return;
    }
    for (int first = 0; first < count; ++first) {
        find_heights(sea, iterations, 1, &AT(x, first), &AT(y, first), INTERLEAVE,
                     &AT(heights, first));
    }
}

// GROUPS_AT_ONCE lane groups of a user's query, from group `first` on. `points` holds every x and
// then every y; `answers` likewise has one row for each component, and `phases` for each wave.
FUNCTION void answer_query(GLOBAL const scalar* water, int wave_count, GLOBAL const scalar* phases,
                           int times_vary, int quantity, int iterations, int first, int row_size,
                           GLOBAL const real* points, GLOBAL real* answers) {
    if (quantity == QUANTITY_HEIGHT && !times_vary && iterations != TO_TOLERANCE) {
        // This constant lets the loops drop a test.
        const Sea at_one_time = {water, wave_count, phases, 0, 0, 0};
        find_heights(at_one_time, iterations, GROUPS_AT_ONCE, points + first,
                     points + row_size + first, 1, answers + first);
        return;
    }
    const Sea all = {
        water, wave_count, phases, (GLOBAL const real*)phases, times_vary ? row_size : 0, 1};
    const Sea sea = for_group(all, first);
    Label labels[GROUPS_AT_ONCE];
    find_labels(sea, iterations, GROUPS_AT_ONCE, points + first, points + row_size + first, 1,
                labels);
    if (quantity == QUANTITY_HEIGHT) {
        label_heights(sea, GROUPS_AT_ONCE, labels, answers + first, 1);
        return;
    }
    for (int group = 0; group < GROUPS_AT_ONCE; ++group) {
        store_of_patch(patch_at(for_group(sea, group), labels[group]), quantity,
                       answers + first + group, row_size);
    }
}
