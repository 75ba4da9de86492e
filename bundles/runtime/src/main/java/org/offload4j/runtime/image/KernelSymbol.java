package org.offload4j.runtime.image;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.spi.ArgumentLayout;

/**
 * A kernel as its image declares it.
 *
 * @param name its name in the source
 * @param symbol its name for the driver
 * @param exactGrid whether it runs once for each work-item, and not on as many as the runtime likes
 * @param parameters its parameters
 * @param takesContext whether it was written with offload.h, whose entries take three more arguments
 * @param obstacle why it cannot be launched, if it cannot
 * @param layout where its arguments go, if the image says
 * @param mayBeVolatile the names of the parameters that are not known to be declared without volatile
 */
public record KernelSymbol(
        String name,
        String symbol,
        boolean exactGrid,
        List<Parameter> parameters,
        boolean takesContext,
        Optional<String> obstacle,
        ArgumentLayout layout,
        Set<String> mayBeVolatile) {
    /** As in device-rtl's offload/java.h. */
    private static final String PHASE = "offload__phase_of_";

    /** As in device-rtl's context.h. */
    static final List<Parameter> CONTEXT = List.of(
            new Parameter("offload__fault_record", ScalarType.OPAQUE, true, false),
            new Parameter("offload__heap_control", ScalarType.OPAQUE, true, false),
            new Parameter("offload__launch_id", ScalarType.UINT64, false, false));

    /** For a kernel whose declaration is not at hand. */
    public KernelSymbol(
            String name,
            String symbol,
            boolean exactGrid,
            List<Parameter> parameters,
            boolean takesContext,
            Optional<String> obstacle,
            ArgumentLayout layout) {
        this(
                name,
                symbol,
                exactGrid,
                parameters,
                takesContext,
                obstacle,
                layout,
                parameters.stream().map(Parameter::name).collect(Collectors.toUnmodifiableSet()));
    }

    /**
     * An OpenMP target region for a CPU, whose image does not record its parameters. The host backend calls {@code
     * caller(entry, values)}. The values hold device addresses that the runtime cannot see, so the last parameter, the anchor,
     * stands in for them: it is 0, or a buffer that is revoked together with them. A revoked buffer makes the launch fail.
     */
    static KernelSymbol ofTargetRegion(String symbol) {
        List<Parameter> parameters = List.of(
                new Parameter("caller", ScalarType.UINT64, false, false),
                new Parameter("values", ScalarType.UINT64, false, false),
                new Parameter("anchor", ScalarType.BITS64, false, false));
        return new KernelSymbol(symbol, symbol, true, parameters, false, Optional.empty(), ArgumentLayout.UNKNOWN);
    }

    /** For a kernel that was translated from Java, the number of launches that it takes. Otherwise 0. */
    public int javaPhases() {
        String last =
                takesContext && !parameters.isEmpty() ? parameters.getLast().name() : "";
        return last.startsWith(PHASE) && last.substring(PHASE.length()).matches("\\d{1,3}")
                ? Integer.parseInt(last.substring(PHASE.length()))
                : 0;
    }

    /** The parameters that a user gives arguments for. The translator from Java adds others, and a _ to each name. */
    public List<Parameter> userParameters() {
        return javaPhases() == 0
                ? parameters
                : parameters.stream()
                        .takeWhile(each -> !each.name().startsWith(Declarations.INTERNAL))
                        .map(each -> new Parameter(
                                each.name().replaceFirst("_$", ""), each.type(), each.pointer(), each.readOnly()))
                        .toList();
    }

    /** The parameters that the driver passes: the user's, and then those that offload.h adds. */
    public List<Parameter> entryParameters() {
        return takesContext
                ? Stream.concat(parameters.stream(), CONTEXT.stream()).toList()
                : parameters;
    }

    KernelSymbol withLayoutOf(KernelSymbol entry) {
        return new KernelSymbol(
                name, symbol, exactGrid, parameters, takesContext, entry.obstacle, entry.layout, mayBeVolatile);
    }

    /** The size of each of the entry's parameters, or 0 for a structure, which no signature of offload.h has. */
    List<Integer> sizes() {
        return entryParameters().stream()
                .map(parameter -> parameter.form() == Parameter.Form.AGGREGATE ? 0 : parameter.byteSize())
                .toList();
    }

    /** The kernel as C would declare it. */
    public String declaration() {
        return userParameters().stream().map(Parameter::toString).collect(Collectors.joining(", ", name + "(", ")"));
    }
}
