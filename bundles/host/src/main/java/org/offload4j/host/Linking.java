package org.offload4j.host;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.offload4j.Grid;
import org.offload4j.spi.NativeWords;

/**
 * The JVM links code when it first runs, and allocates on the Java heap to do so. This has it done ahead, on a thread that
 * may throw, for all that a device's threads run. {@code FullHeapIT} finds what is missing here.
 */
final class Linking {
    /** The JDK generates a class for a method handle at its 128th call. */
    private static final int CALLS = 130;

    private Linking() {}

    static void linkEverything() {
        // Naming a class asks the bundle's class loader for it, once and for all.
        var _ = List.of(
                ArrayDeque.class,
                ArrayList.class,
                AtomicInteger.class,
                AtomicLong.class,
                Grid.class,
                LockSupport.class,
                Long.class,
                Math.class,
                NavigableSet.class,
                Objects.class,
                Runnable.class,
                System.class,
                Throwable.class);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment scratch = arena.allocate(2 * Long.BYTES, Long.BYTES);
            NativeWords words = new NativeWords(scratch);
            for (int i = 1; i <= CALLS; i++) {
                words.put(0, i);
                Libc.memcpy(words.address(1), words.address(0), Long.BYTES);
            }
        }
    }
}
