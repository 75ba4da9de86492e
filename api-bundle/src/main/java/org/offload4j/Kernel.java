package org.offload4j;

import java.math.BigInteger;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** A function that a device can run. It works until its program is closed. */
@ProviderType
public interface Kernel {
    /** Its name in the source. */
    String name();

    /** Its parameters, as its image records them. */
    List<Parameter> parameters();

    /**
     * Checks a grid and arguments once, for a launch that can be submitted many times.
     *
     * <p>A pointer takes a {@link DeviceBuffer} on the same device whose elements have the pointer's width and are
     * likewise integers, floating-point or boolean; a pointer to anything else takes any buffer. A scalar takes any
     * number or {@code Character} that it holds exactly, and {@code bool} takes a {@code Boolean}. For a
     * kernel in Java, a record stands for its components. A negative number for an unsigned parameter needs {@link
     * #unsigned(long)}.
     *
     * <p>In a kernel that was not written with {@code offload.h}, any pointer also takes a buffer of bytes. A vector or a
     * structure takes a {@link java.lang.foreign.MemorySegment} of exactly its size, which is copied before this returns.
     * Each of several pointers to OpenCL's local memory takes its number of bytes.
     *
     * @throws OffloadException with {@link ErrorCode#INVALID_ARGUMENT}, naming the kernel and the argument
     */
    Launch bind(Grid grid, Object... arguments);

    /** The argument that gives an {@code unsigned long} these bits, as for a seed or a hash: -1 becomes 2<sup>64</sup> - 1. */
    static Number unsigned(long bits) {
        return bits >= 0
                ? Long.valueOf(bits)
                : BigInteger.valueOf(bits & Long.MAX_VALUE).setBit(Long.SIZE - 1);
    }

    /** The argument that gives an {@code unsigned int} these bits: -1 becomes 2<sup>32</sup> - 1. */
    static Number unsigned(int bits) {
        return Integer.toUnsignedLong(bits);
    }
}
