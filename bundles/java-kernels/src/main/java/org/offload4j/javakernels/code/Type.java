package org.offload4j.javakernels.code;

import java.lang.classfile.TypeKind;
import java.util.List;
import java.util.Locale;

/** The type of a value. Arrays are not values: see {@link Array}. */
public sealed interface Type {
    /** As on the JVM, the four narrow types exist only in arrays and in a kernel's parameters, and are otherwise ints. */
    enum Primitive implements Type {
        BOOLEAN(1),
        BYTE(1),
        CHAR(2),
        SHORT(2),
        INT(4),
        LONG(8),
        FLOAT(4),
        DOUBLE(8);

        public final int bytes;

        Primitive(int bytes) {
            this.bytes = bytes;
        }

        public static Primitive of(TypeKind kind) {
            return valueOf(kind.name());
        }

        @Override
        public Primitive widened() {
            return bytes < Integer.BYTES ? INT : this;
        }

        public boolean isReal() {
            return this == FLOAT || this == DOUBLE;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A record, by its binary name. */
    record Struct(String name, List<Member> members) implements Type {
        public Member member(String name) {
            return members.stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElseThrow();
        }
    }

    record Member(String name, Type type) {}

    default Type widened() {
        return this;
    }
}
