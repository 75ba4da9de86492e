/*
 * What kernels are written against, on every device. docs/kernels.md teaches it.
 *
 *   OFFLOAD_KERNEL(name, parameters...) { ... }       work-items share out its OFFLOAD_FOR loops
 *   OFFLOAD_GRID_KERNEL(name, parameters...) { ... }  runs once for each work-item of the grid
 *   OFFLOAD_GLOBAL float scale = 1;                   a variable that the host can reach
 *   OFFLOAD_SHARED float tile[16][16];                in a grid kernel, a variable for each block
 *
 * Names that start with offload__ or OFFLOAD__ are internal.
 */
#ifndef OFFLOAD_H
#define OFFLOAD_H

/* Only the source's own arithmetic may be regrouped. The end of this file turns that on. */
#if defined(OFFLOAD_FAST_MATH) && defined(__clang__) && !defined(__CUDACC__)
#if OFFLOAD_FAST_MATH == 1 && __clang_major__ >= 11
#define OFFLOAD__REASSOCIATES
#pragma clang fp reassociate(off)
#endif
#endif

#ifdef __CUDACC__
#include "offload/cuda/dialect.h"
#endif
#include "offload/signature.h"

/*
 * A target's layer gives the kernels' entries, the address spaces, ids, barriers, shared memory, printf, the current
 * launch's context and a way to stop a work-item. All else is written once, on top of that. A backend may bring
 * its own layer, which docs/backends.md describes.
 */
#if defined(OFFLOAD__LAYER)
#include OFFLOAD__LAYER
#elif defined(__OPENCL_C_VERSION__)
#include "offload/layers/opencl.h"
#elif defined(__NVPTX__)
#include "offload/layers/nvptx.h"
#elif defined(__AMDGPU__)
#include "offload/layers/amdgpu.h"
#elif defined(__ve__)
#include "offload/layers/ve.h"
#else
#include "offload/layers/host.h"
#endif

#include "offload/atomics.h"
#include "offload/fault.h"
#include "offload/half.h"
#include "offload/maths.h"
/* A driver that builds source gets no heap unless the runtime has seen that the source allocates. */
#if defined(OFFLOAD__NO_HEAP) && !defined(__OPENCL_C_VERSION__)
#define malloc(size) offload__this_program_has_no_heap
#define calloc(count, size) offload__this_program_has_no_heap
#elif !defined(__OPENCL_C_VERSION__)
#include "offload/heap.h"
#endif

/* OpenCL C has no variadic macros. The runtime writes these two out for it, and says so by this name. */
#ifndef OFFLOAD__PREPARED
#define OFFLOAD_KERNEL(name, ...) OFFLOAD__DEFINE(LOOP, name, OFFLOAD__DROP_VOID(__VA_ARGS__))
#define OFFLOAD_GRID_KERNEL(name, ...) OFFLOAD__DEFINE(GRID, name, OFFLOAD__DROP_VOID(__VA_ARGS__))
#endif

OFFLOAD__INLINE long offload_global_id(int dimension) {
    return offload_block_id(dimension) * offload_block_size(dimension) + offload_thread_id(dimension);
}

OFFLOAD__INLINE unsigned offload__item_in_block(void) {
    unsigned row = offload_thread_id(2) * offload_block_size(1) + offload_thread_id(1);
    return row * offload_block_size(0) + offload_thread_id(0);
}

OFFLOAD__INLINE unsigned offload__items_in_block(void) {
    return offload_block_size(0) * offload_block_size(1) * offload_block_size(2);
}

#include "offload/block.h"

#ifndef OFFLOAD__OWN_LOOPS
/* The work-items of all the blocks that have one x. Counting by these takes the fewest 64-bit products. */
OFFLOAD__INLINE long offload__items_in_column(void) {
    offload__rows rows = offload_block_count(2) * offload_block_count(1);
    return (long)rows * offload__items_in_block();
}

/* The runtime launches a loop kernel in one dimension, and then the others cost nothing. */
OFFLOAD__INLINE long offload__item(bool flat) {
    if (flat) return offload_global_id(0);
    offload__rows row = offload_block_id(2) * offload_block_count(1) + offload_block_id(1);
    long in_column = (long)row * offload__items_in_block() + offload__item_in_block();
    return offload_block_id(0) * offload__items_in_column() + in_column;
}

