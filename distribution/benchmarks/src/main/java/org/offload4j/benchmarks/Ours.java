package org.offload4j.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** A JMH benchmark. With several threads, its time is that between two operations of any of them. */
record Ours(Class<?> type, String method, int threads, Map<String, Object> parameters, List<String> jvmOptions)
        implements Contender {
    Ours(Class<?> type, String method) {
        this(type, method, 1, Map.of(), List.of());
    }

    Ours with(String parameter, Object value) {
        return new Ours(type, method, threads, Map.of(parameter, value), jvmOptions);
    }

    Ours onTwoThreads() {
        return new Ours(type, method, 2, parameters, jvmOptions);
    }

    Ours withOption(String option) {
        return new Ours(type, method, threads, parameters, List.of(option));
    }

    @Override
    public double measure() throws IOException {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote(type.getName() + "." + method) + "$")
                .mode(Mode.Throughput)
                .timeUnit(TimeUnit.NANOSECONDS)
                .threads(threads)
                .forks(1)
                .jvmArgsAppend(jvmOptions.toArray(String[]::new))
                .warmupIterations(4)
                .warmupTime(TimeValue.milliseconds(500))
                .measurementIterations(5)
                .measurementTime(TimeValue.milliseconds(300))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        parameters.forEach((name, value) -> options.param(name, value.toString()));
        try {
            return Contender.median(new Runner(options.build())
                    .runSingle().getAggregatedResult().getIterationResults().stream()
                            .mapToDouble(iteration ->
                                    1 / iteration.getPrimaryResult().getScore())
                            .toArray());
        } catch (RunnerException e) {
            throw new IOException(method + " failed: " + e.getCause(), e);
        }
    }
}
