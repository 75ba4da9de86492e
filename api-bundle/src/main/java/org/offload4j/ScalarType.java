package org.offload4j;

/** The C types that a kernel's parameters can have or point to. */
public enum ScalarType {
    BOOL("bool", 1),
    INT8("char", 1),
    UINT8("unsigned char", 1),
    INT16("short", 2),
    UINT16("unsigned short", 2),
    INT32("int", 4),
    UINT32("unsigned int", 4),
    INT64("long", 8),
    UINT64("unsigned long", 8),
    FLOAT("float", 4),
    DOUBLE("double", 8),
    /** What a pointer to {@code void}, to a structure or to an unknown type points to, and a byte of a structure. */
    OPAQUE("void", 1),
    /**
     * A byte of unknown type, in an image from another compiler. The Java value's own type decides its bits, and
     * it may be a segment that holds a small structure.
     */
    BITS8("bits8", 1),
    /** As {@link #BITS8}, with two bytes. */
    BITS16("bits16", 2),
    /** As {@link #BITS8}, with four bytes: an integer or a {@code Float}. */
    BITS32("bits32", 4),
    /** As {@link #BITS8}, with eight bytes: an integer, a {@code Double} or a buffer. */
    BITS64("bits64", 8);

    private final String cName;
    private final int byteSize;

    ScalarType(String cName, int byteSize) {
        this.cName = cName;
        this.byteSize = byteSize;
    }

    /** The type's name in C. */
    public String cName() {
        return cName;
    }

    /** The size of one value. */
    public int byteSize() {
        return byteSize;
    }
}
