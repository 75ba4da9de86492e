/* Flushes subnormal numbers to zero when it is loaded, when it is unloaded, and in a target region. */
#include <omp.h>

#pragma omp declare target
static void flush_to_zero(void) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
    __asm__ volatile("msr fpcr, %0" : : "r"(0x1000000L));
#endif
}
#pragma omp end declare target

__attribute__((constructor, destructor)) static void as_fast_math_does(void) { flush_to_zero(); }

int region(void) {
    int ran = 0;
#pragma omp target map(from : ran)
    {
        flush_to_zero();
        ran = !omp_is_initial_device();
    }
    return ran;
}
