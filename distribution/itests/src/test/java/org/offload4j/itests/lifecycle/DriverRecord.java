package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.offload4j.testbackend.control.TestDriver;

/** Judges a teardown by the calls that the test backend's driver received, and not by the runtime's own account. */
final class DriverRecord {
    private static final Map<String, String> RELEASES = Map.of(
            "DeviceDriver.allocate", "DeviceDriver.free",
            "DeviceDriver.register", "DeviceDriver.unregister",
            "DeviceDriver.createQueue", "DriverQueue.destroy",
            "DeviceDriver.load", "DriverProgram.unload");

    private DriverRecord() {}

    static long releases() {
        return RELEASES.values().stream().mapToLong(TestDriver::count).sum();
    }

    static long deinits() {
        return TestDriver.count("DeviceDriver.deinit") + TestDriver.count("Plugin.deinit");
    }

    static void assertAllGivenBack() {
        assertThat(TestDriver.violations()).isEmpty();
        assertThat(TestDriver.count("DeviceDriver.allocate")).as("allocations").isPositive();
        RELEASES.forEach((make, release) -> assertThat(TestDriver.count(release))
                .as("%s for each %s", release, make)
                .isEqualTo(TestDriver.count(make)));
    }

    /** For a plugin that has lived once, with both devices used. Only a new plugin's start may follow. */
    static void assertFreedThenDeinitialised() {
        assertAllGivenBack();
        List<String> names = TestDriver.names();
        assertThat(names).contains("DeviceDriver.deinit");
        assertThat(names.subList(names.indexOf("DeviceDriver.deinit"), names.size()))
                .filteredOn(name -> !name.equals("Plugin.init") && !name.equals("DeviceDriver.info"))
                .containsExactly("DeviceDriver.deinit", "DeviceDriver.deinit", "Plugin.deinit");
    }
}
