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
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.ImageFile;
import org.offload4j.runtime.image.UserFiles;

/** Builds one source for one target, in a scratch folder that is removed afterwards. */
final class Compilation {
    private static final int MOST_DIAGNOSTIC_LINES = 60;
    /** A path in a makefile rule, where a backslash keeps a space or a hash. */
    private static final Pattern RULE_WORD = Pattern.compile("(?:\\\\[ #]|\\\\(?!\\n)|[^\\s\\\\])++");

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
        SourceFiles.checkFolders(source);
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

    /** A source may define a name of ours in a way that cannot be seen, so there is a second try without those. */
    Result run(List<Path> headerFolders) {
        KernelSource searched = source;
        for (Path folder : headerFolders) {
            searched = Files.isDirectory(folder) ? searched.include(folder) : searched;
        }
        SourceFiles files = new SourceFiles(searched, toolchain.layer());
        Shields shields = files.shields();
        Refusals refusals = new Refusals();
        for (Shields each : List.of(shields, shields.withoutAddedNames())) {
            for (Compiler compiler : toolchain.compilers()) {
                try {
                    return run(compiler, files, each);
                } catch (OffloadException e) {
                    if (e.code() != ErrorCode.COMPILE_FAILED) {
                        throw e;
                    }
                    refusals.add(compiler, e);
                }
            }
        }
        throw refusals.clearest();
    }

