#include <offload.h>

OFFLOAD_KERNEL(count_threads, int *count) {
#pragma omp parallel num_threads(3)
    __atomic_add_fetch(count, 1, __ATOMIC_RELAXED);
}
