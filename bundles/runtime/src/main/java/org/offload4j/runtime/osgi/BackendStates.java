package org.offload4j.runtime.osgi;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.offload4j.BackendInfo;
import org.offload4j.BackendInfo.State;
import org.offload4j.internal.StartFailures;
import org.offload4j.runtime.backend.AttachedBackend;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.backend.Handover;
import org.offload4j.runtime.backend.OffloadRuntime;
import org.osgi.framework.Bundle;

/** Works out the backends' states from what the framework and the runtime say now. */
record BackendStates(OffloadRuntime runtime) {
    List<BackendInfo> list(Map<String, Bundle> bundles) {
        Map<String, BackendInfo> all = new TreeMap<>();
        bundles.forEach((name, bundle) -> all.put(name, describe(name, bundle)));
        for (AttachedBackend backend : runtime.quarantined()) {
            BackendInfo current = all.get(backend.name());
            if (current == null || current.state() == State.STOPPED) {
                String version = current == null ? "" : current.version();
                all.put(
                        backend.name(),
                        new BackendInfo(
                                backend.name(),
                                version,
                                State.QUARANTINED,
                                List.of(),
                                backend.teardown().describeWait()));
            } else {
                String detail = (current.detail().isEmpty() ? "" : current.detail() + "; ")
                        + "an earlier start is quarantined: "
                        + backend.teardown().describeWait();
                all.put(
                        backend.name(),
                        new BackendInfo(backend.name(), current.version(), current.state(), current.devices(), detail));
            }
        }
        return List.copyOf(all.values());
    }

    Optional<AttachedBackend> attached(String name) {
        return runtime.backends().stream()
                .filter(backend -> backend.name().equals(name))
                .findFirst();
    }

    private static BackendInfo describe(AttachedBackend backend, String version) {
        List<String> ids = backend.slots().stream().map(DeviceSlot::id).toList();
        Optional<Handover> reload = backend.reload();
        if (reload.isPresent()) {
            return new BackendInfo(
                    backend.name(), version, State.RELOADING, ids, reload.get().activity());
        }
        return ids.isEmpty()
                ? new BackendInfo(
                        backend.name(),
                        version,
                        State.UNAVAILABLE,
                        ids,
                        backend.unavailable().orElse("no device"))
                : new BackendInfo(backend.name(), version, State.ACTIVE, ids, backend.notes());
    }

    BackendInfo describe(String name, Bundle bundle) {
        String version = bundle.getVersion().toString();
        Optional<AttachedBackend> attached = attached(name);
        if (attached.isPresent()) {
            return describe(attached.get(), version);
        }
        Optional<String> failure = StartFailures.of(bundle);
        if (bundle.getState() == Bundle.ACTIVE) {
            return new BackendInfo(
                    name, version, State.DETACHED, List.of(), failure.orElse("its memory manager is not active"));
        }
        return new BackendInfo(
                name, version, failure.isPresent() ? State.FAILED : State.STOPPED, List.of(), failure.orElse(""));
    }
}
