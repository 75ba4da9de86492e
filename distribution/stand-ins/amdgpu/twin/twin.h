/* What the stand-in gives a twin to run a kernel. */
#ifndef STAND_IN_AMDGPU_TWIN_H
#define STAND_IN_AMDGPU_TWIN_H

#include <stdbool.h>
#include <stdint.h>

enum { TWIN_MOST_RANGES = 16 };

struct twin_range {
    const char *start;
    uint64_t bytes;
};

struct twin_dispatch {
    /* The real packet and the real block of arguments, which the kernel reads as it would on a GPU. */
    const void *packet, *arguments, *hidden_arguments;
    uint32_t groups[3], group_size[3];
    uint32_t wavefront_size, dynamic_lds_bytes, stack_bytes;
    /* The bits that the GPU has for a group's id in y and in z. */
    uint32_t yz_id_mask;
    /* The fine-grained host memory that the arguments point into. */
    uint32_t fine_grained_count;
    struct twin_range fine_grained[TWIN_MOST_RANGES];
};

/* A twin exports one as twin.NAME for each kernel. It returns false if the kernel trapped. */
typedef bool twin_kernel(const struct twin_dispatch *dispatch);

#endif
