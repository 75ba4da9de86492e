package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.UserFiles;

/** Compiles a source file for an architecture, unless the cache has the result. */
public final class KernelCompiler {
    private static final int LARGEST_SOURCE = 64 << 20;

    private final Map<String, String> environment;
    private final CompileCache cache;

    public KernelCompiler(Map<String, String> environment) {
        this.environment = environment;
        cache = CompileCache.forUser(environment);
    }

    public byte[] compile(Path source, String architecture) {
        Instant started = Instant.now();
        byte[] text = UserFiles.read(source, LARGEST_SOURCE);
        if (source.getFileSystem() != Path.of("").getFileSystem()) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, source + " is not a file that a compiler can open");
        }
        Path folder = requireNonNull(source.toAbsolutePath().getParent());
        String file = String.valueOf(source.getFileName());
        Toolchain toolchain = Toolchain.forArchitecture(architecture, environment);
        String key = Digests.of(List.of(text, (file + toolchain + DeviceHeaders.DIGEST).getBytes(UTF_8)));
        return cache.find(key, folder).orElseGet(() -> {
            Compilation.Result result = Compilation.run(toolchain, folder, file);
            cache.store(key, folder, result, started);
            return result.image();
        });
    }
}
