package org.offload4j.runtime.queue;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.offload4j.runtime.concurrent.Fields;
import org.offload4j.runtime.device.DeviceAccess;

/**
 * Something that queued work can use, and that must outlive that work: memory, a program, or a queue that another waits
 * for.
 *
 * <p>It remembers its last use on each timeline. A submitter writes its operation's number and then looks whether the
 * resource is closed. A closer marks it closed and then reads the numbers. So at least one of them sees the other, and the
 * number also holds the resource while the operation is being submitted.
 */
public abstract class Resource extends Cleanup {
    private static final VarHandle CLOSED = Fields.find(MethodHandles.lookup(), "closed", boolean.class);
    private static final VarHandle FIRST = Fields.find(MethodHandles.lookup(), "first", Uses.Use.class);
    private static final VarHandle OTHERS = Fields.find(MethodHandles.lookup(), "others", Uses.class);

    private volatile boolean closed;
    private volatile boolean revoked;

    /** Most things are used on one queue only, and need no map. */
    private volatile Uses.@Nullable Use first;

    private volatile @Nullable Uses others;

    protected abstract DeviceAccess device();

    /**
     * Gives the thing back, when it is closed and no work uses it. Inside the gate. The terms are those of {@link
     * #tryCleanUp}.
     */
    protected abstract boolean tryRelease();

    /** How many longs to put on each side of a use's number. Worth its memory only where threads often share. */
    protected int padding() {
        return 0;
    }

    /** Told when a release has to wait. */
    protected void onDeferred() {}

    public final boolean isClosed() {
        return closed;
    }

    /** Whether it was a forced reload that closed it. */
    public final boolean isRevoked() {
        return revoked;
    }

    protected final void markRevoked() {
        revoked = true;
    }

    protected final boolean hasBeenUsed() {
        return first != null;
    }

    /** Returns true to exactly one caller, who must then hand it to {@link Sweeper#run}. */
    protected final boolean markClosed() {
        return CLOSED.compareAndSet(this, false, true);
    }

    /** Notes a use by the operation that is being submitted, and returns false if the resource is closed. */
    public final boolean use(Timeline timeline) {
        note(timeline);
        VarHandle.fullFence();
        return !closed;
    }

    /** The first half of {@link #use}, so that one fence can serve many. The caller then looks whether each is closed. */
    public final void note(Timeline timeline) {
        Uses.Use known = first;
        (known != null && known.timeline == timeline ? known : findOrAdd(timeline)).setNumber(timeline.nextNumber());
    }

    private Uses.Use findOrAdd(Timeline timeline) {
        Uses more = others;
        Uses.Use use = more == null ? null : more.find(timeline);
        if (use != null) {
            return use;
        }
        use = new Uses.Use(timeline, padding());
        Uses.Use known = first;
        if ((known != null && !known.timeline.isDestroyed()) || !FIRST.compareAndSet(this, known, use)) {
            others().add(use);
        }
        return use;
    }

    private Uses others() {
        if (others == null) {
            OTHERS.compareAndSet(this, (Uses) null, new Uses());
        }
        return requireNonNull(others);
    }

    /**
     * Its last use on each other timeline, or null if one of those has not ended. If two answers are equal, no other
     * queue has used it between them.
     */
    public final @Nullable Map<Timeline, Long> finishedUsesApartFrom(Timeline timeline) {
        Uses more = others;
        List<Uses.Use> all = more == null ? new ArrayList<>() : more.all();
        Uses.Use known = first;
        if (known != null) {
            all.add(known);
        }
        Map<Timeline, Long> numbers = new HashMap<>();
        for (Uses.Use use : all) {
            long number = use.number();
            if (use.timeline != timeline) {
                if (!use.timeline.hasPassed(number)) {
                    return null;
                }
                numbers.put(use.timeline, number);
            }
        }
        return numbers;
    }

    /** For a closed resource: whether a quick look shows that no work uses it. */
    protected final boolean isPlainlyUnused() {
        Uses.Use known = first;
        return others == null && (known == null || known.hasPassed());
    }

    /** Waits for one timeline after another, and then releases the resource. */
    @Override
    protected boolean tryCleanUp() {
        if (device().isRetired()) {
            return true;
        }
        if (isPlainlyUnused()) {
            return tryRelease();
        }
        Uses all = others();
        for (Uses.Use use = all.nextAwaited(requireNonNull(first)); use != null; use = all.nextAwaited(use)) {
            try {
                if (all.hasWaited()) {
                    // Otherwise each idle queue that no one has polled would cost a round of the sweeper.
                    use.timeline.pollUnlessInUse(use.number());
                }
                if (!use.hasPassed()) {
                    onDeferred();
                    use.timeline.defer(use.number(), this);
                    return true;
                }
            } catch (Throwable e) {
                all.awaitAgain();
                throw e;
            }
        }
        return tryRelease();
    }
}
