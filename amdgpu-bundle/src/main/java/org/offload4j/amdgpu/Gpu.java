package org.offload4j.amdgpu;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;

/**
 * What the runtime says of a GPU.
 *
 * @param agent its handle
 * @param pool where its memory comes from
 * @param profile what an executable for it is created with
 * @param blockSize the most work-items in a block
 * @param sharedBytes a block's shared memory
 * @param stackBytes the largest stack of a work-item
 * @param ringSize the most packets in a queue
 * @param info its description
 */
record Gpu(
        long agent,
        long pool,
        int profile,
        int blockSize,
        int sharedBytes,
        int stackBytes,
        int ringSize,
        DeviceInfo info) {
    /** The most scratch memory that ROCr gives a wavefront. No call reports it. Its latest releases give gfx12 more. */
    private static final int WAVEFRONT_SCRATCH_BYTES = 8191 << 10;

    /** How many ids a block can have in y, and in z. From gfx12 on the two share a register, which ROCr does not report. */
    long blockIdsYZ() {
        return info.architecture().matches("gfx([6-9]|10|11)[0-9a-f]{2}(:.*)?") ? 1L << 32 : 1L << 16;
    }

    static Optional<Gpu> query(HsaRuntime hsa, long agent) {
        LongUnaryOperator number = attribute -> hsa.get(HsaFunction.hsa_agent_get_info, agent, attribute);
        LongUnaryOperator size =
                pool -> hsa.get(HsaFunction.hsa_amd_memory_pool_get_info, pool, Hsa.HSA_AMD_MEMORY_POOL_INFO_SIZE);
        if ((number.applyAsLong(Hsa.HSA_AGENT_INFO_FEATURE) & Hsa.HSA_AGENT_FEATURE_KERNEL_DISPATCH) == 0) {
            return Optional.empty();
        }
        Pools pools = new Pools(hsa, agent);
        List<Long> isas = hsa.list(HsaFunction.hsa_agent_iterate_isas, agent);
        if (pools.coarse().isEmpty() || pools.group().isEmpty() || isas.isEmpty()) {
            return Optional.empty();
        }
        // The first is the processor itself, and any others are generic.
        String architecture = hsa.text(HsaFunction.hsa_isa_get_info_alt, isas.getFirst(), Hsa.HSA_ISA_INFO_NAME)
                .replaceFirst(".*--", "");
        String name = hsa.text(HsaFunction.hsa_agent_get_info, agent, Hsa.HSA_AMD_AGENT_INFO_PRODUCT_NAME)
                .strip();
        String uuid = hsa.text(HsaFunction.hsa_agent_get_info, agent, Hsa.HSA_AMD_AGENT_INFO_UUID);
        String identity = uuid.equals("GPU-XX")
                ? "node %d, bus %x"
                        .formatted(
                                number.applyAsLong(Hsa.HSA_AGENT_INFO_NODE),
                                number.applyAsLong(Hsa.HSA_AMD_AGENT_INFO_BDFID))
                : uuid;
        DeviceInfo info = new DeviceInfo(
                name.isEmpty() ? "AMD GPU" : name,
                identity,
                DeviceInfo.Type.GPU,
                architecture,
                (int) number.applyAsLong(Hsa.HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT),
                size.applyAsLong(pools.coarse().getAsLong()),
                EnumSet.allOf(Capability.class));
        return Optional.of(new Gpu(
                agent,
                pools.coarse().getAsLong(),
                (int) number.applyAsLong(Hsa.HSA_AGENT_INFO_PROFILE),
                (int) number.applyAsLong(Hsa.HSA_AGENT_INFO_WORKGROUP_MAX_SIZE),
                (int) size.applyAsLong(pools.group().getAsLong()),
                WAVEFRONT_SCRATCH_BYTES / (int) number.applyAsLong(Hsa.HSA_AGENT_INFO_WAVEFRONT_SIZE),
                (int) number.applyAsLong(Hsa.HSA_AGENT_INFO_QUEUE_MAX_SIZE),
                info));
    }
}
