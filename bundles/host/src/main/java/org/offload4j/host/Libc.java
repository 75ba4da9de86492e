package org.offload4j.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** The C library's functions that this backend calls, and the call of a kernel. Addresses are plain longs. */
final class Libc {
    /** A slice of this is cheaper than a new segment, for which the JDK checks the caller each time. */
    private static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    static final int RTLD_NOW = 2;
    static final int RTLD_NOLOAD = 4;
    static final int RTLD_NODELETE = 0x1000;

    private static final int READ_WRITE = 3;
    private static final int PRIVATE_ANONYMOUS = 0x22;
    private static final int NORESERVE_STACK = 0x24000;
    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_NOHUGEPAGE = 15;
    private static final long FE_DFL_MODE = -1;
    private static final long GUARD_BYTES = 64 << 10;

    /** Every parameter is an integer or a pointer, so one handle serves all. Each shape takes milliseconds to link. */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private static final MemorySegment MMAP = find("mmap");
    private static final MemorySegment MUNMAP = find("munmap");
    private static final MemorySegment MADVISE = find("madvise");
    private static final MemorySegment MPROTECT = find("mprotect");
    private static final MemorySegment MEMCPY = find("memcpy");
    private static final MemorySegment MEMSET = find("memset");
    private static final MemorySegment DLOPEN = find("dlopen");
    private static final MemorySegment DLSYM = find("dlsym");
    private static final MemorySegment DLADDR = find("dladdr");
    private static final MemorySegment DLCLOSE = find("dlclose");
    private static final MemorySegment DLERROR = find("dlerror");

    private static final MemorySegment FEGETMODE = find("fegetmode");
    private static final MemorySegment FESETMODE = find("fesetmode");

    private Libc() {}

    /** Maps fresh pages, as huge ones where the system allows, or returns -1. */
    static long map(long bytes) {
        long address = call(MMAP, 0, bytes, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
        if (address != -1) {
            call(MADVISE, address, bytes, MADV_HUGEPAGE);
        }
        return address;
    }

    /** Maps pages that cost memory only once they are touched, with a guard at their start, or returns -1. */
    static long mapStack(long bytes) {
        long address = call(MMAP, 0, bytes, READ_WRITE, PRIVATE_ANONYMOUS | NORESERVE_STACK, -1, 0);
        if (address != -1) {
            call(MADVISE, address, bytes, MADV_NOHUGEPAGE);
            call(MPROTECT, address, GUARD_BYTES, 0);
        }
        return address;
    }

    static boolean unmap(long address, long bytes) {
        return (int) call(MUNMAP, address, bytes, 0) == 0;
    }

    static void memcpy(long to, long from, long bytes) {
        call(MEMCPY, to, from, bytes);
    }

    /** Unlike a store through a segment, this needs no Java object. */
    static void setByte(long address, byte value) {
        call(MEMSET, address, value, 1);
    }

    /** Opens a library, or throws with the loader's reason. */
    static long dlopen(String path, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            long handle = callKeepingMode(
                    arena.allocate(JAVA_LONG).address(),
                    DLOPEN,
                    arena.allocateFrom(path).address(),
                    flags,
                    0,
                    0);
            if (handle == 0) {
                String reason = string(call(DLERROR, 0, 0, 0)).replace(path + ": ", "");
                throw new OffloadException(ErrorCode.INVALID_IMAGE, "the image cannot be loaded: " + reason);
            }
            return handle;
        }
    }

    /** Returns 0 for an unknown name. */
    static long dlsym(long handle, String name) {
        try (Arena arena = Arena.ofConfined()) {
            return call(DLSYM, handle, arena.allocateFrom(name).address(), 0);
        }
    }

    /** The path of the library that holds an address. */
    static String libraryOf(long address) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(JAVA_LONG, 4);
            call(DLADDR, address, info.address(), 0);
            return string(info.get(JAVA_LONG, 0));
        }
    }

    static boolean dlclose(long handle) {
        try (Arena arena = Arena.ofConfined()) {
            return (int) callKeepingMode(arena.allocate(JAVA_LONG).address(), DLCLOSE, handle, 0, 0, 0) == 0;
        }
    }

    static void callKernel(MemorySegment entry, long frame, long firstPart, long endPart, long stack) {
        call(entry, frame, firstPart, endPart, stack, 0, 0);
    }

    /**
     * Calls a user's code, and then gives the thread its floating-point mode back. Java's arithmetic depends on that mode,
     * and an image that was linked with {@code -ffast-math} changes it as it is loaded.
     *
     * @param scratch a word that no other thread uses meanwhile
     */
    static long callKeepingMode(long scratch, MemorySegment function, long a, long b, long c, long d) {
        call(FEGETMODE, scratch, 0, 0);
        long result = call(function, a, b, c, d, 0, 0);
        call(FESETMODE, scratch, 0, 0);
        return result;
    }

    /** Sets the floating-point mode that a new process has, which is Java's. */
    static void resetMode() {
        call(FESETMODE, FE_DFL_MODE, 0, 0);
    }

    static MemorySegment memory(long address, long bytes) {
        return ALL_MEMORY.asSlice(address, bytes);
    }

    private static String string(long address) {
        return address == 0 ? "unknown" : ALL_MEMORY.getString(address);
    }

    private static MemorySegment find(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }

    private static long call(MemorySegment function, long a, long b, long c) {
        return call(function, a, b, c, 0, 0, 0);
    }

    private static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) CALL.invokeExact(function, a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new IllegalStateException(checked);
        }
    }
}
