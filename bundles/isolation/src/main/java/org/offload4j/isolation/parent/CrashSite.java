package org.offload4j.isolation.parent;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.offload4j.OffloadException;
import org.offload4j.isolation.link.Posix;
import org.offload4j.isolation.link.SharedMemory;

/** Says why a child died, from its exit status and from what guard.c has noted. */
final class CrashSite implements AutoCloseable {
    private static final int HEAD = 1024;
    private static final int PLACES = 16;
    private static final int KILLED = 128;
    private static final int SIGSEGV = 11;
    private static final int LAST_SIGNAL = 64;
    private static final Duration LOOK_UP_TIME = Duration.ofMillis(600);
    private static final Pattern KERNEL = Pattern.compile("offload__(?:body|item|runner|kernel)_(\\w+)");
    private static final Pattern LINE = Pattern.compile("(?:.*/)?([^/?]+:[1-9]\\d*)(?: .*)?");
    private static final Pattern OUR_HEADER = Pattern.compile("(.*/)?offload(/.*|\\.h:.*)");
    private static final Map<Long, String> SIGNALS = Map.of(
            4L, "ILL, illegal instruction",
            5L, "TRAP",
            6L, "ABRT, abort",
            7L, "BUS, bus error",
            8L, "FPE, arithmetic error",
            9L, "KILL",
            11L, "SEGV, segmentation fault");

    final SharedMemory record = SharedMemory.create(Long.BYTES + HEAD + PLACES * Long.BYTES);

    /** The loaded images that are code for this CPU, by program. */
    final Map<Long, byte[]> images = new ConcurrentHashMap<>();

    /** The supplier names the kernels that may have been running, for when the place of the crash does not. */
    String describe(int status, Supplier<String> whileRunning) {
        long noted = record.segment().get(JAVA_LONG, 0);
        long signal = SIGNALS.containsKey(noted) ? noted : status - KILLED;
        if (signal <= 0 || signal > LAST_SIGNAL) {
            return "its process exited with status " + status + whileRunning.get();
        }
        List<String> frames = frames();
        Optional<String> kernel = find(frames.stream(), KERNEL);
        Optional<String> line =
                find(frames.stream().filter(OUR_HEADER.asMatchPredicate().negate()), LINE);
        return "its process died of signal " + signal
                + (SIGNALS.containsKey(signal) ? " (" + SIGNALS.get(signal) + ")" : "")
                + kernel.map(name -> " in kernel " + name).orElseGet(whileRunning)
                + line.map(place -> " at " + place).orElse("")
                // The handler notes nothing if it has no stack to run on.
                + (signal == SIGSEGV && noted == 0 ? ", probably of a stack overflow" : "");
    }

    private static Optional<String> find(Stream<String> lines, Pattern pattern) {
        return lines.map(pattern::matcher)
                .filter(Matcher::lookingAt)
                .map(found -> found.group(1))
                .findFirst();
    }

    /** The functions at the place of the crash, the innermost first, each followed by its line. */
    private List<String> frames() {
        List<String> offsets = LongStream.of(
                        record.segment().asSlice(Long.BYTES + HEAD).toArray(JAVA_LONG))
                .takeWhile(offset -> offset != 0)
                .mapToObj(offset -> "0x" + Long.toHexString(offset))
                .toList();
        byte[] head = record.segment().asSlice(Long.BYTES, HEAD).toArray(ValueLayout.JAVA_BYTE);
        return images.values().stream()
                .filter(image ->
                        !offsets.isEmpty() && image.length >= HEAD && Arrays.equals(image, 0, HEAD, head, 0, HEAD))
                .findFirst()
                .map(image -> lookUp(image, offsets))
                .orElse(List.of());
    }

    /** It comes with the C compiler. Without it the message only says less. */
    private static List<String> lookUp(byte[] image, List<String> offsets) {
        try {
            int file = Posix.newFile(image);
            try {
                List<String> command = new ArrayList<>(List.of(
                        "addr2line", "-i", "-f", "-e", Posix.pathOf(file).toString()));
                command.addAll(offsets);
                Process tool = new ProcessBuilder(command)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start();
                try {
                    return tool.waitFor(LOOK_UP_TIME)
                            ? tool.inputReader(UTF_8).lines().toList()
                            : List.of();
                } finally {
                    tool.destroyForcibly();
                }
            } finally {
                Posix.close(file);
            }
        } catch (IOException | InterruptedException | OffloadException e) {
            return List.of();
        }
    }

    @Override
    public void close() {
        images.clear();
        record.closeFile();
        record.unmap();
    }
}
