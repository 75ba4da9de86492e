package org.offload4j.runtime.buffer;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceQueue;
import org.offload4j.runtime.buffer.CheckedZone.Kind;
import org.offload4j.runtime.queue.Resource;
import org.offload4j.runtime.queue.Submission;
import org.offload4j.runtime.queue.Timeline;

/**
 * What checked mode does for one launch: it finds writes beside the kernel's arguments, and to those that are const.
 *
 * <p>Copies on the launch's own queue bring each {@link CheckedZone} to pinned memory, as it is before and after the
 * kernel, and a wait compares the two. So a driver needs only its ordinary copy, and the launch stays asynchronous. The
 * kernel works on its real buffers, because private copies would change what it means if it stores a pointer or shares
 * a buffer with another queue.
 */
public final class LaunchCheck {
    /** Of a longer const argument, this much is compared at each end. */
    private static final long CONST_END = 32 << 20;

    /** One submission must fit in its queue. This is enough for 128 buffers. */
    private static final int MOST_ZONES = DeviceQueue.DEPTH / (4 * CheckMemory.OPERATIONS);

    /**
     * A buffer that a kernel is given.
     *
     * @param name for messages
     * @param mayBeVolatile whether the kernel may expect the host to change it meanwhile, as with a flag
     */
    public record Argument(String name, BufferRange buffer, boolean isConst, boolean mayBeVolatile) {}

    private final Timeline timeline;
    private final List<Argument> arguments;
    private final List<CheckedZone> zones;
    private final List<CheckedZone.Writable> writable = new ArrayList<>();
    private final CheckMemory memory;

    private LaunchCheck(DevicePools pools, Timeline timeline, List<Argument> arguments, Plan plan) {
        this.timeline = timeline;
        this.arguments = arguments;
        zones = plan.zones;
        long bounce = zones.stream()
                .filter(CheckedZone::isPinned)
                .mapToLong(CheckedZone::bytes)
                .max()
                .orElse(0);
        memory = CheckMemory.allocate(pools, timeline, plan.bytes, bounce);
    }

    /** Gets the memory for a check, outside the gate. Returns null if there is nothing to check. */
    public static @Nullable LaunchCheck prepare(
            DevicePools pools, Timeline timeline, Resource program, List<Argument> arguments) {
        Plan plan = new Plan();
        // A stray write is more likely through a writable parameter, and the first zone to see it gets the blame.
        arguments.stream().filter(each -> !each.isConst).forEach(plan::addSurroundings);
        for (Argument argument : arguments) {
            // A kernel may write its own program's variables by name.
            if (argument.isConst && argument.buffer.storage().resource() != program) {
                plan.addContent(argument);
            }
        }
        arguments.stream().filter(Argument::isConst).forEach(plan::addSurroundings);
        return plan.zones.isEmpty() ? null : new LaunchCheck(pools, timeline, arguments, plan);
    }

    /** Lists the zones, and gives each its place in the check's memory. */
    private static final class Plan {
        final List<CheckedZone> zones = new ArrayList<>();
        long bytes;

        /** Only an allocation has surroundings that are ours to read. */
        void addSurroundings(Argument argument) {
            if (argument.buffer.storage() instanceof Allocation allocation) {
                long size = allocation.bytes();
                long reach = GuardZones.unitsFor(size) * GuardZones.UNIT;
                long start = argument.buffer.offset();
                long end = start + argument.buffer.byteSize();
                if (!allocation.isHandedOut()) {
                    add(argument, Kind.NEIGHBOUR, Math.max(0, start - reach), start);
                    add(argument, Kind.NEIGHBOUR, end, Math.min(size, end + reach));
                }
                if (allocation.isGuarded()) {
                    add(argument, Kind.GUARD, start - reach, 0);
                    add(argument, Kind.GUARD, size, end + reach);
                }
            }
        }

        void addContent(Argument argument) {
            long start = argument.buffer.offset();
            long end = start + argument.buffer.byteSize();
            long headEnd = Math.min(end, start + CONST_END);
            add(argument, Kind.CONTENT, start, headEnd);
            add(argument, Kind.CONTENT, Math.max(headEnd, end - CONST_END), end);
        }

        private void add(Argument argument, Kind kind, long start, long end) {
            if (start < end && zones.size() < MOST_ZONES) {
                zones.add(new CheckedZone(argument, kind, start, end - start, bytes));
                bytes += 2 * (end - start);
            }
        }
    }

    /** The most operations that it adds to the launch's submission. */
    public int operations() {
        return 2 * CheckMemory.OPERATIONS * zones.size();
    }

    /** The pinned memory that it holds until it is closed. */
    public long bytes() {
        return memory.bytes();
    }

    public void queueBefore(Submission submission) {
        for (Argument argument : arguments) {
            if (!argument.isConst) {
                long start = argument.buffer.start();
                writable.add(new CheckedZone.Writable(start, start + argument.buffer.byteSize()));
            }
        }
        zones.forEach(zone -> zone.queueBefore(submission, timeline, memory));
    }

    public void queueAfter(Submission submission) {
        zones.forEach(zone -> zone.queueAfter(submission, memory));
    }

    /** Describes what the kernel should not have written. Inside the gate, when the copies have ended. */
    public Optional<String> findWrites() {
        List<String> found = new ArrayList<>();
        Set<Long> blamed = new HashSet<>();
        for (CheckedZone zone : zones) {
            zone.findChange(timeline, memory, writable)
                    .filter(change -> blamed.add(change.address()) || zone.kind == Kind.CONTENT)
                    .ifPresent(change -> found.add(change.description()));
        }
        return found.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", found));
    }

    /** Its memory goes back when the copies have ended. Further calls do nothing. */
    public void close() {
        memory.close();
    }
}
