/*
 * c = a b, for an a of m by k and a c of m by n, both by rows. Element (i, j) of b is at i * b_down + j * b_across, so
 * it can be stored either way. Each block computes one tile of c.
 */

/* Here a team takes some rows, and has fewer members if they are short. */
OFFLOAD_GRID_KERNEL(times_vector, long m, long tile, long k, __global const element *a, __global const element *x,
                    __global element *c) {
    for (long row = TILE * tile, end = tile_end(m, tile); row < end; row++) {
        wide sum = team_sum(add_up(k, a + row * k, x, true, ON_GPU ? (int)offload_block_size(0) : 1));
        if (MEMBER == 0) c[row] = (element)sum;
    }
}

#define PRODUCT_PARAMETERS                                                                                           \
    long m, long n, long k, long tile_rows, long tile_columns, __global const element *a, __global const element *b, \
        long b_down, long b_across, __global element *c

#if ON_GPU
#include "product_gpu.h"
#else
#include "product_cpu.h"
#endif
