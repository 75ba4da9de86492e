package org.offload4j.host;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceLostException;
import org.offload4j.Grid;

/** An entry of a queue. The submitter allocates all that it needs, so that running it allocates nothing. */
abstract sealed class Operation {
    /** A core moves this much in about the time of a {@linkplain HostKernel#BRIEF_NANOS brief} kernel. */
    private static final long BRIEF_BYTES = 32 << 10;

    /** The operation that was submitted after this one. */
    volatile @Nullable Operation following;

    boolean canStart() {
        return true;
    }

    /** Whether it is likely to end sooner than another thread could be switched to. */
    boolean isBrief() {
        return true;
    }

    abstract void run();

    static final class Mark extends Operation {
        @Override
        void run() {}
    }

    static final class Copy extends Operation {
        private final long from;
        private final long to;
        private final long bytes;

        Copy(long from, long to, long bytes) {
            this.from = from;
            this.to = to;
            this.bytes = bytes;
        }

        @Override
        boolean isBrief() {
            return bytes <= BRIEF_BYTES;
        }

        @Override
        void run() {
            Libc.memcpy(to, from, bytes);
        }
    }

    static final class Fill extends Operation {
        /** Small enough to stay in the first-level cache while it is copied over a range. */
        private static final long PATTERN_BYTES = 16 << 10;

        private final long to;
        private final long pattern;
        private final int width;
        private final long bytes;

        Fill(long to, long pattern, int width, long count) {
            this.to = to;
            this.pattern = pattern;
            this.width = width;
            bytes = count * width;
        }

        @Override
        boolean isBrief() {
            return bytes <= BRIEF_BYTES;
        }

        @Override
        void run() {
            for (int i = 0; i < width; i++) {
                Libc.setByte(to + i, (byte) (pattern >> (8 * i)));
            }
            for (long done = width; done < bytes; ) {
                long piece = Math.min(Math.min(done, PATTERN_BYTES), bytes - done);
                Libc.memcpy(to + done, to, piece);
                done += piece;
            }
        }
    }

    static final class Launch extends Operation {
        private final KernelRunner runner;
        private final HostKernel kernel;
        private final Grid grid;
        private final long[] arguments;

        Launch(KernelRunner runner, HostKernel kernel, Grid grid, long[] arguments) {
            this.runner = runner;
            this.kernel = kernel;
            this.grid = grid;
            this.arguments = arguments;
        }

        @Override
        boolean isBrief() {
            return kernel.isLikelyBrief(grid);
        }

        @Override
        void run() {
            runner.run(kernel, grid, arguments);
        }
    }

    /** A target region's image does not say what it takes, so a launch brings a C function to call it, and its values. */
    static final class Region extends Operation {
        private final TargetRegion region;
        private final MemorySegment caller;
        private final long values;

        Region(TargetRegion region, long[] arguments) {
            this.region = region;
            caller = MemorySegment.ofAddress(arguments[0]);
            values = arguments[1];
        }

        @Override
        boolean isBrief() {
            return false;
        }

        @Override
        void run() {
            Libc.callKernel(caller, region.entry(), values, 0, 0);
        }
    }

    /** It can start once another queue's operation has ended, so no thread waits in it. */
    static final class Wait extends Operation {
        private final Progress other;
        private final long operation;

        Wait(Progress other, long operation) {
            this.other = other;
            this.operation = operation;
        }

        @Override
        boolean canStart() {
            return other.ended() >= operation;
        }

        @Override
        void run() {
            if (other.completed() < operation) {
                throw new DeviceLostException("it waited for a host device that has failed");
            }
        }
    }
}
