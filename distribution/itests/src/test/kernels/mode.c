/* Changes the floating-point mode of every thread that loads, runs or unloads it. */
#include <fenv.h>
#include <offload.h>

/* The rounding is set for both of x86's units, and the flushing to zero as -ffast-math sets it. */
__attribute__((constructor, destructor)) static void change_mode(void) {
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
}

OFFLOAD_KERNEL(careless, long rounds, __global int *spoilt) {
    if (fegetround() != FE_TONEAREST) offload_atomic_add(spoilt, 1);
    for (volatile long i = 0; i < rounds; i++) continue;
    change_mode();
}
