package org.offload4j.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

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
        try (InputStream prebuilt = Kernels.class.getResourceAsStream("/kernels/" + name + ".bin");
                InputStream source = requireNonNull(Kernels.class.getResourceAsStream("/kernels/" + name + ".c"))) {
            Optional<Program> program =
                    prebuilt == null ? Optional.empty() : ifSuitable(device, name, prebuilt.readAllBytes());
            KernelSource text = KernelSource.text(name + ".c", new String(source.readAllBytes(), UTF_8));
            return program.orElseGet(() -> device.compile(text));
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
