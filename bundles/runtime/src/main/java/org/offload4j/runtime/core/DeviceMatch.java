package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.compile.DeviceCode;
import org.offload4j.spi.DeviceDriver;

/** Pairs a backend's slots with the devices of its new plugin, by identity. */
final class DeviceMatch {
    record Found(DeviceDriver driver, DeviceInfo info) {}

    private final AttachedBackend backend;
    private final Map<DeviceSlot, Found> matched = new HashMap<>();
    private final List<Found> others = new ArrayList<>();

    /** Throws if the plugin lacks a device, or offers less of one than its users may count on. */
    DeviceMatch(AttachedBackend backend) {
        this.backend = backend;
        backend.lease().devices().forEach(driver -> others.add(new Found(driver, driver.info())));
        for (DeviceSlot slot : backend.slots()) {
            DeviceInfo old = slot.info();
            Found found = others.stream()
                    .filter(other -> other.info().identity().equals(old.identity()))
                    .findFirst()
                    .orElse(null);
            if (found != null) {
                others.remove(found);
                matched.put(slot, found);
            }
            if (slot.isRetired()) {
                continue;
            }
            if (found == null) {
                throw unfit("it lacks " + slot.id() + " (" + old.identity() + ")"
                        + backend.unavailable().map(why -> ": " + why).orElse(""));
            }
            Optional<String> mismatch =
                    slot.code().mismatchWith(DeviceCode.of(slot.id(), found.info(), backend.codeFormats()));
            if (mismatch.isPresent()) {
                throw unfit(mismatch.get());
            } else if (!found.info().capabilities().containsAll(old.capabilities())) {
                throw unfit("it gives " + slot.id() + " fewer capabilities");
            }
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
                slots.add(slot.isRetired() ? new DeviceSlot(backend, slot.id(), of(slot).driver()) : slot);
            }
        }
        for (Found other : others) {
            slots.add(new DeviceSlot(backend, backend.name() + ":" + next++, other.driver()));
        }
        return slots;
    }

    private static OffloadException unfit(String why) {
        return new OffloadException(ErrorCode.BACKEND_FAILURE, why);
    }
}
