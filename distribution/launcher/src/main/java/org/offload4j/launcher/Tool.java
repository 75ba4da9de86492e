package org.offload4j.launcher;

import java.util.List;
import java.util.Map;

/**
 * A program that runs inside the container.
 *
 * @param name the name of its {@link java.util.spi.ToolProvider} service
 * @param bundles the shipped bundles that it needs, in the order in which they start
 * @param settings the framework properties that it needs
 */
record Tool(String name, List<String> bundles, Map<String, String> settings) {
    static Tool demo() {
        return new Tool("demo", List.of("offload4j-examples"), Map.of());
    }

    static Tool shell() {
        return new Tool(
                "shell",
                List.of(
                        "org.apache.felix.gogo.runtime",
                        "org.apache.felix.gogo.command",
                        "offload4j-shell",
                        "offload4j-selftest"),
                Map.of());
    }
}
