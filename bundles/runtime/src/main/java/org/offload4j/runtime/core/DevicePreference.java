package org.offload4j.runtime.core;

import org.offload4j.DeviceInfo;
import org.offload4j.runtime.config.Settings;

/** Which device a user gets who has not chosen one. */
final class DevicePreference {
    private DevicePreference() {}

    /** The higher, the better: an accelerator through its own backend, one through OpenCL, the host, and other CPUs. */
    static int rank(String id, DeviceInfo info, Settings settings) {
        if (settings.defaultDevice()
                .filter(name -> id.equals(name) || id.equals(name + ":0"))
                .isPresent()) {
            return 4;
        } else if (info.type() != DeviceInfo.Type.CPU) {
            return id.startsWith("opencl:") ? 2 : 3;
        }
        return id.startsWith("host:") ? 1 : 0;
    }
}
