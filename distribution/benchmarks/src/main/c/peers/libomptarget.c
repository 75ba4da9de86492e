/* LLVM's libomptarget on its host plugin. Usage: libomptarget allocate BYTES | empty */
#include "measure.h"
#include <omp.h>
#include <string.h>

static size_t bytes;

static void allocate(void) {
    void *block = omp_target_alloc(bytes, 0);
    require(block != NULL, "omp_target_alloc failed");
    omp_target_free(block, 0);
}

static void empty(void) {
#pragma omp target device(0)
    {
    }
}

int main(int argc, char **argv) {
    int on_host = 1;
#pragma omp target device(0) map(from : on_host)
    on_host = omp_is_initial_device();
    require(!on_host, "libomptarget did not offload to its host plugin");
    if (argc == 3 && !strcmp(argv[1], "allocate")) {
        bytes = strtoull(argv[2], NULL, 10);
        measure(allocate);
    } else {
        require(argc == 2 && !strcmp(argv[1], "empty"), "unknown work");
        measure(empty);
    }
}
