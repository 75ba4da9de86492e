package org.offload4j.runtime.queue;

import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.spi.DriverQueue;

/**
 * Asks a driver's queue how far it has got. A failed poll means that the device is lost and its work has ended, so memory
 * may then be freed. A full Java heap or stack says nothing about the device, and counts only if it fails many polls in a row, for some time.
 */
public final class Poller {
    private static final long PATIENCE_NANOS = 1_000_000_000;
    private static final int PATIENCE_IN_POLLS = 20;

    private final DeviceAccess device;
    private long failuresInARow;
    private long failingSince;

    public Poller(DeviceAccess device) {
        this.device = device;
    }

    /** Returns how many operations are known to have finished. */
    long poll(DriverQueue queue, long wanted) {
        try {
            long reached = device.poll(queue, wanted);
            failuresInARow = 0;
            return reached;
        } catch (OffloadException e) {
            if (failuresInARow++ == 0) {
                failingSince = System.nanoTime();
            }
            if (e.getCause() instanceof VirtualMachineError
                    && (failuresInARow < PATIENCE_IN_POLLS || System.nanoTime() - failingSince < PATIENCE_NANOS)) {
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
