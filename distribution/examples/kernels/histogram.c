/* Adds the number of times that each byte occurs to 256 bins. Each block counts by itself first, so that few collide.
 */
#include <offload.h>

enum { BINS = 256 };

OFFLOAD_GRID_KERNEL(histogram, long n, __global const unsigned char *bytes, __global unsigned *bins) {
    OFFLOAD_SHARED unsigned counts[BINS];
    long id = offload_thread_id(0), size = offload_block_size(0);
    for (long bin = id; bin < BINS; bin += size) counts[bin] = 0;
    offload_barrier();
    OFFLOAD_FOR(i, n) offload_atomic_add(&counts[bytes[i]], 1);
    offload_barrier();
    for (long bin = id; bin < BINS; bin += size) offload_atomic_add(&bins[bin], counts[bin]);
}
