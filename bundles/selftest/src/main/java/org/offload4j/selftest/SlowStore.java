package org.offload4j.selftest;

import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Launch;

/**
 * A kernel that keeps its queue busy for a while and then stores a value in a cell. Whatever overtakes it sees the old
 * content, or is overwritten.
 */
record SlowStore(Launch launch, DeviceBuffer<int[]> cell, int value) {
    Event launchOn(DeviceQueue queue) {
        return queue.launch(launch);
    }

    /** Expects the value. Through another queue than the kernel's, this shows that the kernel has ended. */
    void expectStored(String when, DeviceQueue reader) {
        Expect.that(reader.download(cell)[0] == value, "a kernel's result was missing " + when);
    }
}
