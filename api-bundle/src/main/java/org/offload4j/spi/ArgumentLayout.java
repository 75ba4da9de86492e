package org.offload4j.spi;

import java.util.List;
import java.util.Map;

/**
 * Where a kernel's arguments go, for a driver that leaves that to its caller. The runtime has read it from an AMD code
 * object's metadata, and has checked that everything lies within {@link #bytes}, and that each hidden
 * argument is a word: 1, 2, 4 or 8 bytes, aligned to its size. A parameter is an aggregate exactly if it is no word.
 *
 * @param bytes the size of the argument block, at most {@link #LARGEST}
 * @param explicit the place of each parameter
 * @param hidden the place of each hidden argument, by its kind
 * @param blockSize the most work-items that the kernel was compiled for in a block
 * @param dynamicStack whether the compiler could not tell how much stack it needs
 */
public record ArgumentLayout(
        int bytes, List<Place> explicit, Map<String, Place> hidden, int blockSize, boolean dynamicStack) {
    /** The size of the largest argument block. */
    public static final int LARGEST = 4096;

    /** For every other kind of image. */
    public static final ArgumentLayout UNKNOWN = new ArgumentLayout(0, List.of(), Map.of(), 0, false);

    /** Copies the collections, so that the record cannot change. */
    public ArgumentLayout {
        explicit = List.copyOf(explicit);
        hidden = Map.copyOf(hidden);
    }

    /**
     * Part of an argument block.
     *
     * @param offset where it starts
     * @param bytes its size
     */
    public record Place(int offset, int bytes) {}
}
