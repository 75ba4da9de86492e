package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.runtime.image.ImageFile;
import org.offload4j.spi.CodeFormat;

/** A source among a class's resources finds its headers there, on each of the ways to a compiler. */
class ResourceSourceTest {
    private static final String PACKAGE = "org/offload4j/runtime/compile/";

    static final class Neighbour {}

    @TempDir
    Path folder;

    private Path classes;
    private KernelCompiler compiler;

    @BeforeEach
    void writeResources() throws IOException {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.put("OFFLOAD_CACHE", folder.resolve("cache").toString());
        compiler = new KernelCompiler(environment);
        classes = folder.resolve("classes");
        write("k.c", "#include <offload.h>\n#include \"parts/a.h\"\n#include \"parts/a.h\"\n");
        write("parts/a.h", """
                #pragma once
                #include "a.h"
                #include "offload.h"
                #include "../../name.h"
                #if 0
                #include "absent.h"
                #include "../../../../../../outside.h"
                #endif
                OFFLOAD_KERNEL(NAME) {}
                """);
        write("../name.h", "#define NAME first_name\n");
        String file = Neighbour.class.getName().replace('.', '/') + ".class";
        try (InputStream in = Neighbour.class.getResourceAsStream("/" + file)) {
            Files.copy(in, classes.resolve(file));
        }
    }

    private void write(String name, String text) throws IOException {
        Path file = classes.resolve(PACKAGE + name).normalize();
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    /** The class loader is closed before anything is compiled. */
    private static KernelSource read(Path root, String name) throws Exception {
        try (var loader = new URLClassLoader(new URL[] {root.toUri().toURL()}, null)) {
            return KernelSource.resource(loader.loadClass(Neighbour.class.getName()), name);
        }
    }

    private Set<String> kernelsOf(KernelSource source) {
        return ImageFile.parse("image", compiler.compile(source, "host"))
                .images()
                .getFirst()
                .kernels()
                .keySet();
    }

    private String textFor(KernelSource source, String architecture, CodeFormat... formats) {
        DeviceInfo info = new DeviceInfo("Acme", "0", DeviceInfo.Type.GPU, architecture, 1, 1, Set.of());
        return new String(
                DeviceCode.of("acme:0", info, List.of(formats))
                        .compile(source, compiler, _ -> {})
                        .bytes(),
                UTF_8);
    }

    @Test
    void aFolderAndAJarGiveTheSameSourceWhoseHeadersTheCacheNotices() throws Exception {
        Path jar = folder.resolve("kernels.jar");
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cf", jar.toString(), "-C", classes.toString(), ".");

        assertThat(kernelsOf(read(classes, "k.c"))).containsExactly("first_name");
        assertThat(kernelsOf(read(jar, "/" + PACKAGE + "k.c"))).containsExactly("first_name");
        assertThat(folder.resolve("cache").toFile().list()).hasSize(1);

        write("../name.h", "#define NAME second_name\n");
        assertThat(kernelsOf(read(classes, "k.c"))).containsExactly("second_name");
    }

    @Test
    void aFlatTextHasTheHeadersOnceAndIsCached() throws Exception {
        CodeFormat copying = new CodeFormat("acme1", "text", List.of("cp", "kernels.c", "image"), "");
        KernelSource source = read(classes, "k.c");

        assertThat(textFor(source, "acme1", copying))
                .containsOnlyOnce("OFFLOAD_KERNEL(NAME)")
                .contains("first_name");
        assertThat(folder.resolve("cache").toFile().list()).hasSize(1);
        assertThat(textFor(source, "opencl")).contains("first_name");
    }

    @Test
    void resourcesComeBeforeIncludeFoldersAndCanBeProbed() throws Exception {
        Path headers = Files.createDirectory(folder.resolve("headers"));
        Files.writeString(headers.resolve("far.h"), "OFFLOAD_KERNEL(FAR) {}");
        Files.writeString(headers.resolve("near.h"), "#error the resource comes first");
        write("probed.h", "");
        write("near.h", """
                #if __has_include("probed.h") && __has_include("far.h")
                #include "far.h"
                #endif
                """);
        write("k.c", "#include <offload.h>\n#include \"near.h\"\n");
        KernelSource source = read(classes, "k.c").define("FAR", "far_name").include(headers);

        assertThat(kernelsOf(source)).containsExactly("far_name");
        assertThat(textFor(source, "opencl")).contains("far_name");
        Files.delete(headers.resolve("far.h"));
        assertThat(kernelsOf(source)).isEmpty();
    }

    @Test
    void whatIsMissingIsNamed() throws Exception {
        assertThatThrownBy(() -> read(classes, "other.c"))
                .hasMessage("no such resource: /" + PACKAGE + "other.c, for " + Neighbour.class.getName())
                .hasFieldOrPropertyWithValue("code", ErrorCode.NOT_FOUND);

        Files.delete(classes.resolve(PACKAGE + "../name.h"));
        KernelSource incomplete = read(classes, "k.c");
        assertThatThrownBy(() -> kernelsOf(incomplete)).hasMessageContainingAll("parts/a.h:4", "name.h");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/", "..", "parts/", "/../k.c", "k\0.c", "K.class"})
    void aNameThatCannotBeASourceIsRefused(String name) {
        assertThatThrownBy(() -> read(classes, name)).hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_ARGUMENT);
    }
}
