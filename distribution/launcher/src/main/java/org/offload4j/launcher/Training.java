package org.offload4j.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The run that the JVM records for its ahead-of-time cache: the usual commands, on the host, in a scratch folder. */
final class Training {
    private static final String KERNEL = """
            #include <offload.h>
            OFFLOAD_KERNEL(scale, long n, float a, __global float *x) { OFFLOAD_FOR(i, n) x[i] *= a; }
            """;

    private static final String RUN = "run scale.c scale 2 3 1,2";

    private Training() {}

    /** A command that fails, as without a C compiler, only makes the cache less complete. */
    static void main() throws IOException {
        Main.setDefaults();
        for (String backend : ShippedBundles.BACKENDS) {
            System.setProperty("offload4j." + backend + ".library", "absent");
        }
        Exec.rehearse();
        Files.writeString(Path.of("scale.c"), KERNEL);
        Main.run(List.of("-c", "backends; devices; " + RUN + "; memory"));
        // This time the kernel comes from the cache of compiled ones.
        Main.run(List.of(RUN.split(" ", -1)));
        System.exit(0);
    }
}
