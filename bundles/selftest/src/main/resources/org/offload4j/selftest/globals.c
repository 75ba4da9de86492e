/* Apart from the other kernels, because a device without globals need not be able to load this. */
#include <offload.h>

OFFLOAD_GLOBAL int counter = 7;
OFFLOAD_GLOBAL int zeroed[4];
OFFLOAD_GLOBAL const int primes[4] = {2, 3, 5, 7};

OFFLOAD_GRID_KERNEL(advance, int index) {
    counter += primes[index];
    zeroed[index] = counter;
}
