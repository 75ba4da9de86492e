package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.KernelSource;

class LineTablesTest {
    /** The second kernel has a mark like those in a translation from Java. */
    private static final String SOURCE = """
        #include <offload.h>
        OFFLOAD_KERNEL(divide, __global int *x) {
            x[0] /= x[1];
        }
        OFFLOAD_KERNEL(remain, __global int *x) {
        #line 70 "Kernels.java"
            x[0] %= x[1];
        }
        """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"cc", "clang-22"})
    void aHostImageGivesSourceLinesAndIsTheSameWhereverItIsBuilt(String compiler) throws Exception {
        assumeTrue(!shell("command -v " + compiler).isEmpty());
        Path file =
                Files.writeString(Files.createDirectory(folder.resolve("a=b c")).resolve("k.c"), SOURCE);
        byte[] image = compile(compiler, KernelSource.file(file));
        assertThat(compile(compiler, KernelSource.text("k.c", SOURCE))).isEqualTo(image);
        assertThat(new String(image, ISO_8859_1)).doesNotContain("offload4j-compile", folder.toString());

        Files.write(folder.resolve("image"), image);
        assertThat(shell("objdump -d image | awk '/\\t[is]div/ { print $1 }' | tr -d : | addr2line -i -f -e image"))
                .anyMatch(line -> line.matches("[./]*k\\.c:3\\b.*"))
                .anyMatch(line -> line.matches("[./]*Kernels\\.java:70\\b.*"));
    }

    private byte[] compile(String compiler, KernelSource source) throws IOException {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.put("CC", compiler);
        environment.put(
                "OFFLOAD_CACHE", Files.createTempDirectory(folder, "cache").toString());
        return new KernelCompiler(environment).compile(source, "host");
    }

    private List<String> shell(String command) throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        new ProcessBuilder("sh", "-c", command)
                .directory(folder.toFile())
                .redirectOutput(output.toFile())
                .start()
                .waitFor();
        return Files.readAllLines(output);
    }
}
