/*
 * The library functions, for a GPU without its vendor's maths library. Each brings its argument near zero and sums a
 * Taylor series there. The relative error is under 1e-14, and under 1e-13 for pow. The sine, cosine and tangent keep
 * that up to 1e9, lose accuracy beyond, and are NaN from 1e15.
 */
#ifndef OFFLOAD_SOFT_MATHS_H
#define OFFLOAD_SOFT_MATHS_H

#define OFFLOAD__MATHS static inline __attribute__((unused)) double
#define OFFLOAD__PI 0x1.921fb54442d18p+1
/* Constants that have more bits than one double: the rounded value, and what is left. */
#define OFFLOAD__LN2 0x1.62e42fefa39efp-1
#define OFFLOAD__LN2_REST 0x1.abc9e3b39803fp-56
#define OFFLOAD__HALF_PI_REST 0x1.1a62633145c07p-54
#define OFFLOAD__HALF_PI_LAST -0x1.f1976b7ed8fbcp-110
#define OFFLOAD__UNROLLED _Pragma("GCC unroll 16")

union offload__double {
    double value;
    uint64_t bits;
};

OFFLOAD__MATHS offload__two_to(int power) {
    return (union offload__double){.bits = (uint64_t)(power + 1023) << 52}.value;
}

/* e^x - 1, for |x| up to about 0.35. */
OFFLOAD__MATHS offload__exp_series(double x) {
    double sum = 1;
    OFFLOAD__UNROLLED for (int n = 14; n > 1; n--) sum = 1 + sum * (x * (1.0 / n));
    return x * sum;
}

/* e^(x + rest), where rest is tiny beside x. */
OFFLOAD__MATHS offload__exp_of_sum(double x, double rest) {
    if (!(x < 710)) return x + __builtin_inf();
    if (x < -746) return 0;
    int twos = (int)__builtin_rint(x * (1 / OFFLOAD__LN2));
    double small = __builtin_fma(-twos, OFFLOAD__LN2, x) + (rest - twos * OFFLOAD__LN2_REST);
    /* In two steps, since 2^twos itself may be out of range. */
    return (1 + offload__exp_series(small)) * offload__two_to(twos / 2) * offload__two_to(twos - twos / 2);
}

OFFLOAD__MATHS offload__exp(double x) { return offload__exp_of_sum(x, 0); }

OFFLOAD__MATHS offload__exp2(double x) {
    double product = x * OFFLOAD__LN2;
    return offload__exp_of_sum(product, __builtin_fma(x, OFFLOAD__LN2, -product) + x * OFFLOAD__LN2_REST);
}

/* A number's logarithm is twos * ln 2 + high + low. */
struct offload__logarithm {
    double twos, high, low;
};

static inline struct offload__logarithm offload__log_parts(double x) {
    if (!(x > 0 && x < __builtin_inf()))
        return (struct offload__logarithm){0, x == 0 ? -__builtin_inf() : x > 0 ? x : __builtin_nan(""), 0};
    int scaled = x < 0x1p-1022 ? 54 : 0;
    uint64_t bits = (union offload__double){x * offload__two_to(scaled)}.bits;
    /* Leaves m between the square roots of a half and of two, where ln m = 2 atanh s. */
    int64_t twos = (int64_t)(bits - 0x3fe6a09e667f3bcd) >> 52;
    double m = (union offload__double){.bits = bits - ((uint64_t)twos << 52)}.value, f = m - 1, s = f / (m + 1);
    double s_rest = __builtin_fma(-s, f, f - 2 * s) / (m + 1), sum = 0;
    OFFLOAD__UNROLLED for (int n = 23; n > 1; n -= 2) sum = (sum + 1.0 / n) * (s * s);
    return (struct offload__logarithm){twos - scaled, 2 * s, 2 * (s_rest * (1 + s * s) + s * sum)};
}

OFFLOAD__MATHS offload__log(double x) {
    struct offload__logarithm log = offload__log_parts(x);
    return __builtin_fma(log.twos, OFFLOAD__LN2, log.high + log.low);
}

