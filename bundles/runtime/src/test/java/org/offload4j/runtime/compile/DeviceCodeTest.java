package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.runtime.image.Image;
import org.offload4j.spi.CodeFormat;

/** The compilers here are shell commands, whose image is text. */
class DeviceCodeTest {
    private static final KernelSource SOURCE = KernelSource.text("k.c", "#include <offload.h>\n");

    @TempDir
    Path folder;

    private KernelCompiler compiler() {
        return new KernelCompiler(Map.of(
                "PATH",
                "/usr/bin:/bin",
                "OFFLOAD_CACHE",
                folder.resolve("cache").toString()));
    }

    private static CodeFormat format(String name, String script) {
        return new CodeFormat("acme1", name, List.of("sh", "-c", script), "");
    }

    private static DeviceCode device(String architecture, CodeFormat... formats) {
        DeviceInfo info = new DeviceInfo("Acme", "0", DeviceInfo.Type.GPU, architecture, 1, 1, Set.of());
        return DeviceCode.of("acme:0", info, List.of(formats));
    }

    private String compile(CodeFormat format, KernelSource source) {
        return new String(
                device("acme1", format).compile(source, compiler(), _ -> {}).bytes(), UTF_8);
    }

    private static void assertFails(ThrowingCallable call, ErrorCode code, String words) {
        assertThatThrownBy(call).hasMessageContaining(words).hasFieldOrPropertyWithValue("code", code);
    }

    @Test
    void theCacheNoticesTheFormatTheCommandTheLayerAndTheHeaders() throws IOException {
        Path runs = folder.resolve("runs");
        Path script = Files.writeString(folder.resolve("acmecc"), "echo >> '" + runs + "'; cp kernels.c image");
        Path header = Files.writeString(folder.resolve("k.h"), "first header");
        KernelSource source =
                KernelSource.file(Files.writeString(folder.resolve("k.c"), "#include <offload.h>\n#include \"k.h\""));
        List<String> command = List.of("sh", script.toString());
        CodeFormat format = new CodeFormat("acme1", "a", command, "first layer");
        assertThat(compile(format, source))
                .contains("first layer", "first header")
                .isEqualTo(compile(format, source));
        assertThat(runs).hasSize(1);

        assertThat(compile(new CodeFormat("acme1", "a", command, "second layer"), source))
                .contains("second layer");
        compile(new CodeFormat("acme1", "b", command, "first layer"), source);
        compile(new CodeFormat("acme1", "a", List.of("sh", script.toString(), "-O2"), "first layer"), source);
        Files.writeString(script, "\n", StandardOpenOption.APPEND);
        compile(format, source);
        Files.writeString(header, "second header");
        assertThat(compile(format, source)).contains("second header");
        assertThat(runs).hasSize(6);
    }

    @Test
    void saysWhatIsWrongWithACompiler() {
        assertFails(
                () -> compile(new CodeFormat("acme1", "a", List.of("acmecc"), ""), SOURCE),
                ErrorCode.COMPILE_FAILED,
                "the compiler for acme1, acmecc, is not on the PATH");
        assertFails(
                () -> compile(format("a", "echo hello; echo 'k.c:1: error: no licence'; exit 3"), SOURCE),
                ErrorCode.COMPILE_FAILED,
                "k.c did not compile: k.c:1: error: no licence");
        assertFails(() -> compile(format("a", "exit 3"), SOURCE), ErrorCode.COMPILE_FAILED, "ended with status 3");
        assertFails(() -> compile(format("a", "cat"), SOURCE), ErrorCode.COMPILE_FAILED, "wrote no file named image");
    }

    @Test
    void refusesASourceThatWouldMeanSomethingElse() {
        CodeFormat format = format("a", "echo > image");
        assertFails(() -> compile(format, KernelSource.text("k.cu", "")), ErrorCode.UNSUPPORTED, "not for acme1");
        assertFails(
                () -> compile(format, KernelSource.text("k.c", "#if __has_include(<k.h>)\n#endif")),
                ErrorCode.UNSUPPORTED,
                "__has_include");
    }

    @Test
    @Timeout(60)
    void anInterruptEndsACompilerThatIgnoresSignals() throws Exception {
        Path ids = folder.resolve("ids");
        CodeFormat stuck = format("a", "trap '' TERM; sleep 600 & echo $$ $! $PWD > ids; mv ids '" + ids + "'; wait");
        FutureTask<String> compiling = new FutureTask<>(() -> compile(stuck, SOURCE));
        Thread thread = Thread.ofPlatform().start(compiling);
        while (!Files.exists(ids) && !compiling.isDone()) {
            Thread.sleep(5);
        }
        String[] words = Files.readString(ids).strip().split(" ", 3);
        thread.interrupt();
        assertThatThrownBy(compiling::get).cause().hasFieldOrPropertyWithValue("code", ErrorCode.INTERRUPTED);
        assertThat(Path.of(words[2])).doesNotExist();
        for (String id : List.of(words[0], words[1])) {
            // A process that has ended has no executable, even if no one has reaped it yet.
            while (Files.exists(Path.of("/proc", id, "exe"))) {
                Thread.sleep(5);
            }
        }
    }

    @Test
    void aDeviceTakesOnlyItsOwnFormatFromAContainer() {
        CodeFormat a = format("a", "printf 'one offload__uses_heap' > image");
        CodeFormat b = format("b", "printf two > image");
        byte[] both = new ImageTools(compiler(), () -> List.of(a, b, a)).compile(SOURCE, List.of("acme1"));

        Image first = device("acme1", a).read("k.bin", both);
        assertThat(first.bytes()).asString(UTF_8).startsWith("one");
        assertThat(first.marks()).containsExactly(Image.Mark.USES_HEAP);
        assertThat(device("acme1", b).read("k.bin", both).bytes())
                .asString(UTF_8)
                .isEqualTo("two");
        assertFails(
                () -> device("acme1", format("c", "")).read("k.bin", both),
                ErrorCode.INVALID_IMAGE,
                "k.bin was built for acme1 a, acme1 b, but acme:0 needs acme1 c");
        assertFails(() -> device("acme1").read("k.bin", both), ErrorCode.INVALID_IMAGE, "needs acme1");
        assertFails(
                () -> device("acme1", a).read("k.bin", first.bytes()), ErrorCode.INVALID_IMAGE, "offload container");
        assertFails(
                () -> device("acme1", a).read("k.bin", Arrays.copyOf(both, both.length - 8)),
                ErrorCode.INVALID_IMAGE,
                "truncated");
    }

    @Test
    void aReleasedOpenClBackendStillGetsSource() {
        DeviceCode released = device("opencl");
        assertThat(released.compile(SOURCE, compiler(), _ -> {}).bytes())
                .asString(UTF_8)
                .contains("#define OFFLOAD_H");
        assertFails(() -> released.read("k.bin", new byte[1]), ErrorCode.UNSUPPORTED, "takes no built images");
        assertThat(released.mismatchWith(device("opencl", new CodeFormat("opencl", "opencl-c", List.of(), ""))))
                .isEmpty();
    }
}
