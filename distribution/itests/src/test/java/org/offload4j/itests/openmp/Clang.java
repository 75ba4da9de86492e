package org.offload4j.itests.openmp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Builds what is under {@code src/test/openmp}, once in a run. */
public final class Clang {
    static final String OFFLOAD = " -fopenmp -fopenmp-extensions -fopenmp-targets=x86_64-pc-linux-gnu";
    static final Path SOURCES = Checkout.file("distribution/itests/src/test/openmp");

    private static final Map<String, Path> BUILT = new HashMap<>();

    private Clang() {}

    /** Its DT_RPATH leads to LLVM's libomptarget, which is the hardest case for {@code exec}. */
    public static Path program(String source) {
        return build(
                source.replaceAll("\\W", "-"),
                source + OFFLOAD + " -lm -Wl,--disable-new-dtags,-rpath,/usr/lib/llvm-22/lib");
    }

    /** A copy of {@code sums.c} with a variable of its own. */
    static Path sums(int factor) {
        return library("sums" + factor, "libraries/sums.c -DFACTOR=" + factor + " -DGLOBAL=factor" + factor + OFFLOAD);
    }

    /** A program that is not among the sources. */
    static Path program(Path source, String flags) {
        return build(
                source.getFileName() + flags.replaceAll("\\W", "-"),
                source + OFFLOAD + " -Wl,-rpath,/usr/lib/llvm-22/lib " + flags);
    }

    static Path library(String name, String words) {
        return build("lib" + name + ".so", "-shared -fPIC " + words);
    }

    private static synchronized Path build(String name, String words) {
        return BUILT.computeIfAbsent(name, _ -> {
            Command.assumeInstalled("clang-linker-wrapper-22");
            Command.assumePresent(Path.of("/usr/lib/llvm-22/lib/libomptarget.so"));
            Path output = folder().resolve(name);
            String compiler = words.contains(".cpp") ? "clang++-22" : "clang-22";
            Command.succeed(SOURCES, compiler + " -g -O1 -Wall -Wextra -Werror " + words + " -o", output);
            return output;
        });
    }

    private static Path folder() {
        try {
            // Each test JVM has its own, or one could load a file while the other writes it.
            return Files.createDirectories(Checkout.file("distribution/itests/target/openmp/"
                    + ProcessHandle.current().pid()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
