package org.offload4j.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A C program under {@code src/main/c/peers}, which prints its time. */
record Peer(
        String program,
        List<String> compiler,
        List<String> libraries,
        List<String> arguments,
        Map<String, String> environment)
        implements Contender {
    Peer(String program, List<String> compiler, List<String> libraries, List<String> arguments) {
        this(program, compiler, libraries, arguments, Map.of());
    }

    private static final Set<String> built = new HashSet<>();

    static Peer libomptarget(String... arguments) {
        List<String> compiler = List.of("clang-22", "-O2", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu");
        return new Peer("libomptarget", compiler, List.of("-Wl,-rpath,/usr/lib/llvm-22/lib"), List.of(arguments));
    }

    static Peer pocl(String... arguments) {
        return new Peer("pocl", List.of("cc", "-O2"), List.of("-lOpenCL"), List.of(arguments));
    }

    /** LLVM's liboffload over the stand-in driver in a folder. */
    static Peer liboffload(String backend, Path driverFolder, Path image, String mode) {
        String llvm = "/usr/lib/llvm-22";
        return new Peer(
                "liboffload",
                List.of("cc", "-O2", "-I" + llvm + "/include/offload"),
                List.of("-L" + llvm + "/lib", "-lLLVMOffload", "-Wl,-rpath," + llvm + "/lib"),
                List.of(backend, image.toString(), mode),
                Map.of("STAND_IN_FOR_LLVM", "1", "LD_LIBRARY_PATH", driverFolder.toString()));
    }

    static Peer veo() {
        Path library = StandIns.library("ve");
        return new Peer(
                "veo",
                List.of("cc", "-O2", "-I" + StandIns.file("ve")),
                List.of(library.toString(), "-Wl,-rpath," + library.getParent()),
                List.of(StandIns.file("target/saxpy.ve.so").toString()));
    }

    static Peer openBlas(int side) {
        return new Peer("openblas", List.of("cc", "-O2"), List.of("-lopenblas"), List.of(Integer.toString(side)));
    }

    static Peer allocator(String name) {
        return new Peer("allocators", List.of("cc", "-O3", "-march=native"), List.of(), List.of(name));
    }

    static Peer loop(String name, long floats) {
        List<String> compiler = List.of("cc", "-O3", "-march=native", "-fopenmp");
        return new Peer("loops", compiler, List.of(), List.of(name, Long.toString(floats)));
    }

    @Override
    public double measure() throws IOException {
        String executable = Host.folder().resolve("target/peer-" + program).toString();
        if (!built.contains(program)) {
            String source =
                    Host.folder().resolve("src/main/c/peers/" + program + ".c").toString();
            run(List.of(compiler, List.of("-Wall", "-Wextra", "-Werror", source, "-o", executable), libraries));
            built.add(program);
        }
        return Contender.lastNumber(run(List.of(List.of(executable), arguments)));
    }

    private String run(List<List<String>> command) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command.stream().flatMap(List::stream).toList());
        builder.environment().putAll(environment);
        return Contender.run(builder);
    }
}
