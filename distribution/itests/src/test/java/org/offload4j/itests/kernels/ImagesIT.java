package org.offload4j.itests.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Reads what the real tools write, and the other way round. */
class ImagesIT {
    private static final String ADVANCE = "advance[int index] [counter 4, primes 16, zeroed 16]";
    private static final Path GLOBALS =
            Checkout.file("bundles/selftest/src/main/resources/org/offload4j/selftest/globals.c");

    @TempDir
    static Path folder;

    private static Offload offload;

    @BeforeAll
    static void buildOneOfEachKind() throws IOException {
        Command.assumeInstalled("clang-offload-bundler-22");
        offload = Offload.open();
        Files.write(
                folder.resolve("ours.bin"),
                offload.images().compile(KernelSource.file(GLOBALS), List.of("host", "sm_80", "gfx942")));
        Command.succeed(
                folder,
                "llvm-offload-binary-22 ours.bin --image=file=host.so,arch=native --image=file=k.ptx,arch=sm_80 --image=file=k.hsaco,arch=gfx942");
        Files.writeString(folder.resolve("k.bc"), "BC and so on");
        Command.succeed(
                folder,
                "llvm-offload-binary-22 -o theirs.bin --image=file=k.bc,triple=nvptx64-nvidia-cuda,arch=sm_70"
                        + " --image=file=k.hsaco,triple=amdgcn-amd-amdhsa,arch=gfx942 --image=file=host.so,triple=x86_64-pc-linux-gnu");
        String bundle =
                "clang-offload-bundler-22 --type=o --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx942 --input=/dev/null --input=k.hsaco --output=";
        Command.succeed(folder, bundle + "plain.bundle");
        Command.succeed(folder, bundle + "small.bundle --compress");
        if (Command.hasCudaToolkit()) {
            Command.succeed(folder, "ptxas -arch=sm_90a k.ptx -o k.cubin");
            Command.succeed(folder, "nvcc -arch=sm_120 -fatbin -o zstd.fatbin", Checkout.kernel("foreign.cu"));
            Command.succeed(
                    folder,
                    "nvcc -arch=sm_80 -fatbin --compress-mode=speed -Xfatbin -compress-all -o lz4.fatbin",
                    Checkout.kernel("foreign.cu"));
        }
    }

    @AfterAll
    static void close() {
        if (offload != null) {
            offload.close();
        }
    }

    private static List<String> describe(String file) {
        return offload.images().inspect(folder.resolve(file)).stream()
                .map(image -> image.target() + ": "
                        + image.kernels().stream()
                                .map(kernel -> kernel.name() + kernel.parameters() + " ")
                                .collect(Collectors.joining())
                        + image.globals().stream()
                                .map(global -> global.name() + " " + global.bytes())
                                .toList())
                .toList();
    }

    private static String host() {
        return offload.device("host").info().architecture();
    }

    @Test
    void everyTargetCarriesTheSameSignatureAndGlobals() {
        assertThat(describe("ours.bin"))
                .containsExactly(host() + ": " + ADVANCE, "sm_80 PTX: " + ADVANCE, "gfx942: " + ADVANCE);
        assertThat(describe("plain.bundle"))
                .containsExactly("gfx942: " + ADVANCE)
                .isEqualTo(describe("small.bundle"));
    }

    @Test
    void theHostPicksItsImageFromWhatLlvmPacked() {
        assertThat(describe("theirs.bin")).hasSize(3).contains("nvptx64-nvidia-cuda sm_70 (bitcode): []");
        Device device = offload.device("host");
        assertThat(device.newQueue()
                        .download(device.load(folder.resolve("theirs.bin")).global("counter", int[].class)))
                .containsExactly(7);
        assertThatThrownBy(() -> device.load(folder.resolve("small.bundle")))
                .hasMessageEndingWith("was built for gfx942, but host:0 needs " + host());
    }

    @Test
    void anUndefinedFunctionIsRefusedForEveryTarget() {
        KernelSource source = KernelSource.text(
                "k.c", "#include <offload.h>\nint nowhere(int);\nOFFLOAD_KERNEL(k, int *o) { *o = nowhere(1); }");
        for (String target : List.of("host", "sm_80", "gfx942")) {
            assertThatThrownBy(() -> offload.images().compile(source, List.of(target)))
                    .hasMessageContaining("nowhere");
        }
    }

