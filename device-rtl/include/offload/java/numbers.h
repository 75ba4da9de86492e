/* The operations on numbers in which Java differs from C. */
#ifndef OFFLOAD_JAVA_NUMBERS_H
#define OFFLOAD_JAVA_NUMBERS_H

/* Stands around each product of reals. gcc 12 fuses those of complex numbers with their sums, whatever its flags say.
 */
#if defined(__GNUC__) && __GNUC__ == 12 && !defined(__clang__) && !defined(__CUDACC__) && !defined(__NEC__)
#define java_rounded(product) __builtin_assoc_barrier(product)
#else
#define java_rounded(product) (product)
#endif

// clang-format off
/* The divisor has been checked. The least integer divided by -1 wraps around, where C would trap. */
#define JAVA_INTEGER(type, bits)                                                                               \
    JAVA_INLINE type java_divide_##type(type a, type b) { return b == -1 ? (type)(0 - (bits)a) : a / b; }      \
    JAVA_INLINE type java_remainder_##type(type a, type b) { return b == -1 ? 0 : a % b; }                     \
    JAVA_INLINE type java_min_##type(type a, type b) { return a < b ? a : b; }                                 \
    JAVA_INLINE type java_max_##type(type a, type b) { return a > b ? a : b; }
JAVA_INTEGER(int, uint32_t)
JAVA_INTEGER(long, uint64_t)

/* A cast saturates, and turns a NaN into 0. The limit is the first power of two that the integer cannot hold. */
#define JAVA_TRUNCATION(real, type, limit, largest)                     \
    JAVA_INLINE type java_##real##_to_##type(real x) {                  \
        type inside = (type)(x > -limit && x < limit ? x : 0);          \
        return x >= limit ? largest : x <= -limit ? -largest - 1 : inside; \
    }

/*
 * A zero in a sum goes through java_term, or gcc's parser would turn 0.0 - (double)k into -(double)k, which can be -0.0.
 * In a minimum or a maximum a NaN wins, and -0.0 is less than 0.0. Equal numbers can differ only in that sign.
 */
#define JAVA_REAL(real, type)                                                                        \
    JAVA_INLINE real java_term_##real(real x) { return x; }                                          \
    JAVA_INLINE type java_bits_of_##real(real x) {                                                   \
        union { real value; type bits; } both = {x};                                                 \
        return both.bits;                                                                            \
    }                                                                                                \
    JAVA_INLINE real java_##real##_of_bits(type x) {                                                 \
        union { type bits; real value; } both = {x};                                                 \
        return both.value;                                                                           \
    }                                                                                                \
    JAVA_INLINE real java_min_##real(real a, real b) {                                               \
        real either = java_##real##_of_bits(java_bits_of_##real(a) | java_bits_of_##real(b));        \
        return a == b ? either : a < b || a != a ? a : b;                                            \
    }                                                                                                \
    JAVA_INLINE real java_max_##real(real a, real b) {                                               \
        real both = java_##real##_of_bits(java_bits_of_##real(a) & java_bits_of_##real(b));          \
        return a == b ? both : a > b || a != a ? a : b;                                              \
    }                                                                                                \
    JAVA_TRUNCATION(real, int, 0x1p31f, 0x7fffffff)                                                  \
    JAVA_TRUNCATION(real, long, 0x1p63f, 0x7fffffffffffffffL)
JAVA_REAL(float, int)
#ifdef JAVA_HAS_DOUBLE
JAVA_REAL(double, long)
JAVA_INLINE double java_square(double x) { return java_rounded(x * x); }
#endif
// clang-format on

JAVA_INLINE float java_float_of_half(int bits) { return offload__from_half((uint16_t)bits); }
JAVA_INLINE int java_half_of_float(float x) { return (int16_t)offload__to_half(x); }

#if defined(__OPENCL_C_VERSION__) && defined(JAVA_HAS_DOUBLE)
/* OpenCL rounds these correctly only for doubles, which have enough digits that rounding twice does no harm. */
JAVA_INLINE float java_divide_float(float a, float b) { return (float)((double)a / (double)b); }
JAVA_INLINE float java_sqrt_float(float x) { return (float)sqrt((double)x); }
#else
JAVA_INLINE float java_divide_float(float a, float b) { return a / b; }
JAVA_INLINE float java_sqrt_float(float x) { return sqrtf(x); }
#endif

#endif
