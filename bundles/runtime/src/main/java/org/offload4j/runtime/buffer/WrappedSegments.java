package org.offload4j.runtime.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.queue.Sweeper;

/** The users' segments that a device's work may use, with one hold on each of their arenas. The driver keeps nothing for them. */
public final class WrappedSegments {
    final DeviceAccess device;
    final Sweeper sweeper;

    @GuardedBy("this")
    private final Set<WrappedSegment> held = new HashSet<>();

    @GuardedBy("this")
    private final Map<MemorySegment.Scope, ArenaHold> holds = new HashMap<>();

    WrappedSegments(DeviceAccess device, Sweeper sweeper) {
        this.device = device;
        this.sweeper = sweeper;
    }

    /** Takes a native segment that is not confined. */
    public WrappedSegment wrap(MemorySegment segment) {
        WrappedSegment wrapped = new WrappedSegment(this, segment);
        try {
            return device.insideGate(() -> {
                checkReach(wrapped);
                add(wrapped, segment);
                return wrapped;
            });
        } catch (Throwable e) {
            wrapped.close();
            throw e;
        }
    }

    private void checkReach(WrappedSegment wrapped) {
        if (!device.call(driver -> driver.reaches(wrapped.address(), wrapped.bytes()))) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED, device.id() + " cannot use a segment in place; upload it to a buffer");
        }
    }

    /** It is listed before its arena is held, so that a teardown finds every hold. */
    private synchronized void add(WrappedSegment wrapped, MemorySegment segment) {
        held.add(wrapped);
        ArenaHold hold = holds.computeIfAbsent(segment.scope(), _ -> new ArenaHold());
        wrapped.hold = hold;
        hold.users++;
        hold.take(segment);
    }

    /** When no work can use it any more. This may be repeated. */
    synchronized void release(WrappedSegment wrapped) {
        ArenaHold hold = wrapped.hold;
        if (hold != null) {
            if (hold.users == 1) {
                holds.remove(wrapped.view().scope(), hold);
                hold.release();
            }
            hold.users--;
            wrapped.hold = null;
        }
        held.remove(wrapped);
        wrapped.segment = null;
    }

    // The rest is for a teardown or a reload, which is alone in the gate and has found the queues idle.

    /** For a device that will do no more work. */
    public void releaseAll() {
        all().forEach(this::release);
    }

    /** Throws unless the next driver can use them too. */
    public void rebind() {
        all().stream().filter(wrapped -> !wrapped.isClosed()).forEach(this::checkReach);
    }

    private synchronized List<WrappedSegment> all() {
        return List.copyOf(held);
    }
}
