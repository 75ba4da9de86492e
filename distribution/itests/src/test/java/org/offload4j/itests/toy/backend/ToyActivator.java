package org.offload4j.itests.toy.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Dictionary;
import org.offload4j.spi.BackendActivator;
import org.offload4j.spi.CodeFormat;
import org.osgi.framework.BundleContext;

/** Takes what the plugin is to state from the bundle's headers, so that a test can make variants. */
public final class ToyActivator extends BackendActivator<ToyPlugin> {
    public ToyActivator() {
        super(ToyPlugin.class);
    }

    @Override
    protected ToyPlugin createPlugin(BundleContext context) {
        Dictionary<String, String> headers = context.getBundle().getHeaders();
        try (InputStream layer = context.getBundle().getEntry("layer.h").openStream()) {
            Code code = Code.valueOf(headers.get("Toy-Code"));
            return new ToyPlugin(
                    code,
                    new CodeFormat(
                            "toy1",
                            headers.get("Toy-Format"),
                            code.compiler(),
                            new String(layer.readAllBytes(), UTF_8)),
                    Integer.parseInt(headers.get("Toy-Rank")),
                    headers.get("Toy-Absent") == null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
