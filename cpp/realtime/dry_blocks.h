// The first two stages of a row for a large hull in waves, as a part of stages.cpp. They place and
// sample only the vertices that may matter.
//
// The water is first sampled over the middle of each block of vertices. A bound on its slope then
// shows where all the triangles that touch a block are dry, in every lane. Such a block is given
// heights far below it. A dry triangle adds nothing, so every result keeps its bits.

using general::arm_to;
using general::Placement;

enum BlockField { BLOCK_MIDDLE = 0, BLOCK_HALF_SIDES = 3, BLOCK_FIELDS = 6 };

// `probe` is the number of the sample over the block's middle.
FUNCTION bool may_be_wet(const ModelView<scalar>& view, const real* run, Placement placement,
                         const scalar* block, int probe) {
    const Layout& layout = *view.layout;
    const Matrix sizes = {vec_abs(placement.axes.x), vec_abs(placement.axes.y),
                          vec_abs(placement.axes.z)};
    const Vector reach = times(sizes, splat_vector(block + BLOCK_HALF_SIDES)); // m, in world axes
    const real lowest = placement.center.z + arm_to(placement, block + BLOCK_MIDDLE).z - reach.z;
    const real far = magnitude(run[layout.world_x + probe]) +
                     magnitude(run[layout.world_y + probe]) + run[RUN_REACH]; // m
    const real rounding = (far + magnitude(lowest)) * (NUM(64.0) * EPSILON) * (1 + view.slope);
    const real highest = run[layout.heights + probe] +
                         square_root(reach.x * reach.x + reach.y * reach.y) * view.slope +
                         (view.noise + far * view.noise_per_meter + rounding);
    return any_lane(lowest <= highest);
}

// `sample_some(first, count)` is the water stage.
template <class SampleSome>
FUNCTION void place_and_sample_blocks(const ModelView<scalar>& view, const Model* model, real* run,
                                      const Row* row, const SampleSome& sample_some) {
    const Layout& layout = model->layout;
    const Placement placement = general::placement_of_row(model, run, row);
    store_own_phases(model, run, row);
    general::store_placement(model, run, placement);
    const int probes = layout.block_count * block_size;
    for (int block = 0; block < layout.block_count; ++block) {
        const Vector arm = arm_to(placement, view.blocks + block * BLOCK_FIELDS + BLOCK_MIDDLE);
        run[layout.world_x + probes + block] = placement.center.x + arm.x;
        run[layout.world_y + probes + block] = placement.center.y + arm.y;
    }
    sample_some(probes, layout.block_count);

    for (int block = 0; block < layout.block_count; ++block) {
        const int first = block * block_size;
        const int end =
            first + block_size < layout.point_count ? first + block_size : layout.point_count;
        if (may_be_wet(view, run, placement, view.blocks + block * BLOCK_FIELDS, probes + block)) {
            general::place_some(model, run, placement, first, end);
            sample_some(first, end - first);
        } else {
            for (int point = first; point < end; ++point) {
                run[layout.heights + point] = splat(NUM(-1e30));
            }
        }
    }
}
