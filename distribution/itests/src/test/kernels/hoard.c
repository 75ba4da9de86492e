#include <offload.h>

/* Takes a block of the heap, and keeps it until the test sets a flag. See hold in lifecycle.c. */
OFFLOAD_KERNEL(hold, long flags_address, __global int *out) {
    int *flags = (int *)flags_address;
    OFFLOAD_FOR(i, 1) {
        volatile int *block = offload_malloc(sizeof *block);
        *block = 1;
        while (!__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE)) continue;
        out[i] = *block;
        __atomic_store_n(&flags[1], 1, __ATOMIC_RELEASE);
    }
}
