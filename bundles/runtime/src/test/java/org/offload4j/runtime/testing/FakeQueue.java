package org.offload4j.runtime.testing;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BooleanSupplier;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;

/** A queue whose every kernel adds 1 to the int that its first argument points to. */
public final class FakeQueue implements DriverQueue {
    private final FakePlugin plugin;
    private final Deque<BooleanSupplier> work = new ConcurrentLinkedDeque<>();
    public volatile long finished;

    FakeQueue(FakePlugin plugin) {
        this.plugin = plugin;
    }

    private boolean add(String call, Runnable operation) {
        plugin.call(call);
        return work.add(() -> {
            operation.run();
            return true;
        });
    }

    private void increment(long address) {
        MemorySegment word = plugin.at(address, 4);
        word.set(JAVA_INT, 0, word.get(JAVA_INT, 0) + 1);
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        add("copy", () -> plugin.at(to, bytes).copyFrom(plugin.at(from, bytes)));
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        add("launch", () -> increment(arguments[0]));
    }

    @Override
    public boolean runNow(DriverKernel kernel, Grid grid, long[] arguments) {
        if (plugin.runsInline) {
            increment(arguments[0]);
        }
        return plugin.runsInline;
    }

    @Override
    public boolean writeNow(MemorySegment from, long to) {
        if (plugin.runsInline) {
            plugin.at(to, from.byteSize()).copyFrom(from);
        }
        return plugin.runsInline;
    }

    @Override
    public boolean readNow(long from, MemorySegment to) {
        if (plugin.runsInline) {
            to.copyFrom(plugin.at(from, to.byteSize()));
        }
        return plugin.runsInline;
    }

    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        return work.add(() -> other.poll(operation) >= operation);
    }

    @Override
    public synchronized long poll(long wanted) {
        plugin.call("poll");
        while (!plugin.held
                && finished < wanted
                && !work.isEmpty()
                && work.element().getAsBoolean()) {
            work.remove();
            finished = finished + 1;
        }
        return finished;
    }

    @Override
    public void mark() {
        add("mark", () -> {});
    }

    @Override
    public long durationNanos(long operation) {
        return operation;
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return later - earlier;
    }

    @Override
    public void destroy() {
        plugin.call("destroy");
        if (!plugin.queues.remove(this) || !work.isEmpty()) {
            plugin.breaches.add("a queue was destroyed twice, or while busy");
        }
    }
}
