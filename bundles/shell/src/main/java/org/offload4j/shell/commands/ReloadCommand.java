package org.offload4j.shell.commands;

import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.offload4j.BackendInfo;
import org.offload4j.Backends;
import org.offload4j.ReloadOptions;
import org.offload4j.ReloadReport;
import org.offload4j.shell.Problems;

/** The {@code reload} command. */
public final class ReloadCommand {
    public static final List<String> OPTIONS = List.of("--force", "--timeout");

    static final String HELP = """
        BACKEND [JAR], with options anywhere; without a jar, the one that it came from is read again
          --force             revoke what cannot move, instead of refusing
          --timeout SECONDS   how long the work under way has to end; default: 10\
        """;

    private static final String USAGE = "; usage: reload BACKEND [JAR] [--force] [--timeout SECONDS]";
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(500);

    private final String backend;
    private ReloadOptions options = ReloadOptions.DEFAULT;

    ReloadCommand(List<String> words, Path folder) {
        List<String> plain = new ArrayList<>();
        for (Deque<String> rest = new ArrayDeque<>(words); !rest.isEmpty(); ) {
            String word = rest.remove();
            if (word.equals("--force")) {
                options = options.withForce();
            } else if (word.equals("--timeout") || word.startsWith("--timeout=")) {
                options = options.withTimeout(seconds(word.contains("=") ? word.split("=", 2)[1] : rest.poll()));
            } else if (word.startsWith("-")) {
                throw Problems.invalid("unknown option " + word + USAGE);
            } else {
                plain.add(word);
            }
        }
        if (plain.isEmpty() || plain.size() > 2) {
            throw Problems.invalid((plain.isEmpty() ? "an argument is missing" : "too many arguments") + USAGE);
        }
        backend = plain.getFirst();
        if (plain.size() == 2) {
            options = options.withJar(folder.resolve(plain.getLast()));
        }
    }

    private static Duration seconds(@Nullable String text) {
        if (text == null || !text.matches("\\d{1,9}(\\.\\d{1,3})?")) {
            throw Problems.invalid("--timeout needs a number of seconds, such as 30 or 0.5");
        }
        return Duration.ofMillis(Math.round(1000 * Double.parseDouble(text)));
    }

    void run(Backends backends, PrintStream out) {
        ReloadReport report = reloadShowingProgress(backends, out);
        report.revoked().forEach(thing -> out.println("revoked " + thing));
        out.printf(
                Locale.ROOT,
                "reloaded %s %s: paused for %.1f ms, moved %s%n",
                backend,
                report.backend().version(),
                report.pause().toNanos() / 1e6,
                Reports.size(report.bytesMoved()));
        out.println(Reports.state(report.backend()));
    }

    /** The reload has a thread of its own, so that a reader who is slow to take the progress cannot lengthen the pause. */
    private ReloadReport reloadShowingProgress(Backends backends, PrintStream out) {
        FutureTask<ReloadReport> reload = new FutureTask<>(() -> backends.reload(backend, options));
        Thread thread = Thread.ofPlatform()
                .daemon()
                .inheritInheritableThreadLocals(false)
                .name("offload4j-reload")
                .start(reload);
        String shown = "";
        while (true) {
            try {
                return reload.get(PROGRESS_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                for (BackendInfo info : backends.list()) {
                    if (info.name().equals(backend)
                            && info.state() == BackendInfo.State.RELOADING
                            && !info.detail().equals(shown)) {
                        shown = info.detail();
                        out.println(backend + ": " + shown);
                    }
                }
            } catch (InterruptedException e) {
                thread.interrupt(); // That calls the reload off, if it still can be.
            } catch (ExecutionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
            }
        }
    }
}
