package org.offload4j.runtime.compile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code -march=native} depends on. A home folder, and so a cache, can be shared by different machines. */
public final class HostCpu {
    public static final String ARCHITECTURE = System.getProperty("os.arch").replace("amd64", "x86_64");

    static final String IDENTITY = read();

    /** The CPU's features, under the names of {@code /proc/cpuinfo}. */
    public static final Set<String> FEATURES = IDENTITY.lines()
            .filter(line -> line.matches("(flags|Features)\\s*:.*"))
            .flatMap(line ->
                    Stream.of(line.substring(line.indexOf(':') + 1).strip().split("\\s+", -1)))
            .collect(Collectors.toUnmodifiableSet());

    private HostCpu() {}

    private static String read() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.takeWhile(line -> !line.isBlank())
                    .filter(line ->
                            line.matches("(vendor_id|cpu family|model|flags|Features|CPU (implementer|part)).*"))
                    .collect(Collectors.joining("\n"));
        } catch (IOException | UncheckedIOException e) {
            // The CPU is unknown, so no other process may share this one's cache entries.
            return UUID.randomUUID().toString();
        }
    }
}
