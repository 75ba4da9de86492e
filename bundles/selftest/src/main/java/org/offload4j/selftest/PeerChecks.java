package org.offload4j.selftest;

import static org.offload4j.MemoryKind.DEVICE;

import java.util.List;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;

/** Work between the devices of one backend. */
final class PeerChecks {
    static final List<Check> ALL = List.of(
            Check.withPeer("peer.copy", PeerChecks::copy), Check.withPeer("peer.wait-for", PeerChecks::waitFor));

    private PeerChecks() {}

    /** Whether there is a direct path depends on the pair, and on the direction. */
    private static void copy(Fixture fixture) {
        DeviceQueue near = fixture.newQueue();
        for (Device peer : fixture.peers()) {
            DeviceQueue far = fixture.keep(peer.newQueue());
            for (int length : new int[] {1, 1001, CopyChecks.LARGE_BYTES}) {
                copyBetween(near, near, far, length);
                copyBetween(near, far, near, length);
            }
        }
    }

    private static void copyBetween(DeviceQueue copier, DeviceQueue source, DeviceQueue destination, int length) {
        byte[] content = Samples.bytes(length);
        byte[] expected = Samples.bytes(length + 16);
        try (DeviceBuffer<byte[]> from = Fixture.buffer(source, DEVICE, content);
                DeviceBuffer<byte[]> to = Fixture.buffer(destination, DEVICE, expected)) {
            copier.copy(from, to.slice(3, length)).await();
            System.arraycopy(content, 0, expected, 3, length);
            Expect.same(
                    "a copy from " + from.device().id() + " to " + to.device().id(),
                    expected,
                    destination.download(to));
        }
    }

    private static void waitFor(Fixture fixture) {
        DeviceQueue near = fixture.newQueue();
        for (Device peer : fixture.peers()) {
            DeviceQueue far = fixture.keep(peer.newQueue());
            DeviceBuffer<int[]> copy = peer.allocate(int[].class, 1);
            SlowStore store = fixture.slowStore();
            far.waitFor(store.launchOn(near));
            far.copy(store.cell(), copy);
            Expect.equal("what " + peer.id() + " copied after its wait", store.value(), far.download(copy)[0]);
        }
    }
}
