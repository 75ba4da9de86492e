package org.offload4j.runtime.backend;

import java.util.OptionalInt;
import org.offload4j.DeviceInfo;
import org.offload4j.runtime.config.Settings;

/** Which device a user gets who has not chosen one. */
final class DevicePreference {
    private static final int CHOSEN = Integer.MAX_VALUE;

    private DevicePreference() {}

    /** The higher, the better. The device that the settings name comes before any rank that a backend can state. */
    static int rank(String id, DeviceInfo info, OptionalInt stated, Settings settings) {
        if (settings.defaultDevice()
                .filter(name -> id.equals(name) || id.equals(name + ":0"))
                .isPresent()) {
            return CHOSEN;
        }
        return Math.min(stated.orElseGet(() -> unstated(id, info)), CHOSEN - 1);
    }

    /** The host and OpenCL backends of the first release state no rank, so they are known by their names. */
    private static int unstated(String id, DeviceInfo info) {
        if (info.type() != DeviceInfo.Type.CPU) {
            return id.startsWith("opencl:") ? 2 : 3;
        }
        return id.startsWith("host:") ? 1 : 0;
    }
}
