package org.offload4j.isolation.parent;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.internal.Failures;
import org.offload4j.isolation.link.GarbageException;
import org.offload4j.isolation.link.Ring;
import org.offload4j.isolation.link.SharedMemory;
import org.offload4j.isolation.parent.ProxyProgram.ProxyKernel;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;

/**
 * Writes a queue's operations to its ring. The runtime's calls never overlap. The child's two threads here use only the
 * methods that are not public, and the monitor keeps the memory mapped for them.
 */
@SuppressWarnings("EnumOrdinal") // The child has the same classes.
final class ProxyQueue implements DriverQueue {
    private static final int POLL_WORDS = Ring.OVERHEAD + 1;
    private static final long ROOM_PAUSE_NANOS = 50_000;

    private final ProxyDevice device;
    private final ChildProcess child;
    private final long id;
    private final SharedMemory memory;
    private final Ring ring;

    // For each unfinished operation: where its entry ends, and its kernel if it has one.
    private final long[] ends = new long[DeviceQueue.DEPTH];
    private final @Nullable String[] kernels = new String[DeviceQueue.DEPTH];

    private final AtomicLong submitted = new AtomicLong();
    private final Set<Thread> waiters = ConcurrentHashMap.newKeySet();
    private long finished;
    private long polled;
    private long awaited;
    private long freed;
    private long firstKernel = Long.MAX_VALUE;
    private boolean destroyed;

    ProxyQueue(ProxyDevice device, long id, SharedMemory memory) {
        this.device = device;
        this.id = id;
        this.memory = memory;
        child = device.child;
        ring = new Ring(memory);
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        submit(
                Ring.Kind.COPY,
                device.kindInChild(fromKind).ordinal(),
                from,
                device.kindInChild(toKind).ordinal(),
                to,
                bytes);
    }

    @Override
    public boolean copyPeer(DeviceDriver fromDevice, long from, DeviceDriver toDevice, long to, long bytes) {
        boolean direct = ((ProxyDevice) fromDevice).direct && ((ProxyDevice) toDevice).direct;
        if (direct) {
            copy(MemoryKind.DEVICE, from, MemoryKind.DEVICE, to, bytes);
        }
        return direct;
    }

