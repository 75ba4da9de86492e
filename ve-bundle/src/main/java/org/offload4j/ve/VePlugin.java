package org.offload4j.ve;

import java.nio.file.Path;
import java.util.List;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;
import org.offload4j.spi.Setting;

/** Offers every card that is online. */
public final class VePlugin extends Plugin {
    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        Veo veo = new Veo();
        Path root = Path.of(Setting.ofBackend("ve", "root").map(Setting::text).orElse("/"));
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
