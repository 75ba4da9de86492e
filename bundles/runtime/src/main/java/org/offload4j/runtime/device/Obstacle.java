package org.offload4j.runtime.device;

/** Something that cannot survive a reload, and how to revoke it. */
public record Obstacle(String owner, String device, String what, long bytes, String reason, Runnable revoke) {
    @Override
    public String toString() {
        return "%s of %s on %s%s (%s)".formatted(what, owner, device, bytes > 0 ? ", " + bytes + " bytes" : "", reason);
    }
}
