// The volume of a triangle hull. Depth varies linearly over each triangle, which is
// clipped at depth zero, and the vertical prisms from there to the water are summed.

// The corner of a triangle that is alone on its side of the waterline. It is found by comparing
// depths alone, since logic on masks is slow.
typedef struct {
    Vector depths;
    real own;                      // its depth
    real highest, middle, deepest; // the three depths, in order
} Lone;

FUNCTION Lone lone_corner(Vector depth) {
    const real low = smaller(depth.x, depth.y);
    const real high = larger(depth.x, depth.y);
    Lone lone = {depth, zero(), smaller(low, depth.z), larger(low, smaller(high, depth.z)),
                 larger(high, depth.z)};
    lone.own = pick(lone.middle > zero(), lone.highest, lone.deepest);
    return lone;
}

FUNCTION mask is_mostly_wet(Lone lone) { return lone.middle > zero(); }

FUNCTION Vector where_cut(Lone lone, Vector if_cut, Vector otherwise) {
    return pick_vector(lone.highest > zero(), otherwise,
                       pick_vector(lone.deepest > zero(), if_cut, otherwise));
}

FUNCTION Vector with_lone(Lone lone, real own, Vector others) {
    return vector_of(pick(lone.depths.x == lone.own, own, others.x),
                     pick(lone.depths.y == lone.own, own, others.y),
                     pick(lone.depths.z == lone.own, own, others.z));
}

// The waterline cuts off the lone corner, at these fractions of its two edges. Its own is 1.
FUNCTION Vector cut_fractions(Lone lone) {
    const real own = lone.own;
    return with_lone(lone, one(),
                     vector_of(own / (own - lone.depths.x), own / (own - lone.depths.y),
                               own / (own - lone.depths.z)));
}

// Corner weights m such that ∫ max(depth, 0) f dA = (A / 12) m · f for any linear f.
FUNCTION Vector clipped_weights(Vector depth) {
    const real sum = depth.x + depth.y + depth.z;
    const Lone lone = lone_corner(depth);
    const Vector whole =
        pick_vector(is_mostly_wet(lone), vec_add(depth, vector_of(sum, sum, sum)), zero_vector());
    if (!any_lane(pick(lone.highest > zero(), zero(), lone.deepest) > zero())) {
        return whole;
    }

    // If the lone corner is wet, its part is the whole result. If it is dry, its negative depths
    // are taken back out of the whole triangle. Both cases add |depth|.
    const Vector t = cut_fractions(lone);
    const Vector shares = with_lone(lone, NUM(5.0) - (t.x + t.y + t.z), t);
    const real corner = magnitude(lone.own) * t.x * t.y * t.z;
    return where_cut(lone, vec_add(whole, vec_scale(shares, corner)), whole);
}

FUNCTION Vector face_depths(const Model* model, GLOBAL const real* run, GLOBAL const int* face,
                            int in_calm_water) {
    return vector_of(depth_of(model, run, face[0], in_calm_water),
                     depth_of(model, run, face[1], in_calm_water),
                     depth_of(model, run, face[2], in_calm_water));
}

// The arms of a face's corners, with a row for each.
FUNCTION Matrix face_arms(const Model* model, GLOBAL const real* run, GLOBAL const int* face) {
    const Matrix arms = {arm_of(model, run, face[0]), arm_of(model, run, face[1]),
                         arm_of(model, run, face[2])};
    return arms;
}

FUNCTION int is_wet_anywhere(Vector depth) {
    return any_lane(larger(larger(depth.x, depth.y), depth.z) > zero());
}

// The sum is left 24 times too large, for total_of_prisms.
FUNCTION Displaced with_prism(Displaced sum, Matrix arms, Vector depth) {
    const Vector a = arms.x;
    const Vector b = arms.y;
    const Vector c = arms.z;
    // Twice the area seen from below: faces that look up take their prisms away.
    const real footprint = (c.x - a.x) * (b.y - a.y) - (b.x - a.x) * (c.y - a.y);
    const Vector weights = vec_scale(clipped_weights(depth), footprint);
    const Vector column_middle =
        vec_add(vector_of(a.z, b.z, c.z), vec_scale(depth, splat(NUM(0.5))));
    sum.volume += weights.x + weights.y + weights.z;
    sum.moment.x += vec_dot(weights, vector_of(a.x, b.x, c.x));
    sum.moment.y += vec_dot(weights, vector_of(a.y, b.y, c.y));
    sum.moment.z += vec_dot(weights, column_middle);
    return sum;
}

FUNCTION Displaced total_of_prisms(Displaced sum) {
    const real share = splat(NUM(1.0) / NUM(24.0));
    const Displaced result = {sum.volume * share, vec_scale(sum.moment, share)};
    return result;
}

FUNCTION Displaced displaced_by_prisms(const Model* model, GLOBAL const real* run,
                                       int in_calm_water) {
    Sum sum = start_sum(model);
    FOR_EACH_TERM (index, model, sum) {
        GLOBAL const int* face = cell_of(model, index, 3);
        const Vector depth = face_depths(model, run, face, in_calm_water);
        if (is_wet_anywhere(depth)) {
            sum.slice.displaced =
                with_prism(sum.slice.displaced, face_arms(model, run, face), depth);
        }
    }
    return total_of_prisms(finish_sum(model, &sum).displaced);
}
