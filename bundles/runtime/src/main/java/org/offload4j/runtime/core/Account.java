package org.offload4j.runtime.core;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.runtime.config.Quotas;

/**
 * What counts against one quota on one device: the ledgers of a bundle, or of the application, with all its scopes.
 *
 * <p>A close tells it nothing. It keeps an upper bound instead, and adds up the ledgers when that reaches the limit.
 */
final class Account {
    final Set<Ledger> ledgers = ConcurrentHashMap.newKeySet();

    private final String owner;
    private final String device;
    private @Nullable Quotas applied;
    private long limit;
    private long atMost;

    Account(String owner, String device) {
        this.owner = owner;
        this.device = device;
    }

    /** Throws unless there is room for more. */
    synchronized void check(long bytes, Quotas quotas) {
        if (quotas != applied || bytes > limit - atMost) {
            applied = quotas;
            limit = quotas.of(owner);
            atMost = ledgers.stream()
                    .mapToLong(ledger -> ledger.total().liveBytes())
                    .sum();
            if (bytes > limit - atMost) {
                throw new OutOfDeviceMemoryException(
                        "%s has reached its quota on %s: %d bytes requested, %d held, %d allowed"
                                .formatted(owner, device, bytes, atMost, limit));
            }
        }
    }

    /** Does {@link Ledger#add}, if there is room. */
    synchronized boolean add(Ledger ledger, Allocation allocation, Quotas quotas) {
        check(allocation.bytes(), quotas);
        atMost += allocation.bytes();
        return ledger.add(allocation);
    }
}
