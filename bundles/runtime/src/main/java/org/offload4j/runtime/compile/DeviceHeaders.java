package org.offload4j.runtime.compile;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The headers of device-rtl, which travel in this bundle. */
final class DeviceHeaders {
    private static final List<String> NAMES = List.of("offload.h", "offload/signature.h", "offload/host.h");

    static final String DIGEST =
            Digests.of(NAMES.stream().map(DeviceHeaders::read).toList());

    private DeviceHeaders() {}

    static void writeTo(Path folder) throws IOException {
        for (String name : NAMES) {
            Path file = folder.resolve(name);
            Files.createDirectories(requireNonNull(file.getParent()));
            Files.write(file, read(name));
        }
    }

    private static byte[] read(String name) {
        try (InputStream in = DeviceHeaders.class.getResourceAsStream("/device-rtl/" + name)) {
            return requireNonNull(in, name).readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
