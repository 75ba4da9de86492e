package org.offload4j.isolation.parent;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.offload4j.internal.Failures;
import org.offload4j.isolation.link.Control;
import org.offload4j.isolation.link.GarbageException;

/**
 * Ends a child whose kernel takes too long, or that does not answer while someone waits for it. It counts its own ticks
 * and not the time, so that suspending the whole application, as with Ctrl-Z, ends nothing.
 */
final class Watchdog {
    static final Duration TICK = Duration.ofMillis(50);

    private static final Duration PING_EVERY = Duration.ofSeconds(1);
    private static final Duration SILENCE = Duration.ofSeconds(10);
    private static final Duration LONGEST_TEARDOWN_CALL = Duration.ofSeconds(3);

    private record Seen(long operation, Duration age) {}

    private final ChildProcess child;
    private final Calls calls;
    private Map<ProxyQueue, Seen> oldest = Map.of();
    private Duration unanswered = Duration.ZERO;
    private Seen oldestCall = new Seen(0, Duration.ZERO);
    private @Nullable Thread ping;

    Watchdog(ChildProcess child, Calls calls) {
        this.child = child;
        this.calls = calls;
    }

    void tick() {
        try {
            watchQueues();
            watchAnswers();
            watchTeardown();
        } catch (GarbageException e) {
            child.kill(Failures.describe(e));
        } catch (OutOfMemoryError e) {
            // A full heap, or a thread that cannot start, costs only this tick.
        }
    }

    private void watchQueues() {
        Duration timeout = child.kernelTimeout();
        Map<ProxyQueue, Seen> now = new HashMap<>();
        for (ProxyQueue queue : child.queues.values()) {
            long operation = queue.oldestUnfinished();
            if (operation > 0) {
                Seen before = oldest.get(queue);
                Duration age = before != null && before.operation() == operation
                        ? before.age().plus(TICK)
                        : Duration.ZERO;
                now.put(queue, new Seen(operation, age));
                if (timeout.isPositive() && age.compareTo(timeout) >= 0) {
                    String seconds = BigDecimal.valueOf(timeout.toMillis(), 3)
                            .stripTrailingZeros()
                            .toPlainString();
                    queue.kernelOf(operation)
                            .ifPresent(kernel ->
                                    child.lose(() -> "kernel %s ran for longer than the kernel.timeout of %s s"
                                            .formatted(kernel, seconds)));
                }
            }
        }
        oldest = now;
    }

    /** A child whose driver hangs still answers pings. In a teardown it has nothing left that is worth waiting for. */
    private void watchTeardown() {
        long call = child.tearingDown ? calls.oldest() : 0;
        oldestCall = new Seen(
                call,
                call != 0 && call == oldestCall.operation() ? oldestCall.age().plus(TICK) : Duration.ZERO);
        if (oldestCall.age().compareTo(LONGEST_TEARDOWN_CALL) >= 0) {
            child.kill("its driver hung in the teardown");
        }
    }

    /** An idle child is not asked, and so uses no CPU. A ping has a thread of its own, because even sending it can block. */
    private void watchAnswers() {
        if (ping != null && !ping.isAlive()) {
            ping = null;
            unanswered = Duration.ZERO;
        }
        unanswered = oldest.isEmpty() && !calls.anyIsWaiting() ? Duration.ZERO : unanswered.plus(TICK);
        if (unanswered.compareTo(SILENCE) > 0) {
            child.kill("its process did not answer for " + SILENCE.toSeconds() + " s");
        } else if (ping == null && unanswered.compareTo(PING_EVERY) >= 0) {
            ping = ChildProcess.startThread("offload4j-ping", () -> child.release(Control::ping));
        }
    }
}
