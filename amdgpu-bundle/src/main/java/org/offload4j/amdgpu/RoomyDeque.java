package org.offload4j.amdgpu;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A deque that grows only when it is told to. An {@link ArrayDeque} that finds the Java heap full while it adds loses its
 * content, and by then the hardware has the work.
 */
final class RoomyDeque<T> {
    private int capacity = 16;
    Deque<T> items = new ArrayDeque<>(capacity);

    /** Makes sure that it can hold a number of items in all, or throws and changes nothing. */
    void reserve(int total) {
        if (total > capacity) {
            Deque<T> larger = new ArrayDeque<>(2 * total);
            larger.addAll(items);
            items = larger;
            capacity = 2 * total;
        }
    }
}
