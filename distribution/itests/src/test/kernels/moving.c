#define OFFLOAD_OWN_MALLOC
#include <offload.h>

OFFLOAD_GLOBAL long total = 1;

OFFLOAD_GRID_KERNEL(add_through_heap, long amount) {
    volatile long *block = malloc(sizeof(long));
    *block = amount;
    total += *block;
}
