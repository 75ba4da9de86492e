package org.offload4j.itests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** A child process that has run to its end. */
public record Command(int status, String out, String err) {
    private static final String JAVA_OPTIONS = "OFFLOAD_JAVA_OPTIONS";

    /** Runs the checkout's {@code ./offload} in a folder, over the jars that this build has made. */
    public static Command offload(Path folder, String... arguments) {
        return run(offloadProcess(folder, arguments));
    }

    public static ProcessBuilder offloadProcess(Path folder, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(Checkout.file("offload").toString()).directory(folder.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("OFFLOAD_NO_BUILD", "1");
        builder.environment().put("OFFLOAD_DEPLOY", folder.resolve("deploy").toString());
        builder.environment().remove("OFFLOAD_NCC");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put(JAVA_OPTIONS, QuickStart.OPTIONS);
        return builder;
    }

    /** Adds to the options of the JVM that {@link #offloadProcess} starts. */
    public static void addJavaOption(ProcessBuilder offload, String option) {
        offload.environment().merge(JAVA_OPTIONS, option, (others, added) -> others + " " + added);
    }

    public static Command run(String... command) {
        return run(new ProcessBuilder(command));
    }

    public static Command run(ProcessBuilder builder) {
        try {
            Process process = builder.start();
            try {
                process.getOutputStream().close();
                var out = readAll(process.getInputStream());
                var err = readAll(process.getErrorStream());
                return new Command(process.waitFor(), out.get(), err.get());
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException | InterruptedException | ExecutionException e) {
            throw new AssertionError("could not run " + builder.command(), e);
        }
    }

    /** Skips the test if a program is missing, which {@code ./offload test} does not allow when CI=true. */
    public static void assumeInstalled(String program) {
        assume(run("sh", "-c", "command -v " + program).status() == 0, program);
    }

    /** The same for a file, which is returned. */
    public static Path assumePresent(Path file) {
        assume(Files.exists(file), file.toString());
        return file;
    }

    private static void assume(boolean installed, String what) {
        assertThat(installed || !"true".equals(System.getenv("CI")))
                .as("%s is installed", what)
                .isTrue();
        org.junit.jupiter.api.Assumptions.assumeTrue(installed, what + " is not installed");
    }

    /** Runs a command whose words are separated by spaces, in a folder. It must succeed. */
    public static String succeed(Path folder, String words, Object... more) {
        ProcessBuilder builder =
                new ProcessBuilder(new ArrayList<>(List.of(words.split(" ", -1)))).directory(folder.toFile());
        Stream.of(more).forEach(word -> builder.command().add(word.toString()));
        Command result = run(builder);
        assertThat(result.status())
                .as("%s%n%s%s", builder.command(), result.out(), result.err())
                .isZero();
        return result.out();
    }

    /** NVIDIA's tools are not free software, so no test run has to have them. */
    public static boolean hasCudaToolkit() {
        return run("sh", "-c", "command -v nvcc && command -v ptxas").status() == 0;
    }

    private static Future<String> readAll(InputStream stream) {
        FutureTask<String> text = new FutureTask<>(() -> new String(stream.readAllBytes(), UTF_8));
        Thread.ofPlatform().daemon().start(text);
        return text;
    }
}
