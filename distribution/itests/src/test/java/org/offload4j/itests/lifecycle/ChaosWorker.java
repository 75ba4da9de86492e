package org.offload4j.itests.lifecycle;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.itests.support.Checkout;

/** Does random work on a random device, and checks every answer. After a typed exception it starts afresh. */
final class ChaosWorker {
    private static final int BUFFERS = 4;

    /** A buffer whose elements all have one value. */
    private record Known(DeviceBuffer<float[]> buffer, float value) {}

    private final SplittableRandom random;
    private final ChaosTally tally;
    private final boolean inProcess;
    private final List<Known> known = new ArrayList<>();
    private Device device;
    private DeviceQueue queue;
    private Kernel saxpy;

    ChaosWorker(SplittableRandom random, ChaosTally tally, boolean inProcess) {
        this.inProcess = inProcess;
        this.random = random;
        this.tally = tally;
    }

    void runJob(Offload offload, BooleanSupplier going) {
        known.clear();
        try (Offload scope = offload.newScope()) {
            List<Device> devices = scope.devices();
            device = devices.isEmpty() ? scope.defaultDevice() : devices.get(random.nextInt(devices.size()));
            queue = random.nextInt(4) == 0 ? device.newTimedQueue() : device.newQueue();
            saxpy = device.compile(Checkout.example("saxpy.c")).kernel("saxpy");
            for (int steps = random.nextInt(400); steps > 0 && going.getAsBoolean(); steps--) {
                step(scope);
            }
        }
    }

    private void step(Offload scope) {
        if (known.size() < BUFFERS) {
            allocate();
            return;
        }
        int index = random.nextInt(BUFFERS);
        Known one = known.get(index);
        long length = one.buffer().length();
        switch (random.nextInt(10)) {
            case 0 -> known.remove(index).buffer().close();
            case 1, 2, 3 -> {
                // Doubling is exact, up to infinity.
                Launch launch = saxpy.bind(Grid.of(length), length, 1f, one.buffer(), one.buffer());
                LockSupport.parkNanos(random.nextInt(200_000));
                queue.launch(launch);
                known.set(index, new Known(one.buffer(), 2 * one.value()));
            }
            case 4 -> {
                List<Device> devices = scope.devices();
                Device other = devices.isEmpty() ? device : devices.get(random.nextInt(devices.size()));
                try (var copy = other.allocate(
                                float[].class, length, random.nextBoolean() ? MemoryKind.DEVICE : MemoryKind.PINNED);
                        var far = other.newQueue()) {
                    far.waitFor(queue.copy(one.buffer(), copy));
                    verify(far, new Known(copy, one.value()));
                }
            }
            case 5 -> Waits.join(queue.mark().toCompletionStage().toCompletableFuture());
            case 6 -> {
                if (random.nextInt(20) == 0) {
                    one.buffer().keepInPlace();
                } else {
                    device.trim();
                }
            }
            case 7 -> Waits.join(queue.downloadAsync(one.buffer()).thenAccept(values -> verify(values, one)));
            case 8 -> {
                if (inProcess && device.id().matches("(host|test):.*")) {
                    verifyInPlace(one);
                }
            }
            default -> verify(queue, one);
        }
    }

    /** The arena is automatic, because a quarantine would keep it from closing. */
    private void verifyInPlace(Known one) {
        MemorySegment segment = Arena.ofAuto().allocate(JAVA_FLOAT, one.buffer().length());
        try (var wrapped = device.wrap(float[].class, segment)) {
            queue.copy(one.buffer(), wrapped).await();
        }
        verify(segment.toArray(JAVA_FLOAT), one);
    }

    private void allocate() {
        float value = random.nextInt(1, 1000);
        int length = 1 + random.nextInt(1 << random.nextInt(1, 20));
        if (random.nextBoolean()) {
            float[] values = new float[length];
            Arrays.fill(values, value);
            known.add(new Known(queue.upload(values), value));
        } else {
            known.add(new Known(device.allocate(float[].class, length), value));
            queue.fill(known.getLast().buffer(), value);
        }
    }

    private void verify(DeviceQueue through, Known one) {
        verify(through.download(one.buffer()), one);
    }

    private void verify(float[] values, Known one) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] != one.value()) {
                throw new AssertionError(
                        "element %d of %s is %s, not %s".formatted(i, one.buffer(), values[i], one.value()));
            }
        }
        tally.add("verified on " + one.buffer().device().id().replaceAll(":.*", ""));
    }
}
