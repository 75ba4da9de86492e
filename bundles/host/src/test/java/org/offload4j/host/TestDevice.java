package org.offload4j.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.Grid;
import org.offload4j.spi.DriverQueue;

/** A host device with any number of cores, whose kernels are Java code and whose thread starts can fail. */
final class TestDevice implements AutoCloseable {
    /** A kernel, which is called for a range of parts. */
    interface Parts {
        void run(long first, long end);
    }

    final AtomicInteger attemptedStarts = new AtomicInteger();
    final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<DriverQueue> queues = new ArrayList<>();
    private final Arena arena = Arena.ofShared();
    private final HostDevice device;
    private volatile boolean closed;

    TestDevice(int cores, int mostWorkers) {
        this(cores, mostWorkers, _ -> false);
    }

    /** The starts are numbered from 1. */
    TestDevice(int cores, int mostWorkers, IntPredicate startFails) {
        DeviceInfo info = new DeviceInfo(
                "test", "test", DeviceInfo.Type.CPU, "x86_64", cores, 1 << 20, EnumSet.allOf(Capability.class));
        device = new HostDevice(info, mostWorkers, thread -> {
            if (startFails.test(attemptedStarts.incrementAndGet())) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            threads.add(thread);
            thread.start();
        });
        device.init();
    }

    DriverQueue newQueue() {
        queues.add(device.createQueue(false));
        return queues.getLast();
    }

    HostKernel kernel(Runnable body) {
        return kernel((_, _) -> body.run());
    }

    HostKernel kernel(Parts body) {
        try {
            MethodHandle run = MethodHandles.lookup()
                    .findVirtual(Parts.class, "run", MethodType.methodType(void.class, long.class, long.class))
                    .bindTo(body);
            return new HostKernel(
                    Linker.nativeLinker()
                            .upcallStub(
                                    MethodHandles.dropArguments(run, 0, long.class),
                                    FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG),
                                    arena),
                    true);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Parts.run", e);
        }
    }

    /** For a kernel, which must not throw, and must end when a test has failed. */
    void blockUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean() && !closed) {
            LockSupport.parkNanos(200_000);
        }
    }

    /** A kernel that ends only when that many threads are inside it at once. */
    HostKernel meeting(int count) {
        AtomicInteger arrived = new AtomicInteger();
        return kernel(() -> {
            arrived.incrementAndGet();
            blockUntil(() -> arrived.get() >= count);
        });
    }

    long startedAs(String role) {
        return threads.stream()
                .filter(thread -> thread.getName().endsWith(role))
                .count();
    }

    static void launch(DriverQueue queue, HostKernel kernel, int size) {
        queue.launch(kernel, Grid.of(size), new long[0]);
    }

    /** Sleeps until it is woken, so a lost wake-up shows as a time-out. */
    static void await(DriverQueue queue, long operation) {
        queue.wake(Thread.currentThread(), operation);
        while (queue.poll(operation) < operation) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
            LockSupport.park();
        }
    }

    static void eventually(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
            LockSupport.parkNanos(200_000);
        }
    }

    @Override
    public void close() {
        closed = true;
        device.deinit();
        queues.forEach(DriverQueue::destroy);
        arena.close();
        assertThat(threads).noneMatch(Thread::isAlive);
    }
}
