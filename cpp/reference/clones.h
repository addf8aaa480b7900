#pragma once

#include <cstddef> // defines __GLIBC__

// Further copies of a function, of which one is chosen when the module loads. With contraction off
// they give the same bits. The thread sanitizer is not yet running when that choice is made.
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__) &&       \
    !defined(__SANITIZE_THREAD__)
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#define ALSO_FOR_WIDE_VECTORS __attribute__((flatten, target_clones("avx512f", "avx2", "default")))
#else
#define ALSO_FOR_AVX2
#define ALSO_FOR_WIDE_VECTORS
#endif

// GCC unrolls a short loop before it tries to vectorize it, and then often fails to.
#if defined(__GNUC__) && !defined(__clang__)
#define NOT_UNROLLED _Pragma("GCC unroll 1")
#else
#define NOT_UNROLLED
#endif
