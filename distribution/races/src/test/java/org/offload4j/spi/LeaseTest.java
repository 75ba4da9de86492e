package org.offload4j.spi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.races.Race;

class LeaseTest {
    @Test
    void thePluginEndsOnceAndUnderNoLease() {
        Race.check(() -> {
            Leases plugin = new Leases(List.of());
            PluginLife life = ((Plugin) plugin).life;
            Lease activators = plugin.start();
            AtomicInteger deinitsUnderLease = new AtomicInteger();
            return Race.of(
                            () -> {
                                try {
                                    Lease lease = life.admit(new MemoryManager(plugin, null) {});
                                    deinitsUnderLease.set(plugin.deinits.get());
                                    lease.release(new Failures());
                                } catch (IllegalStateException ignored) {
                                    // It came too late.
                                }
                            },
                            () -> {
                                life.beginStop();
                                activators.release(new Failures());
                            },
                            () -> activators.release(new Failures()))
                    .then(() -> {
                        assertEquals(0, deinitsUnderLease.get());
                        assertEquals(1, plugin.deinits.get());
                    });
        });
    }
}
