package org.offload4j.cuda;

import org.offload4j.spi.NativeFunction;

/**
 * Calls the driver in a device's primary context. A context is current for an OS thread, and other libraries have their
 * own ideas of which, so each call pushes ours and pops it again.
 */
final class BoundContext {
    final CudaDriver driver;
    final long handle;

    private final CarrierPin pin;
    private final NativeFunction push;
    private final NativeFunction pop;

    /** Where a pop writes what no one reads. */
    private final long scratch;

    BoundContext(CudaDriver driver, CarrierPin pin, long handle, long scratch) {
        this.driver = driver;
        this.pin = pin;
        this.handle = handle;
        this.scratch = scratch;
        push = driver.bound(CudaFunction.cuCtxPushCurrent_v2);
        pop = driver.bound(CudaFunction.cuCtxPopCurrent_v2);
    }

    /** The same context for a queue, whose thread then writes to no word that others do. */
    BoundContext withScratch(long own) {
        return new BoundContext(driver, pin, handle, own);
    }

    int status(CudaFunction function, long... arguments) {
        NativeFunction bound = driver.bound(function);
        return Thread.currentThread().isVirtual() ? pinned(bound, arguments.clone()) : inContext(bound, arguments);
    }

    private int pinned(NativeFunction function, long[] arguments) {
        return pin.call(() -> inContext(function, arguments));
    }

    private int inContext(NativeFunction function, long[] arguments) {
        int status = (int) push.call(handle);
        // A second try, because a release that is never made would leak.
        if (status != 0 && (int) push.call(handle) != 0) {
            return status;
        }
        try {
            return (int) function.call(arguments);
        } finally {
            // The call has had its effect, so it must not fail now. The next one will, if the context is broken.
            pop.call(scratch);
        }
    }

    void call(CudaFunction function, long... arguments) {
        driver.check(function, status(function, arguments));
    }

    /** Calls a function whose first parameter is its result. */
    long get(CudaFunction function, long... rest) {
        return CudaDriver.result(arguments -> call(function, arguments), rest);
    }

    void release(CudaFunction function, long resource) {
        driver.checkRelease(function, status(function, resource));
    }
}
