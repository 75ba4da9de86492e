package org.offload4j.runtime.memory;

import org.offload4j.spi.DeviceDriver;

/** The sizes of small blocks: 256, 512, 768 and 1024 bytes, then four to each doubling, which wastes under a fifth. */
final class SizeClasses {
    static final long LARGEST = 1 << 20;
    static final int COUNT = indexOf(LARGEST) + 1;

    private SizeClasses() {}

    /** The smallest class that holds a positive size. */
    static int indexOf(long bytes) {
        long last = (bytes - 1) / DeviceDriver.ALIGNMENT;
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(last) - 3);
        return 4 * shift + (int) (last >> shift);
    }

    static long sizeOf(int index) {
        int shift = Math.max(0, index / 4 - 1);
        return ((index - 4L * shift + 1) << shift) * DeviceDriver.ALIGNMENT;
    }

    static boolean isClass(long bytes) {
        return bytes <= LARGEST && sizeOf(indexOf(bytes)) == bytes;
    }
}
