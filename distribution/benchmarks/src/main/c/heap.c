#include "work.h"
#include <offload.h>

OFFLOAD_GRID_KERNEL(take, long count) {
    for (long i = 0; i < count; i++) KEEP(malloc(16));
}

OFFLOAD_GRID_KERNEL(pairs, long count) {
    for (long i = 0; i < count; i++) {
        void *block = malloc(64);
        KEEP(block);
        free(block);
    }
}
