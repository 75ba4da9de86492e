package org.offload4j.report;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.offload4j.Device;
import org.offload4j.DeviceInfo;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.spi.Setting;

/** Measures one row: our side, and then CUDA C at the same size where there is nvcc. */
final class Benchmark {
    /** The share of the device's memory, and of the Java heap, that a row's buffers and one of its arrays may take. */
    private static final int MEMORY_DIVISOR = 4;

    private Benchmark() {}

    static void run(Row row, Trial trial) throws InterruptedException {
        DeviceInfo info = trial.device().info();
        if (!info.capabilities().containsAll(row.needs())) {
            trial.skip("the device lacks " + row.needs());
            return;
        }
        int size = Timing.size(trial, row.maker(), largestSize(row, info));
        long nanos;
        try (Offload scope = trial.offload().newScope()) {
            Device device = scope.device(trial.deviceName());
            // The smaller sizes' memory goes back, so that the buffers come fresh from the driver, as the peer's do.
            device.trim();
            Workload workload = row.maker().make(device, size);
            nanos = Timing.measure(workload);
            workload.verify();
        }
        trial.results().accept(compare(row, trial, info, size, nanos));
    }

    private static int largestSize(Row row, DeviceInfo info) {
        long onDevice = info.memoryBytes() / MEMORY_DIVISOR / Math.max(1, row.bytes());
        long inJava = Runtime.getRuntime().maxMemory() / MEMORY_DIVISOR / Float.BYTES;
        return Integer.highestOneBit(Math.clamp(Math.min(onDevice, inJava), 1, row.kind().fullSize));
    }

    private static Result compare(Row row, Trial trial, DeviceInfo info, int size, long nanos)
            throws InterruptedException {
        String ours = row.figure(nanos, size);
        String what = row.describe(size);
        List<String> alone = List.of(ours);
        if (!trial.backend().equals("cuda")) {
            return new Result(row.name(), Result.Verdict.PASSED, what, alone);
        } else if (Compiler.NVCC.command().isEmpty()) {
            return new Result(row.name(), Result.Verdict.PASSED, what + "; no nvcc to build CUDA C with", alone);
        } else if (row.kind() == Row.Kind.OPERATION
                && Setting.ofBackend("cuda", "library").isPresent()) {
            return new Result(
                    row.name(), Result.Verdict.PASSED, what + "; CUB and cuBLAS use only the system's driver", alone);
        }
        try {
            String library = Drivers.cudaLibrary();
            // That releases our context, so that the peer has the card to itself as we had.
            trial.offload().backends().stop(trial.backend());
            CudaPeer.Time peer = CudaPeer.measure(info.architecture(), library, trial.deviceName(), row, size);
            if (peer.nanos() == 0) {
                return new Result(row.name(), Result.Verdict.PASSED, what + "; CUDA C " + peer.note(), alone);
            }
            double ratio = (double) nanos / peer.nanos();
            return new Result(
                    row.name(),
                    row.kind().judge(ratio),
                    what + "; CUDA C " + peer.note(),
                    List.of(
                            ours,
                            row.figure(peer.nanos(), size),
                            String.format(Locale.ROOT, "%.3f", ratio),
                            row.kind().target));
        } catch (Failure | OffloadException | IOException e) {
            return new Result(row.name(), Result.Verdict.FAILED, what + "; " + Failure.describe(e), alone);
        }
    }
}
