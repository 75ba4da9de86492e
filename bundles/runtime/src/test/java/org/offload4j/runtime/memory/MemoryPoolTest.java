package org.offload4j.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.offload4j.internal.Failures;

class MemoryPoolTest {
    private static final long MIB = 1 << 20;

    private final FakeDriver driver = new FakeDriver(Long.MAX_VALUE);
    private final DriverUsage usage = new DriverUsage();
    private final MemoryPool pool = new MemoryPool(driver, usage, 1024 * MIB);

    private Block take(long bytes) {
        Block block = pool.reuse(bytes);
        return block != null ? block : pool.grow(bytes);
    }

    @Test
    void splitsALargeBlockAndMergesItsParts() {
        pool.give(take(64 * MIB));
        List<Block> parts = List.of(take(10 * MIB), take(24 * MIB), take(30 * MIB));
        List.of(0, 2, 1).forEach(i -> pool.give(parts.get(i)));

        assertThat(pool.reuse(64 * MIB)).isNotNull();
        assertThat(usage.snapshot().allocations()).isOne();
    }

    @Test
    void smallBlocksShareAChunkAndLeaveLargeOnesAlone() {
        pool.give(take(64 * MIB));
        for (int i = 0; i < 512; i++) {
            take(4096);
        }

        assertThat(pool.trim(new Failures())).isEqualTo(64 * MIB);
        assertThat(driver.reserved()).isEqualTo(MemoryPool.CHUNK_BYTES);
    }

    @Test
    void givesTheLongestIdleChunkBackFirst() {
        Block older = take(600 * MIB);
        Block newer = take(600 * MIB);
        pool.give(older);
        pool.give(newer);

        assertThat(driver.chunks.values()).containsExactly(newer.chunk);
    }

    @Test
    void threadsNeverShareABlock() throws Exception {
        Set<Long> taken = ConcurrentHashMap.newKeySet();
        Queue<Block> handedOver = new ConcurrentLinkedQueue<>();
        List<Future<?>> workers = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(20)) {
            for (int seed = 0; seed < 20; seed++) {
                Random random = new Random(seed);
                workers.add(threads.submit(() -> {
                    for (int i = 0; i < 5000; i++) {
                        Block block = take(1L << random.nextInt(23));
                        assertThat(taken.add(block.address())).isTrue();
                        handedOver.add(block);
                        Block other = handedOver.remove();
                        taken.remove(other.address());
                        pool.give(other);
                        if (i % 500 == 0) {
                            pool.trim(new Failures());
                        }
                    }
                }));
            }
        }
        for (Future<?> worker : workers) {
            worker.get();
        }
        pool.trim(new Failures());
        assertThat(driver.chunks).isEmpty();
    }
}
