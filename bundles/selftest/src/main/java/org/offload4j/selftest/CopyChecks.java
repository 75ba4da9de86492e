package org.offload4j.selftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.offload4j.MemoryKind.DEVICE;
import static org.offload4j.MemoryKind.PINNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.MemoryKind;

/** Copies between the caller and a device, and within a device. */
final class CopyChecks {
    static final List<Check> ALL = List.of(
            Check.of("copy.types", fixture -> everyType(fixture, List.of(DEVICE, PINNED))),
            Check.needing(
                    Capability.SHARED_MEMORY,
                    "copy.shared",
                    fixture -> everyType(fixture, List.of(MemoryKind.values()))),
            Check.of("copy.segments", CopyChecks::segments),
            Check.of("copy.slices", CopyChecks::slices),
            Check.of("copy.large", CopyChecks::large),
            Check.of("copy.busy", CopyChecks::busy),
            Check.of("copy.later", CopyChecks::later));

    /** More than two of the 4 MiB pieces in which the runtime stages, and a multiple of nothing. */
    static final int LARGE_BYTES = (9 << 20) + 13;

    private CopyChecks() {}

    private static void everyType(Fixture fixture, List<MemoryKind> kinds) {
        DeviceQueue queue = fixture.newQueue();
        for (Class<?> type : Samples.ARRAY_TYPES) {
            for (MemoryKind from : kinds) {
                for (MemoryKind to : kinds) {
                    copyThrough(queue, type, from, to);
                }
            }
        }
    }

    private static <A> void copyThrough(DeviceQueue queue, Class<A> type, MemoryKind fromKind, MemoryKind toKind) {
        int length = 333;
        A content = Samples.array(type, length);
        try (DeviceBuffer<A> from = Fixture.buffer(queue, fromKind, content);
                DeviceBuffer<A> to = queue.device().allocate(type, length, toKind)) {
            String what = type.getSimpleName() + " in " + fromKind + " memory";
            Expect.same(what, content, queue.download(from));
            queue.copy(from, to);
            Expect.same(what + ", copied to " + toKind, content, queue.download(to));
        }
    }

    /** Segments on and off the heap, at odd addresses, with bytes on both sides that must stay. */
    private static void segments(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        int length = 1001;
        DeviceBuffer<byte[]> buffer = fixture.device().allocate(length);
        try (Arena arena = Arena.ofConfined()) {
            for (MemorySegment segment :
                    List.of(arena.allocate(3L * length), MemorySegment.ofArray(new long[length]))) {
                byte[] expected = Samples.bytes((int) segment.byteSize());
                segment.copyFrom(MemorySegment.ofArray(expected));
                queue.upload(segment.asSlice(3, length), buffer);
                queue.download(buffer, segment.asSlice(length + 10L));
                System.arraycopy(expected, 3, expected, length + 10, length);
                Expect.same(
                        segment.isNative() ? "a native segment" : "a heap segment",
                        expected,
                        segment.toArray(JAVA_BYTE));
            }
        }
    }

    /** Drivers move words where they can, so the ends of a range are where they go wrong. */
    private static void slices(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        for (MemoryKind kind : List.of(DEVICE, PINNED)) {
            for (int length : new int[] {0, 1, 2, 3, 7, 63, 255, 4097}) {
                byte[] part = Samples.bytes(length);
                byte[] first = Samples.bytes(length + 32);
                byte[] second = Samples.bytes(length + 32);
                DeviceBuffer<byte[]> from = Fixture.buffer(queue, kind, first);
                DeviceBuffer<byte[]> to = Fixture.buffer(queue, DEVICE, second);
                queue.upload(part, from.slice(5, length));
                queue.copy(from.slice(5, length), to.slice(11, length));
                System.arraycopy(part, 0, first, 5, length);
                System.arraycopy(part, 0, second, 11, length);
                Expect.same("an upload of " + length + " bytes to offset 5", first, queue.download(from));
                Expect.same("a copy of " + length + " bytes to offset 11", second, queue.download(to));
                Expect.same("a download of a slice", part, queue.download(to.slice(11, length)));
            }
        }
    }

    private static void large(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        byte[] content = Samples.bytes(LARGE_BYTES);
        DeviceBuffer<byte[]> from = queue.upload(content);
        Expect.same("a large upload", content, queue.download(from));
        for (MemoryKind kind : List.of(PINNED, DEVICE, DEVICE)) {
            DeviceBuffer<byte[]> to = fixture.device().allocate(byte[].class, content.length, kind);
            queue.copy(from, to);
            Expect.same("a large copy from " + from.kind() + " to " + kind, content, queue.download(to));
            from = to;
        }
    }

    /** A busy queue cannot copy on the caller's thread, so these take the driver's other path, behind a kernel. */
    private static void busy(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        for (int length : new int[] {25, LARGE_BYTES / Integer.BYTES}) {
            int[] content = Samples.ints(length);
            int[] source = content.clone();
            DeviceBuffer<int[]> buffer = fixture.device().allocate(int[].class, length);
            fixture.slowStoreTo(buffer).launchOn(queue);
            queue.upload(source, buffer);
            Arrays.fill(source, 0);
            Expect.same("an upload behind a kernel", content, queue.download(buffer));

            DeviceBuffer<int[]> copy = fixture.device().allocate(int[].class, length);
            SlowStore store = fixture.slowStoreTo(buffer);
            store.launchOn(queue);
            queue.copy(buffer, copy);
            content[0] = store.value();
            Expect.same("a copy behind a kernel", content, queue.download(copy));
        }
    }

    /** A download that completes later sees the work before it, and none after it. */
    private static void later(Fixture fixture) throws Exception {
        DeviceQueue queue = fixture.newQueue();
        for (MemoryKind kind : List.of(DEVICE, PINNED)) {
            int[] content = Samples.ints(333);
            DeviceBuffer<int[]> buffer = Fixture.buffer(queue, kind, content);
            SlowStore store = fixture.slowStore();
            store.launchOn(queue);
            queue.copy(store.cell(), buffer);
            Future<int[]> download = queue.downloadAsync(buffer);
            queue.fill(buffer, 0);
            content[0] = store.value();
            Expect.same("a download from " + kind + " memory that completes later", content, download.get());
        }
    }
}
