package org.offload4j.spi;

import java.util.List;
import java.util.Optional;
import org.offload4j.Parameter;

/**
 * A kernel as its driver describes it, having built it from source or found it in an image of its own format.
 *
 * @param name its name in the source
 * @param symbol what {@link DriverProgram#kernel} is to be asked for
 * @param kind how it was written
 * @param parameters those that a user passes
 * @param obstacle why it cannot be launched, if it cannot
 */
public record BuiltKernel(
        String name, String symbol, Kind kind, List<Parameter> parameters, Optional<String> obstacle) {
    /** Copies the list, so that the record cannot change. */
    public BuiltKernel {
        parameters = List.copyOf(parameters);
    }

    /** How a kernel was written. */
    public enum Kind {
        /** As an {@code OFFLOAD_KERNEL}. */
        LOOP,
        /** As an {@code OFFLOAD_GRID_KERNEL}. */
        GRID,
        /** Without {@code offload.h}, so it takes no arguments beyond its own. */
        PLAIN
    }
}
