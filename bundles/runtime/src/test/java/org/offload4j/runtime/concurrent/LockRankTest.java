package org.offload4j.runtime.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LockRankTest {
    private final RankedLock sweeper = new RankedLock(LockRank.SWEEPER);
    private final RankedLock timeline = new RankedLock(LockRank.TIMELINE);

    @Test
    void locksAreTakenInTheirOrderOnly() {
        timeline.lock();
        try {
            assertThatThrownBy(sweeper::lock).hasMessage("lock order: SWEEPER is taken while TIMELINE is held");
            assertThat(sweeper.tryLock()).as("trying cannot deadlock").isTrue();
            sweeper.unlock();
        } finally {
            timeline.unlock();
        }
        assertThat(sweeper.lockWithin(0) && timeline.lockWithin(0)).isTrue();
        timeline.unlock();
        sweeper.unlock();
    }

    @Test
    void aMonitorCountsWhileItIsHeld() {
        Object heap = new Object();
        synchronized (heap) {
            LockRank.HEAP.allows(heap);
            assertThatThrownBy(timeline::lock).hasMessageContaining("while HEAP is held");
        }
        assertThat(LockRank.TIMELINE.allows(timeline)).isTrue();
    }

    @Test
    void aThreadInsideAGateMustNotWaitToEnterOne() {
        Gate gate = new Gate();
        assertThat(gate.tryEnter()).isTrue();
        try {
            assertThatThrownBy(() -> LockRank.GATE.allows(gate)).hasMessageContaining("while GATE is held");
        } finally {
            gate.exit();
        }
    }
}
