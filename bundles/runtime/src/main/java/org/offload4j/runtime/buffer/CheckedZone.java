package org.offload4j.runtime.buffer;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.offload4j.MemoryKind;
import org.offload4j.runtime.queue.Submission;
import org.offload4j.runtime.queue.Timeline;

/** Bytes in or near one argument that a launch must leave as they are, with their copies from before and after it. */
final class CheckedZone {
    enum Kind {
        /** Part of a guard zone. It is given its pattern before each launch, so an old overrun is not blamed on a new kernel. */
        GUARD,
        /** Part of the buffer that a slice was taken from. */
        NEIGHBOUR,
        /** Part of a const argument. */
        CONTENT
    }

    /** The device addresses of a range that the kernel may write. */
    record Writable(long start, long end) {}

    /**
     * What a kernel has changed in a zone.
     *
     * @param address that of the first changed byte
     */
    record Change(long address, String description) {}

    final LaunchCheck.Argument argument;
    final Kind kind;
    private final Storage storage;

    /** In the storage, so it is negative for the guard zone before an allocation. */
    private final long offset;

    private final long bytes;

    /** Where the two copies lie in the check's memory, one after the other. */
    private final long place;

    // Set within the submission.
    private long address;
    private @Nullable Map<Timeline, Long> otherUses;
    private boolean copiedBack;

    CheckedZone(LaunchCheck.Argument argument, Kind kind, long offset, long bytes, long place) {
        this.argument = argument;
        this.kind = kind;
        this.offset = offset;
        this.bytes = bytes;
        this.place = place;
        storage = argument.buffer().storage();
    }

    long bytes() {
        return bytes;
    }

    boolean isPinned() {
        return storage.kind() == MemoryKind.PINNED;
    }

    void queueBefore(Submission submission, Timeline timeline, CheckMemory memory) {
        address = storage.address() + offset;
        if (kind == Kind.GUARD) {
            GuardZones.writePattern(storage, offset, memory.slice(place, bytes));
            memory.queueWrite(submission, place, storage, offset, bytes);
        } else {
            otherUses = storage.resource().finishedUsesApartFrom(timeline);
            if (otherUses != null) {
                memory.queueRead(submission, storage, offset, place, bytes);
            }
        }
    }

    void queueAfter(Submission submission, CheckMemory memory) {
        copiedBack = (kind == Kind.GUARD || otherUses != null)
                && memory.queueRead(submission, storage, offset, place + bytes, bytes);
    }

    /** Compares the copies, inside the gate and once they have ended. */
    Optional<Change> findChange(Timeline timeline, CheckMemory memory, List<Writable> writable) {
        if (!copiedBack || othersMayHaveWritten(timeline)) {
            return Optional.empty();
        }
        MemorySegment before = memory.slice(place, bytes);
        MemorySegment after = memory.slice(place + bytes, bytes);
        long first = -1;
        long last = -1;
        for (long at = 0; at < bytes; ) {
            long equal = MemorySegment.mismatch(before, at, bytes, after, at, bytes);
            if (equal < 0) {
                break;
            }
            at += equal;
            long allowed = writableBytesAt(address + at, writable);
            if (allowed == 0) {
                first = first < 0 ? at : first;
                last = at;
            }
            at += Math.max(1, allowed);
        }
        return first < 0 ? Optional.empty() : Optional.of(new Change(address + first, describe(first, last)));
    }

    /** Another queue may rightly change a buffer meanwhile. So may the host, beside a slice or in a volatile argument. */
    private boolean othersMayHaveWritten(Timeline timeline) {
        if (otherUses == null) {
            return false;
        }
        boolean handedOut = !(storage instanceof Allocation allocation) || allocation.isHandedOut();
        return (handedOut && (kind == Kind.NEIGHBOUR || argument.mayBeVolatile()))
                || !otherUses.equals(storage.resource().finishedUsesApartFrom(timeline));
    }

    private static long writableBytesAt(long at, List<Writable> writable) {
        for (Writable range : writable) {
            if (at - range.start >= 0 && range.end - at > 0) {
                return range.end - at;
            }
        }
        return 0;
    }

    private String describe(long firstByte, long lastByte) {
        BufferRange buffer = argument.buffer();
        int width = buffer.type().width;
        long first = Math.floorDiv(offset + firstByte - buffer.offset(), width);
        long last = Math.floorDiv(offset + lastByte - buffer.offset(), width);
        String written = "it wrote %s (byte offset %s) of %s"
                .formatted(
                        first == last ? "element " + first : "elements " + first + " to " + last,
                        first * width,
                        argument.name());
        String length = ", which has a length of " + buffer.byteSize() / width;
        return switch (kind) {
            case CONTENT -> written + ", which is const";
            case NEIGHBOUR -> written + length + ", and so changed the buffer around that slice";
            case GUARD ->
                written
                        + length
                        + (reachesEdge(firstByte, lastByte, width) ? ", and may have gone beyond the guard zone" : "");
        };
    }

    private boolean reachesEdge(long firstByte, long lastByte, int width) {
        return offset < 0 ? firstByte < width : lastByte >= bytes - width;
    }
}
