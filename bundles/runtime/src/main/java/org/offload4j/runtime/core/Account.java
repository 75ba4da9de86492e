package org.offload4j.runtime.core;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.runtime.config.Quotas;

/**
 * What counts against one quota on one device: the buffers of a bundle, or of the application, with all its scopes.
 * A closed buffer counts until the queued work on it has ended.
 *
 * <p>A close tells it nothing. It keeps an upper bound instead, and adds up the ledgers when that reaches the limit.
 */
final class Account {
    final Set<Ledger> ledgers = ConcurrentHashMap.newKeySet();

    private final String owner;
    private final DeviceMemory memory;
    private @Nullable Quotas applied;
    private long limit;
    private long atMost;

    Account(String owner, DeviceMemory memory) {
        this.owner = owner;
        this.memory = memory;
    }

    /** Blocks until there is room for more, and throws if open buffers alone leave none. */
    void awaitRoom(long bytes, Quotas quotas) {
        if (!hasRoom(bytes, quotas)) {
            memory.awaitFrees(() -> hasRoom(bytes, quotas));
        }
    }

    private synchronized boolean hasRoom(long bytes, Quotas quotas) {
        if (quotas != applied || bytes > limit - atMost) {
            applied = quotas;
            limit = quotas.of(owner);
            long live = ledgers.stream()
                    .mapToLong(ledger -> ledger.total().liveBytes())
                    .sum();
            atMost = live
                    + memory.pending.stream()
                            .filter(closed -> closed.page != null && closed.page.account == this)
                            .mapToLong(Allocation::bytes)
                            .sum();
            if (bytes > limit - live) {
                throw new OutOfDeviceMemoryException(
                        "%s has reached its quota on %s: %d bytes requested, %d held, %d allowed"
                                .formatted(owner, memory.slot.id(), bytes, live, limit));
            }
        }
        return bytes <= limit - atMost;
    }

    /** Does {@link Ledger#add}, unless another thread has filled the room with open buffers. */
    synchronized boolean add(Ledger ledger, Allocation allocation, Quotas quotas) {
        hasRoom(allocation.bytes(), quotas);
        atMost += allocation.bytes();
        return ledger.add(allocation);
    }
}
