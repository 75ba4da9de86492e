package org.offload4j.runtime.image;

import java.util.List;
import java.util.stream.Collectors;
import org.offload4j.Parameter;

/**
 * A kernel as its image declares it.
 *
 * @param name its name in the source
 * @param symbol its name for the driver
 * @param exactGrid whether it runs once for each work-item, and not on as many as the runtime likes
 * @param parameters its parameters
 */
public record KernelSymbol(String name, String symbol, boolean exactGrid, List<Parameter> parameters) {
    /** The kernel as C would declare it. */
    public String declaration() {
        return parameters.stream().map(Parameter::toString).collect(Collectors.joining(", ", name + "(", ")"));
    }
}
