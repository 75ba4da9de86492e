/*
 * Sum, minimum, maximum and prefix sum across a block. Every work-item of the block must make the same call.
 *
 * The order is that of one tree on every device, so that sums of reals have the same bits everywhere: first
 * neighbours, then neighbouring pairs, and so on. It does not depend on the width of a warp.
 *
 * Values travel as 64 bits beside their type, so that each algorithm is written once. The type and the operation are
 * constants, and nothing of the choice is left after inlining.
 */
#ifndef OFFLOAD_BLOCK_H
#define OFFLOAD_BLOCK_H

enum { OFFLOAD__SUM, OFFLOAD__MIN, OFFLOAD__MAX, OFFLOAD__SCAN };

// clang-format off
/* X takes a name, the type, the type that it is added in, which wraps around, and the type of its bits. */
#define OFFLOAD__BLOCK_TYPES(X)                                                              \
    X(int, int, uint32_t, uint32_t) X(uint, unsigned, uint32_t, uint32_t)                    \
    X(long, long, uint64_t, uint64_t) X(ulong, unsigned long, uint64_t, uint64_t)            \
    X(float, float, float, uint32_t) OFFLOAD__BLOCK_DOUBLE(X) OFFLOAD__BLOCK_LONG_LONG(X)

#if defined(__OPENCL_C_VERSION__) && !defined(cl_khr_fp64)
#define OFFLOAD__BLOCK_DOUBLE(X)
#else
#define OFFLOAD__BLOCK_DOUBLE(X) X(double, double, double, uint64_t)
#endif

#ifdef __OPENCL_C_VERSION__
#define OFFLOAD__BLOCK_LONG_LONG(X)
#else
#define OFFLOAD__BLOCK_LONG_LONG(X) X(llong, long long, uint64_t, uint64_t) X(ullong, unsigned long long, uint64_t, uint64_t)
#endif

#define OFFLOAD__BLOCK_TAG(name, type, sum, word) offload__tag_##name,
enum { OFFLOAD__BLOCK_TYPES(OFFLOAD__BLOCK_TAG) offload__tags };

/* As in fmin and fmax, a NaN gives way to a number. Of equal values, such as the two zeros, the first stays. */
#define OFFLOAD__BLOCK_CASE(name, type, sum, word)                                                    \
    case offload__tag_##name: {                                                                       \
        union { word bits; type value; } a = {(word)first}, b = {(word)second};                       \
        if (operation == OFFLOAD__MIN) return b.value < a.value || a.value != a.value ? b.bits : a.bits; \
        if (operation == OFFLOAD__MAX) return b.value > a.value || a.value != a.value ? b.bits : a.bits; \
        a.value = (type)((sum)a.value + (sum)b.value);                                                \
        return a.bits;                                                                                \
    }
// clang-format on

OFFLOAD__INLINE uint64_t offload__combine(int operation, int tag, uint64_t first, uint64_t second) {
    switch (tag) { OFFLOAD__BLOCK_TYPES(OFFLOAD__BLOCK_CASE) }
    return 0;
}

/* At the level of the tree where groups of this size meet, the last member of an item's lower group. */
OFFLOAD__INLINE unsigned offload__last_below(unsigned item, unsigned size) { return (item & ~size) | (size - 1); }

#if defined(__NVPTX__) || defined(__AMDGPU__)
#ifndef __OPENCL_C_VERSION__
#define OFFLOAD__WARPS
#endif
#endif
#ifdef OFFLOAD__WARPS
#include "block/warps.h"
#else
#include "block/slots.h"
#endif

// clang-format off
#ifdef __OPENCL_C_VERSION__
#define OFFLOAD__BLOCK_FUNCTION(name) __attribute__((overloadable)) offload__across
#elif defined(__CUDACC__)
#define OFFLOAD__BLOCK_FUNCTION(name) offload__across
#else
#define OFFLOAD__BLOCK_FUNCTION(name) offload__across_##name
#define OFFLOAD__BLOCK_CHOICE(name, type, sum, word) , type: offload__across_##name
#define offload__across(operation, slots, value) \
    _Generic(+(value) OFFLOAD__BLOCK_TYPES(OFFLOAD__BLOCK_CHOICE))(operation, slots, value)
#endif

#define OFFLOAD__BLOCK_TYPED(name, type, sum, word)                                                          \
    OFFLOAD__INLINE type OFFLOAD__BLOCK_FUNCTION(name)(int operation, __local uint64_t *slots, type value) { \
        union { type value; word bits; } both = {value};                                                     \
        both.bits = (word)offload__across_block(operation, offload__tag_##name, sizeof value, slots, both.bits); \
        return both.value;                                                                                   \
    }
OFFLOAD__BLOCK_TYPES(OFFLOAD__BLOCK_TYPED)
// clang-format on

#define OFFLOAD__ACROSS(operation, value) \
    OFFLOAD__UNLESS(offload__in_loop_kernel, OFFLOAD__NO_BLOCKS, offload__across(operation, OFFLOAD__SLOTS, +(value)))
#define offload_block_sum(value) OFFLOAD__ACROSS(OFFLOAD__SUM, value)
#define offload_block_min(value) OFFLOAD__ACROSS(OFFLOAD__MIN, value)
#define offload_block_max(value) OFFLOAD__ACROSS(OFFLOAD__MAX, value)
#define offload_block_scan(value) OFFLOAD__ACROSS(OFFLOAD__SCAN, value)

#endif
