package org.offload4j.runtime.compile;

import java.io.File;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.runtime.compile.cuda.CudaDialect;
import org.offload4j.spi.CodeFormat;

/**
 * One compiler, set up for a target.
 *
 * @param command the program and the flags that come before the source
 * @param libraries the flags that come after it
 * @param identity whatever else decides the output, for the cache's key
 */
record Compiler(Kind kind, List<String> command, List<String> libraries, String identity) {
    enum Kind {
        /** Takes C as it is, with the flags of gcc. */
        C,
        /** nvcc, for a file that is CUDA C++ already. */
        CUDA,
        /** nvcc, for C that {@link CudaDialect} translates. */
        NVCC,
        /** The same through NVRTC, whose command starts with the library. */
        NVRTC,
        /** The whole command of a backend's {@link CodeFormat}, which takes C with its headers written in. */
        STATED;

        boolean translates() {
            return this == NVCC || this == NVRTC;
        }
    }

    static Compiler of(Kind kind, List<String> program, String flags) {
        List<String> command =
                Stream.concat(program.stream(), Stream.of(flags.split(" ", -1))).toList();
        return new Compiler(
                kind,
                command,
                List.of(),
                Executables.stamp(program.getFirst()) + (kind.translates() ? CudaDialect.version() : ""));
    }

    /** The cache notices a change to the program, and to any file that an argument names by its absolute path. */
    static Compiler stated(List<String> command) {
        String files = command.stream()
                .filter(word -> word.startsWith("/") && new File(word).isFile())
                .map(Executables::stamp)
                .collect(Collectors.joining(" "));
        // The list's own text would not show where each argument ends.
        return new Compiler(
                Kind.STATED, command, List.of(), String.join("\0", command) + files + CudaDialect.version());
    }

    Compiler linking(String... flags) {
        return new Compiler(kind, command, List.of(flags), identity);
    }

    /**
     * Java never fuses a product and a sum, and has no floating-point traps, which keep gcc from vectorising a loop with a
     * condition. When gcc 12 vectorises outside a loop, it drops a cast to float and back.
     *
     * <p>NEC's compiler and a backend's own get no flag, since theirs are not known.
     */
    Compiler forJava() {
        if (kind.translates()) {
            return with("--fmad=false");
        }
        return isGccOrClang() ? with("-ffp-contract=off", "-fno-trapping-math", "-fno-tree-slp-vectorize") : this;
    }

    /**
     * Not -ffast-math, which drops the tests for NaN and links code that changes the floating-point mode. NVIDIA's compilers
     * have no such flag. A backend's own compiler gets a pragma from offload.h, if it is built on clang.
     */
    Compiler reassociating() {
        return isGccOrClang() ? with("-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math") : this;
    }

    /** For gcc and clang, whose code stays the same. Version 4 of DWARF is the one that every tool reads. */
    Compiler withLineTables() {
        return with("-gdwarf-4", "-g1");
    }

    boolean writesLineTables() {
        return command.contains("-g1");
    }

    private boolean isGccOrClang() {
        return kind == Kind.C && command.contains("-fno-math-errno");
    }

    private Compiler with(String... flags) {
        return new Compiler(
                kind, Stream.concat(command.stream(), Stream.of(flags)).toList(), libraries, identity);
    }
}
