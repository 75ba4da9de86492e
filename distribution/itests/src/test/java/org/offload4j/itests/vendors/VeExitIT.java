package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** At exit, NEC's library joins a thread that runs for as long as a request is unfinished. So does the stand-in. */
class VeExitIT {
    private static final int MINUTES_THAT_MEAN_A_HANG = 2;

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0} at {1}, with the teardown {2}")
    @CsvSource({"idle, halt, on", "busy, halt, on", "busy, exit, on", "busy, exit, off"})
    void theJvmEndsWithItsOwnStatusAndLeavesNoProcessOnACard(String card, String ending, String teardown)
            throws Exception {
        Path program = Checkout.file("distribution/itests/src/test/programs/LeaveCard.java");
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        ProcessBuilder builder = Command.offloadProcess(folder, "--stand-ins", "java", program.toString(), card, ending)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(Map.of("OFFLOAD_EXIT_TEARDOWN", teardown, "OFFLOAD_DRAIN_MILLIS", "100"));
        // Without a teardown, the framework's folder and the images stay behind.
        Command.addJavaOption(builder, "-Djava.io.tmpdir=" + folder);
        Process jvm = builder.start();
        try {
            assertThat(jvm.waitFor(MINUTES_THAT_MEAN_A_HANG, TimeUnit.MINUTES))
                    .as("the JVM has ended")
                    .isTrue();
        } finally {
            jvm.destroyForcibly();
        }

        assertThat(jvm.exitValue()).as(Files.readString(err)).isEqualTo(3);
        List<String> cards = Files.readAllLines(out);
        assertThat(cards).hasSize(2);
        Awaitility.await()
                .atMost(MINUTES_THAT_MEAN_A_HANG, TimeUnit.MINUTES)
                .until(() -> cards.stream().noneMatch(VeExitIT::isRunning));
    }

    /** A process that has ended has no command line, even while it waits to be reaped. */
    private static boolean isRunning(String pid) {
        try {
            return Files.readString(Path.of("/proc", pid, "cmdline")).startsWith("card");
        } catch (IOException gone) {
            return false;
        }
    }
}
