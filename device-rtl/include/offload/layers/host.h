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
/*
 * A JVM's crash report names only exported functions, so those that hold a kernel's body get a second name. The fibers of a
 * grid kernel run a copy of their own.
 */
#define OFFLOAD__ALSO_NAMED(function, other) \
    extern __typeof__(function) other __attribute__((__alias__(#function), __visibility__("protected")));
#define OFFLOAD__NAME_LOOP(name) OFFLOAD__ALSO_NAMED(offload__runner_##name, offload__in_kernel_##name)
#define OFFLOAD__NAME_GRID(name) \
    OFFLOAD__NAME_LOOP(name) OFFLOAD__ALSO_NAMED(offload__item_##name, offload__in_fiber_of_##name)

/* With a section of its own, gcc does not move a function's unlikely parts out from under its name. */
#define OFFLOAD__IN_ONE_PIECE __attribute__((__section__(".text.offload")))

/* The host backend's class ImageName reads the string, to name the file that it maps. */
#define OFFLOAD__ENTRY(kind, name, ...)                                                                       \
    OFFLOAD__EXPORT const char offload__origin_##name[] = "offload__origin " #name " " __FILE__;              \
    static OFFLOAD__IN_ONE_PIECE offload__runner offload__runner_##name;                                      \
    OFFLOAD__INLINE OFFLOAD__IN_ONE_PIECE void offload__item_##name(const uint64_t *);                        \
    OFFLOAD__RUNNER(kind, name, __VA_ARGS__)                                                                  \
    OFFLOAD__NAME_##kind(name)                                                                                \
    OFFLOAD__EXPORT void offload__kernel_##name(const struct offload__frame *frame, long first, long last,    \
                                                char *stack) {                                                \
        struct offload__float_mode offload__mode = offload__save_mode();                                      \
        offload__dispatch(offload__runner_##name, frame, first, last, stack, OFFLOAD__COUNT(__VA_ARGS__));    \
        offload__restore_mode(offload__mode);                                                                 \
    }
// clang-format on

#endif
