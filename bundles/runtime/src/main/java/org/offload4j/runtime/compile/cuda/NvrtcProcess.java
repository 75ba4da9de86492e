package org.offload4j.runtime.compile.cuda;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Starts {@link Nvrtc} in a JVM of its own. */
public final class NvrtcProcess {
    /** A compiler recurses deeply, and Java's part is too brief for the optimising compiler. */
    private static final List<String> JVM_OPTIONS = List.of(
            "-Xss64m",
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            ".");

    private NvrtcProcess() {}

    /** Takes a process whose command starts with the library, and which is to run in the scratch folder. */
    public static void prepare(ProcessBuilder process, Path scratch) throws IOException {
        String name = Nvrtc.class.getName();
        Path copy = scratch.resolve(name.replace('.', '/') + ".class");
        Files.createDirectories(requireNonNull(copy.getParent()));
        try (InputStream in = requireNonNull(Nvrtc.class.getResourceAsStream("Nvrtc.class"))) {
            Files.copy(in, copy);
        }
        // NVRTC looks for a second library of its own, which lies beside it, by name alone.
        String folder = String.valueOf(Path.of(process.command().getFirst()).getParent());
        process.environment().merge("LD_LIBRARY_PATH", folder, (others, own) -> own + ":" + others);
        process.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        process.environment().put("LC_ALL", "C.UTF-8");
        process.command().addFirst(name);
        process.command().addAll(0, JVM_OPTIONS);
        process.command().addFirst(System.getProperty("java.home") + "/bin/java");
    }
}
