package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.support.SystemProperty;

/** A JVM that exits with everything open takes the same path as a stop. */
class ExitIT {
    private static final int KILLED_BY_SIGTERM = 128 + 15;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = "HOOK_SAVES", mode = EnumSource.Mode.EXCLUDE)
    void exitFreesBeforeDeinit(ExitingProgram.Ending ending) throws Exception {
        boolean endless = ending == ExitingProgram.Ending.ENDLESS_KERNEL;
        assertEndsCleanly(ending, endless ? Map.of("OFFLOAD_DRAIN_MILLIS", "100") : Map.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"OFFLOAD_EXIT_TEARDOWN", "JDK_JAVA_OPTIONS", "OFFLOAD_CONFIG"})
    void withoutOurHookTheApplicationsHookSavesAndThenTearsDown(String variable) throws Exception {
        Path file = Files.writeString(folder.resolve("offload4j.conf"), "exit.teardown = off");
        String value = switch (variable) {
            case "OFFLOAD_CONFIG" -> file.toString();
            case "JDK_JAVA_OPTIONS" -> "-Doffload4j.exit.teardown=off";
            default -> "off";
        };
        assertEndsCleanly(ExitingProgram.Ending.HOOK_SAVES, Map.of(variable, value));
    }

    @Test
    void aBadValueIsNamedAndNothingStarts() {
        try (var _ = SystemProperty.set("exit.teardown", "later")) {
            assertThatThrownBy(Offload::open)
                    .isInstanceOf(OffloadException.class)
                    .hasMessage("the runtime could not start: bad offload4j.exit.teardown 'later': "
                            + "expected true or false, or on or off");
        }
    }

    private void assertEndsCleanly(ExitingProgram.Ending ending, Map<String, String> environment) throws Exception {
        Path output = folder.resolve("output");
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "--sun-misc-unsafe-memory-access=allow",
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-Dcheckout.root=" + System.getProperty("checkout.root"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        ExitingProgram.class.getName(),
                        ending.name())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        Process child = builder.start();
        try {
            boolean signalled = ending.isSignalled();
            if (signalled) {
                until(
                        "the child is ready",
                        () -> !child.isAlive() || Files.readString(output).contains(ExitingProgram.READY));
                child.destroy();
            }
            int status = child.waitFor();

            assertThat(Files.readAllLines(output))
                    .filteredOn(line -> !line.contains("Picked up ")) // the JVM, about options in the environment
                    .containsExactly(ExitingProgram.READY, ExitingProgram.CLEAN);
            assertThat(status).isEqualTo(signalled ? KILLED_BY_SIGTERM : 0);
            assertThat(temporary).isEmptyDirectory();
        } finally {
            child.destroyForcibly();
        }
    }
}
