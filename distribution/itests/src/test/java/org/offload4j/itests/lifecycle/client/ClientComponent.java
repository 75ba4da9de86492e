package org.offload4j.itests.lifecycle.client;

import java.util.function.Consumer;
import org.offload4j.Device;

/** The whole of a client bundle: an ordinary user of a device, which does with it what a test's services say. */
public final class ClientComponent {
    public static final String DESCRIPTION = """
            <scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.4.0" name="client" init="3">
              <implementation class="org.offload4j.itests.lifecycle.client.ClientComponent"/>
              <reference name="device" parameter="0" interface="org.offload4j.Device" target="(offload4j.device=test:0)"/>
              <reference name="first" parameter="1" interface="java.util.function.Consumer" target="(on=activate)"/>
              <reference name="last" parameter="2" interface="java.util.function.Consumer" target="(on=deactivate)"/>
            </scr:component>
            """;

    private final Device device;
    private final Consumer<Device> onActivate;
    private final Consumer<Device> onDeactivate;

    public ClientComponent(Device device, Consumer<Device> onActivate, Consumer<Device> onDeactivate) {
        this.device = device;
        this.onActivate = onActivate;
        this.onDeactivate = onDeactivate;
    }

    public void activate() {
        onActivate.accept(device);
    }

    public void deactivate() {
        onDeactivate.accept(device);
    }
}
