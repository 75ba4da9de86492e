#define OFFLOAD_ASSERTIONS
#include <offload.h>

OFFLOAD_KERNEL(count_positive, long n, __global const int *x, __global int *count) {
    OFFLOAD_FOR(i, n) {
        assert(x[i] > 0);
        offload_atomic_add(count, 1);
    }
}
