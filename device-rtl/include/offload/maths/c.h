/* Maths for C compilers: our own, and the C library's where there is one and inlined.h does not replace it. */
#ifndef OFFLOAD_MATHS_C_H
#define OFFLOAD_MATHS_C_H

// clang-format off
#if __STDC_HOSTED__
#include <math.h>
#define OFFLOAD__LIBRARY(name) name
#define OFFLOAD__LIBRARY_F(name) name
/* Our own functions need an instruction that multiplies and adds with one rounding. */
#if (defined(__FMA__) || defined(__aarch64__)) && (defined(OFFLOAD__SOURCE) || defined(OFFLOAD_ALL_MATHS))
#define OFFLOAD__INLINED_MATHS
#include "own.h"
#else
OFFLOAD__INLINE double offload__rsqrt(double x) { return 1 / sqrt(x); }
OFFLOAD__INLINE float offload__rsqrtf(float x) { return 1 / sqrtf(x); }
#endif

#else
#include "own.h"
#define OFFLOAD__LIBRARY(name) offload__##name
#define OFFLOAD__LIBRARY_F(name) offload__##name
#define OFFLOAD__BUILT_IN(name, count) \
    OFFLOAD__FORWARD_##count(double, name, __builtin_##name) \
    OFFLOAD__FORWARD_##count(float, name##f, __builtin_##name##f)
#define OFFLOAD__OWN(name, count) \
    OFFLOAD__FORWARD_##count(double, name, offload__##name) \
    OFFLOAD__FORWARD_##count(float, name##f, offload__##name##f)
OFFLOAD__INSTRUCTION_MATHS(OFFLOAD__BUILT_IN)
OFFLOAD__LIBRARY_MATHS(OFFLOAD__OWN)
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI 0x1.921fb54442d18p+1
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#endif

#define OFFLOAD__WIDEN(x) x
#define OFFLOAD__SIGNBIT(x) __builtin_signbit(x)

/* The types that the usual conversions can give. X takes a type, a word for it, and one argument that is passed on. */
#define OFFLOAD__ARITHMETIC(X, which)                                                                   \
    X(int, int, which) X(unsigned, uint, which) X(long, long, which) X(unsigned long, ulong, which)     \
    X(long long, llong, which) X(unsigned long long, ullong, which) X(long double, ldouble, which)
#define OFFLOAD__COMPARED(type, word, unused)                                                           \
    OFFLOAD__INLINE type offload__min_##word(type x, type y) { return y < x || x != x ? y : x; }        \
    OFFLOAD__INLINE type offload__max_##word(type x, type y) { return y > x || x != x ? y : x; }
OFFLOAD__ARITHMETIC(OFFLOAD__COMPARED, )
#if defined(OFFLOAD__INLINED_MATHS) && defined(__x86_64__) && !defined(__clang__)
/* Here gcc would call the C library. */
#define OFFLOAD__COMPARED_REALS
OFFLOAD__FORWARD_2(float, offload__min_float, offload__fminf)
OFFLOAD__FORWARD_2(float, offload__max_float, offload__fmaxf)
OFFLOAD__FORWARD_2(double, offload__min_double, offload__fmin)
OFFLOAD__FORWARD_2(double, offload__max_double, offload__fmax)
#else
OFFLOAD__FORWARD_2(float, offload__min_float, fminf)
OFFLOAD__FORWARD_2(float, offload__max_float, fmaxf)
OFFLOAD__FORWARD_2(double, offload__min_double, fmin)
OFFLOAD__FORWARD_2(double, offload__max_double, fmax)
#endif

#define OFFLOAD__EXTREME_OF(type, word, prefix) type: prefix##word,
#define OFFLOAD__EXTREME(which, x, y)                                                                   \
    _Generic((x) + (y), OFFLOAD__ARITHMETIC(OFFLOAD__EXTREME_OF, offload__##which##_)                   \
             float: offload__##which##_float, double: offload__##which##_double)(x, y)
// clang-format on

#endif
