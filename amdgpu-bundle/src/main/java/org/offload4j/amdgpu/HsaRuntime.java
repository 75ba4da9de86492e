package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.offload4j.DeviceLostException;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.NativeFunction;
import org.offload4j.spi.NativeLibrary;

/** One successful {@code hsa_init}. It turns status codes into exceptions. */
final class HsaRuntime {
    private static final Path KERNEL_DRIVER = Path.of("/dev/kfd");
    private static final int LONGEST_TEXT = 1024;

    private final NativeFunction[] functions;
    private final SystemEvents events;

    private HsaRuntime(NativeLibrary library) throws BackendUnavailableException {
        functions = library.functions(HsaFunction.values(), function -> function.parameters);
        events = new SystemEvents(library);
    }

    static HsaRuntime open() throws BackendUnavailableException {
        HsaRuntime hsa = new HsaRuntime(NativeLibrary.load(
                "amdgpu", "libhsa-runtime64.so.1", folders(), "ROCm, or the package libhsa-runtime64-1"));
        if (hsa.events.hasFault()) {
            throw new BackendUnavailableException(hsa.events.describe());
        }
        int status = NativeLibrary.guarded(() -> hsa.status(HsaFunction.hsa_init));
        if (status != 0) {
            throw new BackendUnavailableException(hsa.whyNot(status));
        }
        return hsa;
    }

    private static List<String> folders() {
        Stream<String> chosen = Stream.ofNullable(System.getenv("ROCM_PATH"));
        Stream<String> versioned = Stream.ofNullable(new File("/opt").list())
                .flatMap(Stream::of)
                .filter(name -> name.startsWith("rocm-"))
                .sorted(Comparator.reverseOrder())
                .map(name -> "/opt/" + name);
        return Stream.of(chosen, Stream.of("/opt/rocm"), versioned)
                .flatMap(roots -> roots)
                .map(root -> root + "/lib")
                .toList();
    }

    /** The runtime calls every failure to start "out of resources". */
    private String whyNot(int status) {
        if (status == Hsa.HSA_STATUS_ERROR_OUT_OF_RESOURCES && !Files.exists(KERNEL_DRIVER)) {
            return "there is no " + KERNEL_DRIVER
                    + ": the amdgpu kernel driver is not loaded, or not passed into this container";
        } else if (status == Hsa.HSA_STATUS_ERROR_OUT_OF_RESOURCES
                && !(Files.isReadable(KERNEL_DRIVER) && Files.isWritable(KERNEL_DRIVER))) {
            return "no permission to open " + KERNEL_DRIVER + "; the user must be in its group, usually render";
        }
        return "hsa_init reported " + describe(status);
    }

    /** Without a handler, a GPU's memory fault aborts the process. */
    void handleFaults() {
        call(HsaFunction.hsa_amd_register_system_event_handler, events.handler(), events.record());
    }

    boolean hasFault() {
        return events.hasFault();
    }

    /** After a memory fault the runtime can hang in any call, so nothing more is asked of it, and its objects are left. */
    void checkNoFault() {
        if (events.hasFault()) {
            throw new DeviceLostException(events.describe());
        }
    }

    @SuppressWarnings("EnumOrdinal")
    NativeFunction bound(HsaFunction function) {
        return functions[function.ordinal()];
    }

    int status(HsaFunction function, long... arguments) {
        checkNoFault();
        return (int) bound(function).call(arguments);
    }

    void call(HsaFunction function, long... arguments) {
        check(function, status(function, arguments));
    }

    void check(HsaFunction function, int status) {
        if (status != 0) {
            String message = function + " reported " + describe(status);
            throw status == Hsa.HSA_STATUS_ERROR_OUT_OF_RESOURCES
                            && function == HsaFunction.hsa_amd_memory_pool_allocate
                    ? new OutOfDeviceMemoryException(message)
                    : new OffloadException(ErrorCode.BACKEND_FAILURE, message);
        }
    }

    /** Calls a function whose last parameter is its result. A narrower one than 64 bits comes back without a sign. */
    long get(HsaFunction function, long... first) {
        return read(function, first, out -> out.get(JAVA_LONG, 0));
    }

    String text(HsaFunction function, long... first) {
        return read(function, first, out -> out.getString(0));
    }

    <T> T read(HsaFunction function, long[] first, Function<MemorySegment, T> result) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(LONGEST_TEXT, Long.BYTES);
            long[] arguments = Arrays.copyOf(first, first.length + 1);
            arguments[first.length] = out.address();
            call(function, arguments);
            return result.apply(out);
        }
    }

    /** The handles that an iterating function passes to its callback. */
    List<Long> list(HsaFunction function, long... first) {
        List<Long> handles = new ArrayList<>();
        try (Arena arena = Arena.ofConfined()) {
            MethodHandle add = MethodHandles.lookup()
                    .findStatic(
                            HsaRuntime.class,
                            "add",
                            MethodType.methodType(int.class, List.class, long.class, long.class));
            long[] arguments = Arrays.copyOf(first, first.length + 2);
            arguments[first.length] = Linker.nativeLinker()
                    .upcallStub(add.bindTo(handles), FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG), arena)
                    .address();
            call(function, arguments);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        return handles;
    }

    @SuppressWarnings({"UnusedMethod", "UnusedVariable"})
    private static int add(List<Long> handles, long handle, long data) {
        try {
            handles.add(handle);
            return 0;
        } catch (Throwable e) {
            // A throw from an upcall would end the JVM. The iteration stops with this status instead.
            return Hsa.HSA_STATUS_ERROR;
        }
    }

    String describe(int status) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            bound(HsaFunction.hsa_status_string).call(status, out.address());
            return "0x%x %s"
                    .formatted(status, NativeFunction.string(out.get(JAVA_LONG, 0)))
                    .strip();
        }
    }
}
