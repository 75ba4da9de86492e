package org.offload4j.openmp.server;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.offload4j.Device;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.openmp.abi.SourceText;
import org.offload4j.openmp.data.DataEnvironment;
import org.offload4j.openmp.data.InfoLog;

/**
 * The devices that OpenMP programs see, in the order of their numbers.
 *
 * <p>Libraries can share mapped data, so a device that goes with data on it fails them all. That happens before the list
 * changes: a caller who reads the list and then looks for a failure cannot miss the loss.
 */
final class Devices {
    private static final Comparator<TargetDevice> BY_ORDINAL = Comparator.comparingInt(target -> {
        String id = target.device.id();
        return Integer.parseInt(id.substring(id.indexOf(':') + 1));
    });

    private final Offload offload;
    private final Libraries libraries;
    private final InfoLog info;
    private final long kernelCaller;
    private volatile List<TargetDevice> present = List.of();

    Devices(Offload offload, Libraries libraries, InfoLog info, long kernelCaller) {
        this.offload = offload;
        this.libraries = libraries;
        this.info = info;
        this.kernelCaller = kernelCaller;
    }

    List<TargetDevice> present() {
        return present;
    }

    /** They come together and go together, or else a number would for a moment stand for another device, or for the host. */
    synchronized void addAll() {
        replace(
                _ -> false,
                offload.devices().stream()
                        .map(Device::id)
                        .filter(id -> id.startsWith("host:")
                                && present.stream()
                                        .noneMatch(target -> target.device.id().equals(id)))
                        .toList());
    }

    synchronized void removeAll() {
        replace(_ -> true, List.of());
    }

    /** Gives the chosen devices an empty data environment, and frees all that the old one had. */
    synchronized void renew(Predicate<TargetDevice> chosen) {
        List<TargetDevice> old = present.stream().filter(chosen).toList();
        replace(old::contains, old.stream().map(target -> target.device.id()).toList());
    }

    private void replace(Predicate<TargetDevice> leaving, List<String> coming) {
        List<TargetDevice> next = new ArrayList<>();
        for (TargetDevice target : present) {
            if (leaving.test(target)) {
                target.data.retire(() -> failLibraries(
                        target.device.id() + " was removed or reloaded while it held OpenMP data, which is lost"));
            } else {
                next.add(target);
            }
        }
        for (String id : coming) {
            // A scope of our own, unlike a service, is not closed under a kernel that still uses its memory.
            Offload scope = offload.newScope();
            try {
                Device device = scope.device(id);
                next.add(new TargetDevice(
                        device, new DataEnvironment(device, kernelCaller, info, this::nameAt, scope::close)));
            } catch (OffloadException goneAgain) {
                scope.close();
            }
        }
        next.sort(BY_ORDINAL);
        present = List.copyOf(next);
    }

    void failLibraries(String message) {
        List<Library> all = libraries.current().all();
        all.forEach(library -> library.fail(new DeviceRemovedException(ErrorCode.DEVICE_REMOVED, message)));
        if (!all.isEmpty()) {
            InfoLog.log(Level.WARNING, message);
        }
    }

    private String nameAt(long name) {
        return SourceText.expression(libraries.current().at(name) == null ? 0 : name)
                .orElse("unnamed data");
    }

    static OffloadException outOfRange(long number, int count) {
        return new OffloadException(
                ErrorCode.NOT_FOUND,
                "device " + number + " is out of range: there "
                        + (count == 1 ? "is 1 device" : "are " + count + " devices") + ", and the host has the number "
                        + count + "; OFFLOAD_HOST_DEVICES sets how many");
    }
}
