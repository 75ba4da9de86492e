#include <offload.h>

OFFLOAD_KERNEL(take, long n, unsigned long size, long *blocks) {
    OFFLOAD_FOR(i, n) {
        unsigned char *block = offload_malloc(size);
        block[0] = block[size - 1] = (unsigned char)i;
        blocks[i] = (long)block;
    }
}

/* Counts the blocks that no longer hold what take wrote, and frees them all. */
OFFLOAD_KERNEL(give, long n, unsigned long size, const long *blocks, int *spoiled) {
    OFFLOAD_FOR(i, n) {
        unsigned char *block = (unsigned char *)blocks[i];
        if (block[0] != (unsigned char)i || block[size - 1] != (unsigned char)i) offload_atomic_add(spoiled, 1);
        offload_free(block);
    }
}

OFFLOAD_GRID_KERNEL(give_twice, void) {
    void *block = offload_malloc(100);
    offload_free(block);
    offload_free(block);
}
