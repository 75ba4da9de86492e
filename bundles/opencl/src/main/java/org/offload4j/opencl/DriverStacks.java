package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.offload4j.spi.NativeFunction;

/**
 * Gives large stacks to the threads that a driver starts.
 *
 * <p>PoCL keeps the private variables of a whole block on one thread's stack. It neither checks that they fit nor reports
 * their size, so with the usual 8 MiB, 40 KB in each of 256 work-items would end the process. It takes the C library's
 * default size, which is therefore raised while it starts. A stack costs memory only as far as it is used, and the JVM
 * chooses the size for its own threads.
 */
final class DriverStacks {
    /** Each work-item of the usual block gets the 8 MiB that a kernel has on the host. */
    private static final long BYTES = 256L * (8 << 20);

    /** Each gets the 128 KiB that it can have on the host in a kernel with barriers. */
    private static final long MODEST_BYTES = 256L * (128 << 10);

    /** Room for a {@code pthread_attr_t}. */
    private static final int ATTRIBUTES = 128;

    private static final int RLIMIT_DATA = 2;
    private static final int RLIMIT_AS = 9;
    private static final long RLIM_INFINITY = -1;

    private DriverStacks() {}

    static synchronized <T> T whileStarting(Supplier<T> driver) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = arena.allocate(ATTRIBUTES, Long.BYTES).address();
            if ((int) libc("pthread_getattr_default_np", attributes) != 0) {
                return driver.get();
            }
            MemorySegment size = arena.allocate(JAVA_LONG);
            libc("pthread_attr_getstacksize", attributes, size.address());
            long usual = size.get(JAVA_LONG, 0);
            // Linux refuses a single mapping that is larger than the machine's memory.
            long half = libc("get_phys_pages") / 2 * (int) libc("getpagesize");
            long wanted = addressesAreFree(arena) ? BYTES : MODEST_BYTES;
            try {
                setDefault(attributes, Math.max(usual, Math.min(wanted, half)));
                return driver.get();
            } finally {
                setDefault(attributes, usual);
                libc("pthread_attr_destroy", attributes);
            }
        }
    }

    private static void setDefault(long attributes, long stackBytes) {
        libc("pthread_attr_setstacksize", attributes, stackBytes);
        libc("pthread_setattr_default_np", attributes);
    }

    /** Where unused addresses count against a limit, the largest stacks could keep the driver's threads from starting. */
    private static boolean addressesAreFree(Arena arena) {
        MemorySegment limits = arena.allocate(JAVA_LONG, 2);
        for (int resource : new int[] {RLIMIT_AS, RLIMIT_DATA}) {
            if ((int) libc("getrlimit", resource, limits.address()) != 0 || limits.get(JAVA_LONG, 0) != RLIM_INFINITY) {
                return false;
            }
        }
        try (InputStream policy = Files.newInputStream(Path.of("/proc/sys/vm/overcommit_memory"))) {
            return policy.read() != '2';
        } catch (IOException hidden) {
            return true;
        }
    }

    private static long libc(String name, long... arguments) {
        long address = Linker.nativeLinker().defaultLookup().findOrThrow(name).address();
        return new NativeFunction(name, "l".repeat(arguments.length), address).call(arguments);
    }
}
