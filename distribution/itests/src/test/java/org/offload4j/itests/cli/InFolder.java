package org.offload4j.itests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Runs {@code ./offload} in a folder that holds {@code saxpy.c}. */
abstract class InFolder {
    static final String SAXPY_RESULT = "y = [12.0, 24.0, 36.0]\n";

    @TempDir
    Path folder;

    @BeforeEach
    final void copyExample() throws IOException {
        Files.copy(Checkout.file("distribution/examples/kernels/saxpy.c"), folder.resolve("saxpy.c"));
    }

    final Command offload(String... arguments) {
        return Command.offload(folder, arguments);
    }

    /** Pipes lines into one shell, which carries on after an error. That costs one JVM for many cases. */
    final Command shell(Collection<String> lines) throws IOException {
        Path input = Files.write(folder.resolve("input"), lines);
        return Command.run(Command.offloadProcess(folder, "shell").redirectInput(input.toFile()));
    }

    /** Each command must fail with one line that holds its text, and leave the shell working. */
    final void assertEachFails(String... commandsAndCauses) throws IOException {
        List<String> commands = new ArrayList<>();
        for (int i = 0; i < commandsAndCauses.length; i += 2) {
            commands.add(commandsAndCauses[i]);
        }
        commands.add("run saxpy.c saxpy 3 2 1,2,3 10,20,30");
        Command result = shell(commands);
        List<String> errors = result.err().lines().toList();
        assertThat(errors).hasSize(commands.size() - 1);
        for (int i = 0; i < errors.size(); i++) {
            assertThat(errors.get(i))
                    .as(commands.get(i))
                    .startsWith("offload: ")
                    .contains(commandsAndCauses[2 * i + 1]);
        }
        assertThat(result.out()).isEqualTo(SAXPY_RESULT);
    }
}
