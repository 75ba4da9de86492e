/*
 * Measures our own maths functions against the C library's for long double. It prints each one's largest error in ulps,
 * and fails if that is above the bound. An argument gives a number of rounds, for a longer search.
 *
 * It measures the form for GPUs, or with ON_THE_HOST defined, what a loop on the host gets under C's names.
 */
#ifndef ON_THE_HOST
#undef OFFLOAD_ALL_MATHS
#endif
#include "check.h"
#include <float.h>

static uint64_t seed = 1;

/* Fast math may lose the sign of a zero, and is allowed one more ulp. */
#ifdef OFFLOAD_FAST_MATH
enum { FAST = 1 };
#else
enum { FAST = 0 };
#endif

#ifndef ON_THE_HOST
/* Stands for a GPU's estimate: flushes subnormal numbers, and is as far from the rounded result as the vendors allow.
 */
static float spoil(double exact, int ulps) {
    float value = fabs(exact) < FLT_MIN ? copysign(0, exact) : exact;
    if (!isnormal(value)) return value;
    float way = next_random(&seed) >> 40 & 1 ? INFINITY : -INFINITY;
    double limit = ldexp(ulps + 0.5, ilogb(exact * (1 - 1e-15)) - 23);
    while (fabs(nextafterf(value, way) - exact) < limit) value = nextafterf(value, way);
    return value;
}

static double flush(float x) { return fabsf(x) < FLT_MIN ? copysignf(0, x) : x; }

#define OFFLOAD__OTHER_ESTIMATES
#define offload__estimate_exp2(x) spoil(exp2(flush(x)), 2)
#define offload__estimate_reciprocal(x) spoil(1 / flush(x), 1)
#define offload__estimate_rsqrt(x) spoil(1 / sqrt(flush(x)), 2)
/* offload.h has given the host these two already. */
#define offload__rsqrt own_rsqrt
#define offload__rsqrtf own_rsqrtf
#include <offload/maths/own.h>
#endif

// clang-format off
/* Each function's name, its arguments, and its bounds for float and double. MathsIT holds these to docs/maths.md. */
#define FUNCTIONS_OF_THE_HOST(X) \
    X(acos, (x), 2, 2) \
    X(acosh, (x), 3, 3) \
    X(asin, (x), 3, 3) \
    X(asinh, (x), 3, 3) \
    X(atan, (x), 3, 2) \
    X(atan2, (x, y), 3, 3) \
    X(atanh, (x), 3, 3) \
    X(cbrt, (x), 1, 1) \
    X(cos, (x), 2, 2) \
    X(cosh, (x), 2, 2) \
    X(erf, (x), 2, 2) \
    X(erfc, (x), 4, 4) \
    X(exp, (x), 3, 1) \
    X(exp2, (x), 3, 1) \
    X(expm1, (x), 2, 2) \
    X(hypot, (x, y), 2, 2) \
    X(log, (x), 1, 2) \
    X(log10, (x), 1, 1) \
    X(log1p, (x), 2, 2) \
    X(log2, (x), 2, 2) \
    X(pow, (x, y), 2, 2) \
    X(rsqrt, (x), 3, 2) \
    X(sin, (x), 2, 2) \
    X(sinh, (x), 2, 2) \
    X(tan, (x), 4, 4) \
    X(tanh, (x), 4, 2)
#define OTHER_FUNCTIONS(X) \
    X(fdim, (x, y), 0, 0) \
    X(fmod, (x, y), 0, 0) \
    X(frexp, (x, &whole), 0, 0) \
    X(ilogb, (x), 0, 0) \
    X(ldexp, (x, as_int(y)), 0, 0) \
    X(lgamma, (x), 8, 8) \
    X(logb, (x), 0, 0) \
    X(modf, (x, &real), 0, 0) \
    X(nextafter, (x, y), 0, 0) \
    X(remainder, (x, y), 0, 0) \
    X(remquo, (x, y, &whole), 0, 0) \
    X(sqrt, (x), 0, 0) \
    X(tgamma, (x), 2, 2)
// clang-format on

#ifdef ON_THE_HOST
#define FUNCTIONS FUNCTIONS_OF_THE_HOST
#else
#define FUNCTIONS(X) FUNCTIONS_OF_THE_HOST(X) OTHER_FUNCTIONS(X)
/* The built-in square root needs no test, but the one for old compilers does. */
#define offload__sqrt offload__sqrt_by_newton
#define offload__sqrtf offload__sqrt_by_newtonf
/* The GNU C library gives some zeros of remainder the wrong sign, but only for double. */
#define remainder remainderl
#define rsqrt(x) (1 / sqrt(x))
#define rsqrtf(x) (1 / sqrtf(x))

