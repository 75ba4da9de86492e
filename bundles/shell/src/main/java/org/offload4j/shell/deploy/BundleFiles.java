package org.offload4j.shell.deploy;

import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.framework.Bundle;

/** Where bundles came from. */
public final class BundleFiles {
    private BundleFiles() {}

    /** The file that a bundle was installed from, if it was a file. */
    public static Optional<Path> fileOf(Bundle bundle) {
        try {
            return bundle.getLocation().startsWith("file:")
                    ? Optional.of(Path.of(URI.create(bundle.getLocation())).normalize())
                    : Optional.empty();
        } catch (IllegalArgumentException notAPlainFile) {
            return Optional.empty();
        }
    }
}
