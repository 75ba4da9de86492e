/*
 * Sums an array. Each block adds up its share in shared memory, and writes one partial sum.
 * Launch it with a block size that is a power of two, and a float of dynamic shared memory for each work-item.
 */
#include <offload.h>

OFFLOAD_GRID_KERNEL(reduce, long n, __global const float *x, __global float *partial_sums) {
    __local float *sums = offload_dynamic_shared();
    long id = offload_thread_id(0);
    float sum = 0;
    OFFLOAD_FOR(i, n) sum += x[i];
    sums[id] = sum;
    for (long half_way = offload_block_size(0) / 2; half_way > 0; half_way /= 2) {
        offload_barrier();
        if (id < half_way) sums[id] += sums[id + half_way];
    }
    if (id == 0) partial_sums[offload_block_id(0)] = sums[0];
}
