package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.offload4j.MemoryKind;

/** Allocates for one GPU, which can reach nothing outside its own memory until it has been granted access. */
final class AmdgpuMemory {
    private final HsaRuntime hsa;
    private final Cpu cpu;
    private final Gpu gpu;
    private final List<Gpu> all;

    /** The sizes of the blocks of device memory, by address. A program's variables lie elsewhere. */
    private final ConcurrentSkipListMap<Long, Long> onDevice = new ConcurrentSkipListMap<>();

    /** The host's address of each range of pinned pages, by the address that the GPU has for it. */
    private final ConcurrentSkipListMap<Long, Long> pinned = new ConcurrentSkipListMap<>();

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

    /** Host memory that the host can read while a kernel writes it. */
    long allocateCoherent(long bytes) {
        return allocate(cpu.coherentPool(), bytes, List.of(gpu.agent()));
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

    /** Returns the GPU's address for the pages, which the host may be unable to read. */
    long pin(MemorySegment pages) {
        long alias = 0;
        try (Arena arena = Arena.ofConfined()) {
            long agent = arena.allocateFrom(JAVA_LONG, gpu.agent()).address();
            alias = hsa.get(HsaFunction.hsa_amd_memory_lock, pages.address(), pages.byteSize(), agent, 1);
            pinned.put(alias, pages.address());
            return alias;
        } catch (Throwable e) {
            if (alias != 0) {
                hsa.status(HsaFunction.hsa_amd_memory_unlock, pages.address());
            }
            throw e;
        }
    }

    void unpin(MemorySegment pages) {
        pinned.values().remove(pages.address());
        hsa.call(HsaFunction.hsa_amd_memory_unlock, pages.address());
    }

    /** Where the host finds what the GPU has at an address in pinned or shared memory. */
    long hostAddress(MemoryKind kind, long address) {
        if (kind != MemoryKind.PINNED) {
            return address;
        }
        Map.Entry<Long, Long> pages = requireNonNull(pinned.floorEntry(address));
        return pages.getValue() + (address - pages.getKey());
    }

    boolean isReachable(long address, Gpu from) {
        Map.Entry<Long, Long> block = onDevice.floorEntry(address);
        return agents.contains(from.agent()) && block != null && address - block.getKey() < block.getValue();
    }
}
