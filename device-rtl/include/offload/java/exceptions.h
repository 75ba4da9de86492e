/*
 * Exceptions. A work-item that throws writes the queue's fault record, and stops.
 *
 * OpenCL C cannot stop a work-item. So there a throw jumps to the end of its function, and each caller does the same.
 */
#ifndef OFFLOAD_JAVA_EXCEPTIONS_H
#define OFFLOAD_JAVA_EXCEPTIONS_H

struct java_item {
    __global struct offload__fault *fault;
    uint64_t launch;
    bool failed;
};

/* The runtime's class JavaFault reads the text, and the four values that take the place of its end. */
OFFLOAD__RARE void java_record(__global struct offload__fault *fault, uint64_t launch, __constant const char *file,
                               int line, __constant const char *text, long a, long b, long c, long d) {
    if (!offload__record(fault, launch, OFFLOAD__JAVA_EXCEPTION, line, file, text)) return;
    __global long *values = (__global long *)(fault + 1) - 4;
    values[0] = a;
    values[1] = b;
    values[2] = c;
    values[3] = d;
}

JAVA_INLINE bool java_has_failed(struct java_item *item) {
    return item->fault && *(volatile __global uint64_t *)&item->fault->launch == item->launch;
}

#ifdef __OPENCL_C_VERSION__
#define JAVA_BEGIN()                                                                                              \
    struct java_item java_own = {(__global struct offload__fault *)offload__fault_record, offload__launch_id, 0}; \
    struct java_item *java_item = &java_own;                                                                      \
    if (offload__is_skipped(java_own.fault, java_own.launch)) return
#define JAVA_STOP()           \
    java_item->failed = true; \
    goto java_end
#define JAVA_RETHROW() \
    if (java_item->failed) goto java_end
#else
#define JAVA_BEGIN()                                                                                           \
    struct java_item java_own = {(struct offload__fault *)offload__current.fault, offload__current.launch, 0}; \
    struct java_item *java_item = &java_own
#define JAVA_STOP()                    \
    OFFLOAD__MARK(offload__may_fault); \
    offload__stop()
#define JAVA_RETHROW() (void)0
#endif

#define JAVA_THROW(text, a, b, c, d)                                                            \
    do {                                                                                        \
        java_record(java_item->fault, java_item->launch, __FILE__, __LINE__, text, a, b, c, d); \
        JAVA_STOP();                                                                            \
    } while (0)

#define JAVA_CHECK(index, length)                                   \
    if (OFFLOAD__UNLIKELY((uint32_t)(index) >= (uint32_t)(length))) \
    JAVA_THROW("java.lang.ArrayIndexOutOfBoundsException: Index %I out of bounds for length %I", index, length, 0, 0)

#endif
