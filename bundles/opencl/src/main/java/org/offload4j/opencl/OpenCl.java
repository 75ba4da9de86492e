package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.NativeFunction;
import org.offload4j.spi.NativeLibrary;

/** The loader, which passes each call on to a vendor's driver. It turns status codes into exceptions. */
final class OpenCl {
    private final NativeFunction[] functions;

    OpenCl() throws BackendUnavailableException {
        NativeLibrary library =
                NativeLibrary.load("opencl", "libOpenCL.so.1", List.of(), "the package ocl-icd-libopencl1");
        functions = library.functions(ClFunction.values(), function -> function.parameters);
    }

    @SuppressWarnings("EnumOrdinal")
    long raw(ClFunction function, long... arguments) {
        return functions[function.ordinal()].call(arguments);
    }

    void call(ClFunction function, long... arguments) {
        check(function, (int) raw(function, arguments));
    }

    static void check(ClFunction function, int status) {
        if (status != 0) {
            String message = function + " reported the OpenCL error " + status;
            throw status == Cl.CL_MEM_OBJECT_ALLOCATION_FAILURE
                    ? new OutOfDeviceMemoryException(message)
                    : new OffloadException(ErrorCode.BACKEND_FAILURE, message);
        }
    }

    /** Calls a function that returns a handle, and whose last parameter is its status. */
    long create(ClFunction function, long... first) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(JAVA_INT);
            long handle = raw(function, with(first, status.address()));
            check(function, status.get(JAVA_INT, 0));
            return handle;
        }
    }

    /** Calls a function that ends with room, a value and its size. */
    byte[] info(ClFunction function, long... first) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment size = arena.allocate(JAVA_LONG);
            call(function, with(first, 0, 0, size.address()));
            MemorySegment value = arena.allocate(size.get(JAVA_LONG, 0), Long.BYTES);
            call(function, with(first, value.byteSize(), value.address(), 0));
            return value.toArray(JAVA_BYTE);
        }
    }

    /** The value as up to three words, with zeros after its end. */
    long[] numbers(ClFunction function, long... first) {
        return MemorySegment.ofArray(Arrays.copyOf(info(function, first), 3 * Long.BYTES))
                .toArray(JAVA_LONG_UNALIGNED);
    }

    long number(ClFunction function, long... first) {
        return numbers(function, first)[0];
    }

    String text(ClFunction function, long... first) {
        return new String(info(function, first), UTF_8).replace("\0", "").strip();
    }

    /** Calls a function that ends with room, a list of handles and their count. One status means that there are none. */
    List<Long> list(ClFunction function, int none, long... first) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            int status = (int) raw(function, with(first, 0, 0, count.address()));
            if (status == none || (status == 0 && count.get(JAVA_INT, 0) == 0)) {
                return List.of();
            }
            check(function, status);
            MemorySegment handles = arena.allocate(JAVA_LONG, count.get(JAVA_INT, 0));
            call(function, with(first, count.get(JAVA_INT, 0), handles.address(), 0));
            return LongStream.of(handles.toArray(JAVA_LONG)).boxed().toList();
        }
    }

    private static long[] with(long[] first, long... rest) {
        return LongStream.concat(LongStream.of(first), LongStream.of(rest)).toArray();
    }
}
