package org.offload4j.shell.commands;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.offload4j.BackendInfo;
import org.offload4j.Device;
import org.offload4j.DeviceInfo;
import org.offload4j.HeapStats;
import org.offload4j.ImageInfo;
import org.offload4j.MemoryStats;
import org.offload4j.Parameter;

/** What the commands print. */
final class Reports {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private Reports() {}

    static String backends(List<BackendInfo> backends) {
        Table table = new Table("BACKEND", "VERSION", "STATE", "DEVICES", "DETAIL");
        for (BackendInfo backend : backends) {
            String devices = backend.devices().isEmpty() ? "-" : String.join(",", backend.devices());
            table.add(backend.name(), backend.version(), words(backend.state()), devices, backend.detail());
        }
        return table.isEmpty() ? "no backends" : table.toString();
    }

    static String state(BackendInfo backend) {
        String detail = backend.devices().isEmpty() ? backend.detail() : String.join(", ", backend.devices());
        return backend.name() + " is " + words(backend.state()) + (detail.isEmpty() ? "" : ": " + detail);
    }

    static String devices(List<Device> devices) {
        Table table = new Table("DEVICE", "TYPE", "ARCHITECTURE", "UNITS", "MEMORY", "NAME");
        for (Device device : devices) {
            DeviceInfo info = device.info();
            table.add(
                    device.id(),
                    info.type(),
                    info.architecture(),
                    info.computeUnits(),
                    size(info.memoryBytes()),
                    info.name());
        }
        return table.isEmpty() ? "no devices" : table.toString();
    }

    static String memory(List<Device> devices) {
        Table totals = new Table("DEVICE", "BUFFERS", "LIVE", "PENDING", "CACHED", "RESERVED", "PEAK", "FREE");
        Table owners = new Table("DEVICE", "OWNER", "BUFFERS", "LIVE");
        Table heaps = new Table("DEVICE", "HEAP", "ALLOCATOR", "STATE", "TRACKED");
        for (Device device : devices) {
            MemoryStats memory = device.memory();
            HeapStats heap = memory.heap();
            if (heap.reserved() || heap.settings().tracked()) {
                heaps.add(
                        device.id(),
                        size(heap.settings().bytes()),
                        words(heap.settings().allocator()),
                        heap.reserved() ? "reserved" : "not reserved",
                        heap.settings().tracked() ? heap.summary() : "-");
            }
            totals.add(
                    device.id(),
                    memory.liveBuffers(),
                    size(memory.liveBytes()),
                    size(memory.pendingBytes()),
                    size(memory.cachedBytes()),
                    size(memory.reservedBytes()),
                    size(memory.peakBytes()),
                    memory.driverFreeBytes().isPresent()
                            ? size(memory.driverFreeBytes().getAsLong())
                            : "-");
            for (MemoryStats.Owner owner : memory.owners()) {
                owners.add(device.id(), owner.name(), owner.liveBuffers(), size(owner.liveBytes()));
            }
        }
        if (totals.isEmpty()) {
            return "no devices";
        }
        return Stream.of(totals, owners, heaps)
                .filter(table -> !table.isEmpty())
                .map(Table::toString)
                .collect(joining("\n\n"));
    }

    static String images(List<ImageInfo> images) {
        return images.stream().map(Reports::image).collect(joining("\n\n"));
    }

    private static String image(ImageInfo image) {
        List<String> lines = new ArrayList<>();
        lines.add(image.target() + ", " + size(image.bytes()) + (image.usesHeap() ? ", uses the heap" : ""));
        if (!image.cpuFeatures().isEmpty()) {
            lines.add("  needs        " + String.join(" ", image.cpuFeatures()));
        }
        for (ImageInfo.KernelInfo kernel : image.kernels()) {
            String parameters =
                    kernel.parameters().stream().map(Parameter::toString).collect(joining(", "));
            lines.add((kernel.gridKernel() ? "  grid kernel  " : "  kernel       ") + kernel.name() + "(" + parameters
                    + ")");
        }
        for (ImageInfo.GlobalInfo global : image.globals()) {
            lines.add("  global       " + global.name() + ", " + size(global.bytes())
                    + (global.readOnly() ? ", read-only" : ""));
        }
        return String.join("\n", lines);
    }

    static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %s", bytes / (double) (1L << (10 * power)), UNITS.get(power - 1));
    }

    private static String words(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
