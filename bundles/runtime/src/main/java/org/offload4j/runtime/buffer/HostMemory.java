package org.offload4j.runtime.buffer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** How much memory the process can still take. */
public final class HostMemory {
    private HostMemory() {}

    /** What the machine has available, or what a container's limit leaves if that is less. */
    public static long availableBytes() {
        long machine = number("/proc/meminfo", "MemAvailable:")
                .map(kibibytes -> 1024 * kibibytes)
                .orElse(Long.MAX_VALUE);
        long container = number("/sys/fs/cgroup/memory.max", "")
                .map(limit ->
                        limit - number("/sys/fs/cgroup/memory.stat", "anon ").orElse(0L))
                .orElse(Long.MAX_VALUE);
        return Math.min(machine, container);
    }

    private static Optional<Long> number(String file, String label) {
        try (Stream<String> lines = Files.lines(Path.of(file))) {
            return lines.filter(line -> line.startsWith(label))
                    .map(line -> line.replaceAll("\\D", ""))
                    .filter(digits -> !digits.isEmpty())
                    .map(Long::valueOf)
                    .findFirst();
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty();
        }
    }
}
