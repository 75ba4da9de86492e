#define OFFLOAD_ASSERTIONS
#include <offload.h>

OFFLOAD_KERNEL(count_positive, long n, __global const int *x, __global int *count) {
    OFFLOAD_FOR(i, n) {
        assert(x[i] > 0);
        offload_atomic_add(count, 1);
    }
}

static int exact_half(int value) {
    assert(value % 2 == 0);
    return value / 2;
}

OFFLOAD_KERNEL(halve, long n, __global int *x) {
    OFFLOAD_FOR(i, n) x[i] = exact_half(x[i]);
}
