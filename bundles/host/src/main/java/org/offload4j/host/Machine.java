package org.offload4j.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.spi.BackendUnavailableException;

/** Describes the machine that the JVM runs on. */
public final class Machine {
    private Machine() {}

    public static DeviceInfo describe() throws BackendUnavailableException {
        String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        String architecture = switch (platform) {
            case "Linux on amd64" -> "x86_64";
            case "Linux on aarch64" -> "aarch64";
            default -> throw new BackendUnavailableException(platform + " is not supported");
        };

        return new DeviceInfo(
                field(Path.of("/proc/cpuinfo"), "model name").orElse(architecture + " CPU"),
                "cpu",
                DeviceInfo.Type.CPU,
                architecture,
                Runtime.getRuntime().availableProcessors(),
                memoryBytes(Path.of("/")),
                EnumSet.allOf(Capability.class));
    }

    /** The machine's memory, or a container's limit if that is less, since Linux kills a process that goes beyond it. */
    static long memoryBytes(Path root) throws BackendUnavailableException {
        long machine = 1024
                * number(root.resolve("proc/meminfo"), "MemTotal")
                        .orElseThrow(() -> new BackendUnavailableException("/proc/meminfo cannot be read"));
        return Math.min(
                machine, number(root.resolve("sys/fs/cgroup/memory.max"), "").orElse(machine));
    }

    private static Optional<Long> number(Path file, String name) {
        return field(file, name)
                .map(text -> text.replaceAll("\\D", ""))
                .filter(digits -> !digits.isEmpty())
                .map(Long::valueOf);
    }

    private static Optional<String> field(Path file, String name) {
        try (Stream<String> lines = Files.lines(file)) {
            return lines.filter(line -> line.startsWith(name))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst();
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty();
        }
    }
}
