package org.offload4j.runtime.device;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The name of a bundle or the application, or of a scope below one, such as {@code application/2/1}. The text is made on
 * demand, so that deeply nested scopes take linear space.
 */
public final class Owner {
    private final @Nullable Owner parent;
    private final String root;
    private final long ordinal;

    public Owner(String root) {
        this(null, root, 0);
    }

    private Owner(@Nullable Owner parent, String root, long ordinal) {
        this.parent = parent;
        this.root = root;
        this.ordinal = ordinal;
    }

    public Owner child(long childOrdinal) {
        return new Owner(this, root, childOrdinal);
    }

    /** The bundle or application. */
    public String root() {
        return root;
    }

    @Override
    public String toString() {
        Deque<String> parts = new ArrayDeque<>();
        for (Owner owner = this; owner != null; owner = owner.parent) {
            parts.push(owner.parent == null ? root : Long.toString(owner.ordinal));
        }
        return String.join("/", parts);
    }
}
