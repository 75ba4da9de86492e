/*
 * The same maths everywhere, under C's names: each function for double, and with an f for float. See docs/maths.md.
 *
 * The header for each kind of compiler gives the names of the first release, and these macros for maths/added.h:
 *
 *   OFFLOAD__LIBRARY(erf), OFFLOAD__LIBRARY_F(erff)   the function to call
 *   OFFLOAD__WIDEN(x)                                 an argument for a function of doubles
 *   OFFLOAD__EXTREME(min, x, y), OFFLOAD__SIGNBIT(x)  the functions that take any type
 */
#ifndef OFFLOAD_MATHS_H
#define OFFLOAD_MATHS_H

// clang-format off
/* The functions of the first release. X takes a name and its number of arguments. */
#define OFFLOAD__INSTRUCTION_MATHS(X) \
    X(fabs, 1) X(floor, 1) X(ceil, 1) X(trunc, 1) X(rint, 1) X(round, 1) X(fmin, 2) X(fmax, 2) X(copysign, 2) X(fma, 3)
#define OFFLOAD__LIBRARY_MATHS(X) \
    X(sqrt, 1) X(exp, 1) X(exp2, 1) X(log, 1) X(log2, 1) X(log10, 1) X(sin, 1) X(cos, 1) X(tan, 1) X(tanh, 1) \
    X(atan, 1) X(pow, 2) X(atan2, 2)

#define OFFLOAD__FORWARD_1(type, name, to) OFFLOAD__INLINE type name(type x) { return to(x); }
#define OFFLOAD__FORWARD_2(type, name, to) OFFLOAD__INLINE type name(type x, type y) { return to(x, y); }
#define OFFLOAD__FORWARD_3(type, name, to) OFFLOAD__INLINE type name(type x, type y, type z) { return to(x, y, z); }
// clang-format on

#if defined(__OPENCL_C_VERSION__)
#include "maths/opencl.h"
#elif defined(__CUDACC__)
#include "maths/cuda.h"
#else
#include "maths/c.h"
#endif

/* The runtime defines the first, and keeps the newer names apart from a source's own. */
#if defined(OFFLOAD__SOURCE) || defined(OFFLOAD_ALL_MATHS)
#ifdef OFFLOAD__INLINED_MATHS
#include "maths/inlined.h"
#endif
#include "maths/added.h"
#endif

#endif
