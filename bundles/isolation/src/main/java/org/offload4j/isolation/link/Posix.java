package org.offload4j.isolation.link;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.NativeFunction;

/** The C library's functions that Java has no form of. */
public final class Posix {
    private static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final int O_RDWR = 2;
    private static final int O_CLOEXEC = 0x80000;
    private static final int MFD_CLOEXEC_AND_SEALING = 3;
    private static final int F_ADD_SEALS = 1033;
    private static final int SEAL_SIZE_FOR_GOOD = 7;
    private static final int READ_WRITE = 3;
    private static final int MAP_SHARED_FIXED_NOREPLACE = 0x100001;
    private static final int MADV_HUGEPAGE = 14;

    private static final NativeFunction MEMFD_CREATE = find("memfd_create", "li");
    private static final NativeFunction FTRUNCATE = find("ftruncate", "il");
    private static final NativeFunction FCNTL = find("fcntl", "iii");
    private static final NativeFunction OPEN = find("open", "li");
    private static final NativeFunction CLOSE = find("close", "i");
    private static final NativeFunction PIPE2 = find("pipe2", "li");
    private static final NativeFunction MMAP = find("mmap", "lliiil");
    private static final NativeFunction MUNMAP = find("munmap", "ll");
    private static final NativeFunction MADVISE = find("madvise", "lli");

    private Posix() {}

    public static MemorySegment memory(long address, long bytes) {
        return ALL_MEMORY.asSlice(address, bytes);
    }

    /** Where a process of the same user can open one of a process's descriptors. */
    public static Path pathOf(long process, int descriptor) {
        return Path.of("/proc/" + process + "/fd/" + descriptor);
    }

    public static Path pathOf(int descriptor) {
        return pathOf(ProcessHandle.current().pid(), descriptor);
    }

    /** A file with no name, which goes with its last user. Its size is sealed, so no one can make a mapping of it fault. */
    public static int newFile(long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            int file = (int) MEMFD_CREATE.call(arena.allocateFrom("offload4j").address(), MFD_CLOEXEC_AND_SEALING);
            if (file < 0) {
                throw failed("make shared memory; the process may have too many open files");
            } else if ((int) FTRUNCATE.call(file, bytes) != 0
                    || (int) FCNTL.call(file, F_ADD_SEALS, SEAL_SIZE_FOR_GOOD) != 0) {
                close(file);
                throw new OutOfDeviceMemoryException("the host has no room for " + bytes + " bytes");
            }
            return file;
        }
    }

    public static int newFile(byte[] content) throws IOException {
        int file = newFile(content.length);
        try {
            Files.write(pathOf(file), content, StandardOpenOption.WRITE);
            return file;
        } catch (Throwable e) {
            close(file);
            throw e;
        }
    }

    static int open(Path path) {
        try (Arena arena = Arena.ofConfined()) {
            int file = (int) OPEN.call(arena.allocateFrom(path.toString()).address(), O_RDWR | O_CLOEXEC);
            if (file < 0) {
                throw failed("open " + path);
            }
            return file;
        }
    }

    public static void close(int descriptor) {
        CLOSE.call(descriptor);
    }

    /** The end to read, and the end to write. */
    public static int[] newPipe() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ends = arena.allocate(JAVA_INT, 2);
            if ((int) PIPE2.call(ends.address(), O_CLOEXEC) != 0) {
                throw failed("make a pipe");
            }
            return ends.toArray(JAVA_INT);
        }
    }

    /** Returns false if the address is taken. */
    static boolean mapAt(long address, long bytes, int file) {
        long mapped = MMAP.call(address, bytes, READ_WRITE, MAP_SHARED_FIXED_NOREPLACE, file, 0);
        if (mapped == address) {
            MADVISE.call(address, bytes, MADV_HUGEPAGE);
        } else if (mapped != -1) {
            // An old kernel takes the address as a hint.
            unmap(mapped, bytes);
        }
        return mapped == address;
    }

    static void unmap(long address, long bytes) {
        MUNMAP.call(address, bytes);
    }

    private static OffloadException failed(String what) {
        return new OffloadException(ErrorCode.BACKEND_FAILURE, "could not " + what);
    }

    private static NativeFunction find(String name, String parameters) {
        return new NativeFunction(
                name,
                parameters,
                Linker.nativeLinker().defaultLookup().findOrThrow(name).address());
    }
}
