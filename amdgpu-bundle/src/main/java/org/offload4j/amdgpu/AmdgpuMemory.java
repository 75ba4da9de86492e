package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** Allocates for one GPU, which can reach nothing outside its own memory until it has been granted access. */
final class AmdgpuMemory {
    private final HsaRuntime hsa;
    private final Cpu cpu;
    private final Gpu gpu;
    private final List<Gpu> all;

    /** The sizes of the blocks of device memory, by address. A program's variables lie elsewhere. */
    private final ConcurrentSkipListMap<Long, Long> onDevice = new ConcurrentSkipListMap<>();

    /** This GPU, and the others that can reach its memory. */
    private volatile List<Long> agents = List.of();

    AmdgpuMemory(HsaRuntime hsa, Cpu cpu, Gpu gpu, List<Gpu> all) {
        this.hsa = hsa;
        this.cpu = cpu;
        this.gpu = gpu;
        this.all = all;
    }

    void findPeers() {
        agents = all.stream()
                .map(Gpu::agent)
                .filter(agent -> agent == gpu.agent()
                        || hsa.get(
                                        HsaFunction.hsa_amd_agent_memory_pool_get_info,
                                        agent,
                                        gpu.pool(),
                                        Hsa.HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
                                != Hsa.HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
                .toList();
    }

    long allocateOnDevice(long bytes) {
        long address = allocate(gpu.pool(), bytes, agents);
        try {
            onDevice.put(address, bytes);
        } catch (Throwable e) {
            free(address);
            throw e;
        }
        return address;
    }

    long allocateShared(long bytes) {
        return allocate(cpu.sharedPool(), bytes, List.of(gpu.agent()));
    }

    long allocateForArguments(long bytes) {
        return allocate(cpu.argumentPool(), bytes, List.of(gpu.agent()));
    }

    /** Each grant replaces the last, so all the agents are named at once. */
    private long allocate(long pool, long bytes, List<Long> users) {
        long address = hsa.get(HsaFunction.hsa_amd_memory_pool_allocate, pool, bytes, 0);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment list = arena.allocateFrom(
                    JAVA_LONG, users.stream().mapToLong(Long::longValue).toArray());
            hsa.call(HsaFunction.hsa_amd_agents_allow_access, users.size(), list.address(), 0, address);
            return address;
        } catch (Throwable e) {
            hsa.status(HsaFunction.hsa_amd_memory_pool_free, address);
            throw e;
        }
    }

    void free(long address) {
        onDevice.remove(address);
        hsa.call(HsaFunction.hsa_amd_memory_pool_free, address);
    }

    boolean isReachable(long address, Gpu from) {
        Map.Entry<Long, Long> block = onDevice.floorEntry(address);
        return agents.contains(from.agent()) && block != null && address - block.getKey() < block.getValue();
    }
}
