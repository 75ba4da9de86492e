package org.offload4j.testbackend.control;

import java.util.List;

/**
 * An SPI call as it arrived, in plain values that keep no class loader alive.
 *
 * @param name the type and method, such as {@code DeviceDriver.allocate}
 * @param target the device's id, or {@code test} for the plugin
 * @param version the version of the bundle that served it
 * @param arguments those of its arguments that are numbers, booleans, strings or kinds of memory
 */
public record RecordedCall(String name, String target, String version, List<Object> arguments) {}
