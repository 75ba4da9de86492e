package org.offload4j.isolation.link;

/** What the other process wrote makes no sense. Nothing that it has written can then be trusted. */
public final class GarbageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public GarbageException(String what) {
        super(what);
    }
}
