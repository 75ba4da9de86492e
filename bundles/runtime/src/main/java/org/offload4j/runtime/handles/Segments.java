package org.offload4j.runtime.handles;

import java.lang.foreign.MemorySegment;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.device.Errors;

/** The checks of a caller's segment. Each returns the segment, or throws. */
final class Segments {
    private Segments() {}

    static MemorySegment accessible(MemorySegment segment) {
        if (!segment.scope().isAlive()) {
            throw Errors.closedArena();
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw Errors.invalid("the segment is confined to another thread");
        }
        return segment;
    }

    /** For a segment that is used after the call has returned. */
    static MemorySegment unconfined(MemorySegment segment) {
        if (!accessible(segment).isAccessibleBy(Daemons.neverStarted())) {
            throw Errors.invalid(
                    "the segment is confined to this thread, and another has to use it; use Arena.ofShared()");
        }
        return segment;
    }

    static MemorySegment writable(MemorySegment segment) {
        if (segment.isReadOnly()) {
            throw Errors.invalid("the destination segment is read-only");
        }
        return segment;
    }
}
