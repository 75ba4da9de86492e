package org.offload4j.amdgpu;

import java.util.Optional;

/** The agent that owns the host's memory, with its pools for kernel arguments and for shared buffers. */
record Cpu(long agent, long argumentPool, long sharedPool) {
    /** A machine can have CPU agents with no memory. */
    static Optional<Cpu> query(HsaRuntime hsa, long agent) {
        Pools pools = new Pools(hsa, agent);
        return pools.forArguments().isPresent() && pools.fine().isPresent()
                ? Optional.of(new Cpu(
                        agent, pools.forArguments().getAsLong(), pools.fine().getAsLong()))
                : Optional.empty();
    }
}
