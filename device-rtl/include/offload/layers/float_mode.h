/* Saves and restores a thread's floating-point mode: its rounding, its precision, its traps and its flushing to zero.
 */
#ifndef OFFLOAD_LAYERS_FLOAT_MODE_H
#define OFFLOAD_LAYERS_FLOAT_MODE_H

/* Tells the host backend that it need not do this itself, which would cost two more calls for each run. */
OFFLOAD__EXPORT __attribute__((weak)) const char offload__keeps_float_mode = 1;

#ifdef __x86_64__
struct offload__float_mode {
    uint32_t offload__sse;
    uint16_t offload__x87;
};

OFFLOAD__INLINE struct offload__float_mode offload__save_mode(void) {
    uint32_t offload__sse;
    uint16_t offload__x87;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(offload__sse), "=m"(offload__x87) : : "memory");
    return (struct offload__float_mode){offload__sse, offload__x87};
}

/* Writing is slower than reading. The lowest six bits for SSE only record what has happened. */
OFFLOAD__INLINE void offload__restore_mode(struct offload__float_mode offload__saved) {
    struct offload__float_mode offload__now = offload__save_mode();
    if ((offload__now.offload__sse ^ offload__saved.offload__sse) >> 6 ||
        offload__now.offload__x87 != offload__saved.offload__x87)
        __asm__ volatile("ldmxcsr %0; fnclex; fldcw %1"
                         :
                         : "m"(offload__saved.offload__sse), "m"(offload__saved.offload__x87)
                         : "memory");
}
#else
struct offload__float_mode {
    uint64_t offload__control;
};

OFFLOAD__INLINE struct offload__float_mode offload__save_mode(void) {
    uint64_t offload__control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(offload__control) : : "memory");
    return (struct offload__float_mode){offload__control};
}

OFFLOAD__INLINE void offload__restore_mode(struct offload__float_mode offload__saved) {
    if (offload__save_mode().offload__control != offload__saved.offload__control)
        __asm__ volatile("msr fpcr, %0" : : "r"(offload__saved.offload__control) : "memory");
}
#endif

#endif
