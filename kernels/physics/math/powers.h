// Powers and logarithms from square roots, which round alike everywhere.

// For base ≥ 0 and exponent ≥ 0: a factor for each whole unit and each binary digit of the
// exponent.
FUNCTION real power_of(real base, real exponent) {
    real result = one();
    for (mask is_due = exponent >= one(); any_lane(is_due); is_due = exponent >= one()) {
        result = pick(is_due, result * base, result);
        exponent = pick(is_due, exponent - NUM(1.0), exponent);
    }
    for (scalar digit = NUM(0.5); any_lane(exponent > splat(EPSILON)); digit *= NUM(0.5)) {
        const mask is_due = (exponent >= splat(digit)) & (exponent > splat(EPSILON));
        base = square_root(base);
        result = pick(is_due, result * base, result);
        exponent = pick(is_due, exponent - digit, exponent);
    }
    return result;
}

// ln x = 128 atanh((y − 1) / (y + 1)), with y the 64th root. The series is good to rounding from
// 1e-12 to 1e12.
FUNCTION real decimal_logarithm(real x) {
    for (int root = 0; root < 6; ++root) {
        x = square_root(x);
    }
    const real z = (x - NUM(1.0)) / (x + NUM(1.0));
    real series = zero();
    for (int odd = 23; odd > 0; odd -= 2) {
        series = series * (z * z) + NUM(1.0) / (scalar)odd;
    }
    return series * z * (NUM(128.0) / NUM(2.302585092994046));
}