    @Override
    public boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        boolean able = device.canFill(kind, width);
        if (able) {
            submit(Ring.Kind.FILL, device.kindInChild(kind).ordinal(), to, pattern, width, count);
        }
        return able;
    }

    @Override
    public void launch(DriverKernel driverKernel, Grid grid, long[] arguments) {
        ProxyKernel kernel = (ProxyKernel) driverKernel;
        begin(Ring.Kind.LAUNCH, 6 + arguments.length);
        ring.put(kernel.id());
        ring.put(grid.x());
        ring.put(grid.y());
        ring.put(grid.z());
        ring.put(((long) grid.blockY() << 32) | grid.blockX());
        ring.put(((long) grid.sharedBytes() << 32) | grid.blockZ());
        for (long argument : arguments) {
            ring.put(argument);
        }
        firstKernel = Math.min(firstKernel, submitted.getPlain() + 1);
        end(kernel.name());
    }

    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        ProxyQueue awaitedQueue = (ProxyQueue) other;
        awaitedQueue.poll(operation);
        submit(Ring.Kind.WAIT, awaitedQueue.id, operation);
        return true;
    }

    @Override
    public void mark() {
        submit(Ring.Kind.MARK);
    }

    private void submit(Ring.Kind kind, long... operands) {
        begin(kind, operands.length);
        for (long operand : operands) {
            ring.put(operand);
        }
        end(null);
    }

    /** Only thousands of launches with very many arguments fill the ring. It always keeps room for a poll. */
    private void begin(Ring.Kind kind, int operands) {
        child.checkAlive();
        while (ring.position() - freed + operands + Ring.OVERHEAD + POLL_WORDS > Ring.WORDS) {
            poll(finished + 1);
            LockSupport.parkNanos(ROOM_PAUSE_NANOS);
        }
        ring.begin(kind, operands);
    }

    private void end(@Nullable String kernel) {
        long number = submitted.getPlain() + 1;
        kernels[slot(number)] = kernel;
        ends[slot(number)] = ring.position() + 1;
        submitted.setRelease(number);
        ring.end();
        if (child.kernelTimeout().isPositive()) {
            // Some drivers would otherwise report many operations as one, which would look like one long kernel.
            askAbout(number);
        }
        wakeChild();
    }

    private void askAbout(long operation) {
        polled = submitted.getPlain();
        ring.begin(Ring.Kind.POLL, 1);
        ring.put(operation);
        ring.end();
    }

    /** The entry stands, so this must not throw. If it fails, the next poll does. */
    private void wakeChild() {
        try {
            if (ring.get(Ring.Counter.ASLEEP) != 0) {
                ring.set(Ring.Counter.ASLEEP, 0);
                child.pipe.wake(id);
            }
        } catch (IOException childIsEnding) {
            // Its watchdog will say why.
        } catch (Throwable e) {
            child.kill(Failures.describe(e));
        }
    }

    @Override
    public long poll(long wanted) {
        child.checkAlive();
        try {
            long reached = readFinished();
            if (reached < finished) {
                throw new GarbageException("a queue's shared memory was overwritten");
            } else if (reached > finished) {
                finished = reached;
                freed = ends[slot(reached)];
                if (reached >= firstKernel) {
                    child.noteKernel();
                }
            }
        } catch (GarbageException e) {
            throw child.distrust(e);
        }
        // The host counts every operation by itself.
        if (wanted > Math.max(finished, polled) && !device.direct) {
            askAbout(submitted.getPlain());
            wakeChild();
        }
        return finished;
    }

    private long readFinished() {
        long reached = ring.get(Ring.Counter.FINISHED);
        if (reached > submitted.get()) {
            throw new GarbageException("a queue's shared memory was overwritten");
        }
        return reached;
    }

    /** As in the process, the waiter for a GPU polls, which ends its wait sooner. */
    @Override
    public boolean wake(Thread waiter, long operation) {
        if (device.info().type() != DeviceInfo.Type.CPU) {
            return false;
        }
        if (awaited > poll(operation)) {
            awaited = Math.min(awaited, operation);
        } else {
            // The child may not have read the old value yet, and would then not tell those who wait for it.
            wakeWaiters();
            awaited = operation;
        }
        waiters.add(waiter);
        ring.set(Ring.Counter.AWAITED, awaited);
        // The child looks at that counter only after it has moved the other.
        if (poll(operation) >= awaited) {
            wakeWaiters();
        }
        return true;
    }

    /** Those who wait for a later operation ask again. */
    void wakeWaiters() {
        for (Iterator<Thread> each = waiters.iterator(); each.hasNext(); ) {
            Thread waiter = each.next();
            each.remove();
            LockSupport.unpark(waiter);
        }
    }

    /** Returns 0 if the queue is idle. It reads every counter, so that garbage is noticed even if the child sleeps. */
    synchronized long oldestUnfinished() {
        if (destroyed) {
            return 0;
        }
        for (Ring.Counter counter : Ring.Counter.values()) {
            ring.get(counter);
        }
        long reached = readFinished();
        return reached < submitted.get() ? reached + 1 : 0;
    }

    Optional<String> kernelOf(long operation) {
        return Optional.ofNullable(kernels[slot(operation)]);
    }

    /** The first of them is running, or else one of the next few, whose start the child had no time to report. */
    Stream<String> unfinishedKernels() {
        long first;
        try {
            first = oldestUnfinished();
        } catch (GarbageException e) {
            first = finished + 1;
        }
        return first == 0
                ? Stream.empty()
                : LongStream.rangeClosed(first, submitted.get())
                        .boxed()
                        .flatMap(operation -> kernelOf(operation).stream());
    }

    @Override
    public long durationNanos(long operation) {
        return child.control.durationNanos(id, operation);
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return child.control.nanosBetween(id, earlier, later);
    }

    @Override
    public boolean writeNow(MemorySegment from, long to) {
        Optional<MemorySegment> mapped = device.mapped(to, from.byteSize());
        mapped.ifPresent(segment -> segment.copyFrom(from));
        child.checkAlive();
        return mapped.isPresent();
    }

    @Override
    public boolean readNow(long from, MemorySegment to) {
        Optional<MemorySegment> mapped = device.mapped(from, to.byteSize());
        mapped.ifPresent(to::copyFrom);
        child.checkAlive();
        return mapped.isPresent();
    }

    @Override
    public void destroy() {
        try {
            child.release(control -> control.destroy(id));
        } finally {
            child.queues.remove(id);
            synchronized (this) {
                destroyed = true;
                memory.unmap();
            }
        }
    }

    private static int slot(long operation) {
        return (int) operation & (DeviceQueue.DEPTH - 1);
    }
}
