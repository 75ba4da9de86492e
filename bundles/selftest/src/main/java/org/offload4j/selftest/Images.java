package org.offload4j.selftest;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Program;

/** Turns the bundle's kernels into programs. A compiler needs files, so they lie in a temporary folder until this closes. */
final class Images implements AutoCloseable {
    enum Source {
        KERNELS,
        GLOBALS,
        BLOCKS,
        FAULTS,
        HEAP;

        String fileName() {
            return name().toLowerCase(Locale.ROOT) + ".c";
        }
    }

    private final Path folder;

    private Images(Path folder) {
        this.folder = folder;
    }

    static Images extract() {
        Images images = null;
        try {
            images = new Images(Files.createTempDirectory("offload4j-selftest"));
            for (Source source : Source.values()) {
                try (InputStream text = requireNonNull(Images.class.getResourceAsStream(source.fileName()))) {
                    Files.copy(text, images.file(source));
                }
            }
            return images;
        } catch (IOException e) {
            if (images != null) {
                images.close();
            }
            throw new OffloadException(ErrorCode.IO, "cannot write the suite's kernels to a temporary folder: " + e, e);
        }
    }

    Program load(Device device, Source source) {
        return device.compile(file(source));
    }

    private Path file(Source source) {
        return folder.resolve(source.fileName());
    }

    /** A file that will not go is no reason to lose the results. */
    @Override
    public void close() {
        for (Source source : Source.values()) {
            file(source).toFile().delete();
        }
        folder.toFile().delete();
    }
}
