package org.offload4j.examples;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.offload4j.Device;
import org.offload4j.Kernel;

/** Compiles the example kernels that this bundle carries. */
final class Kernels {
    private Kernels() {}

    /** Compiles {@code NAME.c}, and returns its kernel of the same name. */
    static Kernel compile(Device device, String name) {
        try (InputStream in = Kernels.class.getResourceAsStream("/kernels/" + name + ".c")) {
            Path folder = Files.createTempDirectory("offload4j-demo");
            Path source = folder.resolve(name + ".c");
            try {
                Files.copy(requireNonNull(in), source);
                return device.compile(source).kernel(name);
            } finally {
                Files.deleteIfExists(source);
                Files.delete(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
