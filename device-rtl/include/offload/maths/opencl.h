/* Maths for OpenCL C, whose built-ins are overloaded by argument type. Vectors keep that meaning. */
#ifndef OFFLOAD_MATHS_OPENCL_H
#define OFFLOAD_MATHS_OPENCL_H

#define OFFLOAD__LIBRARY(name) name
#define OFFLOAD__LIBRARY_F(name) offload__##name
#define OFFLOAD__WIDEN(x) offload__widen(x)
#define OFFLOAD__SIGNBIT(x) signbit(x)
#define OFFLOAD__EXTREME(which, x, y) offload__##which((__typeof__((x) + (y)))(x), (__typeof__((x) + (y)))(y))

/* The condition holds only if exp is a macro for _cl_exp, as in PoCL. A source may have taken such a macro away. */
#define _cl_exp 1
#if exp
#define OFFLOAD__POCL_NAMES
#define OFFLOAD__BUILT_IN(name) _cl_##name
#define OFFLOAD__ADDED_FLOAT(name, count) OFFLOAD__FORWARD_##count(float, offload__##name##f, _cl_##name)
#else
#define OFFLOAD__BUILT_IN(name) name
#define OFFLOAD__ADDED_FLOAT(name, count) OFFLOAD__FORWARD_##count(float, offload__##name##f, name)
#endif
#undef _cl_exp

/* The runtime puts this into a format before f, e, g and a. Without the l, PoCL 3.1 prints a double as a float. */
#if defined(OFFLOAD__POCL_NAMES) && defined(cl_khr_fp64) && __clang_major__ < 18
#define OFFLOAD__DOUBLE_LENGTH "l"
#else
#define OFFLOAD__DOUBLE_LENGTH
#endif

// clang-format off
#define OFFLOAD__VECTORS(X, type) X(type##2) X(type##3) X(type##4) X(type##8) X(type##16)

#ifdef OFFLOAD__POCL_NAMES
#include "pocl_rounding.h"
#endif

/* The functions of floats are defined here, before the plain names come to widen their arguments. */
#define OFFLOAD__PUBLIC_FLOAT(name, count) OFFLOAD__FORWARD_##count(float, name##f, name)
OFFLOAD__INSTRUCTION_MATHS(OFFLOAD__PUBLIC_FLOAT)
OFFLOAD__LIBRARY_MATHS(OFFLOAD__PUBLIC_FLOAT)

#define OFFLOAD__ADDED_MATHS(X) \
    X(acos, 1) X(acosh, 1) X(asin, 1) X(asinh, 1) X(atanh, 1) X(cbrt, 1) X(cosh, 1) X(erf, 1) X(erfc, 1) X(expm1, 1) \
    X(lgamma, 1) X(log1p, 1) X(logb, 1) X(rsqrt, 1) X(sinh, 1) X(tgamma, 1) \
    X(fdim, 2) X(fmod, 2) X(hypot, 2) X(nextafter, 2) X(remainder, 2)
OFFLOAD__ADDED_MATHS(OFFLOAD__ADDED_FLOAT)
OFFLOAD__INLINE int offload__ilogbf(float x) { return OFFLOAD__BUILT_IN(ilogb)(x); }
OFFLOAD__INLINE float offload__ldexpf(float x, int twos) { return OFFLOAD__BUILT_IN(ldexp)(x, twos); }
#define offload__rsqrt rsqrt

#define OFFLOAD__STORING_IN(space)                                                    \
    OFFLOAD__OVERLOAD float offload__frexpf(float x, space int *twos) {               \
        return OFFLOAD__BUILT_IN(frexp)(x, twos);                                     \
    }                                                                                 \
    OFFLOAD__OVERLOAD float offload__modff(float x, space float *whole) {             \
        return OFFLOAD__BUILT_IN(modf)(x, whole);                                     \
    }                                                                                 \
    OFFLOAD__OVERLOAD float offload__remquof(float x, float y, space int *quotient) { \
        return OFFLOAD__BUILT_IN(remquo)(x, y, quotient);                             \
    }
#define OFFLOAD__DEFAULT_SPACE
OFFLOAD__STORING_IN(OFFLOAD__DEFAULT_SPACE)
OFFLOAD__STORING_IN(__global)
OFFLOAD__STORING_IN(__local)

#define OFFLOAD__KEPT(type) OFFLOAD__OVERLOAD type offload__widen(type x) { return x; }
#define OFFLOAD__EXTREMES(type, least, greatest)                          \
    OFFLOAD__OVERLOAD type offload__min(type x, type y) { return least; } \
    OFFLOAD__OVERLOAD type offload__max(type x, type y) { return greatest; }
#define OFFLOAD__OF_INTEGERS(type) OFFLOAD__EXTREMES(type, y < x ? y : x, y > x ? y : x)
#define OFFLOAD__OF_REALS(type) OFFLOAD__EXTREMES(type, fmin(x, y), fmax(x, y))
#define OFFLOAD__SIZES(X, type) X(type) OFFLOAD__VECTORS(X, type)
#define OFFLOAD__SIGNS(X, type) OFFLOAD__SIZES(X, type) OFFLOAD__SIZES(X, u##type)

#ifdef OFFLOAD__PREPARED
/* The runtime puts these for C's abs and labs, whose results are signed. */
#define OFFLOAD__UNSIGNED_ABS(type) OFFLOAD__OVERLOAD __typeof__(abs((type)0)) offload__abs(type x) { return abs(x); }
#define OFFLOAD__VECTOR_ABS(type) OFFLOAD__VECTORS(OFFLOAD__UNSIGNED_ABS, type) OFFLOAD__VECTORS(OFFLOAD__UNSIGNED_ABS, u##type)
OFFLOAD__VECTOR_ABS(char) OFFLOAD__VECTOR_ABS(short) OFFLOAD__VECTOR_ABS(int) OFFLOAD__VECTOR_ABS(long)
OFFLOAD__OVERLOAD int offload__abs(int x) { return abs(x); }
OFFLOAD__INLINE long offload__labs(long x) { return abs(x); }
#endif

OFFLOAD__SIGNS(OFFLOAD__OF_INTEGERS, char)
OFFLOAD__SIGNS(OFFLOAD__OF_INTEGERS, short)
OFFLOAD__SIGNS(OFFLOAD__OF_INTEGERS, int)
OFFLOAD__SIGNS(OFFLOAD__OF_INTEGERS, long)
OFFLOAD__SIZES(OFFLOAD__OF_REALS, float)
OFFLOAD__VECTORS(OFFLOAD__KEPT, float)
#ifdef cl_khr_fp64
OFFLOAD__SIZES(OFFLOAD__OF_REALS, double)
OFFLOAD__SIZES(OFFLOAD__KEPT, double)
#else
OFFLOAD__KEPT(float)
#endif
// clang-format on

/* A driver without doubles need not define this. */
#ifndef M_PI
#define M_PI M_PI_F
#endif

#ifdef OFFLOAD__POCL_NAMES
#include "pocl.h"
#else
#include "widened.h"
#endif

#endif
