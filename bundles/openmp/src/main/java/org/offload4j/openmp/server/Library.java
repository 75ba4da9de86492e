package org.offload4j.openmp.server;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.openmp.abi.Descriptor;
import org.offload4j.openmp.abi.Shim;
import org.offload4j.openmp.data.Range;

/** An executable or shared library that has registered, by the addresses that it lies between. */
public final class Library extends Range {
    final long id;
    final Descriptor descriptor;

    volatile boolean unregistered;

    private final AtomicReference<@Nullable OffloadException> failure = new AtomicReference<>();

    Library(Shim.Registration registration, Descriptor descriptor) {
        super(registration.begin(), registration.end());
        id = registration.id();
        this.descriptor = descriptor;
    }

    /** Throws if it cannot run here. */
    public Descriptor.Usable usable() {
        if (descriptor instanceof Descriptor.Refused(String reason)) {
            throw new OffloadException(ErrorCode.UNSUPPORTED, "cannot offload this code: " + reason);
        }
        return (Descriptor.Usable) descriptor;
    }

    /** Why its constructs are being skipped, if they are. */
    public @Nullable OffloadException failure() {
        return failure.get();
    }

    /** Only the first is kept, since the others may follow from it. */
    void fail(OffloadException cause) {
        failure.compareAndSet(null, cause);
    }

    void forgetFailure() {

        failure.set(null);
    }
}
