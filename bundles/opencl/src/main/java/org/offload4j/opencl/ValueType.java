package org.offload4j.opencl;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;

/**
 * A type of OpenCL C that a kernel can take by value.
 *
 * @param name what OpenCL C calls it
 * @param element a number's type, that of a vector's elements, or {@code OPAQUE} for a structure
 * @param length a vector's elements, a structure's bytes, or 1
 */
record ValueType(String name, ScalarType element, int length) {
    /** The numbers, and the vectors of each. */
    static final List<ValueType> BUILT_IN = Stream.of(
                    withVectors("char", ScalarType.INT8),
                    withVectors("uchar", ScalarType.UINT8),
                    withVectors("short", ScalarType.INT16),
                    withVectors("ushort", ScalarType.UINT16),
                    withVectors("int", ScalarType.INT32),
                    withVectors("uint", ScalarType.UINT32),
                    withVectors("long", ScalarType.INT64),
                    withVectors("ulong", ScalarType.UINT64),
                    withVectors("float", ScalarType.FLOAT),
                    withVectors("double", ScalarType.DOUBLE))
            .flatMap(List::stream)
            .toList();

    private static List<ValueType> withVectors(String name, ScalarType element) {
        return Stream.of(1, 2, 3, 4, 8, 16)
                .map(length -> new ValueType(length == 1 ? name : name + length, element, length))
                .toList();
    }

    static Optional<ValueType> builtIn(String written) {
        String name = written.replace("unsigned ", "u").replace("uint64_t", "ulong");
        return BUILT_IN.stream().filter(type -> type.name.equals(name)).findFirst();
    }

    boolean isIntegerVector() {
        return length > 1 && element != ScalarType.FLOAT && element != ScalarType.DOUBLE;
    }

    Parameter asParameter(String parameter) {
        boolean number = length == 1 && element != ScalarType.OPAQUE;
        return new Parameter(number ? parameter : parameter + "[" + length + "]", element, false, false);
    }
}
