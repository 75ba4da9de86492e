package org.offload4j.runtime.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.ImageFile;

class KernelCompilerTest {
    @TempDir
    Path folder;

    private final Map<String, String> environment = new HashMap<>(System.getenv());
    private Path compiler;
    private Path source;

    @BeforeEach
    void useACompilerThatCountsItsRuns() throws IOException {
        compiler = folder.resolve("counting-cc");
        Files.writeString(compiler, "#!/bin/sh\necho >> '" + folder.resolve("runs") + "'\nexec cc \"$@\"\n");
        Files.setPosixFilePermissions(compiler, PosixFilePermissions.fromString("rwx------"));
        environment.put("CC", compiler.toString());
        environment.put("OFFLOAD_CACHE", folder.resolve("cache").toString());
        source = sources("my kernels", "first");
    }

    private Path sources(String name, String kernel) throws IOException {
        Path sources = Files.createDirectories(folder.resolve(name));
        Files.writeString(sources.resolve("the $name#.h"), "#define KERNEL OFFLOAD_KERNEL(" + kernel + ") {}\n");
        return Files.writeString(
                sources.resolve("-k 1.c"), "#include <offload.h>\n#include \"the $name#.h\"\nKERNEL\n");
    }

    private Set<String> kernelsOf(Path file) {
        return kernelsOf(KernelSource.file(file));
    }

    private Set<String> kernelsOf(KernelSource given) {
        byte[] image = new KernelCompiler(environment).compile(given, "host");
        return ImageFile.parse("image", image).images().getFirst().kernels().keySet();
    }

    private long runs() throws IOException {
        return Files.size(folder.resolve("runs"));
    }

    @Test
    void cachesByContentWhereverTheFilesAre() throws IOException {
        assertThat(kernelsOf(source)).containsExactly("first");
        assertThat(kernelsOf(source)).containsExactly("first");
        assertThat(kernelsOf(sources("copy", "first"))).containsExactly("first");
        assertThat(runs()).isOne();
    }

    @Test
    void noticesAChangedHeaderSourceOrCompiler() throws IOException {
        kernelsOf(source);
        assertThat(kernelsOf(sources("my kernels", "other"))).containsExactly("other");
        Files.writeString(source, Files.readString(source) + "OFFLOAD_KERNEL(second) {}\n");
        assertThat(kernelsOf(source)).containsExactly("other", "second");
        Files.writeString(compiler, Files.readString(compiler) + "\n");
        kernelsOf(source);
        assertThat(runs()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"extra.h\"", "<extra.h>", "NAME"})
    void noticesAProbedHeaderComeAndGo(String name) throws IOException {
        Path headers = Files.createDirectory(folder.resolve("headers"));
        Files.writeString(source.resolveSibling("the $name#.h"), """
            #define NAME "extra.h"
            #if defined(__has_include) && __has_include(%s)
            #define KERNEL OFFLOAD_KERNEL(with) {}
            #else
            #define KERNEL OFFLOAD_KERNEL(without) {}
            #endif
            """.formatted(name));
        KernelSource probing = KernelSource.file(source).include(headers);
        Path extra = name.startsWith("<") ? headers.resolve("extra.h") : source.resolveSibling("extra.h");
        assertThat(kernelsOf(probing)).containsExactly("without");
        assertThat(kernelsOf(probing)).containsExactly("without");
        assertThat(runs()).isEqualTo(name.equals("NAME") ? 2 : 1);
        Files.createFile(extra);
        assertThat(kernelsOf(probing)).containsExactly("with");
        Files.delete(extra);
        assertThat(kernelsOf(probing)).containsExactly("without");
    }

