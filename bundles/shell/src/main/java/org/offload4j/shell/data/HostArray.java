package org.offload4j.shell.data;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import org.offload4j.ScalarType;

/**
 * What a buffer starts with.
 *
 * @param type the type of its elements
 * @param shape its size in each dimension, as NumPy has it
 * @param data the elements in C order and this machine's byte order, or empty if all are zero
 */
public record HostArray(ScalarType type, List<Long> shape, Optional<MemorySegment> data) {
    public long length() {
        return shape.stream().reduce(1L, Math::multiplyExact);
    }
}
