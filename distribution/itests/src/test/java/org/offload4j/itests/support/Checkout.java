package org.offload4j.itests.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the project's files. */
public final class Checkout {
    private Checkout() {}

    public static Path file(String relative) {
        return Path.of(System.getProperty("checkout.root")).resolve(relative);
    }

    /** The packaged jar of a module, such as {@code bundles/host}. */
    public static Path jar(String module) {
        String name = module.substring(module.lastIndexOf('/') + 1).replace("-bundle", "");
        return file(module + "/target/offload4j-" + name + ".jar");
    }

    /** A bundle that the launcher carries. */
    public static Path shipped(String artifact) {
        return file("distribution/launcher/target/classes/org/offload4j/launcher/bundles/" + artifact + ".jar");
    }

    /** The folders that {@code ./offload compatible --record} has written, one for each release. */
    public static List<Path> releases() throws IOException {
        try (Stream<Path> folders = Files.list(file("distribution/compatibility/releases"))) {
            return folders.sorted().toList();
        }
    }

    public static Path example(String name) {
        return file("distribution/examples/kernels/" + name);
    }

    /** A C file under this module's {@code src/test/kernels}. */
    public static Path kernel(String name) {
        return file("distribution/itests/src/test/kernels/" + name);
    }
}