static int as_int(double y) { return isnan(y) ? 0 : fmax(INT32_MIN, fmin(INT32_MAX, y)); }
#endif
#define rsqrtl(x) (1 / sqrtl(x))

/* A function's value, and what it has stored through a pointer. */
struct result {
    long double value, stored;
};

typedef struct result caller(double x, double y);

// clang-format off
#define CALLER(label, type, function, arguments)                 \
    static struct result label(double first, double last) {      \
        __attribute__((unused)) type x = first, y = last;        \
        type real = 0;                                           \
        int whole = 0;                                           \
        long double value = function arguments;                  \
        return (struct result){value, whole ? whole : real};     \
    }
#ifdef ON_THE_HOST
/* The first element is computed in a vector, and the last after the vectors. Both must have the same bits. */
static volatile int length = 33;
#define PICK(public, internal) public
#define OURS(label, type, function, arguments)                                     \
    static struct result label(double first, double last) {                        \
        static type xs[33], ys[33], values[33];                                    \
        int n = length;                                                            \
        xs[0] = xs[n - 1] = first, ys[0] = ys[n - 1] = last;                       \
        for (int i = 0; i < n; i++) {                                              \
            __attribute__((unused)) type x = xs[i], y = ys[i];                     \
            values[i] = function arguments;                                        \
        }                                                                          \
        CHECK(FAST || isnan(values[0]) || !memcmp(values, values + n - 1, sizeof(type))); \
        return (struct result){values[0], 0};                                      \
    }
