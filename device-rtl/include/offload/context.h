/* What the runtime gives each launch, as three arguments after the kernel's own. */
#ifndef OFFLOAD_CONTEXT_H
#define OFFLOAD_CONTEXT_H

#ifdef __CUDACC__
#define OFFLOAD__INLINE static __device__ __forceinline__
#define OFFLOAD__RARE static __device__ __noinline__
#define OFFLOAD__ADDRESS offload__pointer<void *>
#else
#define OFFLOAD__INLINE static inline __attribute__((always_inline, unused))
#define OFFLOAD__RARE static __attribute__((noinline, cold, unused))
#define OFFLOAD__ADDRESS void *
#endif
#define OFFLOAD__UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum {
    OFFLOAD__ASSERTION_FAILED = 1,
    OFFLOAD__HEAP_EXHAUSTED,
    OFFLOAD__BAD_FREE,
    OFFLOAD__FRAME_TOO_LARGE,
    OFFLOAD__NO_FIBERS,
    OFFLOAD__JAVA_EXCEPTION,
};

/* A queue's latest fault. The runtime's class FaultRecord reads this layout. */
struct offload__fault {
    uint64_t launch;
    /* The latest launch that did not run because of it. */
    uint64_t skipped;
    uint64_t kind;
    uint64_t number;
    char file[224];
    char text[256];
};

/* The addresses are integers, because a compiler will not drop an unread variable that holds a pointer. */
struct offload__context {
    /* Of the fault record, or zero unless the image has one of the marks below. */
    uint64_t fault;
    uint64_t heap;
    /* An epoch, and then 24 bits that tell its launches apart. The lowest of those turns assertions on. */
    uint64_t launch;
};

/*
 * A launch after a fault would use pointers that were never written. A queue's epoch ends when its user hears of a
 * fault, so this holds for the launches that were made in ignorance of it, and for all of their work-items alike.
 */
OFFLOAD__INLINE bool offload__is_skipped(__global struct offload__fault *fault, uint64_t launch) {
    if (!OFFLOAD__UNLIKELY(fault)) return false;
    uint64_t faulted = *(volatile __global uint64_t *)&fault->launch;
    if (faulted == launch || (faulted ^ launch) >> 24) return false;
    *(volatile __global uint64_t *)&fault->skipped = launch;
    return true;
}

/* Where a part of n things starts. The first parts take the remainder, and nothing here can overflow. */
OFFLOAD__INLINE long offload__cut(long n, long part, long parts) {
    if (n <= 0) return 0;
    long remainder = n % parts;
    return n / parts * part + (part < remainder ? part : remainder);
}

#define OFFLOAD__LAST_LOOP offload__in_loop_kernel
#define OFFLOAD__LAST_GRID offload__in_grid_kernel

#define OFFLOAD__CONTEXT_PARAMETERS \
    __global void *offload__fault_record, __global void *offload__heap_control, uint64_t offload__launch_id

/*
 * Leaves a word in the image only if the code around it is used. The runtime looks for offload__uses_heap,
 * offload__may_assert and offload__may_fault, so that a program pays for neither a heap nor fault checks that it does
 * not need. The word is both the variable's name and its value, since PTX shows only the first and a stripped ELF file
 * only the second.
 */
#ifdef __CUDACC__
/* NVRTC 12 would keep the variable of a function that is never called. */
#define OFFLOAD__MARK(word) __asm__ volatile("// " #word ::"l"(#word))
#else
#define OFFLOAD__MARK(word)                        \
    do {                                           \
        static const volatile char word[] = #word; \
        (void)word[0];                             \
    } while (0)
#endif

#endif
