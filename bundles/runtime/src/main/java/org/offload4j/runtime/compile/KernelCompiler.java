package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.KernelSource;
import org.offload4j.runtime.image.UserFiles;

/** Compiles a source for a target, unless the cache has the result. */
public final class KernelCompiler {
    private static final int LARGEST_SOURCE = 64 << 20;

    /** The variables through which compilers find headers, in the order in which they look. */
    private static final List<String> HEADER_PATHS = List.of("CPATH", "C_INCLUDE_PATH");

    private final Map<String, String> environment;
    private final CompileCache cache;

    public KernelCompiler(Map<String, String> environment) {
        this.environment = environment;
        cache = CompileCache.forUser(environment);
    }

    public byte[] compile(KernelSource source, String target) {
        return compile(source, toolchain(target));
    }

    Toolchain toolchain(String target) {
        return Toolchain.forTarget(target, environment);
    }

    byte[] compile(KernelSource source, Toolchain toolchain) {
        Instant started = Instant.now();
        byte[] text = source.text()
                .map(given -> given.getBytes(UTF_8))
                .orElseGet(() -> UserFiles.read(source.path(), LARGEST_SOURCE));
        Compilation compilation = new Compilation(source, toolchain, environment);
        List<Path> headerFolders = Stream.concat(
                        source.includeFolders().stream().map(Path::toAbsolutePath),
                        HEADER_PATHS.stream().flatMap(variable -> Programs.folders(environment, variable)))
                .toList();
        String settings = List.of(
                        compilation.file(),
                        compilation.options(),
                        toolchain,
                        headerFolders,
                        source.text().isPresent(),
                        environment.getOrDefault("LIBRARY_PATH", ""),
                        DeviceHeaders.DIGEST)
                .toString();
        String key = Digests.of(List.of(text, settings.getBytes(UTF_8)));
        return cache.find(key, compilation.folder()).orElseGet(() -> {
            Compilation.Result result = compilation.run();
            cache.store(
                    key,
                    compilation.folder(),
                    result,
                    rivals(result.inputs(), headerFolders, compilation.folder()),
                    started);
            return result.image();
        });
    }

    /** The files that would hide one of the inputs, if they were created: its namesakes in the other folders. */
    private static List<String> rivals(List<String> inputs, List<Path> headerFolders, Path base) {
        List<Path> folders =
                Stream.concat(Stream.of(Path.of("")), headerFolders.stream()).toList();
        return inputs.stream()
                .map(Path::of)
                .flatMap(input ->
                        headerFolders.stream().filter(input::startsWith).map(folder -> folder.relativize(input)))
                .flatMap(name -> folders.stream().map(folder -> folder.resolve(name)))
                .filter(rival -> !Files.exists(base.resolve(rival)))
                .map(Path::toString)
                .distinct()
                .toList();
    }
}
