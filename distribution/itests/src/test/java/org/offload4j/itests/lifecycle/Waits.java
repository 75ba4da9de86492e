package org.offload4j.itests.lifecycle;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** Waits for conditions, with a deadline that only a fault reaches. */
final class Waits {
    private Waits() {}

    static void until(String what, Callable<Boolean> condition) {
        await(what).until(condition);
    }

    static void untilAsserted(ThrowingRunnable assertion) {
        await("an assertion holds").untilAsserted(assertion);
    }

    /** Repeats a call for as long as it is refused with {@link ErrorCode#BUSY}. */
    static void untilNotBusy(Runnable call) {
        await("the call is accepted")
                .ignoreExceptionsMatching(e -> e instanceof OffloadException typed && typed.code() == ErrorCode.BUSY)
                .untilAsserted(call::run);
    }

    private static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(45));
    }

    /** Waits for a stage, and throws its {@link OffloadException} unwrapped. */
    static void join(CompletableFuture<Void> stage) {
        try {
            stage.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof OffloadException typed ? typed : e;
        }
    }

    /** For the report of a hang. */
    static String allThreads() {
        return Arrays.toString(ManagementFactory.getThreadMXBean().dumpAllThreads(true, true));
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
