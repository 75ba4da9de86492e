package org.offload4j.amdgpu;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.offload4j.spi.NativeFunction;

/**
 * A ring of packets that the GPU reads.
 *
 * <p>A submission must not wait for work, and a slot that is reserved and left unwritten stalls the ring for good. So a
 * packet that finds the ring full joins a backlog, which a thread feeds in for as long as there is one.
 */
final class HardwareQueue {
    private static final int USUAL_SIZE = 4096;
    private static final long NO_HINT = 0xffffffffL;
    private static final long FEED_NANOS = 50_000;

    final long handle;

    private final HsaRuntime hsa;
    private final NativeFunction loadReadIndex;
    private final NativeFunction addWriteIndex;
    private final NativeFunction storeSignal;
    private final long ring;
    private final long doorbell;
    private final long size;

    private final RoomyDeque<long[]> backlog = new RoomyDeque<>();

    /** How many packets are known to fit. No one else writes to this ring, so it can only be too low. */
    private long room;

    private long written;
    private @Nullable Thread feeder;
    private boolean destroyed;

    HardwareQueue(HsaRuntime hsa, Gpu gpu, long onError) {
        this.hsa = hsa;
        loadReadIndex = hsa.bound(HsaFunction.hsa_queue_load_read_index_scacquire);
        addWriteIndex = hsa.bound(HsaFunction.hsa_queue_add_write_index_relaxed);
        storeSignal = hsa.bound(HsaFunction.hsa_signal_store_screlease);
        handle = hsa.get(
                HsaFunction.hsa_queue_create,
                gpu.agent(),
                Math.min(USUAL_SIZE, gpu.ringSize()),
                Hsa.HSA_QUEUE_TYPE_MULTI,
                onError,
                0,
                NO_HINT,
                NO_HINT);
        // Whether or not it is timed now, since the hardware reads this only once. A failure costs only the times.
        hsa.bound(HsaFunction.hsa_amd_profiling_set_profiler_enabled).call(handle, 1);
        ring = Words.read(handle + Hsa.QUEUE_BASE_ADDRESS);
        doorbell = Words.read(handle + Hsa.QUEUE_DOORBELL_SIGNAL);
        size = (int) Words.read(handle + Hsa.QUEUE_SIZE);
    }

    /** Takes a packet and the barrier that goes before it. If this throws, as when no feeder can start, it took neither. */
    synchronized void submit(long @Nullable [] barrier, long[] packet) {
        if (destroyed) {
            return; // after an error, which the next poll reports
        }
        if (backlog.items.isEmpty() && hasRoom(barrier == null ? 1 : 2)) {
            if (barrier != null) {
                write(barrier);
            }
            write(packet);
        } else {
            long[] kept = packet.clone();
            backlog.reserve(backlog.items.size() + 2);
            if (backlog.items.isEmpty()) {
                startFeeder();
            }
            if (barrier != null) {
                backlog.items.add(barrier);
            }
            backlog.items.add(kept);
        }
    }

    private boolean hasRoom(int packets) {
        if (room < packets) {
            room = size - (written - loadReadIndex());
        }
        return room >= packets;
    }

    private void write(long[] packet) {
        long index = insist(addWriteIndex, handle, 1);
        Words.publish(packet, ring + Hsa.PACKET_BYTES * (index & (size - 1)));
        insist(storeSignal, doorbell, index);
        written = index + 1;
        room--;
    }

    /** Waits out a full Java heap, which must neither end the feeder nor leave a packet half submitted. */
    private static long insist(NativeFunction function, long first, long second) {
        while (true) {
            try {
                return function.call(first, second);
            } catch (OutOfMemoryError beforeTheCall) {
                LockSupport.parkNanos(FEED_NANOS);
            }
        }
    }

    /** With a full Java heap it says that nothing has been read, so the packet waits in the backlog. */
    private long loadReadIndex() {
        try {
            return loadReadIndex.call(handle);
        } catch (OutOfMemoryError beforeTheCall) {
            return written - size;
        }
    }

    private void startFeeder() {
        Thread thread = Thread.ofPlatform()
                .daemon()
                .name("offload4j-amdgpu-feeder")
                .inheritInheritableThreadLocals(false)
                .unstarted(() -> {
                    while (feed()) {
                        LockSupport.parkNanos(FEED_NANOS);
                    }
                });
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        thread.start();
        feeder = thread;
    }

    /** Returns whether there is more to come. */
    private synchronized boolean feed() {
        if (destroyed || hsa.hasFault()) {
            backlog.items.clear();
        }
        while (!backlog.items.isEmpty() && hasRoom(1)) {
            write(backlog.items.remove());
        }
        return !backlog.items.isEmpty();
    }

    /** Ends whatever is running. It does so once, however often it is called. */
    void destroy() {
        Thread last;
        synchronized (this) {
            if (destroyed) {
                return;
            }
            destroyed = true;
            last = feeder;
        }
        while (last != null && last.isAlive()) {
            Thread.yield();
        }
        hsa.call(HsaFunction.hsa_queue_destroy, handle);
    }
}
