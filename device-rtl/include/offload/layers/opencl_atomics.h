/* The atomics, from OpenCL C 1.2's functions, which every later version keeps. */
#ifndef OFFLOAD_LAYERS_OPENCL_ATOMICS_H
#define OFFLOAD_LAYERS_OPENCL_ATOMICS_H

/* OpenCL C 1.2 has no fence for the whole device, and its own orders only within a block. */
#if defined(cl_nv_pragma_unroll)
#define offload_fence() __asm__ volatile("membar.gl;" ::: "memory")
#elif defined(__AMDGCN__)
#define offload_fence() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#elif defined(__x86_64__) || defined(__aarch64__)
#define offload_fence() __sync_synchronize()
#else
#define offload_fence() _Pragma("GCC error \"this OpenCL device has no fence for the whole device\"")
#endif

#define offload_atomic_load(place) offload_atomic_or(place, 0)
#define offload_atomic_store(place, value) ((void)offload_atomic_exchange(place, value))

// clang-format off
#define OFFLOAD__OVERLOAD OFFLOAD__INLINE __attribute__((overloadable))

#define OFFLOAD__BINARY(space, type, name, function) \
    OFFLOAD__OVERLOAD type offload_atomic_##name(volatile space type *place, type value) { return function(place, value); }

#define OFFLOAD__INTEGER_IN(space, type, prefix)                                                          \
    OFFLOAD__BINARY(space, type, add, prefix##_add) OFFLOAD__BINARY(space, type, exchange, prefix##_xchg) \
    OFFLOAD__BINARY(space, type, min, prefix##_min) OFFLOAD__BINARY(space, type, max, prefix##_max)       \
    OFFLOAD__BINARY(space, type, and, prefix##_and) OFFLOAD__BINARY(space, type, or, prefix##_or)         \
    OFFLOAD__BINARY(space, type, xor, prefix##_xor)                                                       \
    OFFLOAD__OVERLOAD type offload_atomic_cas(volatile space type *place, type expected, type value) {    \
        return prefix##_cmpxchg(place, expected, value);                                                  \
    }

#define OFFLOAD__REAL_IN(space, type, bits)                                                               \
    OFFLOAD__OVERLOAD type offload_atomic_add(volatile space type *place, type value) {                   \
        for (bits old = as_##bits(*place), seen;; old = seen) {                                           \
            seen = offload_atomic_cas((volatile space bits *)place, old, as_##bits(as_##type(old) + value)); \
            if (seen == old) return as_##type(old);                                                       \
        }                                                                                                 \
    }

#define OFFLOAD__IN_BOTH_SPACES(X, ...) X(__global, __VA_ARGS__) X(__local, __VA_ARGS__)

OFFLOAD__IN_BOTH_SPACES(OFFLOAD__INTEGER_IN, int, atomic)
OFFLOAD__IN_BOTH_SPACES(OFFLOAD__INTEGER_IN, uint, atomic)
OFFLOAD__IN_BOTH_SPACES(OFFLOAD__REAL_IN, float, uint)

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
OFFLOAD__IN_BOTH_SPACES(OFFLOAD__INTEGER_IN, long, atom)
OFFLOAD__IN_BOTH_SPACES(OFFLOAD__INTEGER_IN, ulong, atom)
#ifdef cl_khr_fp64
OFFLOAD__IN_BOTH_SPACES(OFFLOAD__REAL_IN, double, ulong)
#endif
#endif
// clang-format on

#endif