OFFLOAD__MATHS offload__log2(double x) {
    struct offload__logarithm log = offload__log_parts(x);
    return log.twos + (log.high + log.low) / OFFLOAD__LN2;
}

OFFLOAD__MATHS offload__log10(double x) { return offload__log(x) / 0x1.26bb1bbb55516p+1; }

OFFLOAD__MATHS offload__pow(double x, double y) {
    bool whole = __builtin_trunc(y) == y, odd = whole && __builtin_trunc(y / 2) != y / 2;
    double sign = odd ? __builtin_copysign(1, x) : 1;
    if (y == 0 || x == 1 || (x == -1 && whole)) return sign;
    if (x < 0 && !whole && x > -__builtin_inf()) return __builtin_nan("");
    /* The exponential magnifies an error in its argument, so the logarithm keeps its extra bits. */
    struct offload__logarithm log = offload__log_parts(__builtin_fabs(x));
    double high = __builtin_fma(log.twos, OFFLOAD__LN2, log.high + log.low);
    double low = __builtin_fma(log.twos, OFFLOAD__LN2, -high) + log.high + log.low + log.twos * OFFLOAD__LN2_REST;
    double product = y * high;
    return sign * offload__exp_of_sum(product, __builtin_fma(y, high, -product) + y * low);
}

/* The sine of x plus some quarter turns. */
OFFLOAD__MATHS offload__turned_sin(double x, int quarters) {
    if (!(__builtin_fabs(x) < 1e15)) return __builtin_nan("");
    double turns = __builtin_rint(x * (2 / OFFLOAD__PI));
    if (turns != 0) {
        x = __builtin_fma(-turns, OFFLOAD__PI / 2, x);
        x = __builtin_fma(-turns, OFFLOAD__HALF_PI_LAST, __builtin_fma(-turns, OFFLOAD__HALF_PI_REST, x));
    }
    int64_t quarter = (int64_t)turns + quarters;
    double sum = 1;
    if (quarter & 1) {
        OFFLOAD__UNROLLED for (int n = 18; n > 0; n -= 2) sum = 1 - sum * (x * x * (1.0 / (n * (n - 1))));
    } else {
        OFFLOAD__UNROLLED for (int n = 18; n > 0; n -= 2) sum = 1 - sum * (x * x * (1.0 / (n * (n + 1))));
        sum *= x;
    }
    return quarter & 2 ? -sum : sum;
}

OFFLOAD__MATHS offload__sin(double x) { return offload__turned_sin(x, 0); }
OFFLOAD__MATHS offload__cos(double x) { return offload__turned_sin(x, 1); }
OFFLOAD__MATHS offload__tan(double x) { return offload__sin(x) / offload__cos(x); }

OFFLOAD__MATHS offload__tanh(double x) {
    double twice = -2 * __builtin_fabs(x),
           less_one = twice > -0.35 ? offload__exp_series(twice) : offload__exp(twice) - 1;
    return __builtin_copysign(less_one / (2 + less_one), x);
}

OFFLOAD__MATHS offload__atan(double x) {
    bool steep = __builtin_fabs(x) > 1;
    double t = steep ? 1 / __builtin_fabs(x) : __builtin_fabs(x), sum = 0;
    if (t < 0x1p-30 && !steep) return x;
    /* Halves the angle twice. */
    for (int i = 0; i < 2; i++) t /= 1 + __builtin_sqrt(1 + t * t);
    OFFLOAD__UNROLLED for (int n = 23; n > 0; n -= 2) sum = 1.0 / n - sum * (t * t);
    return __builtin_copysign(steep ? OFFLOAD__PI / 2 - 4 * t * sum : 4 * t * sum, x);
}

OFFLOAD__MATHS offload__atan2(double y, double x) {
    double rise = __builtin_fabs(y), run = __builtin_fabs(x);
    double angle = offload__atan(rise != run ? rise / run : rise == 0 ? 0 : 1);
    return __builtin_copysign(__builtin_copysign(1, x) < 0 ? OFFLOAD__PI - angle : angle, y);
}

#endif
