package org.offload4j.runtime.config;

import java.util.HashMap;
import java.util.Map;

/** How many bytes each owner may have in open buffers on one device. */
public record Quotas(long usual, Map<String, Long> byOwner) {
    public static final long UNLIMITED = Long.MAX_VALUE;
    public static final Quotas NONE = new Quotas(UNLIMITED, Map.of());

    /** Reads a list such as {@code 1G, com.example.trainer=8G}. */
    static Quotas parse(String text) {
        Map<String, Long> limits = new HashMap<>();
        for (String item : text.split(",", -1)) {
            int equals = item.indexOf('=');
            String owner = item.substring(0, Math.max(0, equals)).strip();
            if (limits.put(owner, Sizes.bytes(item.substring(equals + 1).strip())) != null) {
                throw new IllegalArgumentException(
                        "there are two sizes for " + (owner.isEmpty() ? "every owner" : owner));
            }
        }
        Long usual = limits.remove("");
        return new Quotas(usual == null ? UNLIMITED : usual, Map.copyOf(limits));
    }

    public long of(String owner) {
        return byOwner.getOrDefault(owner, usual);
    }
}
