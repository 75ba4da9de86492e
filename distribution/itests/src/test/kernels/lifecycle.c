#include <offload.h>

OFFLOAD_KERNEL(increment, long n, __global int *values) {
    OFFLOAD_FOR(i, n) values[i]++;
}

/* Runs until the test sets a flag. The flag is in the test's own memory, which no teardown can take away. */
OFFLOAD_KERNEL(hold, long flags_address, __global int *out) {
    int *flags = (int *)flags_address;
    OFFLOAD_FOR(i, 1) {
        while (!__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE)) continue;
        out[i] = 1;
        __atomic_store_n(&flags[1], 1, __ATOMIC_RELEASE);
    }
}
