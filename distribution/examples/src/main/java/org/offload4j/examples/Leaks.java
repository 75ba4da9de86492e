package org.offload4j.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.offload4j.Device;
import org.offload4j.MemoryStats;
import org.offload4j.internal.LifecycleLog;

/** Looks for what should have gone, by asking the runtime, the driver and the operating system. */
final class Leaks {
    private Leaks() {}

    /** For a device that no one is using. */
    static void checkMemory(Device device) {
        device.trim();
        MemoryStats memory = device.memory();
        if (memory.liveBuffers() != 0
                || memory.reservedBytes() != 0
                || memory.driverAllocations() != memory.driverFrees()) {
            throw new DemoFailure("memory has leaked on " + device.id() + ": " + memory);
        }
    }

    /** For a backend that has been uninstalled since a position in the lifecycle log. */
    static void checkGone(String backend, long position) throws IOException {
        if (LifecycleLog.since(position).stream()
                .noneMatch(entry ->
                        entry.backend().equals(backend) && entry.step() == LifecycleLog.Step.PLUGIN_DEINITIALISED)) {
            throw new DemoFailure("backend " + backend + " was not deinitialised");
        }
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().startsWith("offload4j-" + backend)) {
                throw new DemoFailure("the thread " + thread.getName() + " has outlived its backend");
            }
        }
        if (backend.equals("host")
                && Files.readString(Path.of("/proc/self/maps"), ISO_8859_1).contains("offload4j-image")) {
            throw new DemoFailure("a kernel image is still mapped after its backend has gone");
        }
    }
}
