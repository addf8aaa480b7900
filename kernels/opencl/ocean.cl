// Entry points of an FFT ocean's frame. A work-item transforms one strip.

__kernel void along_x(uint first_item, GLOBAL const scalar* spectrum, int size, scalar coarse_time,
                      scalar fine_time, scalar lead, GLOBAL real* scratch) {
    transform_along_x(spectrum, size, (int)item_from(first_item), coarse_time, fine_time, lead,
                      scratch);
}

__kernel void along_y(uint first_item, GLOBAL const scalar* spectrum, int size,
                      GLOBAL real* scratch, GLOBAL scalar* texels, int frame_start) {
    transform_along_y(spectrum, size, (int)item_from(first_item), scratch,
                      (GLOBAL real*)(texels + frame_start));
}
