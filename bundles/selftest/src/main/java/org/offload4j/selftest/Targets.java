package org.offload4j.selftest;

import java.util.List;
import java.util.Locale;
import org.offload4j.BackendInfo;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;

/** Works out which devices are to be tested. */
final class Targets {
    private Targets() {}

    /** The ids of all devices, of which there must be one. */
    static List<String> all(Offload offload) {
        List<String> ids = offload.devices().stream().map(Device::id).toList();
        if (ids.isEmpty()) {
            throw notFound("there is no device to test; " + describeAll(offload));
        }
        return ids;
    }

    /** The ids that a backend's name or a device's id stands for, of which there must be one. */
    static List<String> named(Offload offload, String name) {
        BackendInfo backend = offload.backends().list().stream()
                .filter(candidate -> candidate.name().equals(backendOf(name)))
                .findFirst()
                .orElseThrow(() -> notFound("no backend " + backendOf(name) + "; " + describeAll(offload)));
        if (backend.devices().isEmpty()) {
            throw notFound("backend " + backend.name() + " has no device: it is " + state(backend));
        }
        return name.equals(backend.name())
                ? backend.devices()
                : List.of(offload.device(name).id());
    }

    static List<Device> peers(Offload offload, String deviceId) {
        return offload.devices().stream()
                .filter(other ->
                        !other.id().equals(deviceId) && backendOf(other.id()).equals(backendOf(deviceId)))
                .toList();
    }

    private static String backendOf(String name) {
        int colon = name.indexOf(':');
        return colon < 0 ? name : name.substring(0, colon);
    }

    private static String describeAll(Offload offload) {
        List<String> backends = offload.backends().list().stream()
                .map(backend -> backend.name() + " is " + state(backend))
                .toList();
        return backends.isEmpty() ? "no backend is installed" : String.join(", ", backends);
    }

    private static String state(BackendInfo backend) {
        String state = backend.state().name().toLowerCase(Locale.ROOT);
        return backend.detail().isEmpty() ? state : state + " (" + backend.detail() + ")";
    }

    private static OffloadException notFound(String message) {
        return new OffloadException(ErrorCode.NOT_FOUND, message);
    }
}
