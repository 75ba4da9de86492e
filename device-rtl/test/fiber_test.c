/* Barriers and faults, called as the host backend calls them. It also runs on AArch64, under an emulator. */
#define OFFLOAD_ASSERTIONS
#include "check.h"

enum { BLOCK = 1024, BLOCKS = 3 };

/* Keeps integers and reals alive across its barriers. Some work-items leave before the first, and some in between. */
OFFLOAD_GRID_KERNEL(shift, long leavers, long failing, double *out) {
    OFFLOAD_SHARED long ring[BLOCK];
    long id = offload_thread_id(1) * offload_block_size(0) + offload_thread_id(0), size = BLOCK - leavers;
    if (id < leavers) return;
    long value = id - leavers;
    double sum = 0.5 * id;
    for (int round = 0; round < 3; round++) {
        ring[(id - leavers + 1) % size] = value;
        offload_barrier();
        assert(id != failing);
        sum += value = ring[id - leavers];
        out[offload_block_id(0) * BLOCK + offload_thread_id(1) * 32 + offload_thread_id(0)] = sum;
        if (round == 2 && id % 2) return;
        offload_barrier();
    }
}

static double out[BLOCKS * BLOCK];
static struct offload__fault fault;

static void launch(long leavers, long failing, char *stack) {
    static uint64_t id;
    struct offload__frame *frame = (malloc)(sizeof *frame + 6 * sizeof(uint64_t));
    frame->launch = (struct offload__launch){{32 * BLOCKS, 32, 1}, {32, 32, 1}, 0, 1};
    memcpy(frame->arguments, (uint64_t[]){leavers, failing, (uintptr_t)out, (uintptr_t)&fault, 0, id += 1 << 24},
           6 * sizeof(uint64_t));
    memset(out, 0, sizeof out);
    offload__kernel_shift(frame, 0, 1, stack);
    CHECK((fault.launch == id) == (failing >= 0));
    (free)(frame);
}

int main(void) {
    static char stack[1 << 20];
    for (long leavers = 0; leavers < BLOCK; leavers += 341) {
        char *top = leavers % 2 ? stack + sizeof stack : NULL;
        launch(leavers, leavers, top);
        launch(leavers, BLOCK - 1, top);
        CHECK(fault.kind == OFFLOAD__ASSERTION_FAILED && !strcmp(fault.text, "id != failing") && out[BLOCK - 1] == 0);
        launch(leavers, -1, top);
        for (long i = 0, size = BLOCK - leavers; i < BLOCKS * BLOCK; i++) {
            long id = i % BLOCK, place = id - leavers + 3 * size;
            CHECK(out[i] ==
                  (id < leavers ? 0 : 0.5 * id + (place - 1) % size + (place - 2) % size + (place - 3) % size));
        }
    }
}
