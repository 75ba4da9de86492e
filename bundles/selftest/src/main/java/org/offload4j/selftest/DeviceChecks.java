package org.offload4j.selftest;

import java.util.List;
import org.offload4j.Device;
import org.offload4j.DeviceInfo;

/** What a device says of itself, and its first use. */
final class DeviceChecks {
    static final List<Check> ALL =
            List.of(Check.of("device.info", DeviceChecks::info), Check.of("device.start", DeviceChecks::start));

    private DeviceChecks() {}

    private static void info(Fixture fixture) {
        DeviceInfo info = fixture.device().info();
        Expect.that(!info.name().isBlank(), "the device has no name");
        Expect.that(info.name().chars().noneMatch(Character::isISOControl), "the name has control characters");
        Expect.that(!info.identity().isBlank(), "the device has no identity");
        Expect.that(!info.architecture().isBlank(), "the device has no architecture");
        Expect.that(info.computeUnits() > 0, "the device has " + info.computeUnits() + " compute units");
        Expect.that(info.memoryBytes() > 0, "the device has " + info.memoryBytes() + " bytes of memory");
        for (Device peer : fixture.peers()) {
            Expect.that(!peer.info().identity().equals(info.identity()), peer.id() + " has the same identity");
        }
    }

    /** The least that makes the runtime initialise the device. */
    private static void start(Fixture fixture) {
        Expect.that(fixture.newQueue().mark().isDone(), "a new queue is busy");
        Device device = fixture.device();
        long total = device.info().memoryBytes();
        device.memory()
                .driverFreeBytes()
                .ifPresent(free -> Expect.that(free >= 0 && free <= total, free + " of " + total + " bytes are free"));
    }
}
