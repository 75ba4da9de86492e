package org.offload4j.itests.toy.backend;

import java.util.List;
import java.util.OptionalInt;
import org.offload4j.DeviceInfo;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.CodeFormat;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;

/** States a format and a rank, and offers one device. */
public final class ToyPlugin extends Plugin {
    private final Code code;
    private final CodeFormat format;
    private final int rank;
    private final boolean present;

    ToyPlugin(Code code, CodeFormat format, int rank, boolean present) {
        this.code = code;
        this.format = format;
        this.rank = rank;
        this.present = present;
    }

    @Override
    protected List<CodeFormat> codeFormats() {
        return List.of(format);
    }

    @Override
    protected OptionalInt rank(DeviceInfo device) {
        return OptionalInt.of(rank);
    }

    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        if (!present) {
            throw new BackendUnavailableException("this machine has no toy");
        }
        return List.of(new ToyDevice(code));
    }

    @Override
    protected void deinit() {}
}
