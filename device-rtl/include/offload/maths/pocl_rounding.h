/* PoCL 3.1 makes a kernel hang or crash that rounds a huge constant, as in floor(1e22). Such a number is whole anyway.
 */
#ifndef OFFLOAD_MATHS_POCL_ROUNDING_H
#define OFFLOAD_MATHS_POCL_ROUNDING_H

// clang-format off
#define OFFLOAD__ROUNDING(type, whole, name) \
    OFFLOAD__OVERLOAD type offload__##name(type x) { return _cl_fabs(x) < (type)whole ? _cl_##name(x) : x; }
#define OFFLOAD__ROUNDINGS(type, whole)                                                                             \
    OFFLOAD__ROUNDING(type, whole, ceil) OFFLOAD__ROUNDING(type, whole, floor) OFFLOAD__ROUNDING(type, whole, rint) \
    OFFLOAD__ROUNDING(type, whole, round) OFFLOAD__ROUNDING(type, whole, trunc)
#define OFFLOAD__FLOAT_ROUNDINGS(type) OFFLOAD__ROUNDINGS(type, 0x1p23f)
#define OFFLOAD__DOUBLE_ROUNDINGS(type) OFFLOAD__ROUNDINGS(type, 0x1p52)

OFFLOAD__FLOAT_ROUNDINGS(float) OFFLOAD__VECTORS(OFFLOAD__FLOAT_ROUNDINGS, float)
#ifdef cl_khr_fp64
OFFLOAD__DOUBLE_ROUNDINGS(double) OFFLOAD__VECTORS(OFFLOAD__DOUBLE_ROUNDINGS, double)
#endif
// clang-format on

/* pocl.h makes this widen, once the functions of floats are defined. */
#define OFFLOAD__ROUNDED(x) x
#define _cl_ceil(x) offload__ceil(OFFLOAD__ROUNDED(x))
#define _cl_floor(x) offload__floor(OFFLOAD__ROUNDED(x))
#define _cl_rint(x) offload__rint(OFFLOAD__ROUNDED(x))
#define _cl_round(x) offload__round(OFFLOAD__ROUNDED(x))
#define _cl_trunc(x) offload__trunc(OFFLOAD__ROUNDED(x))

#endif