    private Result run(Compiler compiler, SourceFiles files, Shields shields) {
        try {
            Path scratch = Files.createTempDirectory("offload4j-compile").toAbsolutePath();
            try {
                return switch (compiler.kind()) {
                    case C, CUDA -> runAsWritten(compiler, shields, scratch);
                    case NVCC, NVRTC -> runTranslated(compiler, files, shields, scratch);
                    case STATED -> runStated(compiler, files, shields, scratch);
                };
            } finally {
                try (Stream<Path> made = Files.walk(scratch)) {
                    made.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
                }
            }
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.IO, "could not run the compiler on " + file + ": " + e, e);
        }
    }

    private Result runAsWritten(Compiler compiler, Shields shields, Path scratch) throws IOException {
        Path image = scratch.resolve("image");
        Path rule = scratch.resolve("rule");
        DeviceHeaders.writeTo(scratch.resolve("include"), shields);
        Path folder = folder();
        if (source.text().isPresent()) {
            folder = Files.createDirectory(scratch.resolve("source"));
            Files.write(folder.resolve(file), source.text().get().getBytes(UTF_8));
        }
        List<String> command = new ArrayList<>(compiler.command());
        // CUDA C++ has a runtime of its own, whose headers would find our assert.h.
        boolean cuda = compiler.kind() == Compiler.Kind.CUDA;
        command.addAll(cuda ? List.of() : List.of("-I" + scratch.resolve("include")));
        command.addAll(List.of("-MD", "-MT", "image", "-MF", rule.toString(), "-o", image.toString()));
        command.addAll(options());
        command.addAll(List.of("-x", cuda ? "cu" : "c", file.matches("[-@].*") ? "./" + file : file));
        command.addAll(compiler.libraries());
        execute(process(command, folder), scratch, log -> log.replace(scratch + "/include/", ""));
        List<String> inputs = RULE_WORD
                .matcher(new String(Files.readAllBytes(rule), UTF_8))
                .results()
                .skip(1)
                .map(word -> word.group().replaceAll("\\\\([ #])", "$1").replace("$$", "$"))
                .filter(input -> !input.startsWith(scratch.toString()))
                .filter(input -> source.text().isEmpty() || input.startsWith("/"))
                .toList();
        byte[] bytes = Files.readAllBytes(image);
        if (compiler.command().contains("-S")) {
            Ptx.checkDefined(new String(bytes, UTF_8), file);
        }
        return new Result(bytes, inputs);
    }

    private Result runTranslated(Compiler compiler, SourceFiles files, Shields shields, Path scratch)
            throws IOException {
        Files.write(
                scratch.resolve("kernels.cu"),
                CudaDialect.of(files, shields, compiler.kind() == Compiler.Kind.NVRTC)
                        .getBytes(UTF_8));
        ProcessBuilder process = flatProcess(compiler, scratch);
        process.command().addAll(List.of("kernels.cu", "-o", "image"));
        if (compiler.kind() == Compiler.Kind.NVRTC) {
            NvrtcProcess.prepare(process, scratch);
        }
        execute(process, scratch, CudaDialect::asInC);
        String ptx = new String(Files.readAllBytes(scratch.resolve("image")), UTF_8);
        Ptx.checkDefined(ptx, file);
        ptx = Ptx.withOldestVersion(CudaDialect.withOwnNames(ptx), toolchain.processor());
        return new Result(ptx.getBytes(UTF_8), inputsOf(files));
    }

    private Result runStated(Compiler compiler, SourceFiles files, Shields shields, Path scratch) throws IOException {
        if (files.asksForHeaders()) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    file + " uses __has_include, which cannot be answered for " + toolchain.processor());
        }
        String text =
                new Flattener(files, shields, UnaryOperator.identity()).source().toString();
        Files.write(scratch.resolve("kernels.c"), text.getBytes(UTF_8));
        execute(flatProcess(compiler, scratch), scratch, UnaryOperator.identity());
        Path image = scratch.resolve("image");
        if (!Files.isRegularFile(image) || Files.size(image) == 0) {
            throw new OffloadException(
                    ErrorCode.COMPILE_FAILED,
                    file + " did not compile: " + compiler.command().getFirst()
                            + " succeeded, but wrote no file named image");
        }
        return new Result(UserFiles.read(image, ImageFile.LARGEST), inputsOf(files));
    }

    /** For a compiler that is given one text with the headers written in. */
    private ProcessBuilder flatProcess(Compiler compiler, Path scratch) {
        ProcessBuilder process = process(new ArrayList<>(compiler.command()), scratch);
        // A header that the compiler found by itself would be neither translated nor noticed by the cache.
        process.environment().keySet().removeAll(List.of("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"));
        process.environment().put("TMPDIR", scratch.toString());
        return process;
    }

    private List<String> inputsOf(SourceFiles files) {
        // Relative where the headers move with the source, so that a copy of both is judged by its own headers.
        Stream<String> headers = files.headers().stream()
                .map(header -> source.text().isPresent()
                                || source.includeFolders().stream()
                                        .anyMatch(folder -> header.startsWith(SourceFiles.identity(folder)))
                        ? header
                        : SourceFiles.identity(folder()).relativize(header))
                .map(Path::toString);
        return Stream.concat(source.text().isPresent() ? Stream.empty() : Stream.of(file), headers)
                .toList();
    }

    private ProcessBuilder process(List<String> command, Path folder) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        // Diagnostics in English, so that the first error can be picked out.
        builder.environment().put("LC_ALL", "C");
        return builder;
    }

    private void execute(ProcessBuilder builder, Path scratch, UnaryOperator<String> tidy) throws IOException {
        Path log = scratch.resolve("log");
        Process process =
                builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        process.getOutputStream().close();
        int status = waitFor(process, file);
        if (status != 0) {
            throw failure(file, status, tidy.apply(new String(Files.readAllBytes(log), UTF_8)));
        }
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
                .filter(line -> line.contains("error: ")
                        || line.contains("undefined reference")
                        || line.startsWith("nvcc fatal"))
                .findFirst()
                .orElse("the compiler ended with status " + status);
        if (first.contains("lld") && first.contains("unable to execute")) {
            first += " (install the package lld of the same release as clang)";
        }
        String all = diagnostics.lines().limit(MOST_DIAGNOSTIC_LINES).collect(Collectors.joining("\n"));
        return new OffloadException(
                ErrorCode.COMPILE_FAILED, (file + " did not compile: " + first + "\n" + all).strip());
    }
}
