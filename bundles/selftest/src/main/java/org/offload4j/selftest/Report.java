package org.offload4j.selftest;

import java.io.PrintStream;
import java.util.List;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.selftest.Result.Verdict;

/** Prints results as they come, in aligned columns, and then their sum. */
final class Report {
    private final PrintStream out;
    private final String format;
    private int passed;
    private int failed;

    Report(PrintStream out, List<String> deviceIds) {
        this.out = out;
        List<String> verdicts = Stream.of(Verdict.values()).map(Verdict::name).toList();
        format = column(deviceIds) + column(Suite.checkNames()) + column(verdicts) + "%s";
    }

    private static String column(List<String> cells) {
        return "%-" + cells.stream().mapToInt(String::length).max().orElse(1) + "s  ";
    }

    void add(Result result) {
        passed += result.verdict() == Verdict.PASS ? 1 : 0;
        failed += result.verdict() == Verdict.FAIL ? 1 : 0;
        out.println(format.formatted(result.device(), result.check(), result.verdict(), result.cause())
                .stripTrailing());
        out.flush();
    }

    /** Prints the last line, and throws if a check has failed. */
    void finish() {
        out.println(passed + " passed, " + failed + " failed");
        out.flush();
        if (failed > 0) {
            throw new OffloadException(
                    ErrorCode.BACKEND_FAILURE, failed + " of " + (passed + failed) + " checks failed");
        }
    }
}
