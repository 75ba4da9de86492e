package org.offload4j.shell.data;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.shell.Problems;

/** Reads a vector, which is written as a buffer is, or a structure, such as {@code int:3,float:1.5,2.5}. */
public final class Aggregates {
    private static final List<ScalarType> FIELD_TYPES = Stream.of(ScalarType.values())
            .filter(type -> type.compareTo(ScalarType.DOUBLE) <= 0)
            .toList();

    private record Field(ScalarType type, String value, long offset) {}

    private Aggregates() {}

    /** Whether a text names the type of a field, and so cannot be a number or a buffer. */
    public static boolean hasFields(String text) {
        return text.contains(":") && !Buffers.isNamed(text);
    }

    public static MemorySegment parse(String text, Parameter parameter, Path folder, Arena arena) {
        MemorySegment value = arena.allocate(parameter.byteSize(), Long.BYTES);
        boolean vector = parameter.form() == Parameter.Form.AGGREGATE && parameter.type() != ScalarType.OPAQUE;
        if (vector) {
            HostArray array = Buffers.parse(text, parameter.type(), folder, arena);
            if (array.length() != parameter.length()) {
                throw Problems.invalid("expected " + parameter.length() + " values, but got " + array.length());
            }
            array.data().ifPresent(value::copyFrom);
        } else if (Buffers.isNamed(text)) {
            HostArray array = Buffers.parse(text, ScalarType.OPAQUE, folder, arena);
            checkSize(text, array.length() * array.type().byteSize(), value);
            array.data().ifPresent(value::copyFrom);
        } else {
            store(text, value);
        }
        return value;
    }

    /** Each field is aligned to its size, and the whole to its largest field, as in C. */
    private static void store(String text, MemorySegment structure) {
        List<Field> fields = new ArrayList<>();
        long end = 0;
        int alignment = 1;
        for (String item : text.split(",", -1)) {
            int colon = item.indexOf(':');
            if (colon < 0 && fields.isEmpty()) {
                throw Problems.invalid("'" + text + "' is not a list of fields such as int:3,float:1.5");
            }
            ScalarType type = colon < 0 ? fields.getLast().type() : typeNamed(item.substring(0, colon));
            long offset = roundUp(end, type.byteSize());
            fields.add(new Field(type, item.substring(colon + 1), offset));
            end = offset + type.byteSize();
            alignment = Math.max(alignment, type.byteSize());
        }
        checkSize(text, roundUp(end, alignment), structure);
        fields.forEach(field -> Elements.store(field.value(), field.type(), structure.asSlice(field.offset()), 0));
    }

    private static long roundUp(long bytes, int unit) {
        return Math.ceilDiv(bytes, unit) * unit;
    }

    private static void checkSize(String text, long bytes, MemorySegment structure) {
        if (bytes != structure.byteSize()) {
            throw Problems.invalid("'%s' has %d bytes, not %d".formatted(text, bytes, structure.byteSize()));
        }
    }

    private static ScalarType typeNamed(String name) {
        return FIELD_TYPES.stream()
                .filter(type -> shortName(type).equals(name.strip()))
                .findFirst()
                .orElseThrow(() -> Problems.invalid("'" + name + "' is not one of the types "
                        + FIELD_TYPES.stream().map(Aggregates::shortName).collect(Collectors.joining(", "))));
    }

    private static String shortName(ScalarType type) {
        return type.cName().replace("unsigned ", "u");
    }
}
