package org.offload4j.runtime.handles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.offload4j.Offload;
import org.offload4j.runtime.testing.Rig;

class GrowthTest {
    private final Rig rig = new Rig();

    @Test
    void scopesCanNestDeeperThanTheStack() {
        Offload innermost = rig.scope;
        for (int i = 0; i < 50_000; i++) {
            innermost = innermost.newScope();
        }
        DeviceBuffer<byte[]> buffer = innermost.device("fake").allocate(1);
        assertThat(rig.device.memory().owners().getFirst().name()).isEqualTo("test" + "/1".repeat(50_000));
        rig.scope.close();
        assertThatThrownBy(buffer::address).hasMessage("the buffer is closed");
        assertThat(rig.slot.stats().liveBytes()).isZero();
    }

    /** Bytes can be counted exactly, where time cannot. Copying a list of queues for each new one shows in both. */
    @Test
    void eachQueueOfManyCostsTheSame() {
        bytesForEachOf(400);
        assertThat(bytesForEachOf(4000)).isLessThan(2 * bytesForEachOf(400));
    }

    private long bytesForEachOf(int queues) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        rig.plugin.runsInline = true;
        Launch launch = rig.load().kernel("k").bind(Grid.of(1), rig.device.allocate(4));
        List<DeviceQueue> all =
                Stream.generate(rig.device::newQueue).limit(queues).toList();
        long before = threads.getCurrentThreadAllocatedBytes();
        all.forEach(queue -> queue.run(launch));
        return (threads.getCurrentThreadAllocatedBytes() - before) / queues;
    }
}
