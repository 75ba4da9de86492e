package org.offload4j.runtime.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.Image;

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
        byte[] image = new KernelCompiler(environment).compile(file, Hosts.ARCHITECTURE);
        return Image.parse("image", image).kernels().keySet();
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
        assertThatThrownBy(() -> kernelsOf(folder.resolve("absent.c"))).hasMessageStartingWith("no such file");
        assertThatThrownBy(() -> kernelsOf(folder)).hasMessageEndingWith("is not a file");
    }
}
