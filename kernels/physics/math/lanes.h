// Arithmetic on `real`, in the C that C++ and OpenCL C 1.2 share.
//
// The including side defines:
//   scalar, real, mask   a number, a lane group of them, and the result of comparing two reals
//   NUM(x)               the literal x as a scalar
//   FLOAT64              1 when scalar is double, else 0
//   FUNCTION, GLOBAL     the qualifiers of a function and of a buffer
//   ONE_AT_A_TIME        goes before a loop that a GPU must not unroll
//   ROUTINE              those of a function that is seldom used, and better not inlined
//   INTERLEAVE           the distance between one run's consecutive reals in a buffer
//   GROUPS_AT_ONCE       how many lane groups of points the water stage interleaves
//   LANES                the numbers in a real
//   HAS_LAYERS           0 leaves out the code for layers and currents
//   GENERAL_STEP         0 leaves out what only a Layout::is_general_step needs
//   HAS_STATIONS, HAS_LOCKS   0 leaves out forces/moving_water.h, or step/carriage.h
//   gather(from, places) from[place] in each lane, with the places as whole reals
//   load_lanes(from)     consecutive numbers, one in each lane
//   fused(a, b, c)       a × b + c, rounded once; slow on a processor that cannot do that
//   splat, square_root, any_lane, first_lane and lane_numbers
//   FRACTION(x)          optionally, a faster x − round(x)
//
// Every lane must get the same bits whatever its neighbors hold. So nothing branches on a `real`,
// except to skip work through any_lane that would change no lane.

#define AT(buffer, index) (buffer)[(index) * INTERLEAVE]

#if FLOAT64
#define EPSILON NUM(2.220446049250313e-16)
#define ROUNDING_SHIFT NUM(6755399441055744.0) // 1.5 × 2^52
#define DIFFERENCE_STEP NUM(1e-5)              // of a finite difference, as a share of its scale
#define SLOPE_STEP NUM(1e-3)                   // m; a slope is good to 1e-7 on a wave 10 m long
#else
#define EPSILON NUM(1.1920929e-7)
#define ROUNDING_SHIFT NUM(12582912.0) // 1.5 × 2^23
#define DIFFERENCE_STEP NUM(1e-3)
#define SLOPE_STEP NUM(0.03125) // good to 1e-4
#endif
#define TWO_PI NUM(6.283185307179586)

FUNCTION real zero(void) { return splat(NUM(0.0)); }
FUNCTION real one(void) { return splat(NUM(1.0)); }
FUNCTION real pick(mask condition, real if_true, real if_false) {
    return condition ? if_true : if_false;
}
FUNCTION real larger(real a, real b) { return pick(a > b, a, b); }
FUNCTION real smaller(real a, real b) { return pick(a < b, a, b); }
FUNCTION real magnitude(real a) { return larger(a, -a); }

// The angle less its nearest whole turn. Adding the shift rounds the fraction away.
FUNCTION real within_half_turn(real turns) {
#ifdef FRACTION
    return FRACTION(turns);
#else
    return turns - ((turns + ROUNDING_SHIFT) - ROUNDING_SHIFT);
#endif
}

// A monic quartic in two multiplications, by adapted coefficients (Knuth, TAOCP 4.6.4).
FUNCTION real quartic(real s, scalar a, scalar b, scalar c, scalar d) {
    const real y = fused(s + a, s, splat(b));
    return fused(y + (s + c), y, splat(d));
}

// sin(2π r) = SINE_SCALE r (¼ − r²) P(r²) for |r| ≤ ½, with P a minimax fit. The largest error is
// 5e-7 in float32 and 2.3e-15 in float64. A sum of sines applies the scale once.
#if FLOAT64
#define SINE_SCALE NUM(0.010624186598113637)
FUNCTION real unscaled_sine(real r) {
    const real s = r * r;
    return (r * (NUM(0.25) - s)) *
           quartic(s, NUM(-4.113271261953764), NUM(5.328552033719432), NUM(-3.348110505902818),
                   NUM(0.29440714708009663)) *
           quartic(s, NUM(-1.6302884284893169), NUM(-20.105807886456763), NUM(67.93155229743994),
                   NUM(1179.6587266729741));
}
#else
#define SINE_SCALE NUM(12.2333653)
FUNCTION real unscaled_sine(real r) {
    const real s = r * r;
    return (r * (NUM(0.25) - s)) *
           quartic(s, NUM(-2.058165761), NUM(1.497336537), NUM(0.3078599448), NUM(-0.6485453943));
}
#endif

FUNCTION real sine_of_turns(real turns) {
    return unscaled_sine(within_half_turn(turns)) * SINE_SCALE;
}
FUNCTION real cosine_of_turns(real turns) {
    return unscaled_sine(NUM(0.25) - magnitude(within_half_turn(turns))) * SINE_SCALE;
}

// The angle of (x, y), for x ≥ 0 and y ≥ 0 (rad). It is measured from the nearest of 0, π/4 and
// π/2, which leaves a tangent under 0.42 for Gregory's series.
FUNCTION real angle_of(real x, real y) {
    const mask is_low = y <= x * NUM(0.41421356);
    const mask is_high = x < y * NUM(0.41421356);
    const real tangent = pick(is_low, y, pick(is_high, -x, y - x)) /
                         pick(is_low, pick(x > zero(), x, one()), pick(is_high, y, y + x));
    const real square = tangent * tangent;
    real series = zero();
    for (int odd = FLOAT64 ? 39 : 15; odd > 0; odd -= 2) {
        series = NUM(1.0) / (scalar)odd - series * square;
    }
    return pick(is_low, zero(), pick(is_high, splat(TWO_PI / 4), splat(TWO_PI / 8))) +
           series * tangent;
}
