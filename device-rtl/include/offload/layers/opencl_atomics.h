/* The atomics, from OpenCL C 1.2's functions, which every later version keeps. */
#ifndef OFFLOAD_LAYERS_OPENCL_ATOMICS_H
#define OFFLOAD_LAYERS_OPENCL_ATOMICS_H

/* The backend asks for the newest OpenCL C, because 1.2 has no fence that is sure to reach beyond a block. */
#if defined(cl_nv_pragma_unroll)
#define offload_fence() __asm__ volatile("membar.gl;" ::: "memory")
#elif defined(__x86_64__) || defined(__aarch64__)
#define offload_fence() __sync_synchronize()
#elif __OPENCL_C_VERSION__ == 200 || \
    (defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_seq_cst))
#define offload_fence() \
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#elif __OPENCL_C_VERSION__ < 200
#define offload_fence() mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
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

#define OFFLOAD__IN_BOTH_SPACES(X, type, how) X(__global, type, how) X(__local, type, how)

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

#else
#define OFFLOAD__NO_64_BIT_ATOMICS
/* The compiler's error names the array, and so the user. The runtime's class OptionalFeatures says what follows. */
#define OFFLOAD__ATOMICS_USER this_device_has_no_64_bit_atomics
#define OFFLOAD__NARROW(place, call) ((void)sizeof(struct { char OFFLOAD__ATOMICS_USER[sizeof *(place) == 8 ? -1 : 1]; }), call)
#define offload_atomic_add(place, value) OFFLOAD__NARROW(place, offload_atomic_add(place, value))
#define offload_atomic_exchange(place, value) OFFLOAD__NARROW(place, offload_atomic_exchange(place, value))
#define offload_atomic_min(place, value) OFFLOAD__NARROW(place, offload_atomic_min(place, value))
#define offload_atomic_max(place, value) OFFLOAD__NARROW(place, offload_atomic_max(place, value))
#define offload_atomic_and(place, value) OFFLOAD__NARROW(place, offload_atomic_and(place, value))
#define offload_atomic_or(place, value) OFFLOAD__NARROW(place, offload_atomic_or(place, value))
#define offload_atomic_xor(place, value) OFFLOAD__NARROW(place, offload_atomic_xor(place, value))
#define offload_atomic_cas(place, expected, value) OFFLOAD__NARROW(place, offload_atomic_cas(place, expected, value))
#endif
// clang-format on

#endif
