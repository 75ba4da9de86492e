package org.offload4j.javakernels.code;

import org.offload4j.javakernels.code.Expression.Read;

/** A variable, which is equal only to itself. The name is a hint for the reader, and need not be unique. */
public final class Variable {
    public final String name;
    public final Type type;

    public Variable(String name, Type type) {
        this.name = name;
        this.type = type;
    }

    public Read read() {
        return new Read(this);
    }
}
