package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.internal.JavaTranslator;
import org.offload4j.runtime.compile.source.DeviceHeaders;
import org.offload4j.runtime.compile.source.Digests;
import org.offload4j.runtime.compile.source.SourceFiles;
import org.offload4j.runtime.image.UserFiles;
import org.offload4j.spi.CodeFormat;

/** Compiles a source for a target, unless the cache has the result. */
public final class KernelCompiler {
    /** The variables through which compilers find headers, in the order in which they look. */
    private static final List<String> HEADER_PATHS = List.of("CPATH", "C_INCLUDE_PATH");

    private final Map<String, String> environment;
    private final CompileCache cache;
    private final Supplier<JavaTranslator> java;

    /** A compiler for C alone. */
    public KernelCompiler(Map<String, String> environment) {
        this(environment, () -> {
            throw new OffloadException(ErrorCode.UNSUPPORTED, "kernels in Java need a running runtime");
        });
    }

    public KernelCompiler(Map<String, String> environment, Supplier<JavaTranslator> java) {
        this.environment = environment;
        this.java = java;
        cache = CompileCache.forUser(environment);
    }

    public JavaTranslator java() {
        return java.get();
    }

    /** Translates a source if it is Java. */
    public KernelSource inC(KernelSource source) {
        String name = source.path().toString().toLowerCase(Locale.ROOT);
        return name.endsWith(".java") || name.endsWith(".class") ? java().translate(source) : source;
    }

    /** Compiles for the target that suits a device best. */
    byte[] compileFor(KernelSource source, String architecture, Consumer<String> warnings) {
        String target = isCuda(source) ? architecture : Toolchain.targetFor(architecture);
        return compile(source, toolchain(source, target), warnings);
    }

    public byte[] compile(KernelSource source, String target) {
        return compile(source, toolchain(source, target), _ -> {});
    }

    Toolchain toolchain(KernelSource source, String target) {
        checkLanguage(source, target, target.matches(Toolchain.NVIDIA_TARGET));
        return isCuda(source) ? Toolchain.forCudaFile(target, environment) : Toolchain.forTarget(target, environment);
    }

    Toolchain toolchain(KernelSource source, CodeFormat format) {
        checkLanguage(source, format.architecture(), false);
        return Toolchain.forFormat(format, environment);
    }

    private static void checkLanguage(KernelSource source, String target, boolean takesCuda) {
        if (source.path().toString().endsWith(".cl")) {
            throw new OffloadException(ErrorCode.UNSUPPORTED, "a .cl file is for OpenCL devices, not for " + target);
        } else if (isCuda(source) && !takesCuda) {
            throw new OffloadException(ErrorCode.UNSUPPORTED, "a .cu file is for NVIDIA GPUs, not for " + target);
        }
    }

    private static boolean isCuda(KernelSource source) {
        return source.path().toString().endsWith(".cu");
    }

    byte[] compile(KernelSource source, Toolchain toolchain, Consumer<String> warnings) {
        Compilation.Result built = findOrBuild(source, toolchain);
        built.warnings().forEach(warnings);
        return built.image();
    }

    private Compilation.Result findOrBuild(KernelSource source, Toolchain toolchain) {
        Instant started = Instant.now();
        byte[] text = source.text()
                .map(given -> given.getBytes(UTF_8))
                .orElseGet(() -> UserFiles.read(source.path(), SourceFiles.LARGEST));
        Compilation compilation = new Compilation(
                source.define("OFFLOAD__SOURCE", "offload__source_" + sourceHash(text, source)),
                toolchain,
                environment);
        List<Path> headerFolders = Stream.concat(
                        source.includeFolders().stream().map(Path::toAbsolutePath),
                        HEADER_PATHS.stream().flatMap(variable -> Executables.folders(environment, variable)))
                .toList();
        String settings = List.of(
                        compilation.file(),
                        compilation.options(),
                        toolchain.triple(),
                        toolchain.processor(),
                        toolchain.layer(),
                        toolchain.choice(),
                        headerFolders,
                        source.text().isPresent() ? source.path() : "",
                        environment.getOrDefault("LIBRARY_PATH", ""),
                        DeviceHeaders.DIGEST)
                .toString();
        List<byte[]> parts = new ArrayList<>(List.of(text, settings.getBytes(UTF_8)));
        new TreeMap<>(source.headers()).forEach((name, header) -> parts.add((name + "\0" + header).getBytes(UTF_8)));
        String request = Digests.of(parts);
        if (toolchain.compilers().isEmpty()) {
            return cache.findWithoutCompiler(request, compilation.folder(), headerFolders)
                    .orElseThrow(toolchain::noCompiler);
        }
        String key = CompileCache.keyOf(request, toolchain.compilers());
        return cache.find(key, compilation.folder()).orElseGet(() -> {
            Compilation.Result result = compilation.run(headerFolders);
            Path base = compilation.folder();
            ProbedPaths.of(source, result.inputs(), headerFolders, base).ifPresent(probed -> {
                List<String> present = new ArrayList<>(result.inputs());
                List<String> absent = new ArrayList<>(shadowingPaths(present, headerFolders, base));
                probed.forEach(path -> (Files.exists(base.resolve(path)) ? present : absent).add(path));
                cache.store(
                        key, base, new Compilation.Result(result.image(), present, result.warnings()), absent, started);
            });
            return result;
        });
    }

    /** Identifies the source in its images. With no definitions, this is what sha256sum gives for the file. */
    private static String sourceHash(byte[] text, KernelSource source) {
        return Digests.plain(
                text, source.definitions().isEmpty() ? "" : new TreeMap<>(source.definitions()).toString());
    }

    /** The paths at which a new file would shadow one of the inputs: the input's name in each other searched folder. */
    private static List<String> shadowingPaths(List<String> inputs, List<Path> headerFolders, Path base) {
        // A quoted include is first looked for beside the including file. No one adds files beside the system's
        // headers.
        Stream<Path> includers = inputs.stream()
                .filter(input -> !input.startsWith("/usr/"))
                .map(input -> Path.of(input).resolveSibling(""));
        List<Path> folders = Stream.of(Stream.of(Path.of("")), includers, headerFolders.stream())
                .flatMap(some -> some)
                .distinct()
                .toList();
        return inputs.stream()
                .map(Path::of)
                .flatMap(input ->
                        headerFolders.stream().filter(input::startsWith).map(folder -> folder.relativize(input)))
                .flatMap(name -> folders.stream().map(folder -> folder.resolve(name)))
                .filter(path -> !Files.exists(base.resolve(path)))
                .map(Path::toString)
                .distinct()
                .toList();
    }
}
