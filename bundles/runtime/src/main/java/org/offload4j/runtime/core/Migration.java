package org.offload4j.runtime.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;

/** Takes a backend's data off its devices, and puts it on those of another plugin. The gate is paused, and otherwise empty. */
final class Migration implements AutoCloseable {
    private static final int SHOWN_OBSTACLES = 8;

    private final AttachedBackend backend;
    private final boolean force;
    private final Consumer<String> progress;
    private final SavedData data;
    private final List<String> revoked = new ArrayList<>();
    private List<DeviceSlot> kept = List.of();
    private long copied;

    /** {@code progress} is told what is being done, and may throw to end it. */
    Migration(AttachedBackend backend, boolean force, Consumer<String> progress) {
        this.backend = backend;
        this.force = force;
        this.progress = progress;
        data = new SavedData(backend.runtime.settings().reloadMemory());
    }

    /** Before the pause. Throws if it is already plain that the data cannot move. */
    void prepare() {
        refuseUnlessForced(working().stream().flatMap(Migration::obstaclesOf).toList());
        data.reserve(working());
    }

    /** Saves the data, and then revokes what cannot move. Until then a failure leaves all as it was. */
    void save() {
        backend.sweeper.sweep();
        kept = working();
        List<Obstacle> obstacles = new ArrayList<>();
        forEachKept((slot, copier) -> {
            obstacles.addAll(obstaclesOf(slot).toList());
            slot.heap.obstacle(copier).ifPresent(obstacles::add);
        });
        refuseUnlessForced(obstacles);

        Failures failures = new Failures();
        kept.forEach(slot -> slot.memory.trimPools(failures));
        failures.throwIfAny("its cache could not be released");
        data.plan(kept);
        forEachKept((slot, copier) -> {
            data.save(slot, copier, bytes -> count("saved", bytes));
            slot.timelines.forEach(timeline -> timeline.times.save());
        });

        for (DeviceSlot slot : backend.slots()) {
            if (!isKept(slot)) {
                if (!slot.memory.closeViews()) {
                    throw new OffloadException(
                            ErrorCode.BUSY, "a segment of " + slot.id() + " is in use by a native call");
                }
                revoked.add("everything on " + slot.id() + ", which was lost: "
                        + slot.lossCause().orElseThrow());
            }
        }
        for (Obstacle obstacle : obstacles) {
            obstacle.revoke().run();
            revoked.add(obstacle.toString());
        }
    }

    /** The ordinary teardown, but for the slots whose data is saved. */
    void giveBack() {
        new Teardown(backend).giveBack(this::isKept);
        backend.slots().stream().filter(slot -> !isKept(slot)).forEach(DeviceSlot::retire);
    }

    /** If this throws, {@link #giveBack} undoes what it has done, and it can be tried with another plugin. */
    void restore() {
        DeviceMatch match = new DeviceMatch(backend);
        copied = 0;
        for (DeviceSlot slot : kept) {
            progress.accept("restoring " + slot.id());
            try (DirectCopier copier = new DirectCopier(slot)) {
                slot.rebind(
                        match.of(slot).driver(),
                        match.of(slot).info(),
                        () -> progress.accept("restoring " + slot.id()));
                data.restore(slot, copier, bytes -> count("restored", bytes));
                slot.heap.reserved().ifPresent(heap -> heap.rewrite(copier));
            } catch (OffloadException e) {
                throw new OffloadException(e.code(), slot.id() + " cannot take the data: " + e.getMessage(), e);
            }
        }
        backend.setSlots(match.slots());
    }

    long bytes() {
        return data.bytes();
    }

    List<String> revoked() {
        return revoked;
    }

    private boolean isKept(DeviceSlot slot) {
        return kept.contains(slot);
    }

    private List<DeviceSlot> working() {
        return backend.slots().stream()
                .filter(slot -> slot.lossCause().isEmpty())
                .toList();
    }

    private void forEachKept(BiConsumer<DeviceSlot, DirectCopier> step) {
        for (DeviceSlot slot : kept) {
            try (DirectCopier copier = new DirectCopier(slot)) {
                step.accept(slot, copier);
            } catch (RuntimeException e) {
                throw slot.failure(e);
            }
        }
    }

    private void count(String verb, long bytes) {
        copied += bytes;
        progress.accept(verb + " " + (copied >> 20) + " of " + (data.bytes() >> 20) + " MiB");
    }

    private static Stream<Obstacle> obstaclesOf(DeviceSlot slot) {
        return Stream.of(
                        slot.memory.obstacles(),
                        slot.programs.stream().flatMap(program -> program.obstacles().stream()),
                        slot.timelines.stream().flatMap(timeline -> timeline.obstacle().stream()))
                .flatMap(some -> some);
    }

    private void refuseUnlessForced(List<Obstacle> obstacles) {
        if (!force && !obstacles.isEmpty()) {
            String shown = obstacles.stream()
                    .sorted(Comparator.comparingLong(Obstacle::bytes).reversed())
                    .limit(SHOWN_OBSTACLES)
                    .map(Obstacle::toString)
                    .collect(Collectors.joining("; "));
            int more = obstacles.size() - SHOWN_OBSTACLES;
            throw new OffloadException(
                    ErrorCode.BUSY,
                    "these cannot move, and forcing the reload would revoke them: " + shown
                            + (more > 0 ? "; and " + more + " more" : ""));
        }
    }

    @Override
    public void close() {
        data.close();
    }
}
