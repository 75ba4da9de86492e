package org.offload4j.runtime.core;

import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.HeapSettings;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.Failures;

/** A heap's bytes, and apart from them its {@code struct offload__heap}, whose layout is in device-rtl's heap.h. */
final class HeapMemory {
    static final long TALLY_OFFSET = 256;

    private static final long SLABS_OFFSET = 640;
    private static final long SLAB_BYTES = 64 << 10;
    private static final long SLAB_RECORD = 520;
    private static final long REUSING = 1;
    private static final long TRACKED = 2;

    final HeapSettings settings;
    final Allocation control;
    final Allocation data;

    /** Guarded by the heap's monitor. */
    private HeapTally seen = HeapTally.NONE;

    private HeapMemory(HeapSettings settings, Allocation control, Allocation data) {
        this.settings = settings;
        this.control = control;
        this.data = data;
    }

    static HeapMemory reserve(DeviceSlot slot, HeapSettings settings) {
        Allocation data;
        try {
            data = new Allocation(slot.memory, MemoryKind.DEVICE, settings.bytes());
        } catch (OutOfDeviceMemoryException e) {
            throw new OutOfDeviceMemoryException(
                    "no room for the device heap, which LIBOMPTARGET_HEAP_SIZE can make smaller: " + e.getMessage());
        }
        try {
            return over(data, slot, settings);
        } catch (RuntimeException e) {
            data.close();
            throw e;
        }
    }

    /** An empty heap, which takes over this one's bytes if it has the same size. */
    HeapMemory emptied(DeviceSlot slot, HeapSettings wanted) {
        return wanted.bytes() == settings.bytes() ? over(data, slot, wanted) : reserve(slot, wanted);
    }

    private static HeapMemory over(Allocation data, DeviceSlot slot, HeapSettings settings) {
        boolean reusing = settings.allocator() == HeapSettings.Allocator.REUSING;
        long slabs = reusing ? Math.max(1, Math.ceilDiv(settings.bytes(), SLAB_BYTES)) : 0;
        long[] header = {data.address(), settings.bytes(), (reusing ? REUSING : 0) | (settings.tracked() ? TRACKED : 0)
        };
        Allocation control = new Allocation(slot.memory, MemoryKind.DEVICE, SLABS_OFFSET + slabs * SLAB_RECORD);
        try {
            write(slot, control, header);
        } catch (RuntimeException e) {
            control.close();
            throw e;
        }
        return new HeapMemory(settings, control, data);
    }

    private static void write(DeviceSlot slot, Allocation control, long[] header) {
        DeviceHandle owner = slot.open("heap");
        try {
            DeviceQueue queue = owner.newQueue();
            DeviceBuffer<long[]> words = BufferHandle.owning(owner, control, MemoryKind.DEVICE, ElementType.LONG);
            queue.fill(words, 0);
            queue.upload(header, words);
            queue.finish();
        } finally {
            Failures failures = new Failures();
            owner.close(failures);
            failures.throwIfAny("preparing the heap of " + slot.id());
        }
    }

    /** What a reading adds to those before it. Readings from different queues come in any order. */
    HeapTally news(HeapTally reading) {
        HeapTally news = new HeapTally(
                Math.max(0, reading.count() - seen.count()),
                Math.max(0, reading.total() - seen.total()),
                reading.smallest(),
                reading.largest());
        seen = seen.plus(news);
        return news;
    }

    /** Gives the memory back, but for what another heap shares. */
    void closeExcept(@Nullable HeapMemory kept) {
        try {
            control.close();
        } finally {
            if (kept == null || kept.data != data) {
                data.close();
            }
        }
    }
}
