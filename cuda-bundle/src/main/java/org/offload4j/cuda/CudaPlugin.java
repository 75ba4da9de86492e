package org.offload4j.cuda;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;

/** Offers every GPU that the driver lists, in its order, so that an ordinal means the same to other CUDA libraries. */
public final class CudaPlugin extends Plugin {
    private @Nullable CarrierPin pin;

    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        CudaDriver driver = CudaDriver.open();
        List<Gpu> gpus = IntStream.range(0, (int) driver.get(CudaFunction.cuDeviceGetCount))
                .mapToObj(ordinal -> Gpu.query(driver, ordinal))
                .toList();
        CarrierPin shared = new CarrierPin();
        pin = shared;
        PeerAccess peers = new PeerAccess();
        return gpus.stream()
                .<DeviceDriver>map(gpu -> new CudaDevice(driver, shared, peers, gpu))
                .toList();
    }

    /** The driver has no call to undo {@code cuInit}. */
    @Override
    protected void deinit() {
        requireNonNull(pin).close();
    }
}
