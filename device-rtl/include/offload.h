/*
 * What kernels are written against. docs/kernels.md teaches it.
 *
 *   OFFLOAD_KERNEL(name, parameters...) { ... }       work-items share out its OFFLOAD_FOR loops
 *   OFFLOAD_GRID_KERNEL(name, parameters...) { ... }  runs once for each work-item of the grid
 *   OFFLOAD_GLOBAL float scale = 1;                   a variable that the host can reach
 *
 * Names that start with offload__ or OFFLOAD__ are internal.
 */
#ifndef OFFLOAD_H
#define OFFLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "offload/host.h"
#include "offload/signature.h"

/* Marks a pointer to device memory. Only OpenCL needs to be told. */
#define __global

#define OFFLOAD_GLOBAL OFFLOAD__EXPORT

#define OFFLOAD_KERNEL(name, ...) OFFLOAD__DEFINE(LOOP, name, OFFLOAD__DROP_VOID(__VA_ARGS__))
#define OFFLOAD_GRID_KERNEL(name, ...) OFFLOAD__DEFINE(GRID, name, OFFLOAD__DROP_VOID(__VA_ARGS__))

/* Runs a body once for each i from 0 to n - 1, over all the kernel's work-items and in no given order. */
#define OFFLOAD_FOR(i, n)                                                           \
    for (long offload__count_##i = (n), i = offload__for_begin(offload__count_##i), \
              offload__end_##i = offload__for_end(offload__count_##i);              \
         i < offload__end_##i; i += offload__for_step())

/* The prototype comes first, so that a mistake in the parameters is reported plainly. */
#define OFFLOAD__DEFINE(kind, name, ...)                                    \
    static inline void offload__body_##name(OFFLOAD__OR_VOID(__VA_ARGS__)); \
    OFFLOAD__SIGNATURE(OFFLOAD__KIND_##kind, name, __VA_ARGS__);            \
    OFFLOAD__ENTRY_##kind(name, __VA_ARGS__) static inline void offload__body_##name(OFFLOAD__OR_VOID(__VA_ARGS__))

#endif
