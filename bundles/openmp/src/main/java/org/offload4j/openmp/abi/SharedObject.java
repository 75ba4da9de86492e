package org.offload4j.openmp.abi;

import java.lang.foreign.Arena;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** One count on an object of the dynamic loader's. */
public record SharedObject(long handle) implements AutoCloseable {
    private static final int RTLD_NOW = 2;
    private static final int RTLD_NOLOAD = 4;
    private static final int RTLD_GLOBAL = 0x100;
    private static final int RTLD_DI_LINKMAP = 2;
    private static final int DT_NEEDED = 1;
    private static final int DT_STRTAB = 5;
    private static final int DYNAMIC_ENTRY = 16;

    private static final long DLOPEN = Libc.find("dlopen");
    private static final long DLERROR = Libc.find("dlerror");
    private static final long DLSYM = Libc.find("dlsym");
    private static final long DLINFO = Libc.find("dlinfo");
    private static final long DLCLOSE = Libc.find("dlclose");

    /** Loads a file, or throws with the loader's reason. */
    public static SharedObject open(String file) {
        long handle = dlopen(file, RTLD_NOW);
        if (handle == 0) {
            long reason = Libc.call(DLERROR);
            throw new OffloadException(
                    ErrorCode.INVALID_IMAGE,
                    "cannot load " + file
                            + (reason == 0 ? "" : ": " + Memory.string(reason).replace(file + ": ", "")));
        }
        return new SharedObject(handle);
    }

    static Optional<SharedObject> ifLoaded(String name) {
        long handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
        return handle == 0 ? Optional.empty() : Optional.of(new SharedObject(handle));
    }

    /** Lets every other object see the symbols of one that is loaded. */
    static void publish(String name) {
        dlopen(name, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    }

    private static long dlopen(String name, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            return Libc.callKeepingMode(DLOPEN, arena.allocateFrom(name).address(), flags);
        }
    }

    /** Returns 0 for an unknown name. */
    public long find(String name) {
        try (Arena arena = Arena.ofConfined()) {
            return Libc.call(DLSYM, handle, arena.allocateFrom(name).address());
        }
    }

    /** An address inside this object, and one inside each that it needs, directly or not. */
    public Set<Long> withDependencies() {
        Set<Long> found = new HashSet<>();
        collect(found);
        return found;
    }

    private void collect(Set<Long> found) {
        long dynamic = dynamicSection();
        if (!found.add(dynamic)) {
            return;
        }
        long strings = dynamic;
        while (Memory.word(strings) != DT_STRTAB) {
            strings += DYNAMIC_ENTRY;
        }
        for (long entry = dynamic; Memory.word(entry) != 0; entry += DYNAMIC_ENTRY) {
            if (Memory.word(entry) == DT_NEEDED) {
                ifLoaded(Memory.string(Memory.word(strings, 1) + Memory.word(entry, 1)))
                        .ifPresent(needed -> {
                            try (needed) {
                                needed.collect(found);
                            }
                        });
            }
        }
    }

    private long dynamicSection() {
        try (Arena arena = Arena.ofConfined()) {
            long linkMap = arena.allocate(Memory.WORD, Memory.WORD).address();
            Libc.call(DLINFO, handle, RTLD_DI_LINKMAP, linkMap);
            return Memory.word(Memory.word(linkMap), 2);
        }
    }

    @Override
    public void close() {
        Libc.callKeepingMode(DLCLOSE, handle);
    }
}
