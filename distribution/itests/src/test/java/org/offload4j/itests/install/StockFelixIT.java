package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Follows the manual, with Felix's own launcher and Gogo, and no Config Admin, Log Service, File Install or JLine. */
class StockFelixIT {
    /** Gogo reads its input while other bundles are still starting, and a file types faster than a person. */
    private static final String AWAIT_START = "until { state = ((bundle 0) state); %(state == 32) } { }\n";

    @Test
    void runsAKernelAndSwapsItsBackend(@TempDir Path folder) throws IOException {
        Archive archive = Archive.unpack(folder);
        Path felix = folder.resolve("felix");
        Command.succeed(folder, "cp -r", Checkout.file("distribution/itests/target/stock-felix"), felix);
        Files.writeString(
                Files.createDirectory(felix.resolve("conf")).resolve("config.properties"),
                "felix.auto.deploy.action=install,start\n");
        List<String> typed = Manual.block(Manual.INSTALLING, "console", "g! ")
                .lines()
                .filter(line -> line.startsWith("g! "))
                .map(line -> line.substring("g! ".length()))
                .toList();
        Path input = Files.writeString(
                folder.resolve("input"), AWAIT_START + String.join("\n", typed) + "\nlb\nfelix:stop 0\n");

        ProcessBuilder steps = archive.offload(folder)
                .command("sh", "-ec", Manual.block(Manual.INSTALLING, "sh", "bin/felix.jar"))
                .directory(felix.toFile())
                .redirectInput(input.toFile());
        steps.environment().put("OFFLOAD4J", archive.top().toString());
        Command session = Command.run(steps);

        assertThat(session.err()).isEmpty();
        assertThat(session.status()).isZero();
        assertThat(session.out())
                .containsSubsequence(Archive.SAXPY_RESULT, "host", Archive.SAXPY_RESULT)
                .doesNotContain("Exception", "gogo:", "ERROR");
        assertThat(session.out().lines().filter(line -> line.contains("|Offload4j ")))
                .hasSameSizeAs(archive.file("bundles").toFile().list((_, name) -> name.endsWith(".jar")))
                .allMatch(line -> line.contains("|Active"));
    }
}
