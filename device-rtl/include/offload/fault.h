/* Faults that the device survives: they are written down for the runtime, and the work-item stops. */
#ifndef OFFLOAD_FAULT_H
#define OFFLOAD_FAULT_H

OFFLOAD__INLINE void offload__copy_text(__global char *to, int room, __constant const char *from) {
    int length = 0;
    for (; length < room - 1 && from[length]; length++) to[length] = from[length];
    to[length] = 0;
}

/* Writes the launch into the record, and says whether it was there already. */
#ifdef OFFLOAD__NO_64_BIT_ATOMICS
OFFLOAD__INLINE bool offload__was_claimed(__global struct offload__fault *fault, uint64_t launch) {
    volatile __global uint32_t *words = (volatile __global uint32_t *)&fault->launch;
    uint32_t low = (uint32_t)launch, high = (uint32_t)(launch >> 32);
    /* Where the high word changes too, two work-items may both be first, and the record may then mix their texts. */
    bool same = offload_atomic_exchange(&words[0], low) == low;
    return offload_atomic_exchange(&words[1], high) == high && same;
}
#else
OFFLOAD__INLINE bool offload__was_claimed(__global struct offload__fault *fault, uint64_t launch) {
    return offload_atomic_exchange(&fault->launch, launch) == launch;
}
#endif

/* The first work-item of a launch to get here fills the record, and gets true. */
OFFLOAD__RARE bool offload__record(__global struct offload__fault *fault, uint64_t launch, int kind, uint64_t number,
                                   __constant const char *file, __constant const char *text) {
    if (offload__was_claimed(fault, launch)) return false;
    fault->kind = kind;
    fault->number = number;
    int length = 0, room = sizeof fault->file;
    while (file[length]) length++;
    /* The end of a long path says more than its start. */
    offload__copy_text(fault->file, room, length < room ? file : file + length - room + 1);
    offload__copy_text(fault->text, sizeof fault->text, text);
    return true;
}

#ifdef OFFLOAD_ASSERTIONS
#define OFFLOAD__ASSERTING 1
#define OFFLOAD__ASSERTION_MARK() OFFLOAD__MARK(offload__may_fault)
#else
#define OFFLOAD__ASSERTING (OFFLOAD__LAUNCH_ID & 1)
#define OFFLOAD__ASSERTION_MARK() OFFLOAD__MARK(offload__may_assert)
#endif

#ifdef __OPENCL_C_VERSION__
/* OpenCL C cannot stop a work-item, and the runtime passes the record on to the functions that name it. */
#define OFFLOAD__LAUNCH_ID offload__launch_id
#define OFFLOAD__FAIL_ASSERTION(text)                                                                         \
    (offload__fault_record                                                                                    \
         ? (void)offload__record((__global struct offload__fault *)offload__fault_record, offload__launch_id, \
                                 OFFLOAD__ASSERTION_FAILED, __LINE__, __FILE__, text)                         \
         : (void)0)
#else
OFFLOAD__INLINE
__attribute__((noreturn)) void offload__fail(int kind, uint64_t number, const char *file, const char *text) {
    offload__record((struct offload__fault *)offload__current.fault, offload__current.launch, kind, number, file, text);
    offload__stop();
}

OFFLOAD__INLINE void offload__fail_assertion(int line, const char *file, const char *text) {
    OFFLOAD__ASSERTION_MARK();
    offload__fail(OFFLOAD__ASSERTION_FAILED, line, file, text);
}

#define OFFLOAD__LAUNCH_ID offload__current.launch
#define OFFLOAD__FAIL_ASSERTION(text) offload__fail_assertion(__LINE__, __FILE__, text)
#endif

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)sizeof(!(condition)))
#else
#define assert(condition) \
    (OFFLOAD__UNLIKELY(OFFLOAD__ASSERTING && !(condition)) ? OFFLOAD__FAIL_ASSERTION(#condition) : (void)0)
#endif

#endif
