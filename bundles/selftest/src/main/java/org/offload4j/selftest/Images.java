package org.offload4j.selftest;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Optional;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.Program;

/** Turns the bundle's kernels into programs: from the images that the build made for GPUs, or else from the source. */
final class Images {
    enum Source {
        KERNELS,
        LANGUAGE,
        MATHS,
        GLOBALS,
        BLOCKS,
        ACROSS,
        FAULTS,
        NATIVE,
        HEAP
    }

    /** Has the machine's own compiler tested too. */
    private static final String COMPILE = "offload4j.selftest.compile";

    private Images() {}

    static Program load(Device device, Source source) {
        String name = source.name().toLowerCase(Locale.ROOT);
        Optional<byte[]> prebuilt = Boolean.getBoolean(COMPILE) ? Optional.empty() : read(name + ".bin");
        if (prebuilt.isPresent() && device.info().architecture().matches("(sm_|gfx).*")) {
            try {
                return device.load(name + ".bin", prebuilt.get());
            } catch (OffloadException e) {
                if (e.code() != ErrorCode.INVALID_IMAGE) {
                    throw e;
                }
            }
        }
        return device.compile(KernelSource.resource(Images.class, name + ".c"));
    }

    private static Optional<byte[]> read(String file) {
        try (InputStream in = Images.class.getResourceAsStream(file)) {
            return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
