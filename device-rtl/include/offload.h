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

#include "offload/signature.h"

/*
 * A target's layer gives the kernels' entries, the address spaces, ids, barriers, shared memory, printf, the current
 * launch's context and a way to stop a work-item. All else is written once, on top of that.
 */
#if defined(__OPENCL_C_VERSION__)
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
#include "offload/maths.h"
#ifndef __OPENCL_C_VERSION__
#include "offload/heap.h"
#endif

#define OFFLOAD_KERNEL(name, ...) OFFLOAD__DEFINE(LOOP, name, OFFLOAD__DROP_VOID(__VA_ARGS__))
#define OFFLOAD_GRID_KERNEL(name, ...) OFFLOAD__DEFINE(GRID, name, OFFLOAD__DROP_VOID(__VA_ARGS__))

OFFLOAD__INLINE long offload_block_count(int dimension) {
    return offload_grid_size(dimension) / offload_block_size(dimension);
}

OFFLOAD__INLINE long offload_global_id(int dimension) {
    return offload_block_id(dimension) * offload_block_size(dimension) + offload_thread_id(dimension);
}

#ifndef OFFLOAD__OWN_LOOPS
OFFLOAD__INLINE long offload__item(void) {
    long row = offload_global_id(2) * offload_grid_size(1) + offload_global_id(1);
    return row * offload_grid_size(0) + offload_global_id(0);
}

OFFLOAD__INLINE long offload__items(void) { return offload_grid_size(0) * offload_grid_size(1) * offload_grid_size(2); }

#ifdef OFFLOAD__SLICED_LOOPS
/* For OpenCL on a CPU, where a contiguous slice vectorises and a stride does not. */
OFFLOAD__INLINE long offload__for_begin(long n) { return offload__cut(n, offload__item(), offload__items()); }
OFFLOAD__INLINE long offload__for_end(long n) { return offload__cut(n, offload__item() + 1, offload__items()); }
OFFLOAD__INLINE long offload__for_step(void) { return 1; }
#else
/* Neighbouring work-items take neighbouring indices, which is how a GPU reads memory best. */
OFFLOAD__INLINE long offload__for_begin(long n) { return (void)n, offload__item(); }
OFFLOAD__INLINE long offload__for_end(long n) { return n; }
OFFLOAD__INLINE long offload__for_step(void) { return offload__items(); }
#endif
#endif

/* Where they apply, variables of 8 bytes hide these two. */
enum { offload__in_loop, offload__in_loop_kernel };
#define OFFLOAD__UNLESS(hidden, message, value)       \
    ({                                                \
        _Static_assert(sizeof(hidden) != 8, message); \
        value;                                        \
    })

/* An inner loop would share out its indices again, and so miss most of them. */
#define OFFLOAD__UNNESTED(n) \
    OFFLOAD__UNLESS(offload__in_loop, "OFFLOAD_FOR cannot be nested; make the inner loop a plain for", (n))

#define OFFLOAD__ID(value)                   \
    OFFLOAD__UNLESS(offload__in_loop_kernel, \
                    "an OFFLOAD_KERNEL has no ids; use OFFLOAD_FOR, or an OFFLOAD_GRID_KERNEL", value)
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

#endif
