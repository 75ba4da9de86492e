package org.offload4j.runtime.osgi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.framework.Bundle;

/** Where each backend's code last came from. A bundle's location does not change when a reload gives it another jar. */
final class Origins {
    /** It is valid only while the bundle's id and time of change are still these. */
    private record Origin(long bundle, long changed, String location) {}

    private final Map<String, Origin> origins = new ConcurrentHashMap<>();

    void note(String name, Bundle bundle, String location) {
        origins.put(name, new Origin(bundle.getBundleId(), bundle.getLastModified(), location));
    }

    String of(String name, Bundle bundle) {
        Origin known = origins.get(name);
        return known != null && known.bundle() == bundle.getBundleId() && known.changed() == bundle.getLastModified()
                ? known.location()
                : bundle.getLocation();
    }
}
