// Defines for OpenCL C what physics/math/lanes.h asks for. The host sets FLOAT64, LANES,
// GROUPS_AT_ONCE, HAS_LAYERS, HAS_SHADER, GENERAL_STEP, HAS_STATIONS, HAS_LOCKS, INTERLEAVE, and
// perhaps PARTITIONED.

#pragma OPENCL FP_CONTRACT OFF

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

#if FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCALAR_NAME double
#define MASK_NAME long
#define NUM(x) x
#else
#define SCALAR_NAME float
#define MASK_NAME int
#define NUM(x) x##f
#endif

#define FUNCTION static inline __attribute__((always_inline))
#if GROUPS_AT_ONCE == 1 // On a GPU, a call would send the model and the row through private memory.
#define ROUTINE FUNCTION
#define ONE_AT_A_TIME _Pragma("unroll 1")
#else
#define ROUTINE static inline
#define ONE_AT_A_TIME
#endif
#define GLOBAL __global
#define MATH(name) name

typedef SCALAR_NAME scalar;
#if LANES == 1
typedef scalar real;
typedef int mask;
FUNCTION int any_lane(mask condition) { return condition; }
FUNCTION scalar first_lane(real value) { return value; }
FUNCTION real load_lanes(GLOBAL const scalar* from) { return *from; }
FUNCTION real lane_numbers(void) { return NUM(0.0); }
FUNCTION real gather(GLOBAL const scalar* from, real places) { return from[(int)places]; }
#else
typedef JOIN(SCALAR_NAME, LANES) real;
typedef JOIN(MASK_NAME, LANES) mask;
FUNCTION int any_lane(mask condition) { return any(condition); }
FUNCTION scalar first_lane(real value) { return value.s0; }
FUNCTION real load_lanes(GLOBAL const scalar* from) { return JOIN(vload, LANES)(0, from); }
FUNCTION real lane_numbers(void) {
    const scalar numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return JOIN(vload, LANES)(0, numbers);
}
FUNCTION real gather(GLOBAL const scalar* from, real places) {
    union {
        JOIN(int, LANES) all;
        int each[LANES];
    } at = {JOIN(convert_int, LANES)(places)};
    union {
        real all;
        scalar each[LANES];
    } found;
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) {
        found.each[lane] = from[at.each[lane]];
    }
    return found.all;
}
#endif

FUNCTION real fused(real a, real b, real c) { return fma(a, b, c); }
FUNCTION real splat(scalar value) { return (real)(value); }
FUNCTION real square_root(real value) { return sqrt(value); }

// With PARTITIONED a tile is one work-group and one body, and a real is one number. The group's
// size is fixed at build time, or every offset in a run's buffer would take a register.
#ifdef PARTITIONED
#define GROUP_SIZE INTERLEAVE
#define WHOLE_TILES __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define LOCAL_ID ((int)get_local_id(0))
#define OWN(index) ((index) * GROUP_SIZE + LOCAL_ID)
typedef struct {
    __local real* room;
    int first_slice; // of this work-item
    int slice_count; // of the body
} WorkGroupPartition;
#else
#define WHOLE_TILES
#endif

// The host may cut a grid into several launches, and says where each starts. OpenCL's own offset
// would make PoCL compile each kernel twice.
FUNCTION size_t item_from(uint first_item) { return first_item + get_global_id(0); }
