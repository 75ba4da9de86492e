package org.offload4j.opencl;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.spi.BuiltKernel;

/**
 * A kernel's parameters, from the driver's argument information. That gives a type only by the name under which it was
 * written, so for a kernel of offload.h the type comes from a marker kernel: see device-rtl's opencl.h. For a plain
 * kernel it comes from a {@link TypeProbe}.
 */
final class KernelSignature {
    static final String TYPE_PREFIX = "offload__type_";

    private static final String ENTRY_PREFIX = "offload__kernel_";

    /** The arguments that offload.h adds: the context's three, and the dynamic shared memory. */
    private static final int ADDED = 4;

    private static final String BY_VALUE_RULE =
            " is not a number, a bool or a pointer; pass a structure or a vector in a buffer";

    /** All but the dynamic shared memory, in order. */
    final List<Parameter> passed = new ArrayList<>();

    /** The place of the parameter that gets the dynamic shared memory, or -1. Several each have a size of their own. */
    int sharedIndex = -1;

    private final OpenCl cl;
    private final String symbol;
    private final long kernel;
    private final Map<String, ValueType> aliases;
    private BuiltKernel.Kind kind = BuiltKernel.Kind.PLAIN;
    private Optional<String> obstacle = Optional.empty();

    /** The aliases are what a {@link TypeProbe} has found. */
    KernelSignature(
            OpenCl cl,
            String symbol,
            long kernel,
            ToLongFunction<String> requiredBlock,
            Map<String, ValueType> aliases) {
        this.cl = cl;
        this.symbol = symbol;
        this.kernel = kernel;
        this.aliases = aliases;
        int count = (int) cl.number(ClFunction.clGetKernelInfo, kernel, Cl.CL_KERNEL_NUM_ARGS);
        boolean ours = symbol.startsWith(ENTRY_PREFIX) && count >= ADDED;
        long locals = IntStream.range(0, count).filter(this::isLocal).count();
        for (int i = 0; i < count; i++) {
            String name = text(i, Cl.CL_KERNEL_ARG_NAME);
            if (isLocal(i) && (ours || locals == 1)) {
                refuseIf(sharedIndex >= 0, name + " is a second pointer to local memory");
                sharedIndex = i;
                kind = !ours
                        ? kind
                        : name.equals("offload__in_loop_kernel") ? BuiltKernel.Kind.LOOP : BuiltKernel.Kind.GRID;
            } else if (ours && i < count - ADDED) {
                ScalarType type = ofCode(requiredBlock.applyAsLong(TYPE_PREFIX + name() + "_" + "x".repeat(i)) - 1);
                boolean pointer = text(i, Cl.CL_KERNEL_ARG_TYPE_NAME).endsWith("*");
                refuseIf(!pointer && type == ScalarType.OPAQUE, name + BY_VALUE_RULE);
                passed.add(new Parameter(name, type, pointer, pointer && isReadOnly(i)));
            } else {
                passed.add(plain(i, asInSource(name)));
            }
        }
    }

    /** The types of a plain kernel's parameters, as they were written. */
    static Stream<String> writtenTypes(OpenCl cl, long kernel) {
        return LongStream.range(0, cl.number(ClFunction.clGetKernelInfo, kernel, Cl.CL_KERNEL_NUM_ARGS))
                .mapToObj(i -> cl.text(ClFunction.clGetKernelArgInfo, kernel, i, Cl.CL_KERNEL_ARG_TYPE_NAME))
                .map(KernelSignature::tidy);
    }

    static boolean isPlain(String symbol) {
        return !symbol.startsWith("offload__");
    }

    private static String tidy(String written) {
        return written.replaceFirst("\\s+\\*$", "*");
    }

    private Parameter plain(int index, String name) {
        String written = tidy(text(index, Cl.CL_KERNEL_ARG_TYPE_NAME));
        if (written.endsWith("*")) {
            return isLocal(index)
                    ? new Parameter(name + "[]", pointee(written), false, false)
                    : new Parameter(name, pointee(written), true, isReadOnly(index));
        }
        // An image or a pipe is in global memory, and the driver names a pipe by its elements.
        boolean byValue = number(index, Cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER) == Cl.CL_KERNEL_ARG_ADDRESS_PRIVATE;
        Optional<ValueType> type = ValueType.builtIn(written)
                .or(() -> Optional.ofNullable(aliases.get(written)))
                .filter(_ -> byValue);
        refuseIf(type.isEmpty(), name + " has the type " + written + ", which is no number, vector or structure");
        return type.map(known -> known.asParameter(name))
                .orElseGet(() -> new Parameter(name, ScalarType.OPAQUE, false, false));
    }

    /**
     * A pointer to vectors takes a buffer of their elements. But an alias for a vector of integers is like a structure,
     * and takes any buffer: a pixel of four bytes is an {@code int} in Java.
     */
    private ScalarType pointee(String written) {
        return ValueType.builtIn(written.substring(0, written.length() - 1))
                .or(() -> Optional.ofNullable(aliases.get(written)).filter(type -> !type.isIntegerVector()))
                .map(ValueType::element)
                .orElse(ScalarType.OPAQUE);
    }

    private boolean isLocal(int index) {
        return number(index, Cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER) == Cl.CL_KERNEL_ARG_ADDRESS_LOCAL;
    }

    boolean has(Parameter.Form form) {
        return passed.stream().anyMatch(parameter -> parameter.form() == form);
    }

    /** Only a structure can make a list too long in a way that a compiler lets pass. */
    void limitTo(long bytes) {
        if (obstacle.isEmpty()
                && has(Parameter.Form.AGGREGATE)
                && passed.stream().mapToLong(Parameter::byteSize).sum() > bytes) {
            obstacle = Optional.of("its arguments have more than the " + bytes + " bytes that the device takes");
        }
    }

    private boolean isReadOnly(int index) {
        return (number(index, Cl.CL_KERNEL_ARG_TYPE_QUALIFIER) & Cl.CL_KERNEL_ARG_TYPE_CONST) != 0
                || number(index, Cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER) == Cl.CL_KERNEL_ARG_ADDRESS_CONSTANT;
    }

    /** The codes of signature.h are in the order of the constants. */
    @SuppressWarnings("EnumOrdinal")
    private static ScalarType ofCode(long code) {
        return ScalarType.values()[(int) (code & 15)];
    }

    private void refuseIf(boolean condition, String why) {
        if (condition && obstacle.isEmpty()) {
            obstacle = Optional.of("its parameter " + why);
        }
    }

    boolean isLoop() {
        return kind == BuiltKernel.Kind.LOOP;
    }

    BuiltKernel describe() {
        int own = kind == BuiltKernel.Kind.PLAIN ? passed.size() : passed.size() - (ADDED - 1);
        return new BuiltKernel(name(), symbol, kind, passed.subList(0, own), obstacle);
    }

    private String name() {
        return isPlain(symbol) ? asInSource(symbol) : symbol.replaceFirst("^" + ENTRY_PREFIX, "");
    }

    /** PoCL has a macro for each built-in function, which also renames a kernel or a parameter such as {@code step}. */
    private static String asInSource(String name) {
        return name.replaceFirst("^_cl_", "");
    }

    private String text(int index, int attribute) {
        return cl.text(ClFunction.clGetKernelArgInfo, kernel, index, attribute);
    }

    private long number(int index, int attribute) {
        return cl.number(ClFunction.clGetKernelArgInfo, kernel, index, attribute);
    }
}
