package org.offload4j.itests.toy.backend;

import java.util.List;

/** The three ways in which a backend can take code. */
public enum Code {
    /** A format that only the driver reads: a line with a magic word and the kernels' names, and then a shared object. */
    OWN,
    /** A shared object, which the runtime reads. */
    ELF,
    /** Source, which the driver builds. */
    SOURCE;

    private static final String CC = "cc -shared -fPIC -fvisibility=hidden kernels.c -lm -o ";

    static final List<String> OWN_COMPILER = List.of(
            "sh",
            "-c",
            CC + "code && { echo TOY $(nm -D code | sed -n 's/.* offload__kernel_//p'); cat code; } > image");

    List<String> compiler() {
        return switch (this) {
            case OWN -> OWN_COMPILER;
            case ELF -> List.of((CC + "image").split(" ", -1));
            case SOURCE -> List.of();
        };
    }
}