#else
#define OURS CALLER
#define PICK(public, internal) internal
#endif
#define CALLERS(name, arguments, for_float, for_double)          \
    OURS(our_##name##f, float, PICK(name##f, offload__##name##f), arguments)               \
    OURS(our_##name, double, PICK(name, offload__##name), arguments)                    \
    CALLER(their_##name##f, float, name##f, arguments)           \
    CALLER(their_##name, double, name, arguments)                \
    CALLER(long_##name, long double, name##l, arguments)
FUNCTIONS(CALLERS)

/* A function with the bound 0 must give what the C library's of the same type gives. */
#define ENTRIES(name, arguments, for_float, for_double)                                              \
    {#name "f", true, our_##name##f, for_float ? long_##name : their_##name##f, for_float, 0, 0, 0}, \
    {#name, false, our_##name, for_double ? long_##name : their_##name, for_double, 0, 0, 0},
// clang-format on

static struct function {
    const char *name;
    bool is_float;
    caller *ours, *reference;
    double bound, worst, worst_x, worst_y;
} functions[] = {FUNCTIONS(ENTRIES)};

/* The error in ulps of the exact value, or of least if that is larger. */
static double error_of(long double found, long double exact, bool is_float, double least) {
    long double rounded = is_float ? (float)exact : (double)exact;
    if (isnan(exact) || isnan(found)) return isnan(exact) && isnan(found) ? 0 : INFINITY;
    if (!signbit(found) != !signbit(exact) && least < 1 && !(FAST && (found == 0 || rounded == 0))) return INFINITY;
    if (found == exact || (isinf(found) && found == rounded)) return 0;
    if (exact == 0) return INFINITY;
    /* Infinity counts as the number after the largest. */
    if (isinf(found)) found = copysignl(is_float ? 0x1p128L : 0x1p1024L, found);
    return isinf(exact) ? INFINITY
                        : ldexpl(fabsl(found - exact), (is_float ? 23 : 52) - ilogbl(fmaxl(fabsl(exact), least)));
}

static bool is(struct function *f, const char *name) { return !strncmp(f->name, name, strlen(name)); }

static void measure(struct function *f, double x, double y) {
    if (f->is_float) x = (float)x, y = (float)y;
    struct result found = f->ours(x, y), exact = f->reference(x, y);
    /* Below zero lgamma has many roots, near which only the absolute error is small. */
    double least = x < 0 && is(f, "lgamma") ? 1 : f->is_float ? FLT_MIN : DBL_MIN;
    double error = error_of(found.value, exact.value, f->is_float, least);
    /* Of a quotient, C promises only three bits. */
    if (is(f, "remquo")) found.stored = fmodl(found.stored, 8), exact.stored = fmodl(exact.stored, 8);
    if (!isnan(exact.value) && found.stored != exact.stored) error = INFINITY;
    /* C libraries disagree on ilogb of NaN. */
    if (isnan(x) && is(f, "ilogb")) error = found.value != INT32_MIN;
    if (error > f->worst) f->worst = error, f->worst_x = x, f->worst_y = y;
}

static double uniform(double limit) { return (int64_t)next_random(&seed) * 0x1p-63 * limit; }

static double any_size(int twos) { return ldexp(uniform(1), (int)uniform(twos)); }

static void search(struct function *f, long rounds) {
    /* Among them are where results leave the range, and the float and the double nearest to a quarter turn. */
    const double special[] = {0,
                              0x1p-1074,
                              DBL_MIN,
                              0x1p-149,
                              FLT_MIN,
                              1e-20,
                              0.5,
                              0.625,
                              1,
                              1.5,
                              2,
                              2.5,
                              3,
                              8,
                              10,
                              26.5,
                              27.2,
                              35.04,
                              41.5,
                              43.5,
                              88.72,
                              89.41,
                              103.9,
                              127.99,
                              128,
                              149,
                              171.6,
                              177.5,
                              709.78,
                              710.47,
                              745,
                              1023.99,
                              1024,
                              1074,
                              M_PI / 2,
                              M_PI,
                              0x1p23,
                              0x1p23 + 1,
                              0x1p53 - 1,
                              0x1p53,
                              0x1.f37c8ap+95,
                              0x1.6ac5b262ca1ffp+849,
                              FLT_MAX,
                              DBL_MAX,
                              INFINITY,
                              NAN};
    int count = sizeof special / sizeof *special, twos = f->is_float ? 150 : 1075;
    for (int i = 0; i < 2 * count; i++) {
        for (int j = 0; j < 2 * count; j++)
            measure(f, copysign(special[i / 2], i % 2 - 0.5), copysign(special[j / 2], j % 2 - 0.5));
    }
    for (long round = 0; round < rounds; round++) {
        measure(f, uniform(1.5), uniform(2));
        measure(f, uniform(12), uniform(twos / 4));
        measure(f, uniform(50), rint(uniform(20)));
        measure(f, uniform(twos), any_size(4));
        measure(f, 1 + uniform(0.42), uniform(2 * twos));
        measure(f, rint(uniform(4)) + any_size(25) * 0x1p-25, any_size(40));
        measure(f, rint(any_size(34)) * (M_PI / 2), any_size(34));
        measure(f, any_size(34), any_size(34));
        measure(f, any_size(twos), any_size(twos));
        measure(f, any_size(twos), uniform(2));
    }
}

/* Programs rely on these, though no bound promises them. */
static void check_whole_results(void) {
    double power = 1, factorial = 1;
    for (int n = 0; n <= 22; factorial *= ++n, power *= 10) {
        CHECK(offload__pow(10, n) == power && offload__log10(power) == n && offload__tgamma(n + 1) == factorial);
        CHECK(n > 10 || (offload__powf(10, n) == power && offload__log10f(power) == n));
        CHECK(n > 13 || offload__tgammaf(n + 1) == factorial);
    }
    for (int n = -1074; n < 1024; n++) CHECK(offload__exp2(n) == ldexp(1, n) && offload__log2(ldexp(1, n)) == n);
    for (int n = -250; n <= 250; n++) {
        CHECK(offload__pow(n, 2) == n * n && offload__pow(n, 3) == n * n * n && offload__cbrt(n * n * n) == n);
        CHECK(offload__powf(n, 2) == n * n && offload__powf(n, 3) == n * n * n && offload__cbrtf(n * n * n) == n);
    }
}

int main(int count, char **arguments) {
    bool failed = false;
    for (struct function *f = functions; f < functions + sizeof functions / sizeof *functions; f++) {
#ifdef ON_THE_HOST
        /* These three are the C library's. */
        if (!strcmp(f->name, "sin") || !strcmp(f->name, "cos") || !strcmp(f->name, "tan")) continue;
#endif
        f->bound += FAST;
        search(f, count > 1 ? atol(arguments[1]) : 5000);
        printf("%-10s %6.3f of %g, at %a, %a%s\n", f->name, f->worst, f->bound, f->worst_x, f->worst_y,
               f->worst > f->bound ? ": TOO LARGE" : "");
        failed |= f->worst > f->bound;
    }
    check_whole_results();
    return failed;
}
