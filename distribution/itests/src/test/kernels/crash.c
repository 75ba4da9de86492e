/* Each kernel ends the process when it is given zero. */
#include <offload.h>

OFFLOAD_KERNEL(wild, long address) {
    if (!address) *(volatile int *)address = 1;
}

OFFLOAD_GRID_KERNEL(wild_fiber, long address) {
    offload_barrier();
    if (offload_thread_id(0) == 1) *(volatile int *)address = 1;
}
