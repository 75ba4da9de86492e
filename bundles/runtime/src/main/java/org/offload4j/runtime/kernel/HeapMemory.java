package org.offload4j.runtime.kernel;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.offload4j.HeapSettings;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.runtime.buffer.Allocation;
import org.offload4j.runtime.buffer.BufferRange;
import org.offload4j.runtime.buffer.DevicePools;
import org.offload4j.runtime.buffer.DirectCopier;
import org.offload4j.runtime.buffer.ElementType;
import org.offload4j.runtime.buffer.Transfers;
import org.offload4j.runtime.queue.WorkQueue;

/** A heap's bytes, and apart from them its {@code struct offload__heap}, whose layout is in device-rtl's heap.h. */
final class HeapMemory {
    static final long COUNTS_OFFSET = 256;

    private static final long SLABS_OFFSET = 640;
    private static final long SLAB_BYTES = 64 << 10;
    private static final long SLAB_RECORD = 520;
    private static final long REUSING = 1;
    private static final long TRACKED = 2;

    final HeapSettings settings;
    final Allocation control;
    final Allocation data;

    /** Guarded by the heap's monitor. */
    private HeapCounts seen = HeapCounts.NONE;

    private HeapMemory(HeapSettings settings, Allocation control, Allocation data) {
        this.settings = settings;
        this.control = control;
        this.data = data;
    }

    /** An empty heap. It takes over the bytes of an old one that has the same size. */
    static HeapMemory reserve(DevicePools pools, HeapSettings settings, @Nullable HeapMemory old) {
        boolean reusing = settings.allocator() == HeapSettings.Allocator.REUSING;
        long slabs = reusing ? Math.max(1, Math.ceilDiv(settings.bytes(), SLAB_BYTES)) : 0;
        Allocation data =
                old != null && old.settings.bytes() == settings.bytes() ? old.data : allocate(pools, settings);
        Allocation control = null;
        try {
            control = pools.allocate(MemoryKind.DEVICE, SLABS_OFFSET + slabs * SLAB_RECORD);
            return new HeapMemory(settings, control, data);
        } catch (Throwable e) {
            close(control, data, old);
            throw e;
        }
    }

    private static Allocation allocate(DevicePools pools, HeapSettings settings) {
        try {
            return pools.allocate(MemoryKind.DEVICE, settings.bytes());
        } catch (OutOfDeviceMemoryException e) {
            throw new OutOfDeviceMemoryException(
                    "no room for the device heap, which LIBOMPTARGET_HEAP_SIZE can make smaller: " + e.getMessage());
        }
    }

    private long[] header() {
        boolean reusing = settings.allocator() == HeapSettings.Allocator.REUSING;
        return new long[] {
            data.address(), settings.bytes(), (reusing ? REUSING : 0) | (settings.tracked() ? TRACKED : 0)
        };
    }

    /** Writes the control block of an empty heap, and waits for that. */
    void write(WorkQueue queue, DevicePools pools) {
        Transfers transfers = new Transfers(queue, pools);
        BufferRange words = BufferRange.of(control, ElementType.LONG);
        transfers.fill(words, 0);
        transfers.write(MemorySegment.ofArray(header()), words, 0);
        queue.await(queue.end());
    }

    /** Whether no kernel has allocated, by the control block. For a reload. */
    boolean isUntouched(DirectCopier copier) {
        long[] words = new long[Math.toIntExact(control.bytes() / Long.BYTES)];
        copier.read(MemoryKind.DEVICE, control.address(), MemorySegment.ofArray(words));
        return Arrays.stream(words, header().length, words.length).allMatch(word -> word == 0);
    }

    /** Makes it an empty heap at its new address. For a reload. */
    void rewrite(DirectCopier copier) {
        long[] words = Arrays.copyOf(header(), Math.toIntExact(control.bytes() / Long.BYTES));
        copier.write(MemorySegment.ofArray(words), MemoryKind.DEVICE, control.address());
        seen = HeapCounts.NONE;
    }

    /** What a reading adds to those before it. Readings from different queues come in any order. */
    HeapCounts increase(HeapCounts reading) {
        HeapCounts increase = new HeapCounts(
                Math.max(0, reading.count() - seen.count()),
                Math.max(0, reading.total() - seen.total()),
                reading.smallest(),
                reading.largest());
        seen = seen.plus(increase);
        return increase;
    }

    /** Gives the memory back, but for what another heap shares. */
    void closeExcept(@Nullable HeapMemory kept) {
        close(control, data, kept);
    }

    private static void close(@Nullable Allocation control, Allocation data, @Nullable HeapMemory kept) {
        try {
            if (control != null) {
                control.close();
            }
        } finally {
            if (kept == null || kept.data != data) {
                data.close();
            }
        }
    }
}
