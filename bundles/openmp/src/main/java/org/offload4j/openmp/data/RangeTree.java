package org.offload4j.openmp.data;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ranges that do not overlap, by address. It is a B-tree, so a look-up among a million reads four nodes where a binary tree
 * would miss the cache at most of twenty. Nodes are dropped when they are empty, and are not merged before that.
 */
public final class RangeTree<R extends Range> {
    private static final int WIDTH = 64;

    /** Each key is the lowest address in its slot, which is a range in a leaf and a node elsewhere. */
    private static final class Node {
        final long[] keys = new long[WIDTH];
        final @Nullable Object[] slots = new Object[WIDTH];
        final boolean leaf;
        int size;

        Node(boolean leaf) {
            this.leaf = leaf;
        }

        /** The last slot whose key is not above the address, or -1. */
        int floor(long address) {
            int last = -1;
            for (int step = Integer.highestOneBit(size); step > 0; step >>= 1) {
                int next = Math.min(last + step, size - 1);
                last = keys[next] <= address ? next : last;
            }
            return last;
        }

        @SuppressWarnings("NullAway")
        Node child(int index) {
            return (Node) slots[index];
        }

        void insert(int index, long key, Object slot) {
            if (index < size) {
                System.arraycopy(keys, index, keys, index + 1, size - index);
                System.arraycopy(slots, index, slots, index + 1, size - index);
            }
            keys[index] = key;
            slots[index] = slot;
            size++;
        }

        void delete(int index) {
            if (index < --size) {
                System.arraycopy(keys, index + 1, keys, index, size - index);
                System.arraycopy(slots, index + 1, slots, index, size - index);
            }
            slots[size] = null;
        }

        Node splitOffUpperHalf() {
            Node upper = new Node(leaf);
            size = WIDTH / 2;
            for (int i = size; i < WIDTH; i++) {
                upper.keys[upper.size] = keys[i];
                upper.slots[upper.size++] = slots[i];
                slots[i] = null;
            }
            return upper;
        }
    }

    private Node root = new Node(true);

    /** The range that holds an address. */
    public @Nullable R at(long address) {
        Node node = root;
        int index = node.floor(address);
        while (index >= 0 && !node.leaf) {
            node = node.child(index);
            index = node.floor(address);
        }
        R found = index < 0 ? null : range(node, index);
        return found != null && address < found.end ? found : null;
    }

    /** The first range that begins above an address. */
    @Nullable
    R after(long address) {
        return after(root, address);
    }

    private @Nullable R after(Node node, long address) {
        int index = node.floor(address);
        if (node.leaf) {
            return index + 1 < node.size ? range(node, index + 1) : null;
        }
        R found = index < 0 ? null : after(node.child(index), address);
        return found != null || index + 1 == node.size ? found : after(node.child(index + 1), address);
    }

    /** The first range that has an address in common with the given ones. */
    @Nullable
    R overlapping(long begin, long end) {
        R found = at(begin);
        if (found != null) {
            return found;
        }
        R next = after(begin);
        return next != null && next.begin < end ? next : null;
    }

    /** Adds a range that overlaps no other. */
    public void add(R range) {
        add(root, range);
        if (root.size == WIDTH) {
            Node lower = root;
            Node upper = lower.splitOffUpperHalf();
            root = new Node(false);
            root.insert(0, lower.keys[0], lower);
            root.insert(1, upper.keys[0], upper);
        }
    }

    private void add(Node node, R range) {
        int index = node.floor(range.begin);
        if (node.leaf) {
            node.insert(index + 1, range.begin, range);
            return;
        }
        index = Math.max(index, 0);
        Node child = node.child(index);
        add(child, range);
        node.keys[index] = child.keys[0];
        if (child.size == WIDTH) {
            Node upper = child.splitOffUpperHalf();
            node.insert(index + 1, upper.keys[0], upper);
        }
    }

    /** Removes a range that is in the tree. */
    void remove(R range) {
        remove(root, range.begin);
        while (!root.leaf && root.size == 1) {
            root = root.child(0);
        }
    }

    private static void remove(Node node, long key) {
        int index = node.floor(key);
        if (!node.leaf) {
            Node child = node.child(index);
            remove(child, key);
            if (child.size > 0) {
                node.keys[index] = child.keys[0];
                return;
            }
        }
        node.delete(index);
    }

    /** A copy, in the order of addresses. */
    public List<R> toList() {
        List<R> all = new ArrayList<>();
        collect(root, all);
        return all;
    }

    private void collect(Node node, List<R> all) {
        for (int i = 0; i < node.size; i++) {
            if (node.leaf) {
                all.add(range(node, i));
            } else {
                collect(node.child(i), all);
            }
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"})
    private R range(Node leaf, int index) {
        return (R) leaf.slots[index];
    }
}
