package org.offload4j;

/**
 * One parameter of a kernel.
 *
 * @param name its name in the source
 * @param type its type or, for a pointer, the type that it points to
 * @param pointer whether it takes a buffer
 * @param readOnly whether it is a pointer to {@code const}
 */
public record Parameter(String name, ScalarType type, boolean pointer, boolean readOnly) {
    /** The parameter as C would declare it. */
    @Override
    public String toString() {
        return (readOnly ? "const " : "") + type.cName() + (pointer ? " *" : " ") + name;
    }
}