    @Test
    void takesTextDefinitionsAndIncludeFolders() throws IOException {
        Path first = Files.createDirectory(folder.resolve("first"));
        Path second = Files.createDirectory(folder.resolve("second"));
        Files.writeString(second.resolve("k.h"), "#define KERNEL(name) OFFLOAD_KERNEL(name) {}");
        KernelSource text = KernelSource.text("k.c", "#include <offload.h>\n#include <k.h>\nKERNEL(NAME)")
                .include(first)
                .include(second);
        assertThat(kernelsOf(text.define("NAME", "a"))).containsExactly("a");
        assertThat(kernelsOf(text.define("NAME", "b"))).containsExactly("b");
        assertThat(kernelsOf(text.define("NAME", "a"))).containsExactly("a");
        assertThat(runs()).isEqualTo(2);
        Files.writeString(first.resolve("k.h"), "#define KERNEL(name) OFFLOAD_KERNEL(hidden) {}");
        assertThat(kernelsOf(text.define("NAME", "a"))).containsExactly("hidden");
        assertThatThrownBy(() -> kernelsOf(text.include(folder.resolve("absent"))))
                .hasMessageStartingWith("no such include folder");
        assertThatThrownBy(() -> text.define("A B", 1)).hasMessageContaining("not a name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CPATH", "C_INCLUDE_PATH"})
    void noticesHeadersThatTheEnvironmentLeadsTo(String variable) throws IOException {
        Path header = source.resolveSibling("the $name#.h");
        Files.delete(header);
        for (String kernel : List.of("a", "b")) {
            environment.put(variable, sources(kernel, kernel).getParent().toString());
            assertThat(kernelsOf(source)).containsExactly(kernel);
        }
        sources("b", "edited");
        assertThat(kernelsOf(source)).containsExactly("edited");
        sources("my kernels", "beside");
        assertThat(kernelsOf(source)).containsExactly("beside");
    }

    @Test
    void noticesANewHeaderBesideTheOneThatIncludesIt() throws IOException {
        Path sub = Files.createDirectory(source.resolveSibling("sub"));
        Files.writeString(sub.resolve("a.h"), "#include \"the $name#.h\"");
        Files.writeString(source, "#include <offload.h>\n#include \"sub/a.h\"\nKERNEL");
        KernelSource given =
                KernelSource.file(source).include(sources("far", "far").getParent());
        assertThat(kernelsOf(given)).containsExactly("far");
        sources("my kernels/sub", "near");
        assertThat(kernelsOf(given)).containsExactly("near");
    }

    @Test
    void fastMathIsPartOfTheKey() throws IOException {
        Files.writeString(source, """
            #include <offload.h>
            #ifdef __ASSOCIATIVE_MATH__
            OFFLOAD_KERNEL(fast) {}
            #else
            OFFLOAD_KERNEL(exact) {}
            #endif
            """);
        assertThat(kernelsOf(source)).containsExactly("exact");
        assertThat(kernelsOf(KernelSource.file(source).fastMath())).containsExactly("fast");
        assertThat(kernelsOf(source)).containsExactly("exact");
        assertThat(runs()).isEqualTo(2);
    }

    @Test
    void aWarmCacheNeedsNeitherTheCompilerNorItsHeaders() throws IOException {
        Path own = Files.createDirectory(folder.resolve("the compiler's"));
        Files.writeString(own.resolve("builtin.h"), "OFFLOAD_KERNEL(old) {}");
        Files.writeString(compiler, Files.readString(compiler).replace("exec cc", "exec cc -isystem \"" + own + "\""));
        Files.writeString(source, Files.readString(source) + "#include <builtin.h>\n");
        assertThat(kernelsOf(source)).containsExactly("first", "old");
        String script = Files.readString(compiler);

        Files.delete(compiler);
        Files.delete(own.resolve("builtin.h"));
        assertThat(kernelsOf(source)).containsExactly("first", "old");

        Files.writeString(own.resolve("builtin.h"), "OFFLOAD_KERNEL(old) {}");
        Files.writeString(compiler, script.replace("exec cc", "exec cc -Dfirst=newer"));
        Files.setPosixFilePermissions(compiler, PosixFilePermissions.fromString("rwx------"));
        assertThat(kernelsOf(source)).containsExactly("newer", "old");
        Files.delete(compiler);
        assertThat(kernelsOf(source)).containsExactly("newer", "old");
        assertThat(runs()).isEqualTo(2);
    }

    @Test
    void withoutACompilerOnlyTheSameRequestIsServed() throws IOException {
        Path headers = Files.createDirectory(folder.resolve("headers"));
        Path far = Files.createFile(headers.resolve("far.h"));
        Files.writeString(source, Files.readString(source) + "#include <far.h>\n");
        KernelSource given = KernelSource.file(source).include(headers);
        kernelsOf(given);
        Files.delete(compiler);
        String missing = "counting-cc, was not found";

        assertThatThrownBy(() -> kernelsOf(given.fastMath())).hasMessageEndingWith(missing);
        assertThatThrownBy(() -> new KernelCompiler(environment).compile(given, HostCpu.ARCHITECTURE))
                .hasMessageEndingWith(missing);
        Path near = source.resolveSibling("the $name#.h");
        String text = Files.readString(near);
        Files.writeString(near, text + "\n");
        assertThatThrownBy(() -> kernelsOf(given)).hasMessageEndingWith(missing);
        Files.writeString(near, text);
        Files.delete(far);
        assertThatThrownBy(() -> kernelsOf(given)).hasMessageEndingWith(missing);
        Files.createFile(far);
        assertThat(kernelsOf(given)).containsExactly("first");
        environment.put("CC", compiler + " -ffast-math");
        assertThatThrownBy(() -> kernelsOf(given)).hasMessageEndingWith(missing);
    }

