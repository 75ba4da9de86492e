package org.offload4j.launcher;

import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.offload4j.Backends;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** The bundles that this jar carries, by the names of their Maven artifacts and in the order in which they start. */
final class ShippedBundles {
    static final List<String> BACKENDS = List.of("host", "cuda", "amdgpu", "ve", "opencl");

    static final List<String> RUNTIME = List.of(
            "org.osgi.util.function",
            "org.osgi.util.promise",
            "org.osgi.service.component",
            "org.apache.felix.scr",
            "offload4j-runtime");

    private ShippedBundles() {}

    static URL url(String artifact) {
        URL url = findJar(artifact + ".jar");
        if (url == null) {
            throw new OffloadException(ErrorCode.UNINITIALISED, "the launcher's jar lacks the bundle " + artifact);
        }
        return url;
    }

    static @Nullable URL findJar(String file) {
        return ShippedBundles.class.getResource("bundles/" + file);
    }

    static URL backendUrl(String name) {
        return url("offload4j-" + name);
    }

    /** The framework properties by which {@link Backends#install(String)} finds the shipped backends. */
    static Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>();
        properties.put("offload4j.shipped", String.join(", ", BACKENDS));
        BACKENDS.forEach(name ->
                properties.put("offload4j.shipped." + name, backendUrl(name).toString()));
        // These are installed when they are first used.
        for (String name : List.of("java-kernels", "isolation", "openmp")) {
            properties.put(
                    "offload4j.shipped." + name + ".bundle",
                    url("offload4j-" + name).toString());
        }
        return properties;
    }
}
