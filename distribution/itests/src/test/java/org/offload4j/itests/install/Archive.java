package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** The archive that this build has made, unpacked into a folder with spaces in its path. */
record Archive(Path top) {
    static final String VERSION = System.getProperty("checkout.version");
    static final String FILE = "distribution/target/offload4j-" + VERSION + ".tar.gz";
    static final String SAXPY_RESULT = "[12.0, 24.0, 36.0]\n";

    static Archive unpack(Path folder) throws IOException {
        return unpack(Checkout.file(FILE), folder);
    }

    static Archive unpack(Path file, Path folder) throws IOException {
        Path parent = Files.createDirectory(folder.resolve("my own tools"));
        Command.succeed(parent, "tar -xpf", file);
        Path top = parent.resolve("offload4j-" + VERSION);
        try (Stream<Path> entries = Files.list(parent)) {
            assertThat(entries).containsExactly(top);
        }
        return new Archive(top);
    }

    Path file(String relative) {
        return top.resolve(relative);
    }

    /** Runs in a folder that is also the home and the temporary folder, with none of this build's environment. Programs in the folder {@code shims}, beside the one that was unpacked, come first. */
    ProcessBuilder offload(Path home, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(file("bin/offload").toString()).directory(home.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().clear();
        builder.environment().put("PATH", top.resolveSibling("../shims").normalize() + ":" + System.getenv("PATH"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("HOME", home.toString());
        builder.environment().put("TMPDIR", home.toString());
        for (String backend : List.of("CUDA", "AMDGPU", "VE", "OPENCL")) {
            builder.environment().put("OFFLOAD_" + backend + "_LIBRARY", "absent");
        }
        return builder;
    }

    ProcessBuilder saxpy(Path home) {
        return offload(
                home, "run", file("examples/kernels/saxpy.c").toString(), "saxpy", "3", "2", "1,2,3", "10,20,30");
    }
}