    @Test
    void theCacheKeepsTheWarnings() throws IOException {
        KernelSource careless =
                KernelSource.text("k.c", "#include <offload.h>\nOFFLOAD_KERNEL(k, int *x) {\n  *x /= 0;\n}\n");
        List<String> warnings = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            new KernelCompiler(environment).compileFor(careless, HostCpu.ARCHITECTURE, warnings::add);
        }
        assertThat(runs()).isOne();
        assertThat(warnings).hasSize(2).containsOnly(warnings.getFirst());
        assertThat(warnings.getFirst())
                .startsWith("k.c:3:6: warning: division by zero")
                .contains("*x /= 0;");
    }

    @Test
    void theCpuIsPartOfTheKey() {
        assertThat(Toolchain.forTarget("host", environment).choice())
                .contains(HostCpu.IDENTITY, HostCpu.FEATURES.iterator().next());
    }

    @Test
    void aDamagedEntryIsAMiss() throws IOException {
        kernelsOf(source);
        try (Stream<Path> entries = Files.list(folder.resolve("cache"))) {
            Path entry = entries.findFirst().orElseThrow();
            byte[] bytes = Files.readAllBytes(entry);
            bytes[bytes.length / 2]++;
            Files.write(entry, bytes);
        }
        assertThat(kernelsOf(source)).containsExactly("first");
        assertThat(runs()).isEqualTo(2);
    }

    @Test
    void worksWithoutACache() {
        environment.put("OFFLOAD_CACHE", compiler.resolve("under a file").toString());
        assertThat(kernelsOf(source)).containsExactly("first");
    }

    @Test
    void theCacheIsBounded() throws IOException {
        Path cache = Files.createDirectories(folder.resolve("cache"));
        Files.createFile(cache.resolve("not ours.image"));
        for (int i = 0; i < CompileCache.MOST_ENTRIES + 5; i++) {
            Files.setLastModifiedTime(
                    Files.createFile(cache.resolve("%064x.image".formatted(i))), FileTime.fromMillis(i));
        }
        kernelsOf(source);
        kernelsOf(source);
        assertThat(cache.toFile().list()).hasSize(CompileCache.MOST_ENTRIES + 1).contains("not ours.image");
        assertThat(runs()).isOne();
    }

    @Test
    void theFirstLineOfAFailureIsTheFirstError() throws IOException {
        Path broken = Files.writeString(
                folder.resolve("broken.c"), "#include <offload.h>\nOFFLOAD_KERNEL(k) {\n  oops = 1;\n}\n");
        assertThatThrownBy(() -> kernelsOf(broken)).isInstanceOfSatisfying(OffloadException.class, e -> {
            assertThat(e.code()).isEqualTo(ErrorCode.COMPILE_FAILED);
            assertThat(e.getMessage().lines().findFirst().orElseThrow()).contains("broken.c:3:3", "oops");
            assertThat(e.getMessage()).contains("oops = 1;");
        });
    }

    @Test
    void namesAFunctionThatNothingDefines() throws IOException {
        Files.writeString(source, "#include <offload.h>\nvoid nowhere(void);\nOFFLOAD_KERNEL(k) { nowhere(); }\n");
        assertThatThrownBy(() -> kernelsOf(source)).hasMessageContaining("nowhere");
    }

    @Test
    void namesAMissingCompilerAndAMissingFile() {
        environment.put("CC", "no-such-cc -O1");
        assertThatThrownBy(() -> kernelsOf(source)).hasMessageContaining("no-such-cc");
        environment.remove("CC");
        environment.put("PATH", folder.toString());
        assertThatThrownBy(() -> kernelsOf(source)).hasMessageContaining("install the packages gcc");
        assertThatThrownBy(() -> new KernelCompiler(environment).compile(KernelSource.file(source), "gfx942"))
                .hasMessageContaining("install the packages clang-22");
        environment.put("CC", compiler.toString());
        assertThatThrownBy(() -> kernelsOf(folder.resolve("absent.c"))).hasMessageStartingWith("no such file");
        assertThatThrownBy(() -> kernelsOf(folder)).hasMessageEndingWith("is not a file");
    }
}