OFFLOAD__INLINE long offload__items(bool flat) {
    return flat ? offload_grid_size(0) : offload_block_count(0) * offload__items_in_column();
}

#ifndef OFFLOAD__HIDDEN
#define OFFLOAD__HIDDEN(step) step
#endif

#define OFFLOAD__FLAT (sizeof(offload__in_loop_kernel) == 8)
#ifdef OFFLOAD__SLICED_LOOPS
/* For OpenCL on a CPU, where a contiguous slice vectorises and a stride does not. */
#define offload__for_begin(n) offload__cut(n, offload__item(OFFLOAD__FLAT), offload__items(OFFLOAD__FLAT))
#define offload__for_end(n) offload__cut(n, offload__item(OFFLOAD__FLAT) + 1, offload__items(OFFLOAD__FLAT))
#define offload__for_step() 1
#else
/* Neighbouring work-items take neighbouring indices, which is how a GPU reads memory best. */
#define offload__for_begin(n) offload__item(OFFLOAD__FLAT)
#define offload__for_end(n) (n)
#define offload__for_step() OFFLOAD__HIDDEN(offload__items(OFFLOAD__FLAT))
#endif
#endif

/* Where they apply, variables of 8 bytes hide these two. */
enum { offload__in_loop, offload__in_loop_kernel };

#define OFFLOAD__NO_NESTING "OFFLOAD_FOR cannot be nested; make the inner loop a plain for"
#define OFFLOAD__NO_IDS "an OFFLOAD_KERNEL has no ids; use OFFLOAD_FOR, or an OFFLOAD_GRID_KERNEL"
#define OFFLOAD__NO_BLOCKS "an OFFLOAD_KERNEL has no blocks; use an OFFLOAD_GRID_KERNEL"

#if defined(__CUDACC__)
#define OFFLOAD__UNLESS(hidden, message, value) ((void)[] { static_assert(sizeof(hidden) != 8, message); }, value)
#elif defined(__OPENCL_C_VERSION__)
/* It has neither static assertions nor statements in expressions, so the variable's type picks a forbidden overload. */
#define OFFLOAD__FORBID(type, message)                     \
    __attribute__((overloadable)) int message##_RULE(int); \
    __attribute__((overloadable, unavailable(message))) int message##_RULE(type);
OFFLOAD__FORBID(long, OFFLOAD__NO_NESTING)
OFFLOAD__FORBID(__local long *, OFFLOAD__NO_IDS)
OFFLOAD__FORBID(__local long *, OFFLOAD__NO_BLOCKS)
#define OFFLOAD__UNLESS(hidden, message, value) ((void)sizeof(message##_RULE(hidden)), value)
#else
#define OFFLOAD__UNLESS(hidden, message, value)       \
    ({                                                \
        _Static_assert(sizeof(hidden) != 8, message); \
        value;                                        \
    })
#endif

/* An inner loop would share out its indices again, and so miss most of them. */
#define OFFLOAD__UNNESTED(n) OFFLOAD__UNLESS(offload__in_loop, OFFLOAD__NO_NESTING, (n))

#define OFFLOAD__ID(value) OFFLOAD__UNLESS(offload__in_loop_kernel, OFFLOAD__NO_IDS, value)
#define offload_thread_id(dimension) OFFLOAD__ID(offload_thread_id(dimension))
#define offload_block_id(dimension) OFFLOAD__ID(offload_block_id(dimension))
#define offload_global_id(dimension) OFFLOAD__ID(offload_global_id(dimension))
#define offload_block_size(dimension) OFFLOAD__ID(offload_block_size(dimension))
#define offload_block_count(dimension) OFFLOAD__ID(offload_block_count(dimension))
#define offload_grid_size(dimension) OFFLOAD__ID(offload_grid_size(dimension))

/* Runs a body once for each i from 0 to n - 1, over all the kernel's work-items and in no given order. */
#define OFFLOAD_FOR(i, n)                                                                    \
    for (long offload__count = OFFLOAD__UNNESTED(n), i = offload__for_begin(offload__count), \
              offload__in_loop = offload__for_end(offload__count);                           \
         i < offload__in_loop; i += offload__for_step())

#ifdef OFFLOAD__REASSOCIATES
#pragma clang fp reassociate(on)
#endif

#endif
