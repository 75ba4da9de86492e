/* The layer for NEC's Vector Engine. A kernel is called once, as a C function, and spreads itself with OpenMP. */
#ifndef OFFLOAD_LAYERS_VE_H
#define OFFLOAD_LAYERS_VE_H

#include "cpu.h"

static __attribute__((unused)) void offload__spread(offload__runner *run, const struct offload__launch *launch,
                                                    const uint64_t *arguments, int count) {
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic)
#endif
    for (long part = 0; part < launch->parts; part++) offload__enter(run, launch, part, part + 1, arguments, count);
}

// clang-format off
#define OFFLOAD__BITS(index, alias, declaration) ((OFFLOAD__SLOT(declaration)){.value = alias}).raw,

/* After the context come the fields of the launch. */
#define OFFLOAD__ENTRY(kind, name, ...)                                                                          \
    OFFLOAD__RUNNER(kind, name, __VA_ARGS__)                                                                     \
    OFFLOAD__EXPORT void offload__kernel_##name(                                                                 \
            OFFLOAD__EACH(OFFLOAD__PARAMETER, OFFLOAD__NOTHING, __VA_ARGS__) OFFLOAD__CONTEXT_PARAMETERS,        \
            long x, long y, long z, long block_x, long block_y, long block_z, long shared_bytes, long parts) {   \
        struct offload__launch launch = {{x, y, z}, {block_x, block_y, block_z}, shared_bytes, parts};           \
        uint64_t arguments[] = {OFFLOAD__EACH(OFFLOAD__BITS, OFFLOAD__NOTHING, __VA_ARGS__)                      \
                                (uintptr_t)offload__fault_record, (uintptr_t)offload__heap_control, offload__launch_id}; \
        offload__spread(offload__runner_##name, &launch, arguments, OFFLOAD__COUNT(__VA_ARGS__));                \
    }
// clang-format on

#endif
