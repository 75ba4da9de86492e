package org.offload4j;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** C to compile, with what the compiler needs to know about it. It is immutable. */
public final class KernelSource {
    private final Path path;
    private final Optional<String> text;
    private final Map<String, String> headers;
    private final Map<String, String> definitions;
    private final List<Path> includeFolders;

    private KernelSource(
            Path path,
            Optional<String> text,
            Map<String, String> headers,
            Map<String, String> definitions,
            List<Path> includeFolders) {
        this.path = path;
        this.text = text;
        this.headers = Map.copyOf(headers);
        this.definitions = Map.copyOf(definitions);
        this.includeFolders = includeFolders;
    }

    /** A file, which is read when it is compiled. */
    public static KernelSource file(Path file) {
        return new KernelSource(file, Optional.empty(), Map.of(), Map.of(), List.of());
    }

    /** Source text, with a file name for messages, such as {@code scale.c}. */
    public static KernelSource text(String name, String text) {
        if (name.isEmpty() || name.matches("(?s).*[/\\x00].*|\\.\\.?")) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "'" + name + "' is not a plain file name");
        }
        return new KernelSource(Path.of(name), Optional.of(text), Map.of(), Map.of(), List.of());
    }

    /**
     * A resource in UTF-8, named as for {@link Class#getResource}: in the class's package, unless the name starts with a
     * slash. A named module need not open that package.
     *
     * <p>An {@code #include "name.h"} is found among the same resources, relative to the file that has it, unless a macro gives
     * the name. The source and those headers are read now, so the result keeps no class loader alive.
     *
     * @throws OffloadException with {@link ErrorCode#NOT_FOUND} if there is no such resource
     */
    public static KernelSource resource(Class<?> neighbour, String name) {
        SourceResources found = new SourceResources(neighbour, name);
        return new KernelSource(found.path(), Optional.of(found.text()), found.headers(), Map.of(), List.of());
    }

    /** This source with a macro, whose value is the object's text. Throws {@link OffloadException} unless that is one line. */
    public KernelSource define(String name, Object value) {
        if (!name.matches("[A-Za-z_]\\w*")) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "'" + name + "' is not a name for a macro");
        }
        if (!value.toString().matches("[^\\r\\n\\x00]*")) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "the value of " + name + " must be one line");
        }
        Map<String, String> more = new HashMap<>(definitions);
        more.put(name, value.toString());
        return new KernelSource(path, text, headers, more, includeFolders);
    }

    /** This source with one more folder of headers. */
    public KernelSource include(Path folder) {
        return new KernelSource(
                path,
                text,
                headers,
                definitions,
                Stream.concat(includeFolders.stream(), Stream.of(folder)).toList());
    }

    /**
     * This source with leave for the compiler to regroup sums and products of reals, so that a loop which adds them up can use
     * vectors. Results can then differ in their rounding and in the sign of a zero. NaN, infinities, subnormal numbers and the
     * thread's floating-point mode are not affected. It is the same as defining the macro {@code OFFLOAD_FAST_MATH} as 1, and is
     * refused for kernels in Java.
     */
    public KernelSource fastMath() {
        return define("OFFLOAD_FAST_MATH", 1);
    }

    /** The file. For text it is only a name to show in messages, and for a resource its full name. */
    public Path path() {
        return path;
    }

    /** The source, unless it is to be read from the file. */
    public Optional<String> text() {
        return text;
    }

    /** The text of each header that was found beside a {@linkplain #resource resource}, by its full name. */
    public Map<String, String> headers() {
        return headers;
    }

    /** The macros, with their values. */
    public Map<String, String> definitions() {
        return definitions;
    }

    /** Where headers are looked for, in order. */
    public List<Path> includeFolders() {
        return includeFolders;
    }

    @Override
    public String toString() {
        return definitions.isEmpty() ? path.toString() : path + " with " + definitions;
    }
}
