package org.offload4j.ve;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.ScalarType;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;
import org.offload4j.ve.Requests.Request;

/** One user's share of a card's requests. The card has no path to its peers, so the runtime copies to those. */
final class VeQueue implements DriverQueue {
    private static final int PARTS_PER_CORE = 8;

    /** The requests that read the clock around an operation. The second is missing if it could not be made. */
    private static final class Times {
        final Request start;

        @Nullable
        Request end;

        Times(Request start) {
            this.start = start;
        }
    }

    private final Veo veo;
    private final Requests requests;
    private final Optional<CardFill> fill;
    private final long bounce;
    private final int cores;
    private final @Nullable Times[] times;

    /** Each unfinished operation's last request. It never has to grow, which could fail after the card has the work. */
    private final Deque<Request> unfinished = new ArrayDeque<>(DeviceQueue.DEPTH);

    private long finished;

    VeQueue(Veo veo, Requests requests, Optional<CardFill> fill, long bounce, int cores, boolean timed) {
        this.veo = veo;
        this.requests = requests;
        this.fill = fill;
        this.bounce = bounce;
        this.cores = cores;
        times = new Times[timed ? DeviceQueue.DEPTH : 0];
    }

    private void add(Supplier<Request> operation) {
        if (times.length == 0) {
            unfinished.add(operation.get());
            return;
        }
        Times around = new Times(requests.clock());
        Request last = operation.get();

        try {
            last = requests.clock();
            around.end = last;
        } catch (Throwable ignored) {
            // The operation is queued, so this must not throw. A dead card shows at the next poll.
        }
        unfinished.add(last);
        times[slot(finished + unfinished.size())] = around;
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        add(() -> fromKind == MemoryKind.PINNED
                ? requests.write(to, from, bytes)
                : toKind == MemoryKind.PINNED ? requests.read(to, from, bytes) : copyWithin(from, to, bytes));
    }

    /** The library's own copy within a card blocks its caller, so this goes out to the host and back. */
    private Request copyWithin(long from, long to, long bytes) {
        synchronized (requests) {
            for (long done = 0; ; done += VeDevice.BOUNCE_BYTES) {
                long piece = Math.min(VeDevice.BOUNCE_BYTES, bytes - done);
                requests.read(bounce, from + done, piece);
                Request written = requests.write(to + done, bounce, piece);
                if (done + piece == bytes) {
                    return written;
                }
            }
        }
    }

    @Override
    public boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        if (kind != MemoryKind.DEVICE || fill.isEmpty()) {
            return false;
        }
        add(() -> fill.get().queue(to, pattern, width, count * width));
        return true;
    }

    /** After its own arguments, an entry takes the fields of device-rtl's {@code struct offload__launch}. */
    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        VeProgram.Entry entry = (VeProgram.Entry) kernel;
        long[] launch = {
            grid.x(),
            grid.y(),
            grid.z(),
            grid.blockX(),
            grid.blockY(),
            grid.blockZ(),
            grid.sharedBytes(),
            Math.clamp(grid.size(), 1, Math.max(1, cores) * PARTS_PER_CORE)
        };
        add(() -> requests.call(entry.address(), list -> {
            for (int i = 0; i < arguments.length; i++) {
                veo.set(list, i, entry.types().get(i), arguments[i]);
            }
            for (int i = 0; i < launch.length; i++) {
                veo.set(list, arguments.length + i, ScalarType.INT64, launch[i]);
            }
        }));
    }

    /** On one card, what was submitted first runs first. */
    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        boolean sameCard = ((VeQueue) other).requests == requests;
        if (sameCard) {
            mark();
        }
        return sameCard;
    }

    @Override
    public void mark() {
        add(requests::clock);
    }

    @Override
    public long poll(long wanted) {
        while (finished < wanted && requests.isDone(unfinished.element())) {
            unfinished.remove();
            finished++;
        }
        return finished;
    }

    @Override
    public long durationNanos(long operation) {
        return end(operation) - requests.result(requireNonNull(times[slot(operation)]).start);
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return end(later) - end(earlier);
    }

    private long end(long operation) {
        Request end = requireNonNull(times[slot(operation)]).end;
        if (end == null) {
            throw Veo.failure("this operation's time could not be taken");
        }
        return requests.result(end);
    }

    private static int slot(long operation) {
        return (int) (operation % DeviceQueue.DEPTH);
    }

    @Override
    public void destroy() {
        // The context is the card's.
    }
}
