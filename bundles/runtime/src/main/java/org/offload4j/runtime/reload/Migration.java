package org.offload4j.runtime.reload;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.backend.AttachedBackend;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.buffer.DirectCopier;
import org.offload4j.runtime.device.Description;
import org.offload4j.runtime.device.Obstacle;

/** Takes a backend's data off its devices, and puts it on those of another plugin. The gate is paused, and otherwise empty. */
final class Migration implements AutoCloseable {
    private static final int SHOWN_OBSTACLES = 8;

    private final AttachedBackend backend;
    private final boolean force;
    private final Consumer<String> progress;
    private final SavedData data;
    private final List<String> revoked = new ArrayList<>();

    /** What the first plugin offered. A rollback is measured against that, not against the plugin that has failed. */
    private final Map<DeviceSlot, Description> descriptions = new HashMap<>();

    private List<DeviceSlot> kept = List.of();
    private long copied;

    /** {@code progress} is told what is being done, and may throw to end it. */
    Migration(AttachedBackend backend, boolean force, Consumer<String> progress) {
        this.backend = backend;
        this.force = force;
        this.progress = progress;
        data = new SavedData(backend.gate().settings().reloadMemory());
    }

    /** Before the pause. Throws if it is already clear that the data cannot move. */
    void prepare() {
        refuseUnlessForced(working().stream().flatMap(Migration::obstaclesOf).toList());
        data.reserve(working());
    }

    /** Saves the data, and then revokes what cannot move. Until then a failure leaves all as it was. */
    void save() {
        backend.sweeper().sweep();
        kept = working();
        backend.slots().forEach(slot -> descriptions.put(slot, slot.access().description()));
        List<Obstacle> obstacles = new ArrayList<>();
        forEachKept((slot, copier) -> {
            obstacles.addAll(obstaclesOf(slot).toList());
            slot.programs().heapObstacle(copier).ifPresent(obstacles::add);
        });
        refuseUnlessForced(obstacles);

        kept.forEach(slot -> slot.pools().trimPools());
        data.plan(kept);
        forEachKept((slot, copier) -> {
            data.save(slot, copier, bytes -> count("saved", bytes));
            slot.queues().saveTimes();
        });

        for (DeviceSlot slot : backend.slots()) {
            if (!isKept(slot)) {
                slot.memory().wrapped().releaseAll();
                if (!slot.pools().closeViews()) {
                    throw new OffloadException(
                            ErrorCode.BUSY, "a segment of " + slot.id() + " is in use by a native call");
                }
                revoked.add("everything on " + slot.id() + ", which was lost: "
                        + slot.access().lossCause().orElseThrow());
            }
        }
        for (Obstacle obstacle : obstacles) {
            obstacle.revoke().run();
            revoked.add(obstacle.toString());
        }
    }

    /** The ordinary teardown, but for the slots whose data is saved. */
    void release() {
        backend.teardown().releaseKeeping(kept);
    }

    /** If this throws, {@link #release} undoes what it has done, and it can be tried with another plugin. */
    void restore() {
        DeviceMatch match = new DeviceMatch(backend, descriptions);
        copied = 0;
        for (DeviceSlot slot : kept) {
            progress.accept("restoring " + slot.id());
            try (DirectCopier copier = new DirectCopier(slot.access())) {
                slot.access().bind(match.of(slot).driver(), match.of(slot).description());
                slot.pools().rebind();
                slot.memory().wrapped().rebind();
                slot.programs().rebind(() -> progress.accept("restoring " + slot.id()));
                slot.queues().rebind();
                data.restore(slot, copier, bytes -> count("restored", bytes));
                slot.heap().rewrite(copier);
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
                .filter(slot -> slot.access().lossCause().isEmpty())
                .toList();
    }

    private void forEachKept(BiConsumer<DeviceSlot, DirectCopier> step) {
        for (DeviceSlot slot : kept) {
            try (DirectCopier copier = new DirectCopier(slot.access())) {
                step.accept(slot, copier);
            }
        }
    }

    private void count(String verb, long bytes) {
        copied += bytes;
        progress.accept(verb + " " + (copied >> 20) + " of " + (data.bytes() >> 20) + " MiB");
    }

    private static Stream<Obstacle> obstaclesOf(DeviceSlot slot) {
        return Stream.of(
                        slot.memory().obstacles(),
                        slot.programs().obstacles(),
                        slot.queues().obstacles())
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
