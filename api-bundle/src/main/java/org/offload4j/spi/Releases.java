package org.offload4j.spi;

import org.offload4j.DeviceLostException;
import org.offload4j.internal.Failures;

/** Runs a series of releases, each even if an earlier one has failed. It is for one thread at a time. */
public final class Releases {
    private final Failures failures = new Failures();

    /** Starts a series. */
    public Releases() {}

    /** Runs a step, and keeps whatever it throws, except a {@link DeviceLostException}. */
    public void attempt(Runnable release) {
        try {
            release.run();
        } catch (DeviceLostException ignored) {
            // The loss has already been reported to whoever used the device.
        } catch (Throwable e) {
            failures.add("release it all", e);
        }
    }

    /** Throws one exception for all the steps that failed. */
    public void throwIfAny() {
        failures.throwIfAny("the driver failed");
    }
}
