package org.offload4j.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.Program;

/** This bundle's kernels. They are compiled on the spot, as a user's would be, unless the machine has no compiler. */
final class Kernels {
    static final String COMPILED = "compiled on this machine";

    /**
     * A program on a device.
     *
     * @param origin where its code came from, in words
     */
    record Loaded(Program program, String origin) {}

    private Kernels() {}

    /** Loads {@code NAME.c}. */
    static Program load(Device device, String name) {
        return loadWithOrigin(device, name).program();
    }

    static Loaded loadWithOrigin(Device device, String name) {
        KernelSource source = KernelSource.resource(Kernels.class, name + ".c");
        try {
            return new Loaded(device.compile(source), COMPILED);
        } catch (OffloadException e) {
            boolean prebuilt = Kernels.class.getResource(name + ".bin") != null
                    && device.info().architecture().matches("(sm_|gfx).*");
            if (e.code() != ErrorCode.COMPILE_FAILED || !prebuilt || hasCompiler(device)) {
                throw e;
            }
            return new Loaded(
                    device.load(name + ".bin", resource(name + ".bin")), "prebuilt, because " + Failure.describe(e));
        }
    }

    /** A missing compiler and a rejected source give the same error code, but no compiler that can serve rejects this. */
    private static boolean hasCompiler(Device device) {
        try {
            // The macro keeps the cache from answering in the compiler's place.
            device.compile(KernelSource.text("empty.c", "#include <offload.h>\n")
                            .define("NOW", System.nanoTime()))
                    .close();
            return true;
        } catch (OffloadException e) {
            return e.code() != ErrorCode.COMPILE_FAILED;
        }
    }

    static byte[] resource(String name) {
        try (InputStream in = requireNonNull(Kernels.class.getResourceAsStream(name), name)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
