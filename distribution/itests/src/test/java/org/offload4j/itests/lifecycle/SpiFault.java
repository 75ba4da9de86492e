package org.offload4j.itests.lifecycle;

import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.offload4j.testbackend.control.Call;
import org.offload4j.testbackend.control.TestDriver;

/** One failure of the test backend: the nth call of a name throws. */
final class SpiFault {
    static final String MESSAGE = "the injected failure";

    /** These have their effect and then throw, so that a second attempt shows as a double free. */
    private static final Set<String> RELEASES = Set.of(
            "DeviceDriver.free",
            "DeviceDriver.unregister",
            "DeviceDriver.deinit",
            "DriverQueue.destroy",
            "DriverProgram.unload",
            "Plugin.deinit");

    enum Kind {
        ERROR,
        EXCEPTION
    }

    final String name;
    private final int nth;
    private final Kind kind;
    private final AtomicInteger calls = new AtomicInteger();

    SpiFault(String name, int nth, Kind kind) {
        this.name = name;
        this.nth = nth;
        this.kind = kind;
    }

    /** A failure also ends the held kernels: the SPI says that a poll which throws means the work has ended. */
    TestDriver.Interception arm(Hold hold) {
        return TestDriver.intercept(name, call -> calls.incrementAndGet() == nth ? fail(call, hold) : call.proceed());
    }

    private Object fail(Call call, Hold hold) throws Exception {
        hold.release();
        if (RELEASES.contains(name)) {
            call.proceed();
        }
        if (kind == Kind.ERROR) {
            throw new InternalError(MESSAGE);
        }
        throw new IllegalStateException(MESSAGE);
    }

    boolean hasHappened() {
        return calls.get() >= nth;
    }

    boolean hasLostTheDevice() {
        return hasHappened() && name.equals("DriverQueue.poll");
    }

    @Override
    public String toString() {
        return "an " + kind + " from call " + nth + " of " + name;
    }
}
