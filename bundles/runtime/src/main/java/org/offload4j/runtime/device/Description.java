package org.offload4j.runtime.device;

import java.util.List;
import java.util.OptionalInt;
import org.offload4j.DeviceInfo;
import org.offload4j.runtime.compile.DeviceCode;
import org.offload4j.spi.CodeFormat;

/** What a plugin says of one of its devices. It holds plain values, and so keeps no backend's classes alive. */
public record Description(DeviceInfo info, List<CodeFormat> formats, OptionalInt statedRank) {
    public DeviceCode codeFor(String device) {
        return DeviceCode.of(device, info, formats);
    }
}
