/*
 * Our own maths library, for compilers that bring none and for the host's loops: offload__exp, offload__expf and so on.
 * On a GPU, the functions for float use no double. docs/maths.md states the errors, and test/maths_test.c measures
 * them.
 *
 * Each function is written once, in the files that own/generic.h lists. They are included once for each type, with:
 *
 *   offload__real           the type
 *   offload__unsigned       the unsigned integer of its size
 *   offload__pair           a sum of two, as in own/pairs.h
 *   OFFLOAD__R(name)        offload__name, with an f for float
 *   OFFLOAD__BY_TYPE(a, b)  a for float, and b for double
 */
#ifndef OFFLOAD_MATHS_OWN_H
#define OFFLOAD_MATHS_OWN_H

#include "own/angles.h"
#include "own/estimates.h"
#include "own/polynomials.h"

#ifdef OFFLOAD__INLINED_MATHS
#define OFFLOAD__MATHS OFFLOAD__INLINE
#else
#define OFFLOAD__MATHS static inline __attribute__((unused))
#endif

#define OFFLOAD__ABS OFFLOAD__BY_TYPE(__builtin_fabsf, __builtin_fabs)
#define OFFLOAD__COPYSIGN OFFLOAD__BY_TYPE(__builtin_copysignf, __builtin_copysign)
#define OFFLOAD__FMA OFFLOAD__BY_TYPE(__builtin_fmaf, __builtin_fma)
#define OFFLOAD__RINT OFFLOAD__BY_TYPE(__builtin_rintf, __builtin_rint)
#define OFFLOAD__TRUNC OFFLOAD__BY_TYPE(__builtin_truncf, __builtin_trunc)

/* The stored bits of the mantissa, and the exponent's bias. */
#define OFFLOAD__DIGITS OFFLOAD__BY_TYPE(23, 52)
#define OFFLOAD__BIAS OFFLOAD__BY_TYPE(127, 1023)
#define OFFLOAD__LEAST_NORMAL OFFLOAD__BY_TYPE(0x1p-126f, 0x1p-1022)
/* From here up, every number is whole. */
#define OFFLOAD__ALL_WHOLE OFFLOAD__BY_TYPE(0x1p23f, 0x1p52)
/* Adding this rounds a number to a whole one, which is then in the low bits of the sum. */
#define OFFLOAD__ROUNDER OFFLOAD__BY_TYPE(0x1.8p23f, 0x1.8p52)

/* Constants, and what their rounding has left. */
#define OFFLOAD__LN2 OFFLOAD__BY_TYPE(0x1.62e43p-1f, 0x1.62e42fefa39efp-1)
#define OFFLOAD__LN2_REST OFFLOAD__BY_TYPE(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define OFFLOAD__LOG2_E OFFLOAD__BY_TYPE(0x1.715476p+0f, 0x1.71547652b82fep+0)
#define OFFLOAD__LOG2_E_REST OFFLOAD__BY_TYPE(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56)
#define OFFLOAD__HALF_PI OFFLOAD__BY_TYPE(0x1.921fb6p+0f, 0x1.921fb54442d18p+0)
#define OFFLOAD__HALF_PI_REST OFFLOAD__BY_TYPE(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54)
#define OFFLOAD__HALF_PI_LAST OFFLOAD__BY_TYPE(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110)

#define offload__real OFFLOAD__BY_TYPE(float, double)
#define offload__unsigned OFFLOAD__BY_TYPE(uint32_t, uint64_t)
#define offload__pair struct OFFLOAD__R(parts)

OFFLOAD__MATHS double offload__exp(double x);
OFFLOAD__MATHS double offload__log(double x);

#define OFFLOAD__R(name) offload__##name##f
#define OFFLOAD__BY_TYPE(for_float, for_double) for_float
#define OFFLOAD__IS_FLOAT 1
#include "own/generic.h"
#undef OFFLOAD__R
#undef OFFLOAD__BY_TYPE
#undef OFFLOAD__IS_FLOAT

#define OFFLOAD__R(name) offload__##name
#define OFFLOAD__BY_TYPE(for_float, for_double) for_double
#define OFFLOAD__IS_FLOAT 0
#include "own/generic.h"

#endif