    @Test
    void readsWhatNvidiasToolsWrite() {
        assumeTrue(Command.hasCudaToolkit());
        assertThat(describe("k.cubin")).containsExactly("sm_90a cubin: " + ADVANCE);
        String common =
                "by_value[bytes[12] p1, bits64 p2] mixed[bits8 p1, %s p2, bits16 p3, bits64 p4] saxpy[%s p1, %s p2, bits64 p3, bits64 p4] [counter 4, table 16]";
        assertThat(describe("lz4.fatbin"))
                .containsExactly(
                        "sm_80 cubin: " + common.formatted("bits64", "bits32", "bits32"),
                        "sm_80 PTX: " + common.formatted("double", "int", "float"));
        assertThat(describe("zstd.fatbin"))
                .hasSize(2)
                .anyMatch(image -> image.startsWith("sm_120 cubin: by_value"))
                .anyMatch(image -> image.contains("saxpy[int p1, float p2, void *p3, void *p4]"));
    }

    @Test
    void readsAnAmdKernelFromAnotherLanguageAndAVeImage() throws IOException {
        Files.writeString(
                folder.resolve("k.cl"),
                "kernel void k(global const int *in, global int *out, short add) { *out = *in + add; }");
        Command.succeed(
                folder, "clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx90a:xnack- -nogpulib -O2 k.cl -o cl.hsaco");
        assertThat(describe("cl.hsaco"))
                .singleElement()
                .asString()
                .startsWith("gfx90a:xnack-: k[const void *p1, void *p2, bits16 p3]");
        // Only NEC's tools can link for the Vector Engine, so a host image gets its machine number.
        byte[] relabelled = Files.readAllBytes(folder.resolve("host.so"));
        relabelled[18] = (byte) 251;
        Files.write(folder.resolve("ve.so"), relabelled);
        assertThat(describe("ve.so")).containsExactly("ve: " + ADVANCE);
    }

    @Test
    void anImageForABetterCpuIsRefusedOrPassedOver() throws IOException {
        assumeTrue(host().equals("x86_64"));
        // No CPU has both of these.
        Command.succeed(
                folder,
                "cc -shared -fPIC -mavx512f -mxop -o future.so",
                "-I" + Checkout.file("device-rtl/include"),
                Checkout.example("saxpy.c"));
        Device device = offload.device("host");
        assertThatThrownBy(() -> device.load(folder.resolve("future.so")))
                .hasMessageMatching(".*built for x86_64 with .*(xop|avx512f).* needs x86_64 without those features");
        Command.succeed(folder, "llvm-offload-binary-22 -o both.bin --image=file=future.so,triple=x86_64-pc-linux-gnu");
        Files.write(
                folder.resolve("both.bin"),
                offload.images().compile(KernelSource.file(GLOBALS), List.of("x86-64")),
                StandardOpenOption.APPEND);
        assertThat(device.load(folder.resolve("both.bin")).kernelNames()).containsExactly("advance");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "host.so",
                "k.ptx",
                "k.hsaco",
                "k.cubin",
                "theirs.bin",
                "plain.bundle",
                "small.bundle",
                "zstd.fatbin",
                "lz4.fatbin"
            })
    void anyBytesGiveAResultOrARefusal(String sample) throws IOException {
        assumeTrue(Files.exists(folder.resolve(sample)));
        byte[] whole = Files.readAllBytes(folder.resolve(sample));
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Random random = new Random(sample.hashCode());
        int refused = 0;
        for (int round = 0; round < 1500; round++) {
            Path file = Files.write(folder.resolve("damaged"), damage(whole, random));
            long allocated = threads.getCurrentThreadAllocatedBytes();
            try {
                assertThat(offload.images().inspect(file)).isNotEmpty();
            } catch (OffloadException e) {
                assertThat(e.code()).isEqualTo(ErrorCode.INVALID_IMAGE);
                assertThat(e.getMessage()).hasLineCount(1);
                refused++;
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - allocated).isLessThan(32 << 20);
            Files.delete(file);
        }
        assertThat(refused).isGreaterThan(100);
    }

    /** Favours both ends of the file, where headers and tables are, and the values that break arithmetic. */
    private static byte[] damage(byte[] whole, Random random) {
        ByteBuffer bytes = ByteBuffer.wrap(whole.clone()).order(ByteOrder.LITTLE_ENDIAN);
        long[] values = {
            0,
            -1,
            1,
            Long.MAX_VALUE,
            Long.MIN_VALUE,
            Integer.MAX_VALUE,
            1 << 29,
            whole.length,
            random.nextLong(),
            random.nextInt(whole.length)
        };
        for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
            int distance = random.nextInt(Math.min(whole.length - 8, 64 << random.nextInt(10)));
            int at = random.nextBoolean() ? distance : whole.length - 8 - distance;
            long value = values[random.nextInt(values.length)];
            switch (random.nextInt(3)) {
                case 0 -> bytes.put(at, (byte) random.nextInt());
                case 1 -> bytes.putInt(at & -4, (int) value);
                default -> bytes.putLong(at & -8, value);
            }
        }
        return Arrays.copyOf(bytes.array(), random.nextInt(8) == 0 ? random.nextInt(whole.length) : whole.length);
    }
}
