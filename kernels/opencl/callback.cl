// The entry point of a custom law. It takes one row up to where the host must call back. It follows
// frames.cl.

__kernel void prepare_callback(uint first_item, struct Layout layout, GLOBAL const scalar* water,
                               GLOBAL const int* table, GLOBAL const scalar* texels,
                               GLOBAL const scalar* points, GLOBAL real* runs,
                               GLOBAL const scalar* tables, struct Piece piece, int heights_given) {
    const Model model = {layout, {water, table, texels}, points, 0};
    GLOBAL real* run = runs + own_start(item_from(first_item), layout.run_size);
    const Row row = row_at(&model, run, tables, piece, 0);
    if (!heights_given) {
        place_and_sample(&model, run, &row);
    }
    write_callback_inputs(&model, run, &row);
}
