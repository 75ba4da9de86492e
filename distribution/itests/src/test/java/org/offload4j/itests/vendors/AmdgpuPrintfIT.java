package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** One process prints everything. A part's lines lie under its heading only if they came out before the wait returned. */
class AmdgpuPrintfIT {
    private static final Path KERNELS = Checkout.kernel("printing.c");
    private static final Map<String, List<String>> PARTS = new HashMap<>();
    private static String errors;

    @BeforeAll
    static void print(@TempDir Path folder) {
        Command.assumeInstalled("ld.lld-22");
        Command.assumePresent(Path.of("/usr/include/hsa/hsa_ext_amd.h"));
        Path program = Checkout.file("distribution/itests/src/test/programs/Printing.java");
        Command result = Command.offload(folder, "--stand-ins", "java", program.toString(), KERNELS.toString());
        errors = result.err();
        assertThat(result.status()).as(errors).isZero();
        Stream.of(result.out().split("(?m)^# ", -1))
                .skip(1)
                .map(part -> part.lines().toList())
                .forEach(lines -> PARTS.put(lines.getFirst(), lines.subList(1, lines.size())));
    }

    @Test
    void everyConversionPrintsWhatItDoesOnTheHost() {
        assertThat(PARTS.get("host"))
                .hasSize(13)
                .endsWith("in conversions")
                .isEqualTo(PARTS.get("amdgpu:0"))
                .isEqualTo(PARTS.get("amdgpu:1"));
    }

    @Test
    void linesOfManyWorkItemsAndQueuesComeOutWholeAndOnce() {
        assertThat(PARTS.get("count").stream().sorted())
                .containsExactlyElementsOf(IntStream.range(0, 3000)
                        .mapToObj(i -> "line " + i + " of many")
                        .sorted()
                        .toList());
    }

    @Test
    void theBufferIsUsedAgainOnceItHasBeenRead() {
        String padding = "x".repeat(100_003);
        assertThat(PARTS.get("around").stream().map(line -> line.replace(padding, "!")))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 90).mapToObj(i -> i + "!").toList());
    }

    @Test
    void whatDoesNotFitIsReportedAndLaterLinesStillComeOut() {
        assertThat(PARTS.get("too long")).containsExactly("line 0 of many");
        assertThat(errors).containsOnlyOnce("printf").contains("calls that did not fit: 1");
    }

    @Test
    void whatAKernelPrintedComesBeforeItsFault() {
        assertThat(PARTS.get("fault")).containsExactly("before the fault", "caught");
    }

    @Test
    void fromAConversionThatIsNotSupportedTheFormatIsPrintedAsItIs() {
        assertThat(PARTS.get("reloaded")).containsExactly("1 %n %s %y");
    }

    /** The backend gives a buffer to the kernels whose metadata asks for one. */
    @ParameterizedTest
    @ValueSource(strings = {"clang-19", "clang-22"})
    void itLinksWithoutALibraryAndOnlyAKernelThatPrintsAsksForABuffer(String clang, @TempDir Path folder) {
        Command.assumeInstalled(clang);
        String compile = clang + " -O3 -w -ffreestanding -nogpulib -nostdlib --target=amdgcn-amd-amdhsa -mcpu=gfx1201"
                + " -mcode-object-version=5 -I" + Checkout.file("device-rtl/include");
        Command.succeed(folder, compile + " -c -o k.o", KERNELS);
        Command.succeed(folder, "ld.lld-22 -shared -z defs k.o -o k.hsaco");
        assertThat(Command.succeed(folder, "grep -ao hidden_hostcall_buffer k.hsaco")
                        .lines())
                .hasSize(5);
        assertThat(Command.succeed(folder, compile + " -S -o -", Checkout.example("chains.c")))
                .doesNotContain("hidden_hostcall_buffer");
    }
}
