// The volume of a triangle hull, for solid.h. It follows prisms.h.
//
// In flat water the prisms are summed in the body's frame, with no vertex placed. A slice of
// triangles that is wholly dry adds nothing, one that is wholly wet has a closed form, and only
// those that the waterline may cross are clipped.

// Flat water, as the body sees it. The depth of the point p is `depth` − up · p.
typedef struct {
    real depth; // m
    Vector up;
    Vector shadow; // A face of area A and inward normal n has the footprint A n · shadow.
} Waterline;

// These two give 24 ∫ depth dF as the volume, and 24 ∫ depth p dF as the moment, over footprints F.
FUNCTION Displaced wet_slice(GLOBAL const scalar* slice, Waterline water, real middle_depth) {
    real moments[10];
    for (int index = 0; index < 10; ++index) {
        moments[index] = vec_dot(water.shadow, splat_vector(slice + SLICE_MOMENTS + 3 * index));
    }
    const Vector first = {moments[1], moments[2], moments[3]};
    const Matrix second = {{moments[4], moments[7], moments[8]},
                           {moments[7], moments[5], moments[9]},
                           {moments[8], moments[9], moments[6]}};
    const real volume = middle_depth * moments[0] - vec_dot(water.up, first);
    const Vector moment = vec_sub(vec_scale(first, middle_depth), times(second, water.up));
    const Displaced result = {
        volume, vec_add(moment, vec_scale(splat_vector(slice + SLICE_MIDDLE), volume))};
    return result;
}

FUNCTION Displaced clipped_slice(const Model* model, int number, int first, int end,
                                 Waterline water) {
    GLOBAL const scalar* normals =
        settings_of(model) + MAX_SLICES * (int)SLICE_SIZE + 3 * number * model->layout.slice_size;
    Displaced sum = {zero(), zero_vector()};
    for (int index = first; index < end; ++index) {
        GLOBAL const int* face = cell_of(model, index, 3);
        const Matrix corners = {splat_vector(point_of(model, face[0])),
                                splat_vector(point_of(model, face[1])),
                                splat_vector(point_of(model, face[2]))};
        const Vector depth =
            vec_sub(vector_of(water.depth, water.depth, water.depth), times(corners, water.up));
        if (is_wet_anywhere(depth)) {
            const Vector inward = splat_vector(normals + 3 * (index - first));
            const Vector weights = vec_scale(clipped_weights(depth), vec_dot(inward, water.shadow));
            sum.volume += weights.x + weights.y + weights.z;
            sum.moment = vec_add(sum.moment, transposed_times(corners, weights));
        }
    }
    return sum;
}

FUNCTION Displaced pick_displaced(mask condition, Displaced a, Displaced b) {
    const Displaced result = {pick(condition, a.volume, b.volume),
                              pick_vector(condition, a.moment, b.moment)};
    return result;
}

ROUTINE Displaced displaced_in_flat_water(const Model* model, GLOBAL const real* run) {
    const Matrix axes = {load_vector(run, RUN_PLACED_AXES), load_vector(run, RUN_PLACED_AXES + 3),
                         load_vector(run, RUN_PLACED_AXES + 6)};
    const Vector center_of_mass = load_vector(run, RUN_CENTER_OF_MASS);
    const real center_depth = model->layers.water[WATER_LEVEL] - AT(run, RUN_PLACED_HEIGHT);
    const Waterline water = {center_depth + vec_dot(axes.z, center_of_mass), axes.z,
                             vec_cross(axes.x, axes.y)};
    Sum sum = start_sum(model);
    FOR_EACH_SLICE (model, sum) {
        GLOBAL const scalar* slice = settings_of(model) + sum.number * SLICE_SIZE;
        const real depth = water.depth - vec_dot(water.up, splat_vector(slice + SLICE_MIDDLE));
        const real reach = vec_dot(vec_abs(water.up), splat_vector(slice + SLICE_HALF_SIDES));
        const mask is_cut = magnitude(depth) <= reach;
        if (any_lane(is_cut)) {
            sum.slice.displaced =
                pick_displaced(is_cut, clipped_slice(model, sum.number, sum.first, sum.end, water),
                               sum.slice.displaced);
        }
        if (any_lane(depth > reach)) {
            sum.slice.displaced =
                pick_displaced(depth > reach, wet_slice(slice, water, depth), sum.slice.displaced);
        }
    }
    // Each prism's middle is half its depth above its foot.
    Displaced total = total_of_prisms(finish_sum(model, &sum).displaced);
    total.moment = times(axes, vec_sub(total.moment, vec_scale(center_of_mass, total.volume)));
    total.moment.z = (total.moment.z + center_depth * total.volume) * NUM(0.5);
    return total;
}

FUNCTION Displaced displaced_by_solid(const Model* model, GLOBAL const real* run,
                                      int in_calm_water) {
    if (in_calm_water || model->layout.is_flat) {
        return displaced_in_flat_water(model, run);
    }
    return displaced_by_prisms(model, run, 0);
}
