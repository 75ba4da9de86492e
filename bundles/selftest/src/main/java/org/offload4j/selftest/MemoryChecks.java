package org.offload4j.selftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.offload4j.MemoryKind.DEVICE;
import static org.offload4j.MemoryKind.PINNED;
import static org.offload4j.MemoryKind.SHARED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.offload4j.Capability;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.MemoryStats;

/** Allocating and freeing. */
final class MemoryChecks {
    static final List<Check> ALL = List.of(
            Check.of("memory.device", fixture -> separateBuffers(fixture, DEVICE)),
            Check.of("memory.pinned", fixture -> separateBuffers(fixture, PINNED)),
            Check.needing(Capability.SHARED_MEMORY, "memory.shared", fixture -> separateBuffers(fixture, SHARED)),
            Check.of("memory.wrapped", MemoryChecks::wrapped),
            Check.of("memory.alignment", MemoryChecks::alignment),
            Check.of("memory.trim", MemoryChecks::trim),
            Check.of("memory.repin", MemoryChecks::repin),
            Check.of("memory.reuse", MemoryChecks::reuse),
            Check.of("memory.exhaustion", MemoryChecks::exhaustion));

    private static final int MIB = 1 << 20;
    /** What the SPI asks of a driver's addresses. */
    private static final int ALIGNMENT = 256;

    private MemoryChecks() {}

    /** All are written before any is read, so an overlap shows. The large ones each need an allocation by the driver. */
    private static void separateBuffers(Fixture fixture, MemoryKind kind) {
        DeviceQueue queue = fixture.newQueue();
        List<byte[]> contents = IntStream.of(0, 0, 1, 1, 255, 256, 257, 4096, MIB, MIB + 1, 3 * MIB, 3 * MIB)
                .mapToObj(Samples::bytes)
                .toList();
        List<DeviceBuffer<byte[]>> buffers = contents.stream()
                .map(content -> Fixture.buffer(queue, kind, content))
                .toList();
        for (int i = 0; i < buffers.size(); i++) {
            Expect.same("buffer " + i, contents.get(i), queue.download(buffers.get(i)));
            if (kind != DEVICE) {
                Expect.same(
                        "the segment of buffer " + i,
                        contents.get(i),
                        buffers.get(i).segment().toArray(JAVA_BYTE));
            }
        }
    }

    /** A device may refuse to wrap. One that agrees must reach the caller's memory with kernels, fills and copies. */
    private static void wrapped(Fixture fixture) {
        Device device = fixture.device();
        DeviceQueue queue = fixture.newQueue();
        int length = 1001;
        int[] xs = Samples.ints(length);
        int[] ys = Samples.ints(length);
        // It starts in the middle of a cache line. An automatic arena needs no close if the check fails.
        MemorySegment segment = Arena.ofAuto().allocate(JAVA_INT, length + 1L).asSlice(Integer.BYTES);
        if (Expect.isRefused(ErrorCode.UNSUPPORTED, () -> device.wrap(int[].class, segment))) {
            return;
        }
        DeviceBuffer<int[]> wrapped = device.wrap(int[].class, segment);
        segment.copyFrom(MemorySegment.ofArray(ys));
        DeviceBuffer<int[]> x = queue.upload(xs);
        queue.launch(fixture.kernel("add"), Grid.of(length), length, x, wrapped);
        queue.fill(wrapped.slice(0, 3), 7);
        queue.copy(wrapped, x).await();
        int[] expected = Samples.added(xs, ys, 1);
        Arrays.fill(expected, 0, 3, 7);
        Expect.same("a wrapped segment after a kernel and a fill", expected, segment.toArray(JAVA_INT));
        Expect.same("a copy from a wrapped segment", expected, queue.download(x));
    }

    private static void alignment(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        for (int bytes : new int[] {1, 1000, 3 * MIB + 1}) {
            DeviceBuffer<long[]> address = queue.upload(new long[] {-1});
            queue.launch(
                    fixture.kernel("address_of"), Grid.of(1), fixture.device().allocate(bytes), address);
            Expect.equal("an address modulo " + ALIGNMENT, 0, queue.download(address)[0] & (ALIGNMENT - 1));
        }
    }

