/* Work-items that work together: shared memory and barriers. */
#include <offload.h>

/* Each round passes every value on to the next work-item of the block, in all three dimensions. */
OFFLOAD_GRID_KERNEL(rotate_values, int rounds, __global int *values) {
    OFFLOAD_SHARED int ring[256];
    long size = offload_block_size(0) * offload_block_size(1) * offload_block_size(2);
    long id = (offload_thread_id(2) * offload_block_size(1) + offload_thread_id(1)) * offload_block_size(0) +
              offload_thread_id(0);
    int value = values[offload_block_id(0) * size + id];
    for (int round = 0; round < rounds; round++) {
        ring[(id + 1) % size] = value;
        offload_barrier();
        value = ring[id];
        offload_barrier();
    }
    values[offload_block_id(0) * size + id] = value;
}

/* Reverses each block's stretch through dynamic shared memory, which must not overlap the static. */
OFFLOAD_GRID_KERNEL(reverse, int stretch, __global int *values) {
    OFFLOAD_SHARED long start;
    __local int *copy = offload_dynamic_shared();
    long id = offload_thread_id(0), size = offload_block_size(0);
    if (id == 0) start = offload_block_id(0) * stretch;
    offload_barrier();
    for (long i = id; i < stretch; i += size) copy[stretch - 1 - i] = values[start + i];
    offload_barrier();
    for (long i = id; i < stretch; i += size) values[start + i] = copy[i];
}

OFFLOAD_GRID_KERNEL(block_sums, long n, __global const int *x, __global int *sums) {
    OFFLOAD_SHARED int sum;
    if (offload_thread_id(0) == 0) sum = 0;
    offload_barrier();
    OFFLOAD_FOR(i, n) offload_atomic_add(&sum, x[i]);
    offload_barrier();
    if (offload_thread_id(0) == 0) sums[offload_block_id(0)] = sum;
}
