package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** One run of a compiler, in a scratch folder that is removed afterwards. */
final class Compilation {
    private static final int MOST_DIAGNOSTIC_LINES = 60;
    /** A path in a makefile rule, where a backslash keeps a space or a hash. */
    private static final Pattern RULE_WORD = Pattern.compile("(?:\\\\[ #]|\\\\(?!\\n)|[^\\s\\\\])++");

    /** An image, and the user's files that went into it: absolute, or relative to the source's folder. */
    @SuppressWarnings("ArrayRecordComponent")
    record Result(byte[] image, List<String> inputs) {}

    private Compilation() {}

    static Result run(Toolchain toolchain, Path folder, String file) {
        try {
            Path scratch = Files.createTempDirectory("offload4j-compile").toAbsolutePath();
            try {
                return run(toolchain, folder, file, scratch);
            } finally {
                try (Stream<Path> files = Files.walk(scratch)) {
                    files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
                }
            }
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.IO, "could not run the compiler on " + file + ": " + e, e);
        }
    }

    private static Result run(Toolchain toolchain, Path folder, String file, Path scratch) throws IOException {
        Path image = scratch.resolve("image");
        Path rule = scratch.resolve("rule");
        Path log = scratch.resolve("log");
        DeviceHeaders.writeTo(scratch);
        List<String> command = new ArrayList<>(toolchain.command());
        command.addAll(List.of("-I" + scratch, "-MMD", "-MT", "image", "-MF", rule.toString(), "-o", image.toString()));
        command.addAll(List.of("-x", "c", file.matches("[-@].*") ? "./" + file : file));
        command.addAll(toolchain.libraries());
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        // Diagnostics in English, so that the first error can be picked out.
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        process.getOutputStream().close();
        int status = waitFor(process, file);
        if (status != 0) {
            throw failure(file, status, new String(Files.readAllBytes(log), UTF_8).replace(scratch + "/", ""));
        }
        List<String> inputs = RULE_WORD
                .matcher(new String(Files.readAllBytes(rule), UTF_8))
                .results()
                .skip(1)
                .map(word -> word.group().replaceAll("\\\\([ #])", "$1").replace("$$", "$"))
                .filter(input -> !input.startsWith(scratch.toString()))
                .toList();
        return new Result(Files.readAllBytes(image), inputs);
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
        String all = diagnostics.lines().limit(MOST_DIAGNOSTIC_LINES).collect(Collectors.joining("\n"));
        return new OffloadException(
                ErrorCode.COMPILE_FAILED, (file + " did not compile: " + first + "\n" + all).strip());
    }
}
