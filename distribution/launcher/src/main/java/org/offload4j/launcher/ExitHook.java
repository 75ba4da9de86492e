package org.offload4j.launcher;

import java.time.Duration;
import org.offload4j.OffloadException;
import org.offload4j.internal.ExitTeardown;
import org.offload4j.internal.SettingSearch;

/** Closes a container that is still open when the JVM exits. */
final class ExitHook {
    /** A JVM that is told to exit does so in the end, even if some bundle never stops. */
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Runnable close;
    private final Thread hook = ContainerThread.unstarted("offload4j-exit", this::atExit);

    ExitHook(Runnable close) {
        this.close = close;
    }

    /** Registers the hook. The setting {@code exit.teardown} can turn off an optional one. */
    void add(boolean optional) {
        // The file may have changed since an earlier container of this JVM read it.
        SettingSearch.readFile();
        if (ExitTeardown.isWanted() || !optional) {
            try {
                Runtime.getRuntime().addShutdownHook(hook);
            } catch (IllegalStateException ignored) {
                // The container was opened from a shutdown hook, which has to close it too.
            }
        }
    }

    void remove() {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException ignored) {
            // The JVM is exiting.
        }
    }

    private void atExit() {
        ExitTeardown.begin();
        try {
            Thread closer = ContainerThread.unstarted("offload4j-close", this::closeAndReport);
            closer.start();
            closer.join(TIMEOUT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (OutOfMemoryError noThread) {
            closeAndReport();
        }
    }

    private void closeAndReport() {
        try {
            close.run();
        } catch (OffloadException e) {
            // Logging has shut down by now.
            System.err.println("offload4j: " + e.getMessage());
        }
    }
}
