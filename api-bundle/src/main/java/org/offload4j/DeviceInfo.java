package org.offload4j;

import java.util.Set;

/**
 * What a device is and can do.
 *
 * @param name the product's name
 * @param identity tells the device from its siblings across restarts, as a UUID does
 * @param type the kind of processor
 * @param architecture what images must be built for, such as {@code x86_64}, {@code sm_90} or {@code gfx942}
 * @param computeUnits cores, or multiprocessors
 * @param memoryBytes the size of its memory
 * @param capabilities the optional features that it has
 */
public record DeviceInfo(
        String name,
        String identity,
        Type type,
        String architecture,
        int computeUnits,
        long memoryBytes,
        Set<Capability> capabilities) {
    /** Copies the set, so that the record cannot change. */
    public DeviceInfo {
        capabilities = Set.copyOf(capabilities);
    }

    /** The kind of processor. */
    public enum Type {
        CPU,
        GPU,
        VECTOR_ENGINE
    }
}
