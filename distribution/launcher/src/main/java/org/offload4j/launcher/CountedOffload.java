package org.offload4j.launcher;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.offload4j.Backends;
import org.offload4j.Device;
import org.offload4j.Images;
import org.offload4j.Offload;
import org.offload4j.Trace;
import org.offload4j.internal.Failures;

/** A scope that also holds one count on the container. */
final class CountedOffload implements Offload {
    private final Offload scope;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    CountedOffload(Offload scope, Runnable release) {
        this.scope = scope;
        this.release = release;
    }

    @Override
    public List<Device> devices() {
        return scope.devices();
    }

    @Override
    public Device device(String name) {
        return scope.device(name);
    }

    @Override
    public Device defaultDevice() {
        return scope.defaultDevice();
    }

    @Override
    public Backends backends() {
        return scope.backends();
    }

    @Override
    public Offload newScope() {
        return scope.newScope();
    }

    @Override
    public Images images() {
        return scope.images();
    }

    @Override
    public Trace startTrace() {
        return scope.startTrace();
    }

    @Override
    public void close() {
        // These are made first, so that a full Java heap leaves this instance open instead of half closed.
        Failures failures = new Failures();
        Runnable closeScope = scope::close;
        if (closed.compareAndSet(false, true)) {
            failures.attempt("free everything", closeScope);
            failures.attempt("shut down cleanly", release);
            failures.throwIfAny("Offload closed");
        }
    }
}
