package org.offload4j.runtime.compile;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** Finds a compiler's executable, by an environment variable or on the PATH. */
final class Executables {
    private Executables() {}

    /**
     * Returns a program's absolute path and its flags: as in make, the variable may hold flags after the name.
     *
     * @param variable names the program, if it is set
     * @param usual the names or paths to try otherwise
     * @param advice what to install
     */
    static List<String> find(Map<String, String> environment, String variable, List<String> usual, String advice) {
        String chosen = environment.getOrDefault(variable, "").strip();
        List<String> words = new ArrayList<>(List.of(chosen.split("\\s+", -1)));
        String missing = chosen.isEmpty()
                ? "the compiler " + usual.getFirst() + " is not on the PATH; " + advice + ", or set " + variable
                : "the compiler that " + variable + " names, " + words.getFirst() + ", was not found";
        words.set(0, locate(chosen.isEmpty() ? usual : List.of(words.getFirst()), environment, missing));
        return words;
    }

    /** The absolute path of the first of these programs that exists. Throws with the given message if none does. */
    static String locate(List<String> names, Map<String, String> environment, String missing) {
        return names.stream()
                .flatMap(name -> candidates(name, environment))
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst()
                .orElseThrow(() -> new OffloadException(ErrorCode.COMPILE_FAILED, missing))
                .toAbsolutePath()
                .toString();
    }

    private static Stream<Path> candidates(String name, Map<String, String> environment) {
        return name.contains("/")
                ? Stream.of(Path.of(name))
                : folders(environment, "PATH").map(folder -> folder.resolve(name));
    }

    static Stream<Path> folders(Map<String, String> environment, String variable) {
        return Stream.of(environment.getOrDefault(variable, "").split(":", -1))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of);
    }

    /** A text for the cache's key that changes when the file is replaced. Asking for its version would cost a process. */
    static String stamp(String program) {
        File file = real(program).toFile();
        return file + " " + file.length() + " " + file.lastModified();
    }

    static Path real(String program) {
        try {
            return Path.of(program).toRealPath();
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.COMPILE_FAILED, "cannot read the compiler " + program, e);
        }
    }
}
