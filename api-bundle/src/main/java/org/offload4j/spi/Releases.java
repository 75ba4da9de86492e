package org.offload4j.spi;

import org.offload4j.DeviceLostException;
import org.offload4j.internal.Failures;

/** Makes a series of releases, each whatever became of those before it. It is for one thread at a time. */
public final class Releases {
    private final Failures failures = new Failures();

    /** Starts a series. */
    public Releases() {}

    /** Runs a step, and keeps what it throws. That a lost device refuses is no news, and is dropped. */
    public void attempt(Runnable release) {
        failures.attempt("release it all", () -> {
            try {
                release.run();
            } catch (DeviceLostException ignored) {
                // Its loss has been reported to whoever used it.
            }
        });
    }

    /** Throws one exception for all the steps that failed. */
    public void throwIfAny() {
        failures.throwIfAny("the driver failed");
    }
}
