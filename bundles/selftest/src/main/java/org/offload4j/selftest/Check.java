package org.offload4j.selftest;

import java.util.Set;
import org.offload4j.Capability;

/**
 * One thing that a backend must do.
 *
 * @param name its area and subject, such as {@code copy.slices}
 * @param needs what a device must have for the check to apply
 * @param needsPeer whether it is only for backends with several devices
 * @param body throws if the device does not conform
 */
record Check(String name, Set<Capability> needs, boolean needsPeer, Body body) {
    interface Body {
        void run(Fixture fixture) throws Exception;
    }

    static Check of(String name, Body body) {
        return new Check(name, Set.of(), false, body);
    }

    static Check needing(Capability capability, String name, Body body) {
        return new Check(name, Set.of(capability), false, body);
    }

    static Check withPeer(String name, Body body) {
        return new Check(name, Set.of(), true, body);
    }
}
