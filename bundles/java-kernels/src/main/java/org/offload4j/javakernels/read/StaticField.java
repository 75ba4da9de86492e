package org.offload4j.javakernels.read;

import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.offload4j.javakernels.code.Expression.Constant;

/** Names a static field, without holding its class. */
public record StaticField(String owner, String name) {
    static final int LARGEST_TABLE = 65_536;

    /** The field, as a class loader sees it. */
    public Field in(@Nullable ClassLoader loader) throws ReflectiveOperationException {
        Field field = Class.forName(owner, false, loader).getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    public static List<Constant> elementsOf(Object array) {
        return IntStream.range(0, java.lang.reflect.Array.getLength(array))
                .mapToObj(i -> Constant.of(java.lang.reflect.Array.get(array, i)))
                .toList();
    }
}
