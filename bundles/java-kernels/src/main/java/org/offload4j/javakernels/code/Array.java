package org.offload4j.javakernels.code;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Type.Primitive;

/**
 * An array's storage, or a pointer: a variable that holds now one array and now another. Most of Java's array variables
 * need no pointer, because they always stand for the same storage.
 */
public final class Array {
    public enum Space {
        GLOBAL("a parameter's array"),
        SHARED("a shared array"),
        LOCAL("a local array"),
        TABLE("a constant table");

        public final String description;

        Space(String description) {
            this.description = description;
        }
    }

    public final String name;
    public final Primitive element;
    public final Space space;
    public final Expression length;

    /** The content of a table. */
    public final List<Constant> values;

    /** For a pointer, all that is ever assigned to it. */
    private final Set<Array> sources = new LinkedHashSet<>();

    private Array(String name, Primitive element, Space space, Expression length, List<Constant> values) {
        this.name = name;
        this.element = element;
        this.space = space;
        this.length = length;
        this.values = values;
    }

    /** An array whose length is in a variable: a parameter, or a pointer. */
    public static Array ofAnyLength(String name, Primitive element, Space space) {
        return new Array(name, element, space, new Variable(name + "_length", Primitive.INT).read(), List.of());
    }

    public static Array ofLength(String name, Primitive element, Space space, int length) {
        return new Array(name, element, space, Constant.of(length), List.of());
    }

    public static Array table(String name, Primitive element, List<Constant> values) {
        return new Array(name, element, Space.TABLE, Constant.of(values.size()), values);
    }

    public void pointAt(Array source) {
        sources.add(source);
    }

    public boolean isPointer() {
        return !sources.isEmpty();
    }

    /** The storage that it can stand for. */
    public Set<Array> origins() {
        Set<Array> seen = new LinkedHashSet<>();
        for (Deque<Array> next = new ArrayDeque<>(List.of(this)); !next.isEmpty(); ) {
            Array array = next.remove();
            if (seen.add(array)) {
                next.addAll(array.sources);
            }
        }
        seen.removeIf(Array::isPointer);
        return seen;
    }

    /** For storage of a constant length. */
    public long bytes() {
        return ((Constant) length).value().longValue() * element.bytes;
    }
}
