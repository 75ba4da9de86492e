package org.offload4j.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.offload4j.DeviceLostException;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.NativeFunction;
import org.offload4j.spi.NativeLibrary;

/** The initialised driver. It turns status codes into exceptions, and makes the calls that need no context. */
final class CudaDriver {
    private static final int OLDEST = 12_000;

    /** Never libcuda.so, which may be the toolkit's stub. */
    private static final String FILE = "libcuda.so.1";

    private static final List<String> FOLDERS =
            List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib/wsl/lib", "/usr/local/nvidia/lib64");

    private final NativeLibrary library;
    private final NativeFunction[] functions;

    private CudaDriver(NativeLibrary library) throws BackendUnavailableException {
        this.library = library;
        functions = library.functions(CudaFunction.values(), function -> function.parameters);
    }

    static CudaDriver open() throws BackendUnavailableException {
        NativeLibrary library = NativeLibrary.load("cuda", FILE, FOLDERS, "NVIDIA's display driver");
        checkVersion(library);
        CudaDriver driver = new CudaDriver(library);
        int status = NativeLibrary.guarded(() -> driver.status(CudaFunction.cuInit, 0));
        if (status != 0) {
            throw new BackendUnavailableException(
                    status == Cuda.CUDA_ERROR_NO_DEVICE
                            ? "the driver finds no CUDA device"
                                    + (System.getenv("CUDA_VISIBLE_DEVICES") == null
                                            ? ""
                                            : "; CUDA_VISIBLE_DEVICES is set")
                            : driver.describe(CudaFunction.cuInit, status));
        }
        return driver;
    }

    /** Before the other functions are looked for, since an old driver lacks some. */
    private static void checkVersion(NativeLibrary library) throws BackendUnavailableException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_INT);
            CudaFunction getVersion = CudaFunction.cuDriverGetVersion;
            int status = (int)
                    library.function(getVersion.name(), getVersion.parameters).call(out.address());
            int version = out.get(JAVA_INT, 0);
            if (status == Cuda.CUDA_ERROR_STUB_LIBRARY) {
                throw new BackendUnavailableException(
                        FILE + " is the toolkit's link stub, not a driver; take its folder off LD_LIBRARY_PATH");
            } else if (status != 0) {
                throw new BackendUnavailableException(getVersion + " failed with code " + status);
            } else if (version < OLDEST) {
                throw new BackendUnavailableException(
                        "the driver is too old: it supports CUDA %d.%d, and 12.0 is needed"
                                .formatted(version / 1000, version % 1000 / 10));
            }
        }
    }

    @SuppressWarnings("EnumOrdinal")
    NativeFunction bound(CudaFunction function) {
        return functions[function.ordinal()];
    }

    int status(CudaFunction function, long... arguments) {
        return (int) bound(function).call(arguments);
    }

    /** Calls a function whose first parameter is its result, of up to 64 bits. */
    long get(CudaFunction function, long... rest) {
        return result(arguments -> check(function, status(function, arguments)), rest);
    }

    static long result(Consumer<long[]> call, long... rest) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            long[] arguments = new long[rest.length + 1];
            arguments[0] = out.address();
            System.arraycopy(rest, 0, arguments, 1, rest.length);
            call.accept(arguments);
            return out.get(JAVA_LONG, 0);
        }
    }

    void check(CudaFunction function, int status) {
        if (status != 0) {
            throw failure(function, status);
        }
    }

    /** A release that comes while the process is exiting has nothing left to do. */
    void checkRelease(CudaFunction function, int status) {
        check(function, status == Cuda.CUDA_ERROR_DEINITIALIZED ? 0 : status);
    }

    OffloadException failure(CudaFunction function, int status) {
        Optional<String> ruined = library.ruined();
        if (ruined.isPresent()) {
            return new DeviceLostException(ruined.get());
        } else if (Cuda.STICKY.contains(status)) {
            return new DeviceLostException(library.ruin(
                    describe(function, status) + "; CUDA cannot recover from that, so the process needs a restart"));
        }
        return status == Cuda.CUDA_ERROR_OUT_OF_MEMORY
                ? new OutOfDeviceMemoryException(describe(function, status))
                : new OffloadException(ErrorCode.BACKEND_FAILURE, describe(function, status));
    }

    String describe(CudaFunction function, int status) {
        return "%s reported %s (%d): %s"
                .formatted(
                        function,
                        text(CudaFunction.cuGetErrorName, status),
                        status,
                        text(CudaFunction.cuGetErrorString, status));
    }

    private String text(CudaFunction function, int status) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            return status(function, status, out.address()) == 0
                    ? NativeFunction.string(out.get(JAVA_LONG, 0))
                    : "unknown";
        }
    }
}
