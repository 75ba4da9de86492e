package org.offload4j.itests.vendors;

import java.nio.file.Path;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Builds the library that makes PoCL look like another device. Its source lists the definitions that it takes. */
final class OpenClDisguise {
    private OpenClDisguise() {}

    /** The result is a value for the setting opencl.library. */
    static Path build(Path folder, String... definitions) {
        Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
        Command.succeed(
                folder,
                "cc -Wall -Wextra -Werror -shared -fPIC -o disguise.so -Wl,--no-as-needed -lOpenCL -D"
                        + String.join(" -D", definitions),
                Checkout.file("distribution/stand-ins/opencl/disguise.c"));
        return folder.resolve("disguise.so");
    }
}
