package org.offload4j.host;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** The C library's functions that this backend calls, and the call of a kernel. Addresses are plain longs. */
final class Libc {
    static final int RTLD_NOW = 2;
    static final int RTLD_NOLOAD = 4;
    static final int RTLD_NODELETE = 0x1000;

    private static final int READ_WRITE = 3;
    private static final int PRIVATE_ANONYMOUS = 0x22;
    private static final int NORESERVE_STACK = 0x24000;
    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_NOHUGEPAGE = 15;
    private static final long GUARD_BYTES = 64 << 10;

    private static final MethodHandle MMAP =
            bind("mmap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);
    private static final MethodHandle MUNMAP = bind("munmap", JAVA_INT, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle MADVISE = bind("madvise", JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);
    private static final MethodHandle MPROTECT = bind("mprotect", JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);
    private static final MethodHandle MEMCPY = bind("memcpy", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle DLOPEN = bind("dlopen", JAVA_LONG, JAVA_LONG, JAVA_INT);
    private static final MethodHandle DLSYM = bind("dlsym", JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle DLADDR = bind("dladdr", JAVA_INT, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle DLCLOSE = bind("dlclose", JAVA_INT, JAVA_LONG);
    private static final MethodHandle DLERROR = bind("dlerror", ADDRESS);
    private static final MethodHandle KERNEL =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private Libc() {}

    /** Maps fresh pages, as huge ones where the system allows, or returns -1. */
    static long map(long bytes) {
        try {
            long address = (long) MMAP.invokeExact(0L, bytes, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0L);
            if (address != -1) {
                int _ = (int) MADVISE.invokeExact(address, bytes, MADV_HUGEPAGE);
            }
            return address;
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    /** Maps pages that cost memory only once they are touched, with a guard at their start, or returns -1. */
    static long mapStack(long bytes) {
        try {
            long address = (long) MMAP.invokeExact(0L, bytes, READ_WRITE, PRIVATE_ANONYMOUS | NORESERVE_STACK, -1, 0L);
            if (address != -1) {
                int _ = (int) MADVISE.invokeExact(address, bytes, MADV_NOHUGEPAGE);
                int _ = (int) MPROTECT.invokeExact(address, GUARD_BYTES, 0);
            }
            return address;
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    static boolean unmap(long address, long bytes) {
        try {
            return (int) MUNMAP.invokeExact(address, bytes) == 0;
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    static void memcpy(long to, long from, long bytes) {
        try {
            long _ = (long) MEMCPY.invokeExact(to, from, bytes);
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    /** Opens a library, or throws with the loader's reason. */
    static long dlopen(String path, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            // The first call links the handle, which would itself clear the loader's error.
            MemorySegment _ = (MemorySegment) DLERROR.invokeExact();
            long handle = (long) DLOPEN.invokeExact(arena.allocateFrom(path).address(), flags);
            if (handle == 0) {
                String reason = string(((MemorySegment) DLERROR.invokeExact()).address())
                        .replace(path + ": ", "");
                throw new OffloadException(ErrorCode.INVALID_IMAGE, "the image cannot be loaded: " + reason);
            }
            return handle;
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    /** Returns 0 for an unknown name. */
    static long dlsym(long handle, String name) {
        try (Arena arena = Arena.ofConfined()) {
            return (long) DLSYM.invokeExact(handle, arena.allocateFrom(name).address());
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    /** The path of the library that holds an address. */
    static String libraryOf(long address) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(JAVA_LONG, 4);
            int _ = (int) DLADDR.invokeExact(address, info.address());
            return string(info.get(JAVA_LONG, 0));
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    static boolean dlclose(long handle) {
        try {
            return (int) DLCLOSE.invokeExact(handle) == 0;
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    static void callKernel(MemorySegment entry, long frame, long firstPart, long endPart, long stack) {
        try {
            KERNEL.invokeExact(entry, frame, firstPart, endPart, stack);
        } catch (Throwable e) {
            throw unexpected(e);
        }
    }

    static MemorySegment memory(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    private static String string(long address) {
        return address == 0 ? "unknown" : memory(address, Long.MAX_VALUE).getString(0);
    }

    private static MethodHandle bind(String name, MemoryLayout result, MemoryLayout... parameters) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, parameters));
    }

    private static RuntimeException unexpected(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(thrown);
    }
}
