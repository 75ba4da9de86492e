package org.offload4j.benchmarks;

import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** The stand-in drivers whose launches return at once, so that only a client's own cost is left. */
final class StandIns {
    private static final Map<String, String> LIBRARIES =
            Map.of("cuda", "libcuda.so.1", "amdgpu", "libhsa-runtime64.so.1", "ve", "libveo.so.1");

    private StandIns() {}

    static Path folder(String backend) {
        return file("target/instant/" + backend);
    }

    static Path library(String backend) {
        return folder(backend).resolve(Objects.requireNonNull(LIBRARIES.get(backend)));
    }

    static Path ptx() {
        return file("kernels/saxpy.ptx");
    }

    static Path codeObject() {
        return file("target/saxpy.hsaco");
    }

    static Path file(String relative) {
        return Host.checkout().resolve("distribution/stand-ins").resolve(relative);
    }
}
