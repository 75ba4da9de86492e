/* The layer for the host CPU. The backend calls an entry from several threads, each time for a range of parts. */
#ifndef OFFLOAD_LAYERS_HOST_H
#define OFFLOAD_LAYERS_HOST_H

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "the host must be x86-64 or AArch64"
#endif

#define OFFLOAD__FIBERS
#include "cpu.h"
#include "cpu_features.h"
#include "float_mode.h"

/* The host backend's class LaunchFrame writes this layout. */
struct offload__frame {
    struct offload__launch launch;

    uint64_t arguments[];
};

static __thread struct offload__call {
    offload__runner *run;
    const struct offload__frame *frame;
    long first, last;
    int count;
    struct offload__fiber caller, callee;
} *offload__call __attribute__((unused));

static __attribute__((unused)) void offload__answer(void) {
    struct offload__call *call = offload__call;
    offload__enter(call->run, &call->frame->launch, call->first, call->last, call->frame->arguments, call->count);
    offload__switch(&call->callee, &call->caller);
}

/* Moves to the top of another stack, if one is given: the caller may be a Java thread, whose own is small. */
static __attribute__((noinline, unused)) void offload__dispatch(offload__runner *run,
                                                                const struct offload__frame *frame, long first,
                                                                long last, char *stack, int count) {
    if (!stack) {
        offload__enter(run, &frame->launch, first, last, frame->arguments, count);
        return;
    }
    struct offload__call call;
    call.run = run, call.frame = frame, call.first = first, call.last = last, call.count = count;
    offload__aim(&call.callee, stack, offload__answer);
    offload__call = &call;
    offload__switch(&call.caller, &call.callee);
    offload__call = NULL;
}

// clang-format off
#define OFFLOAD__ENTRY(kind, name, ...)                                                                       \
    OFFLOAD__RUNNER(kind, name, __VA_ARGS__)                                                                  \
    OFFLOAD__EXPORT void offload__kernel_##name(const struct offload__frame *frame, long first, long last,    \
                                                char *stack) {                                                \
        struct offload__float_mode offload__mode = offload__save_mode();                                      \
        offload__dispatch(offload__runner_##name, frame, first, last, stack, OFFLOAD__COUNT(__VA_ARGS__));    \
        offload__restore_mode(offload__mode);                                                                 \
    }
// clang-format on

#endif
