package org.offload4j.benchmarks;

import java.util.ArrayList;
import java.util.List;
import org.offload4j.Offload;

/** The rows for backends other than the host. "Overhead" is the host's side of a launch and a wait, over a stand-in. */
final class BackendComparisons {
    private BackendComparisons() {}

    static List<Comparison> all() {
        Ours overhead = new Ours(Accelerators.class, "launchAndWait");
        Ours cuda = overhead.with("device", "stand-in cuda");
        List<Comparison> rows = new ArrayList<>(List.of(
                new Comparison(
                        "CUDA host-side overhead", cuda, "liboffload", Peer.liboffload("cuda", StandIns.ptx()), 1),
                new Comparison(
                        "CUDA host-side overhead", cuda, "JCuda", new Ours(JCudaLaunches.class, "launchAndWait"), 0.1),
                new Comparison(
                        "AMDGPU host-side overhead",
                        overhead.with("device", "stand-in amdgpu"),
                        "liboffload",
                        Peer.liboffload("amdgpu", StandIns.codeObject()),
                        1),
                new Comparison(
                        "VE host-side overhead",
                        overhead.with("device", "stand-in ve"),
                        "C, same calls",
                        Peer.veo(),
                        1.5)));
        rows.addAll(onPocl("launch and wait", "smallLaunch", 1));
        rows.addAll(onPocl("saxpy, 16 Mi floats", "saxpy", 16 << 20));
        rows.add(new Comparison(
                "OpenCL allocate, write and free 1 KiB",
                onPocl("smallBuffer"),
                "JOCL",
                new Ours(JoclWork.class, "smallBuffer"),
                0.5));
        try (Offload offload = Offload.open()) {
            offload.devices().stream()
                    .filter(device -> device.id().equals("cuda:0"))
                    .forEach(gpu -> rows.addAll(onGpu(gpu.info().name())));
        }
        return rows;
    }

    private static List<Comparison> onGpu(String name) {
        return List.of(
                onGpu(name + ", launch and wait", "launchAndWait", "launch"),
                onGpu(name + ", 64 MiB pinned in", "copyIn", "in"),
                onGpu(name + ", 64 MiB pinned out", "copyOut", "out"));
    }

    private static Comparison onGpu(String work, String method, String peer) {
        return new Comparison(
                work,
                new Ours(Accelerators.class, method).with("device", "cuda"),
                "C, driver API",
                Peer.cuda(peer),
                Double.NaN);
    }

    private static Ours onPocl(String method) {
        return new Ours(Accelerators.class, method).with("device", "opencl");
    }

    private static List<Comparison> onPocl(String work, String method, long floats) {
        return List.of(
                new Comparison("OpenCL " + work, onPocl(method), "C", Peer.pocl("saxpy", Long.toString(floats)), 1.1),
                new Comparison(
                        "OpenCL " + work,
                        onPocl(method),
                        "JOCL",
                        new Ours(JoclWork.class, "saxpy").with("floats", floats),
                        1));
    }
}
