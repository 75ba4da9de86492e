package org.offload4j.isolation.child;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.isolation.link.Posix;
import org.offload4j.isolation.link.SharedMemory;
import org.offload4j.spi.NativeFunction;

/** The functions of guard.c. */
final class Guard {
    private final SymbolLookup library;

    Guard() throws IOException {
        try (InputStream code = requireNonNull(Guard.class.getResourceAsStream("guard.so"))) {
            // It stays open, because the loader would take a later library of the same path for this one.
            String path = Posix.pathOf(Posix.newFile(code.readAllBytes())).toString();
            library = SymbolLookup.libraryLookup(path, Arena.global());
        }
    }

    /** This holds only while the calling thread lives, so a pool's thread must not call it. */
    void dieWith(long parent) {
        call("offload4j_die_with", parent);
    }

    void noteCrashesIn(SharedMemory record) {
        if (call("offload4j_note_crashes", record.address()) == 0) {
            throw new OffloadException(ErrorCode.UNSUPPORTED, "an isolated backend needs a HotSpot JVM");
        }
    }

    private long call(String name, long argument) {
        return new NativeFunction(name, "l", library.findOrThrow(name).address()).call(argument);
    }
}
