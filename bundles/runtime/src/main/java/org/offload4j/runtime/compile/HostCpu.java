package org.offload4j.runtime.compile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code -march=native} depends on. A home folder, and so a cache, can be shared by different machines. */
final class HostCpu {
    static final String IDENTITY = read();

    private HostCpu() {}

    private static String read() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.takeWhile(line -> !line.isBlank())
                    .filter(line ->
                            line.matches("(vendor_id|cpu family|model|flags|Features|CPU (implementer|part)).*"))
                    .collect(Collectors.joining("\n"));
        } catch (IOException | UncheckedIOException e) {
            // Unknown, so share nothing with another process.
            return UUID.randomUUID().toString();
        }
    }
}
