package org.offload4j.openmp.abi;

/**
 * One list item of a construct, as clang passes it.
 *
 * @param base the start of the variable, or a literal's value; the address of a pointer if one is to be attached
 * @param begin the first byte that is meant
 * @param bytes how many are meant; 0 asks only where something is
 * @param type the bits below
 * @param name for {@link SourceText#expression}
 * @param index its place in the construct's arrays
 */
public record Item(long base, long begin, long bytes, long type, long name, int index) {
    public static final long TO = 0x1;
    public static final long FROM = 0x2;
    public static final long ALWAYS = 0x4;
    public static final long DELETE = 0x8;
    public static final long POINTER_AND_OBJECT = 0x10;
    public static final long PARAMETER = 0x20;
    public static final long RETURN_ADDRESS = 0x40;
    public static final long PRIVATE = 0x80;
    public static final long LITERAL = 0x100;
    public static final long IMPLICIT = 0x200;
    public static final long CLOSE = 0x400;
    public static final long PRESENT = 0x1000;
    public static final long HOLD = 0x2000;
    public static final long ATTACH = 0x4000;
    public static final long STRIDED = 1L << 44;
    /** Our own: a mapper's components follow, and stand for this item. */
    public static final long EXPANDED = 1L << 47;

    /** The index of the structure that it is a member of, or -1. */
    int parent() {
        return (int) (type >>> 48) - 1;
    }

    /** Whether it has any of these bits. */
    public boolean has(long bits) {
        return (type & bits) != 0;
    }

    /** Whether it refers to storage that the data environment is to hold. */
    public boolean isMapped() {
        return !has(LITERAL | PRIVATE | ATTACH | EXPANDED);
    }

    /** Whether {@link #base} is a field of a lambda, which refers to {@link #begin}. */
    public boolean isCapture() {
        return has(LITERAL) && has(POINTER_AND_OBJECT) && !has(PARAMETER);
    }

    /** The host address from which the program's own indices count. */
    public long origin() {
        return has(POINTER_AND_OBJECT | ATTACH) ? Memory.word(base) : base;
    }

    public long end() {
        return begin + bytes;
    }

    public String expression() {
        return SourceText.expression(name).orElse("unnamed data");
    }

    /** Roughly the clause that it came from. */
    public String clause() {
        if (has(LITERAL | ATTACH | STRIDED)) {
            String kind = has(ATTACH) ? "attach" : has(STRIDED) ? "strided" : isCapture() ? "capture" : "by value";
            return kind + ": " + expression();
        }
        String direction = has(TO) ? (has(FROM) ? "tofrom" : "to") : has(FROM) ? "from" : "alloc";
        return (has(PRIVATE) ? "firstprivate" : has(DELETE) ? "delete" : direction) + ": " + this;
    }

    @Override
    public String toString() {
        return expression() + " at " + Memory.describe(begin, bytes);
    }
}
