package org.offload4j.runtime.reload;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Lease;
import org.offload4j.runtime.backend.AttachedBackend;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.device.Description;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.spi.DeviceDriver;

/** Pairs a backend's slots with the devices of its new plugin, by identity. */
final class DeviceMatch {
    record Found(DeviceDriver driver, Description description) {}

    private final AttachedBackend backend;
    private final Map<DeviceSlot, Found> matched = new HashMap<>();
    private final List<Found> others = new ArrayList<>();

    /** Throws if the plugin lacks a device, or offers less of one than its users may count on. */
    DeviceMatch(AttachedBackend backend, Map<DeviceSlot, Description> before) {
        this.backend = backend;
        Lease lease = backend.gate().lease();
        lease.devices().forEach(driver -> others.add(new Found(driver, DeviceAccess.describe(lease, driver))));
        for (DeviceSlot slot : backend.slots()) {
            Description old = requireNonNull(before.get(slot));
            Found found = others.stream()
                    .filter(other -> other.description()
                            .info()
                            .identity()
                            .equals(old.info().identity()))
                    .findFirst()
                    .orElse(null);
            if (found != null) {
                others.remove(found);
                matched.put(slot, found);
            }
            if (slot.access().isRetired()) {
                continue;
            }
            if (found == null) {
                throw unfit("it lacks " + slot.id() + " (" + old.info().identity() + ")"
                        + backend.unavailable().map(why -> ": " + why).orElse(""));
            }
            checkFit(slot.id(), old, found.description());
        }
    }

    private static void checkFit(String id, Description old, Description next) {
        Optional<String> mismatch = old.codeFor(id).mismatchWith(next.codeFor(id));
        if (mismatch.isPresent()) {
            throw unfit(mismatch.get());
        } else if (!next.info().capabilities().containsAll(old.info().capabilities())) {
            throw unfit("it gives " + id + " fewer capabilities");
        }
    }

    Found of(DeviceSlot slot) {
        return requireNonNull(matched.get(slot));
    }

    /** The slots from now on. A device keeps its id, one that was lost starts afresh, and new ones come last. */
    List<DeviceSlot> slots() {
        List<DeviceSlot> slots = new ArrayList<>();
        int next = 0;
        for (DeviceSlot slot : backend.slots()) {
            next = Integer.parseInt(slot.id().substring(backend.name().length() + 1)) + 1;
            if (matched.containsKey(slot)) {
                slots.add(slot.access().isRetired() ? newSlot(slot.id(), of(slot)) : slot);
            }
        }
        for (Found other : others) {
            slots.add(newSlot(backend.name() + ":" + next++, other));
        }
        return slots;
    }

    private DeviceSlot newSlot(String id, Found found) {
        return backend.newSlot(id, found.driver(), found.description());
    }

    private static OffloadException unfit(String why) {
        return new OffloadException(ErrorCode.BACKEND_FAILURE, why);
    }
}
