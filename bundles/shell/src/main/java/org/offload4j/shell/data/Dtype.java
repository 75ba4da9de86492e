package org.offload4j.shell.data;

import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.ScalarType;

/** NumPy's names for the C types. */
final class Dtype {
    private Dtype() {}

    /** As a user knows it, such as {@code float32}. */
    static String name(ScalarType type) {
        return type == ScalarType.BOOL ? "bool" : kind(type) + 8 * type.byteSize();
    }

    /** As a file has it after the byte order, such as {@code f4}. */
    static String code(ScalarType type) {
        return kind(type).substring(0, 1) + type.byteSize();
    }

    static Optional<ScalarType> ofCode(String code) {
        return Stream.of(ScalarType.values())
                .filter(type -> type != ScalarType.OPAQUE && code(type).equals(code))
                .findFirst();
    }

    private static String kind(ScalarType type) {
        return switch (type) {
            case BOOL -> "bool";
            case INT8, INT16, INT32, INT64 -> "int";
            case UINT8, UINT16, UINT32, UINT64, OPAQUE, BITS8, BITS16, BITS32, BITS64 -> "uint";
            case FLOAT, DOUBLE -> "float";
        };
    }
}
