package org.offload4j.runtime.core;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.HeapSettings;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Failures;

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
        Allocation control = new Allocation(slot.memory, MemoryKind.DEVICE, SLABS_OFFSET + slabs * SLAB_RECORD);
        return new HeapMemory(settings, control, data);
    }

    private long[] header() {
        boolean reusing = settings.allocator() == HeapSettings.Allocator.REUSING;
        return new long[] {
            data.address(), settings.bytes(), (reusing ? REUSING : 0) | (settings.tracked() ? TRACKED : 0)
        };
    }

    /** Makes the heap ready, and has it put to use inside the gate, so that no reload can move it unseen. */
    void prepare(DeviceSlot slot, Runnable install) {
        boolean installed = false;
        while (!installed) {
            int generation = slot.generation();
            write(slot);
            installed = slot.call(driver -> {
                if (generation == slot.generation()) {
                    install.run();
                }
                return generation == slot.generation();
            });
        }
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
        seen = HeapTally.NONE;
    }

    private void write(DeviceSlot slot) {
        DeviceHandle owner = slot.open("heap");
        try {
            DeviceQueue queue = owner.newQueue();
            DeviceBuffer<long[]> words = BufferHandle.owning(owner, control, MemoryKind.DEVICE, ElementType.LONG);
            queue.fill(words, 0);
            queue.upload(header(), words);
            queue.finish();
        } finally {
            Failures failures = new Failures();
            owner.close(failures, new Reclaimed());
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
