/* The same maths functions everywhere, under C's names: each for double, and with an f for float. */
#ifndef OFFLOAD_MATHS_H
#define OFFLOAD_MATHS_H

// clang-format off
/* What every processor has an instruction or a short sequence for. X takes a name and its number of arguments. */
#define OFFLOAD__PLAIN_MATHS(X) \
    X(sqrt, 1) X(fabs, 1) X(floor, 1) X(ceil, 1) X(trunc, 1) X(rint, 1) X(round, 1) \
    X(fmin, 2) X(fmax, 2) X(copysign, 2) X(fma, 3)
#define OFFLOAD__LIBRARY_MATHS(X) \
    X(exp, 1) X(exp2, 1) X(log, 1) X(log2, 1) X(log10, 1) X(sin, 1) X(cos, 1) X(tan, 1) X(tanh, 1) X(atan, 1) \
    X(pow, 2) X(atan2, 2)

#define OFFLOAD__FORWARD_1(type, name, to) OFFLOAD__INLINE type name(type x) { return to(x); }
#define OFFLOAD__FORWARD_2(type, name, to) OFFLOAD__INLINE type name(type x, type y) { return to(x, y); }
#define OFFLOAD__FORWARD_3(type, name, to) OFFLOAD__INLINE type name(type x, type y, type z) { return to(x, y, z); }

#if defined(__OPENCL_C_VERSION__)
#define OFFLOAD__OVERLOADED(name, count) OFFLOAD__FORWARD_##count(float, name##f, name)
OFFLOAD__PLAIN_MATHS(OFFLOAD__OVERLOADED)
OFFLOAD__LIBRARY_MATHS(OFFLOAD__OVERLOADED)

#elif __STDC_HOSTED__
#include <math.h>

#else
#include "soft_maths.h"
#define OFFLOAD__BUILT_IN(name, count) \
    OFFLOAD__FORWARD_##count(double, name, __builtin_##name) OFFLOAD__FORWARD_##count(float, name##f, __builtin_##name##f)
#define OFFLOAD__SOFT(name, count) \
    OFFLOAD__FORWARD_##count(double, name, offload__##name) OFFLOAD__FORWARD_##count(float, name##f, offload__##name)
OFFLOAD__PLAIN_MATHS(OFFLOAD__BUILT_IN)
OFFLOAD__LIBRARY_MATHS(OFFLOAD__SOFT)
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI OFFLOAD__PI
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#endif
// clang-format on

#endif
