#include <offload.h>
#include <unistd.h>

OFFLOAD_KERNEL(touch, __global const int *flag) { (void)flag; }

OFFLOAD_KERNEL(hold, __global const volatile int *flag) {
    while (!*flag) usleep(50);
}
