package org.offload4j.amdgpu;

import java.util.Optional;

/**
 * The agent that owns the host's memory.
 *
 * @param agent its handle
 * @param argumentPool for kernels' arguments
 * @param coherentPool fine-grained memory, which the host can read while a kernel writes it
 * @param sharedPool for shared buffers. It is coarse-grained, so a GPU carries atomics out in its own cache. On
 *     fine-grained memory they would cross PCIe, which silently drops most kinds. Only an APU lacks such a pool, and it has
 *     no PCIe to cross.
 */
record Cpu(long agent, long argumentPool, long coherentPool, long sharedPool) {
    /** A machine can have CPU agents with no memory. */
    static Optional<Cpu> query(HsaRuntime hsa, long agent) {
        Pools pools = new Pools(hsa, agent);
        if (pools.forArguments().isEmpty() || pools.fine().isEmpty()) {
            return Optional.empty();
        }
        long fine = pools.fine().getAsLong();
        return Optional.of(new Cpu(
                agent, pools.forArguments().getAsLong(), fine, pools.coarse().orElse(fine)));
    }
}
