package org.offload4j.ops;

/** The types that there are kernels for. */
enum Element {
    INT(int[].class, Integer.BYTES),
    LONG(long[].class, Long.BYTES),
    FLOAT(float[].class, Float.BYTES),
    DOUBLE(double[].class, Double.BYTES);

    final Class<?> arrayType;
    final int bytes;

    Element(Class<?> arrayType, int bytes) {
        this.arrayType = arrayType;
        this.bytes = bytes;
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    /** For a real type, a kernel's argument that is rounded to it. */
    Number box(double value) {
        if (this == FLOAT) {
            return (float) value;
        }
        return value;
    }

    @Override
    public String toString() {
        return arrayType.getComponentType().getName();
    }
}
