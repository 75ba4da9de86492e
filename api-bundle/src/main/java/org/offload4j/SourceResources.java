package org.offload4j;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a source and its headers from a class's resources. Conditions are not evaluated, so a missing header is left to the compiler. */
final class SourceResources {
    private static final int LARGEST = 64 << 20;

    /** A match in a comment only reads a header that is not needed. */
    private static final Pattern HEADER =
            Pattern.compile("(?:#\\h*+include|__has_include\\h*+\\()\\h*+\"([^/\"\\r\\n][^\"\\r\\n]*+)\"");

    private final Class<?> neighbour;
    private final Path path;
    private final String text;
    private final Map<String, String> headers = new HashMap<>();

    SourceResources(Class<?> neighbour, String name) {
        this.neighbour = neighbour;
        String folder = name.startsWith("/") ? "" : neighbour.getPackageName().replace('.', '/');
        path = resolve(Path.of(folder), name.replaceFirst("^/+", ""))
                .filter(_ -> !name.matches("(?s)(.*/)?\\.{0,2}")
                        && !name.toLowerCase(Locale.ROOT).endsWith(".class"))
                .orElseThrow(() -> new OffloadException(
                        ErrorCode.INVALID_ARGUMENT, "'" + name + "' is not the name of a source among the resources"));
        text = read(path)
                .orElseThrow(() -> new OffloadException(
                        ErrorCode.NOT_FOUND, "no such resource: /" + path + ", for " + neighbour.getName()));
        addHeadersOf(path, text);
    }

    Path path() {
        return path;
    }

    String text() {
        return text;
    }

    Map<String, String> headers() {
        return headers;
    }

    private void addHeadersOf(Path file, String content) {
        for (Matcher include = HEADER.matcher(content); include.find(); ) {
            resolve(file.resolveSibling(""), include.group(1))
                    .filter(header -> !headers.containsKey(header.toString()))
                    .ifPresent(header -> read(header).ifPresent(found -> {
                        headers.put(header.toString(), found);
                        addHeadersOf(header, found);
                    }));
        }
    }

    /** A jar does not understand {@code ..}, and nothing above the root is a resource. */
    private static Optional<Path> resolve(Path folder, String name) {
        try {
            return Optional.of(folder.resolve(name).normalize()).filter(full -> !full.startsWith(".."));
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    private Optional<String> read(Path file) {
        try (InputStream in = neighbour.getResourceAsStream("/" + file)) {
            return in != null ? Optional.of(decode(in, file)) : readFromModule(file);
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.IO, "cannot read the resource /" + file + ": " + e, e);
        }
    }

    /** {@link Class#getResourceAsStream} finds nothing in a package that its module has not opened to this one. */
    private Optional<String> readFromModule(Path file) throws IOException {
        Module module = neighbour.getModule();
        Optional<ResolvedModule> resolved = Optional.ofNullable(module.getLayer())
                .flatMap(layer -> layer.configuration().findModule(module.getName()));
        if (resolved.isEmpty()) {
            return Optional.empty();
        }
        try (ModuleReader reader = resolved.get().reference().open();
                InputStream in = reader.open(file.toString()).orElse(null)) {
            return in == null ? Optional.empty() : Optional.of(decode(in, file));
        }
    }

    private static String decode(InputStream in, Path file) throws IOException {
        byte[] bytes = in.readNBytes(LARGEST + 1);
        if (bytes.length > LARGEST) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the resource /" + file + " is larger than the limit of " + LARGEST + " bytes");
        }
        return new String(bytes, UTF_8);
    }
}
