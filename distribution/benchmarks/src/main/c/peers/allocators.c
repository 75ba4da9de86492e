/* What the device heap is held against. Usage: allocators atomic|malloc */
#include "../work.h"
#include "measure.h"
#include <string.h>

static unsigned long cursor;

static void atomic(void) {
    for (long i = 0; i < batch; i++) KEEP(__atomic_fetch_add(&cursor, 16, __ATOMIC_RELAXED));
}

static void pair(void) {
    for (long i = 0; i < batch; i++) {
        void *block = malloc(64);
        KEEP(block);
        free(block);
    }
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: allocators atomic|malloc");
    batch = 1 << 16;
    measure(!strcmp(argv[1], "atomic") ? atomic : pair);
}
