package org.offload4j.selftest;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Launch;

/** Learning that work has ended, and how long it took. */
final class EventChecks {
    static final List<Check> ALL = List.of(
            Check.of("event.await", EventChecks::await),
            Check.of("event.poll", EventChecks::poll),
            Check.of("event.timeout", EventChecks::timeout),
            Check.of("event.stage", EventChecks::stage),
            Check.of("event.elapsed", EventChecks::elapsed),
            Check.of("event.interval", EventChecks::interval));

    private static final Duration MOMENT = Duration.ofMillis(1);

    private EventChecks() {}

    private static void await(Fixture fixture) {
        DeviceQueue reader = fixture.newQueue();
        for (DeviceQueue queue : List.of(fixture.newQueue(), fixture.newTimedQueue())) {
            SlowStore store = fixture.slowStore();
            Event launched = store.launchOn(queue);
            queue.mark().await();
            Expect.that(launched.isDone(), "a mark ended before the kernel ahead of it");
            store.expectStored("after a wait for a mark", reader);
        }
    }

    /** Nothing here waits, so a driver that makes progress only for a waiter never gets there. */
    private static void poll(Fixture fixture) throws InterruptedException {
        DeviceQueue reader = fixture.newQueue();
        SlowStore store = fixture.slowStore();
        Event event = store.launchOn(fixture.newQueue());
        while (!event.isDone()) {
            Thread.sleep(MOMENT);
        }
        store.expectStored("when its event was done", reader);
    }

    private static void timeout(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Expect.onSomeAttempt(factor -> {
            Event event = fixture.slowStore(factor).launchOn(queue);
            boolean ended = event.await(MOMENT);
            Expect.that(event.await(Duration.ofDays(1)), "a long wait gave up");
            Expect.that(!ended, "a short wait for a slow kernel never timed out");
        });
    }

    private static void stage(Fixture fixture) throws InterruptedException, ExecutionException {
        DeviceQueue reader = fixture.newQueue();
        SlowStore store = fixture.slowStore();
        store.launchOn(fixture.newQueue())
                .toCompletionStage()
                .thenRun(() -> store.expectStored("when its stage completed", reader))
                .toCompletableFuture()
                .get();
    }

    /** The driver's ring of times has wrapped by the time it is asked. */
    private static void elapsed(Fixture fixture) {
        DeviceQueue queue = fixture.newTimedQueue();
        Launch nothing = fixture.kernel("nothing").bind(Grid.of(1));
        for (int i = 0; i < DeviceQueue.DEPTH; i++) {
            queue.launch(nothing);
        }
        queue.finish();
        Expect.onSomeAttempt(factor -> {
            SlowStore store = fixture.slowStore(factor);
            long start = System.nanoTime();
            Event slow = store.launchOn(queue);
            List<Event> quick = List.of(queue.launch(nothing), queue.fill(store.cell(), 0), queue.mark());
            queue.finish();
            expectMostOf(Duration.ofNanos(System.nanoTime() - start), slow.elapsed());
            for (Event event : quick) {
                Duration time = event.elapsed();
                Expect.that(
                        !time.isNegative() && time.compareTo(slow.elapsed()) < 0,
                        "a trivial operation took " + show(time));
            }
        });
    }

    private static void interval(Fixture fixture) {
        DeviceQueue queue = fixture.newTimedQueue();
        Expect.onSomeAttempt(factor -> {
            SlowStore store = fixture.slowStore(factor);
            long start = System.nanoTime();
            Event before = queue.mark();
            Event slow = store.launchOn(queue);
            Event after = queue.mark();
            queue.finish();
            Duration whole = after.elapsedSince(before);
            expectMostOf(Duration.ofNanos(System.nanoTime() - start), whole);
            Duration rest = after.elapsedSince(slow);
            Expect.that(
                    !rest.isNegative() && rest.compareTo(whole.dividedBy(2)) < 0,
                    "a mark came " + show(rest) + " after the end of a kernel");
        });
    }

    /** Loose enough for two clocks and a busy machine, and tight enough for a wrong unit. */
    private static void expectMostOf(Duration observed, Duration reported) {
        Expect.that(
                reported.compareTo(observed.dividedBy(4)) >= 0 && reported.compareTo(observed.multipliedBy(2)) <= 0,
                "the device reports " + show(reported) + " for work that took " + show(observed));
    }

    private static String show(Duration time) {
        return String.format(Locale.ROOT, "%.3f ms", time.toNanos() / 1e6);
    }
}
