// The force law of Kerner's "Water interaction model for boats in video games": pressure, friction,
// pressure drag and slamming on each triangle. See frame.h for what a law defines; it follows
// prisms.h and powers.h, and wrenches.h completes it.

// realtime/samples.cpp packs the settings in this order, and model/game_laws.h gives their units.
enum TriangleSetting {
    TRIANGLE_SIDEWAYS,
    TRIANGLE_FRICTION,
    TRIANGLE_REYNOLDS, // s/m: the Reynolds number at unit speed
    TRIANGLE_PRESSURE, // linear, quadratic, falloff
    TRIANGLE_SUCTION = TRIANGLE_PRESSURE + 3,
    TRIANGLE_SLAM_ACCELERATION = TRIANGLE_SUCTION + 3,
    TRIANGLE_SLAM_POWER,
    TRIANGLE_TOTAL_AREA // m²
};

// The published forces jump, or have no finite slope, where the flow is square on to a face or
// along it. Within this angle (rad) they fade linearly instead.
#define FADING_ANGLE NUM(1e-3)
#define LEAST_REYNOLDS NUM(1e4) // the friction line has a pole at 100

FUNCTION Displaced displaced_now(const Model* model, GLOBAL const real* run) {
    return displaced_by_prisms(model, run, 0);
}

FUNCTION CalmLoad calm_load(const Model* model, GLOBAL const real* run) {
    return calm_archimedes(model, run, displaced_by_prisms(model, run, 1));
}

// Corner weights m such that ∫ f dA over the wet part is A m · f for any linear f.
FUNCTION Vector wet_weights(Vector depth) {
    const Lone lone = lone_corner(depth);
    const real third = splat(NUM(1.0) / NUM(3.0));
    const Vector t = cut_fractions(lone);
    const Vector shares = with_lone(lone, NUM(4.0) - (t.x + t.y + t.z), t);
    const Vector corner =
        where_cut(lone, vec_scale(shares, t.x * t.y * t.z * third), zero_vector());
    return pick_vector(is_mostly_wet(lone), vec_sub(vector_of(third, third, third), corner),
                       corner);
}

// ½ ρ C_F (kg/m³), with the ITTC 1957 line C_F = 0.075 / (log₁₀ Re − 2)².
FUNCTION real friction_gain(const Model* model, State state) {
    const real speed = length_of(slip_at(model, state, zero_vector()));
    const real reynolds = larger(speed * setting(model, TRIANGLE_REYNOLDS), splat(LEAST_REYNOLDS));
    const real decades = decimal_logarithm(reynolds) - NUM(2.0);
    return (NUM(0.0375) * model->layers.water[WATER_DENSITY] * setting(model, TRIANGLE_FRICTION)) /
           (decades * decades);
}

// (C₁ |v| + C₂ |v|²) cos^f θ (Pa), with the three numbers at `first`. It is 0 for cos θ ≤ 0.
FUNCTION real face_pressure(const Model* model, int first, real speed, real cosine) {
    if (setting(model, first) == NUM(0.0) && setting(model, first + 1) == NUM(0.0)) {
        return zero();
    }
    const real held = larger(cosine, splat(FADING_ANGLE));
    return (speed * setting(model, first + 1) + setting(model, first)) * speed *
           power_of(held, splat(setting(model, first + 2))) * (larger(cosine, zero()) / held);
}

// The force on a unit of wet area. `slamming` is the share of the stopping force, times 2 m / S.
FUNCTION Vector face_stress(const Model* model, Vector normal, Vector slip, real friction,
                            real slamming) {
    const real speed = length_of(slip);
    const real approach = vec_dot(slip, normal);
    const real cosine = approach / speed;
    const Vector along = vec_sub(slip, vec_scale(normal, approach));
    const real shear = friction * speed * speed / larger(length_of(along), speed * FADING_ANGLE);
    const real push = face_pressure(model, TRIANGLE_SUCTION, speed, -cosine) -
                      face_pressure(model, TRIANGLE_PRESSURE, speed, cosine);
    const Vector stress = vec_sub(
        vec_scale(normal, push),
        vec_add(vec_scale(along, shear), vec_scale(slip, slamming * larger(cosine, zero()))));
    return pick_vector(speed > zero(), stress, zero_vector());
}

