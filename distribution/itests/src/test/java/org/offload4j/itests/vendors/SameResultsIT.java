package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.StandIn;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.itests.support.Vendor;

/**
 * Random kernels give the same bits on the host, on PoCL and on the stand-ins that execute the GPU layers. For a longer
 * search, give the number of seeds in the property {@code seeds}.
 */
class SameResultsIT {
    private static final int KERNELS = 8;
    private static final int ITEMS = 16;

    @TempDir
    Path folder;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyDeviceAgreesWithTheHost(long seed) throws IOException {
        Command.assumeInstalled("ld.lld-22");
        Command.assumePresent(Path.of("/usr/include/hsa/hsa_ext_amd.h"));
        Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
        String text = new RandomKernels(seed).source(KERNELS);
        Path source = Files.writeString(folder.resolve("random.c"), text);
        try (StandIn _ = new StandIn(Vendor.CUDA);
                StandIn _ = new StandIn(Vendor.AMDGPU);
                var _ = SystemProperty.set("opencl.library", "libOpenCL.so.1");
                Offload offload = Offload.open()) {
            List<String> expected = results(offload.device("host"), source, seed);
            assertThat(expected.stream().map(line -> line.split(" is ", -1)[1]).distinct())
                    .hasSizeGreaterThan(expected.size() / 20);
            for (String device : List.of("opencl", "cuda", "amdgpu")) {
                List<String> found = results(offload.device(device), source, seed);
                assertThat(IntStream.range(0, found.size())
                                .filter(i -> !found.get(i).equals(expected.get(i)))
                                .mapToObj(i -> found.get(i) + ", but " + expected.get(i))
                                .limit(3))
                        .as("%s against the host, for%n%s", device, text)
                        .isEmpty();
            }
        }
    }

    /** AMD's stand-in runs only what has passed through its own script. */
    private Path buildForTheStandIn(Path source) {
        Command.succeed(
                folder,
                Checkout.file("distribution/stand-ins/clang.sh")
                        + " -O3 -w -ffreestanding -nogpulib --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nostdlib",
                "-DOFFLOAD_ALL_MATHS",
                "-I" + Checkout.file("device-rtl/include"),
                source,
                "-o",
                "image");
        return folder.resolve("image");
    }

    private List<String> results(Device device, Path source, long seed) {
        Program program =
                device.id().startsWith("amdgpu") ? device.load(buildForTheStandIn(source)) : device.compile(source);
        Random random = new Random(seed);
        try (DeviceQueue queue = device.newQueue()) {
            var integers = queue.upload(LongStream.generate(() -> random.nextLong() >> random.nextInt(64))
                    .limit(ITEMS)
                    .toArray());
            var reals = queue.upload(random.doubles(ITEMS, -200, 200).toArray());
            var out = queue.upload(new long[ITEMS * RandomKernels.RESULTS]);
            var realOut = queue.upload(new double[ITEMS * RandomKernels.RESULTS]);
            List<String> results = new ArrayList<>();
            for (int kernel = 0; kernel < KERNELS; kernel++) {
                queue.launch(program.kernel("k" + kernel), Grid.of(ITEMS), ITEMS, integers, reals, out, realOut);
                long[] first = queue.download(out);
                double[] second = queue.download(realOut);
                for (int i = 0; i < first.length; i++) {
                    results.add("result %d of k%d is %d and %s"
                            .formatted(i % RandomKernels.RESULTS, kernel, first[i], second[i]));
                }
            }
            return results;
        }
    }
}
