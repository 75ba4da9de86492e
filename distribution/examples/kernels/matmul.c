/*
 * c = a b, where a has the given rows and depth, and b has that depth and the given columns. All lie row by row.
 * Launch it in blocks of 16 by 16, on a grid of columns by rows, each rounded up to a multiple of 16.
 */
#include <offload.h>

enum { TILE = 16 };

OFFLOAD_GRID_KERNEL(matmul, long rows, long depth, long columns, __global const float *a, __global const float *b,
                    __global float *c) {
    OFFLOAD_SHARED float a_tile[TILE][TILE], b_tile[TILE][TILE];
    assert(offload_block_size(0) == TILE && offload_block_size(1) == TILE);
    long x = offload_thread_id(0), y = offload_thread_id(1);
    long column = offload_global_id(0), row = offload_global_id(1);
    float sum = 0;
    for (long start = 0; start < depth; start += TILE) {
        a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        b_tile[y][x] = column < columns && start + y < depth ? b[(start + y) * columns + column] : 0;
        offload_barrier();
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        offload_barrier();
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
}
