package org.offload4j.runtime.compile.preprocessor;

import java.nio.file.Path;
import java.util.Optional;

/** What a source can find outside itself. */
public interface Environment {
    /** A file's text. Two files are the same if their paths are. */
    record File(Path path, String text) {}

    /** Whether the compiler will have a macro. We never know its value. */
    enum Presence {
        DEFINED,
        UNDEFINED,
        UNKNOWN
    }

    Optional<File> header(Path from, boolean quoted, String name);

    /** For a name that the source has neither defined nor undefined. */
    Presence presence(String macro);
}
