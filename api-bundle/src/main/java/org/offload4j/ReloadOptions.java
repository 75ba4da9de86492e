package org.offload4j;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** How to {@linkplain Backends#reload(String, ReloadOptions) reload} a backend. It is immutable. Start from {@link #DEFAULT}. */
public final class ReloadOptions {
    /** No jar, no force, and ten seconds. */
    public static final ReloadOptions DEFAULT = new ReloadOptions(Optional.empty(), false, Duration.ofSeconds(10));

    private final Optional<Path> jar;
    private final boolean force;
    private final Duration timeout;

    private ReloadOptions(Optional<Path> jar, boolean force, Duration timeout) {
        this.jar = jar;
        this.force = force;
        this.timeout = timeout;
    }

    /** The new code. Without it, the jar that the backend last came from is read again, or if that has gone, the running code starts afresh. */
    public Optional<Path> jar() {
        return jar;
    }

    /** Whether to revoke what cannot move, instead of refusing. */
    public boolean force() {
        return force;
    }

    /** How long the work that is under way has to end. */
    public Duration timeout() {
        return timeout;
    }

    /** These options with a jar. */
    public ReloadOptions withJar(Path file) {
        return new ReloadOptions(Optional.of(file), force, timeout);
    }

    /** These options with force. */
    public ReloadOptions withForce() {
        return new ReloadOptions(jar, true, timeout);
    }

    /** These options with another timeout. Throws {@link OffloadException} if that is negative. */
    public ReloadOptions withTimeout(Duration time) {
        if (time.isNegative()) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "a timeout cannot be negative: " + time);
        }
        return new ReloadOptions(jar, force, time);
    }

    @Override
    public String toString() {
        return jar.map(file -> file + ", ").orElse("") + (force ? "forced, " : "") + "within " + timeout;
    }
}
