package org.offload4j.internal;

import java.util.ServiceLoader;
import org.offload4j.Offload;
import org.osgi.annotation.versioning.ProviderType;

/** What {@link Offload#open} looks for with {@link ServiceLoader}. Backends have no use for it. */
@ProviderType
public interface Launcher {
    /** Does the work of {@link Offload#open}. */
    Offload open();
}
