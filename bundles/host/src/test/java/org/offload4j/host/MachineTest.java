package org.offload4j.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MachineTest {
    @Test
    void memoryIsTheLesserOfTheMachinesAndTheContainers(@TempDir Path root) throws Exception {
        Files.writeString(
                Files.createDirectories(root.resolve("proc")).resolve("meminfo"), "MemTotal:    8 kB\nMemFree: 1 kB\n");
        assertThat(Machine.memoryBytes(root)).isEqualTo(8192);
        Path limit = Files.createDirectories(root.resolve("sys/fs/cgroup")).resolve("memory.max");
        Files.writeString(limit, "max\n");
        assertThat(Machine.memoryBytes(root)).isEqualTo(8192);
        Files.writeString(limit, "4096\n");
        assertThat(Machine.memoryBytes(root)).isEqualTo(4096);
        Files.writeString(limit, "16384\n");
        assertThat(Machine.memoryBytes(root)).isEqualTo(8192);
    }
}
