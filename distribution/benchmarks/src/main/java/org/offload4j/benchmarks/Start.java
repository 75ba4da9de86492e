package org.offload4j.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/** The time from starting a process to its first line of output, so the JVM's own start counts. */
final class Start implements Contender {
    private static final int STARTS = 5;

    private final List<String> preparation;
    private final List<String> command;
    private final String expected;
    private boolean prepared;

    /** The preparation is a command that runs once, before the first measurement. */
    Start(List<String> preparation, List<String> command, String expected) {
        this.preparation = preparation;
        this.command = command;
        this.expected = expected;
    }

    @Override
    public double measure() throws IOException {
        if (!prepared) {
            Contender.run(process(preparation));
            // This fills the cache of compiled kernels, and the system's cache of files.
            startOnce();
            prepared = true;
        }
        double[] times = new double[STARTS];
        for (int i = 0; i < STARTS; i++) {
            times[i] = (double) startOnce();
        }
        return Contender.median(times);
    }

    private long startOnce() throws IOException {
        ProcessBuilder builder = process(command).redirectErrorStream(true);
        long start = System.nanoTime();
        Process process = builder.start();
        try (BufferedReader output = process.inputReader()) {
            String line = output.readLine();
            long nanos = System.nanoTime() - start;
            output.transferTo(Writer.nullWriter());
            if (process.onExit().join().exitValue() != 0 || !expected.equals(line)) {
                throw new IOException("expected " + expected + ", but got " + line);
            }
            return nanos;
        }
    }

    private static ProcessBuilder process(List<String> command) {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(Host.checkout().toFile());
        // Without its look for stale sources, ./offload does what the archive's bin/offload does.
        builder.environment().putAll(Map.of("OFFLOAD_NO_BUILD", "1", "OFFLOAD_AOT", "on"));
        return builder;
    }
}
