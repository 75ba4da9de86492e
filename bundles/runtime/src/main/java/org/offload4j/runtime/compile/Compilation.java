package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;

/** One run of a compiler, in a scratch folder that is removed afterwards. */
final class Compilation {
    private static final int MOST_DIAGNOSTIC_LINES = 60;
    /** A path in a makefile rule, where a backslash keeps a space or a hash. */
    private static final Pattern RULE_WORD = Pattern.compile("(?:\\\\[ #]|\\\\(?!\\n)|[^\\s\\\\])++");

    private static final Pattern EXTERNAL = Pattern.compile("\\.extern \\.func\\s+(?:\\([^)]*\\)\\s*)?([\\w$]+)");
    private static final Set<String> FROM_THE_DRIVER = Set.of("malloc", "free", "vprintf", "__assertfail");

    /** An image, and the user's files that went into it: absolute, or relative to the source's folder. */
    @SuppressWarnings("ArrayRecordComponent")
    record Result(byte[] image, List<String> inputs) {}

    private final KernelSource source;
    private final Toolchain toolchain;
    private final Map<String, String> environment;
    private final String file;

    Compilation(KernelSource source, Toolchain toolchain, Map<String, String> environment) {
        this.source = source;
        this.toolchain = toolchain;
        this.environment = environment;
        file = String.valueOf(source.path().getFileName());
        if (source.path().getFileSystem() != Path.of("").getFileSystem()) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, source.path() + " is not a file that a compiler can open");
        }
        checkFolders(source);
    }

    static void checkFolders(KernelSource source) {
        for (Path include : source.includeFolders()) {
            if (!Files.isDirectory(include)) {
                throw new OffloadException(ErrorCode.NOT_FOUND, "no such include folder: " + include);
            }
        }
    }

    String file() {
        return file;
    }

    /** What the result's relative inputs start from. */
    Path folder() {
        return requireNonNull(source.path().toAbsolutePath().getParent());
    }

    List<String> options() {
        return Stream.concat(
                        new TreeMap<>(source.definitions())
                                .entrySet().stream().map(macro -> "-D" + macro.getKey() + "=" + macro.getValue()),
                        source.includeFolders().stream().map(include -> "-I" + include.toAbsolutePath()))
                .toList();
    }

    Result run() {
        try {
            Path scratch = Files.createTempDirectory("offload4j-compile").toAbsolutePath();
            try {
                return run(scratch);
            } finally {
                try (Stream<Path> files = Files.walk(scratch)) {
                    files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
                }
            }
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.IO, "could not run the compiler on " + file + ": " + e, e);
        }
    }

    private Result run(Path scratch) throws IOException {
        Path image = scratch.resolve("image");
        Path rule = scratch.resolve("rule");
        Path log = scratch.resolve("log");
        DeviceHeaders.writeTo(scratch.resolve("include"));
        Path folder = folder();
        if (source.text().isPresent()) {
            folder = Files.createDirectory(scratch.resolve("source"));
            Files.write(folder.resolve(file), source.text().get().getBytes(UTF_8));
        }
        List<String> command = new ArrayList<>(toolchain.command());
        // CUDA C++ has a runtime of its own, whose headers would find our assert.h.
        boolean cuda = file.endsWith(".cu");
        command.addAll(cuda ? List.of() : List.of("-I" + scratch.resolve("include")));
        command.addAll(List.of("-MD", "-MT", "image", "-MF", rule.toString(), "-o", image.toString()));
        command.addAll(options());
        command.addAll(List.of("-x", cuda ? "cu" : "c", file.matches("[-@].*") ? "./" + file : file));
        command.addAll(toolchain.libraries());
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        // Diagnostics in English, so that the first error can be picked out.
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        process.getOutputStream().close();
        int status = waitFor(process, file);
        if (status != 0) {
            throw failure(file, status, new String(Files.readAllBytes(log), UTF_8).replace(scratch + "/include/", ""));
        }
        List<String> inputs = RULE_WORD
                .matcher(new String(Files.readAllBytes(rule), UTF_8))
                .results()
                .skip(1)
                .map(word -> word.group().replaceAll("\\\\([ #])", "$1").replace("$$", "$"))
                .filter(input -> !input.startsWith(scratch.toString()))
                .filter(input -> source.text().isEmpty() || input.startsWith("/"))
                .toList();
        byte[] bytes = Files.readAllBytes(image);
        if (toolchain.command().contains("-S")) {
            checkDefined(new String(bytes, UTF_8));
        }
        return new Result(bytes, inputs);
    }

    /** PTX is not linked, so a missing function would otherwise be noticed only on the GPU's machine. */
    private void checkDefined(String ptx) {
        EXTERNAL.matcher(ptx)
                .results()
                .map(function -> function.group(1))
                .filter(name -> !FROM_THE_DRIVER.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new OffloadException(
                            ErrorCode.COMPILE_FAILED, file + " did not compile: undefined reference to " + name);
                });
    }

    private static int waitFor(Process process, String file) {
        try {
            return process.waitFor();
        } catch (InterruptedException e) {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
            Thread.currentThread().interrupt();
            throw new OffloadException(ErrorCode.INTERRUPTED, "interrupted while compiling " + file, e);
        }
    }

    private static OffloadException failure(String file, int status, String diagnostics) {
        String first = diagnostics
                .lines()
                .filter(line -> line.contains("error: ") || line.contains("undefined reference"))
                .findFirst()
                .orElse("the compiler ended with status " + status);
        if (first.contains("lld") && first.contains("unable to execute")) {
            first += " (install the package lld-22)";
        }
        String all = diagnostics.lines().limit(MOST_DIAGNOSTIC_LINES).collect(Collectors.joining("\n"));
        return new OffloadException(
                ErrorCode.COMPILE_FAILED, (file + " did not compile: " + first + "\n" + all).strip());
    }
}
