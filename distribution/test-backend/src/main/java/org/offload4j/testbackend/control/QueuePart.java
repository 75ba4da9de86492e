package org.offload4j.testbackend.control;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceQueue;
import org.offload4j.spi.DriverQueue;

/** Checks a queue's calls. As the SPI has it, an operation has finished only when a poll has told the runtime so. */
final class QueuePart extends Part {
    private static final Set<String> OPERATIONS = Set.of(
            "DriverQueue.copy",
            "DriverQueue.copyPeer",
            "DriverQueue.fill",
            "DriverQueue.launch",
            "DriverQueue.waitFor",
            "DriverQueue.mark");

    final Held held = new Held("a queue");

    private final DevicePart device;
    private final DriverQueue queue;
    private List<Held> usedNow = List.of();
    private boolean called;
    private long submitted;
    private long shownFinished;

    QueuePart(DevicePart device, DriverQueue real) {
        super(device.plugin, device.target, real);
        this.device = device;
        queue = real;
    }

    boolean hasShownFinished(long operation) {
        return operation <= shownFinished;
    }

    boolean usesNow(Held thing) {
        return usedNow.contains(thing);
    }

    void awaitReal(long operation) {
        while (queue.poll(operation) < operation) {
            LockSupport.parkNanos(100_000);
        }
    }

    @Override
    void checkAlive(String call) {
        device.checkAlive(call);
        require(!held.released, call, "the queue has been destroyed");
        held.offered |= call.equals("DriverQueue.destroy");
    }

    @Override
    @Nullable
    Object around(Call call) throws Exception {
        long before;
        synchronized (plugin) {
            require(!called, call.name(), "another call on the queue is in progress");
            called = true;
            before = submitted;
        }
        try {
            if (call.name().equals("DriverQueue.poll")) {
                return poll(call);
            }
            Object result = call.proceed();
            synchronized (plugin) {
                // An interceptor has skipped the operation, and the runtime will wait for its number all the same.
                if (OPERATIONS.contains(call.name()) && submitted == before && !Boolean.FALSE.equals(result)) {
                    held.usedBy(this, ++submitted);
                    queue.mark();
                }
            }
            return result;
        } finally {
            synchronized (plugin) {
                called = false;
                usedNow = List.of();
            }
        }
    }

    private long poll(Call call) throws Exception {
        // If the poll throws, the work counts as ended.
        long finished = Long.MAX_VALUE;
        try {
            finished = ((Number) requireNonNull(call.proceed())).longValue();
            return finished;
        } finally {
            synchronized (plugin) {
                shownFinished = Math.max(shownFinished, Math.min(finished, submitted));
            }
        }
    }

    @Override
    void admit(String call, Object[] arguments) {
        if (OPERATIONS.contains(call)) {
            require(submitted - shownFinished < DeviceQueue.DEPTH, call, "the queue is full");
            List<Held> used = usedBy(call, arguments);
            held.usedBy(this, ++submitted);
            used.forEach(thing -> thing.usedBy(this, submitted));
        } else if (call.endsWith("Now")) {
            require(hasShownFinished(submitted), call, "the queue is not idle");
            usedNow = usedBy(call, arguments);
            usedNow.forEach(thing -> thing.usedBy(this, submitted));
        } else if (call.equals("DriverQueue.destroy")) {
            held.release(this, call);
            device.queues.remove(this);
        }
    }

    @Override
    @Nullable
    Object passOn(Method method, Object[] arguments) throws Exception {
        if (method.getName().equals("destroy")) {
            held.awaitRealWork();
        }
        return super.passOn(method, arguments);
    }

    private List<Held> usedBy(String call, Object[] a) {
        List<Held> used = new ArrayList<>();
        switch (call) {
            case "DriverQueue.copy" -> {
                used.add(memory(call, device, (long) a[1], (long) a[4]));
                used.add(memory(call, device, (long) a[3], (long) a[4]));
            }
            case "DriverQueue.copyPeer" -> {
                used.add(memory(call, (DevicePart) of(a[0]), (long) a[1], (long) a[4]));
                used.add(memory(call, (DevicePart) of(a[2]), (long) a[3], (long) a[4]));
            }
            case "DriverQueue.fill" -> used.add(memory(call, device, (long) a[1], (int) a[3] * (long) a[4]));
            case "DriverQueue.writeNow" ->
                used.add(memory(call, device, (long) a[1], ((MemorySegment) a[0]).byteSize()));
            case "DriverQueue.readNow" ->
                used.add(memory(call, device, (long) a[0], ((MemorySegment) a[1]).byteSize()));
            case "DriverQueue.launch", "DriverQueue.runNow" -> {
                KernelPart kernel = (KernelPart) of(a[0]);
                kernel.checkAlive(call);
                require(kernel.program.device == device, call, "the kernel is another device's");
                used.add(kernel.program.held);
                long[] values = (long[]) a[2];
                for (int i = 0; i < values.length; i++) {
                    if (kernel.parameters.get(i).pointer() && values[i] != 0) {
                        used.add(memory(call, device, values[i], 0));
                    }
                }
            }
            case "DriverQueue.waitFor" -> {
                QueuePart other = (QueuePart) of(a[0]);
                other.checkAlive(call);
                require(!other.called, call, "a call on the other queue is in progress");
                used.add(other.held);
            }
            default -> {}
        }
        return used;
    }

    private Held memory(String call, DevicePart owner, long address, long bytes) {
        List<Held> holders = owner.holdersOf(address, bytes);
        require(!holders.isEmpty(), call, "it names memory that is not live on " + owner.target);
        return holders.getFirst();
    }
}
