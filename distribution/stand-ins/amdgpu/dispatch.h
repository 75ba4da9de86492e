#ifndef STAND_IN_AMDGPU_DISPATCH_H
#define STAND_IN_AMDGPU_DISPATCH_H

#include "driver.h"

/* Checks a dispatch packet and its arguments against the kernel's note, and sets work up to run it. */
hsa_status_t prepare_dispatch(const hsa_kernel_dispatch_packet_t *packet, uint64_t agent, struct si_work *work);

#endif
