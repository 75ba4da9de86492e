package org.offload4j.runtime.compile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * How to build for one architecture.
 *
 * @param command the compiler and the flags that come before the source
 * @param libraries the flags that come after it
 * @param identity whatever else decides the output, for the cache's key
 */
record Toolchain(List<String> command, List<String> libraries, String identity) {
    static Toolchain forArchitecture(String architecture, Map<String, String> environment) {
        String nativeFlag = switch (architecture) {
            case "x86_64" -> "-march=native";
            case "aarch64" -> "-mcpu=native";
            default -> throw new OffloadException(ErrorCode.UNSUPPORTED, "no compiler is known for " + architecture);
        };
        List<String> command = new ArrayList<>(hostCompiler(environment));
        String identity = stamp(Path.of(command.getFirst())) + HostCpu.IDENTITY;
        command.addAll(List.of("-std=gnu17", "-O3", nativeFlag, "-fno-math-errno", "-fPIC", "-shared"));
        command.addAll(List.of("-fvisibility=hidden", "-Werror=implicit-function-declaration"));
        // -z defs makes a missing function a link error, with its name, and not a failure to load.
        return new Toolchain(command, List.of("-Wl,-z,defs", "-lm"), identity);
    }

    /** As in make, CC may hold flags after the program's name. */
    private static List<String> hostCompiler(Map<String, String> environment) {
        String chosen = environment.getOrDefault("CC", "").strip();
        List<String> words = new ArrayList<>(List.of(chosen.split("\\s+", -1)));
        Stream<String> names = chosen.isEmpty() ? Stream.of("cc", "gcc", "clang") : Stream.of(words.getFirst());
        String missing = chosen.isEmpty()
                ? "no C compiler (cc, gcc or clang) is on the PATH; install the packages gcc and libc6-dev, or set CC"
                : "the compiler that CC names, " + words.getFirst() + ", was not found";
        Path program = names.flatMap(name -> candidates(name, environment))
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst()
                .orElseThrow(() -> new OffloadException(ErrorCode.COMPILE_FAILED, missing));
        words.set(0, program.toAbsolutePath().toString());
        return words;
    }

    private static Stream<Path> candidates(String name, Map<String, String> environment) {
        if (name.contains("/")) {
            return Stream.of(Path.of(name));
        }
        return Arrays.stream(environment.getOrDefault("PATH", "").split(":", -1))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, name));
    }

    /** Changes when the compiler is replaced, and costs no process to find out. */
    private static String stamp(Path program) {
        try {
            Path real = program.toRealPath();
            return real + " " + Files.size(real) + " " + Files.getLastModifiedTime(real);
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.COMPILE_FAILED, "cannot read the compiler " + program, e);
        }
    }
}
