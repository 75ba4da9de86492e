package org.offload4j.itests.support;

import java.nio.file.Path;
import java.util.Locale;

/** A backend that has a stand-in driver. */
public enum Vendor {
    CUDA("libcuda.so.1", 999),
    AMDGPU("libhsa-runtime64.so.1", 0x1000),
    VE("libveo.so.1", -1);

    public final String file;

    /** A status that means nothing in particular. */
    public final int someError;

    Vendor(String file, int someError) {
        this.file = file;
        this.someError = someError;
    }

    public String backend() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Path jar() {
        return Checkout.jar(backend() + "-bundle");
    }

    public Path sources() {
        return Checkout.file("distribution/stand-ins/" + backend());
    }

    /** Builds the stand-ins, if they are stale. */
    public Path library() {
        Command.succeed(Checkout.file("distribution/stand-ins"), "./build.sh");
        return Checkout.file("distribution/stand-ins/target/lib/" + backend() + "/" + file);
    }
}
