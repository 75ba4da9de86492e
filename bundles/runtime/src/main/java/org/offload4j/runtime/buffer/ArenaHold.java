package org.offload4j.runtime.buffer;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.device.Errors;

/**
 * Keeps a user's arena from closing. The JDK does that only for the arguments of a native call in progress, so a thread
 * stays in one: it waits at a barrier for two, with a segment of the arena as a spare argument. Unlike other waits, a
 * barrier's never ends early. It is for one thread at a time.
 */
final class ArenaHold {
    /** More than a {@code pthread_barrier_t} has. */
    private static final int BARRIER_BYTES = 64;

    private static final SymbolLookup THREADS = SymbolLookup.libraryLookup("libpthread.so.0", Arena.global());
    private static final MemorySegment INIT = THREADS.findOrThrow("pthread_barrier_init");
    private static final MemorySegment WAIT = THREADS.findOrThrow("pthread_barrier_wait");
    private static final MethodHandle CALL =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT));

    /** How many wrapped segments rely on this. */
    int users;

    private final MemorySegment barrier = Arena.ofAuto().allocate(BARRIER_BYTES, Long.BYTES);
    private final MemorySegment untouched = MemorySegment.ofArray(new byte[BARRIER_BYTES]);
    private @Nullable Thread holder;
    private boolean released;

    /** Returns once the segment's arena cannot be closed. It may be called again, with any segment of that arena. */
    void take(MemorySegment segment) {
        if (holder == null) {
            call(INIT, MemorySegment.NULL, 2);
            untouched.copyFrom(barrier);
            try {
                holder = Daemons.startPlatform("offload4j-arena", () -> hold(segment));
            } catch (OutOfMemoryError noThread) {
                throw new OffloadException(ErrorCode.BACKEND_FAILURE, "no thread could be started", noThread);
            }
        }
        if (!arrives(holder)) {
            throw segment.scope().isAlive()
                    ? new OffloadException(ErrorCode.BACKEND_FAILURE, "the segment's arena could not be held")
                    : Errors.closedArena();
        }
    }

    private void hold(MemorySegment segment) {
        try {
            call(WAIT, segment, 0);
        } catch (IllegalStateException ignored) {
            // The arena was closed first. The caller of take sees this thread end.
        }
    }

    /** Waits until the holder is inside the call, or has ended. A barrier has to note each arrival, so its bytes change. */
    private boolean arrives(Thread thread) {
        while (barrier.mismatch(untouched) < 0) {
            if (!thread.isAlive()) {
                return false;
            }
            Thread.yield();
        }
        return true;
    }

    /** Returns once the arena is free of this hold. If it throws, it can be called again. */
    void release() {
        Thread thread = holder;
        if (thread == null) {
            return;
        }
        if (!released && arrives(thread)) {
            call(WAIT, MemorySegment.NULL, 0);
        }
        released = true;
        // Not a join, which an interrupt would cut short.
        while (thread.isAlive()) {
            Thread.yield();
        }
    }

    /** Neither function can fail with these arguments. */
    private void call(MemorySegment function, MemorySegment second, int third) {
        try {
            int _ = (int) CALL.invokeExact(function, barrier, second, third);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new AssertionError(checked);
        }
    }
}
