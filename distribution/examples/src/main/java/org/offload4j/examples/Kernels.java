package org.offload4j.examples;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.Program;

/** The example kernels that this bundle carries, as source and prebuilt for common GPUs. */
final class Kernels {
    private Kernels() {}

    /** Loads {@code NAME.c}. */
    static Program load(Device device, String name) {
        try (InputStream prebuilt = Kernels.class.getResourceAsStream("/kernels/" + name + ".bin")) {
            Optional<Program> program =
                    prebuilt == null ? Optional.empty() : ifSuitable(device, name, prebuilt.readAllBytes());
            return program.orElseGet(
                    () -> device.compile(KernelSource.resource(Kernels.class, "/kernels/" + name + ".c")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<Program> ifSuitable(Device device, String name, byte[] images) {
        try {
            return Optional.of(device.load(name, images));
        } catch (OffloadException e) {
            if (e.code() == ErrorCode.INVALID_IMAGE || e.code() == ErrorCode.UNSUPPORTED) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
