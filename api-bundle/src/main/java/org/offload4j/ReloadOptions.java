package org.offload4j;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * How to {@linkplain Backends#reload(String, ReloadOptions) reload} a backend. Start from {@link #DEFAULT}.
 *
 * @param jar the new code. Without it, the jar that the backend last came from is read again, or if that has gone, the
 *     running code starts afresh.
 * @param force whether to revoke what cannot move, instead of refusing
 * @param timeout how long the work that is under way has to end
 */
public record ReloadOptions(Optional<Path> jar, boolean force, Duration timeout) {
    /** No jar, no force, and ten seconds. */
    public static final ReloadOptions DEFAULT = new ReloadOptions(Optional.empty(), false, Duration.ofSeconds(10));

    /** Throws {@link OffloadException} for a negative timeout. */
    public ReloadOptions {
        if (timeout.isNegative()) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "a timeout cannot be negative: " + timeout);
        }
    }

    /** These options with a jar. */
    public ReloadOptions withJar(Path file) {
        return new ReloadOptions(Optional.of(file), force, timeout);
    }

    /** These options with force. */
    public ReloadOptions withForce() {
        return new ReloadOptions(jar, true, timeout);
    }

    /** These options with another timeout. */
    public ReloadOptions withTimeout(Duration time) {
        return new ReloadOptions(jar, force, time);
    }
}
