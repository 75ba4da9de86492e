package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.KernelSource;
import org.offload4j.runtime.compile.source.HeaderProbes;

/** Finds the paths that a compiler may have tried for {@code __has_include}, which its list of inputs leaves out. */
final class ProbedPaths {
    private static final List<Path> SYSTEM_FOLDERS = List.of(Path.of("/usr/local/include"), Path.of("/usr/include"));

    private ProbedPaths() {}

    /** Absolute, or relative to {@code base} as the inputs are. If they cannot be told, the result must not be cached. */
    static Optional<List<String>> of(KernelSource source, List<String> inputs, List<Path> headerFolders, Path base) {
        List<String> texts = new ArrayList<>();
        source.text().ifPresent(texts::add);
        texts.addAll(source.headers().values());
        source.definitions().forEach((name, value) -> texts.add("#define " + name + " " + value));
        // A probe in a macro looks beside the file that uses the macro, so every input's folder counts for every probe.
        List<Path> folders = new ArrayList<>(headerFolders);
        folders.addAll(SYSTEM_FOLDERS);
        try {
            for (String input : inputs) {
                if (!isTheSystems(input)) {
                    texts.add(new String(Files.readAllBytes(base.resolve(input)), UTF_8));
                    folders.add(Path.of(input).resolveSibling(""));
                }
            }
            List<Optional<List<String>>> headers = texts.stream()
                    .filter(HeaderProbes::mayBeIn)
                    .map(text -> new HeaderProbes(text).headers())
                    .toList();
            return headers.contains(Optional.empty())
                    ? Optional.empty()
                    : Optional.of(headers.stream()
                            .flatMap(some -> some.orElseThrow().stream())
                            .flatMap(header -> folders.stream().map(folder -> folder.resolve(header)))
                            .map(Path::toString)
                            .distinct()
                            .toList());
        } catch (IOException | InvalidPathException e) {
            return Optional.empty();
        }
    }

    /** The C library and the compiler ask only for each other's headers, and do so through macros. */
    private static boolean isTheSystems(String input) {
        return Stream.of("/usr/include/", "/usr/lib/").anyMatch(input::startsWith);
    }
}
