package org.offload4j.openmp.data;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.openmp.abi.Item;
import org.offload4j.openmp.abi.StridedSection;

/**
 * The map and motion clauses of one construct, with the rules that OpenMP gives them.
 *
 * <p>Each step goes over all items before the next begins, so their order does not matter. Since a construct counts a mapping
 * only once, the members of a structure and the components of a mapper need no rules of their own.
 */
public final class Construct {
    final List<Item> items;
    final long site;

    private final boolean unifiedMemory;
    /** What each item has been found to lie in. */
    private final @Nullable Mapping[] found;

    public Construct(List<Item> items, long site, boolean unifiedMemory) {
        this.items = items;
        this.site = site;
        this.unifiedMemory = unifiedMemory;
        found = new Mapping[items.size()];
    }

    /** If this fails, the counts are as they were. */
    void enter(MappingTable table, DeviceMemory memory, long number) {
        try {
            for (int i = 0; i < found.length; i++) {
                if (items.get(i).isMapped() && items.get(i).bytes() != 0) {
                    map(table, i, number);
                }
            }
            for (int i = 0; i < found.length; i++) {
                if (items.get(i).isMapped() && items.get(i).bytes() == 0) {
                    map(table, i, number);
                }
            }
            for (int i = 0; i < found.length; i++) {
                Item item = items.get(i);
                if (item.has(Item.ATTACH)) {
                    attachIfNew(table, item, number);
                } else if (item.has(Item.POINTER_AND_OBJECT) && !item.has(Item.LITERAL)) {
                    attachToObject(table, memory, item, mappingOf(table, i), number);
                }
            }
        } catch (Throwable e) {
            leave(table, -number, false);
            throw e;
        }
    }

    private void map(MappingTable table, int index, long number) {
        Item item = items.get(index);
        if (item.bytes() < 0 || (item.bytes() > 0 && (item.begin() <= 0 || item.end() < 0))) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "cannot map " + item + ": there is no such memory");
        }
        Mapping mapping = table.of(item);
        if (mapping == null && item.bytes() > 0 && !usesHostMemory(item) && !item.has(Item.PRESENT)) {
            table.refuseExtension(item);
            mapping = table.create(item, site, number);
        } else {
            checkPresence(table, item, mapping);
        }
        if (mapping != null) {
            found[index] = mapping;
            mapping.count(item, number, 1);
            if (item.has(Item.TO) && (mapping.madeBy == number || item.has(Item.ALWAYS))) {
                table.copy(item, mapping, true);
            }
        } else if (item.bytes() > 0) {
            table.refuseExtension(item);
        }
    }

    private boolean usesHostMemory(Item item) {
        return unifiedMemory && !item.has(Item.CLOSE);
    }

    private void checkPresence(MappingTable table, Item item, @Nullable Mapping mapping) {
        table.noteFound(item, mapping);
        if (mapping == null && item.has(Item.PRESENT) && !usesHostMemory(item)) {
            throw table.notPresent(item);
        }
    }

    private static void attachIfNew(MappingTable table, Item item, long number) {
        Mapping holder = table.holding(item.base());
        Mapping target = holder == null ? null : table.reachedBy(item.begin());
        if (holder != null
                && target != null
                && (holder.madeBy == number || target.madeBy == number || item.has(Item.ALWAYS))) {
            table.attach(holder, item.base(), target.toDevice(item.origin()), target.madeBy == number);
        }
    }

    /** No other item need cover the pointer, so it gets the host's value if its object has no copy. */
    private static void attachToObject(
            MappingTable table, DeviceMemory memory, Item item, @Nullable Mapping target, long number) {
        Mapping holder = table.holding(item.base());
        if (holder != null && target != null) {
            table.attach(holder, item.base(), target.toDevice(item.origin()), target.madeBy == number);
        } else if (holder != null && !holder.isAttached(item.base())) {
            memory.writePointer(item.origin(), holder.block, holder.toDevice(item.base()));
        }
    }

    /** After {@link #enter}, what the device is to use for an item's base. That is the host's own if it is not mapped. */
    long deviceAddress(MappingTable table, int index) {
        Mapping mapping = mappingOf(table, index);
        long origin = items.get(index).origin();
        return mapping == null ? origin : mapping.toDevice(origin);
    }

    /** A mapper may leave out the start of its variable. */
    private @Nullable Mapping mappingOf(MappingTable table, int index) {
        Item item = items.get(index);
        return item.has(Item.EXPANDED) ? table.overlapping(item.begin(), item.end()) : found[index];
    }

    /** Finds the mappings for a construct that only leaves. */
    void lookUp(MappingTable table) {
        for (int i = 0; i < found.length; i++) {
            Item item = items.get(i);
            if (item.isMapped()) {
                found[i] = table.of(item);
                checkPresence(table, item, found[i]);
            }
        }
    }

    void leave(MappingTable table, long number, boolean copyBack) {
        for (int i = 0; i < found.length; i++) {
            Mapping mapping = found[i];
            if (mapping != null) {
                mapping.count(items.get(i), number, -1);
            }
        }
        try {
            for (int i = 0; copyBack && i < found.length; i++) {
                Item item = items.get(i);
                Mapping mapping = found[i];
                if (mapping != null
                        && !mapping.removed
                        && item.has(Item.FROM)
                        && (mapping.isUnused() || item.has(Item.ALWAYS))) {
                    table.copy(item, mapping, false);
                }
            }
        } finally {
            for (Mapping mapping : found) {
                if (mapping != null && mapping.isUnused()) {
                    table.remove(mapping);
                }
            }
        }
    }

    void update(MappingTable table) {
        for (Item item : items) {
            if (item.isMapped() && item.has(Item.STRIDED)) {
                new StridedSection(item, items).forEachRun(run -> update(table, run));
            } else if (item.isMapped() && item.has(Item.TO | Item.FROM)) {
                update(table, item);
            }
        }
    }

    private void update(MappingTable table, Item item) {
        Mapping mapping = table.of(item);
        checkPresence(table, item, mapping);
        if (mapping != null) {
            table.copy(item, mapping, item.has(Item.TO));
        }
    }
}
