#include <assert.h>
#include <offload.h>
#include <stdlib.h>
#include <unistd.h>

OFFLOAD_GRID_KERNEL(take, long size, long *address) {
    long *block = calloc(size, 1);
    *block += size;
    *address = (long)block;
}

OFFLOAD_GRID_KERNEL(peek, long *address) { *address = *(long *)*address; }

OFFLOAD_GRID_KERNEL(hold, const volatile int *flag) {
    while (!*flag) usleep(200);
}

OFFLOAD_GRID_KERNEL(positive, int value) {
    printf("checking %d\n", value);
    assert(value > 0);
}

OFFLOAD_GRID_KERNEL(deep) {
    volatile char large[200000];
    large[0] = 1;
    offload_barrier();
    large[1] = large[0];
}

OFFLOAD_KERNEL(barrier_in_loop_kernel) { offload_barrier(); }
