package org.offload4j.runtime.kernel;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.buffer.DirectCopier;
import org.offload4j.runtime.buffer.Region;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.device.Obstacle;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.queue.Sweeper;

/** All the programs of a device that its driver has not yet been given back, and the heap that they share. */
public final class DevicePrograms {
    private final DeviceAccess device;
    private final Sweeper sweeper;
    private final DeviceHeap heap;
    private final Set<LoadedProgram> programs = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean advised = new AtomicBoolean();

    public DevicePrograms(DeviceAccess device, Sweeper sweeper, DeviceHeap heap) {
        this.device = device;
        this.sweeper = sweeper;
        this.heap = heap;
    }

    public LoadedProgram load(Owner owner, String file, Image image) {
        LoadedProgram program = new LoadedProgram(
                new LoadedProgram.Context(device, sweeper, heap, programs, this::adviseOnce), owner, file, image);
        try {
            program.joinHeap();
            return device.insideGate(() -> {
                program.load();
                return program;
            });
        } catch (Throwable e) {
            program.closeQuietly();
            throw e;
        }
    }

    /** Logs the device's first advice about a grid. A program that launches in a loop would otherwise flood the log. */
    private void adviseOnce(Supplier<String> advice) {
        if (!advised.getAndSet(true)) {
            Errors.LOG.log(System.Logger.Level.WARNING, advice);
        }
    }

    // The rest is for a teardown or a reload.

    public Stream<Region> regions() {
        return programs.stream().flatMap(LoadedProgram::regions);
    }

    public Stream<Obstacle> obstacles() {
        return programs.stream().flatMap(program -> program.obstacles().stream());
    }

    /** Kernels hold pointers into a heap that they have used, so it cannot move. The reload is alone in the gate. */
    public Optional<Obstacle> heapObstacle(DirectCopier copier) {
        String users = programs.stream()
                .filter(program -> program.usesHeap)
                .map(program -> program.owner.toString())
                .distinct()
                .sorted()
                .collect(Collectors.joining(" and "));
        return heap.obstacle(users, copier);
    }

    /** Unloads every program. Those that are kept can {@link #rebind}. */
    public void unbind(boolean kept, Failures failures) {
        for (LoadedProgram program : programs) {
            Errors.attempt(
                    failures, "unload a program of " + device.id(), kept ? program::unbind : program::tryRelease);
        }
    }

    /** {@code progress} is run before each program, and may throw to end the work. */
    public void rebind(Runnable progress) {
        for (LoadedProgram program : programs) {
            progress.run();
            program.rebind();
        }
    }
}
