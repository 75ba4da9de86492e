package org.offload4j.itests.lifecycle;

import static org.offload4j.itests.lifecycle.Waits.until;

import java.util.concurrent.CompletableFuture;
import org.offload4j.testbackend.control.TestDriver;

/** Holds the calls of one name inside the driver until it is closed. */
final class Blockage implements AutoCloseable {
    private final CompletableFuture<Boolean> entered = new CompletableFuture<>();
    private final CompletableFuture<Boolean> lifted = new CompletableFuture<>();

    Blockage(String name) {
        TestDriver.intercept(name, call -> {
            entered.complete(true);
            lifted.join();
            return call.proceed();
        });
    }

    void awaitCaller() {
        until("a call is held", entered::isDone);
    }

    @Override
    public void close() {
        lifted.complete(true);
    }
}
