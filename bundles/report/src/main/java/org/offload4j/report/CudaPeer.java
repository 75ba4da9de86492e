package org.offload4j.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The benchmark in CUDA C. The first row that needs a program builds it in the scratch folder. */
final class CudaPeer {
    private static final Path PROGRAM = Path.of("peer").toAbsolutePath();
    private static final Path LIBRARIES = Path.of("libraries").toAbsolutePath();
    private static final String PTX = "portable.ptx";
    private static final String CUBIN = "kernels.cubin";

    /** Every driver of CUDA 12 takes this version of PTX, which knows the GPUs up to {@link #NEWEST_SM}. */
    private static final String OLD_PTX = "7.8";

    private static final int NEWEST_SM = 90;
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final Pattern RESULT = Pattern.compile("result (\\d+) (.*)");

    /**
     * A measurement.
     *
     * @param nanos the time of the median sample, or 0 if the library for it is not installed
     * @param note how the peer ran
     */
    record Time(long nanos, String note) {}

    private CudaPeer() {}

    /** Builds the driver API's program for an architecture such as {@code sm_90}, unless that has been done. */
    private static void build(String architecture) throws IOException, InterruptedException {
        if (!Files.exists(PROGRAM)) {
            unpack("kernels.cu", "peer.cpp", "timing.h");
            int sm = Math.min(Integer.parseInt(architecture.replaceAll("\\D", "")), NEWEST_SM);
            succeed("nvcc", nvcc("-ptx", "-arch=compute_" + sm, "kernels.cu", "-o", "kernels.ptx"));
            String ptx = Files.readString(Path.of("kernels.ptx"));
            Files.writeString(Path.of(PTX), ptx.replaceFirst("(?m)^\\.version .*", ".version " + OLD_PTX));
            // The cubin is only for a driver that refuses the PTX, so it does not matter if nvcc cannot make one.
            var _ = Child.run(nvcc("-cubin", "-arch=" + architecture, "kernels.ptx", "-o", CUBIN), LIMIT);
            succeed("nvcc", nvcc("-O2", "-cudart", "none", "peer.cpp", "-ldl", "-o", "peer.draft"));
            Files.move(Path.of("peer.draft"), PROGRAM);
        }
    }

    private static void buildLibraries(String architecture) throws IOException, InterruptedException {
        if (!Files.exists(LIBRARIES)) {
            unpack("libraries.cu", "timing.h");
            // A toolkit's cuBLAS is often not on the system's path.
            Path toolkit = Path.of(nvcc().getFirst()).toRealPath().resolveSibling("../lib64");
            succeed(
                    "nvcc",
                    nvcc(
                            "-O2",
                            "-arch=" + architecture,
                            "libraries.cu",
                            "-ldl",
                            "-Xlinker",
                            "-rpath=" + toolkit,
                            "-o",
                            "libraries.draft"));
            Files.move(Path.of("libraries.draft"), LIBRARIES);
        }
    }

    private static void unpack(String... files) throws IOException {
        for (String file : files) {
            Files.write(Path.of(file), Kernels.resource("cuda/" + file));
        }
    }

    static Time measure(String architecture, String library, String deviceId, Row row, int size)
            throws IOException, InterruptedException {
        String ordinal = deviceId.substring(deviceId.indexOf(':') + 1);
        List<String> command = new ArrayList<>();
        if (row.kind() == Row.Kind.OPERATION) {
            buildLibraries(architecture);
            command.addAll(List.of(LIBRARIES.toString(), ordinal));
        } else {
            build(architecture);
            command.addAll(List.of(PROGRAM.toString(), library, ordinal, PTX, CUBIN));
        }
        command.addAll(List.of(
                row.name(),
                String.valueOf(size),
                String.valueOf(Timing.measuringTime().toMillis())));
        return succeed("CUDA C", command).stream()
                .map(RESULT::matcher)
                .filter(Matcher::matches)
                .map(result -> new Time(Long.parseLong(result.group(1)), result.group(2)))
                .findFirst()
                .orElseThrow(() -> new Failure("CUDA C gave no result"));
    }

    private static List<String> nvcc(String... arguments) {
        return Compiler.NVCC.command(arguments).orElseThrow();
    }

    /** Returns a command's output. All but a result also goes to the report, for its warnings and errors. */
    private static List<String> succeed(String who, List<String> command) throws IOException, InterruptedException {
        Child.End end = Child.run(command, LIMIT);
        end.output().stream().filter(RESULT.asMatchPredicate().negate()).forEach(System.err::println);
        Failure.unless(end.status() == 0, who + " " + end.describe());
        return end.output();
    }
}
