package org.offload4j.amdgpu;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;

/** An agent's memory pools, chosen by what they are, since their order means nothing. */
final class Pools {
    private record Pool(long handle, long segment, long flags) {}

    private final List<Pool> pools = new ArrayList<>();

    Pools(HsaRuntime hsa, long agent) {
        for (long pool : hsa.list(HsaFunction.hsa_amd_agent_iterate_memory_pools, agent)) {
            LongUnaryOperator info = attribute -> hsa.get(HsaFunction.hsa_amd_memory_pool_get_info, pool, attribute);
            long segment = info.applyAsLong(Hsa.HSA_AMD_MEMORY_POOL_INFO_SEGMENT);
            boolean usable = segment == Hsa.HSA_AMD_SEGMENT_GLOBAL
                    && info.applyAsLong(Hsa.HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED) != 0;
            pools.add(
                    new Pool(pool, segment, usable ? info.applyAsLong(Hsa.HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS) : 0));
        }
    }

    OptionalLong coarse() {
        return with(Hsa.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, 0);
    }

    OptionalLong forArguments() {
        return with(Hsa.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT, 0);
    }

    /** The pool for arguments is fine-grained too, but a GPU does not cache it. */
    OptionalLong fine() {
        OptionalLong cached = with(
                Hsa.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, Hsa.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
        return cached.isPresent() ? cached : with(Hsa.HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, 0);
    }

    /** Its size is that of a block's shared memory. */
    OptionalLong group() {
        return pools.stream()
                .filter(pool -> pool.segment() == Hsa.HSA_AMD_SEGMENT_GROUP)
                .mapToLong(Pool::handle)
                .findFirst();
    }

    private OptionalLong with(int flag, int without) {
        return pools.stream()
                .filter(pool -> (pool.flags() & (flag | without)) == flag)
                .mapToLong(Pool::handle)
                .findFirst();
    }
}
