package org.offload4j.runtime.compile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;

/**
 * For the build: compiles the kernels that a bundle carries for common GPUs, so that a machine with one needs no compiler.
 * Without clang the bundle carries only the source.
 */
public final class Prebuild {
    private static final List<String> TARGETS =
            List.of("sm_60", "gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201");

    private Prebuild() {}

    /** Takes a folder, and writes {@code NAME.bin} beside each {@code NAME.c} in it. */
    public static void main(String[] arguments) throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
            sources = files.filter(file -> file.toString().endsWith(".c")).toList();
        }
        KernelCompiler compiler = new KernelCompiler(System.getenv());
        // Always clang: NVIDIA's own compilers drop old GPUs, and the archive must not depend on which is there.
        List<Toolchain> toolchains = TARGETS.stream()
                .map(target -> Toolchain.withClang(target, System.getenv()))
                .toList();
        if (toolchains.getFirst().compilers().isEmpty()) {
            System.err.println("offload: no kernels are prebuilt for GPUs: "
                    + toolchains.getFirst().missing());
            return;
        }
        sources.parallelStream().forEach(source -> build(new ImageTools(compiler, List::of), source, toolchains));
    }

    private static void build(ImageTools tools, Path source, List<Toolchain> toolchains) {
        try {
            Files.write(
                    Path.of(source.toString().replaceFirst("c$", "bin")),
                    tools.pack(KernelSource.file(source), toolchains, System.err::println));
        } catch (OffloadException e) {
            // An old clang, or one without lld, must not stop the build. The tests notice a missing file.
            System.err.println("offload: not prebuilt for GPUs: "
                    + e.getMessage().lines().findFirst().orElse(""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
