package org.offload4j.report;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.offload4j.Capability;

/**
 * A row of the benchmark.
 *
 * @param name its name, here and in {@code cuda/peer.cpp} or {@code cuda/libraries.cu}
 * @param kind how it is sized, shown and judged
 * @param bytes the device memory that one element takes
 * @param needs what the device must have
 * @param maker prepares our side
 */
record Row(String name, Kind kind, int bytes, Set<Capability> needs, Workload.Maker maker) {
    static final List<Row> ALL = List.of(
            new Row("launch", Kind.LAUNCH, 0, (device, count) -> new Launches(device, count, true)),
            new Row("pipelined", Kind.PIPELINED, 0, (device, count) -> new Launches(device, count, false)),
            new Row("pinned-in", Kind.COPY, 4, Copies.ofPinned(Copies.Direction.IN)),
            new Row("pinned-out", Kind.COPY, 4, Copies.ofPinned(Copies.Direction.OUT)),
            new Row("array-in", Kind.COPY, 4, Copies.ofArray(Copies.Direction.IN)),
            new Row("array-out", Kind.COPY, 4, Copies.ofArray(Copies.Direction.OUT)),
            new Row("saxpy", Kind.KERNEL, 8, Saxpy::new),
            new Row("black-scholes", Kind.KERNEL, 20, BlackScholes::new),
            new Row("reduce", Kind.KERNEL, 4, Set.of(Capability.BARRIERS), Reduction::new),
            new Row("malloc", Kind.MALLOC, 76, Set.of(Capability.HEAP), Allocations::new),
            new Row("ops-sum", Kind.OPERATION, 4, Operations::sum),
            new Row("ops-prefix-sum", Kind.OPERATION, 8, Operations::prefixSum),
            new Row("ops-sort", Kind.OPERATION, 12, Operations::sort),
            new Row("ops-matmul", Kind.OPERATION, 12, Operations::matmul));

    Row(String name, Kind kind, int bytes, Workload.Maker maker) {
        this(name, kind, bytes, Set.of(), maker);
    }

    /** At full size, one array of a copy or a kernel has 256 MiB, which is five times the L2 cache of an H100. */
    enum Kind {
        LAUNCH(1 << 8, "at most 1.10"),
        PIPELINED(1 << 10, "none"),
        COPY(1 << 26, "at most 1.05"),
        KERNEL(1 << 26, "at most 1.05"),
        MALLOC(1 << 18, "below 1"),
        OPERATION(1 << 24, "none");

        final int fullSize;
        final String target;

        Kind(int fullSize, String target) {
            this.fullSize = fullSize;
            this.target = target;
        }

        /** Judges our time as a share of the peer's. */
        Result.Verdict judge(double ratio) {
            return switch (this) {
                case LAUNCH -> metIf(ratio <= 1.10);
                case PIPELINED, OPERATION -> Result.Verdict.PASSED;
                case COPY, KERNEL -> metIf(ratio <= 1.05);
                case MALLOC -> metIf(ratio < 1);
            };
        }

        private static Result.Verdict metIf(boolean met) {
            return met ? Result.Verdict.MET : Result.Verdict.MISSED;
        }
    }

    /** A sample's time as the reader wants it: for one operation, and as a bandwidth where that means something. */
    String figure(long sampleNanos, int size) {
        double nanos = (double) sampleNanos;
        return switch (kind) {
            case LAUNCH, PIPELINED -> time(nanos / size);
            case COPY -> time(nanos) + String.format(Locale.ROOT, " (%.1f GB/s)", (double) bytes * size / nanos);
            case KERNEL -> time(nanos / Workload.LAUNCHES);
            case MALLOC, OPERATION -> time(nanos);
        };
    }

    /** What the figure is the time of. */
    String describe(int size) {
        String what = switch (kind) {
            case LAUNCH -> "each of " + size + " launches with its wait";
            case PIPELINED -> "each of " + size + " launches before one wait";
            case COPY -> "a copy of " + (long) bytes * size / 1024 + " KiB";
            case KERNEL -> "a launch on " + size + " elements";
            case MALLOC -> size + " blocks, allocated and freed";
            case OPERATION -> "one call on " + size + " elements";
        };
        return size == kind.fullSize ? what : what + " (1/" + kind.fullSize / size + " of the full size)";
    }

    private static String time(double nanos) {
        return nanos < 1e6
                ? String.format(Locale.ROOT, "%.2f us", nanos / 1e3)
                : String.format(Locale.ROOT, "%.2f ms", nanos / 1e6);
    }
}
