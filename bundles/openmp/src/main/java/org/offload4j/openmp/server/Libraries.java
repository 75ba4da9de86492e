package org.offload4j.openmp.server;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.offload4j.openmp.abi.Shim;
import org.offload4j.openmp.data.RangeTree;

/**
 * The registered libraries, as of some generation of the list that C keeps. No lock of ours is held while the loader's is
 * taken, because a library's constructor may run a construct under that one.
 */
final class Libraries {
    /** Never changed once it is published. */
    record Snapshot(long generation, List<Library> all, RangeTree<Library> byAddress) {
        @Nullable
        Library at(long address) {
            return byAddress.at(address);
        }
    }

    private final Shim shim;
    private volatile Snapshot snapshot = new Snapshot(-1, List.of(), new RangeTree<>());

    Libraries(Shim shim) {
        this.shim = shim;
    }

    Snapshot current() {
        return snapshot;
    }

    /** Asks a question that reads a library's memory. The answer is no if the library has gone. */
    boolean ask(Library library, Supplier<Boolean> question) {
        return shim.whileLoaded(library.id, question).orElse(false);
    }

    /** Reads the list again, and returns the libraries that have gone. Each is returned to one caller. */
    List<Library> refresh() {
        Shim.Listing listing = shim.list();
        Map<Long, Library> known = byId(snapshot.all());
        List<Library> listed = new ArrayList<>();
        for (Shim.Registration registration : listing.registrations()) {
            if (known.containsKey(registration.id())) {
                listed.add(known.get(registration.id()));
            } else {
                shim.read(registration).ifPresent(descriptor -> listed.add(new Library(registration, descriptor)));
            }
        }
        return publish(listing.generation(), listed);
    }

    private synchronized List<Library> publish(long generation, List<Library> listed) {
        if (generation <= snapshot.generation()) {
            return List.of();
        }
        Map<Long, Library> before = byId(snapshot.all());
        RangeTree<Library> byAddress = new RangeTree<>();
        for (Library library : listed) {
            // A file that registers twice is known by its latest descriptor.
            if (byAddress.at(library.begin) == null) {
                Library earlier = before.remove(library.id);
                byAddress.add(earlier == null ? library : earlier);
            }
        }
        before.values().forEach(gone -> gone.unregistered = true);
        snapshot = new Snapshot(generation, byAddress.toList(), byAddress);
        return List.copyOf(before.values());
    }

    private static Map<Long, Library> byId(List<Library> libraries) {
        Map<Long, Library> byId = new HashMap<>();
        libraries.forEach(library -> byId.put(library.id, library));
        return byId;
    }
}
