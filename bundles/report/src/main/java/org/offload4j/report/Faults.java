package org.offload4j.report;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.offload4j.BackendInfo;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelFaultException;
import org.offload4j.OffloadException;
import org.offload4j.Program;

/** The parts in which a kernel fails. */
final class Faults {
    private static final int ELEMENTS = 4096;

    private Faults() {}

    /** A failed assertion reaches the waiter, and the same queue then works again. */
    static void assertion(Trial trial) {
        Device device = trial.device();
        try (Program program = Kernels.load(device, "assertion");
                DeviceQueue queue = device.newQueue();
                DeviceBuffer<int[]> place = queue.upload(new int[] {0})) {
            Kernel store = program.kernel("store_positive");
            String message = expect(KernelFaultException.class, () -> queue.run(store, Grid.of(1), -1, place));
            Failure.unless(message.contains("value > 0"), "the exception does not name the assertion: " + message);
            queue.run(store, Grid.of(1), 7, place);
            Workload.expectCounting("after the fault, the result", queue.download(place), 7);
            trial.pass(message + "; the queue then worked again");
        }
    }

    /** A trap loses the device but not the JVM. What a restart of the backend recovers is up to the driver. */
    static void trap(Trial trial) {
        if (trial.device().info().type() != DeviceInfo.Type.GPU
                || trial.backend().equals("opencl")) {
            trial.skip("only for GPUs with a backend of their own");
            return;
        }
        Device device = trial.device();
        Kernel trap = Kernels.load(device, "trap").kernel("trap_if");
        DeviceQueue queue = device.newQueue();
        queue.run(trap, Grid.of(1), 0);
        Event event = queue.launch(trap, Grid.of(1), 1);
        CompletableFuture<String> otherWaiter =
                CompletableFuture.supplyAsync(() -> expect(DeviceLostException.class, event::await));
        String message = expect(DeviceLostException.class, queue::finish);
        var _ = otherWaiter.join();
        var _ = expect(DeviceLostException.class, () -> queue.run(trap, Grid.of(1), 0));
        trial.pass("two waiters and a later launch got DeviceLostException: " + message);

        trial.note("stop after the trap", outcome(() -> {
            trial.offload().backends().stop(trial.backend());
            return "the backend stopped";
        }));
        trial.note("start after the trap", outcome(() -> restart(trial)));
    }

    private static String restart(Trial trial) {
        BackendInfo backend = trial.offload().backends().start(trial.backend());
        if (!backend.devices().contains(trial.deviceName())) {
            return "not recovered: the backend is " + Machine.state(backend);
        }
        new Saxpy(trial.device(), ELEMENTS).verify();
        return "recovered: the device computes correctly again";
    }

    private static String outcome(Supplier<String> step) {
        try {
            return step.get();
        } catch (OffloadException e) {
            return "refused: " + Failure.describe(e);
        }
    }

    /** Returns the message of the exception that a call must throw. */
    static String expect(Class<? extends OffloadException> type, Runnable call) {
        try {
            call.run();
        } catch (OffloadException e) {
            Failure.unless(type.isInstance(e), "expected " + type.getSimpleName() + ", but got " + e);
            return Failure.describe(e);
        }
        throw new Failure("expected " + type.getSimpleName() + ", but the call returned");
    }
}
