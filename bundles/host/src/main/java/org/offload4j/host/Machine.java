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
        long memory = field("/proc/meminfo", "MemTotal")
                .map(kibibytes -> 1024 * Long.parseLong(kibibytes.replaceAll("\\D", "")))
                .orElseThrow(() -> new BackendUnavailableException("/proc/meminfo cannot be read"));
        return new DeviceInfo(
                field("/proc/cpuinfo", "model name").orElse(architecture + " CPU"),
                "cpu",
                DeviceInfo.Type.CPU,
                architecture,
                Runtime.getRuntime().availableProcessors(),
                memory,
                EnumSet.allOf(Capability.class));
    }

    private static Optional<String> field(String file, String name) {
        try (Stream<String> lines = Files.lines(Path.of(file))) {
            return lines.filter(line -> line.startsWith(name))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst();
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty();
        }
    }
}
