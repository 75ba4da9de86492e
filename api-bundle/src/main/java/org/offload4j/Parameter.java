package org.offload4j;

/**
 * One parameter of a kernel.
 *
 * <p>A kernel that was not written with {@code offload.h} can have two more {@linkplain Form forms} of parameter. Their names
 * end in brackets, as an array's does in C:
 *
 * {@snippet :
 * new Parameter("colour[4]", ScalarType.FLOAT, false, false) // float4 colour
 * new Parameter("box[24]", ScalarType.OPAQUE, false, false)  // a structure of 24 bytes
 * new Parameter("tile[]", ScalarType.FLOAT, false, false)    // local float *tile
 * }
 *
 * @param name its name in the source
 * @param type its type or, for a pointer or a vector, the type of the elements
 * @param pointer whether it takes a buffer
 * @param readOnly whether it is a pointer to {@code const}
 */
public record Parameter(String name, ScalarType type, boolean pointer, boolean readOnly) {
    /** What a parameter takes. */
    public enum Form {
        /** A number or a {@code Boolean}. */
        SCALAR,
        /** A {@link DeviceBuffer}. */
        BUFFER,
        /** A vector or a structure by value, as a {@link java.lang.foreign.MemorySegment} of {@link #byteSize} bytes. */
        AGGREGATE,
        /** One of an OpenCL kernel's several pointers to local memory. It takes the number of bytes for each block. */
        LOCAL
    }

    /** What it takes. */
    public Form form() {
        if (pointer) {
            return Form.BUFFER;
        } else if (!name.endsWith("]")) {
            return Form.SCALAR;
        }
        return name.endsWith("[]") ? Form.LOCAL : Form.AGGREGATE;
    }

    /** The elements of a vector, or the bytes of a structure. It is 1 for any other parameter. */
    public int length() {
        return form() == Form.AGGREGATE ? Integer.parseInt(name, name.indexOf('[') + 1, name.length() - 1, 10) : 1;
    }

    /** What {@code sizeof} gives for it. A vector of three elements has the size of one of four. */
    public int byteSize() {
        return switch (form()) {
            case BUFFER, LOCAL -> Long.BYTES;
            case SCALAR -> type.byteSize();
            case AGGREGATE -> type.byteSize() * (length() == 3 && type != ScalarType.OPAQUE ? 4 : length());
        };
    }

    /** The parameter as C would declare it. A structure's type is shown as its size, such as {@code bytes[24]}. */
    @Override
    public String toString() {
        return switch (form()) {
            case SCALAR, BUFFER -> (readOnly ? "const " : "") + type.cName() + (pointer ? " *" : " ") + name;
            case LOCAL -> "local " + type.cName() + " *" + identifier();
            case AGGREGATE ->
                type == ScalarType.OPAQUE
                        ? "bytes[" + length() + "] " + identifier()
                        : type.cName().replace("unsigned ", "u") + length() + " " + identifier();
        };
    }

    private String identifier() {
        return name.substring(0, name.indexOf('['));
    }
}
