// Defines for C++ what physics/math/lanes.h asks for, from VECTOR_BYTES (0 for scalars) and
// FLOAT64.
//
// Include it inside an unnamed namespace, after <immintrin.h> on x86, so that code for one
// instruction set is never linked in place of another's.

#if FLOAT64
using scalar = double;
#define NUM(x) x
#define SCALAR_ROOT __builtin_sqrt
#define SCALAR_FUSED __builtin_fma
#define MATH(name) __builtin_##name
#else
using scalar = float;
#define NUM(x) x##f
#define SCALAR_ROOT __builtin_sqrtf
#define SCALAR_FUSED __builtin_fmaf
#define MATH(name) __builtin_##name##f
#endif

#if defined(__GNUC__)
#define FUNCTION inline __attribute__((always_inline))
#define ROUTINE __attribute__((noinline, unused))
#define PREFETCH __builtin_prefetch
#else
#define FUNCTION inline
#define ROUTINE inline
#define PREFETCH static_cast<void>
#undef SCALAR_ROOT
#define SCALAR_ROOT std::sqrt
#undef SCALAR_FUSED
#define SCALAR_FUSED std::fma
#undef MATH
#define MATH(name) std::name
#endif
#define GLOBAL
#define INTERLEAVE 1
#define LANES lanes
#define ONE_AT_A_TIME
#define HAS_LAYERS 1
#define HAS_STATIONS GENERAL_STEP
#define HAS_LOCKS GENERAL_STEP
#define GROUPS_AT_ONCE cpu_groups_at_once

#if VECTOR_BYTES == 0

using real = scalar;
using mask = bool;
constexpr int lanes = 1;

FUNCTION real splat(scalar value) { return value; }
FUNCTION real square_root(real value) { return SCALAR_ROOT(value); }
#if defined(__MINGW32__) && defined(__x86_64__) // MinGW's own fma rounds more than once.
namespace emulated {
using real = scalar __attribute__((vector_size(16)));
using mask = decltype(real{} < real{});
#include "realtime/fused_in_software.h"
} // namespace emulated
FUNCTION real fused(real a, real b, real c) {
    return emulated::fused(emulated::real{a}, emulated::real{b}, emulated::real{c})[0];
}
#else
FUNCTION real fused(real a, real b, real c) { return SCALAR_FUSED(a, b, c); }
#endif
FUNCTION bool any_lane(mask condition) { return condition; }
FUNCTION scalar first_lane(real value) { return value; }
FUNCTION real load_lanes(const scalar* from) { return *from; }
FUNCTION real lane_numbers() { return 0; }
FUNCTION real gather(const scalar* from, real place) { return from[static_cast<int>(place)]; }

#else

// Buffers promise only a scalar's alignment. Clang lowers alignment only through a typedef.
// NOLINTNEXTLINE(modernize-use-using)
typedef scalar real __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(scalar))));
using mask = decltype(real{} < real{});
constexpr int lanes = VECTOR_BYTES / sizeof(scalar);

FUNCTION real splat(scalar value) { return value - real{}; }

FUNCTION real square_root(real value) {
    for (int lane = 0; lane < lanes; ++lane) {
        value[lane] = SCALAR_ROOT(value[lane]);
    }
    return value;
}

#if VECTOR_BYTES == 16 && defined(__x86_64__) && !defined(__FMA__)
#include "realtime/fused_in_software.h"
#else
FUNCTION real fused(real a, real b, real c) {
#if VECTOR_BYTES == 64 && FLOAT64
    return _mm512_fmadd_pd(a, b, c);
#elif VECTOR_BYTES == 64
    return _mm512_fmadd_ps(a, b, c);
#elif VECTOR_BYTES == 32 && FLOAT64
    return _mm256_fmadd_pd(a, b, c);
#elif VECTOR_BYTES == 32
    return _mm256_fmadd_ps(a, b, c);
#else
    for (int lane = 0; lane < lanes; ++lane) {
        c[lane] = SCALAR_FUSED(a[lane], b[lane], c[lane]);
    }
    return c;
#endif
}
#endif

FUNCTION scalar first_lane(real value) { return value[0]; }
FUNCTION real load_lanes(const scalar* from) { return *reinterpret_cast<const real*>(from); }

FUNCTION real lane_numbers() {
    real numbers{};
    for (int lane = 0; lane < lanes; ++lane) {
        numbers[lane] = static_cast<scalar>(lane);
    }
    return numbers;
}

FUNCTION real gather(const scalar* from, real places) {
    using indices = int __attribute__((vector_size(lanes * sizeof(int))));
    const auto at = __builtin_convertvector(places, indices);
#if VECTOR_BYTES == 64 && FLOAT64
    return _mm512_mask_i32gather_pd(real{}, 0xFF, (__m256i)at, from, sizeof(scalar));
#elif VECTOR_BYTES == 64
    return _mm512_mask_i32gather_ps(real{}, 0xFFFF, (__m512i)at, from, sizeof(scalar));
#elif VECTOR_BYTES == 32 && !FLOAT64
    return _mm256_i32gather_ps(from, (__m256i)at, sizeof(scalar));
#else
    real found{};
    for (int lane = 0; lane < lanes; ++lane) {
        found[lane] = from[at[lane]];
    }
    return found;
#endif
}

#if VECTOR_BYTES == 64 && FLOAT64
#define FRACTION(x) _mm512_reduce_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#elif VECTOR_BYTES == 64
#define FRACTION(x) _mm512_reduce_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#elif VECTOR_BYTES == 32 && FLOAT64
#define FRACTION(x) ((x) - _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC))
#elif VECTOR_BYTES == 32
#define FRACTION(x) ((x) - _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC))
#endif

FUNCTION bool any_lane(mask condition) {
#if VECTOR_BYTES == 64 && FLOAT64
    return _mm512_movepi64_mask((__m512i)condition) != 0;
#elif VECTOR_BYTES == 64
    return _mm512_movepi32_mask((__m512i)condition) != 0;
#elif VECTOR_BYTES == 32
    return _mm256_movemask_epi8((__m256i)condition) != 0;
#elif defined(__x86_64__)
    return _mm_movemask_epi8((__m128i)condition) != 0;
#else
    for (int lane = 0; lane < lanes; ++lane) {
        if (condition[lane] != 0) {
            return true;
        }
    }
    return false;
#endif
}

#endif
