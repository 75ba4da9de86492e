package org.offload4j.openmp.server;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.openmp.abi.Item;

/**
 * What programs have mapped while there was no device, and have not unmapped. They would take a device that comes later to
 * have it. An exit undoes only an entry of the very same range, so this errs towards holding too much.
 */
final class HostMappings {
    private record Key(long begin, long bytes, boolean hold) {
        Key(Item item) {
            this(item.begin(), item.bytes(), item.has(Item.HOLD));
        }
    }

    private record Count(long site, long references) {}

    private final Map<Key, Count> counts = new HashMap<>();
    private volatile boolean empty = true;

    synchronized void enter(List<Item> items, long site) {
        mapped(items)
                .map(Key::new)
                .distinct()
                .forEach(key -> counts.merge(
                        key, new Count(site, 1), (known, _) -> new Count(known.site(), known.references() + 1)));
        empty = counts.isEmpty();
    }

    synchronized void exit(List<Item> items) {
        mapped(items).filter(item -> item.has(Item.DELETE)).map(Key::new).forEach(counts::remove);
        mapped(items)
                .map(Key::new)
                .distinct()
                .forEach(key -> counts.computeIfPresent(
                        key,
                        (_, known) ->
                                known.references() == 1 ? null : new Count(known.site(), known.references() - 1)));
        empty = counts.isEmpty();
    }

    synchronized void dropThoseOf(Library library) {
        counts.values().removeIf(count -> library.contains(count.site()));
        empty = counts.isEmpty();
    }

    synchronized void clear() {
        counts.clear();
        empty = true;
    }

    /** For when there is a device again. No caller returns before the loss, if there is one, has been reported. */
    void abandon(Runnable onLoss) {
        if (!empty) {
            synchronized (this) {
                if (!counts.isEmpty()) {
                    onLoss.run();
                    clear();
                }
            }
        }
    }

    private static Stream<Item> mapped(List<Item> items) {
        return items.stream().filter(item -> item.isMapped() && item.bytes() > 0);
    }
}
