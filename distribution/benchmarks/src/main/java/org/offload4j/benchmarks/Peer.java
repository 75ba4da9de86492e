package org.offload4j.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A C program under {@code src/main/c/peers}, which prints its time. */
record Peer(String program, List<String> compiler, List<String> libraries, List<String> arguments)
        implements Contender {
    private static final Set<String> built = new HashSet<>();

    static Peer libomptarget(String... arguments) {
        List<String> compiler = List.of("clang-22", "-O2", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu");
        return new Peer("libomptarget", compiler, List.of("-Wl,-rpath,/usr/lib/llvm-22/lib"), List.of(arguments));
    }

    static Peer pocl(String... arguments) {
        return new Peer("pocl", List.of("cc", "-O2"), List.of("-lOpenCL"), List.of(arguments));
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
        return Double.parseDouble(
                run(List.of(List.of(executable), arguments)).lines().toList().getLast());
    }

    private String run(List<List<String>> command) throws IOException {
        Process process = new ProcessBuilder(
                        command.stream().flatMap(List::stream).toList())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(program + ": " + output.lines().findFirst().orElse("it failed"));
        }
        return output;
    }
}
