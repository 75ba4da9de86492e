package org.offload4j.runtime.queue;

import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.spi.DriverQueue;

/**
 * Asks a driver's queue how far it has got. A failed poll means that the device is lost and its work has ended, so memory
 * may then be freed. A full Java heap or stack says nothing about the device, and counts only if it lasts.
 */
public final class Poller {
    private static final long PATIENCE_NANOS = 1_000_000_000;

    private final DeviceAccess device;
    private boolean failing;
    private long failingSince;

    public Poller(DeviceAccess device) {
        this.device = device;
    }

    /** Returns how many operations are known to have finished. */
    long poll(DriverQueue queue, long wanted) {
        try {
            long reached = device.poll(queue, wanted);
            failing = false;
            return reached;
        } catch (OffloadException e) {
            if (!failing) {
                failing = true;
                failingSince = System.nanoTime();
            }
            if (e.getCause() instanceof VirtualMachineError && System.nanoTime() - failingSince < PATIENCE_NANOS) {
                return 0;
            }
            throw e;
        }
    }

    /** Blocks until an operation has ended. Nothing cuts this short, because the operation's memory could not be freed. */
    public void await(DriverQueue queue, long operation) {
        while (true) {
            try {
                for (Backoff wait = new Backoff(); poll(queue, operation) < operation; ) {
                    wait.pause();
                }
                return;
            } catch (OutOfMemoryError e) {
                Backoff.awaitMemory();
            }
        }
    }
}