// Γ = |Δ(wet share × velocity)| / Δt gives min(Γ / Γ_max, 1)^p of the stopping force 2 m v A / S.
FUNCTION real slamming_gain(const Model* model, GLOBAL const real* run, Vector change, real age) {
    const real share = length_of(change) / (age * setting(model, TRIANGLE_SLAM_ACCELERATION));
    return power_of(pick(age > zero(), smaller(share, one()), zero()),
                    splat(setting(model, TRIANGLE_SLAM_POWER))) *
           AT(run, RUN_MASS) * (NUM(2.0) / setting(model, TRIANGLE_TOTAL_AREA));
}

// The horizontal part of −ρ g ∫ depth n dA. The vertical part is the weight of the prisms.
FUNCTION Wrench sideways_pressure(const Model* model, Matrix arms, Vector twice_area,
                                  Vector depth) {
    const Vector weights = clipped_weights(depth);
    const scalar gain = specific_weight(model) / NUM(-24.0);
    const Vector push = {twice_area.x * gain, twice_area.y * gain, zero()};
    return wrench_of(vec_scale(push, weights.x + weights.y + weights.z),
                     vec_cross(transposed_times(arms, weights), push));
}

ROUTINE real compute_forces(const Model* model, GLOBAL real* run, State state,
                            Evaluation evaluation) {
    const int slams = model->layout.remembered_size > 0;
    const int kept = renew_values(model, run, evaluation);
    const real age = slams ? age_of_values(model, run, evaluation) : zero();
    const real friction = friction_gain(model, state);
    Sum sum = start_sum(model);
    FOR_EACH_TERM (index, model, sum) {
        GLOBAL const int* face = cell_of(model, index, 3);
        const Vector depth = face_depths(model, run, face, 0);
        Vector swept = zero_vector(); // m/s
        if (is_wet_anywhere(depth)) {
            const Matrix arms = face_arms(model, run, face);
            const Vector twice_area = vec_cross(vec_sub(arms.y, arms.x), vec_sub(arms.z, arms.x));
            sum.slice.displaced = with_prism(sum.slice.displaced, arms, depth);
            if (setting(model, TRIANGLE_SIDEWAYS) != NUM(0.0)) {
                sum.slice.buoyancy = wrench_add(sum.slice.buoyancy,
                                                sideways_pressure(model, arms, twice_area, depth));
            }

            const Vector weights = wet_weights(depth);
            const real wet_share = weights.x + weights.y + weights.z;
            real slamming = zero();
            if (slams) {
                const Vector middle =
                    vec_scale(vec_add(vec_add(arms.x, arms.y), arms.z), splat(NUM(1.0) / NUM(3.0)));
                swept = vec_scale(slip_at(model, state, middle), wet_share);
                const Vector earlier =
                    load_vector(run, earlier_values(model, evaluation) + 3 * index);
                slamming = slamming_gain(model, run, vec_sub(swept, earlier), age);
            }
            const real size = length_of(twice_area);
            const real wet_area = size * wet_share * NUM(0.5);
            const mask is_wet = wet_area > zero();
            const Vector center =
                pick_vector(is_wet, vec_scale(transposed_times(arms, weights), one() / wet_share),
                            zero_vector());
            const Vector stress = face_stress(model, vec_scale(twice_area, one() / size),
                                              slip_at(model, state, center), friction, slamming);
            sum.slice.drag =
                with_force(sum.slice.drag, center,
                           pick_vector(is_wet, vec_scale(stress, wet_area), zero_vector()));
        }
        if (kept != 0) {
            store_vector(run, kept + 3 * index, swept);
        }
    }
    const Terms total = finish_sum(model, &sum);
    const Displaced displaced = total_of_prisms(total.displaced);
    store_wrench(run, model->layout.buoyancy,
                 wrench_add(archimedes(model, displaced), total.buoyancy));
    store_wrench(run, model->layout.drag,
                 wrench_add(total.drag, drag_at_center(model, run, state, displaced)));
    return displaced.volume;
}
