package org.offload4j.itests.lifecycle;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Linker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.offload4j.spi.NativeFunction;

/** What the process holds, as the operating system sees it. */
record Usage(int threads, int descriptors, long mappings, long temporaryFiles, long nativeKibibytes) {
    static Usage now() {
        System.gc();
        new NativeFunction(
                        "malloc_trim",
                        "l",
                        Linker.nativeLinker()
                                .defaultLookup()
                                .findOrThrow("malloc_trim")
                                .address())
                .call(0);
        try (Stream<Path> temporary = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            long kibibytes = 0;
            long mappings = 0;
            boolean javaHeap = false;
            for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
                if (line.matches("\\p{XDigit}+-.*")) {
                    // The Java heap, which grows and shrinks as it likes, lies below 32 GiB.
                    javaHeap = line.indexOf('-') <= 9;
                    mappings++;
                }
                kibibytes += !javaHeap && line.startsWith("Rss:") ? Long.parseLong(line.replaceAll("\\D", "")) : 0;
            }
            return new Usage(
                    new File("/proc/self/task").list().length,
                    new File("/proc/self/fd").list().length,
                    mappings,
                    temporary
                            .filter(file -> file.getFileName().toString().startsWith("offload4j-image"))
                            .count(),
                    kibibytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
