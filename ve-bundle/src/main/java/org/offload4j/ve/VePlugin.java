package org.offload4j.ve;

import java.nio.file.Path;
import java.util.List;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.NativeLibrary;
import org.offload4j.spi.Plugin;

/** Offers every card that is online. */
public final class VePlugin extends Plugin {
    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        Veo veo = new Veo();
        Path root = Path.of(NativeLibrary.setting("ve", "root").orElse("/"));
        return new Nodes(root, System.getenv())
                .find().stream()
                        .<DeviceDriver>map(node -> new VeDevice(veo, node))
                        .toList();
    }

    @Override
    protected void deinit() {
        // The devices hold all that there is to give back.
    }
}
