package org.offload4j.itests.support;

/** A setting that holds until this is closed. */
public record SystemProperty(String name) implements AutoCloseable {
    public static SystemProperty set(String key, Object value) {
        System.setProperty("offload4j." + key, value.toString());
        return new SystemProperty("offload4j." + key);
    }

    @Override
    public void close() {
        System.clearProperty(name);
    }
}
