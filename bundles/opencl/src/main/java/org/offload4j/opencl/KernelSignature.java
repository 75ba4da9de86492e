package org.offload4j.opencl;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.spi.BuiltKernel;

/**
 * A kernel's parameters, from the driver's argument information. That gives a type only by the name under which it was
 * written, so for a kernel of offload.h the type comes from a marker kernel: see device-rtl's opencl.h.
 */
final class KernelSignature {
    static final String TYPE_PREFIX = "offload__type_";

    private static final String ENTRY_PREFIX = "offload__kernel_";

    /** The arguments that offload.h adds: the context's three, and the dynamic shared memory. */
    private static final int ADDED = 4;

    private static final Map<String, ScalarType> TYPES = Map.of(
            "char",
            ScalarType.INT8,
            "uchar",
            ScalarType.UINT8,
            "short",
            ScalarType.INT16,
            "ushort",
            ScalarType.UINT16,
            "int",
            ScalarType.INT32,
            "uint",
            ScalarType.UINT32,
            "long",
            ScalarType.INT64,
            "ulong",
            ScalarType.UINT64,
            "float",
            ScalarType.FLOAT,
            "double",
            ScalarType.DOUBLE);

    /** All but the dynamic shared memory, in order. */
    final List<Parameter> passed = new ArrayList<>();

    /** The place of the parameter that gets the dynamic shared memory, or -1. */
    int sharedIndex = -1;

    private final OpenCl cl;
    private final String symbol;
    private final long kernel;
    private BuiltKernel.Kind kind = BuiltKernel.Kind.PLAIN;
    private Optional<String> obstacle = Optional.empty();

    KernelSignature(OpenCl cl, String symbol, long kernel, ToLongFunction<String> requiredBlock) {
        this.cl = cl;
        this.symbol = symbol;
        this.kernel = kernel;
        int count = (int) cl.number(ClFunction.clGetKernelInfo, kernel, Cl.CL_KERNEL_NUM_ARGS);
        boolean ours = symbol.startsWith(ENTRY_PREFIX) && count >= ADDED;
        for (int i = 0; i < count; i++) {
            String name = text(i, Cl.CL_KERNEL_ARG_NAME);
            if (number(i, Cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER) == Cl.CL_KERNEL_ARG_ADDRESS_LOCAL) {
                refuseIf(sharedIndex >= 0, name + " is a second pointer to local memory");
                sharedIndex = i;
                kind = !ours
                        ? kind
                        : name.equals("offload__in_loop_kernel") ? BuiltKernel.Kind.LOOP : BuiltKernel.Kind.GRID;
            } else {
                String written = text(i, Cl.CL_KERNEL_ARG_TYPE_NAME);
                ScalarType type = ours && i < count - ADDED
                        ? ofCode(requiredBlock.applyAsLong(TYPE_PREFIX + name() + "_" + "x".repeat(i)) - 1)
                        : ofName(written);
                boolean pointer = written.endsWith("*");
                refuseIf(
                        !pointer && type == ScalarType.OPAQUE,
                        name + " has the type " + written + ", which is not a built-in number");
                passed.add(new Parameter(name, type, pointer, pointer && isReadOnly(i)));
            }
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

    /** A pointer to vectors takes a buffer of their elements. */
    private static ScalarType ofName(String written) {
        String plain = written.replace("unsigned ", "u")
                .replace("uint64_t", "ulong")
                .replaceFirst("(2|3|4|8|16)?\\s*\\*$", "");
        return TYPES.getOrDefault(plain, ScalarType.OPAQUE);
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
        return symbol.replaceFirst("^" + ENTRY_PREFIX, "");
    }

    private String text(int index, int attribute) {
        return cl.text(ClFunction.clGetKernelArgInfo, kernel, index, attribute);
    }

    private long number(int index, int attribute) {
        return cl.number(ClFunction.clGetKernelArgInfo, kernel, index, attribute);
    }
}
