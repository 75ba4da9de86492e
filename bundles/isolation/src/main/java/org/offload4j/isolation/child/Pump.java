package org.offload4j.isolation.child;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.offload4j.isolation.link.Pipe;
import org.offload4j.isolation.link.Ring;
import org.offload4j.isolation.link.SharedMemory;

/**
 * The thread that serves one queue: it hands entries to the driver, and tells the parent how far they have got. While either
 * keeps happening it spins, and neither side makes a system call. Whatever it throws ends the process.
 */
final class Pump implements Runnable {
    private static final long SPIN_NANOS = 2_000;
    private static final long YIELD_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 10_000_000;
    private static final long WOKEN_PAUSE_NANOS = 100_000_000;

    /** How much later than asked Linux ends a sleep. */
    private static final long LATENESS_NANOS = 70_000;

    final HostedQueue queue;
    private final long id;
    private final SharedMemory memory;
    private final Ring ring;
    private final Pipe pipe;
    private final Map<Long, Pump> all;
    private final Thread thread = new Thread(this, "offload4j-pump");
    private volatile boolean stopped;

    /** A wait that cannot be handed on yet, and so holds up the later entries. */
    private Ring.@Nullable Entry held;

    private long written;
    private long published;
    private long lastTold;

    private Pump(long id, HostedQueue queue, SharedMemory memory, Pipe pipe, Map<Long, Pump> all) {
        this.id = id;
        this.queue = queue;
        this.memory = memory;
        this.pipe = pipe;
        this.all = all;
        ring = new Ring(memory);
    }

    static Pump start(long id, HostedQueue queue, SharedMemory memory, Pipe pipe, Map<Long, Pump> all) {
        Pump pump = new Pump(id, queue, memory, pipe, all);
        pump.thread.start();
        return pump;
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    void stop() {
        stopped = true;
        wake();
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        memory.unmap();
        queue.destroy();
    }

    @Override
    public void run() {
        long quietSince = 0;
        while (!stopped) {
            if (takeEntry() || lookForProgress()) {
                quietSince = 0;
            } else if (quietSince == 0) {
                quietSince = System.nanoTime();
            } else {
                pause(System.nanoTime() - quietSince);
            }
        }
    }

    private boolean takeEntry() {
        if (held == null && ring.position() == written) {
            written = ring.get(Ring.Counter.WRITTEN);
            if (ring.position() == written) {
                return false;
            }
        }
        Ring.Entry entry = held == null ? ring.take() : held;
        long[] operands = entry.operands();
        switch (entry.kind()) {
            case POLL -> queue.poll(operands[0]);
            case WAIT ->
                held = queue.tryToWaitFor(requireNonNull(all.get(operands[0])).queue, operands[1]) ? null : entry;
            default -> queue.submit(entry);
        }
        publish();
        return held == null;
    }

    private boolean lookForProgress() {
        if (!queue.isIdle()) {
            queue.poll(queue.finished() + 1);
        }
        return publish();
    }

    private boolean publish() {
        if (queue.finished() == published) {
            return false;
        }
        published = queue.finished();
        ring.set(Ring.Counter.FINISHED, published);
        long awaited = ring.get(Ring.Counter.AWAITED);
        if (awaited > lastTold && awaited <= published) {
            lastTold = published;
            try {
                pipe.wake(id);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return true;
    }

    /** The same pace as the runtime's own waits: a driver that cannot wake us is polled so that we are at most 3% late. */
    private void pause(long waited) {
        if (waited < SPIN_NANOS) {
            Thread.onSpinWait();
        } else if (waited < YIELD_NANOS) {
            Thread.yield();
        } else if (held == null && queue.isIdle()) {
            sleep(Long.MAX_VALUE);
        } else if (held == null && queue.askToBeWoken()) {
            sleep(WOKEN_PAUSE_NANOS);
        } else if (waited / 40 > LATENESS_NANOS) {
            sleep(Math.min(waited / 40 - LATENESS_NANOS, LONGEST_PAUSE_NANOS));
        } else {
            Thread.yield();
        }
    }

    private void sleep(long nanos) {
        ring.set(Ring.Counter.ASLEEP, 1);
        if (held != null || ring.get(Ring.Counter.WRITTEN) == ring.position()) {
            LockSupport.parkNanos(nanos);
        }
        ring.set(Ring.Counter.ASLEEP, 0);
    }
}
