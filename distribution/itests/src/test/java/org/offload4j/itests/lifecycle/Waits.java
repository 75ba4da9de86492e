package org.offload4j.itests.lifecycle;

import java.lang.ref.Reference;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;

/** Waits for conditions, with a deadline that only a fault reaches. */
final class Waits {
    private Waits() {}

    static void until(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(45))
                .until(condition);
    }

    static void untilCollected(String what, Reference<?> reference) {
        until(what + " is collected", () -> {
            System.gc();
            return reference.refersTo(null);
        });
    }

    static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }
}
