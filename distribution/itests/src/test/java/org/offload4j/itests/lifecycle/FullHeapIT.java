package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.internal.Failures;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.itests.support.Command;

/** What every teardown relies on goes on working in a JVM whose heap is really full. */
class FullHeapIT {
    @Test
    void everyStepIsTriedAndAFailureIsStillReported(@TempDir Path folder) {
        Command child = Command.run(new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx8m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Child.class.getName())
                .directory(folder.toFile()));

        assertThat(child.out()).as(child.err()).isEqualTo("3 steps; could not complete a step: it failed\n");
    }

    static final class Child {
        private static Object[] ballast;
        private static int steps;

        private Child() {}

        public static void main(String[] arguments) {
            RuntimeException failure = new IllegalStateException("it failed");
            Runnable step = () -> {
                steps++;
                LifecycleLog.add("test", LifecycleLog.Step.DRAINED, "");
                throw failure;
            };
            Failures failures = new Failures();
            String what = "take a step";
            // Linking needs memory too, so each call is made once beforehand.
            new Failures().attempt(what, step);
            steps = 0;

            fillHeap();
            for (int i = 0; i < 3; i++) {
                failures.attempt(what, step);
            }
            ballast = null;

            IO.println(steps + " steps; " + failures);
        }

        private static void fillHeap() {
            for (int length = 1 << 16; length > 0; ) {
                try {
                    Object[] link = new Object[length];
                    link[0] = ballast;
                    ballast = link;
                } catch (OutOfMemoryError full) {
                    length /= 2;
                }
            }
        }
    }
}
