package org.offload4j.openmp.abi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Calls C functions whose parameters are integers or pointers. They share one handle, since each costs time to link. */
public final class Libc {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private static final long MALLOC = find("malloc");
    private static final long FREE = find("free");
    private static final long FEGETMODE = find("fegetmode");
    private static final long FESETMODE = find("fesetmode");

    private Libc() {}

    public static long malloc(long bytes) {
        return call(MALLOC, bytes);
    }

    public static void free(long address) {
        call(FREE, address);
    }

    static long find(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name).address();
    }

    /** For a library's constructors and destructors, which can change the floating-point mode that Java depends on. */
    static long callKeepingMode(long function, long... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            long mode = arena.allocate(JAVA_LONG).address();
            call(FEGETMODE, mode);
            long result = call(function, arguments);
            call(FESETMODE, mode);
            return result;
        }
    }

    /** Takes up to six arguments. */
    public static long call(long function, long... arguments) {
        long[] all = Arrays.copyOf(arguments, 6);
        try {
            return (long)
                    CALL.invokeExact(MemorySegment.ofAddress(function), all[0], all[1], all[2], all[3], all[4], all[5]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("C throws nothing", e);
        }
    }
}
