package org.offload4j.runtime.compile;

import java.io.File;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.runtime.compile.cuda.CudaDialect;
import org.offload4j.runtime.compile.source.Digests;
import org.offload4j.runtime.compile.source.SimdLoops;
import org.offload4j.spi.CodeFormat;

/**
 * One compiler, set up for a target.
 *
 * @param command the program and the flags that come before the source
 * @param libraries the flags that come after it
 * @param identity whatever else decides the output, for the cache's key
 */
record Compiler(Kind kind, List<String> command, List<String> libraries, String identity) {
    /** Some flags are added only once the source has been read, which is after the cache was asked. */
    private static final String VERSION = Digests.ofClasses(Compiler.class, SimdLoops.class);

    enum Kind {
        /** Takes C as it is, with the flags of gcc. */
        C,
        /** The whole command of such a compiler, for C that {@link SimdLoops} translates. */
        FLAT_C,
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
                Executables.stamp(program.getFirst()) + VERSION + (kind.translates() ? CudaDialect.version() : ""));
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
        if (!isGccOrClang()) {
            return this;
        }
        // By itself gcc keeps a sum in one vector, and each step waits for the last. It splits only a sum that is not
        // fused.
        return with("-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math")
                .withIf(
                        "gcc",
                        "-funroll-loops",
                        "-fvariable-expansion-in-unroller",
                        "--param=max-variable-expansions-in-unroller=3",
                        "--param=max-unroll-times=4",
                        "--param=avoid-fma-max-bits=512");
    }

    /**
     * For loops around the maths that offload.h inlines on the host. The source's own functions that this has made longer
     * must still be inlined, and gcc must not merge choices into a junction of many paths.
     */
    Compiler forInlinedMaths() {
        if (!isGccOrClang() || !isForCpu()) {
            return this;
        }
        return with("-fno-trapping-math")
                .withIf("gcc", "-finline-limit=1000", "--param=large-stack-frame=2048", "-fno-thread-jumps")
                .withIf("clang", "-mllvm", "-inline-threshold=1000", "-mllvm", "-inlinehint-threshold=1000");
    }

    /** For gcc and clang, whose code stays the same. Version 4 of DWARF is the one that every tool reads. */
    Compiler withLineTables() {
        return with("-gdwarf-4", "-g1");
    }

    boolean writesLineTables() {
        return command.contains("-g1");
    }

    /** Whether it builds for the host or the Vector Engine. */
    boolean isForCpu() {
        return kind == Kind.C && command.contains("-shared");
    }

    /** NEC's compiler has all of OpenMP on already. */
    Compiler withSimd() {
        return isGccOrClang() ? with("-fopenmp-simd", "-fno-trapping-math") : this;
    }

    Compiler forFlatText() {
        List<String> whole = Stream.of(command, List.of("kernels.c", "-o", "image"), libraries)
                .flatMap(List::stream)
                .toList();
        return new Compiler(Kind.FLAT_C, whole, List.of(), identity);
    }

    private boolean isGccOrClang() {
        return kind == Kind.C && command.contains("-fno-math-errno");
    }

    /** For flags that only gain speed, and that only one compiler knows. Asking the compiler what it is would cost a process. */
    private Compiler withIf(String name, String... flags) {
        return String.valueOf(Executables.real(command.getFirst()).getFileName())
                        .contains(name)
                ? with(flags)
                : this;
    }

    private Compiler with(String... flags) {
        return new Compiler(
                kind, Stream.concat(command.stream(), Stream.of(flags)).toList(), libraries, identity);
    }
}
