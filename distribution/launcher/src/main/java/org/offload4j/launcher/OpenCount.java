package org.offload4j.launcher;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shares one thing among those who have opened it. The lock is held while it starts and stops, so none sees it half built. */
final class OpenCount<T> {
    private final Supplier<T> start;
    private final Consumer<T> stop;
    private @Nullable T shared;
    private int opens;

    OpenCount(Supplier<T> start, Consumer<T> stop) {
        this.start = start;
        this.stop = stop;
    }

    synchronized T open() {
        if (shared == null) {
            shared = start.get();
        }
        opens++;
        return shared;
    }

    synchronized void close() {
        if (--opens == 0) {
            T last = requireNonNull(shared);
            shared = null;
            stop.accept(last);
        }
    }
}
