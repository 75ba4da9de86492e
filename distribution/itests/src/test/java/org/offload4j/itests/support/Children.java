package org.offload4j.itests.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.offload4j.Backends;
import org.offload4j.spi.NativeFunction;

/** The processes of isolated backends. */
public final class Children {
    private static final Pattern PID = Pattern.compile("isolated in process (\\d+)");

    private Children() {}

    /** The process that a backend's state names, if it is a live child of this one. */
    public static Optional<ProcessHandle> of(Backends backends, String name) {
        return backends.list().stream()
                .filter(backend -> backend.name().equals(name))
                .flatMap(backend -> PID.matcher(backend.detail()).results())
                .flatMap(found -> all().filter(child -> child.pid() == Long.parseLong(found.group(1))))
                .findFirst();
    }

    public static Stream<ProcessHandle> all() {
        return ProcessHandle.current()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("ChildMain"));
    }

    /** A signal takes effect later, so this waits until every thread has stopped or the process has gone. */
    public static void suspend(ProcessHandle child) {
        signal(child, 19);
        while (child.isAlive() && hasRunningThread(child)) {
            Thread.yield();
        }
    }

    private static boolean hasRunningThread(ProcessHandle child) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + child.pid() + "/task"))) {
            for (Path thread : threads.toList()) {
                if (!Files.readString(thread.resolve("status")).contains("State:\tT")) {
                    return true;
                }
            }
            return false;
        } catch (IOException | UncheckedIOException endedMeanwhile) {
            return true;
        }
    }

    public static void resume(ProcessHandle child) {
        signal(child, 18);
    }

    private static void signal(ProcessHandle child, int number) {
        if (child.isAlive()) {
            new NativeFunction(
                            "kill",
                            "ii",
                            Linker.nativeLinker()
                                    .defaultLookup()
                                    .findOrThrow("kill")
                                    .address())
                    .call(child.pid(), number);
        }
    }

    /** This process's mappings of the memory that it shares with children. */
    public static List<MemorySegment> sharedMemory() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"))) {
            return lines.filter(line -> line.contains("memfd:offload4j "))
                    .map(line -> line.split("[- ]", 3))
                    .map(ends -> MemorySegment.ofAddress(Long.parseLong(ends[0], 16))
                            .reinterpret(Long.parseLong(ends[1], 16) - Long.parseLong(ends[0], 16)))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** This process's descriptors of such memory. */
    public static long sharedFiles() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.filter(Children::isShared).count();
        }
    }

    private static boolean isShared(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("/memfd:offload4j ");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
