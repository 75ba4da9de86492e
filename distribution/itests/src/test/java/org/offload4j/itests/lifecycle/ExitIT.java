package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A JVM that exits with everything open takes the same path as a stop. */
class ExitIT {
    private static final int KILLED_BY_SIGTERM = 128 + 15;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void exitFreesBeforeDeinit(ExitingProgram.Ending ending) throws Exception {
        Path output = folder.resolve("output");
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "--sun-misc-unsafe-memory-access=allow",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-Dcheckout.root=" + System.getProperty("checkout.root"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        ExitingProgram.class.getName(),
                        ending.name())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean signalled = ending == ExitingProgram.Ending.SIGTERM;
            if (signalled) {
                until(
                        "the child is ready",
                        () -> !child.isAlive() || Files.readString(output).contains(ExitingProgram.READY));
                child.destroy();
            }
            int status = child.waitFor();

            assertThat(Files.readAllLines(output))
                    .filteredOn(line -> !line.startsWith("Picked up ")) // the JVM, about options in the environment
                    .containsExactly(ExitingProgram.READY, ExitingProgram.CLEAN);
            assertThat(status).isEqualTo(signalled ? KILLED_BY_SIGTERM : 0);
            assertThat(temporary).isEmptyDirectory();
        } finally {
            child.destroyForcibly();
        }
    }
}