    /** Others may allocate and free meanwhile, so the driver's figure need only move by half as much as the pools'. */
    private static void trim(Fixture fixture) {
        Device device = fixture.device();
        DeviceQueue queue = fixture.newQueue();
        long bytes = Math.min(64L * MIB, device.info().memoryBytes() / 8);
        Expect.onSomeAttempt(_ -> {
            device.trim();
            MemoryStats before = device.memory();
            MemoryStats during;
            try (DeviceBuffer<byte[]> buffer = device.allocate(bytes)) {
                // Some drivers take nothing until the memory is used.
                queue.fill(buffer, 1).await();
                during = device.memory();
            }
            device.trim();
            MemoryStats after = device.memory();
            long taken = during.reservedBytes() - before.reservedBytes();
            Expect.that(after.reservedBytes() <= before.reservedBytes(), "trim did not release a closed buffer");
            if (taken > 0 && before.driverFreeBytes().isPresent()) {
                long fell = free(before) - free(during);
                long rose = free(after) - free(during);
                Expect.that(fell >= bytes / 2, "allocating " + bytes + " bytes lowered the free memory by " + fell);
                Expect.that(rose >= bytes / 2, "freeing " + bytes + " bytes raised the free memory by " + rose);
            }
        });
    }

    private static long free(MemoryStats stats) {
        return stats.driverFreeBytes().orElseThrow(() -> new Mismatch("the driver reports free memory only at times"));
    }

    /** Each trim unregisters the pages. The next ones tend to have the same address, which a driver must accept again. */
    private static void repin(Fixture fixture) {
        Device device = fixture.device();
        DeviceQueue queue = fixture.newQueue();
        DeviceBuffer<byte[]> onDevice = device.allocate(MIB + 1L);
        for (int round = 0; round < 4; round++) {
            byte[] content = Samples.bytes(MIB + 1);
            try (DeviceBuffer<byte[]> pinned = device.allocate(byte[].class, content.length, PINNED)) {
                pinned.segment().copyFrom(MemorySegment.ofArray(content));
                queue.copy(pinned, onDevice);
                Expect.same("a copy from newly pinned pages", content, queue.download(onDevice));
            }
            device.trim();
        }
    }

    /** The runtime hands a closed buffer out again as soon as the driver says that the work on it has ended. */
    private static void reuse(Fixture fixture) {
        DeviceQueue busy = fixture.newQueue();
        DeviceQueue other = fixture.newQueue();
        DeviceBuffer<int[]> closed = fixture.device().allocate(int[].class, 1);
        SlowStore stale = fixture.slowStoreTo(closed);
        SlowStore longer = fixture.slowStore(2);
        stale.launchOn(busy);
        closed.close();
        int[] content = {~stale.value()};
        List<DeviceBuffer<int[]>> fresh = Stream.generate(() -> Fixture.buffer(other, DEVICE, content))
                .limit(16)
                .toList();
        longer.launchOn(busy).await();
        longer.expectStored("after a wait", other);
        fresh.forEach(buffer -> Expect.same("a buffer made after another's close", content, other.download(buffer)));
    }

    /** With some memory held, a request for all of it reaches the driver and cannot fit, yet takes nothing from others. */
    private static void exhaustion(Fixture fixture) {
        Device device = fixture.device();
        DeviceQueue queue = fixture.newQueue();
        byte[] content = Samples.bytes(4 * MIB);
        DeviceBuffer<byte[]> held = queue.upload(content);
        long all = device.info().memoryBytes() / MIB * MIB;
        Expect.refused("an allocation of all memory", ErrorCode.OUT_OF_MEMORY, () -> device.allocate(all));
        DeviceBuffer<byte[]> later = device.allocate(content.length);
        queue.copy(held, later);
        Expect.same("a copy after running out of memory", content, queue.download(later));
    }
}
