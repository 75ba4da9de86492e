package org.offload4j.runtime.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GateTest {
    @Test
    void drainsOnlyWhenClosedAndEmpty() {
        Gate gate = new Gate();
        assertThat(gate.isDrained()).isFalse();
        assertThat(gate.tryEnter()).isTrue();
        gate.close();
        assertThat(gate.tryEnter()).isFalse();
        assertThat(gate.isDrained()).isFalse();
        gate.exit();
        assertThat(gate.isDrained()).isTrue();
    }

    @Test
    void noOneIsInsideOnceItHasDrained() throws InterruptedException {
        AtomicInteger late = new AtomicInteger();
        for (int round = 0; round < 100; round++) {
            Gate gate = new Gate();
            AtomicBoolean drained = new AtomicBoolean();
            CountDownLatch started = new CountDownLatch(4);
            List<Thread> callers = Stream.generate(() -> Thread.ofPlatform().start(() -> {
                        started.countDown();
                        while (gate.tryEnter()) {
                            Thread.yield();
                            late.addAndGet(drained.get() ? 1 : 0);
                            gate.exit();
                        }
                    }))
                    .limit(4)
                    .toList();
            started.await();
            gate.close();
            while (!gate.isDrained()) {
                Thread.yield();
            }
            drained.set(true);
            for (Thread caller : callers) {
                caller.join();
            }
        }
        assertThat(late).hasValue(0);
    }
}
